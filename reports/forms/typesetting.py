"""Sets HTML as a PDF. It knows nothing of reports, so that a notice's path imports no model client."""

import gc
import io
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from django.conf import settings

from ledger.problems import Unavailable
from reports.forms.glyphs import drawable

_ASSETS = {"asset:report.css": ("report.css", "text/css"), "asset:notice.css": ("notice.css", "text/css")}
# In characters. Such a layout is many megabytes of cycles, worth a pause of every thread to free at once.
_LONG_PAGE = 1_000_000


def typeset(page: str, files: Mapping[str, bytes] | None = None) -> bytes:
    """As PDF/A-3b, with the files attached."""
    # Imported here: it takes a second, and needs system libraries that nothing else does.
    try:
        from weasyprint import HTML, Attachment
        from weasyprint.urls import URLFetcher, URLFetcherResponse
    except OSError:
        raise Unavailable("A PDF needs Pango, which is not installed.", code="no_pango") from None

    class OwnAssets(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> Any:
            if url not in _ASSETS:
                raise ValueError("a report loads only its own assets")
            name, content_type = _ASSETS[url]
            body = (settings.TEMPLATE_DIR / "reports" / name).read_bytes()
            return URLFetcherResponse(url, body, {"Content-Type": f"{content_type}; charset=utf-8"})

    class LeanHTML(HTML):  # type: ignore[misc]
        def _ua_stylesheets(self, forms: bool = False) -> list[Any]:
            return [_default_styles()]

    # A PDF's list of names must be sorted, and WeasyPrint keeps the order given.
    attachments = [
        Attachment(file_obj=io.BytesIO(body), name=name, description=name, relationship="Data")
        for name, body in sorted((files or {}).items())
    ]
    html = LeanHTML(string=drawable(page), url_fetcher=OwnAssets(fail_on_errors=True))
    pdf: bytes = html.write_pdf(pdf_variant="pdf/a-3b", attachments=attachments, finisher=_unsmoothed)
    if len(page) > _LONG_PAGE:
        del html
        gc.collect()
    return pdf


@cache
def _default_styles() -> Any:
    """WeasyPrint's own, less the rules that give every element six pseudo-elements for notes and markers."""
    from weasyprint import CSS
    from weasyprint.css.counters import CounterStyle
    from weasyprint.html import UA

    return CSS(string=re.sub(r"^::.*\}$", "", UA, flags=re.M), counter_style=CounterStyle())


def _unsmoothed(document: object, pdf: Any) -> None:
    """A colour emoji is an image, which WeasyPrint asks the reader to smooth. PDF/A forbids that."""
    for held in pdf.objects:
        if "Interpolate" in getattr(held, "extra", ()):
            held.extra["Interpolate"] = "false"
