from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from ledger.problems import Unavailable
from reports.excerpts import legible
from reports.forms.outline import sections
from reports.forms.phrases import span
from reports.forms.summary import summary, title
from reports.snapshot import Snapshot

_ASSETS = {"asset:report.css": ("report.css", "text/css")}


def render(snapshot: Snapshot) -> bytes:
    context = {
        "title": title(snapshot),
        "snapshot": snapshot,
        "period": span(snapshot.period, snapshot.zone),
        "summary": list(summary(snapshot)),
        "sections": sections(snapshot),
    }
    # The facts of a tampered entry may hold anything.
    page = "\n".join(map(legible, render_to_string("reports/report.html", context).split("\n")))
    return typeset(page)


def typeset(page: str) -> bytes:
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

    pdf: bytes = HTML(string=page, url_fetcher=OwnAssets(fail_on_errors=True)).write_pdf()
    return pdf
