"""Keeps generated input from making the service contact anything.

Each value that names an address or a model is pinned before it is sent. Behind that, the service runs in this
process, where a look-up or a connection to anything but the tests' own ports is refused and fails the test.
"""

import json
import socket
from contextlib import contextmanager
from unittest.mock import patch

from gateway.endpoints import MODEL_SETTINGS

SCRIPTED = "scripted:demo"
_ADDRESSES = ("url", "api_base", "image_url", "file_id", "file_data")


def pinned(value, address, name=""):
    """`address` is the tests' own. What was generated becomes its path, or the scripted model's name."""
    if isinstance(value, dict):
        return {key: pinned(member, address, key) for key, member in value.items()}
    if isinstance(value, list):
        return [pinned(member, address, name) for member in value]
    if isinstance(value, bytes):
        try:
            return json.dumps(pinned(json.loads(value), address)).encode()
        except (ValueError, RecursionError):
            return value
    if not isinstance(value, str) or not value:
        return value
    if name in MODEL_SETTINGS and not value.startswith("scripted:"):
        return f"scripted:{value}"
    if name in _ADDRESSES and not value.startswith((f"{address}/", "data:")):
        return f"{address}/{value}"
    return value


@contextmanager
def only_to(*ports):
    """Gives the list of what else was tried. Postgres is reached by libpq, which does not pass through here."""
    tried, allowed = [], [("127.0.0.1", port) for port in ports]

    def guarded(real, place_in):
        def call(*arguments, **options):
            if (place := place_in(arguments)) not in allowed:
                tried.append(place)
                raise ConnectionRefusedError(f"{place} is not the tests' own.")
            return real(*arguments, **options)

        return call

    def on_sockets(name):
        real = getattr(socket.socket, name)
        return patch.object(socket.socket, name, guarded(real, lambda given: given[1][:2]))

    with (
        patch.object(socket, "getaddrinfo", guarded(socket.getaddrinfo, lambda given: given[:2])),
        on_sockets("connect"),
        on_sockets("connect_ex"),
    ):
        yield tried
