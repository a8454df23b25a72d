"""Finds the numbers in a text. What looks like a number and cannot be read is a claim that nothing grounds."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from reports.analyst.sheet import Unit


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    # None if no tool gives such a number: money, a multiple, a fraction, a time of day.
    unit: Unit | None = None
    value: Decimal | None = None
    is_signed: bool = False
    # A date's year, month and day, as far as they were stated.
    day: tuple[int | None, int | None, int | None] | None = None


_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|Sept|{'|'.join(name[:3] for name in _MONTHS)})\b"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_OPEN, _CLOSE = r"(?<!\w)(?<!\d[.,])", r"(?!\w|[.,]\d| ?%)"
_DATES = [
    re.compile(f"{_OPEN}{form}{_CLOSE}")
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
        # The first day of "12 to 20 May".
        rf"{_DAY}(?=(?: ?[-–—] ?| to | and )\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}(?:,? {_YEAR})?)",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH},? {_YEAR}",
        rf"(?:(?<=\b[Ii]n )|(?<=\b[Ss]ince )|(?<=\b[Dd]uring )){_YEAR}(?! (?:turn|case|escalation|refusal|repair|of))",
    )
]
_WORD = rf"(?:{'|'.join([*_VALUES, 'hundred', *_SCALES])})\b"
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w%)])(?<![\d%] )[-+−–]|\b(?:minus|negative) )?"
    r"(?:(?P<digits>\d{1,3}(?: \d{3}(?!\d))+(?:\.\d+)?|(?:(?<![\w.])\.)?\d+(?:[.,:'’_^]\d+|/\d+/\d+)*)"
    rf"|\b(?P<words>{_WORD}(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and | point ){_WORD})*))",
    re.IGNORECASE,
)
_READABLE = re.compile(r"(?:\d{1,15}|\d{1,3}(?:[, ]\d{3}){1,4})(?:\.\d{1,15})?|\.\d{1,15}")
_UNITS = {
    Unit.POINTS: re.compile(r"[ -]?(?:(?:percentage|percent|per cent|%)[ -]?)?(?:points?|pp|pts?)\b", re.I),
    Unit.PERCENT: re.compile(r"\s*(?:%|\(%\)|-?per[ -]?cent(?:age)?\b|pct?\b)", re.I),
}
_PARTS = r"(?:third|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth|hundredth)"
_OTHER_UNIT = re.compile(
    rf"[^\W\d]+|[ -]?(?:[‰‱×]|(?:times|x|fold|k|m|bn|hundred|{'|'.join(_SCALES)}|dozen|{_PARTS}s?|half"
    r"|(?:(?:working|business|calendar) )?(?:second|minute|min|hour|hr|day|week|month|year)s?|[ap]m"
    r"|(?:pound|dollar|euro|cent|basis point|bp)s?|pence|GBP|USD|EUR|percentile)\b"
    r"|[$£€¥](?! ?\d)|(?:per|a|each) (?:hour|day|week|month|year)\b)",
    re.IGNORECASE,
)
_UNIT_BEFORE = re.compile(r"(?:(?<!\d)(?<!\d )[$£€¥] |\b(?:GBP|USD|EUR) |(?<![\d(])(?<!\d )%)\Z")
_RATIO = re.compile(
    r"\b(?:twice|thrice|(?:doubl|tripl|trebl|quadrupl)(?:e[ds]?|ing)(?!-check)|halv(?:e[ds]?|ing)"
    rf"|(?<!first )(?<!second )half|dozens?|(?:ten|hundred|thousand|million|billion)s|a {_PARTS}(?! party)"
    rf"|(?:{'|'.join([*_VALUES, 'hundred'])})fold)\b",
    re.IGNORECASE,
)
# "One" as a pronoun. "One of 79" and "the one escalation" are still counts.
_PRONOUN = re.compile(
    r"\b(?:no|this|that|which|each|any|previous|earlier|later|new|old)[ -]one\b"
    r"|(?<!only )(?<!just )\bone (?:another|of (?:the|these|those)\b(?! \d| turn| case| escalat| refus| repair))",
    re.IGNORECASE,
)
_RANGE = re.compile(r" ?(?:[-–—]|to) ?")
_ITEM = re.compile(r"^[ \t]*\(?(\d\d?)[.)](?= +\S)", re.MULTILINE)
_QUOTES = ('""', "“”", "''", "‘’", "``")
_SIGNS = {
    "٪": "%",
    "％": "%",
    "﹪": "%",
    "٫": ".",
    "．": ".",
    "٬": ",",
    "，": ",",
    "－": "-",
    "‐": "-",
    "‑": "-",
}
# Stands where something has been dealt with. It is neither a letter nor a space.
_TAKEN = "\x00"


def tidied(text: str) -> str:
    """As it is checked and shown: with nothing unseen that could split a number, or reorder its digits."""
    kept: list[str] = []
    for character in text.replace("\r\n", "\n").replace("**", ""):
        category = unicodedata.category(character)
        if character == "\t" or category == "Zs":
            kept.append(" ")
        elif category[0] == "M" and kept and (kept[-1].isnumeric() or kept[-1] in ".,"):
            continue
        elif character == "\n" or character.isprintable():
            kept.append(character)
    return "".join(kept).strip()


def claims_in(text: str, labels: Collection[str]) -> list[Claim]:
    """`text` is `tidied`. `labels` are the names that a tool gave: no other quotation is exempt."""
    rest = _plain(text)
    for start, end in [*_numbering(rest), *_labelled(rest, labels)]:
        rest = _without(rest, start, end)
    found = []
    for pattern in _DATES:
        for match in pattern.finditer(rest):
            found.append(Claim(*match.span(), Unit.DATE, day=_day(match.groupdict())))
            rest = _without(rest, *match.span())
    for match in _PRONOUN.finditer(rest):
        if not re.search(rf"{_WORD}[ -]$", rest[: match.start()], re.IGNORECASE):
            rest = _without(rest, *match.span())
    numbers = _ranged([_number(match) for match in _NUMBER.finditer(rest)], rest)
    for claim in numbers:
        rest = _without(rest, claim.start, claim.end)
    found += [Claim(*match.span()) for match in _RATIO.finditer(rest)]
    # Such as ½, ², Ⅻ and 三.
    found += [Claim(at, at + 1) for at, character in enumerate(rest) if character.isnumeric()]
    return _apart(sorted([*found, *numbers], key=lambda claim: claim.start))


def _plain(text: str) -> str:
    """Every script's digits as ours, a character for a character."""
    return "".join(str(unicodedata.decimal(c)) if c.isdecimal() else _SIGNS.get(c, c) for c in text)


