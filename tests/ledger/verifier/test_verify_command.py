import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from ledger.verifier.command import run
from tests.ledger.verifier.forgery import (
    Forgery,
    failures,
    limits,
    members_of,
    only_cryptography,
    verified,
    zipped,
)
from tests.service import aaramse


@pytest.fixture
def edited(busy, tmp_path):
    pack = Forgery(busy)
    pack.leaves[7]["actor"] = "system"
    return zipped(tmp_path / "edited.zip", pack.members())


def test_the_command_passes_an_honest_pack_with_no_database_and_no_django(busy, tmp_path):
    options = ["--key", busy.first_key, "--json", "--data-dir", tmp_path / "data"]
    done = aaramse("verify", busy.with_text, *options, PYTHONPROFILEIMPORTTIME="1")
    document = json.loads(done.stdout)
    assert (done.returncode, document["ok"], document["findings"]) == (0, True, [])
    assert (document["size"], document["key"]) == (len(Forgery(busy).leaves), str(busy.keys[-1].verifier))
    assert "no_earlier_checkpoint" in [limit["code"] for limit in document["not_proved"]]
    assert "cryptography" in done.stderr
    assert "django" not in done.stderr
    assert not (tmp_path / "data").exists()


def test_a_failed_check_exits_1_and_names_the_entry(edited):
    done = aaramse("verify", edited)
    assert done.returncode == 1
    assert done.stdout.startswith("FAILED")
    assert "chain, entry 7: Entry 8 does not follow it" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.zip"], "No such file"),
        (["notes.txt"], "neither an evidence pack"),
        (["cut.zip"], "cut short"),
        (["other.zip"], "holds neither"),
        (["pack.zip", "--key", ""], "--key"),
        (["pack.zip", "--key", "notes.txt"], "--key"),
        (["pack.zip", "--since", "notes.txt"], "--since"),
    ],
)
def test_bad_input_exits_2_with_one_line(keyless, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("Dear supervisor")
    Path("pack.zip").write_bytes(keyless.with_text.read_bytes())
    Path("cut.zip").write_bytes(keyless.with_text.read_bytes()[:-100])
    zipped("other.zip", {"letter.txt": "Hello"})
    done = aaramse("verify", *arguments, "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("end", "last"), [("\r\n", "\r\n\r\n"), ("\n", ""), (" \n", "\n")])
def test_a_key_and_a_checkpoint_work_however_they_were_saved(busy, tmp_path, capsys, encoding, end, last):
    for name, text in {"key": busy.first_key, "since": busy.earlier}.items():
        (tmp_path / name).write_bytes((text.strip().replace("\n", end) + last).encode(encoding))
    assert run(str(busy.with_text), str(tmp_path / "key"), str(tmp_path / "since"), True) == 0
    unproved = {limit["code"] for limit in json.loads(capsys.readouterr().out)["not_proved"]}
    assert not unproved & {"no_pinned_key", "no_earlier_checkpoint"}


def test_a_witnesss_signature_line_is_ignored(busy):
    assert (
        failures(verified(busy.with_text, since=busy.earlier + "— witness.example/one AAAAAAAAAAAA\n")) == []
    )


@pytest.mark.parametrize("folder", ["pack/", "Downloads/évidence (1)/", "pack\\"])
def test_a_pack_that_was_zipped_again_inside_a_folder_verifies(busy, tmp_path, folder):
    members = {folder + name: data for name, data in members_of(busy.with_text).items()}
    members["__MACOSX/pack/._checkpoint"] = b"\x00\x05"
    result = verified(zipped(tmp_path / "again.zip", members), busy.first_key)
    assert result.ok
    assert "withheld" not in limits(result)


def test_a_pack_of_only_its_two_signed_members_is_read_as_withholding_its_text(busy, tmp_path):
    members = members_of(busy.with_text)
    result = verified(
        zipped(tmp_path / "bare.zip", {name: members[name] for name in ("entries.jsonl", "checkpoint")})
    )
    assert result.ok
    assert limits(result)["withheld"] == len(Forgery(busy).texts)


def test_the_copy_in_the_pack_runs_with_only_python_and_cryptography(busy, edited, tmp_path):
    libraries, unzipped = only_cryptography(tmp_path), tmp_path / "unzipped"
    with zipfile.ZipFile(busy.with_text) as archive:
        archive.extractall(unzipped)

    def python(*arguments, path=libraries):
        command = [sys.executable, "-S", *map(str, arguments)]
        return subprocess.run(
            command, cwd=unzipped, env={"PYTHONPATH": str(path)}, capture_output=True, text=True
        )

    assert "No module named 'ledger'" in python("-c", "import ledger").stderr
    for pack in (busy.with_text, "."):
        done = python("verify.py", pack, "--key", busy.first_key)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout.startswith("Verified")
    done = python("verify.py", edited, "--json")
    assert (done.returncode, json.loads(done.stdout)["findings"][0]["index"]) == (1, 7)
    assert python("verify.py", "README.txt").returncode == 2
    done = python("verify.py", ".", path=tmp_path)
    assert done.returncode == 2
    assert "pip install cryptography" in done.stderr
