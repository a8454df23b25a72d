import json
import shutil

import psycopg
import pytest

from aaramse.services.database import DATABASE
from aaramse.services.postgres import SUPERUSER, Cluster
from ledger import handover, signer
from ledger.access.authorise import OPERATOR
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.handover import resume, rotate_key
from ledger.problems import Conflict, Invalid, Unavailable
from ledger.proofs.keys import is_endorsed
from ledger.proofs.leaves import Leaf
from ledger.proofs.notes import TreeHead, VerifierKey
from ledger.verification import verify
from tests.clusters import add_migrated_cluster, copy_cluster
from tests.commands import in_process
from tests.ledger.logs import cut_back, grow, memory_file
from tests.service import aaramse

REASON = "Restored from the nightly backup."


def resumed(cast):
    """Resumes the log, shows that it goes on soundly, and returns the entry."""
    before = head_of(cast.firm)
    done = resume(cast.firm, OPERATOR, REASON)
    size, found, leaf = grow(cast), verify(cast.firm), cast.leaves()[done.index]
    assert (found.findings, found.signed_size) == ((), size)
    assert (leaf.kind, leaf.facts["previous_log"]) == ("log.resumed", before.origin)
    assert leaf.log == TreeHead.claimed_by(latest_checkpoint(cast.firm).note).origin != before.origin
    assert cast.texts(done.index) == {"reason": REASON}
    assert done.endorsed == (leaf.facts["endorsement"] is not None)
    assert not done.endorsed or is_endorsed(leaf, VerifierKey.parse(before.verifier_key))
    return leaf


def test_a_restored_cluster_is_refused_then_resumed_with_the_loss_disclosed(data_dir):
    cluster, backup = Cluster(data_dir), data_dir / "backup"

    def run(*arguments, code=0):
        ran = aaramse(*arguments, data_dir=data_dir)
        assert ran.returncode == code, ran.stdout + ran.stderr
        return ran.stdout

    def query(sql):
        with psycopg.connect(cluster.conninfo(SUPERUSER, DATABASE)) as connection:
            return [row[0] for row in connection.execute(sql)]

    add_migrated_cluster(data_dir)
    with cluster.running():
        run("firm", "add", "acme", "--name", "Acme")
        run("log", "check", "acme")
    copy_cluster(data_dir / "postgres", backup)
    with cluster.running():
        [old_key] = query("SELECT verifier_key FROM ledger_log")
        run("log", "rotate-key", "acme")
        [lost] = query("SELECT note FROM ledger_checkpoint ORDER BY id DESC LIMIT 1")
    shutil.rmtree(data_dir / "postgres")
    backup.rename(data_dir / "postgres")

    with cluster.running():
        run("user", "add", "after@acme.example", "--firm", "acme", "--role", "admin")
        assert "The signer refuses this log" in run("log", "check", "acme", code=1)
        done = json.loads(run("log", "resume", "acme", "--reason", REASON, "--json"))
        assert "entries verify" in run("log", "check", "acme")
        leaves = [Leaf.decode(leaf) for leaf in query("SELECT leaf FROM ledger_entry ORDER BY index")]
    leaf = leaves[done["index"]]
    assert (leaf.kind, leaf.facts["checkpoint"]) == ("log.resumed", lost)
    assert done["signed_before"] == TreeHead.claimed_by(lost).size
    assert is_endorsed(leaf, VerifierKey.parse(old_key))
    assert "role.added" in [earlier.kind for earlier in leaves[: leaf.index]]
    assert len(list((data_dir / "mail").iterdir())) == 1


@pytest.mark.parametrize("appended_since", [0, 3, 7])
def test_a_log_goes_on_whether_it_is_shorter_than_what_was_signed_or_not(cast, appended_since):
    size = grow(cast)
    grow(cast, 3)
    lost = latest_checkpoint(cast.firm).note
    cut_back(cast, size)
    grow(cast, appended_since, mark="b")
    assert latest_checkpoint(cast.firm).size == size
    leaf = resumed(cast)
    assert (leaf.index, leaf.facts["checkpoint"]) == (size + appended_since, lost)
    assert leaf.facts["endorsement"]


