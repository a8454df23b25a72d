"""Runs the real commands in processes of their own."""

import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

COMMAND = [sys.executable, "-m", "aaramse"]


@contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory(prefix="aaramse-test-", dir="/tmp") as folder:
        yield Path(folder)


def _environment(data_dir, more):
    inherited = {name: value for name, value in os.environ.items() if name != "AARAMSE_CONNINFO"}
    return inherited | ({"AARAMSE_DATA_DIR": str(data_dir)} if data_dir else {}) | more


def aaramse(*arguments, data_dir=None, input=None, under=(), **variables):
    """By default, on the tests' own database. `under` is a command that runs it."""
    command, env = [*under, *COMMAND, *map(str, arguments)], _environment(data_dir, variables)
    return subprocess.run(command, env=env, input=input, capture_output=True, text=True, timeout=300)


def eventually(found, within_s=90):
    give_up_at = time.monotonic() + within_s
    while not (value := found()):
        assert time.monotonic() < give_up_at, "it never happened"
        time.sleep(0.1)
    return value


class Service:
    """`aaramse serve`, or `demo`, on a free port."""

    def __init__(self, data_dir, *arguments, command="serve", under=(), **variables):
        self._command = [*under, *COMMAND, command, "--port", "0", *map(str, arguments)]
        self._env = _environment(data_dir, {"AARAMSE_WEB_WORKERS": "1"} | variables)

    def __enter__(self):
        self._log = tempfile.NamedTemporaryFile("w+")
        self.process = subprocess.Popen(
            self._command, env=self._env, stdout=subprocess.PIPE, stderr=self._log, text=True
        )
        lines = queue.Queue()
        threading.Thread(
            target=lambda: [*map(lines.put, self.process.stdout), lines.put(None)], daemon=True
        ).start()
        self.banner = ""
        try:
            while "Ctrl-C" not in self.banner:
                line = lines.get(timeout=400)
                assert line is not None, f"the service stopped:\n{self.log}"
                self.banner += line
        except BaseException:
            self.__exit__()
            raise
        self.url = re.search(r"http://\S+", self.banner)[0]
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(120)
        self._log.close()

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def client(self, secret):
        return httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {secret}"}, timeout=120, trust_env=False
        )
