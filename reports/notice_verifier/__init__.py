"""Checks an adverse action notice against its record and its catalogue.

A second implementation of docs/notice-format.md. It uses the standard library only and shares no code with
the writer, so that one mistake cannot both write a wrong notice and pass it.
"""

from reports.notice_verifier.checks import CHECKS, Failure, verify

__all__ = ["CHECKS", "Failure", "verify"]
