"""The witness's state folder: its own key, each checkpoint that it accepted, and any evidence."""

import fcntl
import hashlib
import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ledger.problems import Conflict, Invalid
from ledger.proofs.files import write_durably
from ledger.proofs.notes import SigningKey, TreeHead, VerifierKey


@dataclass(frozen=True)
class State:
    firm: str
    # From the one that the supervisor pinned to the one in force.
    keys: list[str]
    checkpoint: str = ""
    # Whether the service has taken the cosignature on `checkpoint`.
    posted: bool = False

    @property
    def head(self) -> TreeHead | None:
        return TreeHead.claimed_by(self.checkpoint) if self.checkpoint else None


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def load(self) -> State | None:
        with self._reading("state.json") as path:
            if not path.exists():
                return None
            state = State(**json.loads(path.read_bytes()))
            _ = state.head, [VerifierKey.parse(key) for key in (state.keys[-1], *state.keys)]
        return state

    def save(self, state: State) -> None:
        write_durably(self._path / "state.json", json.dumps(asdict(state), indent=2))

    def key(self) -> SigningKey:
        """Made on first use."""
        with self._reading("key.json") as path:
            if not path.exists():
                made = {"name": f"aaramse-witness/{secrets.token_hex(8)}", "seed": secrets.token_hex(32)}
                write_durably(path, json.dumps(made))
            stored = json.loads(path.read_bytes())
            key = SigningKey(stored["name"], bytes.fromhex(stored["seed"]))
            _ = str(key.verifier)
        return key

    def keep(self, note: str) -> None:
        (kept := self._path / "checkpoints").mkdir(exist_ok=True)
        write_durably(kept / f"{TreeHead.claimed_by(note).size:012}.checkpoint", note)

    def keep_evidence(self, evidence: Mapping[str, object]) -> Path:
        """Named for the checkpoint that is contradicted, and never written over: one conflict makes one file."""
        name = hashlib.sha256(f"{evidence['kind']}\n{evidence['held']}".encode()).hexdigest()[:16]
        if not (path := self._path / f"evidence-{name}.json").exists():
            write_durably(path, json.dumps(evidence, indent=2) + "\n")
        return path

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        """Starting afresh would forget what the log has promised, so damage stops the witness."""
        try:
            yield self._path / name
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Invalid(f"{self._path / name} is damaged. Restore it, or use a new state folder.") from None


@contextmanager
def opened(path: Path) -> Iterator[Folder]:
    """For one witness at a time: of two, the slower could put an older checkpoint back."""
    with ExitStack() as stack:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context((path / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield Folder(path)
        except BlockingIOError:
            raise Conflict(f"Another witness is using {path}.") from None
        except OSError as error:
            raise Invalid(f"The state folder {path} cannot be used: {error.strerror}.") from None
