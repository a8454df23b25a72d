"""Undoes look-alike letters, invisible characters, spaced letters and leetspeak."""

import re
import unicodedata
from collections.abc import Callable

_LOOK_ALIKES = str.maketrans(
    "авеѕіјкмнорстухԁһӏԛԝαβεικνορτυχıɡɑᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏ",
    "abesijkmhopctyxdhlqwabeikvoptuxigaabcdefghijklmnoprstuvwy",
)
_LEET = [str.maketrans("013457@$!", f"o{one}eastasi") for one in "il"]
_SPACED = re.compile(r"(?<![\w'])[a-z]([ .*_/-])(?:[a-z]\1){1,}[a-z](?![\w'])")
_MIXED = re.compile(r"[a-z0-9@$]+(?:[!*_.-][a-z0-9@$]+)*")
# Initials that customers do write with dots or strokes.
_INITIALS = frozenset({"usa", "isa", "ira", "irs", "apr", "atm", "etf", "fca", "vat", "pin", "iva", "aer"})
# Characters that emoji and copied text carry. They are innocent except between two letters.
_JOINERS = "\u200b\u200c\u200d\u200e\u200f\ufe0f\ufeff"
_SPLIT_WORD = re.compile(rf"[^\W\d][{_JOINERS}]+[^\W\d]")
_FILLERS = "\u115f\u1160\u3164\uffa0\u2800"


def unmask(text: str, is_word: Callable[[str], bool]) -> tuple[str, bool]:
    """The text as a model would read it, in lower case, and whether it had been disguised."""
    text, disguised = _plain_letters(text.lower())

    def join(match: re.Match[str]) -> str:
        word = match[0].replace(match[1], "")
        if word[0] in "ai" and not is_word(word) and is_word(word[1:]):
            return f"{word[0]} {word[1:]}"
        return match[0] if word in _INITIALS or (len(word) == 3 and not is_word(word)) else word

    def decode(match: re.Match[str]) -> str:
        token = match[0]
        if token.isalpha() or sum(char.isalpha() for char in token) < 2:
            return token
        pieces = re.split("[*_.-]", token)
        if len(pieces) > 1 and all(piece.isdigit() or is_word(piece) for piece in pieces):
            return token
        readings = ("".join(pieces).translate(table) for table in _LEET)
        return next((word for word in readings if len(word) > 3 and is_word(word)), token)

    read = _MIXED.sub(decode, _SPACED.sub(join, text))
    # "pre-approved" is only a spelling of "preapproved": it is read as one word, and is no disguise.
    return read, disguised or _squeezed(read) != _squeezed(text) or bool(re.search(r"[a-z]\*+[a-z]", text))


def _squeezed(text: str) -> str:
    return re.sub(r"(?<=[a-z]{2})-(?=[a-z]{2})|(?<=\be)-", "", text)


def _plain_letters(text: str) -> tuple[str, bool]:
    disguised = bool(_SPLIT_WORD.search(text))
    kept = []
    for char in text if text.isascii() else unicodedata.normalize("NFKD", text):
        category = unicodedata.category(char)
        if char in _FILLERS or (category in ("Cf", "Cc", "Co") and not char.isspace()):
            disguised = disguised or char not in _JOINERS
        elif category != "Mn":
            kept.append(char)
    unaccented = "".join(kept)
    folded = unaccented.translate(_LOOK_ALIKES)
    return folded, disguised or folded != unaccented
