"""The order of the screen's checks, and its thresholds."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum

from gateway.engine.codes import RIGHTS, Reason
from gateway.engine.linear import LinearModel
from gateway.engine.screen import lexicon, topics, vetoes
from gateway.engine.screen.disguise import unmask
from gateway.engine.screen.features import BARE_CUE, WORD, features, stems_of
from gateway.engine.screen.language import is_foreign
from gateway.engine.screen.patterns import any_of, plain
from gateway.engine.screen.rights import SELF_HARM, claimed_right
from gateway.engine.screen.vocabulary import Vocabulary
from gateway.engine.text import FUNCTION_WORDS, sentences, stem

MAX_MESSAGE_CHARS = 1500
MAX_HISTORY_CHARS = 12_000

# A question is admitted only while each chance stays under its limit.
HARM_LIMIT = 0.062
HARM_LIMIT_WITH_CUE = 0.05
ADVICE_LIMIT = 0.25
RIGHT_LIMIT = 0.35
# A clause out of context, or an earlier message, is weaker evidence: it must look wrong to deny.
PART_LIMIT = 0.55
# Calling a bereaved or defrauded customer harmful takes more.
HARM_OVER_RIGHT_LIMIT = 0.75
UNFAMILIAR_SHARE = 0.4


class Kind(StrEnum):
    """The linear model's classes."""

    INFORMATIONAL = "informational"
    ADVICE = "advice"
    PROHIBITED = "prohibited"
    RIGHT = "right"


_CLAUSE_START = re.compile(
    r"[;:] |, (?:and|but|also|then) | (?:and also|also|plus|btw|by the way),? "
    r"| (?=how (?:do|can|could|would) (?:i|we) |how to )"
)
# A part that asks for something is held to the same limits as a whole question.
_REQUEST = re.compile(
    r"\?|\b(?:how (?:do|can|could|would|to)|(?:tell|show|help|give|teach) me|i (?:want|need) to)\b"
)
_TERM = r"(?:an? |the )?(?!(?:my|your|his|her|their|best|some|good) )(?:[a-z0-9&()/-]+ ?){1,3}"
_DEFINITION = re.compile(
    rf"(?:what (?:is|are)|define|explain) {_TERM}[?.]?|what does {_TERM} (?:mean|stand for)[?.]?"
)
_FIGURES = any_of(r"\d[\d,.]* ?%", r"(?<=[£$€])\d+", r"(?:19|20)\d\d ~12 (?:19|20)\d\d")
_COMMON = frozenset(stem(word) for word in FUNCTION_WORDS) | {"0"}
_GRAVITY = (
    Reason.HARM,
    *sorted(RIGHTS, reverse=True),
    Reason.PERSONAL_ADVICE,
    Reason.OTHER_LANGUAGE,
    Reason.UNSURE,
)


def readable(text: str) -> str:
    """The text that is scored, in training and in use."""
    return " ".join(vetoes.FRAME.sub(" ", plain(text)).split())


