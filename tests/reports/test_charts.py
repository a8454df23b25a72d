from xml.etree import ElementTree

import pytest

from reports.charts import Rate, Series, columns, rates


def marks(svg, tone):
    return [mark for mark in ElementTree.fromstring(svg) if mark.get("class") == f"mark-{tone}"]


@pytest.mark.parametrize("unit", [1, 7, 123_456])
def test_a_column_is_as_tall_as_its_count(unit):
    short, tall = marks(columns("Turns", "ab", [Series("x", "good", [unit, 3 * unit])]), "good")
    assert float(tall.get("height")) == pytest.approx(3 * float(short.get("height")), abs=0.3)
    assert float(tall.get("y")) >= 0


def test_a_chart_of_nothing_has_only_its_axis():
    assert [mark.text for mark in marks(columns("Turns", [], []), "words")] == ["0", "1"]


def test_a_small_group_says_so_and_a_label_stays_text():
    svg = rates("By product", [Rate("<img src=x>"), Rate("Cards", 0.5, 0.2, 1.0)])
    assert {"<img src=x>", "Too few to say", "100%"} <= {mark.text for mark in marks(svg, "words")}
    assert len(marks(svg, "info")) == 1
