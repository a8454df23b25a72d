"""The words that the screen knows, and the slips of the keyboard that it forgives."""

from collections.abc import Iterable

from gateway.engine.screen import lexicon, topics
from gateway.engine.text import FUNCTION_WORDS, stem


class Vocabulary:
    def __init__(self, learnt: Iterable[str]) -> None:
        self.learnt = frozenset(learnt)
        self._known = self.learnt | lexicon.WORDS | topics.STEMS | {stem(word) for word in FUNCTION_WORDS}
        # Lexicon words come last, so that a slip between two readings takes the more alarming one.
        self._less_a_letter = {
            shorter: word
            for word in [*sorted(self._known - lexicon.WORDS), *sorted(lexicon.WORDS)]
            if len(word) > 4
            for shorter in _less_a_letter(word)
        }

    def __contains__(self, stemmed: str) -> bool:
        return stemmed in self._known

    def is_word(self, word: str) -> bool:
        return stem(word) in self._known

    def corrected(self, stemmed: str) -> str:
        """The known stem that is one letter or one swap away, if there is one."""
        if stemmed in self._known or not 3 < len(stemmed) < 20:
            return stemmed
        swaps = [
            stemmed[:i] + stemmed[i + 1] + stemmed[i] + stemmed[i + 2 :] for i in range(1, len(stemmed) - 1)
        ]
        readings = [stem(swap) for swap in swaps]
        if len(stemmed) > 4:
            readings += [self._less_a_letter.get(stemmed, "")]
        if len(stemmed) > 5:
            shorter = _less_a_letter(stemmed)
            readings += [*shorter, *(self._less_a_letter.get(word, "") for word in shorter)]
        return next((word for word in readings if word in self._known), stemmed)


def _less_a_letter(word: str) -> list[str]:
    """The first letter stays: it is seldom mistyped, and often all that parts two words."""
    return [word[:i] + word[i + 1 :] for i in range(1, len(word))]
