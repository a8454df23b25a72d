from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from reports import signing
from reports.excerpts import legible
from reports.forms import as_csv, as_html, as_json, as_markdown
from reports.forms.pagination import typeset_in_parts
from reports.forms.phrases import span
from reports.snapshot import Snapshot


def render(snapshot: Snapshot) -> bytes:
    # First, so that a bad certificate is found before the long work.
    signer = signing.signer() if snapshot.id else None
    report = as_json.document(snapshot)
    context = {
        "title": "Supervisory report" if snapshot.id else "Running report",
        "name": legible(snapshot.firm.name),
        "report": report,
        "period": span(snapshot.period, snapshot.zone),
    }

    def page(body: str) -> str:
        # The form is ours, and `as_html` escapes every value.
        return render_to_string("reports/report.html", context | {"body": mark_safe(body)})

    files = {"report.json": as_json.render(snapshot), "report.md": as_markdown.render(snapshot)}
    if snapshot.integrity.checkpoint:
        files["checkpoint.txt"] = snapshot.integrity.checkpoint.encode()
    pdf = typeset_in_parts(page, as_html.blocks(report), files | as_csv.tables(report))
    return signing.signed(pdf, signer) if signer else pdf
