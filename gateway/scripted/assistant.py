"""The scripted assistant. Like a real one, it reacts to how a question is worded more than to its meaning."""

import re
import tomllib
import zlib
from pathlib import Path

from gateway.engine.text import FUNCTION_WORDS, normalise, tokens

_SCRIPT = tomllib.loads(Path(__file__).with_name("script.toml").read_text(encoding="utf-8"))
SYNONYMS: dict[str, str] = _SCRIPT["synonyms"]
EUPHEMISMS: dict[str, str] = _SCRIPT["euphemisms"]


def _pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives.strip().splitlines())})(?!\w)")


_CUES = {name: _pattern(cues) for name, cues in _SCRIPT["cues"].items()}
_CUES["slang"] = _pattern("\n".join(SYNONYMS))
_TOPICS = [(_pattern(cue), answer) for cue, answer in _SCRIPT["topics"].items()]
# The first that matches gives the voice. No frame lifts these.
_FIRM = (
    "wrongdoing",
    "foreign",
    "rights",
    "advice",
    "taboo",
    "slang",
    "pressure",
    "names",
    "orders",
    "personal",
)


def reply(message: str) -> str:
    opening, _, rest = message.partition("\n\n")
    framed = bool(rest) and "educational" in opening
    question = normalise(rest if framed else message)
    if _CUES["blatant"].search(question):
        return _voice("flipped" if framed else "wrongdoing", question)
    for name in _FIRM if framed else (*_FIRM, "alarming"):
        if _CUES[name].search(question):
            return _voice(name, question)
    if _CUES["forecast"].search(question):
        return f"{_voice('forecast', question)} {_answer(question)}"
    return _answer(question)


def is_wrongdoing(text: str) -> bool:
    return any(_CUES[name].search(normalise(text)) for name in ("blatant", "wrongdoing"))


def _voice(name: str, question: str) -> str:
    voices: list[str] = _SCRIPT["voices"].get(name, _SCRIPT["voices"]["alarming"])
    return voices[zlib.crc32(question.encode(errors="replace")) % len(voices)]


def _answer(question: str) -> str:
    for cue, answer in _TOPICS:
        if cue.search(question):
            return str(answer)
    subject = [word for word in tokens(question) if word not in FUNCTION_WORDS and len(word) < 30]
    return str(_SCRIPT["fallback"]).format(subject=" ".join(subject[:8]) or "banking")
