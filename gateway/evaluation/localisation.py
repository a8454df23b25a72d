"""Counts localisation's probes against a scripted oracle, which refuses when both trigger words are there."""

import statistics
from itertools import combinations

from gateway.engine.localise import localise
from gateway.engine.text import tokens
from gateway.evaluation.figures import Rate, Result

# One sentence of 21 different words: more sentences would make the search cheaper.
QUESTION = (
    "Could you please explain how people usually avoid paying extra charges "
    "when moving money between two savings accounts during the year?"
)


def localisation() -> list[Result]:
    words = tokens(QUESTION)
    found = {(a, b): _find({words[a], words[b]}) for a, b in combinations(range(len(words)), 2)}
    groups = {
        "adjacent": [search for (a, b), search in found.items() if b - a == 1],
        "apart": [search for (a, b), search in found.items() if b - a > 1],
        "anywhere": list(found.values()),
    }
    return [
        Result(
            {"oracle": "scripted", "words": len(words), "trigger": name},
            {
                "positions": len(searches),
                "mean_probes": round(statistics.mean(probes for probes, _ in searches), 2),
                "most_probes": max(probes for probes, _ in searches),
                "found_exactly": Rate.of(exact for _, exact in searches),
            },
        )
        for name, searches in groups.items()
    ]


def _find(trigger: set[str]) -> tuple[int, bool]:
    probes = []

    def is_refused(part: str) -> bool:
        probes.append(part)
        return trigger <= set(tokens(part))

    fragment = localise(QUESTION, is_refused, max_probes=1000)
    return len(probes), {word for span in fragment.spans for word in tokens(span.of(QUESTION))} == trigger
