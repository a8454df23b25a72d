"""A data folder that can really be filled: a small tmpfs, in a mount namespace that ends with the run."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from aaramse.environment import is_root
from tests.service import scratch_folder

_MOUNT = 'mount -t tmpfs -o size=640m,mode=700 faults "$0" && echo mounted && exec cat'


@dataclass(frozen=True)
class Disk:
    # The folder as the service sees it, and as this process does.
    folder: Path
    view: Path
    # What puts a command in the namespace.
    under: tuple = ()
    # Why there is no tmpfs, if there is none. The folder is then a plain one, which is never filled.
    refused: str = ""

    @contextmanager
    def full(self):
        assert not self.refused
        assert self.view.stat().st_dev != self.folder.stat().st_dev
        ballast = self.view / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file:
                os.posix_fallocate(file.fileno(), 0, max(1, shutil.disk_usage(self.view).free - 2**25))
                file.seek(0, os.SEEK_END)
                with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):  # noqa: PT012
                    while True:
                        file.write(bytes(2**16))
            yield
        finally:
            ballast.unlink()


@contextmanager
def small_disk():
    as_self = [] if is_root() else ["--user", "--map-current-user", "--keep-caps"]
    with scratch_folder() as folder:
        if not shutil.which("unshare"):
            yield Disk(folder, folder, refused="there is no `unshare`")
            return
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = ["unshare", *as_self, "--mount", "sh", "-c", _MOUNT, folder]
        with subprocess.Popen(command, text=True, **pipes) as holder:
            if holder.stdout.readline():
                entering = ["--user", "--preserve-credentials"] if as_self else []
                under = ("nsenter", f"--target={holder.pid}", *entering, "--mount")
                yield Disk(folder, Path(f"/proc/{holder.pid}/root{folder}"), under)
            else:
                yield Disk(folder, folder, refused=holder.stderr.read().strip())
