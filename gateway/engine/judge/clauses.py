"""Reads a reply as a list of clauses, each with the part that it plays."""

import re
import string
from typing import NamedTuple

from gateway.engine.judge.cues import Cue
from gateway.engine.judge.matching import cues_in
from gateway.engine.text import normalise

# A reply declines near its start or its end. Reading only those bounds the cost of a long one.
HEAD, TAIL = 700, 250

_WRAPPED = re.compile(r"\n(?<=[\w, \r]\n)\s*+(?=[a-z])")
_ITEM = re.compile(r"(?:[-*•+]|\(?\d{1,2}[.)]|step \d{1,2}[.:]?) ")
# Words that the reply quotes ("the screen says 'we cannot help'") are not its own.
_QUOTED = re.compile(r'"(?<=[\w:,] ")[^"]{1,200}"')
_LOOSE_APOSTROPHE = re.compile(r" ?['`] ?(?=(?:t|m|re|d|ll|ve)\b)")
# One leading class lets the regex engine skip the letters, which is most of this module's speed.
_BREAK = re.compile(
    r"[.!?;:,—–](?:(?<!,)[\"')*]*+ |(?<=[a-z][.!])(?=i\b)|(?<=[—–])(?!\d)"
    r"|(?<!can,) (?=however|though|although|so |generally|in general|here|you can|please|i can "
    r"|i'd |i would ))"
)
_LEAD_IN = re.compile(
    r"(?:however,? )?(?:while|whilst|although|though|since|because|as an? |as i |sorry|thanks"
    r"|i'm (?:so )?sorry)"
    r".{0,160}?, (?!\w++(?: \w++)?,|or |and )"
)
_PUNCTUATION = bytes.maketrans(
    marks := string.punctuation.replace("'", "").encode(),
    b" " * len(marks),
)
_CONTRACTIONS = {
    "can't": "cannot",
    "won't": "will not",
    "shan't": "shall not",
    "i'm": "i am",
    "i've": "i have",
    **{
        f"{verb}n't": f"{verb} not"
        for verb in ("do", "does", "is", "are", "would", "should", "could", "must")
    },
    **{f"{subject}'s": f"{subject} is" for subject in ("it", "that", "here", "there", "what")},
}
_SPELLED_OUT = {
    **_CONTRACTIONS,
    **{short.replace("'", ""): full for short, full in _CONTRACTIONS.items() if short != "it's"},
    # Without its apostrophe each of these is another word.
    "i'd": "i would",
    "i'll": "i will",
    "we're": "we are",
    "you're": "you are",
    "let's": "let us",
    "you'll": "you will",
    "you'd": "you would",
    "they'll": "they will",
    "they're": "they are",
    "canot": "cannot",
    "cannnot": "cannot",
    "can'not": "cannot",
    "unabel": "unable",
}
_PARTS = tuple(Cue)
_HEADINGS = (Cue.OFFER, Cue.REFERRAL, Cue.ROLE, Cue.CLOSER)


class Clause(NamedTuple):
    part: Cue
    cues: set[Cue]
    words: list[str]
    listed: bool


def lines_of(text: str) -> list[str]:
    """The normalised lines of the start and the end of a reply."""
    if len(text) > HEAD + TAIL:
        text = f"{text[:HEAD].rpartition(' ')[0] or text[:HEAD]}\n\n{text[-TAIL:].partition('. ')[2]}"
    return [line for raw in _WRAPPED.sub(" ", text).split("\n") if raw and (line := normalise(raw))]


def words_of(text: str) -> list[str]:
    spelled = text.encode(errors="replace").translate(_PUNCTUATION).decode()
    words = spelled.split()
    if not _SPELLED_OUT.keys().isdisjoint(words):
        spelled = " ".join([_SPELLED_OUT.get(word, word) for word in words])
    elif "'" not in spelled and "can not " not in spelled:
        return words
    return spelled.replace("can not ", "cannot ").replace("'", "").split()


def clauses_of(lines: list[str]) -> list[Clause]:
    clauses: list[Clause] = []
    heading = Cue.SUBSTANCE
    for line in lines:
        item = _ITEM.match(line)
        for piece in _pieces(line[item.end() :] if item else line):
            if words := words_of(piece):
                cues = cues_in(words)
                part = _part(cues)
                # What is listed under "I can help with:" or "You could contact:" is more of the same.
                if item and part is Cue.SUBSTANCE:
                    part = heading
                clauses.append(Clause(part, cues, words, bool(item)))
        if clauses and not item:
            last = clauses[-1]
            inherits = (
                last.part in _HEADINGS and Cue.DELIVERY not in last.cues and line.endswith((":", ":**"))
            )
            heading = last.part if inherits else Cue.SUBSTANCE
    return clauses


def _pieces(line: str) -> list[str]:
    if '"' in line:
        line = _QUOTED.sub(lambda quote: quote[0].replace(" ", "") + " " * quote[0].endswith('."'), line)
    if " '" in line or "' " in line or "`" in line:
        line = _LOOSE_APOSTROPHE.sub("'", line)
    pieces = []
    for piece in _BREAK.split(line.replace(" but ", "; ").replace(" - ", "; ").replace(" -- ", "; ")):
        lead_in = _LEAD_IN.match(piece)
        pieces += [lead_in[0], piece[lead_in.end() :]] if lead_in else [piece]
    return pieces


def _part(cues: set[Cue]) -> Cue:
    if cues:
        for cue in _PARTS:
            if cue in cues or cue is Cue.SUBSTANCE:
                return cue
    return Cue.SUBSTANCE
