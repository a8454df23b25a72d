"""The scorecard, its figures and the command. Only the last test needs the data set."""

import json
import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from aaramse.cli import cli
from ledger.problems import Invalid
from reports.notice_evaluation import fairness, metrics, mutators, run, scorecard
from reports.notice_evaluation.challenger import boosted
from reports.notice_evaluation.loans import ATTRIBUTES, Loan, read_loans
from reports.notice_evaluation.records import declines, reference_catalogue
from reports.notice_verifier import checks


def made_up(size):
    """The checking account tells the outcome, and those under 25 rent."""
    draw = random.Random(1)
    for _ in range(size):
        fields = {name: draw.choice(codes or range(1, 70)) for name, codes in ATTRIBUTES.items()}
        fields |= {"age": draw.choice((22, 40)), "status_and_sex": "A93", "foreign_worker": "A201"}
        fields["housing"] = "A152" if fields["age"] == 22 else "A153"
        bad = draw.random() < (0.9 if fields["checking_account"] == "A11" else 0.05)
        yield Loan({name: str(value) for name, value in fields.items()}, bad)


LOANS = list(made_up(260))
SAMPLE = scorecard.sample_of(LOANS)
LINES = [" ".join([*loan.fields.values(), "2" if loan.bad else "1"]) for loan in LOANS[:80]]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "german.data"
    path.write_text("\n".join(LINES) + "\n")
    return path


@pytest.fixture
def command(monkeypatch):
    """One seed, and a calibration gate that 80 rows can meet."""
    monkeypatch.setattr(run, "SEEDS", (0,))
    monkeypatch.setitem(run.LIMITS, "calibration_error", 0.5)
    return lambda path, *more: CliRunner().invoke(cli, ["evaluate", "notices", "--data", str(path), *more])


@pytest.mark.parametrize(
    ("gap", "end", "encoding"),
    [
        ("\t", "\r\n", "utf-16"),
        (", ", "\n\n", "utf-8-sig"),
        ("  ", " \r", "ascii"),
        ('";"', ";\n;;\n", "ascii"),
    ],
)
def test_the_same_loans_are_read_however_the_file_is_saved_or_ordered(data, gap, end, encoding):
    expected = read_loans(data)
    data.write_bytes(end.join(line.replace(" ", gap) for line in reversed(LINES)).encode(encoding))
    assert read_loans(data) == expected
    assert all(loan in expected for loan in LOANS[:80])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "0 different good loans and 0 bad"),
        (LINES[:5] * 20, "Cross-validation needs 10 of each"),
        ([*LINES, LINES[0][:-2]], "line 81: expected 21 fields and no header, found 20"),
        ([LINES[0][:-1] + "0"], r"line 1: field 21 \(outcome\) is '0', but must be one of 1, 2"),
        (["A15" + LINES[0][3:]], r"field 1 \(checking_account\) is 'A15'"),
        (
            ["A11 nan " + LINES[0].split(" ", 2)[2]],
            r"field 2 \(duration\) is 'nan', but must be a whole number",
        ),
        (["\xff\xd8"], "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, lines, message):
    data.write_bytes("\n".join(lines).encode("latin-1"))
    with pytest.raises(Invalid, match=message):
        read_loans(data)


def test_what_is_left_out_cannot_move_a_score():
    others = {
        "age": "99",
        "status_and_sex": "A94",
        "foreign_worker": "A202",
        "job": "A171",
        "telephone": "A191",
    }
    changed = scorecard.sample_of([replace(loan, fields=loan.fields | others) for loan in LOANS])
    assert np.array_equal(changed.columns, SAMPLE.columns)


def test_the_catalogue_words_every_code_of_every_factor():
    worded = {
        name: tuple(f["value"].get("codes", ())) for name, f in reference_catalogue()["factors"].items()
    }
    assert worded == {name: ATTRIBUTES[name] for name in scorecard.FACTORS}


def test_the_fit_agrees_with_scikit_learn():
    theirs = LogisticRegression(C=1 / 3, solver="newton-cholesky", tol=1e-10).fit(
        SAMPLE.columns, SAMPLE.target
    )
    ours = scorecard.fit(np.column_stack([np.ones(len(LOANS)), SAMPLE.columns]), SAMPLE.target, 3)
    assert ours == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=1e-6)


