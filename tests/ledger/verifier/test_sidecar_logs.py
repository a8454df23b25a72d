import json
from hashlib import sha256

import pytest

from ledger.verifier import Unreadable
from tests.ledger.verifier.forgery import failures, limits, verified


def chained(count=4):
    lines, prev = [], "0" * 64
    for number in range(count):
        record = {"query": f"¿Qué es {number}?\u2028", "score": 2.0, "prev_hash": prev}
        body = json.dumps(record, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
        prev = sha256((prev + body).encode()).hexdigest()
        lines.append(json.dumps(record | {"hash": prev}, ensure_ascii=False))
    return lines


@pytest.fixture
def check(tmp_path):
    def saved_and_verified(lines, end="\n", encoding="utf-8", **options):
        (tmp_path / "log").write_bytes("".join(line + end for line in lines).encode(encoding))
        return verified(tmp_path / "log", **options)

    return saved_and_verified


def test_real_sidecar_logs_verify(shared_data):
    results = [verified(path) for path in sorted((shared_data / "sidecar-logs").glob("*.jsonl"))]
    assert [(result.ok, result.size) for result in results] == [(True, 4), (True, 7)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_a_log_verifies_however_it_was_saved_and_is_said_to_be_unsigned(check, end, encoding):
    result = check(chained(), end, encoding)
    assert (result.ok, result.size) == (True, 4)
    assert "unsigned" in limits(result)


@pytest.mark.parametrize(
    ("at", "change", "expected"),
    [
        (2, lambda line: line.replace("es 2", "es 9"), "chain"),
        (2, lambda line: line.replace("2.0", "2"), "chain"),
        (0, lambda line: "", "chain"),
        (1, lambda line: "", "chain"),
        (3, lambda line: line[:-20], "leaf"),
        (0, lambda line: "[]", "leaf"),
        (1, lambda line: '{"query": "Shown by some parsers", ' + line[1:], "leaf"),
        (1, lambda line: "[" * 100_000, "leaf"),
    ],
)
def test_the_first_bad_record_is_named(check, at, change, expected):
    lines = chained()
    lines[at] = change(lines[at])
    assert failures(check(lines)) == [(expected, at)]


def test_a_sidecar_log_cannot_stand_in_for_a_pack_under_a_key_or_a_checkpoint(check, keyless):
    assert failures(check(chained(), key=keyless.first_key)) == [("signature", None)]
    assert failures(check(chained(), since=keyless.earlier)) == [("since", None)]


@pytest.mark.parametrize("lines", [[], ["query,response"], ['{"query": "Hello"}'] * 50])
def test_another_kind_of_file_is_bad_input_not_a_failed_log(check, lines):
    with pytest.raises(Unreadable, match="neither"):
        check(lines)
