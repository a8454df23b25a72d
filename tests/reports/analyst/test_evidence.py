import pytest

from reports.analyst.arguments import ToolError
from reports.analyst.chance import p_value
from reports.analyst.guard import check
from reports.figures.counting import figures_of
from reports.figures.period import Period
from tests.reports.analyst.history import LEAVES, NEW, configured, evidence, leaves

CALLS = [
    {},
    {"vulnerable": True, "measure": "refused"},
    {"by": "product"},
    {"by": "month"},
    {"by": "model", "from": "2026-05-12", "to": "2026-05-21"},
    {"from": "2026-05-12", "topic": "pensions"},
    {"to": "2020-01-01"},
]


@pytest.mark.parametrize("call", CALLS)
def test_a_result_holds_no_number_but_its_figures(call):
    sheet = evidence()(call)
    assert sheet.figures
    assert check(sheet.text, [sheet]).ungrounded == []


def test_its_counts_are_the_reports():
    volume = figures_of(LEAVES, Period(), "UTC").counts["volume"]
    assert f"{volume['escalated']} of {volume['turns']} turns escalated, 11.59%" in evidence()({}).text


def test_a_change_comes_with_its_comparison_made():
    assert (
        f'changed on 2026-05-11, from "openai:gpt-4o" to "{NEW}". Before: 12 of 80 turns escalated, 15.00%. '
        "After: 30 of 79 turns escalated, 37.97%. The share rose by 22.97 points, which chance is unlikely"
    ) in evidence()({"vulnerable": "yes"}).text
    assert "rose by 0.24 points, which may be chance" in evidence()({"vulnerable": "no"}).text


def test_each_side_of_a_change_stops_at_the_next():
    model, prompt = evidence(log=leaves(configured(16, NEW, "b")))({"vulnerable": "no"}).lines[3:5]
    assert "Before: 10 of 200 turns escalated, 5.00%. After: 6 of 95" in model
    assert prompt.startswith('The prompt of assistant "helper" changed on 2026-05-16. Before: 6 of 95')


def test_a_model_that_only_the_turns_name_is_a_change_and_a_logged_one_is_not_found_twice():
    unannounced = [(index, leaf) for index, leaf in LEAVES if b"assistant.configured" not in leaf]
    assert "changed on 2026-05-12" in evidence(log=unannounced)({}).text
    assert "No model or prompt changed" in evidence()({"from": "2026-05-12"}).text


def test_a_small_group_has_no_share():
    sheet = evidence()({"topic": "pensions"})
    assert "4 of 9 turns escalated (fewer than 30 turns: too few for a share)" in sheet.text
    assert "%" not in sheet.text


def test_days_are_the_firms():
    assert "2026-05-01 to 2026-05-19" in evidence(zone="Pacific/Honolulu")({}).text


def test_a_damaged_entry_is_said():
    assert "may be damaged" in evidence(log=[*LEAVES, (len(LEAVES), b"{")])({}).text


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ({"topik": "debt"}, 'Did you mean "topic"'),
        ({"topic": "Debts"}, r'one of \["debt", "pensions", "savings"\].*Did you mean "debt"'),
        ({"topic": ["debt", "tax"]}, 'send "by": "topic"'),
        ({"from": "last month"}, "YYYY-MM-DD"),
        ({"to": 5}, "YYYY-MM-DD"),
        ({"to": "9999-12-31"}, "YYYY-MM-DD"),
        ({"from": "2026-05-09", "to": "2026-05-01"}, "Swap them"),
        ({"by": {}}, "by must be one of"),
        ({"excerpts": "yes"}, "true or false"),
        ({"excerpts": True}, "not available to you"),
    ],
)
def test_a_bad_call_is_told_how_to_mend_it(call, says):
    with pytest.raises(ToolError, match=says):
        evidence()(call)


def test_the_chance_of_fishers_tea_taster():
    assert p_value(4, 4, 0, 4) == pytest.approx(2 / 70)
    assert p_value(3, 4, 1, 4) == pytest.approx(34 / 70)
    assert p_value(0, 40, 0, 50) == 1
