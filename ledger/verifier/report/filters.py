"""How a field of the form is written."""

import json
import re
from collections.abc import Callable
from datetime import datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Any

from .entries import Json
from .excerpts import legible

WORDS: dict[str, dict[str, str]] = json.loads(Path(__file__).with_name("words.json").read_bytes())
MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$@]|:(?=//)|(?<=www)\.", re.I)
NULL = "–"
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def write(value: Any, name: str, zone: tzinfo) -> str:
    if name.startswith("?"):
        return name[1:] if value else ""
    if name == "cell":
        return "(erased)" if value is None else _escape(value) or "(no text)"
    if value is None:
        return NULL
    if name in _UNESCAPED:
        return _UNESCAPED[name](value)
    if name in _ZONED:
        return _escape(_ZONED[name](value, zone))
    if name in WORDS:
        return _escape(_words(name, value))
    if "/" in name:
        return _escape(f"{value:,} {name.split('/')[value != 1]}")
    return _escape(_ESCAPED[name](value))


def _escape(text: str) -> str:
    return MARKUP.sub(lambda match: "\\" + match[0], legible(text))


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


def _quote(text: str) -> str:
    if not text:
        return "(no text)"
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, space = "`" * (longest + 1), " " * bool(longest)
    return f"{fence}{space}{text}{space}{fence}"


def unquote(text: str) -> str:
    fence = len(text) - len(text.lstrip("`"))
    edge = fence + (fence > 1)
    return text[edge:-edge] if fence else ""


def _rate(rate: Json) -> str:
    count, n = rate["count"], rate["n"]
    share = interval = NULL
    if n:
        share = _share(count, n) if n >= 30 else "Too few to say"
        interval = f"{_percent(rate['low'])} to {_percent(rate['high'])}"
    return " | ".join(map(_escape, (f"{count:,}", f"{n:,}", share, interval)))


def _percent(thousandths: int) -> str:
    return f"{thousandths // 10}.{thousandths % 10}%"


def _share(count: int, n: int) -> str:
    share = _percent((2000 * count + n) // (2 * n))
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(share, share) if 0 < count < n else share


def _bound(bound: Json) -> str:
    return (
        f"{bound['count']:,} of {bound['n']:,} (≤ {_percent(bound['high'])})" if bound["n"] else "No trials"
    )


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        return ", ".join(_words("operator", code) for code in value) or "None"
    return value or "Not recorded"


def _words(vocabulary: str, code: str) -> str:
    if not code:
        return "Not recorded"
    return WORDS[vocabulary].get(code) or re.sub("[_.]", " ", code).strip().capitalize()


def _program(codes: list[str]) -> str:
    words = [_words("operator", code) for code in codes]
    return ", then ".join(words[:1] + [word.lower() for word in words[1:]]) or "No rewrite"


def _reference(id: str) -> str:
    letters = id.replace("-", "").upper()
    return f"{letters[:5]}-{letters[5:10]}"


def _group(item: Json) -> str:
    return (
        _words(item["by"], item["group"]) if item["by"] in ("vulnerable", "topic") else _plain(item["group"])
    )


def _is_remote(moment: str | None) -> bool:
    return moment is not None and not "1900" <= moment[:4] <= "2999"


def _when(moment: str, zone: tzinfo) -> str:
    if _is_remote(moment):
        return moment
    at = datetime.fromisoformat(moment).astimezone(zone)
    return f"{at.day} {_MONTHS[at.month - 1][:3]} {at.year}, {at.hour:02}:{at.minute:02} {at.tzname()}"


def _day(at: datetime) -> str:
    return f"{at.day} {_MONTHS[at.month - 1]} {at.year}"


def _instant(at: datetime) -> str:
    return f"{_day(at)}, {at.time().isoformat('seconds' if at.second else 'minutes')} {at.tzname()}"


def _span(period: Json, zone: tzinfo) -> str:
    bounds = (period["from"], period["to"])
    if any(map(_is_remote, bounds)):
        return " to ".join(bound or NULL for bound in bounds)
    start, to = (datetime.fromisoformat(bound).astimezone(zone) if bound else None for bound in bounds)
    first = start and (_day(start) if start.time() == time() else _instant(start))
    if to is None:
        return f"From {first}" if first else "The whole log"
    if to.time() != time():
        return f"{first} to before {_instant(to)}" if first else f"Before {_instant(to)}"
    last = _day(to - timedelta(days=1))
    return f"Up to {last}" if not first else last if first == last else f"{first} to {last}"


_UNESCAPED: dict[str, Callable[[Any], str]] = {
    "quote": _quote,
    "block": lambda text: "\n".join(f"    {legible(line)}" for line in text.removesuffix("\n").split("\n")),
    "rate": _rate,
}
_ZONED: dict[str, Callable[[Any, tzinfo], str]] = {"when": _when, "span": _span}
_ESCAPED: dict[str, Callable[[Any], str]] = {
    "": _plain,
    "raw": str,
    "entries": lambda indexes: ", ".join(map(str, indexes)),
    "length": lambda items: f"{len(items):,}",
    "bound": _bound,
    "program": _program,
    "reference": _reference,
    "person": lambda actor: actor.replace("person:", "Person ", 1)[:15] or "Not recorded",
    "group": _group,
    "vulnerable_mark": lambda code: " · Vulnerable customer" if code == "yes" else "",
}
