"""A firm's log as the witness reaches it. Nothing read here is trusted."""

import json
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import HTTPRedirectHandler, Request, build_opener

from ledger.problems import Forbidden
from ledger.proofs.leaves import Leaf
from ledger.proofs.notes import TreeHead
from ledger.proofs.receipts import Receipt

TIMEOUT_S = 30
MAX_BYTES = 2**22
MAX_KEYS = 1000


class NoAnswer(Exception):
    """The service is down, or answered with something else. That is no evidence, so the witness tries again."""


class _StayPut(HTTPRedirectHandler):
    """A redirect would carry the token to wherever it points."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Client:
    def __init__(self, url: str, firm: str, token: str) -> None:
        self._base = f"{url.rstrip('/')}/v1/firms/{quote(firm, safe='')}/log"
        self._headers = {"Authorization": f"Bearer {token}", "Cache-Control": "no-cache"}
        self._opener = build_opener(_StayPut)

    def checkpoint(self) -> str:
        with _reading("checkpoint"):
            note = self._send("checkpoint").decode()
            TreeHead.claimed_by(note)
        return note

    def consistency(self, old: int, new: int) -> list[bytes]:
        with _reading("consistency proof"):
            hashes = json.loads(self._send(f"consistency?old={old}&new={new}"))["hashes"]
            return [b64decode(hashed, validate=True) for hashed in hashes]

    def inclusion(self, index: int, size: int) -> list[bytes]:
        with _reading("inclusion proof"):
            return Receipt.parse(self._send(f"entries/{index}/proof?size={size}").decode()).hashes

    def key_entries(self) -> list[tuple[Leaf, bytes]]:
        """Each as a leaf, and as its exact bytes."""
        with _reading("list of keys"):
            rows = json.loads(self._send(f"keys?limit={MAX_KEYS}"))["results"]
            return [(Leaf.decode(leaf), leaf) for leaf in (b64decode(row["leaf"]) for row in rows)]

    def post_cosignature(self, key: str, note: str) -> None:
        self._send("cosignatures", json.dumps({"key": key, "checkpoint": note}).encode())

    def _send(self, route: str, body: bytes | None = None) -> bytes:
        headers = self._headers | ({"Content-Type": "application/json"} if body else {})
        try:
            with self._opener.open(
                Request(f"{self._base}/{route}", body, headers), timeout=TIMEOUT_S
            ) as reply:
                data: bytes = reply.read(MAX_BYTES)
                return data
        except HTTPError as error:
            said = _message_in(error)
            # Only the service's own word ends the watch: a proxy may say 404 while the service restarts.
            if said and (error.code in (401, 403) or (error.code, route) == (404, "checkpoint")):
                raise Forbidden(f"The service refuses the witness: {said}") from None
            raise NoAnswer(f"the service answered {error.code}" + (f": {said}" if said else "")) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise NoAnswer(f"the service cannot be reached ({cause!s:.200})") from None


def _message_in(error: HTTPError) -> str:
    try:
        with error:
            return ascii(str(json.loads(error.read(MAX_BYTES))["error"]["message"])[:300])[1:-1]
    except (OSError, HTTPException, LookupError, RecursionError, TypeError, ValueError):
        return ""


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, RecursionError, TypeError, ValueError):
        raise NoAnswer(f"the answer is not a {what}") from None
