"""A redis-server of the run's own. It keeps nothing on disk, so a kill loses every message."""

import signal
import socket
import subprocess
from contextlib import contextmanager

from tests.service import eventually


class Redis:
    def __init__(self, folder):
        self._socket, self.log = folder / "redis.sock", folder / "redis.log"
        self.url = f"redis+socket://{self._socket}"

    def __enter__(self):
        options = ["--port", "0", "--unixsocket", self._socket, "--save", "", "--logfile", self.log]
        self._process = subprocess.Popen(["redis-server", *options], cwd=self.log.parent)
        eventually(self._is_listening)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def _is_listening(self):
        with socket.socket(socket.AF_UNIX) as probe:
            return not probe.connect_ex(str(self._socket))

    @contextmanager
    def dead(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    @contextmanager
    def silent(self):
        """Connections stay open and nothing answers, as when a network is cut."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)
