from unittest.mock import patch

from reports import issuing
from reports.forms import FORMS


def without_pdf():
    """Issues the JSON and the Markdown alone, for tests that are not about the PDF, which takes seconds."""
    return patch.object(issuing, "FORMS", {format: FORMS[format] for format in ("json", "md")})
