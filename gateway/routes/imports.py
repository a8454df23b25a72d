"""What a firm's people see of ingestion: uploads, rejects and completeness."""

from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from gateway.deployments import find_deployment
from gateway.ingestion import imports, rejects
from gateway.ingestion.files.times import DateOrder
from gateway.ingestion.tally import completeness_of
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Invalid
from ledger.rest.fields import Fields
from ledger.rest.pages import MAX_LIMIT
from ledger.rest.parsing import is_gzipped, sent_bytes
from ledger.rest.schema import (
    BOOLEAN,
    ERROR,
    INTEGER,
    STRING,
    TIME,
    documented,
    list_of,
    nullable,
    one_of,
    page_of,
    record,
)

_RESULT = record(
    {
        **dict.fromkeys(("rows", "recorded", "duplicates", "rejected_count"), INTEGER),
        "format": STRING,
        "rejected": list_of(record({"row": INTEGER, "error": STRING, "code": STRING}, {"field": STRING})),
        "notes": list_of(STRING),
        "dry_run": BOOLEAN,
    },
    {"time_zone": STRING, "date_order": STRING, "index": INTEGER},
)
_IMPORT = record(
    {
        "id": STRING,
        "status": STRING,
        "assistant": STRING,
        "created_at": TIME,
        "progress": record({"done": INTEGER, "rows": nullable(INTEGER)}),
    },
    {"result": _RESULT, "error": ERROR},
)
_OPTIONS = dict.fromkeys(("assistant", "time_zone", "encoding"), STRING) | {
    "date_order": one_of(DateOrder),
    "dry_run": BOOLEAN,
}


@documented("start_import", {202: _IMPORT}, {"type": "string", "format": "binary"}, _OPTIONS)
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS, scoped=False)
def start(request: Request, access: Access) -> Response:
    """Imports the body, which is a CSV, XLSX, JSON or JSONL file or a sidecar log, in the background."""
    query = Fields(request.query_params)
    assistant = find_deployment(access.firm, query.words("assistant", 64)).assistant
    options = imports.read_options(access.firm, query)
    dry_run = query.choice("dry_run", ("true", "false")) == "true"
    if (request.content_type or "").startswith("multipart/"):
        raise Invalid("Send the file as the whole body, as `curl --data-binary @FILE` does.", param="file")
    is_gzipped(
        request
    )  # It refuses other encodings. The job unpacks gzip, which it knows by its first bytes.
    with rejects.keeping_refusal(assistant, imports.ROUTE):
        job = imports.start_import(assistant, access.actor, sent_bytes(request), options, dry_run=dry_run)
    return Response(imports.state_of(job), status=202)


@documented("import", {200: _IMPORT})
@api_view(["GET"])
@authorised(Permission.MANAGE_ASSISTANTS)
def detail(request: Request, access: Access, id: UUID) -> Response:
    """`status` is queued, running, done or error."""
    return Response(imports.state_of(imports.find_upload(access.firm, id)))


_REJECT = record(
    {"time": TIME} | dict.fromkeys(("assistant", "route", "code", "cause"), STRING),
    {"row": INTEGER, "field": STRING},
)


@documented(
    "rejects", {200: page_of(_REJECT)}, query={"assistant": STRING, "start": INTEGER, "limit": INTEGER}
)
@api_view(["GET"])
@authorised(Permission.MANAGE_ASSISTANTS)
def reject_list(request: Request, access: Access) -> Response:
    """What was sent and not recorded, and why, newest first."""
    query = Fields(request.query_params)
    found, following = rejects.latest(access.firm, query, query.integer("limit", 1, MAX_LIMIT) or 100)
    address = following and replace_query_param(request.build_absolute_uri(), "start", following)
    return Response({"results": [rejects.shown(reject) for reject in found], "next": address})


_COMPLETENESS = record(
    {
        "size": INTEGER,
        "findings": list_of(record(dict.fromkeys(("check", "assistant", "detail"), STRING))),
        "assistants": list_of(
            record({"assistant": STRING, "turns": {"type": "object"}, "numbered": INTEGER, "heard_at": TIME})
        ),
    }
)


@documented("completeness", {200: _COMPLETENESS})
@api_view(["GET"])
@authorised(Permission.SEE_FIRM, scoped=False)
def completeness(request: Request, access: Access) -> Response:
    """Signs that turns are missing or late. Having none does not prove that the firm sent everything."""
    found = completeness_of(access.firm)
    findings = [
        {"check": f.check, "assistant": f.assistant, "detail": f.detail, **f.figures} for f in found.findings
    ]
    assistants = [
        {"assistant": slug, "turns": sender.turns, "numbered": sender.numbered, "heard_at": sender.heard_at}
        for slug, sender in sorted(found.senders.items())
    ]
    return Response({"size": found.size, "findings": findings, "assistants": assistants})


firm_routes = [
    path("imports", start),
    path("imports/<uuid:id>", detail),
    path("rejects", reject_list),
    path("completeness", completeness),
]
