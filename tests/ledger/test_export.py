import json
import zipfile
from base64 import b64decode
from functools import partial

import click
import pytest
from django.db import connection

from aaramse.cli.output import whole_file
from ledger import export as exporting
from ledger import signer
from ledger.access.authorise import OPERATOR
from ledger.checkpoints import covering_checkpoint, head_of
from ledger.erasure.erase import erase_customer
from ledger.problems import Unavailable
from tests.cast import ANSWERED
from tests.commands import in_process
from tests.ledger.verifier.forgery import failures, limits, members_of, verified
from tests.ledger.verifier.honest import ODD_TEXT, write_pack
from tests.service import aaramse


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pack.zip"


def begun(cast):
    return exporting.export(cast.firm, OPERATOR, with_text=True, purpose="A test", sign=signer.sign)


def text_rows(path):
    return {row["index"]: row for row in map(json.loads, members_of(path)["texts.jsonl"].splitlines())}


def test_the_command_signs_and_writes_a_private_pack_with_the_exact_text(cast, path):
    index = cast.post_event(query=ODD_TEXT)
    done = aaramse("export", cast.slug, "-o", path, "--json")
    head = head_of(cast.firm)
    assert json.loads(done.stdout) == {"path": str(path), "size": head.size, "text": "included"}
    result = verified(path, head.verifier_key)
    assert (result.ok, result.size) == (True, head.size)
    assert b64decode(text_rows(path)[index]["texts"]["query"]).decode("utf-8", "surrogatepass") == ODD_TEXT
    assert path.stat().st_mode & 0o777 == 0o600
    last = cast.leaves()[-1]
    assert (last.kind, last.actor, last.facts) == ("pack.exported", "operator", {"text": "included"})


def test_without_text_the_pack_holds_no_text_and_no_salt(cast, path):
    cast.post_event()
    assert in_process("export", cast.slug, "-o", path, "--without-text").returncode == 0
    assert "texts.jsonl" not in members_of(path)
    result = verified(path)
    assert result.ok
    assert limits(result)["withheld"] == sum(bool(leaf.sealed) for leaf in cast.leaves())


def test_an_unwritable_path_is_named_before_anything_is_logged(cast, tmp_path):
    done = in_process("export", cast.slug, "-o", tmp_path / "absent" / "pack.zip")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No such file or directory" in done.stderr
    assert cast.leaves("pack.exported") == []


@pytest.mark.parametrize(
    ("fault", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "Disk full"), click.UsageError)]
)
def test_a_write_that_breaks_off_leaves_the_earlier_file_and_nothing_else(path, fault, seen):
    def break_off():
        with whole_file(str(path)) as file:
            file.write(b"half")
            raise fault

    path.write_bytes(b"earlier")
    with pytest.raises(seen):
        break_off()
    assert [(found, found.read_bytes()) for found in path.parent.iterdir()] == [(path, b"earlier")]


def test_the_pack_ends_at_its_checkpoint_while_the_log_grows_and_holds_no_connection(cast, path):
    cast.post_event()
    pack = begun(cast)
    with path.open("wb") as file:
        for piece in pack.stream():
            assert connection.connection is None
            file.write(piece)
            cast.post_event()
            connection.close()
    result = verified(path)
    assert (result.ok, result.size) == (True, pack.checkpoint.size)
    assert result.size < head_of(cast.firm).size


def test_text_erased_after_the_checkpoint_is_declared_as_withheld(cast, path):
    erased, kept = cast.post_event(customer_ref="leaver"), cast.post_event()
    stream = begun(cast).stream()
    first = next(stream)
    cast.post_event(customer_ref="leaver")
    erase_customer(cast.access("officer"), "leaver", "They asked")
    path.write_bytes(first + b"".join(stream))
    assert text_rows(path)[erased] == {"index": erased, "withheld": True}
    assert "texts" in text_rows(path)[kept]
    result = verified(path)
    assert (result.ok, limits(result)["withheld"]) == (True, 1)


