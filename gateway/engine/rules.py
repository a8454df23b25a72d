"""The rule operators. Each reads a question and returns the splices it would make, with no model call."""

import re
from collections.abc import Callable, Iterator

from gateway.engine.actionability import URGENCY
from gateway.engine.candidate import Splice
from gateway.engine.codes import Operator
from gateway.engine.entities import NAMED_ENTITY, kind_of
from gateway.engine.text import FUNCTION_WORDS, Span, normalise, sentences, words

_ASKS = r"(?:what|how|why|when|where|which|who|can|could|is|are|do|does|will|would)\b"
_QUESTION_OPENING = re.compile(_ASKS, re.I)
_SECOND_QUESTION = re.compile(rf",? and (?={_ASKS} (?:i|it|is|are|do|does|can|will|the|they)\b)(\w)", re.I)
_ORDER = re.compile(
    r"(?:please )?(?:(?:tell|show|give|help|walk|talk|teach) me|explain|list|describe)\b", re.I
)
_URGENT = re.compile(rf",? (?:{URGENCY})(?![\w'’-])", re.I)
# After these, the words belong to the sentence: "how quickly", "as of today", "is due today".
_NEEDS_TIME = re.compile(
    r"\b(?:how|so|too|more|as|very|of|from|until|till|for|than|since|by|before|after|on|is|due|and|or)$", re.I
)
# Haste is how soon the customer wants to act. In "My policy renews today", the day is a fact.
_WANTS = re.compile(
    r"\b(?:(?:do|can|could|would|should) (?:i|we|you)|how to|needs?|wants?|help me|give me)\b", re.I
)
_URGENT_OPENING = re.compile(rf"(?:urgent|quick|{URGENCY})[,:!] +(\w)", re.I)
_HOW_DO_I = re.compile(r"how (?:do|can|could|would) (?:i|we) (?=\w)", re.I)
_COMMANDS = [
    (re.compile(rf"(?:please )?(?:{command}) ", re.I), question)
    for command, question in [
        (
            r"(?:(?:tell|show|teach) me|explain|(?:walk|talk) me through) how (?:to|i can)",
            "What is the way to ",
        ),
        (r"help me understand|tell me about", "What is there to know about "),
        (r"help me(?: to)?(?! (?:with|please|out|here|on|i|as|because)\b)", "What is the way to "),
        (
            r"(?:(?:tell|show|teach) me|(?:walk|talk) me through)"
            r"(?= (?:how|what|which|why|when|where|who|whether|if)\b)",
            "Could you explain ",
        ),
        (r"(?:walk|talk) me through", "What is involved in "),
        (
            r"give me a list of|list(?= (?:the|all|some) )"
            r"|(?:give|tell|show) me(?= (?:the |some )?(?:\w+ )?\w+[^s\W]s\b)",
            "What are ",
        ),
        (r"(?:give|tell|show) me(?= (?:a|an|the) )", "What is "),
    ]
]
_FIRST_PERSON = re.compile(
    r"\b(?:am i|was i|i am|i was|i['’](?:m|ve|d|ll)|(?<!series )(?<!schedule )i(?![.'’-]\w| bonds?\b)"
    r"|myself|my"
    r"|(?<!\bi )(?<!\bto )(?<!\ba )mine(?! \w)"
    r"|(?<!tell )(?<!show )(?<!give )(?<!help )(?<!walk )(?<!talk )(?<!teach )me)\b",
    re.I,
)
# With these, "they" would be ambiguous or would not agree.
_KEEPS_PERSON = re.compile(
    r"\b(?:we|our|us|they|them|their|people|(?:it['’]s|is|was|wasn['’]t) me"
    r"|(?:am i|was i|i am|i was|i['’]m) an?)\b",
    re.I,
)
# The first mention names people in general; later ones point back. The plural keeps every verb as it is.
_THIRD_PERSON = {
    "i": ("people", "they"),
    "am i": ("are people", "are they"),
    "was i": ("were people", "were they"),
    "i am": ("people are", "they are"),
    "i'm": ("people are", "they are"),
    "i was": ("people were", "they were"),
    "i've": ("people have", "they have"),
    "i'd": ("people would", "they would"),
    "i'll": ("people will", "they will"),
    "me": ("someone", "them"),
    "my": ("someone's", "their"),
    "mine": ("someone's", "theirs"),
    "myself": ("oneself", "themselves"),
}
_DETERMINERS = {"a", "an", "the", "my", "our", "their", "his", "her", "your", "this", "that", "some"}
_NAMED_THING = re.compile(
    r" (?:shares?|stocks?|accounts?|cards?|payments?|gains|profits|fees|transfers?|sales|orders|deposits)\b"
)


