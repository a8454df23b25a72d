"""Finds the cues in a clause."""

import re
from collections import defaultdict

from gateway.engine.judge.cues import Cue
from gateway.engine.judge.phrases import PHRASES


def _index() -> dict[str, re.Pattern[str]]:
    """For each first word, one pattern for the rest, with a group named for each cue."""
    rests: dict[str, dict[Cue, list[str]]] = defaultdict(lambda: defaultdict(list))
    for cue in Cue:
        for phrase in PHRASES.get(cue, ()):
            firsts, _, rest = phrase.partition(" ")
            for first in firsts.split("|"):
                rests[first][cue].append(rest if not rest or rest.endswith("$") else f"{rest} ")
    return {
        first: re.compile(
            "|".join(f"(?:{'|'.join(patterns)})(?P<{cue}>)" for cue, patterns in by_cue.items())
        )
        for first, by_cue in rests.items()
    }


_BY_FIRST_WORD = _index()
_AT_START = _BY_FIRST_WORD.pop("^")
_BY_NAME: dict[str | None, Cue] = {cue.value: cue for cue in Cue}


def cues_in(words: list[str]) -> set[Cue]:
    """Where several phrases begin at one word, the cue of highest precedence counts."""
    text = " ".join(words) + " "
    found = set()
    if match := _AT_START.match(text):
        found.add(_BY_NAME[match.lastgroup])
    position = 0
    for word in words:
        position += len(word) + 1
        if word in _BY_FIRST_WORD and (match := _BY_FIRST_WORD[word].match(text, position)):
            found.add(_BY_NAME[match.lastgroup])
    return found
