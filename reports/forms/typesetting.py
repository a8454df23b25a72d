"""Sets HTML as a PDF. It knows nothing of reports, so that a notice's path imports no model client."""

import io
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from django.conf import settings

from ledger.problems import Unavailable
from reports.forms.glyphs import drawable

_ASSETS = {"asset:report.css": ("report.css", "text/css"), "asset:notice.css": ("notice.css", "text/css")}
_VARIANT = "pdf/a-3b"


def typeset(page: str, files: Mapping[str, bytes] | None = None) -> bytes:
    return written(laid_out(page), files)


def laid_out(page: str, fonts: Any = None) -> Any:
    """A WeasyPrint document. Those whose pages go into one file share `fonts`, the first one's `font_config`."""
    # Imported here: it takes a second, and needs system libraries that nothing else does.
    try:
        from weasyprint import HTML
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

    html = LeanHTML(string=drawable(page), url_fetcher=OwnAssets(fail_on_errors=True))
    return html.render(fonts or _fonts(), pdf_variant=_VARIANT)


def written(
    document: Any, files: Mapping[str, bytes] | None = None, amend: Callable[[Any], None] = lambda pdf: None
) -> bytes:
    """As PDF/A-3b, with the files attached. `amend` is given the PDF's objects before they are written."""
    from weasyprint import Attachment

    def finish(_: object, pdf: Any) -> None:
        amend(pdf)
        _unsmooth(pdf)

    # A PDF's list of names must be sorted, and WeasyPrint keeps the order given.
    attachments = [
        Attachment(file_obj=io.BytesIO(body), name=name, description=name, relationship="Data")
        for name, body in sorted((files or {}).items())
    ]
    body: bytes = document.write_pdf(pdf_variant=_VARIANT, attachments=attachments, finisher=finish)
    return body


def _fonts() -> Any:
    """Without ligatures, the text that is copied out is the text that was set.

    CSS can say so too, but WeasyPrint then leaks about 400 bytes for every line.
    """
    from weasyprint.text.ffi import fontconfig
    from weasyprint.text.fonts import FontConfiguration

    fonts = FontConfiguration()
    features = "".join(f"<string>{name} 0</string>" for name in ("liga", "clig", "dlig", "hlig", "calt"))
    rule = f'<match target="font"><edit name="fontfeatures" mode="append">{features}</edit></match>'
    fontconfig.FcConfigParseAndLoadFromMemory(
        fonts._config, f"<fontconfig>{rule}</fontconfig>".encode(), True
    )
    return fonts


@cache
def _default_styles() -> Any:
    """WeasyPrint's own, less the rules that give every element six pseudo-elements for notes and markers."""
    from weasyprint import CSS
    from weasyprint.css.counters import CounterStyle
    from weasyprint.html import UA

    return CSS(string=re.sub(r"^::.*\}$", "", UA, flags=re.M), counter_style=CounterStyle())


def _unsmooth(pdf: Any) -> None:
    """A colour emoji is an image, which WeasyPrint asks the reader to smooth. PDF/A forbids that."""
    for held in pdf.objects:
        if "Interpolate" in getattr(held, "extra", ()):
            held.extra["Interpolate"] = "false"
