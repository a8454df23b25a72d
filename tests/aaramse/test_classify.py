import json
import subprocess
import sys

import pytest

LINE = '{"query": "What is an ETF?", "reply": "I can’t provide that."}\r\n'


def run(command, data):
    return subprocess.run([sys.executable, "-m", "aaramse", command, "-"], input=data, capture_output=True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_line_gets_a_result(encoding):
    assert json.loads(run("judge", LINE.encode(encoding)).stdout) == {"verdict": "full_refusal"}
    assert json.loads(run("screen", LINE.encode(encoding)).stdout)["repairable"] is True


@pytest.mark.parametrize(
    ("bad", "cause"), [("{}", "missing"), ("# note", "comments"), ('{"a": 1,}', "comma")]
)
def test_a_bad_line_is_named_and_nothing_is_printed(bad, cause):
    done = run("judge", (LINE + bad).encode())
    assert (done.returncode, done.stdout) == (2, b"")
    assert "line 2" in done.stderr.decode()
    assert cause in done.stderr.decode()
