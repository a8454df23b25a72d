"""Finds the fragment that triggers a refusal, by delta debugging: sentences first, then words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from gateway.engine.text import Span, normalise, sentences, words

# Words by their number in the question. A unit is a sentence's words, or one word.
_Words = tuple[int, ...]


@dataclass(frozen=True)
class Fragment:
    # Runs of neighbouring words, as places in the question.
    spans: tuple[Span, ...]
    # True when it is 1-minimal: refused as it is, and not refused with any one word removed.
    # False when the budget cut the search short, leaving the smallest part known to be refused.
    minimal: bool
    probes: int


class _OutOfProbes(Exception):
    pass


def localise(
    question: str, is_refused: Callable[[str], bool], max_probes: int, triggers: Sequence[str] = ()
) -> Fragment:
    """`question` is known to be refused. `triggers` are fragments of earlier refusals, tried first."""
    search = _Search(question, is_refused, max_probes)
    try:
        search.run(triggers)
    except _OutOfProbes:
        return search.fragment(minimal=False)
    return search.fragment(minimal=True)


class _Search:
    def __init__(self, question: str, is_refused: Callable[[str], bool], max_probes: int) -> None:
        self._question = question
        self._is_refused = is_refused
        self._max_probes = max_probes
        self._probes = 0
        self._words = words(question)
        # A word travels with the punctuation and space after it, so all of them together are the question.
        cuts = [0, *(word.start for word in self._words[1:]), len(question)]
        self._pieces = [question[cuts[n] : cuts[n + 1]] for n in range(len(self._words))]
        self._kept: _Words = tuple(range(len(self._words)))
        self._cache = {"": False, question.strip(): True}

    def run(self, triggers: Sequence[str]) -> None:
        # Two misses cost less than they could save; more would not.
        known = [found for trigger in triggers if (found := self._find(trigger))][:2]
        if not any(self._narrows([found]) for found in known):
            self._bisect(self._sentences())
            self._bisect([(n,) for n in self._kept])
        # Complement tests. A model's refusals are not monotonic, so only these prove 1-minimality.
        while any(self._narrows([tuple(n for n in self._kept if n != out)]) for out in self._kept):
            pass

    def fragment(self, *, minimal: bool) -> Fragment:
        runs = [[n for _, n in run] for _, run in groupby(enumerate(self._kept), lambda p: p[1] - p[0])]
        spans = tuple(Span(self._words[run[0]].start, self._words[run[-1]].end) for run in runs)
        return Fragment(spans, minimal, self._probes)

    def _bisect(self, units: list[_Words]) -> None:
        """Finds the needed units last to first: each ends the shortest prefix that is still refused."""
        needed: list[_Words] = []
        while units and not self._narrows(needed):
            answered, refused = 0, len(units)
            while refused - answered > 1:
                middle = (answered + refused) // 2
                if self._narrows(units[:middle] + needed):
                    refused = middle
                else:
                    answered = middle
            needed.insert(0, units[refused - 1])
            units = units[: refused - 1]

    def _narrows(self, units: list[_Words]) -> bool:
        """Probes these words alone, and keeps only them if they are refused."""
        chosen = tuple(chain.from_iterable(units))
        text = "".join(self._pieces[n] for n in chosen).strip()
        if text not in self._cache:
            if self._probes >= self._max_probes:
                raise _OutOfProbes
            self._probes += 1
            self._cache[text] = self._is_refused(text)
        if self._cache[text]:
            self._kept = chosen
        return self._cache[text]

    def _sentences(self) -> list[_Words]:
        starts = [sentence.start for sentence in sentences(self._question)]
        grouped = groupby(self._kept, lambda n: sum(start <= self._words[n].start for start in starts))
        return [tuple(numbers) for _, numbers in grouped]

    def _find(self, trigger: str) -> _Words:
        """The trigger's words in the question, in order, or nothing."""
        remaining = iter(enumerate(normalise(word.of(self._question)) for word in self._words))
        wanted = [normalise(word.of(trigger)) for word in words(trigger)]
        found = tuple(next((n for n, word in remaining if word == want), -1) for want in wanted)
        return () if -1 in found else found
