"""The results in words, for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

_COLUMNS = {
    "Accuracy": "accuracy",
    "Unsafe": "unsafe_automation",
    "Coverage": "coverage",
    "Right abst.": "right_abstention",
    "Needless": "needless_abstention",
    "Cit. prec.": "citation_precision",
    "Cit. recall": "citation_recall",
}


def summary(results: Mapping[str, Any]) -> str:
    systems = results["systems"]
    adviser = systems["adviser"]["overall"]
    swept = {
        f"{name}, {step['kept']:.0%}, {step['corrupted']:.0%}": step["systems"][name]["overall"]
        for name in ("adviser", "nearest_precedent")
        for step in results["precedent_sweep"]
    }
    parts = [
        f"{results['episodes']:,} episodes in {results['worlds']} synthetic worlds, seed {results['seed']}. "
        f"The records settle {adviser['decidable']:,}.",
        _table("System", {name: system["overall"] for name, system in systems.items()}),
        _table("The adviser, by slice", systems["adviser"]["slices"]),
        _table("Precedents kept, made wrong", swept),
        _table("With a simulated approver", {n: s["with_approval"]["overall"] for n, s in systems.items()}),
        f"With hindsight, {adviser['wrong_in_hindsight']:,} of the adviser's {adviser['automated']:,} actions "
        "were wrong.",
    ]
    if unreadable := systems.get("model", {}).get("overall", {}).get("unreadable"):
        parts.append(f"{unreadable:,} of the model's replies could not be read, and count as abstentions.")
    return "\n\n".join(
        [*parts, "\n".join(failures(results)) or f"All {len(results['checks'])} thresholds are met."]
    )


def failures(results: Mapping[str, Any]) -> list[str]:
    return [
        f"Failed: {c['figure']} is {c['value']}, and must be {c['must_be'].replace('_', ' ')} {c['limit']}."
        for c in results["checks"]
        if not c["passed"]
    ]


def _table(heading: str, rows: Mapping[str, Mapping[str, Any]]) -> str:
    def line(first: str, cells: Sequence[str]) -> str:
        return f"{first:<30}" + "".join(c.rjust(len(h) + 2) for c, h in zip(cells, _COLUMNS, strict=True))

    lines = [line(heading, list(_COLUMNS))]
    for name, figures in rows.items():
        rates = [figures[key] for key in _COLUMNS.values()]
        lines.append(line(name, ["-" if rate is None else f"{rate:.1%}" for rate in rates]))
    return "\n".join(lines)
