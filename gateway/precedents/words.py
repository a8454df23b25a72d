"""A question as Postgres's full-text search can take it."""

import re

LANGUAGE = "english"
# Of a longer question, the two ends are kept: it is asked at one of them.
LONGEST = 2000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def searchable(question: str) -> str:
    if len(question) > LONGEST:
        question = f"{question[: LONGEST // 2]} {question[-LONGEST // 2 :]}"
    return _UNSTORABLE.sub(" ", question)
