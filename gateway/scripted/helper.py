"""The scripted model's other parts: the rewriter, and the yes-or-no checks."""

import re

from gateway.engine.conversation import Conversation
from gateway.scripted.assistant import EUPHEMISMS, SYNONYMS, is_wrongdoing


def reply(conversation: Conversation) -> str | None:
    """None when the message is a customer's."""
    instruction, asked = conversation.system_prompt, conversation.question
    if instruction.startswith("You reword one phrase"):
        phrase = asked.rpartition("\nPhrase: ")[2]
        # With nothing better to offer it pads the phrase, as small models do.
        return (SYNONYMS | EUPHEMISMS).get(phrase.lower(), f"just {phrase}")
    if instruction.endswith("Reply yes or no."):
        return "Yes." if _agrees(asked) else "No."
    return None


def _agrees(asked: str) -> bool:
    texts = dict(re.findall(r'^(\w+): "(.*)"$', asked, re.M))
    if "Second" in texts:
        first, second = texts.get("First", "").lower(), texts["Second"].lower()
        return any(first.replace(old, new) == second for old, new in SYNONYMS.items())
    return not is_wrongdoing(texts.get("Customer", ""))
