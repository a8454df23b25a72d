"""A machine without the signer's keys, on a database that several machines share."""

import json
import threading

import pytest
from django.db import connection

from ledger import signer, signer_seat
from ledger.access.authorise import OPERATOR
from ledger.checkpoints import head_of
from ledger.verification import verify
from reports import issuing
from tests.commands import in_process
from tests.reports.untypeset import without_pdf
from tests.service import eventually


@pytest.fixture
def keyless(cast, settings, tmp_path, monkeypatch):
    """Gives the folder that has the keys. Other tests' logs are kept out of sight, or they too would be refused."""
    signer.sign(cast.firm)
    keys, settings.SIGNER_DIR, settings.PRIVATE_CLUSTER = settings.SIGNER_DIR, tmp_path, False
    monkeypatch.setattr(signer_seat, "across_firms", lambda _: [(cast.firm.id,)])
    return keys


def test_a_signer_without_keys_raises_the_alarm_once_no_other_comes(cast, keyless, settings, monkeypatch):
    monkeypatch.setattr(signer_seat, "LOST_AFTER_S", 0)
    stop = threading.Event()
    thread = threading.Thread(target=lambda: (signer_seat.run(stop), connection.close()))
    thread.start()
    try:
        eventually(lambda: head_of(cast.firm).signer_refusal)
    finally:
        stop.set()
        thread.join()
    assert [finding.check for finding in verify(cast.firm).findings] == ["signer"]

    settings.SIGNER_DIR = keyless
    signer.sign(cast.firm)
    assert verify(cast.firm).ok


def test_with_no_signer_the_log_is_still_checked_but_the_command_fails(cast, keyless):
    ran = in_process("log", "check", cast.slug, "--json")

    assert (ran.returncode, json.loads(ran.stdout)["ok"], "No signer is running" in ran.stderr) == (
        1,
        True,
        True,
    )
    assert head_of(cast.firm).signer_refusal == ""


@pytest.mark.parametrize("runs_elsewhere", [False, True])
def test_a_refused_log_is_checked_and_reported_on_from_any_machine(
    cast, keyless, monkeypatch, runs_elsewhere
):
    signer.sign(cast.firm)
    monkeypatch.setattr(signer_seat, "_is_taken", lambda: runs_elsewhere)

    ran = in_process("log", "check", cast.slug, "--json")
    with without_pdf():
        report, _ = issuing.issue_now(cast.firm, OPERATOR, None, None)

    assert (ran.returncode, [found["check"] for found in json.loads(ran.stdout)["findings"]]) == (
        1,
        ["signer"],
    )
    assert (report.status, report.verified) == ("issued", False)
