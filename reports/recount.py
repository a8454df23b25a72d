"""The second check, which a report must pass before it is issued.

It imports nothing of the project, so a fault in the figures or a renderer cannot also be in here.

1. Recount the headline figures from the raw leaves.
2. Read each finished file as its reader would, and compare its headline figures.
3. Confirm that each file lists every escalation once, and no other.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

Reading = tuple[dict[str, int | None], list[int]]

_DECISIONS = {"passthrough": "Passed through", "repaired": "Repaired", "escalated": "Escalated"}
_HEADLINES = ("Turns", *_DECISIONS.values(), "Cases open", "Cases overdue")


def faults(
    leaves: Iterable[tuple[int, bytes]], start: str | None, end: str | None, files: Mapping[str, bytes]
) -> list[str]:
    counted, escalated = _recount(leaves, start, end)
    found = []
    for format, body in files.items():
        stated, listed = {"json": _read_json, "md": _read_markdown, "pdf": _read_pdf}[format](body)
        found += [
            f"the {format} file gives {stated[name]} for '{name}', and the log gives {counted[name]}"
            for name in _HEADLINES
            if stated[name] != counted[name]
        ]
        if missing := escalated - set(listed):
            found.append(f"the {format} file leaves out the escalation at entry {min(missing)}")
        if extra := Counter(listed) - Counter(escalated):
            found.append(f"the {format} file lists entry {min(extra)} as an escalation once too often")
    return found


def _recount(
    leaves: Iterable[tuple[int, bytes]], start: str | None, end: str | None
) -> tuple[Counter[str], set[int]]:
    counted: Counter[str] = Counter()
    escalated: set[int] = set()
    # By turn: the case's state and its deadline.
    cases: dict[int, list[str]] = {}
    now = ""
    for index, encoded in leaves:
        if (leaf := _parsed(encoded)) is None:
            continue
        now, kind, facts = max(now, leaf["time"]), leaf["kind"], leaf["facts"]
        at, decision, turn = facts.get("occurred_at"), str(facts.get("decision")), facts.get("turn")
        if kind == "turn" and decision in _DECISIONS and _is_time(at):
            if (start is None or start <= at) and (end is None or at < end):
                counted.update(["Turns", _DECISIONS[decision]])
                if decision == "escalated":
                    escalated.add(index)
        elif type(turn) is int and turn in cases:
            _move(cases[turn], kind, facts)
        elif type(turn) is int and kind == "case.opened" and _is_time(facts.get("due_at")):
            cases[turn] = ["open", facts["due_at"]]
    deadlines = [due for turn, (state, due) in cases.items() if turn in escalated and state != "closed"]
    counted["Cases open"] = len(deadlines)
    counted["Cases overdue"] = sum(due < now for due in deadlines)
    return counted, escalated


def _move(case: list[str], kind: str, facts: Mapping[str, Any]) -> None:
    if kind == "case.decided" and case[0] != "closed":
        case[0] = "review" if facts.get("second_review") is True else "closed"
    elif kind == "case.reviewed" and case[0] == "review" and facts.get("agreed") is True:
        case[0] = "closed"
    elif kind == "case.reopened":
        case[:] = "open", facts["due_at"] if _is_time(facts.get("due_at")) else case[1]
    elif kind == "case.linked" and _is_time(facts.get("due_at")):
        case[1] = facts["due_at"]


def _parsed(encoded: bytes) -> Any:
    """None for what is not a leaf, which a broken log may hold."""
    shape = {"v": 0, "index": 0, "facts": {}, "sealed": {}, "log": "", "prev": "", "kind": "", "actor": ""}
    try:
        leaf = json.loads(encoded.decode())
        is_leaf = all(type(leaf[name]) is type(like) for name, like in shape.items())
        return leaf if is_leaf and _is_time(leaf["time"]) else None
    except (KeyError, RecursionError, TypeError, ValueError):
        return None


def _is_time(value: object) -> bool:
    if not isinstance(value, str) or re.sub("[0-9]", "0", value) != "0000-00-00T00:00:00.000000Z":
        return False
    try:
        return bool(datetime.fromisoformat(value))
    except ValueError:
        return False


def _read_json(body: bytes) -> Reading:
    report = json.loads(body)
    volume, cases = report["figures"]["volume"], report["figures"]["cases"]
    stated = [volume["turns"], *(volume[name] for name in _DECISIONS), cases["open"], cases["overdue"]]
    return dict(zip(_HEADLINES, stated, strict=True)), [turn["index"] for turn in report["escalations"]]


def _read_markdown(body: bytes) -> Reading:
    text = body.decode()
    listed = re.findall(r"^### Escalation [\d,]+, entry (\d+):", text, re.M)
    return _stated(r"^\| {} \| ([\d,]+) \|$", text), list(map(int, listed))


def _read_pdf(body: bytes) -> Reading:
    """A destination exists only for a block that was laid out on a page, and no quoted text can forge one."""
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(body))
    names = (re.fullmatch(r"escalation-(\d+)", name) for name in reader.named_destinations)
    # The firm's name comes first, and may hold any words.
    text = reader.pages[0].extract_text().rpartition("1. Findings")[2]
    return _stated(r"{}\s+([\d,]+)", text), [int(name[1]) for name in names if name]


def _stated(pattern: str, text: str) -> dict[str, int | None]:
    found = {name: re.search(pattern.format(name), text, re.M) for name in _HEADLINES}
    return {name: int(match[1].replace(",", "")) if match else None for name, match in found.items()}
