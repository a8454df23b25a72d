"""The witness against the real routes, over HTTP. Most tests sign by hand, so that they can play a dishonest host."""

import json
import os
import subprocess
from base64 import b64decode, b64encode
from urllib.parse import urlsplit

import pytest
from django.core.wsgi import get_wsgi_application

from ledger.access.authorise import OPERATOR
from ledger.access.credentials import revoke_tokens
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.cosigning import latest_cosignature
from ledger.handover import resume, rotate_key
from ledger.proofs.cosignatures import WitnessKey
from ledger.proofs.keys import endorse
from ledger.proofs.leaves import Leaf
from ledger.proofs.notes import SigningKey, TreeHead, VerifierKey
from ledger.signer_memory import Memory
from ledger.witness.client import Client, NoAnswer
from ledger.witness.folder import opened
from ledger.witness.watch import Contradiction, Witness
from tests.ledger.logs import cut_back, grow, memory_file
from tests.ledger.loopback import serving
from tests.service import COMMAND, aaramse, eventually


class Post:
    """A supervisor's witness of one firm. `answers` replaces the service's answer on a route."""

    def __init__(self, cast, folder):
        self.cast, self.folder, self.answers = cast, folder, {}
        self.token, self.size = cast.token("supervisor"), grow(cast)
        self.pinned = head_of(cast.firm).verifier_key
        self._django = get_wsgi_application()

    def application(self, environ, start):
        if answer := self.answers.get(environ["PATH_INFO"].rpartition("/")[2]):
            start(answer[0], [("Location", "/elsewhere")])
            return [answer[1].encode()]
        return self._django(environ, start)

    def look(self):
        with opened(self.folder) as folder:
            client = Client(self.url, self.cast.slug, self.token)
            witness = Witness(client, folder, self.cast.slug, VerifierKey.parse(self.pinned))
            seen = witness.look()
            witness.post()
        return seen

    def contradiction(self):
        with pytest.raises(Contradiction) as raised:
            self.look()
        assert self.evidence == [raised.value.evidence]
        return json.loads(raised.value.evidence.read_text())

    @property
    def evidence(self):
        return list(self.folder.glob("evidence-*"))

    @property
    def arguments(self):
        return ["witness", self.url, self.cast.slug, "--key", self.pinned, "--state", str(self.folder)]

    def run(self, *more, **variables):
        return aaramse(*self.arguments, "--once", *more, **{"AARAMSE_WITNESS_TOKEN": self.token} | variables)

    def start(self):
        return subprocess.Popen(
            [*COMMAND, *self.arguments, "--interval", "1"],
            env=os.environ | {"AARAMSE_WITNESS_TOKEN": self.token},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )


@pytest.fixture
def post(cast, tmp_path):
    post = Post(cast, tmp_path / "witness")
    with serving(post.application) as post.url:
        yield post


def test_the_command_keeps_and_cosigns_a_checkpoint_without_django(post, cast, tmp_path):
    note = latest_checkpoint(cast.firm).note
    (tmp_path / "pinned").write_text(f"{post.pinned}\n")
    ran = post.run(
        "--key",
        tmp_path / "pinned",
        "--json",
        PYTHONPROFILEIMPORTTIME="1",
        AARAMSE_DATA_DIR=str(tmp_path / "none"),
    )
    said, cosignature = json.loads(ran.stdout), latest_cosignature(cast.firm)
    assert (ran.returncode, said["ok"], said["size"]) == (0, True, post.size)
    assert [path.read_text() for path in (post.folder / "checkpoints").iterdir()] == [note]
    assert WitnessKey.parse(said["witness"]).cosignature_on(cosignature.checkpoint)
    assert "ledger.witness.watch" in ran.stderr
    assert not any(name in ran.stderr for name in ("django", "psycopg", post.token))
    assert not (tmp_path / "none").exists()


def test_an_idle_log_is_cosigned_once_and_a_grown_one_again(post, cast):
    for _ in range(3):
        post.look()
        grow(cast, 0)
    assert len(cast.leaves("log.cosigned")) == 1
    size = grow(cast)
    assert post.look().size == latest_cosignature(cast.firm).size == size


def test_endorsed_keys_are_followed_from_the_pinned_one(post, cast):
    rotate_key(cast.firm, OPERATOR)
    assert len(post.look().changes) == 1
    rotate_key(cast.firm, OPERATOR)
    last = rotate_key(cast.firm, OPERATOR)
    assert post.look().key == last.key
    grow(cast)
    assert post.look().changes == []


@pytest.mark.parametrize("cut", [2, 6])
@pytest.mark.parametrize("signer_too", [False, True])
def test_a_log_cut_short_is_a_rollback(post, cast, cut, signer_too):
    size = grow(cast, 6 - cut)
    grow(cast, cut)
    held = latest_checkpoint(cast.firm).note
    post.look()
    cut_back(cast, size, signer_too=signer_too)
    evidence = post.contradiction()
    assert (evidence["kind"], evidence["held"]) == ("rollback", held)
    assert evidence["detail"] == f"The log had {size + cut} entries, and now has {size}."


@pytest.mark.parametrize("rewritten", [3, 9])
def test_a_log_recomputed_and_signed_with_the_real_key_is_a_fork(post, cast, rewritten):
    grow(cast, 3)
    post.look()
    cut_back(cast, post.size, signer_too=True)
    grow(cast, rewritten, mark="b")
    ran = post.run("--json")
    evidence = post.contradiction()
    assert (ran.returncode, json.loads(ran.stdout)["evidence"]) == (1, str(*post.evidence))
    held, offered = (
        TreeHead.parse(VerifierKey.parse(post.pinned).open(evidence[n])) for n in ("held", "offered")
    )
    assert (evidence["kind"], held.size, offered.size) == ("fork", post.size + 3, post.size + rewritten)
    assert latest_cosignature(cast.firm) is None


