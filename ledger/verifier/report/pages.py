"""The `report_pages` check: each line of the report is printed, in order, and each turn where it is said to be."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

from ..results import Result, counted
from .filters import unescape, unquote
from .form import Line
from .pdf import Pdf
from .results import ReportCheck

# Printed as themselves in any font that can set the form. Another character may be printed as its escape.
_PLAIN = re.compile(r"[\x00-\x7f£·–—‘’“”…≤]*")
_UNPRINTED = re.compile(r"\| At a glance \|.*|[|: -]*")
_SECTION = re.compile(r"## ([0-9]+)\. ")
_BAR = "\x00"


class _Printed:
    """The pages' text without white space. A cell starts and ends where a run does, so 12 is not found in 112."""

    def __init__(self, pages: list[list[str]]) -> None:
        texts, self._edges, self.page_starts = [], array("q", [0]), [0]
        for page in pages:
            runs = [bare for run in page if (bare := "".join(run.split()))]
            self._edges.extend(self.page_starts[-1] + end for end in accumulate(map(len, runs)))
            self.page_starts.append(self._edges[-1])
            texts.append("".join(runs))
        self._text = "".join(texts)

    def _is_edge(self, place: int) -> bool:
        return self._edges[bisect_right(self._edges, place) - 1] == place

    def find(self, cells: list[str], start: int, end: int) -> int | None:
        """Where the cells end."""
        whole, edges = "".join(cells), list(accumulate(map(len, cells), initial=0))
        while (start := self._text.find(whole, start, end)) >= 0:
            if all(self._is_edge(start + edge) for edge in edges):
                return start + len(whole)
            start += 1
        return None

    def find_over_pages(self, text: str, start: int) -> int | None:
        """Where the text ends, if whole runs spell it. A page's footer and the next one's header are passed over."""
        done = 0
        for first, last in pairwise(self._edges[bisect_left(self._edges, start) :]):
            if text.startswith(self._text[first:last], done) and (done := done + last - first) == len(text):
                return last
        return None


def check_pages(result: Result, pdf: Pdf, lines: Iterable[Line]) -> None:
    printed, at, passed_over = _Printed(pdf.pages), 0, 0
    starts = printed.page_starts
    end = starts[-1]
    # A font records one text for each glyph. Once shaped text has claimed a glyph, plain text may read wrongly.
    shaped = False
    for number, line in enumerate(lines, 1):
        if _UNPRINTED.fullmatch(line.text):
            continue
        plain, until = _PLAIN.fullmatch(line.text), end
        shaped = shaped or (not plain and any(map(_is_shaped, line.text)))
        if name := _destination(line):
            if (page := pdf.destinations.get(name)) is None:
                result.fail(ReportCheck.PAGES, line.entry, f"The PDF has no destination {name}.")
                return
            at, until = starts[page] if shaped else max(at, starts[page]), starts[page + 1]
            end = starts[min(page + 2, len(starts) - 1)] if line.template.record else starts[-1]
        found = printed.find(_cells(line), at, until)
        # No other line can be longer than a page.
        if found is None and any(filter == "entries" for _, filter in line.template.fields):
            found = printed.find_over_pages("".join(_cells(line)), at)
        if found is None and plain and not shaped:
            # The line is not quoted, as it may be a customer's.
            result.fail(ReportCheck.PAGES, line.entry, f"The pages do not show line {number:,} of report.md.")
            return
        passed_over += found is None
        # What seems to be a line that was printed otherwise may be a later one.
        at = found if found and plain else at
    if passed_over:
        detail = (
            f"{counted(passed_over, 'line', 'lines')} could not be read back from the pages, because of "
            "characters that do not survive typesetting. Read those in the attached report.md, which was checked."
        )
        result.limit("report_lines", detail, passed_over)


def _is_shaped(character: str) -> bool:
    """Right-to-left text, a combining mark, a joiner or an emoji."""
    return (
        unicodedata.bidirectional(character) in ("R", "AL", "AN")
        or unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        or character > "\uffff"
    )


def _destination(line: Line) -> str | None:
    if line.template.record:
        return f"{line.template.record}-{line.entry}"
    section = _SECTION.match(line.text)
    return f"section-{section[1]}" if section else None


def _cells(line: Line) -> list[str]:
    words = [part.replace("**", "").replace("|", _BAR) for part in line.template.words]
    if words[0].startswith("# "):
        words[0] = words[0].replace(":", "")
    text = words[0].lstrip("#>-")
    for (_, name), value, after in zip(line.template.fields, line.values, words[1:], strict=True):
        if name == "quote":
            value = unquote(value) or value
        elif name != "block" and not name.startswith("?"):
            value = unescape(value.replace(" | ", _BAR))
        text += value + after
    return "".join(text.split()).split(_BAR)
