"""A small text file for the browser to save."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(name: str, content: bytes) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type="text/plain; charset=utf-8", headers=headers)
