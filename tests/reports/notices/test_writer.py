import json
import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.problems import Invalid
from reports.notice_verifier import terms as verifiers_terms
from reports.notice_verifier import verify
from reports.notices import terms
from reports.notices.catalogue import example_source, parse_catalogue
from reports.notices.frame import FRAME
from reports.notices.record import due_on, read_record
from reports.notices.writer import NoNotice, derive, variants, write
from tests.reports.notices.lending import CATALOGUE, sent


def resting_on(name, value, **changes):
    return read_record(sent(fields={name: value}, contributions={name: 1}, **changes))


def weighted(higher_is="worse", **weights):
    return read_record(sent(fields=dict.fromkeys(weights, 1), contributions=weights, higher_is=higher_is))


def test_the_reasons_are_the_adverse_factors_with_the_applicants_own_values():
    first, second = variants(read_record(sent()), CATALOGUE)

    assert (
        "1. Your debt payments are too high for your income. They take 46.50% of it.\n"
        "2. Your income of $31,200.50 a year is too low for the amount of credit you asked for.\n"
        "3. Your history of late payment counted against you. Your credit report shows 1 late payment.\n"
        "4. Your checking account history is not strong enough. Our records show an overdrawn account.\n"
    ) in first["text"]
    assert "1. At 46.50% of your income, your debt payments are too high.\n" in second["text"]
    assert "Date of decision: March 4, 2026" in first["text"]
    assert first["text"].endswith("(fictional), 200 Example Avenue, Washington, DC 00000.\n")


def test_the_derivation_is_exact_breaks_ties_by_name_and_stops_at_four():
    assert derive(weighted(e="1", d="1.0", c=2, b=0, a=-1, f="0.5", g="0.4")) == ["c", "d", "e", "f"]
    assert derive(weighted(a="0.1", b="0.1" + "0" * 40 + "1")) == ["b", "a"]
    assert derive(weighted("better", a=-5, b=20, c=-30)) == ["c", "a"]


@pytest.mark.parametrize(
    ("record", "code"),
    [
        (resting_on("debt_to_income", 1, decision="approved"), "not_declined"),
        (resting_on("debt_to_income", 1, score="0.19"), "inconsistent"),
        (weighted(debt_to_income=0), "no_adverse_factor"),
        (weighted(debt_to_income=2, applicantAge=1), "prohibited_basis"),
        (weighted(debt_to_income=1, benefit_income=2), "prohibited_basis"),
        (weighted(debt_to_income=2, account_age=1), "no_wording"),
        (resting_on("checking_account", "frozen"), "unwritable_value"),
        (resting_on("annual_income", "31,200"), "unwritable_value"),
        (resting_on("annual_income", None), "unwritable_value"),
    ],
)
def test_a_reason_that_cannot_be_given_is_never_replaced_by_another(record, code):
    with pytest.raises(NoNotice) as refused:
        write(record, CATALOGUE)
    assert refused.value.code == code


@pytest.mark.parametrize(
    ("name", "value", "written"),
    [
        ("annual_income", Decimal("-1234567.125"), "-$1,234,567.125 a year"),
        ("annual_income", Decimal("3E+4"), "$30,000 a year"),
        ("months_employed", 1, "lasted 1 month,"),
        ("months_employed", "1.0", "lasted 1.0 months,"),
        ("months_employed", None, "lasted a time that we could not confirm,"),
    ],
)
def test_a_value_is_written_without_rounding(name, value, written):
    assert written in write(resting_on(name, value), CATALOGUE)["text"]


def test_the_clock_runs_thirty_days_from_the_completed_application():
    assert due_on(read_record(sent())).isoformat() == "2026-04-01"


