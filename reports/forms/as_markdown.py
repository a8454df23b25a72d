import io
import re

from reports.forms.as_json import document
from reports.forms.filters import Markup
from reports.forms.form import fill
from reports.snapshot import Snapshot

# Markup in CommonMark or GitHub's dialect, and what the latter turns into a link.
MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$@]|:(?=//)|(?<=www)\.", re.I)


def _quoted(text: str) -> str:
    """A code span, in which no dialect sees markup."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


_MARKDOWN = Markup(
    plain=lambda text: MARKUP.sub(r"\\\g<0>", text),
    quote=_quoted,
    block=lambda lines: "\n".join(f"    {line}" for line in lines),
)


def render(snapshot: Snapshot) -> bytes:
    out, last = io.BytesIO(), ""
    for line in fill(document(snapshot), _MARKDOWN):
        if isinstance(line, str) and (line or last):
            out.write(f"{line}\n".encode())
            last = line
    return out.getvalue()
