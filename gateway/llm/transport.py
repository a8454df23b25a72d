"""The HTTP transport under LiteLLM.

Its own would queue the 101st waiting turn, and would apply a timeout to each read, so that a provider which
sends a byte now and then could hold a turn for ever.
"""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import httpx
import litellm
from litellm.llms.custom_httpx.http_handler import get_ssl_configuration


def install() -> None:
    litellm.sync_transport = transport = _Transport()
    litellm.client_session = httpx.Client(transport=transport)


class _Transport(httpx.BaseTransport):
    def __init__(self) -> None:
        # A client, not a bare transport, because only a client follows the environment's proxy settings.
        self._client = httpx.Client(
            verify=get_ssl_configuration(),
            cert=os.environ.get("SSL_CERTIFICATE"),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=64),
        )

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        ends_at = time.monotonic() + (request.extensions["timeout"]["read"] or threading.TIMEOUT_MAX / 2)
        response = self._client.send(request, stream=True)
        body = _BoundedBody(response, ends_at - time.monotonic())
        return httpx.Response(response.status_code, headers=response.headers, stream=body)


class _BoundedBody(httpx.SyncByteStream):
    def __init__(self, response: httpx.Response, seconds: float) -> None:
        self._response = response
        self._is_late = False
        self._timer = threading.Timer(seconds, self._hang_up)
        self._timer.daemon = True
        self._timer.start()

    def _hang_up(self) -> None:
        self._is_late = True
        with suppress(OSError):
            self._response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)

    def __iter__(self) -> Iterator[bytes]:
        assert isinstance(self._response.stream, httpx.SyncByteStream)
        try:
            yield from self._response.stream
        except httpx.TransportError:
            if not self._is_late:
                raise
        finally:
            # From here the connection may be serving another call.
            self._timer.cancel()
        if self._is_late:
            raise httpx.ReadTimeout("The reply did not end in time.")

    def close(self) -> None:
        self._timer.cancel()
        self._response.close()
