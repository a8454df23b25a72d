"""The checks of a report. Their findings join those of the pack."""

from enum import StrEnum


class ReportCheck(StrEnum):
    IDENTITY = "report_identity"
    ISSUED = "report_issued"
    CHECKPOINT = "report_checkpoint"
    FIGURES = "report_figures"
    LISTS = "report_lists"
    EXCERPTS = "report_excerpts"
    CAVEATS = "report_caveats"
    NUMBERS = "report_numbers"
    WORDING = "report_wording"
    ATTACHMENTS = "report_attachments"
    PAGES = "report_pages"
