"""Finding and signalling processes, within the families that a run started and nowhere else."""

import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass

from tests.service import eventually


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    words: list


def running():
    table = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], capture_output=True, check=True)
    rows = [line.split() for line in table.stdout.decode(errors="replace").splitlines()]
    return [Process(int(pid), int(parent), words) for pid, parent, state, *words in rows if state[0] != "Z"]


def alive(pids):
    return {process.pid for process in running()} & set(pids)


def family(*parents):
    found, table = set(parents), running()
    while more := {process.pid for process in table if process.parent in found} - found:
        found |= more
    return found


class Targets:
    """Processes that were in the run's own families when they were picked. Parents are signalled first."""

    def __init__(self, roots, pids):
        assert all(root > 1 for root in roots)
        # One that has ended since it was listed is let go.
        ours = family(*roots) & set(pids)
        parents = {process.parent for process in running()}
        self.pids = sorted(ours, key=lambda pid: pid not in parents)
        assert self.pids, "none of these is a process of this run"

    def send(self, number):
        for pid in self.pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def end(self, number=signal.SIGKILL):
        self.send(number)
        eventually(lambda: not alive(self.pids))