def test_a_backup_older_than_the_first_key_goes_on_with_nothing_to_endorse_it(cast):
    grow(cast)
    lost = latest_checkpoint(cast.firm).note
    cut_back(cast, 1)
    leaf = resumed(cast)
    assert (leaf.index, leaf.facts["endorsement"], leaf.facts["checkpoint"]) == (1, None, lost)


def test_the_same_backup_can_be_restored_twice_and_the_key_rotated_after(cast):
    size = grow(cast)
    grow(cast)
    cut_back(cast, size)
    first = resumed(cast)
    cut_back(cast, size)
    second = resumed(cast)
    assert second.facts["endorsement"]
    assert TreeHead.claimed_by(second.facts["checkpoint"]).origin == first.log != second.log
    rotate_key(cast.firm, OPERATOR)
    assert verify(cast.firm).ok


@pytest.mark.parametrize("fate", ["lost", "damaged", "older than a rotation"])
def test_without_the_key_the_log_goes_on_unendorsed_from_its_last_stored_checkpoint(cast, fate):
    grow(cast)
    path = memory_file(cast)
    older = path.read_text()
    rotate_key(cast.firm, OPERATOR)
    last = latest_checkpoint(cast.firm).note
    path.unlink() if fate == "lost" else path.write_text("{" if fate == "damaged" else older)
    leaf = resumed(cast)
    assert (leaf.facts["endorsement"], leaf.facts["checkpoint"]) == (None, last)
    assert path.with_name(f"{path.name}.damaged").exists() == (fate == "damaged")


def test_a_log_that_the_signer_accepts_is_not_resumed(cast):
    size = grow(cast)
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_log SET signer_refusal = 'so the database says'")
    with pytest.raises(Conflict, match="nothing to resume"):
        resume(cast.firm, OPERATOR, REASON)
    assert head_of(cast.firm).size == size


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE ledger_entry SET leaf = leaf || ' ' WHERE kind = 'turn'",
        "DELETE FROM ledger_entry WHERE kind = 'turn'",
        "UPDATE ledger_content SET salt = 'x'",
        "UPDATE ledger_checkpoint SET note = replace(note, 'aaramse/', 'aaramse/x')",
    ],
)
def test_a_log_that_does_not_verify_is_not_resumed(cast, tampering):
    cast.post_event()
    size = grow(cast)
    memory_file(cast).unlink()
    with cast.as_owner() as owner:
        owner.execute(tampering)
    with pytest.raises(Unavailable, match="does not verify"):
        resume(cast.firm, OPERATOR, REASON)
    assert head_of(cast.firm).size == size


def test_a_blank_reason_is_refused(cast):
    with pytest.raises(Invalid, match="reason"):
        resume(cast.firm, OPERATOR, " ")


@pytest.mark.parametrize("committed", [False, True])
def test_a_crash_in_a_resume_leaves_it_undone_or_for_the_signer_to_finish(cast, monkeypatch, committed):
    size = grow(cast)
    grow(cast)
    cut_back(cast, size)

    def crash(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(*((signer, "move_durably") if committed else (handover.Memory, "save")), crash)
        with pytest.raises(KeyboardInterrupt):
            resume(cast.firm, OPERATOR, REASON)
    grow(cast, mark="b")
    if not committed:
        assert head_of(cast.firm).signer_refusal
        resumed(cast)
    assert len(cast.leaves("log.resumed")) == 1
    assert verify(cast.firm).ok


def test_the_offline_verifier_follows_a_pinned_key_through_it_all_and_holds_to_the_loss(cast, tmp_path):
    grow(cast)
    pinned, pack = head_of(cast.firm).verifier_key, tmp_path / "pack.zip"
    rotate_key(cast.firm, OPERATOR)
    size = grow(cast)
    (tmp_path / "kept").write_text(latest_checkpoint(cast.firm).note)
    grow(cast)
    (tmp_path / "lost").write_text(latest_checkpoint(cast.firm).note)
    cut_back(cast, size)
    resumed(cast)
    assert in_process("export", cast.slug, "-o", pack).returncode == 0
    for since, checks in (("kept", []), ("lost", ["since"])):
        ran = in_process("verify", pack, "--key", pinned, "--since", tmp_path / since, "--json")
        assert [finding["check"] for finding in json.loads(ran.stdout)["findings"]] == checks
