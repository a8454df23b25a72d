"""Adverse action notices as plain data: the lender's record, the catalogue of wordings, and the writer.

No Django and no model. docs/notice-format.md is the contract; `reports.notice_verifier` checks against it.
"""
