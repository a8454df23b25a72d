"""Commands for firms, authorities, grants and people."""

import click

from aaramse.cli.options import json_option, show
from aaramse.cli.service import with_database


@click.group()
def firm() -> None:
    """Firms, each with its own log."""


@firm.command("add")
@click.argument("slug")
@click.option("--name", required=True)
@click.option("--time-zone", default="UTC", show_default=True, help="For screens, dates and reports.")
@json_option
@with_database
def add_firm(slug: str, name: str, time_zone: str, as_json: bool) -> None:
    """Create a firm and its log."""
    from ledger.access import firms
    from ledger.access.authorise import OPERATOR

    added = firms.add_firm(slug, name, OPERATOR, time_zone=time_zone)
    show(as_json, {"firm": added.slug, "name": added.name}, f"Added the firm {added.slug}.")


@firm.command("list")
@json_option
@with_database
def list_firms(as_json: bool) -> None:
    """List the firms and their assistants."""
    from gateway.deployments import deployments
    from ledger.access.scope import firm_ids, load_firm

    rows = [
        {
            "firm": one.slug,
            "name": one.name,
            "assistants": [found.assistant.slug for found in deployments(one)],
        }
        for one in map(load_firm, firm_ids())
    ]
    lines = [f"{row['firm']}\t{row['name']}\t{', '.join(row['assistants'])}" for row in rows]
    show(as_json, {"firms": rows}, "\n".join(lines) or "There are no firms. Add one with `aaramse firm add`.")


@click.group()
def authority() -> None:
    """Regulators and auditors."""


@authority.command("add")
@click.argument("slug")
@click.option("--name", required=True)
@click.option("--require-second-factor", is_flag=True, help="No page opens to a supervisor who has none.")
@json_option
@with_database
def add_authority(slug: str, name: str, require_second_factor: bool, as_json: bool) -> None:
    """Create an authority. It reads nothing until it has a grant."""
    from ledger.access import firms

    added = firms.add_authority(slug, name, require_second_factor=require_second_factor)
    show(as_json, {"authority": added.slug, "name": added.name}, f"Added the authority {added.slug}.")


@authority.command("set")
@click.argument("slug")
@click.option("--require-second-factor/--no-require-second-factor", "required", default=None)
@json_option
@with_database
def set_authority(slug: str, required: bool | None, as_json: bool) -> None:
    """Require a second factor of an authority's supervisors, or stop requiring one."""
    from ledger.access import firms

    if required is None:
        raise click.UsageError("Give --require-second-factor or --no-require-second-factor.")
    firms.configure_authority(firms.find_authority(slug), require_second_factor=required)
    words = f"{slug} {'requires' if required else 'does not require'} a second factor."
    show(as_json, {"authority": slug, "require_second_factor": required}, words)


@click.group()
def grant() -> None:
    """The dates on which an authority may read a firm's whole log."""


@grant.command("add")
@click.argument("authority_slug", metavar="AUTHORITY")
@click.argument("firm_slug", metavar="FIRM")
@click.option("--from", "first", metavar="DATE", help="The first day. By default, from now.")
@click.option("--until", "last", metavar="DATE", help="The last day, included. By default, no end.")
@json_option
@with_database
def add_grant(
    authority_slug: str, firm_slug: str, first: str | None, last: str | None, as_json: bool
) -> None:
    """Let an authority read a firm's log."""
    from ledger.access import firms
    from ledger.access.authorise import OPERATOR
    from ledger.periods import boundary

    reader, owner = firms.find_authority(authority_slug), firms.find_firm(firm_slug)
    span = boundary("--from", first, owner.zone), boundary("--until", last, owner.zone, is_end=True)
    added = firms.add_grant(reader, owner, OPERATOR, *span)
    starts, ends = added.starts_at.isoformat(timespec="seconds"), added.ends_at and added.ends_at.isoformat()
    document = {"authority": reader.slug, "firm": owner.slug, "from": starts, "until": ends}
    show(
        as_json,
        document,
        f"{reader.slug} may read {owner.slug} from {starts}{f' until {ends}' if ends else ''}.",
    )


