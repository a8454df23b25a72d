"""The verifier has a verdict, or one line, on any pack and report: also those that the host itself has signed."""

import json
from contextlib import suppress

import pytest

from ledger.verifier import Unreadable, verify
from ledger.verifier.report.files import read_report
from ledger.verifier.results import Broken
from tests.fuzz.confinement import only_to
from tests.fuzz.effort import SEED
from tests.fuzz.mutation import encoded, of_bytes, of_file, of_lines, of_tree, several
from tests.fuzz.reading import Parser, fuzz
from tests.ledger.verifier.forgery import Forgery, members_of, zipped
from tests.ledger.verifier.report.history import two_months
from tests.ledger.verifier.report.mutators import issued_by_a_dishonest_host

# Making the history takes longer than the whole short form may. tests/ledger/verifier damages packs in every run.
pytestmark = pytest.mark.skipif(not SEED, reason="only in the long form: set FUZZ_SEED")


@pytest.fixture(scope="module")
def history(database, tmp_path_factory):
    return two_months(tmp_path_factory.mktemp("history"))


@pytest.fixture(autouse=True)
def offline(history):
    with only_to() as tried:
        yield
    assert tried == []


def printable(result):
    json.dumps(result.document())
    assert all(finding.worded.isprintable() for finding in result.findings)


def test_a_pack_with_a_spoilt_member(history, tmp_path, count):
    members = {name: data for name, data in members_of(history.packs.with_text).items() if ".py" not in name}

    def read(changed):
        printable(verify(zipped(tmp_path / "pack.zip", members | changed)))

    def spoil(name, chance):
        return {name: of_file(members[name].decode(), chance)}

    names = ["entries.jsonl", "checkpoint", "manifest.json", "texts.jsonl"]
    fuzz(Parser(read, names, spoil, Unreadable, lambda _: {}), count, short=1, long=300)


def test_a_signed_log_with_odd_facts(history, tmp_path, count):
    """With the report, so that its figures are worked out again from them."""
    leaves, report = Forgery(history.packs).leaves, history.files["json"]

    def read(changes):
        pack = Forgery(history.packs)
        pack.files = {name: data for name, data in pack.files.items() if ".py" not in name}
        for index, (_, facts) in changes.items():
            pack.leaves[index]["facts"] = facts
        # No leaf can hold a lone surrogate.
        with suppress(UnicodeEncodeError):
            pack.resign()
            zipped(tmp_path / "pack.zip", pack.members())
        printable(verify(tmp_path / "pack.zip", report=read_report(report)))

    def spoil(leaves, chance):
        leaf = chance.choice(leaves)
        return {leaf["index"]: (leaf["kind"], of_tree(leaf["facts"], chance))}

    fuzz(Parser(read, [leaves], spoil, Unreadable, lambda _: {}), count, short=1, long=700)


@pytest.mark.parametrize(("form", "long"), [("json", 400), ("md", 200), ("pdf", 30)])
def test_a_spoilt_report_that_the_log_vouches_for(history, tmp_path, form, long, count):
    def read(body):
        printable(issued_by_a_dishonest_host(history, body, tmp_path))

    spoil = {
        "json": lambda body, chance: json.dumps(of_tree(json.loads(body), chance)).encode(),
        "md": lambda body, chance: encoded(several(of_lines, body.decode(), chance)),
        "pdf": of_bytes,
    }
    fuzz(Parser(read, [history.files[form]], spoil[form], (Broken, Unreadable)), count, short=1, long=long)
