"""A real `aaramse serve`, with one fictional firm, on a data folder that only the benchmark uses."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aaramse.benchmark.results import Plan
from aaramse.services.scratch import SET_ASIDE
from ledger.problems import Unavailable

FIRM, ASSISTANT = "bench", "bench/helper"
PYTHON = [sys.executable, "-P", "-m"]
# They size the service, and lead to no data.
_KEPT = ("AARAMSE_WEB_WORKERS", "AARAMSE_WEB_THREADS", "AARAMSE_POOL_SIZE")


@dataclass(frozen=True)
class Bench:
    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        kept = {n: value for n, value in os.environ.items() if n in _KEPT or not n.startswith(SET_ASIDE)}
        # The scripted provider is on loopback and wants no key, so a real one is never sent.
        return kept | {"AARAMSE_DATA_DIR": str(self.folder), "OPENAI_API_KEY": "none"}

    def run(self, *arguments: object, module: str = "aaramse") -> str:
        command = [*PYTHON, module, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise Unavailable(f"`{module} {arguments[0]}` failed: {done.stderr.strip()[-300:]}")
        return done.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def add_assistant(self, *options: str) -> str:
        """Adds the firm and its assistant, and gives the assistant's key."""
        self.run("firm", "add", FIRM, "--name", "Benchmark Bank (fictional)")
        return str(self.json("assistant", "add", ASSISTANT, *options)["key"])

    @contextmanager
    def beside(self, module: str, *arguments: object) -> Iterator[str]:
        """Runs a module that serves on the socket that it is handed, and gives its address."""
        with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
            command = [*PYTHON, module, str(listener.fileno()), *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment, pass_fds=[listener.fileno()])
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with process:
            try:
                yield url
            finally:
                process.terminate()

    @contextmanager
    def serving(self) -> Iterator["Running"]:
        command = [*PYTHON, "aaramse", "serve", "--port", "0"]
        self.folder.mkdir(exist_ok=True)
        log = self.folder / "service.log"
        with (
            log.open("w") as errors,
            subprocess.Popen(
                command, env=self.environment, stdout=subprocess.PIPE, stderr=errors, text=True
            ) as process,
        ):
            try:
                assert process.stdout
                if "ready at" not in (banner := process.stdout.readline()):
                    raise Unavailable(f"The service did not start: {log.read_text().strip()[-300:]}")
                yield Running(self, banner.split()[-1], process.pid)
            finally:
                process.terminate()


@dataclass(frozen=True)
class Running:
    bench: Bench
    url: str
    pid: int


@contextmanager
def fresh_folder(plan: Plan) -> Iterator[Path]:
    """It is removed afterwards, even from a folder that is kept."""
    (folder := plan.folder / f"fresh-{os.getpid()}").mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def fresh_service(plan: Plan) -> Iterator[Running]:
    """On an empty database."""
    with fresh_folder(plan) as folder, Bench(folder / "data").serving() as service:
        yield service
