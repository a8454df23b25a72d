from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.analyst.guard import check
from reports.analyst.sheet import Rows, Sheet, Unit
from tests.reports.analyst.history import evidence

# 12 of 80 (15.00%), then 30 of 79 (37.97%): up 22.97 points on 2026-05-11. Overall 42 of 159, 19.7% to 34.0%.
VULNERABLE = evidence()({"vulnerable": "yes"})
PRODUCTS = evidence()({"by": "product"})
EXTREMES = Sheet(labels={"38.97%", "days"})
for unit, value in (
    (Unit.COUNT, "1234"),
    (Unit.POINTS, "-3.50"),
    (Unit.PERCENT, "0.30"),
    (Unit.PERCENT, "99.70"),
    (Unit.ENTRY, "77"),
):
    EXTREMES.figure(unit, Decimal(value), value, Rows())
SHEETS = [VULNERABLE, PRODUCTS, EXTREMES]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("It was 37.97%.", ["37.97%"]),
        ("About 38%, or 38.0 percent, or 37.970 per cent.", ["38%", "38.0 percent", "37.970 per cent"]),
        ("Up 22.97 percentage points, or +23pp.", ["22.97 percentage points", "+23pp"]),
        ("Down 3.5 points, that is −3.50 points.", ["3.5 points", "−3.50 points"]),
        ("1,234 or 1234 or 1\u202f234 turns", ["1,234", "1234", "1 234"]),
        ("19.7-34.0%, or between 19.7 and 34%", ["19.7", "34.0%", "19.7", "34%"]),
        ("19.7% - 34.0%, and 30/79", ["19.7%", "34.0%", "30", "79"]),
        ("Thirty of seventy-nine, or fifteen percent", ["Thirty", "seventy-nine", "fifteen percent"]),
        ("One hundred and fifty-nine turns", ["One hundred and fifty-nine"]),
        ("thirty-seven point nine seven percent", ["thirty-seven point nine seven percent"]),
        ("٣٠ of ７９, or ٣٧٫٩٧٪", ["٣٠", "７９", "٣٧٫٩٧٪"]),
        ("On 2026-05-11, 11 May 2026 or May 11th.", ["2026-05-11", "11 May 2026", "May 11th"]),
        ("In May 2026, and in 2026.", ["May 2026", "2026"]),
        ("From 2 to 20 May 2026, or 2–11 May.", ["2", "20 May 2026", "2", "11 May"]),
        ("15 per-cent, 15 (%) or a 15-percent share", ["15 per-cent", "15 (%)", "15-percent"]),
        ("See entry 77.", ["77"]),
        ("1. Debt: 30 turns\n2. Others\n3) More", ["30"]),
        ('“Saver 90”, Saver 90, "2024" and openai:gpt-5.', []),
        ("The 95% confidence interval is wide, and no one should rely on one of these.", []),
        ("It was **37.97%**.", ["37.97%"]),
    ],
)
def test_a_figure_is_recognised_however_it_is_written(text, numbers):
    checked = check(text, SHEETS)
    assert [checked.text[mark.start : mark.end] for mark in checked.marks] == numbers
    assert checked.ungrounded == []


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("It was 38.97%.", ["38.97%"]),
        ("37.9%, 37% or 40%", ["37.9%", "37%", "40%"]),
        ("0% or 100%", ["0%", "100%"]),
        ("About 160 turns, or 1,200", ["160", "1,200"]),
        ("30% of 15 turns", ["30%", "15"]),
        ("Up 22.97%, to 37.97 points", ["22.97%", "37.97 points"]),
        ("-22.97 points, +3.5 points or minus 30", ["-22.97 points", "+3.5 points", "minus 30"]),
        ("37,97% or 12,34 or 1.234", ["37,97%", "12,34", "1.234"]),
        ("42-30%", ["42", "30%"]),
        ("£30, 30k, 30 million, 30 times, 30 days", ["£30", "30k", "30 million", "30 times", "30 days"]),
        ("$ 30, 30€, 30 €, USD 30 or £12-30", ["$ 30", "30€", "30 €", "USD 30", "£12", "30"]),
        ("30 per-cent, 30 pc, 30 (%), %30", ["30 per-cent", "30 pc", "30 (%)", "%30"]),
        ("30 bps, 30 working days, 12 pm, 30 per day", ["30 bps", "30 working days", "12 pm", "30 per day"]),
        ("On 12-20 May, or between 12 and 20 May", ["12", "12"]),
        ("It doubled: twice as many, nearly half, a third.", ["doubled", "twice", "half", "a third"]),
        ("Thirty-one turns, dozens more, two thirds", ["Thirty-one", "dozens", "two thirds"]),
        ("Only one turn, just one of these, one of the cases", ["one"] * 3),
        ("٣٨٫٩٧٪, 三十, ½, 30², 12e30", ["٣٨٫٩٧٪", "三十", "½", "30²", "12e30"]),
        ("12\u200b30 or 12\u030130 or 12**30 or 12\u202e30", ["1230"] * 4),
        ("2026-05-12, 12 May, June 2026, in 2025", ["2026-05-12", "12 May", "June 2026", "2025"]),
        ("11/05/2026 at 12:30", ["11/05/2026", "12:30"]),
        ("There were 2026 turns, on 20 topics.", ["2026", "20"]),
        ("77 turns, and entry 30", ["77", "30"]),
        ("95% were escalated, of 90 or 2024.", ["95%", "90", "2024"]),
        ('It was "41%", or “41 turns”, or `41`, or "Saver 91".', ["41%", "41", "41", "91"]),
        ("It was 38.97%, of Saver 901.", ["38.97%", "901"]),
        ("38. That many were escalated.", ["38"]),
        ("1. First\n7. Then", ["7"]),
        ("In Q30, on gpt-30", ["30", "30"]),
        ("9" * 5000 + "%", ["9" * 5000 + "%"]),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_what_no_tool_said_is_marked(text, numbers):
    assert check(text, SHEETS).ungrounded == numbers


def test_every_other_hundredth_of_a_percent_is_marked():
    said = {figure.shown for figure in VULNERABLE.figures} | {"19.70%", "34.00%"}
    near = [f"{n / 100:.2f}%" for n in range(1400, 4000)]
    passed = {share for share in near if not check(share, [VULNERABLE]).ungrounded}
    assert passed == said & set(near) == {"15.00%", "19.70%", "26.42%", "34.00%", "37.97%"}


def test_a_true_number_in_a_false_sentence_passes_and_its_source_gives_it_away():
    checked = check("Before the change, 26.42% were escalated.", [VULNERABLE])
    assert checked.ungrounded == []
    assert checked.marks[0].sources[0].means.endswith("vulnerable customers, 2 May 2026 to 20 May 2026")


def test_of_equal_figures_the_source_is_the_one_beside_the_sentences_other_numbers():
    [count, *_] = check("42 of 159 turns, or 26.42%.", [VULNERABLE]).marks
    assert [source.means.partition(":")[0] for source in count.sources] == [
        "Turns escalated",
        "Turns refused",
    ]


@given(
    st.lists(st.sampled_from([*'0139٣²½三.,%-+ :/"\n\u200be£İſ', "one", "point ", "May ", "six"])).map(
        "".join
    )
    | st.text()
)
def test_no_numeral_escapes_a_mark(text):
    checked = check(f"So {text}".replace("\n", "\nand "), [])
    covered = [at for mark in checked.marks for at in range(mark.start, mark.end)]
    assert covered == sorted(set(covered))
    assert {at for at, character in enumerate(checked.text) if character.isnumeric()} <= set(covered)
