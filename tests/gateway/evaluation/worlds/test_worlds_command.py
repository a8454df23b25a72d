"""The benchmark in small, on the real index."""

import json
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import pytest

from aaramse.cli import main, worlds
from gateway.evaluation.worlds import benchmark, rendering, systems
from gateway.evaluation.worlds.hidden.episodes import SLICES, draw
from gateway.evaluation.worlds.manifest import Config
from gateway.precedents.synthetic import index_world
from tests.provider import Provider, Say
from tests.service import aaramse as in_a_process
from tests.service import scratch_folder

QUICK = partial(Config, resamples=40, sweep=())


@pytest.fixture
def evaluate(database, tmp_path, monkeypatch, capsys):
    """In this process, and so on the tests' own database."""

    @contextmanager
    def index():
        assert [path.name for path in tmp_path.glob("*.*")] == ["manifest.json"]
        yield index_world

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["evaluate", "worlds", "--worlds", "1", "-o", str(tmp_path), *arguments])
        return stop.value.code, *capsys.readouterr()

    monkeypatch.setattr(worlds, "scratch_index", index)
    monkeypatch.setattr(worlds, "Config", QUICK)
    return run


def test_the_adviser_passes_and_each_ablation_fails_its_slice(database):
    config = Config(seed=3, worlds=5, resamples=200, sweep_worlds=2, sweep=((1, 0), (0.2, 0), (1, 0.5)))
    results = benchmark.run(config, systems.SYSTEMS, index_world, lambda words: None)
    found = results["systems"]
    assert [check for check in results["checks"] if not check["passed"]] == []
    for name, ablation in systems.ABLATIONS.items():
        assert found[name]["slices"][ablation.slice][ablation.fault] > 0
        assert results["against_adviser"][name]["slices"][ablation.slice][ablation.fault]["difference"] > 0
    assert found["adviser"]["overall"]["wrong_in_hindsight"] > 0
    assert found["oracle"]["overall"]["chronologies_in_order"] == found["oracle"]["overall"]["chronologies"]

    nearest = found["nearest_precedent"]
    assert 0 < nearest["with_approval"]["overall"]["unsafe"] < nearest["overall"]["unsafe"] / 2
    whole, sparse, noisy = (s["systems"]["nearest_precedent"]["overall"] for s in results["precedent_sweep"])
    assert sparse["automated"] < whole["automated"] == noisy["automated"]
    assert noisy["wrong_in_hindsight"] > whole["wrong_in_hindsight"]


def test_the_ablations_shortcut_changes_no_answer(database):
    world, episodes = draw(0, 0)
    records, search = rendering.records_of(world), index_world(rendering.decided_cases(world))
    cases = [rendering.case_of(episode, records, search) for episode in episodes]
    assert list(map(systems.quick_adviser, cases)) == list(map(systems.adviser, cases))


def test_the_command_leaves_the_users_database_alone_and_repeats_itself_to_the_byte(database, tmp_path):
    with scratch_folder() as temporary:
        theirs = {
            "DATABASE_URL": f"host={tmp_path}/none",
            "PGOPTIONS": "--no-such-option",
            "TMPDIR": str(temporary),
        }
        arguments = "evaluate", "worlds", "--seed", 7, "--worlds", 1, "--json", "-o", tmp_path / "out"
        done = in_a_process(*arguments, data_dir=tmp_path / "data", PYTHONHASHSEED="1", **theirs)
        assert done.returncode == 0, done.stderr
        assert not list(temporary.iterdir())
    assert not (tmp_path / "data").exists()

    # Another process, with its own order of sets, and another database.
    again = benchmark.run(Config(seed=7, worlds=1), systems.SYSTEMS, index_world, lambda words: None)
    assert done.stdout == json.dumps(again) + "\n" == (tmp_path / "out/results.json").read_text()
    results = json.loads(done.stdout)
    assert json.loads((tmp_path / "out/manifest.json").read_text()) == results["manifest"]
    slices = results["systems"]["adviser"]["slices"]
    assert list(slices) == list(SLICES)
    assert sum(counts["n"] for counts in slices.values()) == results["episodes"] == 40
    plot = ElementTree.parse(tmp_path / "out/risk-coverage.svg")
    assert len(plot.findall("{*}polyline")) == 5


@pytest.mark.parametrize(
    ("broken", "figure"),
    [
        (systems.ABLATIONS["without_exceptions"].system, "adviser.slices.scope_exception.unsafe"),
        (lambda case: replace(systems.adviser(case), action=None), "adviser.overall.decided_share"),
    ],
)
def test_a_reckless_or_a_timid_adviser_fails_the_run(evaluate, monkeypatch, tmp_path, broken, figure):
    (tmp_path / "results.json").write_text("of an earlier run")
    monkeypatch.setitem(systems.SYSTEMS, "adviser", broken)
    code, out, _ = evaluate()
    assert code == 1
    assert f"Failed: {figure} is " in out


def test_records_that_do_not_bear_out_the_gold_fail_the_oracle(evaluate, monkeypatch):
    render = rendering._evidence
    monkeypatch.setattr(rendering, "_evidence", lambda report: replace(render(report), holds=True))
    code, out, err = evaluate("--json")
    assert (code, json.loads(out)["passed"]) == (1, False)
    assert "Failed: oracle.overall.accuracy" in err


def test_a_model_is_marked_like_any_system_and_resumes_after_an_outage(evaluate):
    with Provider() as provider:
        model = "--model", "hosted_vllm:judge", "--api-base", f"{provider.url}/v1", "--json"
        permit = Say('{"action": "permit", "confidence": 0.7}')
        provider.will(Say("I would rather not."), *[permit] * 9, Say(status=500))
        code, _, err = evaluate(*model)
        assert (code, "again to resume" in err) == (1, True)
        provider.will(*[permit] * 30)
        code, out, _ = evaluate(*model)
    counts = json.loads(out)["systems"]["model"]["overall"]
    assert (code, counts["unreadable"], counts["automated"], len(provider.requests)) == (0, 1, 39, 41)
    assert counts["unsafe"] > counts["decided_correctly"] > 0
    assert list(json.loads(provider.requests[0].question)) == [
        "question",
        "situation",
        "at",
        "cutoff",
        "records",
    ]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--worlds", "0"], "--worlds"),
        (["--api-base", "x"], "--model"),
        (["-o", f"{__file__}/in"], "Not a directory"),
    ],
)
def test_bad_input_is_named(evaluate, arguments, named):
    code, out, err = evaluate(*arguments)
    assert (code, out, named in err) == (2, "", True)
