"""Against OpenSSL's timestamp authority, on loopback."""

import subprocess
import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from django.db import connection

from aaramse import environment
from ledger import clock
from ledger.checkpoints import latest_checkpoint
from ledger.models import Timestamp
from ledger.problems import Invalid
from ledger.tasks import stamp_log
from ledger.timestamps import stamp
from tests.ledger.logs import grow
from tests.ledger.loopback import serving

CONFIG = """
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = {digest}
"""


def openssl(folder, words, given=b""):
    return subprocess.run(["openssl", *words.split()], cwd=folder, input=given, capture_output=True)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("authority")
    made = openssl(
        folder,
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tsa.key -out tsa.pem "
        "-subj /CN=tsa.example -addext extendedKeyUsage=critical,timeStamping",
    )
    assert made.returncode == 0, made.stderr
    return folder


class Authority:
    def __init__(self, folder):
        self.folder, self.digest, self.status, self.asked = folder, "sha256", "200 OK", 0
        self.alter = lambda response: response

    def __call__(self, environ, start):
        self.asked += 1
        (self.folder / "tsa.cnf").write_text(CONFIG.format(digest=self.digest))
        (self.folder / "query").write_bytes(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))
        response = self.alter(openssl(self.folder, "ts -reply -config tsa.cnf -queryfile query").stdout)
        start(self.status, [("Content-Type", "application/timestamp-reply")])
        return [response]


@pytest.fixture
def authority(keys, settings):
    with serving(authority := Authority(keys)) as settings.TSA_URL:
        yield authority


def test_a_timestamp_from_the_route_verifies_with_openssl_for_its_checkpoint_only(cast, authority, keys):
    api, size = cast.api(), grow(cast)
    stamp_log(str(cast.firm.id))
    [found] = api.get(f"{cast.url}/log/timestamps").json()["results"]
    assert (found["size"], found["checkpoint"]) == (size, latest_checkpoint(cast.firm).note)
    assert abs(datetime.fromisoformat(found["time"]) - clock.now()) < timedelta(minutes=5)
    (keys / "response.tsr").write_bytes(b64decode(found["response"]))
    for text, code in ((found["checkpoint"], 0), (found["checkpoint"] + " ", 1)):
        (keys / "checkpoint").write_text(text)
        assert (
            openssl(keys, "ts -verify -data checkpoint -in response.tsr -CAfile tsa.pem").returncode == code
        )
    assert api.get(f"{cast.url}/log/timestamps?start={size}").json()["results"] == []


def test_a_log_is_stamped_only_when_it_has_grown_and_the_last_stamp_is_minutes_old(cast, authority):
    first = grow(cast)
    stamp(cast.firm)
    with clock.stopped_at(clock.now() + timedelta(days=1)):
        stamp(cast.firm)
    second = grow(cast)
    stamp(cast.firm)
    assert authority.asked == 1
    with clock.stopped_at(clock.now() + timedelta(minutes=5)):
        stamp(cast.firm)
    assert sorted(row.index + 1 for row in cast.rows(Timestamp)) == [first, second]


def test_nothing_is_stamped_by_default(cast):
    grow(cast)
    stamp(cast.firm)
    assert cast.rows(Timestamp) == []


@pytest.mark.parametrize(
    ("fault", "value", "cause"),
    [
        ("digest", "sha512", "the authority refused"),
        ("status", "500 Server Error", "HTTPError"),
        ("alter", lambda response: b"<html>", "not an RFC 3161 response"),
        ("alter", lambda response: b"", "not an RFC 3161 response"),
        ("alter", lambda response: response[:-9], "not an RFC 3161 response"),
    ],
)
def test_a_failing_authority_is_logged_and_asked_again(
    cast, authority, caplog, monkeypatch, fault, value, cause
):
    grow(cast)
    with monkeypatch.context() as patch:
        patch.setattr(authority, fault, value)
        stamp(cast.firm)
    assert (cast.rows(Timestamp), cause in caplog.text) == ([], True), caplog.text
    stamp(cast.firm)
    assert len(cast.rows(Timestamp)) == 1


def test_a_response_to_another_request_is_not_kept(cast, outsider, authority, caplog):
    grow(cast)
    grow(outsider)
    stamp(outsider.firm)
    [earlier] = outsider.rows(Timestamp)
    authority.alter = lambda _: bytes(earlier.response)
    stamp(cast.firm)
    assert (cast.rows(Timestamp), "another request" in caplog.text) == ([], True)


def test_appending_and_signing_go_on_while_the_authority_hangs(cast, authority):
    asked, answer = threading.Event(), threading.Event()
    authority.alter = lambda response: (asked.set(), answer.wait(30), response)[-1]
    first = grow(cast)
    with ThreadPoolExecutor(1) as pool:
        stamping = pool.submit(lambda: (stamp(cast.firm), connection.close()))
        assert asked.wait(30)
        assert grow(cast) == latest_checkpoint(cast.firm).size
        assert not stamping.done()
        answer.set()
    assert [row.index + 1 for row in cast.rows(Timestamp)] == [first]


@pytest.mark.parametrize("url", ["tsa.example", "file:///tsa", "http://", "http://tsa.example:port"])
def test_a_malformed_address_is_refused_by_name(monkeypatch, url):
    monkeypatch.setenv("AARAMSE_TSA_URL", url)
    with pytest.raises(Invalid, match="AARAMSE_TSA_URL"):
        environment.read_url("AARAMSE_TSA_URL")
