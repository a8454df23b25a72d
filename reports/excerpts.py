"""Customer text as a report quotes it: masked, then made legible, then clipped."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

LIMIT = 200
NUMBER, ADDRESS, FRAME = "[number masked]", "[e-mail masked]", "[statement of purpose]"
# The fields that each of a report's lists quotes.
QUOTED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("findings", "actions"), ("title",)),
    "attestations": ("statement",),
    **dict.fromkeys(("escalations", "late_escalations"), ("query", "answer")),
    **dict.fromkeys(("repairs", "late_repairs"), ("query", "rewritten", "answer")),
}

# Masking comes first, so that a number which straddles the limit is still recognised. Each pattern
# starts only at the start of a run, which keeps a very long text linear.
_UNSEEN = r"\x00\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
_LOCAL = rf"[\w.+%'’{_UNSEEN}-]"
_EMAIL = re.compile(rf"(?<!{_LOCAL}){_LOCAL}++[@＠][\w{_UNSEEN}-]++(?:\.[\w{_UNSEEN}-]++)*+")
_IBAN = re.compile(
    r"\b[A-Z]{2}\d\d(?: ?[A-Z]{4}| ?[A-Z\d]{4})(?: ?(?=[A-Z]{0,3}\d)[A-Z\d]{1,4}){2,7}\b", re.I
)
_DIGITS = re.compile(rf"(?:\+ ?|\((?=\d{{2,5}}\)))?\d++(?:[\s./()_\u2010-\u2015{_UNSEEN}-]{{1,3}}\d++)*+")
_YEAR, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|[12]\d|3[01])"
_HARMLESS = re.compile(
    rf"{_YEAR}-{_DAY}-{_DAY}|{_DAY}[./-]{_DAY}[./-]{_YEAR}|{_YEAR} ?[/–-] ?(?:{_YEAR}|\d\d)|\d{{1,5}}\.\d\d?"
)
_AMOUNT = re.compile(r"\d{1,9}(?:\.\d\d?)?")
# A sort code is the shortest number that is masked.
_FEWEST_DIGITS = 6
# Scripts and emoji need the two joiners.
_JOINERS = "\u200c\u200d"


def excerpts_of(texts: Mapping[str, str], fields: Iterable[str]) -> dict[str, str]:
    # A reported turn has only the reply that the customer was shown.
    shown = {"answer": texts.get("response", ""), **texts}
    if frame := texts.get("frame"):
        # The firm's frame is the same in every repair, and would fill the excerpt.
        shown["rewritten"] = texts.get("rewritten", "").replace(f"{frame}\n\n", f"{FRAME} ", 1)
    return {name: excerpt(shown.get(name, "")) for name in fields}


def excerpt(text: str) -> str:
    shown = legible(masked(text).strip()[: LIMIT + 1])
    return shown if len(shown) <= LIMIT else shown[: LIMIT - 1] + "…"


def masked(text: str) -> str:
    """By pattern, so names and postal addresses stay. Dates and sums of money stay too."""
    return _DIGITS.sub(_mask_digits, _IBAN.sub(_mask_iban, _EMAIL.sub(ADDRESS, text)))


def _mask_iban(match: re.Match[str]) -> str:
    return NUMBER if sum(c.isdigit() for c in match[0]) >= 10 else match[0]


def _mask_digits(match: re.Match[str]) -> str:
    run, before = match[0], match.string[max(match.start() - 1, 0) : match.start()]
    is_amount = before and unicodedata.category(before) == "Sc" and _AMOUNT.fullmatch(run)
    is_short = sum(c.isdigit() for c in run) < _FEWEST_DIGITS
    return run if is_short or is_amount or _HARMLESS.fullmatch(run) else NUMBER


def legible(text: str) -> str:
    """One line. What cannot be seen, or could reorder the line around it, is spelt out: `\\x00`."""
    if text.isprintable():
        return text
    return "".join(map(_visible, text.replace("\r\n", "\n")))


def _visible(character: str) -> str:
    if character.isprintable() or character in _JOINERS:
        return character
    if character in "\n\r\u2028\u2029":
        return " ↵ "
    if character == "\t" or unicodedata.category(character) == "Zs":
        return " "
    return ascii(character)[1:-1]