def _without(text: str, start: int, end: int) -> str:
    return text[:start] + _TAKEN * (end - start) + text[end:]


def _numbering(text: str) -> Iterator[tuple[int, int]]:
    """Only a list that counts up from 1, so that "38. That many were escalated" is a claim."""
    last = 0
    for match in _ITEM.finditer(text):
        if int(match[1]) in (1, last + 1):
            last = int(match[1])
            yield match.span()


def _labelled(text: str, labels: Collection[str]) -> Iterator[tuple[int, int]]:
    for label in map(_plain, labels):
        # Otherwise a product named "days" would turn "30 days" into a count.
        if not (_NUMBER.search(label) or _RATIO.search(label) or any(c.isnumeric() for c in label)):
            continue
        forms = [re.escape(f"{opening}{label}{closing}") for opening, closing in map(tuple, _QUOTES)]
        # Bare, a label that is only a number could not be told from a claim.
        bare = _UNITS[Unit.POINTS].sub("", _UNITS[Unit.PERCENT].sub("", _NUMBER.sub("", label)))
        if any(character.isalpha() for character in bare):
            forms.append(f"{_OPEN}{re.escape(label)}{_CLOSE}")
        yield from (match.span() for match in re.finditer("|".join(forms), text, re.IGNORECASE))


def _day(parts: dict[str, str | None]) -> tuple[int | None, int | None, int | None]:
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    if month and not month.isdecimal():
        month = str([name[:3] for name in _MONTHS].index(month[:3]) + 1)
    return int(year) if year else None, int(month) if month else None, int(day) if day else None


def _number(match: re.Match[str]) -> Claim:
    text, (start, end) = match.string, match.span()
    if digits := match["digits"]:
        value = Decimal(re.sub("[, ]", "", digits)) if _READABLE.fullmatch(digits) else None
    else:
        value = _spelt(re.findall("[a-z]+", match["words"].casefold()))
    if value is not None and match["sign"] not in (None, "+"):
        value = -value
    before = text[max(start - 8, 0) : start]
    if before and unicodedata.category(before[-1]) == "Sc":
        start, value = start - 1, None
    elif prefix := _UNIT_BEFORE.search(before):
        start, value = start - len(prefix[0]), None
    # Part of a name that no tool gave, such as Q3 or gpt-5.
    if digits and re.search(r"[^\W\d]-?$", before):
        value = None
    unit = Unit.ENTRY if re.search(r"(?i)\bentry #?$", before) else Unit.COUNT
    for named, pattern in _UNITS.items():
        if suffix := pattern.match(text, end):
            unit, end = named, suffix.end()
            break
    else:
        if suffix := _OTHER_UNIT.match(text, end):
            end, value = suffix.end(), None
    return Claim(start, end) if value is None else Claim(start, end, unit, value, bool(match["sign"]))


def _spelt(words: list[str]) -> Decimal | None:
    """None for words that make no one number, such as "two three"."""
    if "point" in words:
        at = words.index("point")
        whole, places = _spelt(words[:at]), [_VALUES.get(word, 10) for word in words[at + 1 :]]
        return None if whole is None or max(places) > 9 else Decimal(f"{whole}.{''.join(map(str, places))}")
    total, part, room = 0, 0, 100
    for word in words:
        if word == "hundred":
            part, room = (part or 1) * 100, 100
        elif word in _SCALES:
            total, part, room = total + (part or 1) * _SCALES[word], 0, 100
        elif word != "and":
            if (value := _VALUES.get(word, room)) >= room:
                return None
            part, room = part + value, 10 if value >= 20 else 0
    return Decimal(total + part)


def _ranged(claims: list[Claim], text: str) -> list[Claim]:
    """In "27.2 to 49.6%" and "between 27.2 and 49.6%", both are percentages."""
    for at, (first, second) in enumerate(pairwise(claims)):
        gap = text[first.end : second.start]
        is_range = _RANGE.fullmatch(gap) or (gap == " and " and text[: first.start].endswith("etween "))
        if is_range and first.unit == Unit.COUNT and second.unit != Unit.ENTRY:
            claims[at] = replace(first, unit=second.unit)
        elif gap in ("-", "–") and first.unit is None and second.unit == Unit.COUNT:
            # As in "£12-30".
            claims[at + 1] = replace(second, unit=None)
    return claims


def _apart(claims: list[Claim]) -> list[Claim]:
    """Claims that touch, as in "1e3" or "3½", are one number that cannot be read."""
    apart: list[Claim] = []
    for claim in claims:
        if apart and claim.start <= apart[-1].end:
            apart[-1] = Claim(apart[-1].start, max(claim.end, apart[-1].end))
        else:
            apart.append(claim)
    return apart
