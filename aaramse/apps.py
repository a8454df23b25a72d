from importlib import import_module

from django.apps import AppConfig


class Wiring(AppConfig):
    """Fills the small interfaces through which a lower layer reaches a higher one."""

    name = "aaramse"

    def ready(self) -> None:
        from gateway.copies import GatewayCopies
        from gateway.recording import CaseDesk, use_desk
        from ledger.erasure import erase
        from reports.copies import ReportCopies
        from supervisors import cases

        use_desk(CaseDesk(cases.open_cases, cases.reference_for))
        erase.copies[:] = [GatewayCopies(), ReportCopies()]
        # Importing a module registers its kinds of job.
        for module in (
            "aaramse.celery",
            "gateway.certification",
            "gateway.chat",
            "reports.issuing",
            "ledger.verification",
        ):
            import_module(module)
