import socket

import pytest
from aiosmtpd.controller import Controller
from django.core.mail import send_mail

from aaramse.mail import smtp_settings
from ledger.problems import Invalid


def test_mail_reaches_the_server_that_the_url_names(settings):
    received = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(envelope.rcpt_tos)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Inbox(), hostname="127.0.0.1", port=port, ready_timeout=60)
    server.start()
    try:
        for name, value in smtp_settings(f"smtp://127.0.0.1:{port}").items():
            setattr(settings, name, value)
        send_mail("Subject", "Body", None, ["admin@firm.example"])
    finally:
        server.stop()

    assert received == [["admin@firm.example"]]


def test_the_scheme_chooses_the_port_and_tls_and_a_password_may_be_escaped():
    found = smtp_settings("smtp+starttls://me%40firm.example:p%2Fw@mail.example")

    assert [found[f"EMAIL_{name}"] for name in ("PORT", "USE_TLS", "HOST_USER", "HOST_PASSWORD")] == [
        587,
        True,
        "me@firm.example",
        "p/w",
    ]


@pytest.mark.parametrize(
    "url", ["mail.example", "http://mail.example:25", "smtp://", "smtp://mail.example:x"]
)
def test_a_bad_url_names_its_variable(url):
    with pytest.raises(Invalid, match="AARAMSE_SMTP_URL"):
        smtp_settings(url)
