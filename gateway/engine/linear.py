"""A linear classifier over named features, whose weights ship as JSON."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class LinearModel:
    classes: Sequence[str]
    bias: Sequence[float]
    weights: Mapping[str, Sequence[float]]

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        return cls(**json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        """One feature a line, so that a retraining reads as a diff."""
        rows = ",\n".join(
            f"{json.dumps(name)}:{json.dumps(list(row), separators=(',', ':'))}"
            for name, row in sorted(self.weights.items())
        )
        head = f'"classes":{json.dumps(list(self.classes))},"bias":{json.dumps(list(self.bias))}'
        path.write_text(f'{{{head},"weights":{{\n{rows}\n}}}}\n', encoding="utf-8")

    def probabilities(self, features: Mapping[str, float]) -> dict[str, float]:
        weights = self.weights
        known = [(row, value) for name, value in features.items() if (row := weights.get(name))]
        scores = [bias + sum([row[k] * value for row, value in known]) for k, bias in enumerate(self.bias)]
        top = max(scores)
        odds = [math.exp(score - top) for score in scores]
        total = sum(odds)
        return {name: odd / total for name, odd in zip(self.classes, odds, strict=True)}


def version_of(*paths: Path) -> str:
    """Names a classifier by its rules and weights, so that changing either voids a certificate."""
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]
