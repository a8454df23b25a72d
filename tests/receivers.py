"""The far ends of the outbox, on loopback: a firm's endpoint and a mail server."""

import email
import email.policy
import json
import socket
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from ipaddress import ip_network

import standardwebhooks
from aiosmtpd.controller import Controller
from django.test import override_settings

from aaramse.mail import smtp_settings
from ledger.access.scope import across_firms, firm_scope
from ledger.outbox.models import Delivery
from tests.ledger.loopback import serving

LOOPBACK = [ip_network("127.0.0.1/32")]


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    def verified(self, secret):
        return standardwebhooks.Webhook(secret).verify(self.body, self.headers)


class Endpoint:
    """Answers with `status` and `headers`, after calling `meanwhile`."""

    def __init__(self):
        self.url, self.received, self.status, self.headers = "", [], 200, []
        self.meanwhile = lambda: None

    def __call__(self, environ, start_response):
        headers = {k[5:].lower().replace("_", "-"): v for k, v in environ.items() if k.startswith("HTTP_")}
        body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        self.received.append(Received(f"{environ['PATH_INFO']}?{environ['QUERY_STRING']}", headers, body))
        self.meanwhile()
        start_response(f"{self.status} The receiver's own words", list(self.headers))
        return [b"The receiver's own words"]


@contextmanager
def listening():
    """An endpoint, on a network that the operator has allowed."""
    endpoint = Endpoint()
    with serving(endpoint) as url, override_settings(WEBHOOK_PRIVATE_NETWORKS=LOOPBACK):
        endpoint.url = f"{url}/hooks"
        yield endpoint


def abandon_deliveries():
    """Those that earlier tests left waiting. Their receivers have gone, and a real worker would try them."""
    never = datetime(9000, 1, 1, tzinfo=UTC)
    for firm_id, _ in across_firms("aaramse_due_lanes", never):
        with firm_scope(firm_id):
            Delivery.objects.filter(ended_at=None).update(due_at=never)


class Mailbox:
    """`refusals` gives the answer to a recipient, and `answer` the answer to a message."""

    def __init__(self):
        self.messages, self.refusals, self.answer = [], {}, "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.answer


@contextmanager
def unanswered_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def mail_through(port):
    return override_settings(**smtp_settings(f"smtp://127.0.0.1:{port}"))


@contextmanager
def mail_server():
    with unanswered_port() as port:
        mailbox = Mailbox()
    server = Controller(mailbox, hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    try:
        with mail_through(port):
            yield mailbox
    finally:
        server.stop()
