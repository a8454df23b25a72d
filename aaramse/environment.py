"""What the service reads from its environment and its data folder. No Django."""

import fcntl
import hmac
import os
import re
import secrets
import sys
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import urlsplit

from gateway.provider_keys import is_provider_key
from ledger.problems import Invalid

# How a command hands its database to Django's settings, and to the processes that it starts.
CONNINFO = "AARAMSE_CONNINFO"
DEFAULT_ADDRESS = "http://127.0.0.1:8080"
SECRET_KEY_FILE = "secret-key"


def read(name: str, default: str = "") -> str:
    """NAME, or the contents of the file that NAME_FILE names."""
    if path := os.environ.get(f"{name}_FILE"):
        try:
            return Path(path).read_text().strip()
        except OSError as error:
            raise Invalid(f"{name}_FILE: cannot read {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise Invalid(f"{name}_FILE: {path} is not text.") from None
    return os.environ.get(name, "").strip() or default


def load_provider_keys() -> list[Invalid]:
    """LiteLLM reads only the environment, so each key that is given as NAME_FILE is put there.

    It gives back what it could not read, and does not raise: such a variable may be another program's.
    """
    faults = []
    for name in [name.removesuffix("_FILE") for name in os.environ if name.endswith("_FILE")]:
        try:
            if is_provider_key(name) and (key := read(name)):
                os.environ[name] = key
        except Invalid as fault:
            faults.append(fault)
    return faults


def read_number(name: str, default: int) -> int:
    value = read(name, str(default))
    if not value.isdecimal() or len(value) > 18 or int(value) < 1:
        raise Invalid(f"{name} must be a whole number above 0, not {value!a:.60}.")
    return int(value)


def read_choice(name: str, *choices: str) -> str:
    """The first is the default."""
    if (value := read(name) or choices[0]) not in choices:
        raise Invalid(f"{name} must be {' or '.join(choices)}, not {value!a}.")
    return value


def read_switch(name: str) -> bool:
    return read_choice(name, "0", "1") == "1"


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        plain = url.isascii() and url.isprintable() and " " not in url and parts.username is None
        return plain and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def read_url(name: str) -> str:
    if (url := read(name)) and not is_http_url(url):
        raise Invalid(f"{name} must be an http or https address, with no user name in it.")
    return url


def read_networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(network) for network in read(name).replace(",", " ").split()]
    except ValueError as error:
        raise Invalid(
            f"{name} must list addresses or networks, such as 10.2.0.0/16: {error!s:.200}."
        ) from None


def read_endpoints(name: str, default: str) -> list[tuple[str, str, str]]:
    """Items of the form [FIRM:]PROVIDER[=URL], as (firm, provider, address)."""
    found: list[tuple[str, str, str]] = []
    for item in read(name, default).replace(",", " ").split():
        match = re.fullmatch(r"(?:([a-z0-9_-]+):)?([a-z0-9_-]+)(?:=(.+))?", item)
        if not match or (match[3] and not is_http_url(match[3])):
            raise Invalid(
                f"{name} must list items such as openai or hosted_vllm=http://10.0.0.5:8000/v1, "
                f"with no user name in an address. Item {len(found) + 1} is not one."
            )
        found.append((match[1] or "", match[2], match[3] or ""))
    return found


def is_root() -> bool:
    return os.geteuid() == 0


def data_dir(name: str = "aaramse") -> Path:
    if chosen := read("AARAMSE_DATA_DIR"):
        return Path(chosen).expanduser().resolve()
    if is_root():
        # Postgres will not run as root, and no other user may enter root's home.
        return Path("/var/lib") / name
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / name
    return Path(read("XDG_DATA_HOME") or Path.home() / ".local" / "share") / name


def signer_dir() -> Path:
    return Path(read("AARAMSE_SIGNER_DIR") or data_dir() / "signer")


def database_url() -> str:
    """Empty for the private cluster. A secret that failed to arrive must not give each machine a ledger of its own."""
    if not (url := read("DATABASE_URL")) and (path := os.environ.get("DATABASE_URL_FILE")):
        raise Invalid(f"DATABASE_URL_FILE: {path} is empty.")
    return url


def make_data_dir() -> Path:
    folder = data_dir()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"The data folder {folder} cannot be made: {error.strerror}.") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Invalid(f"The data folder {folder} is not writable by this user.")
    # Mail holds links that set passwords, and others may be able to pass through the data folder.
    (folder / "mail").mkdir(mode=0o700, exist_ok=True)
    return folder


def secret_key() -> str:
    """Made on first use. Several machines that share a database must share it, by AARAMSE_SECRET_KEY."""
    if given := read("AARAMSE_SECRET_KEY"):
        return given
    with os.fdopen(os.open(make_data_dir() / SECRET_KEY_FILE, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (key := file.read().strip()):
            file.write(key := secrets.token_urlsafe(48))
            file.flush()
            os.fsync(file.fileno())
    return key


def secret_mark() -> str:
    """Tells one secret key from another, and gives nothing of it away."""
    return hmac.digest(secret_key().encode(), b"mark", "sha256").hex()[:16]


def address() -> str:
    """Where people reach the service, for links: as configured, else where `serve` last listened."""
    noted = data_dir() / "address"
    return read("AARAMSE_BASE_URL", noted.read_text() if noted.exists() else DEFAULT_ADDRESS).rstrip("/")
