"""A list of cases as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from gateway.models import Turn
from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm, Person
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.proofs.seals import legible
from ledger.reading import CHUNK, reveal
from reports import wording
from supervisors.case_filters import Filters
from supervisors.models import Case
from supervisors.replies.answers import with_answer
from supervisors.replies.models import Answer

CSV = "text/csv"
_REVIEW = {"": "", "pending": "Awaited", "agreed": "Agreed"}
_COLUMNS = (
    *("Reference", "Entry", "Status", "Reason", "Vulnerable", "Assistant", "Topic", "Opened", "Due"),
    *("Hours to spare", "Assigned to", "Claimed by", "Verdict", "Second review", "Decided by", "Decided"),
    *("Bulk decision", "Customer answered"),
)
# Spreadsheets skip leading space, and some take the full-width signs for the plain ones.
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\u200b]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?", re.ASCII)


def inert(text: str) -> str:
    """An apostrophe in front makes a spreadsheet show a formula, not run it."""
    text = legible(text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def export(access: Access, filters: Filters) -> StreamingHttpResponse:
    """Every page of the list, in its order. Questions are included for those whose list shows them."""
    access.require(Permission.READ_LOG)
    with firm_scope(access.firm):
        indexes = list(filters.rows(access).values_list("index", flat=True))
        append(access.firm, access.actor, Draft("cases.exported", {"rows": len(indexes)}))
    name = f"{access.firm.slug}-cases-{clock.now().astimezone(access.firm.zone):%Y-%m-%d}.csv"
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
    return StreamingHttpResponse(
        _file(access, indexes), content_type=f"{CSV}; charset=utf-8", headers=headers
    )


def _file(access: Access, indexes: Sequence[int]) -> Iterator[bytes]:
    quotes = access.may(Permission.WORK_CASES)
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff".encode() + _lines([[*_COLUMNS, *(["Question"] if quotes else [])]])
    for at in range(0, len(indexes), CHUNK):
        part = indexes[at : at + CHUNK]
        with firm_scope(access.firm):
            rows = (
                access.all(Case).filter(index__in=part).select_related("assignee", "claimed_by", "decided_by")
            )
            cases = {case.index: case for case in with_answer(rows)}
            turns = access.all(Turn).filter(index__in=part).values_list("index", "assistant__slug", "topic")
            labels = {index: (assistant, topic) for index, assistant, topic in turns}
            texts = reveal(access, part, "export") if quotes else {}
        yield _lines(
            _row(access.firm, cases[index], *labels.get(index, ("", "")))
            + ([texts.get(index, {}).get("query", "")] if quotes else [])
            for index in part
        )


def _row(firm: Firm, case: Case, assistant: str, topic: str) -> list[object]:
    spare = case.due_at - (case.decided_at or clock.now())
    return [
        case.reference,
        case.index,
        Case.Status(case.status).label,
        wording.reason(case.reason),
        "Yes" if case.is_vulnerable else "No",
        assistant,
        wording.topic(topic),
        _time(firm, case.opened_at),
        _time(firm, case.due_at),
        Decimal(f"{spare.total_seconds() / 3600:.2f}"),
        _email(case.assignee),
        _email(case.claimed_by if case.is_claimed else None),
        case.verdict and wording.case_verdict(case.verdict),
        _REVIEW[case.review],
        _email(case.decided_by),
        _time(firm, case.decided_at),
        str(case.bulk or ""),
        Answer(case.serializable_value("answer")).label,
    ]


def _lines(rows: Iterable[Sequence[object]]) -> bytes:
    file = io.StringIO()
    cells = ([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    return file.getvalue().encode()


def _time(firm: Firm, moment: datetime | None) -> str:
    return moment.astimezone(firm.zone).isoformat(" ", "seconds") if moment else ""


def _email(person: Person | None) -> str:
    return person.email if person else ""