@pytest.mark.parametrize(
    ("changes", "param"),
    [
        ({"higher_is": None}, "higher_is"),
        ({"treshold": 1}, "treshold"),
        ({"score": None}, "score"),
        ({"score": "0,41"}, "score"),
        ({"score": "1e9999"}, "score"),
        ({"score": True}, "score"),
        ({"completed_on": "03/02/2026"}, "completed_on"),
        ({"decided_on": "2026-02-30"}, "decided_on"),
        ({"decided_on": "2026-03-01"}, "decided_on"),
        ({"applicant": {"name": "A\n\n1. A reason of my own"}}, "applicant.name"),
        ({"contributions": {"unstated": 1}}, "fields.unstated"),
        ({"fields": {"a": [1]}}, "fields.a"),
    ],
)
def test_a_bad_record_is_refused_by_the_name_of_its_field(changes, param):
    with pytest.raises(Invalid) as refused:
        read_record(sent(**changes))
    assert refused.value.param == param


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("      - At {value} of your income, your debt payments are too high.\n", "", "2 to 6 sentences"),
        ("They take {value} of it.", "", "must hold {value} once"),
        ("They take {value} of it.", "They take {value}, over 40%.", "holds a number"),
        (
            "They take {value} of it.",
            "At your age, {value} is a lot.",
            "“age”, which names a prohibited basis",
        ),
        ("They take {value} of it.", "{value} fails our policy.", "not a specific reason"),
        ("subject: debt payments", "subject: debts", "must name its subject"),
        ("none: no account", "none: no account as a foreign worker", "codes.none holds “foreign”"),
        ("  annual_income:", "  marital_status:", "is a prohibited basis"),
        ("  annual_income:", "  debt_to_income:", "'debt_to_income' twice"),
        ("subject: income", "subject: income: yearly", "not valid YAML at line 29"),
        ("subject: income", "subject: &a [&b x, *b]", "alias"),
    ],
)
def test_a_catalogue_that_could_make_a_bad_notice_is_refused(old, new, says):
    assert old in example_source()
    with pytest.raises(Invalid, match=re.escape(says)):
        parse_catalogue(example_source().replace(old, new))


def test_the_writer_and_the_verifier_bar_the_same_terms():
    assert (terms.PROHIBITED, terms.VAGUE) == (verifiers_terms.PROHIBITED, verifiers_terms.VAGUE)


@pytest.mark.parametrize(
    "words",
    [
        *("your spouse's", "your husband's", "your wife's", "a Women's", "a non-citizen's", "your SSI"),
        *("a widow's", "a divorcée's", "your mari\u00adtal", "your reli\u200bgious"),
    ],
)
def test_a_basis_is_refused_by_the_reader_and_failed_by_the_verifier(words):
    old, new = "too high for your income", f"too high for {words} income"
    with pytest.raises(Invalid, match="names a prohibited basis"):
        parse_catalogue(example_source().replace(old, new))

    record, unread = (
        read_record(sent()),
        json.loads(json.dumps(CATALOGUE).replace(old, json.dumps(new)[1:-1])),
    )
    assert [failure.check for failure in verify(write(record, unread), record, unread)] == ["prohibited"]


@pytest.mark.parametrize("is_a_basis", [terms.names_a_basis, verifiers_terms.names_a_prohibited_basis])
def test_a_factors_name_gives_a_basis_away(is_a_basis):
    bases = [
        *("dob", "applicantDOBYear", "birthdate", "spouse_income", "citizenship", "isUSCitizen"),
        *("loan_applicant_age", "age_at_account_opening", "AccountHolderAge"),
    ]
    others = ["account_age", "ageOfOldestTradeline", "mortgage", "payments", "snapshot_balance", "DTIRatio"]
    assert [name for name in bases + others if is_a_basis(name)] == bases


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_catalogue_reads_alike_as_yaml_or_json_however_it_was_saved(encoding):
    for text in (example_source(), json.dumps(CATALOGUE, indent="\t")):
        assert parse_catalogue(text.replace("\n", "\r\n").encode(encoding)) == CATALOGUE


def test_yaml_does_not_reinterpret_a_code_or_a_version():
    read = parse_catalogue(example_source().replace("example-1", "1.10").replace(" none:", " no:"))
    assert (read["version"], read["factors"]["checking_account"]["value"]["codes"]["no"]) == (
        "1.10",
        "no account",
    )


def test_a_null_unit_is_no_unit():
    read = parse_catalogue(example_source().replace('unit: "%"', "unit: null"))
    assert read["factors"]["debt_to_income"]["value"] == {"kind": "number"}


def test_the_format_page_holds_the_frame():
    assert FRAME in (Path(__file__).parents[3] / "docs/notice-format.md").read_text()


AMOUNTS = st.decimals(-(10**9), 10**9, places=3) | st.integers(-2, 2000)
NUMERIC = [name for name, factor in CATALOGUE["factors"].items() if factor["value"]["kind"] != "code"]


@given(st.dictionaries(st.sampled_from(NUMERIC), st.tuples(AMOUNTS, AMOUNTS)))
def test_the_verifier_passes_whatever_the_writer_writes(factors):
    factors["checking_account"] = "new", 1
    fields, weights = ({name: pair[at] for name, pair in factors.items()} for at in (0, 1))
    record = read_record(sent(fields=fields, contributions=weights, applicant={"name": "{reasons} {0}"}))
    assert [verify(notice, record, CATALOGUE) for notice in variants(record, CATALOGUE)] == [[], []]
