"""The private Postgres cluster: the system's binaries, a Unix socket, and no TCP port."""

import fcntl
import hashlib
import os
import pwd
import re
import shutil
import socket
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from psycopg.conninfo import make_conninfo

from aaramse.environment import is_root
from ledger.problems import Invalid, Unavailable

SUPERUSER = "postgres"
_HOMES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
_OLDEST = 14
# Linux allows 107 bytes and macOS 103, of which the socket's own name takes 14.
_LONGEST_SOCKET_FOLDER = 88


def installed(program: str) -> dict[int, Path]:
    """The folders that hold one of Postgres's programs, by major version."""
    folders = [folder for home in _HOMES for folder in Path("/").glob(home)]
    if on_path := shutil.which(program):
        folders.append(Path(on_path).resolve().parent)
    versions: dict[int, Path] = {}
    for folder in folders:
        if (folder / program).exists():
            said = subprocess.run([folder / program, "--version"], capture_output=True, text=True).stdout
            if (major := re.search(r"\) (\d+)", said)) and int(major[1]) >= _OLDEST:
                versions.setdefault(int(major[1]), folder)
    return versions


class Cluster:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._home = data_dir / "postgres"
        self._files = self._home / "data"
        self._log = self._home / "server.log"

    @property
    def exists(self) -> bool:
        return self._files.exists()

    @property
    def socket_folder(self) -> Path:
        """Only the cluster's own user may enter it, which is why connections need no password."""
        home = os.fsencode(self._home)
        if len(home) <= _LONGEST_SOCKET_FOLDER and re.fullmatch(rb"[\w/.+@-]+", home):
            return self._home
        return Path("/tmp") / f"aaramse-{hashlib.sha256(home).hexdigest()[:16]}"

    def conninfo(self, user: str, database: str) -> str:
        return make_conninfo(host=str(self.socket_folder), port=5432, user=user, dbname=database)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Commands share the cluster: the first one in starts it, and the last one out stops it."""
        with (self._data_dir / "postgres.users").open("w") as users:
            try:
                with self._exclusively():
                    fcntl.flock(users, fcntl.LOCK_SH)
                    self.start()
                yield
            finally:
                with self._exclusively():
                    try:
                        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        pass
                    else:
                        self.stop()
                    fcntl.flock(users, fcntl.LOCK_UN)

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        with (self._data_dir / "postgres.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def start(self) -> None:
        self._make_private(self._home)
        if is_root():
            self._admit_postgres()
        if not self.exists:
            self._create()
        if self._is_up():
            return
        self._make_private(self.socket_folder)
        options = f"-c listen_addresses='' -p 5432 -k {self.socket_folder} -c max_connections=200"
        # A statement or an error's detail could quote a row, so neither is logged.
        options += " -c log_min_error_statement=panic -c log_error_verbosity=terse"
        started = self._run(
            "pg_ctl", "start", "-w", "-t", "120", "-D", self._files, "-l", self._log, "-o", options
        )
        if started.returncode:
            last = (
                self._log.read_text(errors="replace") if self._log.exists() else started.stderr
            ).splitlines()[-3:]
            raise Unavailable(f"Postgres did not start: {' '.join(last)}")

    def revive(self) -> None:
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(self.socket_folder / ".s.PGSQL.5432")):
                with self._exclusively():
                    self.start()

    def stop(self) -> None:
        if (self._files / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", "fast", "-D", self._files)
        if self.socket_folder != self._home:
            shutil.rmtree(self.socket_folder, ignore_errors=True)

    def _is_up(self) -> bool:
        return (
            self._run("pg_isready", "-h", self.socket_folder, "-p", "5432", "-U", SUPERUSER).returncode == 0
        )

    def _create(self) -> None:
        # Made aside and then renamed, so that an interrupted first run leaves no half of a cluster.
        draft = self._home / "new"
        shutil.rmtree(draft, ignore_errors=True)
        made = self._run(
            "initdb", "-D", draft, "-U", SUPERUSER, "-A", "trust", "-E", "UTF8", "--locale=C", "-k"
        )
        if made.returncode:
            raise Unavailable(f"Postgres could not make its cluster: {made.stderr.strip()}")
        draft.rename(self._files)

    @cached_property
    def _account(self) -> tuple[int, int]:
        if not is_root():
            return os.geteuid(), os.getegid()
        try:
            account = pwd.getpwnam(SUPERUSER)
        except KeyError:
            raise Unavailable(
                "Postgres will not run as root, and there is no `postgres` user: install Postgres."
            ) from None
        return account.pw_uid, account.pw_gid

    def _make_private(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700)
            os.chown(folder, *self._account)
        except FileExistsError:
            found = folder.lstat()
            if found.st_uid != self._account[0] or not stat.S_ISDIR(found.st_mode):
                raise Invalid(f"{folder} belongs to another user: run as the one who made it.") from None

    def _admit_postgres(self) -> None:
        """Lets `postgres` pass through our own folder, but never loosens a parent's mode."""
        self._data_dir.chmod(self._data_dir.stat().st_mode | stat.S_IXOTH)
        for folder in reversed(self._data_dir.parents):
            if not folder.stat().st_mode & stat.S_IXOTH and self._as_owner(["test", "-x", folder]).returncode:
                raise Invalid(
                    f"Postgres will not run as root, and its own user may not enter {folder}: "
                    "choose a --data-dir outside it, such as /var/lib/aaramse."
                )

    @cached_property
    def _binaries(self) -> Path:
        """The newest installed version, or the one that made the cluster: no other can open its files."""
        versions = installed("initdb")
        made_by = self._files / "PG_VERSION"
        wanted = int(made_by.read_text()) if made_by.exists() else max(versions, default=_OLDEST)
        if wanted not in versions:
            which = f"Postgres {wanted}" if made_by.exists() else f"Postgres {_OLDEST} or later"
            raise Unavailable(
                f"{which} is not installed: install it (`apt install postgresql`), or set DATABASE_URL."
            )
        return versions[wanted]

    def _run(self, program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return self._as_owner([self._binaries / program, *arguments])

    def _as_owner(self, command: list[str | Path]) -> subprocess.CompletedProcess[str]:
        user, group = self._account if is_root() else (None, None)
        return subprocess.run(
            command,
            user=user,
            group=group,
            extra_groups=[] if is_root() else None,
            cwd="/",
            # Not the caller's: it holds provider keys, and its PG variables would point elsewhere.
            env={"PATH": os.defpath, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            # Ctrl-C must reach Postgres through us, after the processes that use it have stopped.
            start_new_session=True,
        )
