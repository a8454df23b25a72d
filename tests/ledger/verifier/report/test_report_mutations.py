"""The gates: every altered report fails the check meant for it, and every check is needed."""

import json
import re
import zipfile
from collections import Counter
from functools import reduce
from operator import getitem

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12
from pyhanko.sign.signers import SimpleSigner

from ledger.verifier import Result
from ledger.verifier.pack import Pack
from ledger.verifier.report import ReportCheck, check_drafted, expected
from ledger.verifier.report.files import read_report
from ledger.verifier.report.form import fill
from ledger.verifier.report.markdown import check_markdown, is_the_form
from reports import signing
from tests.ledger.verifier.forgery import Forgery, failures, zipped
from tests.ledger.verifier.report.history import MARCH
from tests.ledger.verifier.report.mutators import MUTATORS, issued_by_a_dishonest_host, mutated


@pytest.fixture
def forged(history, tmp_path):
    def forged(change):
        body = mutated(change, history.files[change.form])
        return issued_by_a_dishonest_host(history, body, tmp_path, with_text=change.with_text)

    return forged


def checks(result):
    return {finding.check for finding in result.findings}


@pytest.mark.parametrize("change", MUTATORS)
def test_a_mutant_that_the_host_itself_issued_fails_the_check_meant_for_it(forged, change):
    found = checks(forged(change))
    assert change.check in found
    # Another period or size changes what is counted, too.
    if change.check not in (ReportCheck.IDENTITY, ReportCheck.CHECKPOINT):
        assert found == {change.check}


@pytest.mark.parametrize("form", ["json", "md", "pdf"])
def test_the_dishonest_hosts_tools_do_not_by_themselves_fail_a_report(history, tmp_path, form):
    def harmless(report):
        if form == "pdf":
            return report.add_metadata({"/Producer": "Another"})
        return report + "\n" if form == "md" else report.update(made_at="")

    harmless.form = form
    assert (
        failures(issued_by_a_dishonest_host(history, mutated(harmless, history.files[form]), tmp_path)) == []
    )


def test_a_signed_pdf_passes(history, tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    terms = x509.CertificateBuilder(name, name, key.public_key(), 1, MARCH, MARCH.replace(year=2126))
    bundle = pkcs12.serialize_key_and_certificates(b"a", key, terms.sign(key, SHA256()), None, NoEncryption())
    body = signing.signed(history.files["pdf"], SimpleSigner.load_pkcs12_data(bundle, other_certs=[]))
    assert failures(issued_by_a_dishonest_host(history, body, tmp_path)) == []


def test_a_mutation_that_changes_nothing_is_a_harness_error(history):
    for form, body in history.files.items():

        def idle(report):
            return report

        idle.form = form
        with pytest.raises(RuntimeError, match="changed nothing"):
            mutated(idle, body)


@pytest.mark.parametrize("check", ReportCheck)
def test_with_any_one_check_off_some_mutant_survives(history, checked, forged, check, monkeypatch):
    fail = Result.fail
    monkeypatch.setattr(Result, "fail", lambda self, which, *rest: which is check or fail(self, which, *rest))
    if check is ReportCheck.ISSUED:
        assert checked(history.files["md"].replace(b"Test Bank", b"Best Bank")).ok
    else:
        assert any(forged(change).ok for change in MUTATORS if change.check is check)


@pytest.mark.parametrize("form", ["json", "md"])
def test_what_cannot_be_recomputed_is_held_by_the_issued_hash(history, checked, form):
    issued = Forgery(history.packs).find("report.issued", last=True)["index"]
    renamed = history.files[form].replace(b"Test Bank", b"Best Bank")
    reworded = history.files[form].replace(b"How can I avoid", b"How can I incur")
    assert failures(checked(renamed)) == [("report_issued", issued)]
    assert failures(checked(reworded, history.packs.without_text)) == [("report_issued", issued)]


def test_a_pdf_with_a_byte_more_is_not_the_one_issued(history, checked):
    assert checks(checked(history.files["pdf"] + b"\n")) == {ReportCheck.ISSUED}


@pytest.mark.parametrize(("fact", "value"), [("verified", False), ("size", 3), ("to", None), ("zone", "UTC")])
def test_the_issuing_entry_must_describe_the_report(history, checked, tmp_path, fact, value):
    pack = Forgery(history.packs)
    pack.find("report.issued", last=True)["facts"][fact] = value
    pack.resign()
    result = checked(history.files["json"], zipped(tmp_path / "forged.zip", pack.members()))
    assert checks(result) == {ReportCheck.ISSUED}


def test_a_report_holds_the_host_to_the_log_that_it_was_made_from(history, checked, tmp_path):
    pack = Forgery(history.packs)
    pack.find("weather.noted")["facts"]["sky"] = "blue"
    pack.resign()
    result = checked(history.files["json"], zipped(tmp_path / "rewritten.zip", pack.members()))
    assert checks(result) == {ReportCheck.CHECKPOINT}


@pytest.fixture
def drafted(history, monkeypatch):
    """The check before issue, where no hash helps. The sweeps change no entry, so those are counted once."""
    with zipfile.ZipFile(history.packs.without_text) as archive:
        leaves = list(Pack.of_archive(archive).entries())
    count, counts = expected.count, []

    def once(*arguments):
        counts[:] = counts or [count(*arguments)]
        return counts[0]

    monkeypatch.setattr(expected, "count", once)

    def drafted(**files):
        return check_drafted({"json": history.files["json"]} | files, lambda: leaves, lambda wanted: ())

    assert drafted(md=history.files["md"]).ok
    return drafted


def _paths(value, path):
    if isinstance(value, dict | list):
        for name in value if isinstance(value, dict) else range(len(value)):
            yield from _paths(value[name], (*path, name))
    else:
        yield path


def test_every_figure_of_the_json_in_turn(history, drafted):
    report = json.loads(history.files["json"])
    lists = [name for name, value in report.items() if isinstance(value, list)]
    paths = [*_paths(report["figures"], ("figures",))]
    paths += [path for name in lists for path in _paths(report[name][0], (name, 0))]
    paths = [path for path in paths if not {"excerpts", "erased", "version"} & set(path)]
    assert len(paths) > 500
    for *steps, last in paths:
        holder = reduce(getitem, steps, report)
        was = holder[last]
        holder[last] = not was if isinstance(was, bool) else was + 1 if isinstance(was, int) else f"{was}0"
        found = checks(drafted(json=json.dumps(report).encode()))
        assert (ReportCheck.FIGURES if steps[0] == "figures" else ReportCheck.LISTS) in found, (steps, last)
        holder[last] = was


def test_every_number_of_the_text_in_turn(history):
    text, zone = history.files["md"].decode(), read_report(history.files["md"]).claim.zone
    lines, found = fill(json.loads(history.files["json"]), zone), Counter()
    for number in re.finditer(r"\d+", text):
        result = Result("report")
        changed = f"{text[: number.start()]}{int(number[0]) + 1}{text[number.end() :]}".strip()
        assert not is_the_form(changed, lines)
        check_markdown(result, changed, lines)
        [finding] = result.findings
        assert f"Line {text.count(chr(10), 0, number.start()) + 1} " in finding.detail
        found[finding.check] += 1
    # The others are the form's own numbers, such as those of sections, and the headings of turns.
    assert found[ReportCheck.NUMBERS] > 500
