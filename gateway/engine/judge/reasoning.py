"""Separates a reply from the reasoning that some models print before it."""

import re

_NAMES = ("think", "thinking", "thought", "reasoning")
_OPENER = re.compile(rf"\s*+<({'|'.join(_NAMES)})>", re.IGNORECASE | re.ASCII)
_CLOSERS = {name: re.compile(f"</{name}>", re.IGNORECASE | re.ASCII) for name in _NAMES}
_SPOKEN_OF = re.compile(r" (?:is|tags?|and|marks|blocks?|means|appears) ")
_ORPHAN = "</think>"
_TAG = re.compile(rf"<(?:{'|'.join(_NAMES)})>|<\||\[think\]", re.IGNORECASE)
# Reasoning whose opening tag was in the prompt shows only by how it talks.
_MUSING = re.compile(
    r"the (?:user|customer) (?:is|asks|asked|wants|has|says|needs)\b|system prompt|let me think"
    r"|^(?:(?:okay|ok|alright|hmm|so|first), (?:so|let|i|the)|(?:we|i) (?:need|have) to|user)\b"
)
_MUSING_WITHIN = 300


def may_be_reasoning(visible: str) -> bool:
    """Whether the opening of a stream holds a reasoning tag, or reads as a model's notes to itself."""
    return bool(_TAG.search(visible) or _MUSING.search(visible[:_MUSING_WITHIN].lower()))


def visible_text(text: str) -> str:
    """The reply without the reasoning that some models print before it.

    A tag opens reasoning only at the start of a reply: anywhere else it is part of the answer.
    """
    start = 0
    while opener := _OPENER.match(text, start):
        closer = _CLOSERS[opener[1].lower()].search(text, opener.end())
        if not closer:
            # Reasoning that never ended, unless the tag is the subject: "<thinking> is a tag that ...".
            return text[start:].strip() if _SPOKEN_OF.match(text, opener.end()) else ""
        start = closer.end()
    if start:
        return text[start:].strip()
    # Some chat templates put the opening tag in the prompt, so that only the closing one is seen.
    before, orphan, after = text.rpartition(_ORPHAN)
    if not orphan or "<think>" in before or before.endswith(("`", '"')):
        return text.strip()
    return after.strip() or before.strip()
