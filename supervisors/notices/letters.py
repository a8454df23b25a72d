"""The notice as a PDF. Every word on the page is the verified text's own."""

from collections.abc import Sequence

from django.template.loader import render_to_string

from ledger.access.models import Firm
from ledger.erasure.erase import Copies
from ledger.problems import Conflict
from reports.forms.glyphs import drawable
from reports.forms.typesetting import typeset
from supervisors.notices.models import Letter


def render(text: str, *, fictional: bool) -> bytes:
    """Takes a second or so: never call it under the head lock."""
    if drawable(text) != text:
        raise Conflict(
            "The server has no font for a character in this notice, so its PDF would misspell it. "
            "Ask the operator to install a font for the applicant's script.",
            code="no_font",
        )
    creditor, applicant, about, [title], *body = (
        block.split("\n") for block in text.strip("\n").split("\n\n")
    )
    *before, reasons, [questions], [statute] = body
    context = {
        "creditor": creditor,
        "applicant": applicant,
        "about": about,
        "title": title,
        "opening": [paragraph for [paragraph] in before],
        "reasons": [reason.split(" ", 1) for reason in reasons],
        "questions": questions,
        "statute": statute,
        "fictional": fictional,
    }
    return typeset(render_to_string("reports/notice.html", context))


class LetterCopies(Copies):
    def forget_entries(self, firm: Firm, indexes: Sequence[int]) -> None:
        Letter.objects.filter(firm=firm, notice__index__in=indexes).delete()