@grant.command("end")
@click.argument("authority_slug", metavar="AUTHORITY")
@click.argument("firm_slug", metavar="FIRM")
@json_option
@with_database
def end_grant(authority_slug: str, firm_slug: str, as_json: bool) -> None:
    """End an authority's access to a firm, at once."""
    from ledger.access import firms
    from ledger.access.authorise import OPERATOR

    ended = firms.end_grants(firms.find_authority(authority_slug), firms.find_firm(firm_slug), OPERATOR)
    show(as_json, {"ended": ended}, f"Grants ended: {ended}.")


@click.group()
def user() -> None:
    """People and their roles."""


def _check_one_home(firm_slug: str | None, authority_slug: str | None) -> None:
    if bool(firm_slug) == bool(authority_slug):
        raise click.UsageError("Give either --firm or --authority.")


@user.command("add")
@click.argument("email")
@click.option("--firm", "firm_slug", metavar="SLUG")
@click.option("--authority", "authority_slug", metavar="SLUG")
@click.option("--role", required=True, type=click.Choice(["admin", "officer", "engineer", "supervisor"]))
@json_option
@with_database
def add_user(email: str, firm_slug: str | None, authority_slug: str | None, role: str, as_json: bool) -> None:
    """Give a person a role, an API token and a link to set a password."""
    from ledger.access import credentials, firms, people
    from ledger.access.authorise import OPERATOR
    from ledger.access.models import Role
    from ledger.access.sign_in import password_link

    _check_one_home(firm_slug, authority_slug)
    if firm_slug:
        person = people.add_member(email, firms.find_firm(firm_slug), Role(role), OPERATOR)
    elif role == Role.SUPERVISOR:
        person = people.add_supervisor(email, firms.find_authority(authority_slug or ""), OPERATOR)
    else:
        raise click.UsageError(f"--role {role} belongs to a firm: an authority's people are supervisors.")
    token, link = credentials.issue_token(person), password_link(person)
    words = f"API token, shown once: {token}\nSet a password within three days: {link}"
    show(as_json, {"email": person.email, "role": role, "token": token, "password_link": link}, words)


@user.command("remove")
@click.argument("email")
@click.option("--firm", "firm_slug", metavar="SLUG")
@click.option("--authority", "authority_slug", metavar="SLUG")
@json_option
@with_database
def remove_user(email: str, firm_slug: str | None, authority_slug: str | None, as_json: bool) -> None:
    """Take away a person's roles in a firm or an authority, at once."""
    from ledger.access import firms, people
    from ledger.access.authorise import OPERATOR

    _check_one_home(firm_slug, authority_slug)
    person = people.find_person(email)
    if firm_slug:
        people.remove_member(person, firms.find_firm(firm_slug), OPERATOR)
    else:
        people.remove_supervisor(person, firms.find_authority(authority_slug or ""), OPERATOR)
    show(as_json, {"email": person.email}, f"{person.email} no longer has access.")


@user.command("password-link")
@click.argument("email")
@json_option
@with_database
def link_for_password(email: str, as_json: bool) -> None:
    """Print a link that sets a person's password. Give it to nobody else."""
    from ledger.access import people
    from ledger.access.sign_in import password_link

    person = people.find_person(email)
    link = password_link(person)
    show(as_json, {"email": person.email, "password_link": link}, f"Set a password within three days: {link}")


@user.command("reset-second-factor")
@click.argument("email")
@json_option
@with_database
def reset_second_factor(email: str, as_json: bool) -> None:
    """Remove a person's lost second factor, and sign them out."""
    from ledger.access import people, second_factor
    from ledger.access.authorise import OPERATOR

    person = people.find_person(email)
    second_factor.reset(person, OPERATOR)
    show(as_json, {"email": person.email}, f"{person.email} no longer has a second factor.")


@user.command("revoke-tokens")
@click.argument("email")
@json_option
@with_database
def revoke_tokens(email: str, as_json: bool) -> None:
    """Revoke all of a person's API tokens. `user add` issues a new one."""
    from ledger.access import credentials, people

    revoked = credentials.revoke_tokens(people.find_person(email))
    show(as_json, {"revoked": revoked}, f"Tokens revoked: {revoked}.")
