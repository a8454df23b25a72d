"""Writing a command's `-o` file."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click


@contextmanager
def whole_file(output: str) -> Iterator[IO[bytes]]:
    """The file appears complete or not at all, and only its owner can read it. `-` is standard output."""
    path = Path(output)
    try:
        if output == "-":
            yield sys.stdout.buffer
        elif path.exists() and not path.is_file():
            # A device or a pipe must not be replaced. A folder fails here.
            with path.open("wb") as stream:
                yield stream
        elif output.endswith(os.sep) or (path.exists() and not os.access(path, os.W_OK)):
            raise click.UsageError(f"Cannot write {output}: it is not a writable file.")
        else:
            with _replacing(path.resolve()) as file:
                yield file
    except OSError as error:
        raise click.UsageError(f"Cannot write {output}: {error.strerror}.") from None


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".aaramse-", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
