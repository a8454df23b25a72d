"""Fills the small interfaces through which a lower layer reaches a higher one."""

from importlib import import_module

from gateway.copies import GatewayCopies
from gateway.ingestion.tally import CompletenessAudit
from gateway.precedents.index import PrecedentCopies
from gateway.recording import CaseDesk, use_desk
from gateway.turn_rows import TURNS
from ledger.audits import audits
from ledger.columns import use_tables
from ledger.erasure import erase, holds
from reports.analyst.copies import AnswerCopies
from reports.copies import ReportCopies
from supervisors import cases
from supervisors.case_rows import CASES
from supervisors.findings.holds import held_by_findings
from supervisors.findings.notes import NoteCopies
from supervisors.findings.rows import FINDINGS
from supervisors.notices.letters import LetterCopies
from supervisors.notices.links import open_and_link
from supervisors.notices.rows import NOTICES
from supervisors.patterns.rows import ACTIONS
from supervisors.replies.rows import REPLIES
from supervisors.sampling.reviewing import SampleCopies
from supervisors.sampling.rows import SAMPLES
from supervisors.tallies.folding import TurnAudit

# Importing one registers its kinds of job, its topics or its signal receivers.
_REGISTERING = (
    "aaramse.celery",
    "aaramse.checks",
    "gateway.certification",
    "gateway.chat",
    "gateway.connection",
    "gateway.ingestion.imports",
    "ledger.access.signals",
    "ledger.verification",
    "reports.analyst.answering",
    "reports.issuing",
    "supervisors.findings.mail",
    "supervisors.notices.sending",
)


def wire() -> None:
    # Where an escalated turn's case is opened.
    use_desk(CaseDesk(open_and_link, cases.reference_for, cases.reference_of))
    # The tables that verification holds to the leaves.
    use_tables(TURNS, CASES, FINDINGS, SAMPLES, ACTIONS, REPLIES, NOTICES)
    audits.extend([TurnAudit, CompletenessAudit])
    # What an erasure must reach besides the entries' own text, and what can prevent one.
    erase.copies.extend(
        [
            GatewayCopies(),
            ReportCopies(),
            SampleCopies(),
            NoteCopies(),
            LetterCopies(),
            AnswerCopies(),
            PrecedentCopies(),
        ]
    )
    holds.holders.append(held_by_findings)
    for module in _REGISTERING:
        import_module(module)
