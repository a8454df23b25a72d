import sys
import traceback
from collections import Counter
from dataclasses import dataclass, field
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.core.mail.utils import DNS_NAME
from django.core.signals import got_request_exception
from django.core.wsgi import get_wsgi_application

from tests.fuzz.confinement import only_to
from tests.fuzz.effort import SEED
from tests.ledger.loopback import serving

_COUNTS = Counter()


@pytest.fixture
def count():
    """Adds one to a total that the long form prints."""
    return lambda name: _COUNTS.update([name])


def pytest_terminal_summary(terminalreporter):
    for name, total in sorted(_COUNTS.items()) if SEED else ():
        terminalreporter.write_line(f"{name}: {total:,}")


@dataclass
class Running:
    url: str
    # Where its webhooks go.
    endpoint: object
    # The tracebacks of its 500s.
    crashes: list = field(default_factory=list)

    @property
    def own_address(self):
        return self.endpoint.url.removesuffix("/hooks")


@pytest.fixture(scope="module")
def running(database):
    """The service on loopback, in this process and with no worker: a test runs the jobs that it causes."""
    from tests.receivers import listening, mail_server

    with (
        serving(get_wsgi_application()) as url,
        listening() as endpoint,
        mail_server(),
        patch.object(DNS_NAME, "_fqdn", "localhost", create=True),
    ):
        running = Running(url, endpoint)

        def note(**_):
            running.crashes.append("".join(traceback.format_exception(sys.exception(), limit=-8))[-2500:])

        got_request_exception.connect(note)
        with only_to(urlsplit(url).port, urlsplit(endpoint.url).port, settings.EMAIL_PORT) as tried:
            yield running
        got_request_exception.disconnect(note)
    assert tried == []


@pytest.fixture(scope="function" if SEED else "module")
def firm(running):
    """In the long form each test has its own, so that one can be run again alone."""
    from tests.fuzz.firm import Stocked

    with Stocked(running.endpoint).signed() as firm:
        yield firm
        firm.drop_work()
        firm.check_unharmed()
