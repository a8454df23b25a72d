"""The verifier's own copies and arithmetic are those of the format page."""

import json
import re
from math import ceil, floor
from pathlib import Path

import pytest
from scipy.stats import beta

from ledger.verifier.report import ReportCheck, excerpts, filters, form
from ledger.verifier.report.rates import bound, rate

DOCS = Path(__file__).parents[4] / "docs"
PAGE = (DOCS / "report-format.md").read_text()


def test_the_form_and_the_words_are_the_pages():
    own = Path(form.__file__).with_name("form.txt").read_text()
    assert own == re.search(r"\n## The form\n.*?```text\n(.*)```", PAGE, re.S)[1]
    assert json.loads(re.search(r"\n### Words\n.*?```json\n(.*?)```", PAGE, re.S)[1]) == filters.WORDS


@pytest.mark.parametrize("name", ["EMAIL", "IBAN", "DIGITS", "HARMLESS", "AMOUNT", "MARKUP"])
def test_a_pattern_is_the_pages(name):
    assert f"\n{name} {getattr(filters if name == 'MARKUP' else excerpts, name).pattern}\n" in PAGE


def test_the_pages_examples_hold():
    rates = re.findall(r"^\| (\d+) \| (\d+) \| (\d+) \| (\d+) \| (\d+) \|$", PAGE, re.M)
    texts = re.findall(r"^\| `(.*)` \| `(.*)` \|$", PAGE.partition("| Text | Excerpt |")[2][:400], re.M)
    assert (len(rates), len(texts)) == (5, 3)
    for count, n, *limits in (map(int, row) for row in rates):
        assert [rate(count, n)["low"], rate(count, n)["high"], bound(count, n)["high"]] == limits
    for text, shown in texts:
        assert excerpts.excerpt({"query": text}, "query") == shown


@pytest.mark.parametrize("n", [3, 31, 1000, 54_321, 10**6, 10**9 + 7])
def test_limits_are_those_of_the_beta_distribution(n):
    for k in (1, n // 3, n // 2, n - 1):
        found = rate(k, n)
        assert found["low"] == floor(1000 * beta.ppf(0.025, k, n - k + 1) + 1e-6)
        assert found["high"] == ceil(1000 * beta.ppf(0.975, k + 1, n - k) - 1e-6)


def test_a_character_that_one_python_knows_and_another_does_not_is_no_forgery():
    assert excerpts.differs_by_unicode_version("Oh \\U0001fae8", "Oh \U0001fae8")
    assert excerpts.differs_by_unicode_version("Oh \U0001fae8", "Oh \\U0001fae8")
    assert not excerpts.differs_by_unicode_version("No \\U0001fae8", "Oh \U0001fae8")
    assert not excerpts.differs_by_unicode_version("Caf\\xe9", "Café")


@pytest.mark.parametrize("check", ReportCheck)
def test_the_manual_defines_each_check(check):
    assert f"| `{check}` |" in (DOCS / "verify.md").read_text()
