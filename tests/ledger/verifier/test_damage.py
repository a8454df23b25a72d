"""Whatever the bytes, the verifier gives a finding or one line, in bounded memory."""

import io
import random
import tracemalloc
import zipfile
from contextlib import suppress

import pytest

from ledger.verifier import Unreadable
from ledger.verifier.pack import MAX_TEXT_LINE, Pack
from ledger.verifier.results import Broken
from tests.ledger.verifier.forgery import Forgery, failures, members_of, verified, zipped

ODD_VALUES = [
    None,
    True,
    -1,
    10**30,
    1.5,
    "",
    "\x1b[2J",
    "0001-01-01T00:00:00+23:59",
    [],
    [[]],
    [{}],
    {},
    {"a": []},
]


def damaged(data, chance):
    at = chance.randrange(len(data))
    junk = chance.choice([b"", b"\xff\xff\xff\xff", b"\n", b"\x00", chance.randbytes(1)])
    return data[:at] + junk + data[at + chance.choice([1, len(junk)]) :]


def test_a_damaged_archive_never_raises_or_passes_for_another_log(keyless, tmp_path):
    chance, path = random.Random(1), tmp_path / "pack.zip"
    members = {name: data for name, data in members_of(keyless.with_text).items() if not name.endswith(".py")}
    whole, expected = zipped(path, members, zipfile.ZIP_DEFLATED).read_bytes(), verified(path)
    outcomes = set()
    for _ in range(1000):
        path.write_bytes(damaged(whole, chance))
        with suppress(Unreadable):
            result = verified(path)
            outcomes.add(result.ok)
            assert not result.ok or (result.size, result.key) == (expected.size, expected.key)
    assert False in outcomes


@pytest.mark.parametrize("name", ["entries.jsonl", "checkpoint", "texts.jsonl"])
def test_a_changed_byte_in_a_member_is_a_finding(keyless, tmp_path, name):
    chance, members = random.Random(2), members_of(keyless.with_text)
    members = {name: data for name, data in members.items() if not name.endswith(".py")}
    for _ in range(200):
        data = bytearray(members[name])
        # Not the last bits of a base64 value, which carry nothing, or a line's end.
        at = chance.choice(
            [at for at in chance.choices(range(len(data) - 1), k=9) if data[at + 1] != ord("=")]
        )
        data[at] = chance.choice([byte for byte in range(33, 256) if byte != data[at]])
        assert not verified(zipped(tmp_path / "pack.zip", members | {name: bytes(data)})).ok


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_any_value_in_any_place_of_a_signed_leaf_gives_a_printable_result(busy, tmp_path):
    chance, pack = random.Random(3), Forgery(busy)
    targets = [
        pack.find("assistant.configured"),
        pack.find("certificate", operator="TARGETED_REPAIR"),
        pack.find("turn", program=["TARGETED_REPAIR"]),
        pack.find("case.opened"),
        pack.find("text.erased"),
        pack.find("log.key", last=True),
    ]
    pack.files = {name: data for name, data in pack.files.items() if not name.endswith(".py")}
    failed = set()
    for holder, key in [place for leaf in targets for place in places(leaf) if place[1] != "index"]:
        kept, holder[key] = holder[key], chance.choice(ODD_VALUES)
        pack.resign()
        findings = pack.verify(tmp_path).findings
        assert all(finding.detail.isprintable() for finding in findings)
        failed |= {finding.check for finding in findings}
        holder[key] = kept
    assert failed >= {"leaf", "signature", "erasure", "edits", "budget", "certificates", "cases"}


@pytest.mark.parametrize("filler", [b"A", b"\n"])
@pytest.mark.parametrize("name", ["entries.jsonl", "checkpoint", "manifest.json"])
def test_a_zip_bomb_is_refused_without_being_unpacked(keyless, tmp_path, name, filler):
    members = members_of(keyless.with_text) | {name: filler * 20_000_000}
    path = zipped(tmp_path / "bomb.zip", members, zipfile.ZIP_DEFLATED)
    tracemalloc.start()
    try:
        [finding] = verified(path).findings
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert finding.check == "pack"
    assert "longer than the limit" in finding.detail
    assert peak < 2_000_000


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (lambda: b"A" * (MAX_TEXT_LINE + 1), "longer than the limit"),
        (lambda: b"[]," * 10**6, "too many fields"),
    ],
)
def test_a_bomb_in_the_text_is_refused(keyless, tmp_path, line, cause):
    members = members_of(keyless.with_text) | {"texts.jsonl": line()}
    [finding] = verified(zipped(tmp_path / "bomb.zip", members, zipfile.ZIP_DEFLATED)).findings
    assert finding.check == "pack"
    assert cause in finding.detail


@pytest.mark.parametrize(
    ("rest", "read"),
    [
        (b'"QQ=="}', (0, b"A")),
        (b'"QQ\\u003d="}', (0, b"A")),
        (b'"QQ==","more":"QQ=="}', (0, b"A")),
        (b'"QQ==","leaf":"Qg=="}', "a key is repeated"),
        (b'"QQ==QQ=="}', "not base64"),
        (b'"Q Q=="}', "not base64"),
        (b'"}', "not JSON"),
    ],
)
def test_a_line_that_only_starts_as_an_export_spells_it_is_read_as_json(rest, read):
    entries = Pack([("entries.jsonl", lambda: io.BytesIO(b'{"index":0,"leaf":%b\n' % rest))]).entries()
    if isinstance(read, str):
        with pytest.raises(Broken, match=read):
            next(entries)
    else:
        assert list(entries) == [read]


def test_a_compression_method_with_no_bound_is_refused(keyless, tmp_path):
    result = verified(zipped(tmp_path / "pack.zip", members_of(keyless.with_text), zipfile.ZIP_BZIP2))
    assert failures(result) == [("pack", 0)]
    assert "other than Deflate" in result.findings[0].detail
