"""Appends to a sidecar log, durably, from any number of threads and processes."""

import fcntl
import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

from ledger.proofs.sidecar import FIRST_PREV_HASH, SidecarError, read_verified, record_hash

# JSON leaves these bare, and some readers end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class LogError(Exception):
    """The log does not verify, or cannot be written. No answer is given without its record."""


def well_formed(text: str) -> str:
    """Half an emoji has no UTF-8 form to hash or to send, so it becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class SidecarLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        # How far this process has verified the file.
        self._offset, self._size, self._head = 0, 0, FIRST_PREV_HASH

    def check(self) -> None:
        """Creates the log, or verifies what was added since the last look."""
        with self._locked() as file:
            self._catch_up(file)

    def append(self, fields: Mapping[str, Any]) -> int:
        """The record's index, once it is on disk."""
        record = json.loads(well_formed(json.dumps(fields, ensure_ascii=False)))
        with self._locked() as file:
            self._catch_up(file)
            record["prev_hash"] = self._head
            record["hash"] = record_hash(record)
            line = f"{json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS)}\n".encode()
            if self._offset and os.pread(file.fileno(), 1, self._offset - 1) != b"\n":
                line = b"\n" + line
            try:
                rest = line
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except BaseException:
                file.truncate(self._offset)  # A full disk must not leave half a record.
                raise
            self._offset, self._size, self._head = self._offset + len(line), self._size + 1, record["hash"]
            return self._size - 1

    def read(self) -> tuple[list[dict[str, Any]], SidecarError | None]:
        """Verifies the whole file again: the records before the first fault, and that fault."""
        records: list[dict[str, Any]] = []
        with self._locked() as file:
            try:
                records.extend(read_verified(_lines(file, 0)))
                if self._size and [r["hash"] for r in records[self._size - 1 : self._size]] != [self._head]:
                    raise self._replaced()
            except SidecarError as fault:
                return records, fault
        return records, None

    def _catch_up(self, file: FileIO) -> None:
        end = os.fstat(file.fileno()).st_size
        if end < self._offset:
            raise self._replaced()
        size, head = self._size, self._head
        for record in read_verified(_lines(file, self._offset), size, head):
            size, head = size + 1, record["hash"]
        if not end:
            sync_folder(self.path.parent)
        self._offset, self._size, self._head = end, size, head

    def _replaced(self) -> SidecarError:
        return SidecarError("chain", self._size - 1, "is gone: the file was cut or replaced while in use")

    @contextmanager
    def _locked(self) -> Iterator[FileIO]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # It holds customers' words, so only its owner may read it.
            with (
                self._lock,
                FileIO(self.path, "a+", opener=lambda p, flags: os.open(p, flags, 0o600)) as file,
            ):
                fcntl.flock(file, fcntl.LOCK_EX)
                yield file
        except SidecarError as fault:
            remedy = (
                "Its answer was never returned, so remove that last line to go on"
                if fault.check == "torn"
                else "Keep the file as evidence, and choose a new log_path"
            )
            raise LogError(f"{self.path}: {fault}. {remedy}.") from None
        except OSError as error:
            raise LogError(f"{self.path} cannot be written: {error.strerror}") from error


def _lines(file: FileIO, offset: int) -> Iterator[bytes]:
    with open(file.fileno(), "rb", closefd=False) as buffered:
        buffered.seek(offset)
        yield from buffered


def sync_folder(folder: Path) -> None:
    """A new file's name survives a crash only once its folder is on disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
