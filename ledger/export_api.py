"""The evidence pack over REST."""

from django.http import StreamingHttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from rest_framework.decorators import api_view
from rest_framework.request import Request

from ledger.access.authorise import Access, Permission, authorised
from ledger.export import Pack, export_for
from ledger.rest.fields import Fields
from ledger.rest.schema import BOOLEAN, STRING, documented

ZIP = "application/zip"


def download(pack: Pack) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, pack.file_name),
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(pack.stream(), content_type=ZIP, headers=headers)


@documented(
    "log_pack", {(200, ZIP): {**STRING, "format": "binary"}}, query={"text": BOOLEAN, "purpose": STRING}
)
@api_view(["GET"])
@authorised(Permission.READ_LOG, scoped=False)
def pack(request: Request, access: Access) -> StreamingHttpResponse:
    """The evidence pack. With `text=true` it holds customers' text, and needs a purpose. The export is logged."""
    query = Fields(request.query_params)
    # Python clients write a true value as "True".
    text = query.text("text").lower() or "false"
    if text not in ("true", "false"):
        query.refuse("text", "must be true or false")
    return download(export_for(access, with_text=text == "true", purpose=query.text("purpose")))


firm_routes = [path("log/pack", pack)]
