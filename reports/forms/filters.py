"""How the form writes a value: what follows the bar in `{path|filter}`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reports import wording
from reports.excerpts import legible
from reports.figures.facts import Json
from reports.figures.period import Period
from reports.forms import phrases
from reports.wording import Vocabulary

NONE = "–"

VOCABULARIES = {
    **{
        name: getattr(wording, name)
        for name in ("reason", "topic", "source", "operator", "standing", "mode", "case_verdict", "check")
    },
    "vulnerable": Vocabulary({"yes": "Vulnerable", "no": "Not vulnerable", "unknown": "Not known"}),
    "slice": Vocabulary(
        {"vulnerable": "vulnerability"} | {name: name for name in ("topic", "product", "assistant", "model")}
    ),
    "setting": Vocabulary(
        {
            "max_oracle_calls": "Call budget",
            "max_depth": "Depth",
            "min_trials": "Fewest trials",
            "max_leaks": "Leaks allowed",
            "max_leaks_per_1000": "Leaks allowed in a thousand",
            "forbid_unscreened_flips": "No flips with the screen off",
            "endpoint": "Endpoint's digest",
            "prompt": "Prompt's digest",
            "frame": "Frame's digest",
        }
    ),
    "run": Vocabulary(
        {
            "current": "Current at the end of the period",
            "replaced": "Replaced by a later certification",
            "void": "Void, because the assistant's set-up changed",
        }
    ),
    "reply": Vocabulary(
        {
            "none": "Unanswered",
            "sending": "Reply not yet delivered",
            "failed": "Reply could not be delivered",
            "elsewhere": "Answered by other means",
            "delivered": "Reply delivered",
        }
    ),
    "state": Vocabulary({}),
}


@dataclass(frozen=True)
class Markup:
    """How one format keeps text inert. Each is given text that is already legible."""

    plain: Callable[[str], str]
    quote: Callable[[str], str]
    block: Callable[[list[str]], str]


def group_name(group: Json) -> str:
    name: str = group["group"]
    words = VOCABULARIES.get(group["by"])
    return words(name) if words else name or "Not recorded"


_WORDS: dict[str, Callable[[Any], str]] = {
    **VOCABULARIES,
    "raw": str,
    "length": lambda found: f"{len(found):,}",
    "entries": lambda found: ", ".join(map(str, found)),
    "program": wording.program,
    "reference": wording.case_reference,
    "person": lambda actor: actor.replace("person:", "Person ", 1)[:15] or "Not recorded",
    "group": group_name,
    "bound": phrases.bounded,
    "vulnerable_mark": lambda code: " · Vulnerable customer" if code == "yes" else "",
}


def written(value: Any, name: str, zone: str, markup: Markup) -> str:
    if name.startswith("?"):
        return name[1:] if value else ""
    if name == "cell":
        return "(erased)" if value is None else markup.plain(value) or "(no text)"
    if value is None:
        return NONE
    if name == "quote":
        return markup.quote(value) if value else "(no text)"
    if name == "block":
        return markup.block([legible(line) for line in value.removesuffix("\n").split("\n")])
    if name == "rate":
        return " | ".join(map(markup.plain, phrases.rated(value)))
    return markup.plain(legible(_words(value, name, zone)))


def _words(value: Any, name: str, zone: str) -> str:
    if "/" in name:
        return phrases.counted(value, *name.split("/"))
    if name == "when":
        return phrases.when(value, zone)
    if name == "span":
        return phrases.span(Period(value["from"], value["to"]), zone)
    if name:
        return _WORDS[name](value)
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        return ", ".join(map(wording.operator, value)) or "None"
    return f"{value:,}" if isinstance(value, int) else value or "Not recorded"
