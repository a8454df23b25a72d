"""Switches the analyst on with the scripted model, and asks it the suggested questions."""

from contextlib import suppress

from ledger import jobs
from ledger.access import people
from ledger.access.authorise import Permission, authorise
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.problems import Invalid
from reports.analyst import questions, scripted
from reports.analyst.configuring import Terms, configure
from reports.analyst.models import Analyst


def seed_analyst(firm: Firm, logins: dict[str, str]) -> None:
    """Only once, so that whatever the admin then chooses stays."""
    with firm_scope(firm):
        if Analyst.objects.exists():
            return
    admin, officer, supervisor = (
        authorise(people.find_person(logins[role]), firm.slug, Permission.MAKE_REPORTS)
        for role in ("admin", "officer", "supervisor")
    )
    # The operator's list of endpoints may leave the scripted model out.
    with suppress(Invalid):
        configure(admin, Terms("scripted:demo"))
        for asker, words in (
            (officer, scripted.NOTE),
            (officer, scripted.CHANGE),
            (supervisor, scripted.TOPICS),
        ):
            jobs.run(firm.id, questions.ask(asker, words).id)
