"""Each fault in turn, on one service under load. docs/faults.md gives the long form's command."""

import shutil
import time
from collections import Counter
from random import Random

import pytest

from tests.faults import clock, faults, forgeries, invariants
from tests.faults.invariants import Evidence
from tests.faults.rig import Rig
from tests.ledger.verifier.forgery import members_of

# In the short form, a report falls due only as these begin.
WITH_REPORT = (faults.kill_workers, faults.kill_postgres)

pytestmark = pytest.mark.skipif(
    not (clock.LIBRARY and shutil.which("redis-server")), reason="it needs libfaketime and redis-server"
)


def pytest_generate_tests(metafunc):
    if "fault" in metafunc.fixturenames:
        rounds, random = metafunc.config.option.fault_rounds, Random(metafunc.config.option.fault_seed)
        plan = [
            (n + 1, fault) for n in range(rounds) for fault in random.sample(faults.LONG, len(faults.LONG))
        ]
        plan = plan or [(0, fault) for fault in faults.SHORT]
        names = [f"round{n}-{fault.__name__}" if n else fault.__name__ for n, fault in plan]
        metafunc.parametrize(("round", "fault"), plan, ids=names)


@pytest.fixture(scope="module")
def started(pytestconfig):
    with Rig(pytestconfig.option.fault_seed, pytestconfig.option.fault_broker) as rig:
        rig.failed_at = None
        yield rig


@pytest.fixture
def rig(started):
    if started.failed_at:
        pytest.skip(f"{started.failed_at} failed, and left the service in no known state")
    return started


def test_nothing_is_lost_and_the_service_recovers(rig, round, fault, pytestconfig):
    draw = faults.Draw(Random(f"{pytestconfig.option.fault_seed} {round} {fault.__name__}"), bool(round))
    began, logged = time.monotonic(), {name: len(log) for name, log in rig.logs().items()}
    rig.failed_at = fault.__name__
    try:
        if round or fault in WITH_REPORT:
            rig.end_the_period()
        rig.load.is_on = True
        if (round or fault in WITH_REPORT) and draw.choice(True, False):
            rig.wait(rig.report_is_under_way)
        time.sleep(draw.random.uniform(0, 2 if round else 0.3))

        fault(rig, draw)

        rig.served()
        rig.settle()
        evidence = Evidence.of(rig)
    except pytest.skip.Exception:
        rig.failed_at = None
        raise
    finally:
        rig.load.is_on = False
        # pytest shows these if the test fails, or with -rP.
        print(dict(Counter(attempt.outcome for _, attempt in rig.load.attempts(began))))
        for name, log in rig.logs().items():
            print(f"The log of {name}:\n{log[logged[name] :][-10_000:]}")
    assert [finding for check in invariants.CHECKS for finding in check(evidence)] == []
    rig.kept_checkpoint, rig.failed_at = members_of(evidence.pack)["checkpoint"].decode(), None


@pytest.fixture(scope="module")
def evidence(started):
    """Of a run that has met a report, a repair and a spent budget. Without those, an invariant would be idle."""

    def has_met_everything():
        turns = [item.receipt for item in started.load.items if item.question and item.receipt]
        reasons = {turn[field] for turn in turns for field in ("decision", "reason")}
        return reasons >= {"passthrough", "repaired", "budget_exhausted"}

    if started.failed_at:
        pytest.skip(f"{started.failed_at} failed")
    if not started.periods:
        started.end_the_period()
    started.load.is_on = True
    started.served()
    started.wait(has_met_everything)
    started.settle()
    found = Evidence.of(started)
    assert [finding for check in invariants.CHECKS for finding in check(found)] == []
    return found


@pytest.mark.parametrize("forgery", forgeries.ALL, ids=lambda forgery: forgery.__name__)
def test_an_invariant_fails_on_evidence_that_breaks_it(evidence, forgery):
    forged = evidence.copy()

    forgery(forged)

    assert list(forgery.check(forged))


def test_every_invariant_is_shown_to_fail():
    assert {forgery.check for forgery in forgeries.ALL} == set(invariants.CHECKS)


def test_the_stored_log_and_its_rows_verify_at_the_end(rig):
    assert rig.command("log", "check", "default")["ok"]
