"""A lean HTTP client. It shares the processor with what it measures, so it does as little as it can."""

import http.client
from urllib.parse import urlsplit

from ledger.problems import Unavailable


class Client:
    """One connection, kept open."""

    def __init__(self, url: str, key: str, timeout_s: float = 300) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=timeout_s)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def post(self, path: str, body: bytes) -> bytes:
        try:
            self._connection.request("POST", path, body, self._headers)
            response = self._connection.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException) as error:
            self.close()
            raise Unavailable(f"POST {path} got no answer: {type(error).__name__}.") from None
        if response.status >= 300:
            raise Unavailable(f"POST {path} gave {response.status}: {answer[:200]!a}")
        return answer

    def close(self) -> None:
        self._connection.close()
