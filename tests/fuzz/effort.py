"""How hard the fuzzers try. With FUZZ_SEED they run their long form, and without it a short one that never varies."""

import os
import random
import signal
from contextlib import contextmanager

import hypothesis
from hypothesis import HealthCheck

SEED = os.environ.get("FUZZ_SEED")
_SCALE = float(os.environ.get("FUZZ_SCALE") or 1)


def tries(short, long):
    return max(1, round(long * _SCALE)) if SEED else short


def some_of(subjects):
    """The short form takes one in six."""
    return list(subjects)[:: 1 if SEED else 6]


def chance_for(subject):
    return random.Random(f"{SEED} {subject}")


def fuzzed(short, long, **more):
    """Goes above `given`."""
    settings = hypothesis.settings(
        max_examples=tries(short, long),
        derandomize=not SEED,
        database=None,
        suppress_health_check=list(HealthCheck),
        **more,
    )
    return lambda test: hypothesis.seed(SEED)(settings(test)) if SEED else settings(test)


class Hung(BaseException):
    """Not an `Exception`, which a reader might take for damage in its input."""


@contextmanager
def no_hang(seconds=5):
    """Counts this process's own CPU time, so a busy machine does not trip it. It interrupts a regular expression."""

    def interrupt(*_):
        raise Hung

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    except Hung as hung:
        raise AssertionError(f"It was still running after {seconds} s of CPU time.") from hung
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
