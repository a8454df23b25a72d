"""A turn's labels as a clause's scope compares them."""

import unicodedata
from collections.abc import Mapping

from gateway.policy.scopes import DIMENSIONS, Situation


def folded(label: str) -> str:
    """Capitals and spacing must not take a question past a clause. Commas are kept for parting a list."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().replace(",", " ").split())


def situation_of(facts: Mapping[str, object]) -> Situation:
    labels = {name: folded(label) for name in DIMENSIONS if isinstance(label := facts.get(name), str)}
    if labels.get("vulnerable") == "unknown":
        del labels["vulnerable"]
    return {name: label for name, label in labels.items() if label}
