"""The verifier against docs/notice-format.md. No notice here comes from the writer."""

import ast
import copy
import json
import re
import sys
from pathlib import Path

import pytest

from reports import notice_verifier
from reports.notice_verifier import CHECKS, terms, verify
from reports.notice_verifier.values import written_value

PAGE = (Path(__file__).parents[3] / "docs/notice-format.md").read_text(encoding="utf-8")
FRAME = re.search(r"```text\n(.*?)```", PAGE, re.S)[1]
RECORD, CATALOGUE = (json.loads(block) for block in re.findall(r"```json\n(.*?)```", PAGE, re.S)[:2])
DEBT = "Your debt payments are too high for your income. They take 46.50% of it."


def example(text=DEBT, frame=FRAME):
    record, catalogue = copy.deepcopy((RECORD, CATALOGUE))
    record["contributions"] = {"debt_to_income": "0.82", "months_employed": "-0.40", "late_payments": "0"}
    notice = {
        "format": 1,
        "record": "APP-1001",
        "catalogue": "example-1",
        "decision": "declined",
        "reasons": [{"factor": "debt_to_income", "text": text}],
        "frame": frame,
        "text": frame.format(
            creditor="Example Lending (fictional)\n100 Example Street\nAnytown, ST 00000",
            applicant="Example Applicant\n1 Sample Road\nAnytown, ST 00000",
            application="APP-1001",
            decided_on="March 4, 2026",
            reasons=f"1. {text}",
            agency="the Example Federal Agency (fictional), 200 Example Avenue, Washington, DC 00000",
        ),
    }
    return notice, record, catalogue


def failed(*documents):
    return {failure.check for failure in verify(*documents)}


def test_a_notice_made_by_following_the_page_passes():
    assert verify(*example()) == []


def test_the_checks_and_terms_are_those_of_the_page():
    assert list(CHECKS) == re.findall(r"^\| `(\w+)` \|", PAGE.split("## The eight checks")[1], re.M)
    for title, kept in (("prohibited", terms.PROHIBITED), ("vague", terms.VAGUE)):
        listed = PAGE.split(f"The {title} terms:")[1].split("\n\n")[0]
        assert list(kept) == re.findall("`(.+?)`", listed)


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("At 46.50% of your income, your debt payments are too high.", set()),
        (DEBT.replace("too", "far too"), {"wording"}),
        (DEBT.replace("46.50", "146.50"), {"numbers", "wording"}),
        (DEBT.replace("46.50", "46.5"), {"numbers", "specific", "wording"}),
        (DEBT + " The limit is 46.50%.", {"numbers", "wording"}),
        (DEBT + " The limit is ٤٠.", {"numbers", "wording"}),
        (DEBT.replace("debt payments", "outgoings"), {"specific", "wording"}),
        (DEBT + " See OUR  policy.", {"specific", "wording"}),
        (DEBT + " So is your ＡＧＥ.", {"prohibited", "wording"}),
        (DEBT + " You get public-assistance.", {"prohibited", "wording"}),
        (DEBT + " So is your mortgage.", {"wording"}),
    ],
)
def test_a_reason_fails_exactly_the_checks_that_it_breaks(text, checks):
    assert failed(*example(text)) == checks


@pytest.mark.parametrize(
    ("document", "changes", "checks"),
    [
        (0, {"format": True}, {"frame"}),
        (0, {"format": 1.0}, {"frame"}),
        (0, {"postscript": "Call us."}, {"frame"}),
        (0, {"frame": "\ud800"}, {"frame"}),
        (0, {"decision": "approved"}, {"decision"}),
        (0, {"record": "APP-1002"}, {"decision"}),
        (0, {"catalogue": "example-2"}, {"wording"}),
        (0, {"reasons": []}, {"derivation", "count", "frame"}),
        (0, {"reasons": [{"factor": "debt_to_income", "text": DEBT}] * 4}, {"derivation", "frame"}),
        (0, {"reasons": [{"factor": "debt_to_income", "text": DEBT}] * 5}, {"derivation", "count", "frame"}),
        (0, {"reasons": [{"factor": "debt_to_income", "text": DEBT, "note": ""}]}, {"wording"}),
        (1, {"decision": "approved"}, {"decision"}),
        (1, {"score": "0.2"}, set()),
        (1, {"score": "0.1" + "9" * 50}, {"decision"}),
        (1, {"score": None}, {"decision"}),
        (1, {"score": None, "threshold": None}, set()),
        (1, {"higher_is": "better"}, {"derivation", "decision"}),
        (1, {"higher_is": "better", "score": "0.1", "contributions": {"debt_to_income": "-3"}}, set()),
        (1, {"decided_on": "2026-03-05"}, {"frame"}),
        (1, {"fields": {"debt_to_income": None}}, {"specific", "numbers", "wording"}),
        (2, {"prohibited": ["debt_to_income"]}, {"prohibited"}),
        (2, {"factors": {}}, {"specific", "numbers", "wording"}),
    ],
)
def test_a_changed_member_fails_exactly_the_checks_that_it_breaks(document, changes, checks):
    documents = example()
    documents[document].update(changes)
    assert failed(*documents) == checks


