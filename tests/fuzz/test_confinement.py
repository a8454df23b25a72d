import json
import socket

import pytest

from gateway.llm.specs import is_scripted
from tests.fuzz.confinement import only_to, pinned
from tests.fuzz.mutation import ODD_TEXTS
from tests.receivers import unanswered_port

OWN = "http://127.0.0.1:1"


@pytest.mark.parametrize("as_bytes", [False, True])
def test_every_address_and_model_is_pinned_however_deep(as_bytes):
    for text in filter(None, ODD_TEXTS):
        body = {"a": [{"url": text, "api_base": [text], "rewriter_model": text, "query": text}]}
        sent = pinned(json.dumps(body).encode("utf-16") if as_bytes else body, OWN)
        [found] = (json.loads(sent) if as_bytes else sent)["a"]
        assert [found["url"]] == found["api_base"] == [f"{OWN}/{text}"]
        assert is_scripted(found["rewriter_model"])
        assert found["query"] == text


def test_a_port_that_was_not_named_is_refused_and_noted():
    with unanswered_port() as port, only_to() as tried, socket.socket() as link:
        with pytest.raises(ConnectionRefusedError, match="not the tests' own"):
            link.connect(("127.0.0.1", port))
        with pytest.raises(ConnectionRefusedError, match="not the tests' own"):
            socket.getaddrinfo("127.0.0.1", port)
    assert tried == [("127.0.0.1", port)] * 2
