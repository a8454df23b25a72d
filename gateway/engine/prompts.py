"""System prompts as templates: `{{date}}` declares a slot, `{{date|1 May 2026}}` also gives an example."""

import re

_SLOT = re.compile(r"\{\{\s*(\w+)\s*(?:\|([^{}\n]*))?\}\}")
# A slot holds a name or a date. One short line leaves little room for instructions that nobody certified.
SLOT_LENGTH = 80


def filled(template: str) -> str:
    """The prompt that certification sends: each slot holds its example, or else its name."""
    return _SLOT.sub(lambda slot: (slot[2] or slot[1]).strip(), template)


def matches(template: str, prompt: str) -> bool:
    """Line ends and the space around the whole do not count."""
    first, *others = _SLOT.split(_tidy(template))[::3]
    prompt = _tidy(prompt)
    # Every place where the match so far could end: a regular expression would backtrack exponentially.
    ends = {len(first)} if prompt.startswith(first) else set()
    for literal in others:
        starts = {
            end + width
            for end in ends
            for width in range(len(prompt[end : end + SLOT_LENGTH].partition("\n")[0]) + 1)
        }
        ends = {start + len(literal) for start in starts if prompt.startswith(literal, start)}
    # The certified prompt itself matches, even with an example longer than a slot.
    return len(prompt) in ends or prompt == _tidy(filled(template))


def _tidy(prompt: str) -> str:
    return prompt.replace("\r\n", "\n").strip()