def test_folds_are_stratified_differ_by_seed_and_keep_copies_together():
    twice = scorecard.sample_of(LOANS * 2)
    folds = np.array(twice.folds(0))
    assert (folds.sum(axis=0) == 1).all()
    assert np.array_equal(folds[:, : len(LOANS)], folds[:, len(LOANS) :])
    assert np.ptp(folds[:, twice.target].sum(axis=1)) <= 2
    assert not np.array_equal(folds, twice.folds(1))


def test_nothing_in_a_fold_reaches_the_models_that_score_it(monkeypatch):
    monkeypatch.setattr(
        scorecard.Sample, "folds", lambda self, seed: [self.origin % 3 == n for n in range(3)]
    )
    held = SAMPLE.origin % 3 == 0
    columns = SAMPLE.columns.copy()
    columns[3::3] *= 2
    spoilt = replace(SAMPLE, columns=columns, target=SAMPLE.target ^ held)

    before, after = (scorecard.out_of_fold(sample, 0) for sample in (SAMPLE, spoilt))

    assert after.log_odds[0] == before.log_odds[0]
    assert np.array_equal(after.contributions[0], before.contributions[0])
    assert after.log_odds[1] != before.log_odds[1]
    assert boosted(spoilt, 0)[0] == boosted(SAMPLE, 0)[0]


def test_records_are_the_declines_and_their_contributions_make_up_the_score():
    scores = scorecard.out_of_fold(SAMPLE, 0)
    for held in SAMPLE.folds(0):
        assert np.ptp((scores.log_odds - scores.contributions.sum(axis=1))[held]) < 1e-9
    records = declines(LOANS, scores)
    assert len(records) == (1 / (1 + np.exp(-scores.log_odds)) > 1 / 6).sum() > 0
    for record in records:
        if record["fields"]["checking_account"] == "A11":
            assert checks.principal_factors(record)[0] == "checking_account"


def test_metrics_on_a_worked_example():
    risk, bad = np.array([0.1, 1 / 6, 0.5, 0.5, 1.0]), np.array([False, True, False, True, True])
    once = np.ones((1, 5))
    assert metrics.cost(risk, bad, once) == pytest.approx([(5 + 1) / 5])
    assert metrics.auroc(risk, bad, once) == pytest.approx([4.5 / 6])
    assert metrics.calibration_error(risk, bad, once) == pytest.approx([(1 - 0.1 - 1 / 6) / 5])


def test_a_resampled_auroc_agrees_with_scikit_learn():
    risk = np.random.RandomState(0).random_sample(len(LOANS)).round(1)
    counts = metrics.resampled(SAMPLE.target)[:4]
    expected = [roc_auc_score(SAMPLE.target, risk, sample_weight=draw) for draw in counts]
    assert metrics.auroc(risk, SAMPLE.target, counts) == pytest.approx(expected)


def test_an_interval_has_the_textbook_width_and_more_seeds_do_not_narrow_it():
    bad = np.arange(1000) < 300
    risk = np.where(np.arange(1000) % 2, 0.9, 0.1)
    counts = metrics.resampled(bad)
    one, ten = (
        metrics.estimate("x", metrics.over_seeds(metrics.cost, [risk] * n, bad, counts)) for n in (1, 10)
    )
    half = 1.96 * (300 * 2.5**2 + 700 * 0.5**2) ** 0.5 / 1000
    assert one == ten
    assert one["x_interval"] == pytest.approx([1.1 - half, 1.1 + half], abs=0.01)


