"""The time and peak memory of one command.

It is started by a small process of its own, since a child's peak starts at that of whatever forked it.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from threading import Event, Thread

import psutil

from aaramse import environment
from aaramse.benchmark.service import PYTHON, Bench

_SAMPLE_EVERY_S = 0.25
_MB = 10**6
# The unit of `ru_maxrss`.
_PEAK_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True, kw_only=True)
class Usage:
    seconds: float
    # The command's own, without the database's.
    cpu_seconds: float
    # As the kernel recorded it.
    command_mb: float
    # The highest sample of its children and its data folder's Postgres together.
    others_mb: float
    output: str

    @property
    def peak_mb(self) -> float:
        """At least the true peak of the whole, as the two may not fall at the same moment."""
        return self.command_mb + self.others_mb

    def figures(self) -> dict[str, float]:
        return {name: round(value, 2) for name, value in asdict(self).items() if name != "output"}


def usage_of(bench: Bench, *arguments: object, module: str = "aaramse") -> Usage:
    """Raises `Unavailable` unless the command succeeds."""
    return Usage(**json.loads(bench.run(module, *arguments, module=__name__)))


def _watch(command: list[str]) -> int:
    samples, ended, started = [0], Event(), time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:

        def sample() -> None:
            while not ended.wait(_SAMPLE_EVERY_S):
                samples.append(_memory(_others(process.pid)))

        Thread(target=sample, daemon=True).start()
        assert process.stdout
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
        ended.set()
    usage = Usage(
        seconds=time.perf_counter() - started,
        cpu_seconds=used.ru_utime + used.ru_stime,
        command_mb=used.ru_maxrss * _PEAK_BYTES / _MB,
        others_mb=max(samples) / _MB,
        output=output,
    )
    print(json.dumps(asdict(usage)))
    return os.waitstatus_to_exitcode(status)


def _others(pid: int) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    with suppress(psutil.Error, OSError, ValueError):
        found.update(psutil.Process(pid).children(recursive=True))
        # Postgres leaves the process that starts it.
        pid_file = environment.data_dir() / "postgres" / "data" / "postmaster.pid"
        server = psutil.Process(int(pid_file.read_text().partition("\n")[0]))
        found.update([server, *server.children()])
    return found


def _memory(processes: Iterable[psutil.Process]) -> int:
    """Shared pages count once where the system says how they are shared, and else in every process."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            try:
                held = process.memory_full_info()
                total += getattr(held, "pss", held.rss)
            except psutil.AccessDenied:
                total += process.memory_info().rss
    return total


if __name__ == "__main__":
    sys.exit(_watch([*PYTHON, *sys.argv[1:]]))
