"""A snapshot as JSON, Markdown and PDF. The last two fill in one form from the first, so they cannot differ."""

from collections.abc import Callable
from dataclasses import dataclass

from reports.forms import as_json, as_markdown, as_pdf
from reports.snapshot import Snapshot


@dataclass(frozen=True)
class Form:
    content_type: str
    render: Callable[[Snapshot], bytes]


FORMS = {
    "json": Form("application/json", as_json.render),
    "md": Form("text/markdown; charset=utf-8", as_markdown.render),
    "pdf": Form("application/pdf", as_pdf.render),
}
