"""One web part is several processes. Each counts in a mapped file, and whichever is scraped adds them up."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_MEMORY = "/dev/shm"


@contextmanager
def shared_counts() -> Iterator[None]:
    """Enter it before prometheus_client is imported. In memory, since a write to a map on a full disk kills."""
    home = _MEMORY if os.access(_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="aaramse-metrics-", dir=home) as folder:
        os.environ[FOLDER] = folder
        yield


def forget(pid: int) -> None:
    """A dead process has no requests under way. Its totals stay, so that no counter goes down."""
    if FOLDER in os.environ:
        from prometheus_client.multiprocess import mark_process_dead

        mark_process_dead(pid)  # type: ignore[no-untyped-call]
