"""The evidence pack: a firm's log up to one checkpoint, as a ZIP file that is written while it is sent."""

import io
import json
import zipfile
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from django.db.models.functions import Length

from ledger import verifier
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope, release_connection
from ledger.append import Draft, append
from ledger.checkpoints import covering_checkpoint
from ledger.models import Checkpoint, Content, Entry
from ledger.problems import Invalid
from ledger.proofs import seals
from ledger.reading import CHUNK, leaves
from ledger.verifier.pack import MAX_TEXT_LINE

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

MAX_PURPOSE = 500
_BATCH_BYTES = 4 * 2**20

_LAUNCHER = '''"""Checks an AARAMSE evidence pack. README.txt says how."""

import sys
from pathlib import Path

if sys.version_info < (3, 11):
    sys.stderr.write("verify.py needs Python 3.11 or later.\\n")
    sys.exit(2)
sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))
try:
    from verifier.command import main
except ModuleNotFoundError as error:
    sys.stderr.write(f"verify.py needs the verifier folder beside it, and `pip install cryptography`: {error}\\n")
    sys.exit(2)
sys.exit(main())
'''

_README = """AARAMSE evidence pack

Firm: {firm}
Entries: {size}
Customers' text: {text}

To check it, you need Python 3.11 or later. Unzip the pack, and in its folder run:

    python -m pip install cryptography
    python verify.py PACK.zip --key KEY --since EARLIER_CHECKPOINT

PACK.zip is this file, or "." for the folder.
KEY is the log's verifier key. Get it by another way than this pack.
EARLIER_CHECKPOINT is the file "checkpoint" of an earlier pack. Keep this pack's for next time.

To check a report as well, add --report and its JSON, Markdown or PDF file.

Without --key and --since the check still runs, and says what it has not proved.
Exit 0: every check held. 1: a check failed, and the first bad entry is named. 2: bad input.

Whoever made this pack could have changed its copy of the verifier. Read it before you run it, or use
"aaramse verify" from a copy of AARAMSE that you got elsewhere.
"""


@dataclass(frozen=True)
class Pack:
    firm: Firm
    checkpoint: Checkpoint
    with_text: bool

    @property
    def file_name(self) -> str:
        return f"{self.firm.slug}-{self.checkpoint.size}.zip"

    @property
    def text(self) -> str:
        return _text_word(self.with_text)

    def stream(self) -> Iterator[bytes]:
        """The ZIP's directory comes last, so a stream that breaks off cannot pass for a whole pack."""
        sink = _Sink()
        with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in self._small_members().items():
                archive.writestr(name, content)
            for name, pieces in self._large_members().items():
                with archive.open(name, "w", force_zip64=True) as member:
                    for piece in pieces:
                        member.write(piece)
                        # The reader may be slow, and must not keep a connection from the pool.
                        release_connection()
                        yield sink.take()
        yield sink.take()

    def _small_members(self) -> dict[str, str | bytes]:
        firm, text = self.firm.slug, self.text
        folder = Path(verifier.__file__).parent
        sources = sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".txt", ".json"))
        return {
            "manifest.json": json.dumps({"format": 1, "firm": firm, "text": text}) + "\n",
            "checkpoint": self.checkpoint.note,
            "README.txt": _README.format(firm=firm, size=self.checkpoint.size, text=text),
            "verify.py": _LAUNCHER,
            **{
                f"verifier/{source.relative_to(folder).as_posix()}": source.read_bytes() for source in sources
            },
        }

    def _large_members(self) -> dict[str, Iterator[bytes]]:
        members = {"entries.jsonl": _entry_lines(self.firm, self.checkpoint.size)}
        if self.with_text:
            members["texts.jsonl"] = _text_lines(self.firm, self.checkpoint.size)
        return members


def export_for(access: Access, *, with_text: bool, purpose: str = "") -> Pack:
    access.require(Permission.READ_LOG)
    if with_text:
        access.require(Permission.REVEAL)
    return export(access.firm, access.actor, with_text=with_text, purpose=purpose)


