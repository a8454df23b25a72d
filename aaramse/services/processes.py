"""Runs the web server, workers, beat and signer as one: restarts what dies, and leaves nothing behind."""

import http.client
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.conf import settings

from aaramse.services import database
from ledger.problems import Invalid, Unavailable
from ledger.queues import Queue

logger = logging.getLogger(__name__)

PARTS = ("web", *(f"{queue.label} worker" for queue in Queue), "beat", "signer")
_READY_WITHIN_S = 300
_RESTART_AFTER_S = 1


def listen(host: str, port: int) -> socket.socket:
    """Bound first of all, so that a taken port is reported before anything starts."""
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Invalid(f"Cannot listen on --host {host} --port {port}: {cause}.") from None


def address_of(host: str, listener: socket.socket) -> str:
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    return f"http://{shown}:{listener.getsockname()[1]}"


class Processes:
    def __init__(self, listener: socket.socket, parts: Sequence[str] = PARTS) -> None:
        self._listener = listener
        self._parts = parts
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        # Each part holds the reading end, and stops when it closes: even SIGKILL here leaves none behind.
        self._lifeline, self._held_end = os.pipe()

    def run(self, on_ready: Callable[[], None]) -> None:
        """Until KeyboardInterrupt."""
        try:
            for part in self._parts:
                self._start(part)
            self._wait_until_ready()
            on_ready()
            while True:
                time.sleep(_RESTART_AFTER_S)
                try:
                    database.revive()
                except Unavailable as problem:
                    logger.error("%s", problem)
                for part, process in self._running.items():
                    if process.poll() is not None:
                        logger.error(
                            "The %s stopped with status %s, and is being restarted", part, process.returncode
                        )
                        _signal_group(process, signal.SIGKILL)
                        self._start(part)
        finally:
            self._stop()

    def _start(self, part: str) -> None:
        descriptors = [self._lifeline, *([self._listener.fileno()] if part == "web" else [])]
        *queue, name = part.split()
        self._running[part] = subprocess.Popen(
            [sys.executable, "-P", "-m", "aaramse.services.parts", name, *map(str, descriptors), *queue],
            pass_fds=descriptors,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            process_group=0,
        )

    def _wait_until_ready(self) -> None:
        host, port = self._listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        give_up_at = time.monotonic() + _READY_WITHIN_S
        while time.monotonic() < give_up_at:
            for part, process in self._running.items():
                if process.poll() is not None:
                    raise Unavailable(f"The {part} stopped while starting, with status {process.returncode}.")
            probe = http.client.HTTPConnection(host, port, timeout=2)
            with suppress(OSError, http.client.HTTPException):
                probe.request("GET", "/healthz", headers={"Host": "localhost"})
                if probe.getresponse().status == 200:
                    return
            probe.close()
            time.sleep(0.1)
        raise Unavailable(f"The web server was not ready within {_READY_WITHIN_S} seconds.")

    def _stop(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        for process in self._running.values():
            process.terminate()
        give_up_at = time.monotonic() + settings.STOP_WITHIN_S + 2
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(give_up_at - time.monotonic(), 0))
            _signal_group(process, signal.SIGKILL)
            process.wait()


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
