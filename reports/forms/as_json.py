import io
import json
from dataclasses import asdict

from reports.excerpts import QUOTED
from reports.figures.facts import Json
from reports.forms.form import caveats
from reports.snapshot import Snapshot


def document(snapshot: Snapshot) -> Json:
    """The report. Every other form is made from this alone."""
    faulty = {fault.index for fault in snapshot.integrity.findings if fault.check != "signer"}

    def quoting(item: Json, fields: tuple[str, ...]) -> Json:
        excerpts = snapshot.excerpts.get(item["index"])
        shown = {name: (excerpts or {}).get(name) for name in fields}
        return item | {"faulty": item["index"] in faulty, "erased": excerpts is None, "excerpts": shown}

    integrity = asdict(snapshot.integrity)
    return {
        "id": snapshot.id,
        "supersedes": snapshot.supersedes,
        "integrity": {"ok": snapshot.integrity.ok, **integrity, "findings": list(integrity["findings"])},
        "firm": asdict(snapshot.firm),
        "period": {**snapshot.period.as_json(), "zone": snapshot.zone},
        "made_at": snapshot.made_at,
        "caveats": caveats(),
        "figures": snapshot.figures.counts,
        **{
            name: [quoting(item, QUOTED[name]) for item in listed]
            for name, listed in snapshot.figures.lists.items()
        },
    }


def render(snapshot: Snapshot) -> bytes:
    # Half a surrogate pair, which only a tampered leaf can bring here, has no UTF-8: it stays an escape.
    out = io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", newline="")
    # `dumps` would hold every token at once, at several times the size of the text.
    json.dump(document(snapshot), out, indent=1, ensure_ascii=False)
    out.write("\n")
    return out.detach().getvalue()
