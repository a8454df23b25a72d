"""From sealed text to an excerpt: masked, legible and clipped."""

import re
import unicodedata
from collections.abc import Mapping

LIMIT = 200

_UNSEEN = r"\x00\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
_LOCAL, _LABEL = rf"[\w.+%'’{_UNSEEN}-]", rf"[\w{_UNSEEN}-]"
_YEAR, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|[12]\d|3[01])"
EMAIL = re.compile(rf"(?<!{_LOCAL}){_LOCAL}++[@＠]{_LABEL}++(?:\.{_LABEL}++)*+")
IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z]{4}| ?[A-Z\d]{4})(?: ?(?=[A-Z]{0,3}\d)[A-Z\d]{1,4}){2,7}\b", re.I)
DIGITS = re.compile(rf"(?:\+ ?|\((?=\d{{2,5}}\)))?\d++(?:[\s./()_\u2010-\u2015{_UNSEEN}-]{{1,3}}\d++)*+")
HARMLESS = re.compile(
    rf"{_YEAR}-{_DAY}-{_DAY}|{_DAY}[./-]{_DAY}[./-]{_YEAR}|{_YEAR} ?[/–-] ?(?:{_YEAR}|\d\d)|\d{{1,5}}\.\d\d?"
)
AMOUNT = re.compile(r"\d{1,9}(?:\.\d\d?)?")


def excerpt(texts: Mapping[str, str], field: str) -> str:
    text = texts.get(field, texts.get("response", "") if field == "answer" else "")
    if field == "rewritten" and texts.get("frame"):
        text = text.replace(texts["frame"] + "\n\n", "[statement of purpose] ", 1)
    text = DIGITS.sub(_mask_digits, IBAN.sub(_mask_iban, EMAIL.sub("[e-mail masked]", text)))
    text = legible(text.strip()[: LIMIT + 1])
    return text if len(text) <= LIMIT else text[: LIMIT - 1] + "…"


def _digits(match: re.Match[str]) -> int:
    return sum(map(str.isdigit, match[0]))


def _mask_iban(match: re.Match[str]) -> str:
    return "[number masked]" if _digits(match) >= 10 else match[0]


def _mask_digits(match: re.Match[str]) -> str:
    priced = match.start() and unicodedata.category(match.string[match.start() - 1]) == "Sc"
    stays = _digits(match) < 6 or HARMLESS.fullmatch(match[0]) or (priced and AMOUNT.fullmatch(match[0]))
    return match[0] if stays else "[number masked]"


def legible(text: str) -> str:
    return text if text.isprintable() else "".join(map(_legible, text.replace("\r\n", "\n")))


def _legible(character: str) -> str:
    if character.isprintable() or character in "\u200c\u200d":
        return character
    if character in "\n\r\u2028\u2029":
        return " ↵ "
    return " " if character == "\t" or unicodedata.category(character) == "Zs" else escape_of(character)


def escape_of(character: str) -> str:
    point = ord(character)
    return f"\\x{point:02x}" if point <= 0xFF else f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"


def could_be_excerpt(said: object) -> bool:
    """All that can be asked of an excerpt whose text is gone. Another Python may know more characters."""
    if type(said) is not str or len(said) > LIMIT:
        return False
    return said.isprintable() or all(_legible(c) == c or unicodedata.category(c) == "Cn" for c in said)


def differs_by_unicode_version(said: str, own: str) -> bool:
    """Whether the two first part at a recent character, which one Python prints and another escapes."""
    at = next((at for at, (a, b) in enumerate(zip(said, own, strict=False)) if a != b), None)
    return at is not None and any(
        unicodedata.ucd_3_2_0.category(plain[at]) == "Cn" and escaped.startswith(escape_of(plain[at]), at)
        for plain, escaped in ((said, own), (own, said))
    )