@pytest.mark.parametrize("rotated", [False, True])
def test_a_resumed_log_that_lost_what_was_seen_is_a_rollback(post, cast, rotated):
    rotate_key(cast.firm, OPERATOR) if rotated else grow(cast)
    post.look()
    cut_back(cast, post.size)
    grow(cast, 9, mark="b")
    resume(cast.firm, OPERATOR, "Restored.")
    evidence = post.contradiction()
    assert evidence["kind"] == "rollback"
    assert [Leaf.decode(b64decode(leaf)).kind for leaf in evidence["key_entries"]] == ["log.resumed"]


def test_a_resumed_log_that_kept_all_that_was_seen_is_followed(post, cast):
    post.look()
    size = grow(cast)
    grow(cast)
    cut_back(cast, size)
    done = resume(cast.firm, OPERATOR, "Restored.")
    assert post.look().key == done.key


def test_an_unendorsed_key_is_followed_only_once_the_supervisor_pins_it(post, cast):
    post.look()
    memory_file(cast).unlink()
    done = resume(cast.firm, OPERATOR, "The signer's disk failed.")
    assert post.contradiction()["kind"] == "unendorsed_key"
    post.pinned = done.key
    assert post.look().size == done.index + 1


def test_pinning_a_new_key_does_not_forgive_a_loss(post, cast):
    grow(cast)
    post.look()
    cut_back(cast, post.size)
    memory_file(cast).unlink()
    grow(cast, 9, mark="b")
    post.pinned = resume(cast.firm, OPERATOR, "Everything failed.").key
    assert post.contradiction()["kind"] == "rollback"


def test_a_retired_key_that_signs_again_is_a_fork(post, cast):
    old = Memory.load(memory_file(cast)).key
    rotate_key(cast.firm, OPERATOR)
    post.look()
    grow(cast)
    post.answers["checkpoint"] = (
        "200 OK",
        old.sign(TreeHead.claimed_by(latest_checkpoint(cast.firm).note).text),
    )
    assert "retired" in post.contradiction()["detail"]


def test_a_key_change_that_is_kept_out_of_the_log_is_a_fork(post, cast):
    post.look()
    grow(cast)
    old, head = Memory.load(memory_file(cast)).key, TreeHead.claimed_by(latest_checkpoint(cast.firm).note)
    new = SigningKey(old.name, bytes(32))
    facts = {"key": str(new.verifier), "endorsement": endorse(old, new.verifier, 1)}
    leaf = Leaf(log=old.name, index=1, prev="", time="", kind="log.key", actor="", facts=facts, sealed={})
    post.answers["checkpoint"] = "200 OK", new.sign(head.text)
    post.answers["keys"] = "200 OK", json.dumps({"results": [{"leaf": b64encode(leaf.encode()).decode()}]})
    assert "not in the log" in post.contradiction()["detail"]


@pytest.mark.parametrize("route", ["checkpoint", "consistency", "cosignatures"])
def test_an_outage_is_no_evidence_and_the_next_look_makes_up_for_it(post, cast, route):
    post.look()
    size = grow(cast)
    outages = [("502 Bad Gateway", "<html>"), ("404 Not Found", "nginx"), ("302 Found", "")]
    for answer in outages + [("200 OK", "<html>"), ("200 OK", "[]")] * (route != "cosignatures"):
        post.answers[route] = answer
        with pytest.raises(NoAnswer):
            post.look()
    post.answers.clear()
    post.look()
    assert (latest_cosignature(cast.firm).size, post.evidence) == (size, [])


def test_on_a_timer_it_waits_for_the_service_then_exits_1_at_a_rollback(post, cast):
    size = grow(cast)
    with serving(post.application) as post.url:
        pass
    gave_up = post.run()
    assert (gave_up.returncode, post.evidence) == (2, [])
    with post.start() as running:
        try:
            assert any("Trying again" in line for line in running.stderr)
            assert "Another witness" in post.run().stderr
            with serving(post.application, urlsplit(post.url).port):
                assert eventually(lambda: latest_cosignature(cast.firm)).size == size
                cut_back(cast, post.size)
                assert running.wait(30) == 1
        finally:
            running.kill()
        assert str(*post.evidence) in running.stdout.read()


def test_bad_input_is_named_in_one_line_and_is_no_evidence(post, cast):
    def refusal(*arguments, **variables):
        ran = post.run(*arguments, **variables)
        assert (ran.returncode, post.evidence) == (2, []), ran.stderr
        return ran.stderr.splitlines()[-1]

    assert "AARAMSE_WITNESS_TOKEN" in refusal(AARAMSE_WITNESS_TOKEN="")
    assert "--key" in refusal("--key", "nonsense")
    assert "may not supervise" in refusal(AARAMSE_WITNESS_TOKEN=cast.token("officer"))
    revoke_tokens(cast.person("supervisor"))
    assert "revoked" in refusal()
    (post.folder / "state.json").write_text("{}")
    assert "state.json is damaged" in refusal()
    post.url = "aaramse.example"
    assert "URL" in refusal()


def test_it_follows_a_running_service_through_a_rotation(service, cast, tmp_path):
    post = Post(cast, tmp_path)
    post.url = service.url
    assert post.run().returncode == 0
    done = rotate_key(cast.firm, OPERATOR)
    assert json.loads(post.run("--json").stdout)["key"] == done.key
    assert latest_cosignature(cast.firm).size > done.index
