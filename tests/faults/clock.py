"""The wall clock of the service's processes, moved by libfaketime. The machine's own is never touched."""

import time
from datetime import UTC, datetime
from pathlib import Path

LIBRARY = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


class Clock:
    def __init__(self, folder):
        self._file = folder / "clock"
        self._offset_s = 0
        self.step(0)

    @property
    def under(self):
        """What puts a command on this clock. As in a real step, the monotonic clock does not move."""
        variables = {
            "LD_PRELOAD": LIBRARY,
            "PYTHONPATH": Path(__file__).with_name("preloaded"),
            "FAKETIME_TIMESTAMP_FILE": self._file,
            "FAKETIME_NO_CACHE": 1,
            "FAKETIME_DONT_FAKE_MONOTONIC": 1,
            # With it, a thread that waits for the GIL spins.
            "FAKETIME_FORCE_MONOTONIC_FIX": 0,
            "NO_FAKE_STAT": 1,
        }
        return ("env", *(f"{name}={value}" for name, value in variables.items()))

    def now(self):
        return datetime.fromtimestamp(time.time() + self._offset_s, UTC)

    def step(self, seconds):
        self._offset_s += round(seconds)
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._offset_s:+d}\n")
        draft.replace(self._file)

    def set(self, moment):
        self.step((moment - self.now()).total_seconds())
