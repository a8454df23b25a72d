"""What lives outside the database: the signer's files, and the secret key if the data folder holds it. No Django."""

import fcntl
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from aaramse import environment
from ledger.problems import Invalid
from ledger.proofs.files import write_durably

_FORMAT = "aaramse-keys/1"
_SIGNER_FILE = re.compile(r"[0-9a-f-]{36}\.(json|next)")


@dataclass(frozen=True, repr=False)
class Keys:
    # The text of each of the signer's files, by its name.
    signer: dict[str, str] = field(default_factory=dict)
    secret_key: str = ""

    @property
    def firm_ids(self) -> set[str]:
        return {name.removesuffix(".json") for name in self.signer if name.endswith(".json")}

    @property
    def packed(self) -> bytes:
        return json.dumps({"format": _FORMAT, **asdict(self)}, indent=1).encode()

    @classmethod
    def read(cls, path: Path) -> "Keys":
        try:
            fields = json.loads(path.read_bytes())
            is_ours = fields.pop("format") == _FORMAT
            keys = cls(**fields)
            texts = keys.secret_key, *keys.signer.values()
            if is_ours and all(map(_SIGNER_FILE.fullmatch, keys.signer)) and all(t.isascii() for t in texts):
                return keys
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            pass
        raise Invalid(f"{path} is not a file that `aaramse backup --keys` wrote.")


def held_firm_ids() -> set[str]:
    return {path.stem for path in environment.signer_dir().glob("*.json")}


def gather() -> Keys:
    folder, files = environment.signer_dir(), {}
    for firm_id in sorted(held_firm_ids()):
        # The signer's own lock, so that no key is caught as it passes from one file to the other.
        with (folder / f"{firm_id}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for path in folder.glob(f"{firm_id}.*"):
                if _SIGNER_FILE.fullmatch(path.name):
                    files[path.name] = path.read_text("ascii", "ignore")
    if not files:
        raise Invalid(f"{folder} holds no signing key. Back up the keys where the signer runs.")
    return Keys(files, "" if environment.read("AARAMSE_SECRET_KEY") else _stored_secret_key())


def install_secret_key(keys: Keys) -> None:
    if not keys.secret_key or environment.read("AARAMSE_SECRET_KEY"):
        return
    path = environment.make_data_dir() / environment.SECRET_KEY_FILE
    if _stored_secret_key() not in ("", keys.secret_key):
        raise Invalid(f"{path} is not the backup's secret key. Move it aside, or restore into a new folder.")
    write_durably(path, keys.secret_key)


def _stored_secret_key() -> str:
    path = environment.data_dir() / environment.SECRET_KEY_FILE
    return path.read_text().strip() if path.exists() else ""
