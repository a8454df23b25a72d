"""A report that is laid out in parts is the same as one that is laid out whole."""

import io
from copy import deepcopy
from unittest.mock import patch

import pytest
from pypdf import PdfReader

from ledger.verifier.report.pdf import Pdf
from reports.forms import pagination
from tests.ledger.verifier.forgery import limits
from tests.ledger.verifier.report.generated import Generated

LATE = "年金 Ж"


@pytest.fixture(scope="module")
def log():
    """Making its files draws on its random numbers, so each is made from a copy."""
    log = Generated(2, ["My rent leaves the day before my salary comes in."])
    log.start = log.to = None
    for number in range(45):
        log.write("turn", decision="escalated", occurred_at=f"2030-01-01T00:00:{number:02}.000000Z")
    # The last escalation, in a font and a glyph that no earlier part uses.
    log.texts[max(log.turns)] = {"query": LATE, "response": "No."}
    return log


@pytest.fixture(scope="module")
def parted(log):
    with (
        patch.object(pagination, "PART", 15),
        patch.object(pagination, "_cut", wraps=pagination._cut) as cut,
    ):
        files = deepcopy(log).files("json", "md", "pdf")
    assert cut.call_count >= 3
    return files


def places(body):
    pdf = PdfReader(io.BytesIO(body))
    return {
        name: (pdf.get_destination_page_number(place), round(place.left, 2), round(place.top, 2))
        for name, place in pdf.named_destinations.items()
    }


def test_the_pages_and_destinations_are_those_of_one_layout(log, parted):
    whole = deepcopy(log).files("pdf")["pdf"]
    assert Pdf(parted["pdf"]).pages == Pdf(whole).pages
    assert places(parted["pdf"]) == places(whole)


def test_every_page_has_its_number_and_the_total(parted):
    pages = Pdf(parted["pdf"]).pages
    assert [page[-1] for page in pages] == [f"Page {n} of {len(pages)}" for n in range(1, len(pages) + 1)]


def test_the_second_check_reads_back_every_line_in_every_font(log, parted):
    result = log.check(parted)
    assert (result.findings, limits(result)) == ([], {})
    assert any(LATE in "".join(page) for page in Pdf(parted["pdf"]).pages[-3:])
