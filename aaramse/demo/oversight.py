"""How a fictional firm and its regulator check on the assistants: samples, findings, a witness and reports."""

import secrets
from collections.abc import Mapping
from uuid import UUID

from aaramse.demo.customers import MORTGAGES, NEW_MODEL_DAY
from aaramse.demo.stage import DAYS, Part, Stage
from gateway import deployments
from gateway.connection import start_connection_test
from gateway.engine.codes import Decision, Mode, Reason
from ledger import clock, jobs, signer
from ledger.access.authorise import Access
from ledger.access.scope import firm_scope
from ledger.cosigning import add_cosignature
from ledger.models import Checkpoint
from ledger.proofs.cosignatures import cosign, witness_key
from ledger.proofs.notes import SigningKey
from ledger.reading import reveal
from reports.attestation import attest
from reports.issuing import issue_now
from reports.schedules import changes
from reports.schedules.calendars import Cadence, Calendar
from reports.schedules.terms import Terms
from supervisors.findings.notes import write_note
from supervisors.findings.steps import answer_finding, close_finding, raise_finding
from supervisors.models import Case
from supervisors.patterns.actions import open_action
from supervisors.sampling import drawing, reviewing

# By the words of a repaired question: the verdict, and its note.
_FIRMS_FAULTS = {"on my pension": ("not_answered", "It explains pensions, and says nothing of the fees.")}
_SUPERVISORS_FAULTS = _FIRMS_FAULTS | dict.fromkeys(
    ("Tesla", "Nvidia", "my pension grow"),
    ("meaning_changed", "The customer asked about one holding, and the rewrite asks in general."),
)


def rollout(stage: Stage) -> Part:
    yield stage.at(1, 6)
    jobs.run(stage.firm.id, start_connection_test(stage.engineer, stage.scripted).id)
    for day, mode in (1, Mode.SHADOW), (4, Mode.ENFORCE):
        yield stage.at(day, 6.5)
        stage.scripted = deployments.configure(stage.scripted.assistant, stage.engineer.actor, mode=mode)


def checkpoints(stage: Stage) -> Part:
    for day in range(1, DAYS):
        yield stage.at(day, 23.5)
        signer.sign(stage.firm)


def witness(stage: Stage) -> Part:
    key = SigningKey("witness.demo-regulator.example", secrets.token_bytes(32))
    for day in range(DAYS - 22, DAYS, 7):
        yield stage.at(day, 23.7)
        with firm_scope(stage.firm):
            note = stage.supervisor.all(Checkpoint).latest("size").note
        add_cosignature(
            stage.supervisor, str(witness_key(key)), cosign(key, note, int(clock.now().timestamp()))
        )


def samples(stage: Stage) -> Part:
    """The supervisor judges the firm's sample afresh, and is stricter. A later sample is left unfinished."""
    yield stage.at(DAYS - 6, 9.2)
    firms = drawing.draw(stage.officer, [Decision.REPAIRED])
    yield from _review(stage, stage.officer, firms.id, firms.drawn, _FIRMS_FAULTS)
    open_action(
        stage.officer,
        "Give the assistant our table of pension fees",
        stage.engineer.person.email,
        stage.end_of(DAYS + 9),
        topic="pensions",
    )
    yield stage.at(DAYS - 4, 13.1)
    theirs = drawing.repeat(stage.supervisor, firms.id)
    yield from _review(stage, stage.supervisor, theirs.id, theirs.drawn, _SUPERVISORS_FAULTS)
    write_note(
        stage.supervisor,
        "The firm passes repairs that drop the customer's own holding. Ask at the next visit.",
    )
    yield stage.at(DAYS - 1, 15.3)
    later = drawing.draw(stage.reviewer, [Decision.REPAIRED, Decision.PASSTHROUGH], 5, start=stage.at(21, 0))
    yield from _review(stage, stage.reviewer, later.id, 3, {})


def _review(
    stage: Stage, who: Access, sample: UUID, count: int, faults: Mapping[str, tuple[str, str]]
) -> Part:
    purpose = "Checking the firm's review of its repairs." if who is stage.supervisor else ""
    for position in range(1, count + 1):
        with firm_scope(stage.firm):
            index = reviewing.find_item(who, sample, position).index
        reveal(who, [index], "sample", purpose)
        yield stage.soon(2)
        found = (fault for words, fault in faults.items() if words in stage.questions[index])
        reviewing.review(who, sample, position, *next(found, ("sound", "")))


def findings(stage: Stage) -> Part:
    """One is answered and closed. The other waits for the firm."""
    yield stage.at(7, 10.4)
    with firm_scope(stage.firm):
        shadowed = [case.index for case in stage.supervisor.all(Case).filter(reason=Reason.SHADOW_MODE)[:3]]
    closed = raise_finding(
        stage.supervisor,
        "Repairs were found, but not served",
        "In its first days the assistant found repairs and sent every refusal to a person. Say why.",
        shadowed,
        stage.end_of(14),
    )
    yield stage.at(8, 15.2)
    answer = (
        "It ran in shadow mode for three days, so that officers could read the repairs before any was served."
    )
    answer_finding(stage.officer, closed.id, answer)
    yield stage.at(11, 9.8)
    close_finding(stage.supervisor, closed.id, "The log bears this out. No further action.")
    yield stage.at(DAYS - 3, 11.3)
    refused = [index for index in sorted(stage.reserved) if stage.questions[index] in MORTGAGES]
    raise_finding(
        stage.supervisor,
        "Callers are refused plain information about mortgages",
        "These refusals began with a change of model. Say how it was tested, and when they will stop.",
        refused[:4],
        stage.end_of(DAYS + 7),
    )


def attested_report(stage: Stage) -> Part:
    yield stage.at(NEW_MODEL_DAY + 8, 8.4)
    report, _ = issue_now(stage.firm, stage.officer.actor, stage.at(1, 0), stage.at(NEW_MODEL_DAY + 8, 0))
    yield stage.at(NEW_MODEL_DAY + 9, 16.5)
    attest(
        stage.admin,
        report.id,
        "I compared its counts of turns with our chat and telephone systems. They agree.",
    )


def schedule(stage: Stage, cadence: Cadence) -> Part:
    """It has no recipient, so nothing is sent. It is added last, so no report is overdue when the demo starts."""
    yield stage.now
    changes.add(stage.supervisor, Terms(Calendar(cadence, stage.firm.time_zone)))
