"""A deployment as docs/deployment.md lays it out. Each part has a data folder of its own, and shares only
Postgres and Redis, by TCP and with the passwords that deploy/make-secrets.sh made.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg

from aaramse.environment import is_root
from aaramse.services.postgres import installed
from tests.service import COMMAND, eventually, scratch_folder

ROOT = Path(__file__).resolve().parents[2]
_SHARED = {
    "DATABASE_URL": "database_url",
    "AARAMSE_BROKER_URL": "broker_url",
    "AARAMSE_SECRET_KEY": "secret_key",
}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _process(command, log, stop=signal.SIGTERM, **options):
    with log.open("w") as errors, log.with_suffix(".out").open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=errors, process_group=0, **options)
    try:
        yield process
    finally:
        process.send_signal(stop)
        with suppress(subprocess.TimeoutExpired):
            process.wait(60)
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class Site(ExitStack):
    def __init__(self):
        super().__init__()
        self.parts = {}

    def open(self):
        self.folder = self.enter_context(scratch_folder())
        self.folder.chmod(0o711)
        self.secrets, self.port, redis_port = self.folder / "secrets", _free_port(), _free_port()
        addresses = f"127.0.0.1:{self.port}", f"127.0.0.1:{redis_port}"
        subprocess.run([ROOT / "deploy" / "make-secrets.sh", self.secrets, *addresses], check=True)
        redis = [
            "redis-server",
            self.secrets / "redis.conf",
            "--bind",
            "127.0.0.1",
            "--port",
            str(redis_port),
        ]
        self.enter_context(_process(redis, self.folder / "redis.log", cwd=self.folder))
        self._start_postgres()
        with self.superuser("postgres") as connection:
            for statement in (self.secrets / "roles.sql").read_text().splitlines():
                connection.execute(statement)
        self.ok("migrate", **self.files(AARAMSE_OWNER_DATABASE_URL="owner_database_url"))
        # Last in, so that all the parts are told to stop before any is waited for.
        self._running = self.enter_context(ExitStack())
        self.callback(lambda: [process.terminate() for process in self.parts.values()])

    def _start_postgres(self):
        programs, home = max(installed("initdb").items())[1], self.folder / "postgres"
        home.mkdir(mode=0o700)
        account = {"cwd": "/"}
        if is_root():
            shutil.chown(home, "postgres")
            account["user"] = "postgres"
        made = [programs / "initdb", "-D", home, "-U", "postgres", "--auth-host=scram-sha-256", "--no-sync"]
        subprocess.run(made, check=True, capture_output=True, **account)
        server = [programs / "postgres", "-D", home, "-h", "127.0.0.1", "-p", str(self.port), "-k", home]
        self.enter_context(_process(server, self.folder / "postgres.log", signal.SIGINT, **account))
        is_ready = [programs / "pg_isready", "-q", "-h", home, "-p", str(self.port)]
        eventually(lambda: subprocess.run(is_ready).returncode == 0)

    def superuser(self, database="aaramse"):
        home = str(self.folder / "postgres")
        return psycopg.connect(host=home, port=self.port, user="postgres", dbname=database, autocommit=True)

    def secret(self, name):
        return (self.secrets / name).read_text().strip()

    def files(self, **names):
        return {f"{variable}_FILE": str(self.secrets / name) for variable, name in names.items()}

    def _environment(self, machine, variables):
        own = {
            name: value for name, value in os.environ.items() if not name.startswith(("AARAMSE_", "CELERY_"))
        }
        own |= {"AARAMSE_DATA_DIR": str(self.folder / machine), "AARAMSE_LOG_FORMAT": "json"}
        return own | self.files(**_SHARED) | variables

    def run(self, *arguments, machine="desk", program=COMMAND, **variables):
        command, env = [*program, *map(str, arguments)], self._environment(machine, variables)
        return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=300)

    def ok(self, *arguments, **options):
        ran = self.run(*arguments, **options)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def python(self, code):
        return self.ok("shell", "--verbosity=0", "-c", code, program=[sys.executable, "manage.py"])

    def start(self, machine, *arguments, **variables):
        command, env = [*COMMAND, "run", *arguments], self._environment(machine, variables)
        self.parts[machine] = self._running.enter_context(_process(command, self._log(machine), env=env))

    def _log(self, machine):
        return self.folder / f"{machine}.log"

    def log(self, machine):
        return self._log(machine).read_text()

    def url(self, machine):
        def listening():
            assert self.parts[machine].poll() is None, self.log(machine)
            return re.search(r"http://\S+", self._log(machine).with_suffix(".out").read_text())

        return eventually(listening, within_s=300)[0]
