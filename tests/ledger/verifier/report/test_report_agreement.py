"""No honest report fails: the two implementations agree on whatever a log holds."""

import json
import os
import re

import pytest

from ledger.verifier import Result
from ledger.verifier.report.files import read_report
from ledger.verifier.report.form import fill
from ledger.verifier.report.pages import check_pages
from ledger.verifier.report.sections import SECTIONS
from tests.ledger.verifier.forgery import Forgery, failures, limits
from tests.ledger.verifier.report.generated import SCRIPTS, Generated

# Set it higher for a longer search.
LOGS = int(os.environ.get("AARAMSE_TEST_LOGS", 100))
LEAKS = range(10**15, 10**15 + 500)


def test_the_product_and_the_verifier_agree_on_generated_logs():
    for seed in range(LOGS):
        log = Generated(seed)
        files = log.files("json", "md")
        assert log.check(files, with_text=seed % 5 > 0).findings == [], f"seed {seed}"
        said, read = (read_report(files[form]).claim for form in ("json", "md"))
        assert (read.period, read.size, read.faults) == (said.period, said.size, said.faults), f"seed {seed}"


@pytest.fixture(scope="module", params=range(LOGS // 100))
def typeset(request):
    """Turns in many scripts, and more leaks than a page can name."""
    log = Generated(request.param, SCRIPTS)
    log.start = log.to = None
    for _ in range(12):
        log.write("turn")
    for turn in LEAKS:
        log.write("sample.reviewed", turn=turn, decision="repaired", verdict="leak")
    return log, log.files("json", "md", "pdf")


def test_a_pdf_of_any_script_passes_and_says_how_many_lines_it_passed_over(typeset):
    log, files = typeset
    result = log.check(files)
    assert result.findings == []
    assert limits(result)["report_lines"] > 0


def test_a_list_of_leaks_may_run_over_a_page_but_not_lose_one(typeset):
    report = read_report(typeset[1]["pdf"])
    lines, result = fill(report.json, report.claim.zone), Result("report")
    naming = [page for page in report.pdf.pages if str(LEAKS[0])[:-3] in "".join(page)]
    assert len(naming) > 1
    naming[-1][:] = [re.sub(rf"{str(LEAKS[0])[:-3]}\d+,", "", run, count=1) for run in naming[-1]]
    check_pages(result, report.pdf, lines)
    [finding], [number] = result.findings, [n for n, line in enumerate(lines, 1) if "leaks at" in line.text]
    assert f"line {number} of" in finding.detail


@pytest.mark.parametrize("form", ["json", "md", "pdf"])
def test_an_honest_report_passes_against_any_later_pack(history, checked, form):
    body, report = history.files[form], json.loads(history.files["json"])
    listed = [item for items in report.values() if isinstance(items, list) for item in items]
    quoted = sum(len(item["excerpts"]) for item in listed if not item["erased"])
    packs = {history.packs.with_text: None, history.later_pack: 2, history.packs.without_text: quoted}
    for pack, not_checkable in packs.items():
        result = checked(body, pack)
        assert result.findings == []
        assert limits(result).get("report_not_checkable") == not_checkable
        assert not limits(result).keys() & {"report_not_issued", "report_lines", "report_resaved"}


def test_an_earlier_report_and_a_running_one_pass(history, checked):
    assert failures(checked(history.march["md"])) == []
    result = checked(history.running)
    assert (failures(result), "report_not_issued" in limits(result)) == ([], True)


def test_the_history_holds_what_the_sections_count(history):
    kinds = {leaf["kind"] for leaf in Forgery(history.packs).leaves}
    counted = {kind for section in SECTIONS for kind in section.kinds}
    assert {
        kind for kind in counted - kinds if kind.startswith(("case", "sample", "finding", "action"))
    } == set()
    assert kinds >= {"reply.delivered", "reply.failed", "case.reopened", "import", "weather.noted"}
    report = json.loads(history.files["json"])
    assert all(items for items in report.values() if isinstance(items, list))
    figures = report["figures"]
    assert all(figures["oversight"].values())
    assert all(figures["policy"].values())
    assert [name for name, value in figures["notices"].items() if not value] == ["failed", "voided"]
    assert all(figures["completeness"]["sources"].values())
    assert all(value for name, value in figures["cases"].items() if name != "missing")
    assert [run["state"] for run in figures["certificates"]["runs"]] == ["current", "replaced"]
