"""The report verifier: a second implementation, written from docs/report-format.md.

It shares no code with the figures or the forms, and holds its own copy of the wording.
"""

from .checks import check_drafted, check_offline
from .files import Report, open_report
from .results import ReportCheck

__all__ = ["Report", "ReportCheck", "check_drafted", "check_offline", "open_report"]
