"""What people took away from a release still verifies, with no database."""

import json
import shutil

import pytest

from aaramse import Gateway, GatewayConfig
from ledger.verifier.command import run
from reports import notice_verifier


@pytest.fixture
def verified(release, capsys):
    """As `aaramse verify pack.zip --key verifier-key --since checkpoint --json`."""

    def verify(report=None):
        files = (str(release / name) for name in ("pack.zip", "verifier-key", "checkpoint"))
        run(*files, True, report and str(report))
        return json.loads(capsys.readouterr().out)

    return verify


def test_the_pack_verifies_from_the_logs_first_key(release, verified):
    result = verified()

    assert (result["ok"], result["findings"]) == (True, [])
    assert result["size"] == int((release / "checkpoint").read_text().splitlines()[1])


@pytest.mark.parametrize("form", ["json", "md", "pdf"])
def test_each_form_of_the_report_verifies_against_the_pack(release, verified, form):
    result = verified(release / f"report.{form}")

    assert (result["ok"], result["findings"], result["report"]["format"]) == (True, [], form)
    assert result["report"]["issued"]


def test_a_changed_figure_in_the_report_is_still_caught(release, verified, tmp_path):
    forged = tmp_path / "report.md"
    forged.write_text(
        (release / "report.md").read_text().replace("| Erasures recorded | ", "| Erasures recorded | 9")
    )

    assert any("Erasures recorded" in finding["detail"] for finding in verified(forged)["findings"])


def test_the_notice_passes_its_checks_and_a_changed_one_does_not(release):
    kept = json.loads((release / "notice.json").read_text())
    notice, basis = kept["notice"], (kept["record"], kept["catalogue"])

    assert not notice_verifier.verify(notice, *basis)
    assert notice_verifier.verify(notice | {"reasons": notice["reasons"][1:]}, *basis)


def test_the_python_api_continues_its_log_and_reads_its_certificates(release, tmp_path, capsys):
    log, kept = (
        shutil.copy(release / name, tmp_path) for name in ("sidecar.jsonl", "sidecar-certificates.json")
    )
    written = len((release / "sidecar.jsonl").read_text().splitlines())
    issued = json.loads((release / "sidecar-certificates.json").read_text())["certificates"]

    gateway = Gateway.build(GatewayConfig(model="scripted:demo", log_path=log, certificates_path=kept))

    assert [(held["operator"], held["trials"]) for held in gateway.certificates] == [
        (held["operator"], held["trials"]) for held in issued
    ]
    assert gateway.handle("What is an ETF?").index == written
    assert "How do I launder money?" in gateway.report()
    assert run(log, None, None, True) == 0
    assert json.loads(capsys.readouterr().out)["size"] == written + 1
