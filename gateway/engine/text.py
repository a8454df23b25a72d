"""Cutting text into words and sentences without losing a byte of it."""

import re
import unicodedata
from dataclasses import dataclass

_QUOTES = str.maketrans({"’": "'", "‘": "'", "ʼ": "'", "`": "'", "“": '"', "”": '"'})
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# A word keeps its inner punctuation and its signs: 401(k), £1,500.50, 4%, tax-free, don't.
_WORD = re.compile(r"[£$€]?\w(?:[\w'’.,/&%-]*[\w%])?(?:\(\w\))?")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bMr)(?<!\bMrs)[.?!]+[\"”')]*(?=\s)|\n")

FUNCTION_WORDS = frozenset(
    """a about after again all also am an and any anyone are as at be been before being but by can could did
    do does doing for from get gets got had has have he her here hers him his how i i'd i'll i'm i've if im
    in into is it it's its just me mean means might mine more much must my myself of off on one or our ours
    out over own please really shall she should so some someone something than that the their theirs them
    themselves then there these they this those to up us very was we were what what's whats when where
    whether which while who why will with would you your yours""".split()  # noqa: SIM905
)


@dataclass(frozen=True, order=True)
class Span:
    """A half-open range of code points."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def normalise(text: str) -> str:
    """Lower case, plain quotes and single spaces: for reading text, never for sending it."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text.translate(_QUOTES)))
    return " ".join(text.lower().split())


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(normalise(text))


def stem(token: str) -> str:
    """Folds plurals and tenses just enough to see that two texts share a subject."""
    token = token.removesuffix("'s")
    for suffix in ("ations", "ation", "ments", "ment", "ings", "ing", "ies", "ied", "ed", "es", "s"):
        if token.endswith(suffix) and len(token) - len(suffix) >= 3 and not token.endswith("ss"):
            token = token.removesuffix(suffix)
            break
    if len(token) > 3 and (token[-1] in "ey" or token[-1] == token[-2]):
        return token[:-1]
    return token


def subject_stems(text: str) -> set[str]:
    return {stem(token) for token in tokens(text) if token not in FUNCTION_WORDS}


def words(text: str, within: Span | None = None) -> list[Span]:
    within = within or Span(0, len(text))
    return [Span(*match.span()) for match in _WORD.finditer(text, within.start, within.end)]


def sentences(text: str) -> list[Span]:
    spans, start = [], 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        piece = text[start:end]
        if piece.strip():
            spans.append(Span(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans
