"""A log of a given size, for the rows that read one. Filling is slow, so a finished log is used again."""

import json
import sys
from dataclasses import dataclass

from aaramse import environment
from aaramse.benchmark.results import Plan
from aaramse.benchmark.service import Bench
from ledger.proofs.files import write_durably

# Written last, so a folder without it holds a fill that was cut short. The next one goes on from there.
_FINISHED = "filled.json"


@dataclass(frozen=True, kw_only=True)
class Filled:
    bench: Bench
    turns: int
    # The log's size when the fill ended. Each is under a checkpoint.
    entries: int
    # The officer's API token, and the assistant's key.
    token: str
    key: str
    # Addresses to sign in with. Both have this password.
    officer: str
    supervisor: str
    password: str


def filled(plan: Plan, turns: int) -> Filled:
    """Its database is left stopped. One that was kept is migrated, and its upkeep brought up to date."""
    bench = Bench(plan.folder / f"log-{turns}")
    finished = bench.folder / _FINISHED
    if not finished.exists():
        plan.say(f"Filling a log with {turns:,} turns")
    bench.run(turns, module=__name__)
    return Filled(bench=bench, turns=turns, **json.loads(finished.read_text()))


def _fill(turns: int) -> None:
    import psycopg

    from aaramse.services.database import DATABASE, OWNER, django_ready
    from aaramse.services.postgres import Cluster

    finished = environment.data_dir() / _FINISHED
    with django_ready():
        from aaramse.benchmark.history import catch_up, write_history

        written = json.loads(finished.read_text()) if finished.exists() else write_history(turns)
        catch_up()
        # What autovacuum would have done over so many days.
        owner = Cluster(environment.data_dir()).conninfo(OWNER, DATABASE)
        with psycopg.connect(owner, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
    write_durably(finished, json.dumps(written))


if __name__ == "__main__":
    _fill(int(sys.argv[1]))