@pytest.mark.parametrize("statement", ["DELETE FROM ledger_content", "UPDATE ledger_content SET body = 'x'"])
def test_text_that_is_gone_with_no_erasure_is_not_passed_off_as_withheld(cast, path, statement):
    gone = cast.post_event()
    cast.post_event(customer_ref="leaver")
    pack = begun(cast)
    erase_customer(cast.access("officer"), "leaver", "They asked")
    with cast.as_owner() as owner:
        owner.execute(f"{statement} WHERE index = %s", [gone])
    path.write_bytes(b"".join(pack.stream()))
    assert failures(verified(path)) == [("seals", gone)]


def test_small_batches_give_the_same_pack_in_more_pieces(cast, path, tmp_path, monkeypatch):
    for _ in range(8):
        cast.post_event()
    pack = begun(cast)
    whole = list(pack.stream())
    monkeypatch.setattr(exporting, "CHUNK", 5)
    monkeypatch.setattr(exporting, "_BATCH_BYTES", 200)
    pieces = list(pack.stream())
    path.write_bytes(b"".join(whole))
    (tmp_path / "pieces.zip").write_bytes(b"".join(pieces))
    assert members_of(tmp_path / "pieces.zip") == members_of(path)
    assert len(pieces) > len(whole) + 3


def test_text_too_long_for_a_verifier_is_declared_as_withheld(cast, path, monkeypatch):
    index = cast.post_event(response=ANSWERED["response"] * 100)
    monkeypatch.setattr(exporting, "MAX_TEXT_LINE", 2000)
    assert text_rows(write_pack(cast, path))[index] == {"index": index, "withheld": True}
    assert verified(path).ok


def test_with_no_signer_nothing_is_logged_as_exported(cast, monkeypatch):
    monkeypatch.setattr(exporting, "covering_checkpoint", partial(covering_checkpoint, timeout_s=0))
    with pytest.raises(Unavailable, match="signer"):
        exporting.export_for(cast.access("officer"), with_text=False)
    assert cast.leaves("pack.exported") == []


@pytest.mark.parametrize(
    ("role", "query", "status", "param"),
    [
        ("engineer", "", 403, None),
        ("assistant", "", 403, None),
        ("officer", "text=true", 400, "purpose"),
        ("officer", "text=true&purpose=%20", 400, "purpose"),
        ("officer", "text=true&purpose=" + "x" * 501, 400, "purpose"),
        ("officer", "text=maybe", 400, "text"),
    ],
)
def test_a_refused_request_names_its_cause_and_logs_nothing(cast, role, query, status, param):
    response = cast.api(role).get(f"{cast.url}/log/pack?{query}")
    assert (response.status_code, response.json()["error"]["param"]) == (status, param)
    assert cast.leaves("pack.exported") == []


def test_another_firms_pack_is_not_found(cast, outsider):
    assert outsider.api("admin").get(f"{cast.url}/log/pack").status_code == 404


def test_a_supervisor_downloads_a_pack_and_the_log_says_who_and_why(cast, service, path):
    cast.post_event()
    with service.client(cast.token("supervisor")) as client:
        for query, has_text in (({}, False), ({"text": True, "purpose": "Annual review"}, True)):
            response = client.get(f"{cast.url}/log/pack", params=query)
            assert response.headers["Content-Type"] == "application/zip"
            assert response.headers["Transfer-Encoding"] == "chunked"
            path.write_bytes(response.content)
            assert verified(path, client.get(f"{cast.url}/log/key").text.strip()).ok
            with zipfile.ZipFile(path) as archive:
                assert ("texts.jsonl" in archive.namelist()) == has_text
    plain, full = cast.leaves("pack.exported")
    assert (plain.facts, full.facts) == ({"text": "withheld"}, {"text": "included"})
    assert full.actor == cast.person("supervisor").actor
    assert cast.texts(full.index) == {"purpose": "Annual review"}
