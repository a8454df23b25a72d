"""Where a report's JSON parts from what was recomputed."""

from collections.abc import Iterator
from typing import Any

from ..results import Result, quoted
from .entries import Json
from .results import ReportCheck

_ABSENT = object()
_CHECKS = {"figures": ReportCheck.FIGURES, "caveats": ReportCheck.CAVEATS}


def check_json(result: Result, given: Json, expected: Json) -> None:
    for name in {**expected, **given}:
        said, wanted = given.get(name, _ABSENT), expected.get(name, _ABSENT)
        if type(wanted) is list:
            _check_list(result, name, said if type(said) is list else None, wanted)
            continue
        for difference in _differences(name, said, wanted):
            result.fail(_CHECKS.get(name, ReportCheck.IDENTITY), None, _worded(*difference))


def _check_list(result: Result, name: str, said: list[Any] | None, wanted: list[Json]) -> None:
    if said is None:
        result.fail(ReportCheck.LISTS, None, f"The JSON has no list {quoted(name)}.")
        return
    listed = [item.get("index") if type(item) is dict else None for item in said]
    indexes = [item["index"] for item in wanted]
    if listed != indexes:
        missing = set(indexes) - {index for index in listed if type(index) is int}
        fault = "lacks this entry" if missing else "has an item too many, or is out of order"
        result.fail(
            ReportCheck.LISTS, min(missing, default=None), f"The list {name} {fault}.", len(missing) or 1
        )
        return
    for place, (item, own) in enumerate(zip(said, wanted, strict=True)):
        for path, value, right in _differences(f"{name}.{place}", item, own):
            if path.split(".")[2] in ("excerpts", "erased"):
                # Neither is shown: a finding is logged and mailed, and must hold no customer's text.
                result.fail(
                    ReportCheck.EXCERPTS, own["index"], f"{quoted(path)} is not what the sealed text gives."
                )
            else:
                result.fail(ReportCheck.LISTS, own["index"], _worded(path, value, right))


def _differences(path: str, said: Any, wanted: Any) -> Iterator[tuple[str, Any, Any]]:
    """The type must be the same, or `true` would pass for 1."""
    if type(said) is type(wanted) is dict:
        for name in {**wanted, **said}:
            yield from _differences(f"{path}.{name}", said.get(name, _ABSENT), wanted.get(name, _ABSENT))
    elif type(said) is type(wanted) is list and len(said) == len(wanted):
        for place, pair in enumerate(zip(said, wanted, strict=True)):
            yield from _differences(f"{path}.{place}", *pair)
    elif type(said) is not type(wanted) or said != wanted:
        yield path, said, wanted


def _worded(path: str, said: Any, wanted: Any) -> str:
    return f"In the JSON, {quoted(path)} is {_shown(said)}, and should be {_shown(wanted)}."


def _shown(value: Any) -> str:
    if type(value) in (list, dict):
        return f"a list of {len(value):,}" if type(value) is list else "an object"
    words = {id(_ABSENT): "absent", id(None): "null", id(True): "true", id(False): "false"}
    return words.get(id(value)) or quoted(value)