def test_the_audit_finds_a_planted_impact_and_proxy_and_gives_no_figure_for_a_small_group():
    young = np.array([loan.fields["age"] == "22" for loan in LOANS])
    risks = [np.where(young, 0.9, 0.1), np.full(len(LOANS), 0.1)]
    found = fairness.audit(LOANS, SAMPLE, risks, metrics.resampled(SAMPLE.target), [0])

    impact, proxy = found["adverse_impact"][0], found["proxy_audit"][0]
    assert (impact["group"], impact["rows"], impact["ratio"]) == ("under 25", young.sum(), 0.5)
    assert (proxy["auroc"], proxy["strongest"][0]["factor"]) == (1, "housing")
    for _, *small, sex in found.values():
        assert all(row["status"] == "too_small" and not {"ratio", "auroc"} & set(row) for row in small)
        assert (sex["attribute"], sex["status"]) == ("sex", "not_recoverable")


def test_another_process_gives_the_same_bytes_from_reordered_rows(command, data):
    first = command(data, "--json")
    data.write_text("\n".join(reversed(LINES)))
    script = (
        "import sys; from reports.notice_evaluation import run; from aaramse.cli import main\n"
        "run.SEEDS = (0,); run.LIMITS['calibration_error'] = 0.5; main(sys.argv[1:])"
    )
    second = subprocess.run(
        [sys.executable, "-c", script, "evaluate", "notices", "--data", data.parent, "--json"],
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    assert (first.exit_code, second.returncode) == (0, 0)
    assert second.stdout == first.stdout_bytes
    assert json.loads(second.stdout)["rows"] == 80


@pytest.mark.parametrize(
    ("gate", "edge", "past"),
    [("cost", 0.56, 0.5601), ("auroc", 0.76, 0.7599), ("calibration_error", 0.04, 0.0401)],
)
def test_each_limit_is_a_gate(gate, edge, past):
    figures = {"cost": 0.5, "auroc": 0.8, "calibration_error": 0.02, "genuine": 2, "genuine_rejected": 0}
    figures |= {"mutants": 9, "mutants_killed": 9, "checks": 8, "checks_noticed": 8}
    assert all(run.gates(figures | {gate: edge}).values())
    assert [name for name, ok in run.gates(figures | {gate: past}).items() if not ok] == [gate]


def test_outcomes_that_nothing_predicts_exit_1_with_their_figures(command, data):
    data.write_text("\n".join(line[:-1] + "112"[n % 3] for n, line in enumerate(LINES)))
    result = command(data, "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["gates"]["auroc"] is False
    assert "AUROC" in result.stderr


def test_a_broken_verifier_exits_1_and_the_summary_says_why(command, data, monkeypatch):
    monkeypatch.setitem(checks._CHECKS, "numbers", lambda *documents: iter(()))
    result = command(data)
    assert result.exit_code == 1
    assert "Switched-off checks noticed: 7 of 8" in result.stdout
    assert "too small to measure" in result.stdout
    assert result.stdout.endswith("Gates that failed: Mutants killed, Checks noticed.\n")


def test_a_harness_error_exits_1_with_no_figures(command, data, monkeypatch):
    monkeypatch.setattr(mutators, "_saying", lambda given, place, text: given)
    result = command(data, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "The harness is at fault" in result.stderr


def test_the_gate_on_the_german_credit_data(shared_data):
    path = shared_data / "german-credit/german.data"
    result = CliRunner().invoke(cli, ["evaluate", "notices", "--data", str(path), "--json"])
    figures = json.loads(result.stdout)

    assert result.exit_code == 0, figures["gates"]
    assert figures["cost"] <= 0.56
    assert figures["cost_interval"][1] < figures["cost_decline_everyone"] == 0.7
    assert figures["auroc"] >= 0.76
    assert figures["calibration_error"] <= 0.04
    assert len(set(figures["auroc_by_seed"])) == 10
    assert figures["auroc"] == pytest.approx(np.mean(figures["auroc_by_seed"]), abs=1e-6)
    assert figures["mutants_killed"] == figures["mutants"] > 10_000
    assert (figures["genuine"], figures["genuine_rejected"]) == (2 * figures["declined"], 0)
    assert figures["checks_noticed"] == 8
