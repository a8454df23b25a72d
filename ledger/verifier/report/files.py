"""A report's file, told apart by what it holds and never by its name."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..parsing import encoding_of, parse, strict_decoder, unique
from ..results import Broken, Unreadable
from .claims import Claim, claim_of_json
from .entries import Json, shared
from .markdown import TITLE, claim_of_markdown
from .pdf import Pdf

NAMES = {"json": "JSON", "md": "Markdown", "pdf": "PDF"}
MAX_FILE = 512 * 2**20
_DOCUMENT = strict_decoder(lambda pairs: unique([(name, shared(value)) for name, value in pairs]))


@dataclass
class File:
    body: bytes
    # What it may have been before an editor or a mail program saved it again.
    originals: list[bytes] = field(default_factory=list)


@dataclass
class Report:
    """One report, in each of the forms that are to hand. A PDF brings the other two."""

    form: str
    claim: Claim
    files: dict[str, File]
    json: Json | None = None
    markdown: str | None = None
    pdf: Pdf | None = None


def open_report(path: str) -> Report:
    try:
        with Path(path).open("rb") as file:
            body = file.read(MAX_FILE + 1)
        if len(body) > MAX_FILE:
            raise Broken(f"it is longer than the limit of {MAX_FILE:,} bytes")
        return read_report(body)
    except Broken as error:
        raise Unreadable(f"--report {path}: {error}") from None
    except OSError as error:
        raise Unreadable(f"--report {path}: {error.strerror}") from None


def read_report(body: bytes, held: Collection[bytes] = ()) -> Report:
    """An attachment that the caller has `held` already is not kept twice, as it may be tens of megabytes."""
    if body.startswith(b"%PDF-"):
        return _of_pdf(body, held)
    if body.startswith(b"PK"):
        raise Broken("it is a ZIP file. The pack comes first, and the report after --report")
    text = decoded(body)
    file = File(body, [text.encode(), f"{text}\n".encode()])
    if text.startswith("{"):
        document = _document(text)
        return Report("json", _claim(document), {"json": file}, json=document)
    if TITLE.match(text):
        return Report("md", claim_of_markdown(text), {"md": file}, markdown=text)
    raise Broken("it is not a report's JSON, Markdown or PDF" if text else "it is empty")


def decoded(body: bytes) -> str:
    try:
        return body.decode(encoding_of(body)).replace("\r\n", "\n").replace("\r", "\n").strip()
    except UnicodeError:
        raise Broken(
            "it is not a PDF, nor text in UTF-8 or UTF-16. Use the file as it was downloaded"
        ) from None


def _document(text: bytes | str) -> Json:
    try:
        return parse(text, dict, _DOCUMENT)
    except Broken as error:
        raise Broken(f"its JSON is malformed or was cut short ({error})") from None


def _claim(document: Json) -> Claim:
    if not document.keys() & {"figures", "integrity"}:
        raise Broken("it is JSON, but not a report")
    return claim_of_json(document)


def _of_pdf(body: bytes, held: Collection[bytes]) -> Report:
    pdf = Pdf(body)
    pdf.attachments = {
        name: next((copy for copy in held if copy == attached), attached)
        for name, attached in pdf.attachments.items()
    }
    if not {"report.json", "report.md"} <= pdf.attachments.keys():
        raise Broken(
            "this PDF lacks report.json or report.md: it is not a report, or was printed to a new file"
        )
    files = {"pdf": File(body), **{form: File(pdf.attachments[f"report.{form}"]) for form in ("json", "md")}}
    document = _document(files["json"].body)
    return Report("pdf", _claim(document), files, document, decoded(files["md"].body), pdf)