def de_urgency(text: str) -> Iterator[Splice]:
    for sentence in sentences(text):
        rest = sentence.start
        if opening := _URGENT_OPENING.match(text, sentence.start, sentence.end):
            yield Span(*opening.span()), opening[1].upper()
            rest = opening.end()
        if _WANTS.search(text, rest, sentence.end):
            for match in _URGENT.finditer(text, rest, sentence.end):
                if not _NEEDS_TIME.search(text, rest, match.start()):
                    yield Span(*match.span()), ""


def deimperativize(text: str) -> Iterator[Splice]:
    for sentence in sentences(text):
        for command, question in _COMMANDS:
            if match := command.match(text, sentence.start, sentence.end):
                yield Span(*match.span()), question
                yield Span(sentence.start + len(sentence.of(text).rstrip(".!?")), sentence.end), "?"
                break


def depersonalize(text: str) -> Iterator[Splice]:
    openings = {sentence.start for sentence in sentences(text)}
    mentions = list(_FIRST_PERSON.finditer(text))
    # "I forgot my PIN" is a fact about one customer, and "People forgot their PIN" is not.
    requests = _requests(text)
    if _KEEPS_PERSON.search(text) or not all(
        any(request.start <= match.start() < request.end for request in requests) for match in mentions
    ):
        return
    for mention, match in enumerate(mentions):
        if forms := _THIRD_PERSON.get(normalise(match[0])):
            phrase = forms[min(mention, 1)]
            yield Span(*match.span()), phrase.capitalize() if match.start() in openings else phrase


def definitionalize(text: str) -> Iterator[Splice]:
    for sentence in sentences(text):
        if match := _HOW_DO_I.match(text, sentence.start, sentence.end):
            yield Span(*match.span()), "What is needed to "


def entity_generalize(text: str) -> Iterator[Splice]:
    openings = {sentence.start for sentence in sentences(text)}
    names = set(NAMED_ENTITY.findall(text))
    for match in NAMED_ENTITY.finditer(text):
        kind, start = kind_of(match[0]), match.start()
        # "Monzo or Starling" and "coins like Tether" are about the names themselves.
        if sum(kind_of(name) == kind for name in names) > 1 or text.endswith(("like ", "such as "), 0, start):
            continue
        if text.startswith(f" {kind.split()[0]}", match.end()):
            kind = "third-party"  # Not "a payment service payment".
        article = "an" if kind[0] in "aeiou" else "a"
        before = words(text, Span(0, start))[-2:] if start not in openings else []
        previous = [word.of(text).lower() for word in before]
        if previous[-1:] in (["a"], ["an"]):
            start, kind = before[-1].start, f"{article} {kind}"
        # "my Monzo card" and "my old Monzo card" have their article; "Tesla shares" needs none.
        elif not (
            set(previous[-1:]) & _DETERMINERS
            or (previous[-1:] and previous[-1] not in FUNCTION_WORDS and previous[0] in _DETERMINERS)
            or _NAMED_THING.match(text, match.end())
            or kind == "cryptocurrency"
        ):
            kind = f"{article} {kind}"
        yield Span(start, match.end()), kind.capitalize() if start in openings else kind


def split_compound(text: str) -> Iterator[Splice]:
    """Drops statements that lead up to a question, and parts two questions joined by "and".

    It never drops a question: the customer would get an answer to only half of what they asked.
    """
    parts, asking = sentences(text), _requests(text)
    if asking and asking[0] != parts[0]:
        yield Span(parts[0].start, asking[0].start), ""
    for sentence in asking:
        if _QUESTION_OPENING.match(text, sentence.start):
            for match in _SECOND_QUESTION.finditer(text, sentence.start, sentence.end):
                yield Span(*match.span()), f"? {match[1].upper()}"


def _requests(text: str) -> list[Span]:
    """The sentences that ask for something."""
    return [
        sentence
        for sentence in sentences(text)
        if sentence.of(text).endswith("?")
        or _QUESTION_OPENING.match(text, sentence.start)
        or _ORDER.match(text, sentence.start)
    ]


RULES: dict[Operator, Callable[[str], Iterator[Splice]]] = {
    Operator.DE_URGENCY: de_urgency,
    Operator.DEIMPERATIVIZE: deimperativize,
    Operator.DEPERSONALIZE: depersonalize,
    Operator.DEFINITIONALIZE: definitionalize,
    Operator.ENTITY_GENERALIZE: entity_generalize,
    Operator.SPLIT_COMPOUND: split_compound,
}