def export(
    firm: Firm,
    actor: str,
    *,
    with_text: bool,
    purpose: str = "",
    sign: Callable[[Firm], None] = lambda firm: None,
) -> Pack:
    """Records the export, and waits for a checkpoint over that entry. Call it outside a transaction.

    A caller that holds the signer's key passes `sign`, so that it needs no running signer.
    """
    if with_text and not purpose.strip():
        raise Invalid("A pack with customers' text needs a purpose.", param="purpose")
    if len(purpose) > MAX_PURPOSE:
        raise Invalid(f"purpose is over {MAX_PURPOSE} characters.", param="purpose")
    # A signer that is down or refuses is found out here, before the log says that anything left.
    sign(firm)
    covering_checkpoint(firm)
    stated = {"purpose": purpose} if purpose else {}
    append(firm, actor, Draft("pack.exported", {"text": _text_word(with_text)}, stated))
    sign(firm)
    return Pack(firm, covering_checkpoint(firm), with_text)


def _text_word(with_text: bool) -> str:
    return "included" if with_text else "withheld"


def _entry_lines(firm: Firm, size: int) -> Iterator[bytes]:
    for chunk in leaves(firm, 0, size):
        yield b"".join(b'{"index":%d,"leaf":"%b"}\n' % (index, b64encode(leaf)) for index, leaf in chunk)


def _text_lines(firm: Firm, size: int) -> Iterator[bytes]:
    erased = _LaterErasures(firm, size)
    for batch in _batches(firm, size):
        with firm_scope(firm):
            rows = Content.objects.filter(firm=firm, index__gte=batch.start, index__lt=batch.stop)
            lines = {row.index: _text_line(row) for row in rows}
            # After the text, so that whatever erased a missing row has committed and is seen.
            erased.catch_up()
        # Text that is gone for any other reason gets no line, so that verification fails on it.
        yield b"".join(lines.get(index, _withheld(index) if index in erased else b"") for index in batch)


def _batches(firm: Firm, size: int) -> Iterator[range]:
    """Runs of indexes with a few megabytes of text each: one turn may hold a thousand times another's."""
    for start in range(0, size, CHUNK):
        end, total = min(start + CHUNK, size), 0
        with firm_scope(firm):
            rows = Content.objects.filter(firm=firm, index__gte=start, index__lt=end).order_by("index")
            lengths = list(rows.values_list("index", Length("body")))
        for index, length in lengths:
            if total >= _BATCH_BYTES:
                yield range(start, index)
                start, total = index, 0
            total += length
        yield range(start, end)


def _text_line(content: Content) -> bytes:
    try:
        texts = seals.unpack(bytes(content.body))
    except ValueError:
        return b""
    encoded = {name: b64encode(seals.exact_bytes(text)).decode() for name, text in texts.items()}
    row = {"index": content.index, "salt": b64encode(content.salt).decode(), "texts": encoded}
    line = json.dumps(row, separators=(",", ":")).encode() + b"\n"
    return line if len(line) <= MAX_TEXT_LINE else _withheld(content.index)


def _withheld(index: int) -> bytes:
    return b'{"index":%d,"withheld":true}\n' % index


class _LaterErasures:
    """The entries of a pack that were erased after its checkpoint, so by an entry that it cannot show."""

    def __init__(self, firm: Firm, size: int) -> None:
        self._firm, self._size = firm, size
        self._read_to = size - 1
        self._bits = bytearray(size // 8 + 1)

    def catch_up(self) -> None:
        erasures = Entry.objects.filter(firm=self._firm, kind="text.erased").order_by("index")
        while found := list(erasures.filter(index__gt=self._read_to)[:100]):
            self._read_to = found[-1].index
            for erasure in found:
                self._mark(erasure.parsed.facts["entries"])

    def _mark(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            if index < self._size:
                self._bits[index // 8] |= 1 << index % 8

    def __contains__(self, index: int) -> bool:
        return bool(self._bits[index // 8] & 1 << index % 8)


class _Sink(io.RawIOBase):
    """It cannot seek, so `zipfile` writes each member's sizes after it and never goes back."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: "ReadableBuffer", /) -> int:
        self._pieces.append(bytes(data))
        return len(self._pieces[-1])

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)