def test_a_frame_must_be_the_pinned_one_even_if_the_text_follows_it():
    assert failed(*example(frame=FRAME.replace("religion, ", ""))) == {"frame"}


def test_braces_in_a_value_are_not_a_slot():
    notice, record, catalogue = example()
    record["applicant"]["name"] = r"{agency} \1"
    notice["text"] = notice["text"].replace("Example Applicant", r"{agency} \1")
    assert verify(notice, record, catalogue) == []


@pytest.mark.parametrize(
    ("contributions", "order"),
    [
        ({"b": "0.30", "a": "0.3", "Z": "0.300"}, "Zab"),
        ({"a": "9", "b": "10", "c": "0", "d": "-11"}, "ba"),
        ({"a": "1", "b": "1." + "0" * 50 + "1"}, "ba"),
        ({"a": "1", "b": "2", "c": "3", "d": "4", "e": "5"}, "edcb"),
    ],
)
def test_factors_are_ranked_exactly_and_ties_go_by_code_point(contributions, order):
    notice, record, catalogue = example()
    record["contributions"] = contributions
    notice["reasons"] = [{"factor": name, "text": DEBT} for name in order]
    assert "derivation" not in failed(notice, record, catalogue)
    notice["reasons"].reverse()
    assert "derivation" in failed(notice, record, catalogue)


@pytest.mark.parametrize(
    ("form", "field", "written"),
    [
        ({"kind": "number"}, "-1234567.80", "-1,234,567.80"),
        ({"kind": "number", "unit": "months", "unit_one": "month"}, "1", "1 month"),
        ({"kind": "number", "unit": "months", "unit_one": "month"}, "1.0", "1.0 months"),
        ({"kind": "money", "currency": "DM"}, "1169", "1,169 DM"),
        ({"kind": "money", "currency": "$"}, "-31200.5", "-$31,200.50"),
        ({"kind": "money", "currency": "US$"}, "-0.125", "-US$0.125"),
        ({"kind": "code", "codes": {"A": "under 100 DM"}}, "A", "under 100 DM"),
        ({"kind": "code", "codes": {"A": "under 100 DM"}}, "B", None),
        ({"kind": "number", "missing": "not given"}, None, "not given"),
        *(({"kind": "number"}, bad, None) for bad in (None, "-0.0", "01", "1e3", "1\n", "٤", "1.")),
    ],
)
def test_written_values(form, field, written):
    assert written_value("x", {"fields": {"x": field}}, {"factors": {"x": {"value": form}}}) == written


def test_a_factor_is_prohibited_by_the_words_of_its_name():
    for name in ("age", "applicantAge", "AGE_2", "date.of.birth", "loan_sex", "nationalOrigin"):
        assert terms.names_a_prohibited_basis(name), name
    for name in ("mortgage", "account_age", "ageOfOldestTradeline", "manager", "usage"):
        assert not terms.names_a_prohibited_basis(name), name


def places(data):
    for key in range(len(data)) if isinstance(data, list) else list(data):
        yield data, key
        if isinstance(data[key], list | dict):
            yield from places(data[key])


JUNK = (None, True, 7, float("nan"), "", "9" * 5000, "\ud800", [None], [[]], {}, {1: {}})


def test_junk_anywhere_never_raises_and_junk_in_the_notice_never_passes():
    documents = list(example())
    for holder, key in places(documents):
        kept = holder[key]
        for junk in JUNK:
            before = repr(documents[0])
            holder[key] = junk
            failures = verify(*documents)
            assert failures or repr(documents[0]) == before, (key, junk)
            holder[key] = kept
    assert failed(None, None, None) == set(CHECKS)


def test_a_failure_quotes_nothing_of_the_applicants():
    notice, record, catalogue = example("You are married, Example Applicant, and owe 46.51%.")
    record["applicant"]["name"] = "Another Applicant"
    said = " ".join(failure.detail for failure in verify(notice, record, catalogue))
    assert "Reason 1" in said
    assert not re.search("married|Applicant|46|debt", said)


def test_the_verifier_imports_only_itself_and_the_standard_library():
    imported = set()
    for path in Path(notice_verifier.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    outside = {name.split(".")[0] for name in imported if not name.startswith("reports.notice_verifier")}
    assert "hashlib" in outside
    assert outside <= sys.stdlib_module_names
