"""Which machine signs. One that lacked the keys would refuse every log, and take each new firm's key for itself.

A running signer holds an advisory lock in the database, which every machine sees, and a lock on a file beside
its keys, which only those who share its folder see.
"""

import fcntl
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import psycopg
from django.conf import settings
from django.db import DatabaseError, connection

from ledger import signer
from ledger.access.models import Firm
from ledger.access.scope import across_firms, load_firm
from ledger.checkpoints import covering_checkpoint, head_of
from ledger.problems import Invalid, Unavailable

logger = logging.getLogger(__name__)

_SEAT = 0x41415253
IS_TAKEN = f"""
    SELECT EXISTS (SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
        WHERE locktype = 'advisory' AND (classid, objid) = (0, {_SEAT}) AND datname = current_database())
"""
_LOOK_EVERY_S = 1
# A seat that is empty for longer is not a restart.
LOST_AFTER_S = 300
# So that the seat of a machine that vanished is free within half a minute.
_KEEP_ALIVE = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
_NO_KEYS = (
    "AARAMSE_SIGNER_DIR holds none of the logs' keys. Give it the signer's folder or, if that is lost, "
    "run `aaramse log resume`."
)


def run(stop: threading.Event) -> None:
    """The signer process: signs while it has the seat, and otherwise stands by, until told to stop."""
    said, hoped_at = "", time.monotonic()
    while not stop.is_set():
        try:
            why_not = _NO_KEYS if _lacks_keys() else _sign_if_seated(stop)
            if why_not != _NO_KEYS or _is_taken():
                hoped_at = time.monotonic()
            elif time.monotonic() - hoped_at >= LOST_AFTER_S:
                _declare_keys_lost()
                hoped_at = time.monotonic()
        except (DatabaseError, psycopg.Error, OSError) as error:
            why_not, hoped_at = f"It will try again after {type(error).__name__}.", time.monotonic()
            connection.close()
        if why_not and why_not != said:
            logger.warning("This signer stands by. %s", why_not)
        said = why_not
        stop.wait(_LOOK_EVERY_S)


def sign(firm: Firm) -> None:
    """For a command: signs if this is the signer's machine, and otherwise waits for the signer."""
    try:
        if _runs_elsewhere():
            covering_checkpoint(firm)
        elif _lacks_keys():
            raise Unavailable(f"No signer is running, and {_NO_KEYS}", code="no_signer")
        else:
            signer.sign(firm)
    except Unavailable:
        # As on the signer's machine: a refused log is still verified, and reported on.
        if not head_of(firm).signer_refusal:
            raise


def require_here() -> None:
    """For a command that changes a key, which anywhere else would take the log from its signer."""
    if _runs_elsewhere():
        raise Invalid(
            "The signer is running with another folder. Run this on its machine, with its AARAMSE_SIGNER_DIR.",
            code="signer_elsewhere",
        )


def _is_taken() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(IS_TAKEN)
        return bool(cursor.fetchone()[0])


def _is_taken_here() -> bool:
    if not settings.SIGNER_DIR.is_dir():
        return False
    with _seat_file() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _runs_elsewhere() -> bool:
    return not settings.PRIVATE_CLUSTER and _is_taken() and not _is_taken_here()


def _lacks_keys() -> bool:
    """The private cluster has one machine, where a missing key is a lost key and each log must say so."""
    if settings.PRIVATE_CLUSTER:
        return False
    keyed = across_firms("aaramse_keyed_logs")
    return bool(keyed) and not any((settings.SIGNER_DIR / f"{firm_id}.json").exists() for (firm_id,) in keyed)


def _declare_keys_lost() -> None:
    """Each log is refused, which fails its verification and tells people. A signer with the keys undoes it."""
    for (firm_id,) in across_firms("aaramse_keyed_logs"):
        signer.sign(load_firm(firm_id))


def _seat_file() -> IO[str]:
    file: IO[str] = (settings.SIGNER_DIR / "seat.lock").open("w")
    return file


def _sign_if_seated(stop: threading.Event) -> str:
    # Not from the pool: the lock lasts as long as its connection.
    with psycopg.connect(settings.CONNINFO, autocommit=True, connect_timeout=10) as seat:
        seat.execute(_KEEP_ALIVE)
        if seat.execute("SELECT pg_try_advisory_lock(%s)", [_SEAT]).fetchone() != (True,):
            return "Another signer is running."
        settings.SIGNER_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _seat_file() as file, _watched(seat, stop) as over:
            fcntl.flock(file, fcntl.LOCK_SH)
            signer.run(over)
    return ""


@contextmanager
def _watched(seat: psycopg.Connection, stop: threading.Event) -> Iterator[threading.Event]:
    """An event that is set on `stop`, or once the connection is lost, and the seat with it."""
    over = threading.Event()

    def watch() -> None:
        try:
            while not (stop.wait(_LOOK_EVERY_S) or over.is_set()):
                seat.execute("SELECT")
        except psycopg.Error:
            pass
        over.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield over
    finally:
        over.set()
