import io
import json
from dataclasses import dataclass

import pytest
from pypdf import PdfReader

from ledger import signer
from reports import issuing
from reports.models import Report
from tests.reports.untypeset import without_pdf


@dataclass
class Issued:
    row: Report
    files: dict

    @property
    def json(self):
        return json.loads(self.files["json"])

    @property
    def md(self):
        return self.files["md"].decode()

    @property
    def pdf(self):
        return PdfReader(io.BytesIO(self.files["pdf"]))

    @property
    def pdf_text(self):
        return " ".join(" ".join(page.extract_text() for page in self.pdf.pages).split())


@pytest.fixture
def no_pdf():
    with without_pdf():
        yield


@pytest.fixture
def issue():
    """Requests a report as an officer, and does what the signer and a worker would."""

    def issue(cast, start=None, end=None):
        officer = cast.access("officer")
        id = issuing.request_report(officer, start, end).id
        signer.sign(cast.firm)
        cast.run_jobs()
        [row] = cast.rows(Report, id=id)
        formats = issuing.FORMS if row.status == "issued" else ()
        return Issued(row, {format: issuing.report_file(officer, id, format)[0] for format in formats})

    return issue
