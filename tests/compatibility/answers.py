"""What the code says of a data set. Its release's answers are kept, and later ones must hold them."""

import hashlib
import json
from datetime import datetime

from ledger import clock
from ledger.access.scope import firm_scope
from ledger.models import Entry
from ledger.reading import texts_of
from tests.cast import Api


def answers(known):
    with clock.stopped_at(datetime.fromisoformat(known["made_at"])):
        return {f"{role} {path}": _read(known["tokens"][role], path) for role, path in known["reads"]}


def _read(secret, path):
    response = Api(secret).get(path)
    assert response.status_code == 200, (path, response.content)
    return response.json() if "json" in response["Content-Type"] else response.text


def fingerprints(firm, size):
    with firm_scope(firm):
        leaves = [bytes(entry.leaf) for entry in Entry.objects.filter(index__lt=size).order_by("index")]
    texts = json.dumps(texts_of(firm, range(size)), sort_keys=True)
    return {
        "size": len(leaves),
        "leaves": hashlib.sha256(b"\n".join(leaves)).hexdigest(),
        "texts": hashlib.sha256(texts.encode()).hexdigest(),
    }


def missing(old, new, at=""):
    """Where `new` says other than `old`. It may have more members."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            yield from missing(value, new[name], f"{at}.{name}") if name in new else [f"{at}.{name} is gone"]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from missing(*pair, f"{at}[{place}]")
    elif old != new:
        yield f"{at} was {old!r:.200}, and is {new!r:.200}"
