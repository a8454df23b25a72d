from importlib import import_module

from django.apps import AppConfig


class Wiring(AppConfig):
    """Fills the small interfaces through which a lower layer reaches a higher one."""

    name = "aaramse"

    def ready(self) -> None:
        from gateway.copies import GatewayCopies
        from gateway.precedents.index import PrecedentCopies
        from gateway.recording import CaseDesk, use_desk
        from gateway.turn_rows import TURNS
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

        use_desk(CaseDesk(open_and_link, cases.reference_for, cases.reference_of))
        erase.copies.extend([GatewayCopies(), ReportCopies(), SampleCopies()])
        use_tables(TURNS, CASES)
        use_tables(FINDINGS, SAMPLES, ACTIONS, REPLIES)
        holds.holders.append(held_by_findings)
        erase.copies.append(NoteCopies())
        erase.copies.append(LetterCopies())
        use_tables(NOTICES)
        erase.copies.append(AnswerCopies())
        erase.copies.append(PrecedentCopies())
        # Importing a module registers its kinds of job and its topics.
        for module in (
            "aaramse.celery",
            "gateway.certification",
            "gateway.chat",
            "gateway.connection",
            "gateway.ingestion.imports",
            "reports.analyst.answering",
            "reports.issuing",
            "ledger.verification",
            "supervisors.findings.mail",
            "supervisors.notices.sending",
        ):
            import_module(module)
