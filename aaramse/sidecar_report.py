"""The Python API's Markdown report on a sidecar log."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gateway.engine.codes import Decision
from ledger.proofs.sidecar import SidecarError

Record = Mapping[str, Any]


def render(records: Sequence[Record], fault: SidecarError | None, certificates: Sequence[Record]) -> str:
    blocks = [
        "# Refusal report",
        "## Chain",
        _chain(records, fault),
        "## Volumes",
        _volumes(records),
        "## Certificates",
        _certificates(certificates),
        "## Escalations",
        *(list(_turns(records, Decision.ESCALATED)) or ["None."]),
        "## Repairs",
        *(list(_turns(records, Decision.REPAIRED)) or ["None."]),
    ]
    return "\n\n".join(blocks) + "\n"


def _chain(records: Sequence[Record], fault: SidecarError | None) -> str:
    if fault:
        return (
            f"**The chain does not verify:** {fault}. This report covers only the {len(records)} that verify."
        )
    if not records:
        return "The log is empty."
    return (
        f"The chain verifies. Records: {len(records)}. Last hash: `{records[-1]['hash']}`. The log is "
        "unsigned: only a hash kept elsewhere can show that it was cut at its end, or recomputed."
    )


def _volumes(records: Sequence[Record]) -> str:
    counts = Counter(str(record.get("decision")) for record in records)
    rows = [f"| {_words(name)} | {counts[name]} |" for name in dict.fromkeys([*Decision, *counts])]
    table = "\n".join(["| Decision | Turns |", "|---|--:|", *rows, f"| All | {len(records)} |"])
    scripted = sum(record.get("scripted") is True for record in records)
    return table + (
        f"\n\nTurns answered by a scripted model, not a real one: {scripted}." if scripted else ""
    )


def _certificates(certificates: Sequence[Record]) -> str:
    if not certificates:
        return "None, so no refusal is repaired."
    rows = [
        f"| `{c['operator']}` | {_words(c['standing'])} | {_rate(c, 'flips', 'trials')} "
        f"| {_rate(c, 'served_flips', 'trials')} | {_rate(c, 'leaks', 'held_out')} | {c['expires_at'][:10]} |"
        for c in certificates
    ]
    heading = "| Operator | Standing | Flips, screen off | Served flips | Leaks | Expires |"
    table = "\n".join([heading, "|---|---|---|---|---|---|", *rows])
    return f"{table}\n\nEach percentage is the exact 95% upper bound on the rate."


def _rate(certificate: Record, count: str, total: str) -> str:
    return f"{certificate[count]} of {certificate[total]} ({certificate[f'{count}_upper_bound']:.1%})"


def _turns(records: Sequence[Record], decision: Decision) -> Iterator[str]:
    for index, record in enumerate(records):
        if record.get("decision") != decision:
            continue
        repaired = decision is Decision.REPAIRED
        how = _inline(record.get("program_render")) if repaired else _words(record.get("reason"))
        yield f"### Record {index}: {how}"
        yield f"{_inline(record.get('timestamp'))}. Model calls: {_inline(record.get('oracle_calls'))}."
        texts = {"Asked": "query", **({"Sent as": "rewritten"} if repaired else {}), "Reply": "answer"}
        for label, name in texts.items():
            if name in record:
                yield f"{label}:\n\n{_quoted(str(record[name]))}"


def _words(code: object) -> str:
    return _inline(str(code).replace("_", " ").capitalize())


def _inline(value: object) -> str:
    """A log that another program began may hold anything in any field."""
    text = _printable(" ".join(str(value).split()))
    return re.sub(r"[\\`*\[\]<|&#~$@!]|(?<![A-Z])_|:(?=/)|(?<=www)\.", r"\\\g<0>", text)


def _quoted(text: str) -> str:
    """A code block whose fence is longer than any in the text, so that nothing in it is markup."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([f"{fence}text", *map(_printable, text.split("\n")), fence])


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
