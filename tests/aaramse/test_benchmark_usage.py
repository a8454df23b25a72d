"""The benchmark's measure of a command's memory."""

import sys

import pytest

from aaramse.benchmark.service import Bench
from aaramse.benchmark.usage import usage_of
from ledger.problems import Unavailable

HOLD = "held = b'x' * 150_000_000"


def usage(folder, statement):
    return usage_of(Bench(folder), "-n1", "-r1", statement, module="timeit")


def test_the_peak_is_the_commands_own_however_brief(tmp_path):
    assert usage(tmp_path, "pass").peak_mb < 100 < 150 < usage(tmp_path, HOLD).peak_mb < 250


def test_a_child_counts_as_well_as_its_parent(tmp_path):
    child = [sys.executable, "-c", f"import time; {HOLD}; time.sleep(1)"]
    assert usage(tmp_path, f"import subprocess; {HOLD}; subprocess.run({child})").peak_mb > 300


def test_a_command_that_fails_gives_no_figure(tmp_path):
    with pytest.raises(Unavailable, match="ZeroDivisionError"):
        usage(tmp_path, "1 / 0")
