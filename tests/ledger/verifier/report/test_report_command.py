"""`verify PACK --report FILE`, as a supervisor would use it."""

import json
import subprocess
import sys
import zipfile

import pytest

from ledger.verifier import Unreadable
from ledger.verifier.command import run
from ledger.verifier.report import pdf
from ledger.verifier.report.files import read_report
from ledger.verifier.results import Broken
from tests.ledger.verifier.forgery import Forgery, failures, limits, members_of, only_cryptography, zipped
from tests.service import aaramse


@pytest.fixture
def saved(tmp_path):
    def saved(body):
        (tmp_path / "download").write_bytes(body)
        return str(tmp_path / "download")

    return saved


def test_the_command_names_the_report_and_needs_no_django(history, saved):
    options = ["--report", saved(history.files["json"]), "--key", history.packs.first_key, "--json"]
    done = aaramse("verify", history.packs.with_text, *options, PYTHONPROFILEIMPORTTIME="1")
    document, issued = json.loads(done.stdout), Forgery(history.packs).find("report.issued", last=True)
    assert (done.returncode, document["ok"], "django" in done.stderr) == (0, True, False)
    assert [document["report"][name] for name in ("id", "format", "issued")] == [
        issued["facts"]["report"],
        "json",
        issued["index"],
    ]


@pytest.mark.parametrize(
    ("form", "said", "unsaid"),
    [
        ("json", "words of every caveat", "line by line"),
        ("md", "whole text", "pages"),
        ("pdf", "charts", "whole text"),
    ],
)
def test_it_says_what_it_checked_of_each_form(history, saved, capsys, form, said, unsaid):
    assert run(str(history.later_pack), None, None, False, saved(history.files[form])) == 0
    words = capsys.readouterr().out
    assert (said in words, unsaid in words, "2 excerpts are not checkable" in words) == (True, False, True)


def test_a_failure_exits_1_and_shows_the_right_figure(history, saved, capsys):
    forged = history.files["md"].replace(b"| Erasures recorded | 1 |", b"| Erasures recorded | 0 |")
    assert run(str(history.packs.with_text), None, None, False, saved(forged)) == 1
    words = capsys.readouterr().out
    assert words.startswith("FAILED: the Markdown of report ")
    assert "should have '| Erasures recorded | 1 |'" in words


def test_the_copy_in_the_pack_checks_a_pdf_with_no_other_library(history, saved, tmp_path):
    with zipfile.ZipFile(history.packs.with_text) as archive:
        archive.extractall(tmp_path / "pack")
    command = [sys.executable, "-S", "verify.py", ".", "--report", saved(history.files["pdf"])]
    alone = {"PYTHONPATH": str(only_cryptography(tmp_path))}
    done = subprocess.run(command, cwd=tmp_path / "pack", env=alone, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Verified: the PDF of report ")


@pytest.mark.parametrize("form", ["json", "md"])
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_report_that_was_saved_again_is_told_from_a_forged_one(history, checked, form, encoding, end):
    text = history.files[form].decode().rstrip().replace("\n", end)
    result = checked(text.encode(encoding))
    assert (failures(result), "report_resaved" in limits(result)) == ([], True)
    forged = checked(text.replace("Test Bank", "Best Bank").encode(encoding))
    assert (forged.ok, "report_resaved" in limits(forged)) == (False, False)


def test_markdown_that_lost_its_trailing_spaces_was_only_saved_again(history, checked):
    result = checked(b"\n".join(line.rstrip() for line in history.files["md"].split(b"\n")))
    assert (failures(result), "report_resaved" in limits(result)) == ([], True)


@pytest.mark.parametrize(
    ("form", "damage", "cause"),
    [
        ("md", lambda body: b"", "it is empty"),
        ("md", lambda body: b"Dear supervisor", "not a report's JSON, Markdown or PDF"),
        ("md", lambda body: b"PK\x03\x04", "The pack comes first"),
        ("md", lambda body: body.decode().encode("cp1252", "replace"), "as it was downloaded"),
        ("md", lambda body: body[:400], "no readable row"),
        ("md", lambda body: body.replace(b"| Europe/London |", b"| ../etc |"), "time zone"),
        ("json", lambda body: body[:-50], "cut short"),
        ("json", lambda body: b'{"status": "pending"}', "JSON, but not a report"),
        ("json", lambda body: body.replace(b'"version": 2', b'"version": 99'), "figures version 99"),
        ("json", lambda body: body.replace(b'"outages"', b'"outages": 0, "outages"'), "repeated"),
        ("json", lambda body: body.replace(b'"to": "2026', b'"to": "soon'), "bound of its period"),
        ("pdf", lambda body: body[:-300], "cut short"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(history, saved, form, damage, cause):
    with pytest.raises(Unreadable, match=f"^--report .*{cause}"):
        run(str(history.packs.with_text), None, None, True, saved(damage(history.files[form])))


def test_a_missing_file_an_empty_name_and_a_sidecar_log_are_bad_input(history, saved):
    for name in ("absent.pdf", ""):
        with pytest.raises(Unreadable, match="--report"):
            run(str(history.packs.with_text), None, None, True, name)
    with pytest.raises(Unreadable, match="not an evidence pack"):
        run(saved(history.files["json"]), None, None, True, saved(history.files["json"]))


def test_a_pdf_may_unpack_only_so_far(history, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_INFLATED", 100_000)
    with pytest.raises(Broken, match="limit of 100,000"):
        read_report(history.files["pdf"])


def test_another_firms_pack_is_one_clear_failure(history, checked, keyless):
    [finding] = checked(history.files["json"], keyless.with_text).findings
    assert (finding.check, "Export that firm's pack again" in finding.detail) == ("report_checkpoint", True)


def test_a_pack_that_ends_before_the_issue_passes_and_says_so(history, checked, tmp_path):
    pack = Forgery(history.packs)
    pack.cut(pack.find("report.issued", last=True)["index"])
    pack.resign()
    result = checked(history.files["md"], zipped(tmp_path / "early.zip", pack.members()))
    assert (failures(result), "report_not_issued" in limits(result)) == ([], True)


def test_a_report_that_a_later_one_replaced_says_so(history, checked, tmp_path):
    pack, id = Forgery(history.packs), json.loads(history.files["json"])["id"]
    pack.append("report.requested", report="newer", supersedes=id)
    pack.append("report.issued", report="newer")
    pack.resign()
    result = checked(history.files["json"], zipped(tmp_path / "later.zip", pack.members()))
    assert (failures(result), "report_superseded" in limits(result)) == ([], True)


def test_a_damaged_pack_is_blamed_before_the_report(history, checked, tmp_path):
    members = members_of(history.packs.with_text)
    members["entries.jsonl"] = members["entries.jsonl"][:5000]
    result = checked(history.files["json"], zipped(tmp_path / "cut.zip", members))
    assert [check for check, _ in failures(result)] == ["pack", "report_checkpoint"]
