"""The address guard as a pure function, and the one outbound request against servers on loopback."""

import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_network

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.test import override_settings

from ledger.outbox import outbound
from ledger.outbox.addresses import NOT_ENCRYPTED, NOT_PUBLIC, checked_url, objection
from ledger.problems import Invalid
from tests.receivers import LOOPBACK, listening, unanswered_port

OFFICE = [ip_network("10.2.0.0/16"), ip_network("fd00:2::/64")]
NOT_PUBLIC_ADDRESSES = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.3.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 100.100.100.200
    192.0.0.192 168.63.129.16 198.18.0.1 203.0.113.7 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00:ec2::254 ff0e::1 2001:db8::1
    ::ffff:127.0.0.1 ::ffff:169.254.169.254 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC_ADDRESSES.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert objection(address, "https", OFFICE) == NOT_PUBLIC


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:2800::1", "64:ff9b::5db8:d822"])
def test_a_public_address_needs_https(address):
    assert (objection(address, "https", []), objection(address, "http", OFFICE)) == ("", NOT_ENCRYPTED)


@pytest.mark.parametrize("address", ["10.2.3.4", "::ffff:10.2.3.4", "fd00:2::9"])
def test_a_private_address_needs_the_operators_leave(address):
    assert (objection(address, "http", OFFICE), objection(address, "https", [])) == ("", NOT_PUBLIC)


@pytest.mark.parametrize(
    ("url", "says"),
    [
        (" ", "Give the"),
        (f"https://bank.example/{'x' * 2000}", "at most"),
        ("bank.example/hooks", "must be https"),
        ("ftp://bank.example", "must be https"),
        ("https:///hooks", "must be https"),
        ("https://bank..example", "must be https"),
        ("https://bank.example:99999", "must be https"),
        ("https://[::1", "must be https"),
        ("https://bank.example/a b", "must be encoded"),
        ("https://bank.example/a\r\nb", "must be encoded"),
        ("https://bänk.example", "must be encoded"),
        ("https://me:secret@bank.example", "no user name"),
        ("http://bank.example", "Use https"),
        ("https://10.2.3.4/hooks", "not a public"),
        ("https://[::1]:8443", "not a public"),
    ],
)
def test_a_bad_url_is_refused_with_its_cause(url, says):
    with pytest.raises(Invalid, match=says):
        checked_url(url, [])


def test_a_good_url_is_kept_as_given():
    assert checked_url(" https://bank.example:8443/a?b=C\n", []) == "https://bank.example:8443/a?b=C"
    assert checked_url("http://crm.internal/hooks", OFFICE) == "http://crm.internal/hooks"


def post(url):
    return outbound.post(url, b"{}", {})


def test_a_name_is_judged_by_its_address_and_looked_up_once(monkeypatch):
    real, names = socket.getaddrinfo, []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *a, **k: names.append(host) or real(host, *a, **k)
    )
    with listening() as endpoint:
        url = endpoint.url.replace("127.0.0.1", "localhost")
        with override_settings(WEBHOOK_PRIVATE_NETWORKS=[]):
            assert (post(url).error, endpoint.received) == (NOT_PUBLIC, [])
        names.clear()
        assert post(url).status == 200
    assert names.count("localhost") == 1
    assert endpoint.received[0].headers["host"] == url.split("/")[2]


def test_a_redirect_is_not_followed_and_no_proxy_is_used(monkeypatch):
    with listening() as endpoint, listening() as other:
        endpoint.status, endpoint.headers = 307, [("Location", other.url)]
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        outcome = post(endpoint.url)
    assert (outcome.status, "not followed" in outcome.error, other.received) == (307, True, [])


@contextmanager
def answering(answer, tls=None):
    """Takes one request, and calls `answer` with its socket and an event that is set when the test is over."""
    over = threading.Event()

    def serve(server):
        with (
            suppress(OSError),
            server.accept()[0] as plain,
            tls.wrap_socket(plain, server_side=True) if tls else plain as link,
        ):
            request = b""
            while not request.endswith(b"{}") and (more := link.recv(4096)):
                request += more
            answer(link, over)

    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        override_settings(WEBHOOK_PRIVATE_NETWORKS=LOOPBACK),
    ):
        threading.Thread(target=serve, args=[server], daemon=True).start()
        try:
            yield server.getsockname()[1]
        finally:
            over.set()


def endless_body(link, over):
    link.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 999999999999\r\n\r\n")
    while not over.is_set():
        link.sendall(b"x" * 4096)


def trickle(link, over):
    link.sendall(b"HTTP/1.1 2")
    while not over.wait(0.02):
        link.sendall(b"0")


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (endless_body, ""),
        (lambda link, over: None, "The endpoint closed the connection without answering."),
        (lambda link, over: link.sendall(b"220 mail ready\r\n"), "The endpoint's answer was not valid HTTP."),
    ],
)
def test_an_odd_answer_is_put_in_plain_words(answer, error):
    with answering(answer) as port:
        assert post(f"http://127.0.0.1:{port}").error == error


@pytest.mark.parametrize("answer", [trickle, lambda link, over: over.wait()])
def test_a_silent_or_trickling_endpoint_is_cut_off(answer, monkeypatch):
    monkeypatch.setattr(outbound, "TIMEOUT_S", 0.2)
    with answering(answer) as port:
        assert post(f"http://127.0.0.1:{port}").error == "The endpoint did not answer in time."


def test_a_refused_connection_is_worth_another_try():
    with unanswered_port() as port, override_settings(WEBHOOK_PRIVATE_NETWORKS=LOOPBACK):
        outcome = post(f"http://127.0.0.1:{port}")
    assert (outcome.error, outcome.final) == ("The endpoint refused the connection.", False)


@pytest.mark.parametrize(
    ("name", "trusted", "accepted"),
    [("localhost", True, True), ("localhost", False, False), ("other", True, False)],
)
def test_https_checks_the_certificate_against_the_name(tmp_path, monkeypatch, name, trusted, accepted):
    key, now, pem = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), serialization.Encoding.PEM
    subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "server.pem").write_bytes(certificate.public_bytes(pem) + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(file))

    with answering(lambda link, over: link.sendall(b"HTTP/1.1 204 No Content\r\n\r\n"), tls) as port:
        outcome = post(f"https://localhost:{port}")
    assert (outcome.status, "certificate" in outcome.error) == ((204, False) if accepted else (None, True))
