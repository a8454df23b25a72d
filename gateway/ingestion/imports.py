"""Imports a file in chunks, for the command and for an upload's job. Repeating one records nothing twice."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet

from gateway.ingestion import rejects
from gateway.ingestion.events import Rehearsal, Status, ingest, outcomes_of
from gateway.ingestion.files.reading import Options, Transcript, checked_encoding, read_transcript
from gateway.ingestion.files.times import DateOrder, zone_named
from gateway.ingestion.rejects import Rejection
from ledger import jobs
from ledger.access.models import Assistant, Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.models import Job
from ledger.problems import Invalid, NotFound, Problem
from ledger.proofs.leaves import timestamp
from ledger.queues import Queue
from ledger.rest.fields import Fields
from ledger.rest.throttling import TooFast

ROUTE = "import"
# Each chunk holds the firm's head row while it commits, and the gateway's turns wait behind it.
CHUNK = 500
MAX_UNFINISHED = 4


@dataclass
class Result:
    transcript: Transcript
    options: Options
    dry_run: bool
    recorded: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = field(default_factory=list)
    # Of the import's own entry.
    index: int | None = None

    @property
    def rows(self) -> int:
        return len(self.transcript.contents.rows)

    @property
    def done(self) -> int:
        return self.recorded + self.duplicates + len(self.rejected)

    @property
    def facts(self) -> dict[str, Any]:
        times = self.transcript.times
        return {
            "format": self.transcript.contents.format,
            "rows": self.rows,
            "recorded": self.recorded,
            "duplicates": self.duplicates,
            "rejected": len(self.rejected),
            "time_zone": self.options.zone.key if times.zone_used else None,
            "date_order": times.order_used,
        }

    def as_json(self, most_rejected: int | None = None) -> dict[str, Any]:
        rejected = [
            {"row": r.row, "error": r.cause, "field": r.field or None, "code": r.code}
            for r in self.rejected[:most_rejected]
        ]
        more = {"notes": self.transcript.notes, "dry_run": self.dry_run, "index": self.index}
        return self.facts | {"rejected": rejected, "rejected_count": len(self.rejected)} | more


def read_options(firm: Firm, fields: Fields) -> Options:
    zone, encoding = fields.text("time_zone", 64).strip(), fields.text("encoding", 64).strip()
    return Options(
        zone_named(zone) if zone else firm.zone,
        fields.choice("date_order", DateOrder),
        checked_encoding(encoding) if encoding else None,
    )


def import_file(
    assistant: Assistant,
    actor: str,
    data: bytes,
    options: Options,
    *,
    dry_run: bool = False,
    on_progress: Callable[[Result], None] = lambda result: None,
) -> Result:
    """The whole file is parsed, and a sidecar log verified, before anything is recorded."""
    with nullcontext() if dry_run else rejects.keeping_refusal(assistant, ROUTE):
        result = Result(read_transcript(data, options, settings.MAX_IMPORT_BYTES), options, dry_run)
    try:
        _take_rows(assistant, actor, result, on_progress)
    except BaseException:
        # The chunks that committed stay, so the log says how far the import got, if it still can.
        with suppress(DatabaseError):
            _close(assistant, actor, result)
        raise
    _close(assistant, actor, result)
    return result


def _take_rows(
    assistant: Assistant, actor: str, result: Result, on_progress: Callable[[Result], None]
) -> None:
    rows = iter(result.transcript)
    take = Rehearsal(assistant).ingest if result.dry_run else partial(ingest, assistant, actor, route=ROUTE)
    on_progress(result)
    while chunk := list(islice(rows, CHUNK)):
        for (row, _), outcome in zip(chunk, outcomes_of([turn for _, turn in chunk], take), strict=True):
            if isinstance(outcome, Problem):
                result.rejected.append(Rejection.of(outcome, row.number, row.place))
            elif outcome.status is Status.RECORDED:
                result.recorded += 1
            else:
                result.duplicates += 1
        on_progress(result)


def _close(assistant: Assistant, actor: str, result: Result) -> None:
    if result.dry_run:
        return
    facts = result.facts | {"assistant": assistant.slug, "complete": result.done == result.rows}
    with firm_scope(assistant.firm):
        result.index = append(assistant.firm, actor, Draft("import", facts)).index
        rejects.keep(assistant, ROUTE, result.rejected)


def start_import(assistant: Assistant, actor: str, data: bytes, options: Options, *, dry_run: bool) -> Job:
    if not data:
        raise Invalid("The file is empty.", param="file")
    firm = assistant.firm
    arguments = {
        "assistant": assistant.slug,
        "time_zone": options.zone.key,
        "date_order": options.date_order,
        "encoding": options.encoding,
        "dry_run": dry_run,
    }
    with firm_scope(firm):
        # A worker holds the whole file in memory. Uploads that race may pass this, by the few that race.
        if uploads(firm).filter(ended_at=None).count() >= MAX_UNFINISHED:
            raise TooFast(f"The firm has {MAX_UNFINISHED} imports under way.", 10)
        return jobs.submit(firm, IMPORT, actor, arguments, {"file": b64encode(data).decode()})


def uploads(firm: Firm) -> QuerySet[Job]:
    return Job.objects.filter(firm=firm, kind=IMPORT.name).defer("body").order_by("-created_at")


def find_upload(firm: Firm, id: UUID) -> Job:
    if job := uploads(firm).filter(id=id).first():
        return job
    raise NotFound("There is no such import.")


def state_of(job: Job) -> dict[str, Any]:
    return {
        "id": str(job.id),
        "status": job.status,
        "assistant": job.arguments["assistant"],
        "created_at": timestamp(job.created_at),
        "progress": {"done": job.progress.get("done", 0), "rows": job.progress.get("rows")},
        "result": job.result if job.status == Job.Status.DONE else None,
        "error": job.result.get("error"),
    }


def _run(job: Job) -> None:
    with firm_scope(job.firm):
        assistant = Assistant.objects.select_related("firm").get(
            firm=job.firm, slug=job.arguments["assistant"]
        )
    result = import_file(
        assistant,
        job.actor,
        b64decode(jobs.texts_of(job)["file"]),
        read_options(job.firm, Fields(job.arguments)),
        dry_run=job.arguments["dry_run"],
        on_progress=lambda now: jobs.report_progress(job, done=now.done, rows=now.rows),
    )
    jobs.finish(job, result.as_json(rejects.KEPT_AT_ONCE))


IMPORT = jobs.register(jobs.Kind("import", _run, queue=Queue.BULK))
