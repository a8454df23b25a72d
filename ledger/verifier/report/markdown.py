"""A report's Markdown: what it claims, and where it parts from the form."""

import re
from collections.abc import Iterable
from itertools import starmap, zip_longest
from operator import eq

from ..results import Broken, Result, quoted
from .claims import Claim, require_version
from .entries import Json
from .filters import NULL, WORDS, unescape, unquote
from .form import Line
from .period import Period
from .results import ReportCheck

TITLE = re.compile(r"# (?:Supervisory|Running) report: (.*)")

_LINE = re.compile(r"^.*", re.M)
_NUMBER = r"(-?[0-9]{1,16})"
_CELL = r"((?:\\.|[^\\|\n])*?)"
_FAULT = re.compile(rf"^\| {_NUMBER} \| {_CELL} \| {_CELL} \|$", re.M)
_RECORD = re.compile(rf"### (?:Escalation|Repair|Late escalation|Late repair) [0-9,]+, entry {_NUMBER}: ")
_QUOTE = re.compile(r"- (Asked|Sent as|Reply): (.*)")
_FIELDS = {"Asked": "query", "Sent as": "rewritten", "Reply": "answer"}
_CELLS = {
    "title": re.compile(rf"^\| {_NUMBER} \| {_CELL} \| ", re.M),
    "statement": re.compile(rf"^- Entry {_NUMBER}, .*?\. Statement: (.*)", re.M),
}


def _lines(text: str) -> list[str]:
    """An editor may strip the spaces at the end of a line, and none of them means anything."""
    return [line.rstrip(" \t") for line in text.split("\n")]


def claim_of_markdown(text: str) -> Claim:
    text = "\n".join(_lines(text))
    about, title = _between(text, "\n## 2. ", "\n## 3. "), TITLE.match(text)

    def particular(name: str, pattern: str = ".+") -> str:
        if not (row := re.search(rf"^\| {name} \| ({pattern}) \|$", about, re.M)):
            raise Broken(f"the table that opens its section 2 has no readable row {quoted(name)}")
        return unescape(row[1])

    def optional(name: str) -> str | None:
        return None if (value := particular(name)) in (NULL, "Not issued: no copy is kept") else value

    require_version(int(particular("Figures version", _NUMBER)))
    checks = {words: code for code, words in WORDS["check"].items()}
    faults = _FAULT.findall(_between(about, "\n| Entry | Check | Fault |", "\n\n"))
    return Claim(
        id=optional("Report"),
        supersedes=optional("Supersedes"),
        slug=None,
        name=unescape(title[1]) if title else "",
        fictional="\n> **Not real data.** This firm and its customers are fictional." in text,
        period=Period(optional("From, included"), optional("To, excluded")),
        zone_name=particular("Time zone"),
        made_at="",
        origin=particular("Log"),
        size=int(re.sub(r"\D", "", particular("Entries", "[0-9][0-9,]{0,20}, counted from the first"))),
        key=_block(about, "The log's verifier key is:").strip(),
        checkpoint=_block(about, "The report ends at this signed checkpoint:") or None,
        faults=[
            {"check": checks.get(check, unescape(check)), "index": int(index), "detail": unescape(detail)}
            for index, check, detail in faults
        ],
        excerpts=_excerpts(text),
    )


def _between(text: str, start: str, end: str) -> str:
    return text.partition(start)[2].partition(end)[0]


def _block(text: str, lead: str) -> str:
    block = re.match(r"(?:    .*\n|\n)*", text.partition(f"\n{lead}\n\n")[2])
    lines = block[0].rstrip("\n").split("\n") if block and block[0] else []
    return "".join(f"{line[4:]}\n" for line in lines)


def _excerpts(text: str) -> dict[int, Json | None]:
    excerpts: dict[int, Json | None] = {}
    follow_up = _between(text, "\n## 8. ", "\n## 9. ")
    for field, pattern in _CELLS.items():
        for index, cell in pattern.findall(follow_up):
            excerpts[int(index)] = None if cell == "(erased)" else {field: unescape(cell)}
    quotes: Json = {}
    for line in text.partition("\n## 9. ")[2].split("\n"):
        if record := _RECORD.match(line):
            index, quotes = record[1], {}
            excerpts[int(index)] = quotes
        elif quote := _QUOTE.match(line):
            quotes[_FIELDS[quote[1]]] = unquote(quote[2])
    # A turn with no quotation is one that is shown as erased.
    return {index: quotes or None for index, quotes in excerpts.items()}


def is_the_form(text: str, expected: Iterable[Line]) -> bool:
    """What `check_markdown` returns, holding one line at a time. Only that says what differs."""
    given = (found[0].rstrip(" \t") for found in _LINE.finditer(text))
    return all(starmap(eq, zip_longest(given, (line.text.rstrip(" \t") for line in expected))))


def check_markdown(result: Result, text: str, expected: list[Line]) -> bool:
    """Whether it is the form, but for spaces at the ends of lines."""
    given, wanted = _lines(text), [line.text.rstrip(" \t") for line in expected]
    if given == wanted:
        return True
    present = set(given)
    # A finding may be stored and mailed, so it quotes nothing from the sections that hold sealed text.
    quotable = next(number for number, line in enumerate(wanted) if line.startswith("## 8. "))
    for number, line in enumerate(expected):
        said = given[number] if number < len(given) else None
        if said == wanted[number]:
            continue
        check = _check_for(line, said, wanted[number] in present)
        result.fail(check, line.entry, _difference(number + 1, said, wanted[number], number < quotable))
        # After a line that was added or dropped, every other is out of step.
        if len(given) != len(wanted):
            return False
    if len(given) > len(wanted):
        result.fail(
            ReportCheck.WORDING, None, f"The Markdown runs on past its end, at line {len(wanted) + 1:,}."
        )
    return False


def _check_for(line: Line, said: str | None, is_elsewhere: bool) -> ReportCheck:
    template = line.template
    if said is not None and said.startswith("- The text of this turn") and line.text.startswith("- Asked"):
        return ReportCheck.EXCERPTS
    if template.record or _RECORD.match(said or ""):
        return ReportCheck.LISTS
    if template.caveat and not is_elsewhere:
        return ReportCheck.CAVEATS
    if said is None or not template.fields or not _keeps(template.words, said):
        return ReportCheck.WORDING
    end = 0
    for words, (path, _), value in zip(template.words, template.fields, line.values, strict=False):
        end += len(words) + len(value)
        if said[: end + 1] != line.text[: end + 1]:
            return ReportCheck.EXCERPTS if path.startswith(".excerpts.") else ReportCheck.NUMBERS
    return ReportCheck.NUMBERS


def _keeps(words: list[str], said: str) -> bool:
    """Whether all of the form's own words are there, so that only a field can differ."""
    if not said.startswith(words[0]):
        return False
    at = len(words[0])
    for part in words[1:-1]:
        if (at := said.find(part, at)) < 0:
            return False
        at += len(part)
    return said[at:].endswith(words[-1])


def _difference(number: int, said: str | None, wanted: str, quotable: bool) -> str:
    if said is None:
        return f"The Markdown stops before line {number:,}: it was cut short."
    if not quotable or _QUOTE.match(said):
        return f"Line {number:,} of the Markdown is not what the entries and the form give."
    same = next((at for at, (a, b) in enumerate(zip(said, wanted, strict=False)) if a != b), len(said))
    start = max(min(same, len(wanted)) - 50, 0)
    return f"Line {number:,} of the Markdown has {quoted(said[start:])}, and should have {quoted(wanted[start:])}."
