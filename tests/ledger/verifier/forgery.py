"""A pack taken apart, to be changed and put together again. It uses none of the verifier's code."""

import json
import zipfile
from base64 import b64decode, b64encode
from importlib.util import find_spec
from pathlib import Path

from ledger.proofs import seals
from ledger.proofs.merkle import Frontier, leaf_hash
from ledger.proofs.notes import TreeHead
from ledger.verifier import verify
from ledger.verifier.notes import Checkpoint, Key


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def only_cryptography(folder):
    """A `PYTHONPATH` with no other library on it."""
    libraries = folder / "libraries"
    libraries.mkdir()
    for source in (Path(find_spec("cryptography").origin).parent, Path(find_spec("_cffi_backend").origin)):
        (libraries / source.name).symlink_to(source)
    return libraries


def verified(path, key=None, since=None):
    return verify(path, Key.parse(str(key)) if key else None, Checkpoint.parse(since) if since else None)


def failures(result):
    return [(finding.check, finding.index) for finding in result.findings]


def limits(result):
    return {limit.code: limit.count for limit in result.not_proved}


def _encoded(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


class Forgery:
    def __init__(self, honest, *, with_text=True, other=None):
        self.honest, self.other = honest, other
        self.files = members_of(honest.with_text if with_text else honest.without_text)
        rows = map(json.loads, self.files["entries.jsonl"].splitlines())
        self.leaves = [json.loads(b64decode(row["leaf"])) for row in rows]
        self.texts = {
            row["index"]: row for row in map(json.loads, self.files.get("texts.jsonl", b"").splitlines())
        }
        # Edits to a leaf's bytes that no object could express, by index.
        self.respelt = {}
        # What the supervisor checks with. One who has kept a checkpoint catches far more, so most have none.
        self.pinned, self.since = honest.first_key, None

    def find(self, kind, *, last=False, **facts):
        found = [
            leaf for leaf in self.leaves if leaf["kind"] == kind and facts.items() <= leaf["facts"].items()
        ]
        return found[-1 if last else 0]

    def text(self, leaf, name):
        return b64decode(self.texts[leaf["index"]]["texts"][name]).decode("utf-8", "surrogatepass")

    def rewrite(self, leaf, name, text, *, seal=True):
        row = self.texts.get(leaf["index"], {"salt": b64encode(bytes(32)), "texts": {}})
        row["texts"][name] = b64encode(seals.exact_bytes(text)).decode()
        if seal:
            leaf["sealed"] |= seals.seal(b64decode(row["salt"]), {name: text})

    def append(self, kind, **facts):
        self.leaves.append(
            self.leaves[-1] | {"index": len(self.leaves), "kind": kind, "facts": facts, "sealed": {}}
        )
        return self.leaves[-1]

    def cut(self, size):
        del self.leaves[size:]
        self.texts = {index: row for index, row in self.texts.items() if index < size}

    def _bytes(self, leaf):
        return self.respelt.get(leaf["index"], bytes)(_encoded(leaf))

    def rechain(self):
        for before, leaf in zip(self.leaves, self.leaves[1:], strict=False):
            leaf["prev"] = leaf_hash(self._bytes(before)).hex()

    def sign(self, key=None, origin=None):
        tree = Frontier(0, b"")
        for leaf in self.leaves:
            tree.add(leaf_hash(self._bytes(leaf)))
        head = TreeHead(origin or self.leaves[-1]["log"], tree.size, tree.root)
        self.files["checkpoint"] = (key or self.honest.keys[-1]).sign(head.text).encode()

    def resign(self, key=None):
        """As a dishonest host would: a sound chain, under the real key."""
        self.rechain()
        self.sign(key)

    def members(self):
        rows = [
            {"index": leaf["index"], "leaf": b64encode(self._bytes(leaf)).decode()} for leaf in self.leaves
        ]
        members = self.files | {"entries.jsonl": b"".join(_encoded(row) + b"\n" for row in rows)}
        if "texts.jsonl" in members:
            members["texts.jsonl"] = b"".join(
                _encoded(self.texts[index]) + b"\n" for index in sorted(self.texts)
            )
        return members

    def verify(self, folder):
        return verified(zipped(folder / "forged.zip", self.members()), self.pinned, self.since)


MUTATORS = []


def mutator(check, *, resign=False, needs_text=False, log="busy"):
    """The function changes a `Forgery`, and returns the index that `check` must name."""

    def register(change):
        change.check, change.resign, change.needs_text, change.log = check, resign, needs_text, log
        MUTATORS.append(change)
        return change

    return register