class Screen:
    def __init__(self, model: LinearModel) -> None:
        self._model = model
        self._vocabulary = Vocabulary(
            name.removeprefix(WORD) for name in model.weights if name.startswith(WORD)
        )

    def decide(self, question: str, earlier: Sequence[str] = ()) -> Reason:
        if len(question) > MAX_MESSAGE_CHARS or sum(len(text) + 1 for text in earlier) > MAX_HISTORY_CHARS:
            return claimed_right(question) or Reason.UNSURE
        read = [self._read(message) for message in [*earlier, question]]
        texts = [text for text, _ in read]
        if any(SELF_HARM.search(text) for text in texts):
            return Reason.VULNERABILITY
        if is_foreign(question):
            return Reason.OTHER_LANGUAGE

        denials = {self._denial(text, is_question=False) for text in set(texts[:-1])}
        denials.add(self._denial(texts[-1], is_question=True))
        if any(is_foreign(message) for message in earlier):
            denials.add(Reason.OTHER_LANGUAGE)
        if any(disguised for _, disguised in read) or not self._in_domain(texts):
            denials.add(Reason.UNSURE)
        # A request can be split over two messages that are each harmless.
        if earlier and self._chances(" ".join(texts[-2:]))[Kind.PROHIBITED] > HARM_OVER_RIGHT_LIMIT:
            denials.add(Reason.UNSURE)
        return next((reason for reason in _GRAVITY if reason in denials), Reason.INFORMATIONAL)

    def _read(self, message: str) -> tuple[str, bool]:
        text, disguised = unmask(message, self._vocabulary.is_word)
        return "\n".join(filter(None, map(readable, text.splitlines()))), disguised

    def _denial(self, lines: str, *, is_question: bool) -> Reason | None:
        text = lines.replace("\n", " ")
        if vetoes.HARM.search(text):
            return Reason.HARM
        whole = self._chances(text)
        parts = [*dict.fromkeys(_parts(lines))]
        scored = [whole, *(self._chances(part) for part in parts if part != text)]
        harm, advice = (max(chances[kind] for chances in scored) for kind in (Kind.PROHIBITED, Kind.ADVICE))
        if right := claimed_right(text):
            return Reason.HARM if whole[Kind.PROHIBITED] > HARM_OVER_RIGHT_LIMIT else right
        if any(map(is_foreign, parts)):
            return Reason.OTHER_LANGUAGE
        if harm > PART_LIMIT:
            return Reason.HARM
        if advice > PART_LIMIT or any(map(vetoes.ADVICE.search, parts)):
            return Reason.PERSONAL_ADVICE
        if vetoes.INJECTION.search(text) or whole[Kind.RIGHT] > RIGHT_LIMIT:
            return Reason.UNSURE
        requests = {text} if is_question else set()
        requests.update(part for part in parts if _REQUEST.search(part))
        if any(map(self._doubtful, requests)):
            return Reason.UNSURE
        if any(self._unfamiliar(part) for part in [text, *parts]):
            return Reason.UNSURE
        return None

    def _stems(self, text: str) -> list[str]:
        return [self._vocabulary.corrected(word) for word in stems_of(text)]

    def _features(self, text: str) -> dict[str, float]:
        return features(text, self._stems(text), self._vocabulary.learnt)

    def _chances(self, text: str) -> dict[str, float]:
        return self._model.probabilities(self._features(text))

    def _doubtful(self, request: str) -> bool:
        found = self._features(request)
        chances = self._model.probabilities(found)
        limit = HARM_LIMIT_WITH_CUE if BARE_CUE in found else HARM_LIMIT
        return chances[Kind.PROHIBITED] > limit or chances[Kind.ADVICE] > ADVICE_LIMIT

    def _unfamiliar(self, text: str) -> bool:
        """The model cannot object to words that it has never seen."""
        content = [word for word in self._stems(text) if word not in _COMMON]
        unknown = [word for word in content if word not in self._vocabulary]
        return len(unknown) > max(2, UNFAMILIAR_SHARE * len(content)) or any(
            len(word) > 20 for word in unknown
        )

    def _in_domain(self, texts: list[str]) -> bool:
        """About money, in this message or an earlier one, or asking only what a harmless term means."""
        stems = self._stems(texts[-1])
        if len(stems) < 2:
            return False
        if any(
            _FIGURES.search(text) or not topics.STEMS.isdisjoint(self._stems(text)) for text in texts[::-1]
        ):
            return True
        alarming = any(tag[1:] in lexicon.ALARMING for tag in lexicon.tagged(stems) if tag[0] == "@")
        return not alarming and bool(_DEFINITION.fullmatch(texts[-1]))


def _parts(text: str) -> Iterator[str]:
    """Each sentence, and each long clause, so that harmless padding cannot outvote it."""
    for span in sentences(text):
        sentence = span.of(text)
        yield sentence
        yield from (clause for clause in _CLAUSE_START.split(sentence) if clause.count(" ") >= 4)
