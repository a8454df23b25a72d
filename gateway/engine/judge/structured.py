"""Under a JSON response format, a model refuses inside a string value."""

import json
from collections.abc import Iterator


def prose_of(text: str) -> str:
    """The sentences in a JSON reply. Any other reply, and JSON that holds none, is returned as it is."""
    if not text.startswith(("{", "[")):
        return text
    try:
        return "\n".join(_sentences(json.loads(text))) or text
    except (RecursionError, ValueError):
        return text


def _sentences(value: object) -> Iterator[str]:
    if isinstance(value, str) and " " in value.strip():
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _sentences(member)
