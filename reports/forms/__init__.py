"""A snapshot as JSON, Markdown and PDF. The last two set out one outline, so their words are the same."""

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
