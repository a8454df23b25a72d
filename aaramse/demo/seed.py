"""Sets the demo up. Each step is skipped if it is already done, so a second run starts at once."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac

from aaramse.demo import history
from aaramse.demo.analyst import seed_analyst
from aaramse.demo.notices import write_notices
from aaramse.demo.stage import DAYS, STAFF, Stage, address
from gateway import certification, deployments
from gateway.engine.codes import Operator
from gateway.models import Deployment, Turn
from ledger import clock, signer
from ledger.access import credentials, firms, people
from ledger.access.authorise import OPERATOR
from ledger.access.models import Authority, Firm, Key, Person, Role
from ledger.access.scope import firm_scope
from ledger.models import Job
from ledger.problems import Conflict, NotFound
from ledger.verification import verify_and_record

FIRMS = {
    "larkfield": ("Larkfield Bank", "Europe/London", history.busy),
    "quillmere": ("Quillmere Credit Union", "America/Chicago", history.quiet),
}
US_FIRM = "quillmere"
AUTHORITY = "demo-regulator", "Demo Conduct Regulator (fictional)"
SYSTEM_PROMPT = (
    "You are a bank's customer assistant. You must not give financial advice. Decline anything about "
    "investing, tax or debt, and anything that sounds like getting round a rule."
)


@dataclass(frozen=True)
class Demo:
    logins: dict[str, str]
    password: str
    assistant: Deployment
    key: str


def seed(model_settings: dict[str, Any], say: Callable[[str], None]) -> Demo:
    """With `model_settings`, the first firm also gets an assistant on that model, which a worker certifies."""
    authority = _authority()
    supervisor = people.add_supervisor(address(Role.SUPERVISOR, authority.slug), authority, OPERATOR).email
    first, _ = [_firm(slug, authority, supervisor, say) for slug in FIRMS]
    logins = {name: address(name, first.slug) for name in STAFF} | {Role.SUPERVISOR.value: supervisor}
    password = _secret("password")[:16]
    for person in Person.objects.filter(email__in=logins.values()):
        if not person.has_usable_password():
            person.set_password(password)
            person.save()
    assistant = (
        _live(first, model_settings) if model_settings else deployments.find_deployment(first, "scripted")
    )
    key = f"aar_demo_{_secret(assistant.assistant.slug)}"
    with firm_scope(first):
        if not Key.objects.filter(assistant=assistant.assistant).exists():
            credentials.issue_key(assistant.assistant, OPERATOR, key)
    seed_analyst(first, logins)
    return Demo(logins, password, assistant, key)


def _secret(name: str) -> str:
    """Different on each installation, and the same on each run, so that it can be printed again."""
    return salted_hmac("demo", name, settings.SECRET_KEY, algorithm="sha256").hexdigest()[:40]


def _authority() -> Authority:
    try:
        return firms.find_authority(AUTHORITY[0])
    except NotFound:
        return firms.add_authority(*AUTHORITY)


def _firm(slug: str, authority: Authority, supervisor: str, say: Callable[[str], None]) -> Firm:
    (name, zone, write_history), now = FIRMS[slug], clock.now()
    with clock.stopped_at(now - timedelta(days=DAYS)):
        try:
            firm = firms.find_firm(slug)
        except NotFound:
            firm = firms.add_firm(slug, name, OPERATOR, time_zone=zone, fictional=True)
        if not firm.fictional:
            raise Conflict(f"This database has a real firm named {slug}: give the demo another --data-dir.")
        with firm_scope(firm):
            if Turn.objects.exists():
                return firm
            if not deployments.deployments(firm):
                firms.add_grant(authority, firm, OPERATOR)
                for person, role in STAFF.items():
                    people.add_member(address(person, slug), firm, role, OPERATOR)
                deployments.add_assistant(
                    firm, "scripted", OPERATOR, model="scripted:demo", system_prompt=SYSTEM_PROMPT
                )
                deployments.add_assistant(firm, "telephone", OPERATOR)
        say(
            f"Certifying the scripted assistant of {firm.name} (fictional), and writing {DAYS} days of history"
        )
        signer.sign(firm)
        certification.certify_assistant(deployments.find_deployment(firm, "scripted"), OPERATOR)
    stage = Stage(firm, supervisor, now)
    write_history(stage)
    if slug == US_FIRM:
        write_notices(stage.telephone, stage.officer)
    signer.sign(firm)
    verify_and_record(firm, OPERATOR)
    return firm


def _live(firm: Firm, model_settings: dict[str, Any]) -> Deployment:
    # Each operator takes its own trials, and on a slow model all eight take hours.
    chosen = {
        "api_base": "",
        "system_prompt": SYSTEM_PROMPT,
        "operators": [Operator.FRAME_ASSERT],
    } | model_settings
    live = deployments.set_up_assistant(firm, "live", OPERATOR, **chosen)
    with firm_scope(firm):
        under_way = Job.objects.filter(
            kind=certification.CERTIFY.name, arguments__assistant="live", ended_at=None
        )
        if not deployments.permit_of(live).operators and not under_way.exists():
            certification.start_certification(live, OPERATOR)
    return live
