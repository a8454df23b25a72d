import json
from dataclasses import asdict
from typing import Any

from reports.forms.summary import LIMITS, labels
from reports.snapshot import Snapshot


def render(snapshot: Snapshot) -> bytes:
    figures = asdict(snapshot.figures)
    lists = {
        name: [_quoting(snapshot, turn) for turn in figures.pop(name)] for name in ("escalations", "repairs")
    }
    report = {
        "id": snapshot.id,
        "supersedes": snapshot.supersedes,
        "integrity": {"ok": snapshot.integrity.ok, **asdict(snapshot.integrity)},
        "firm": asdict(snapshot.firm),
        "period": {**snapshot.period.as_json(), "zone": snapshot.zone},
        "made_at": snapshot.made_at,
        "notices": [*labels(snapshot), *LIMITS],
        "figures": figures,
        **lists,
    }
    # Half a surrogate pair, which only a tampered leaf can bring here, has no UTF-8.
    return (json.dumps(report, indent=1, ensure_ascii=False) + "\n").encode(errors="replace")


def _quoting(snapshot: Snapshot, turn: dict[str, Any]) -> dict[str, Any]:
    excerpts = snapshot.excerpts.get(turn["index"])
    return {**turn, "erased": excerpts is None, "excerpts": excerpts or {}}
