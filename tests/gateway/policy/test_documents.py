from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from gateway.engine.screen.topics import TOPICS
from gateway.policy import documents
from gateway.policy.clauses import clause_from, codes_of, unreachable
from gateway.policy.outlines import DocumentError
from gateway.policy.records import Records, Version
from gateway.policy.situations import situation_of
from gateway.policy.stances import stance_on
from gateway.policy.starters import STARTERS, starter

LONDON = ZoneInfo("Europe/London")
HEAD = "policy: house\ntitle: House rules\nclauses:\n  - id: one\n    effect: permit\n"


def read(text):
    return documents.read(text, LONDON)


def test_nothing_is_coerced():
    scope = "    scope: {jurisdiction: [NO, on], product: [010, 1.50, 2026-01-01, 12:30], vulnerable: no}\n"
    assert codes_of(read(HEAD + scope).clauses[0])["scope"] == {
        "jurisdiction": ["no", "on"],
        "product": ["010", "1.50", "12:30", "2026-01-01"],
        "vulnerable": ["no"],
    }


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2026-07-01", datetime(2026, 6, 30, 23, tzinfo=UTC)),
        ("2026-07-01 09:00:00 -05:00", datetime(2026, 7, 1, 14, tzinfo=UTC)),
        ("On approval", None),
    ],
)
def test_a_date_begins_in_the_firms_zone(written, moment):
    assert read(f"{HEAD}effective: {written}").effective_at == moment


@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("    exeptions: []", 6, "use exceptions"),
        ("    effect: prohibit", 6, "given twice"),
        ("  - {id: one, effect: refer}", 6, "as an earlier one does"),
        ("  - {id: two}", 6, "lacks its effect"),
        ("  - {id: two, effect: no}", 6, "choose from permit"),
        ("    scope:\n      topic: pension", 7, "choose from fraud"),
        ("    scope:\n      product: isa, bond", 7, "as a list"),
        ("    scope:\n      product: isa; bond", 7, "as a list"),
        ("    scope:\n      product: isa\uff0cbond", 7, "as a list"),
        ("    scope:\n      jurisdiction:\n        uk\n        ie", 8, "runs on"),
        ("    scope:\n      product: isa\n        - bond", 7, "runs on"),
        ("    scope:\n      jurisdiction: “uk”", 7, "curly quotes"),
        ("    text:\xa0Pasted\n    requires: a", 6, "no-break"),
        ("    scope:\n      product:", 7, "has no value"),
        ("    scope:\n      product: ~", 7, "has no value"),
        ("    scope: {product: []}", 6, "empty list"),
        ("    scope: {product: a@b.example}", 6, "no address"),
        ("    scope: {vulnerable: maybe}", 6, "yes or no"),
        ("    exceptions: [{}]", 6, "except everything"),
        ("    requires: a\n    unless: a", 7, "also requires"),
        ("    requires: Pension Guidance", 6, "lower-case"),
        ("    scope: &all {topic: tax}", 6, "Anchors"),
        ("    scope: *all", 6, "aliases"),
        ("    text: !!python/name:os.getcwd x", 6, "Tags"),
        ("    text: " + "[" * 5000, 6, "too deeply"),
        ("    text: See this: that", 6, "quotes"),
        ("    text: 'never closed\n\n", 6, "not closed"),
        ("\ttext: x", 6, "tabs"),
        ("    text: a\x00b", 6, "control character"),
        ('    text: "\\ud83d"', 6, "control character"),
        ('    text: "\\UFFFFFFFF"', 6, "out of range"),
        ("---\npolicy: other", 6, "second document"),
        ("effective: 01/02/2026", 6, "such as 2026-05-01"),
        ("effective: 2026-02-30", 6, "such as 2026-05-01"),
        ("effective: 2026-02-03 09:00:00", 6, "offset"),
        ("".join(f"  - {{id: c{n}, effect: permit}}\n" for n in range(60)), 55, "too long"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_line(rest, line, cause):
    with pytest.raises(DocumentError, match=f"^Line {line}: .*{cause}"):
        read(HEAD + rest)


def test_a_long_list_of_labels_survives_rewriting():
    labels = ", ".join(f"the saver\u2019s fixed rate bond issue {n}" for n in range(12))
    document = read(f"{HEAD}    scope: {{product: [{labels}]}}")
    assert len(document.clauses[0].scope.labels["product"]) == 12
    assert read(documents.text_of(document.tree)) == document


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_windows_saved_it(encoding):
    text = HEAD + "    text: Up to £5\n"
    assert documents.decoded(text.replace("\n", "\r\n").encode(encoding)) == text
    with pytest.raises(DocumentError, match=r"Line 6: .*UTF-8"):
        documents.decoded(text.encode("cp1252"))


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_an_example_that_survives_rewriting_and_covers_every_topic(name):
    document, now = read(starter(name)), datetime.now(UTC)
    assert document.example
    assert read(documents.text_of(document.tree)) == document
    assert not list(unreachable(document.clauses))
    clauses = tuple(clause_from(codes_of(clause)) for clause in document.clauses)
    records = Records(
        versions=(Version(policy=name, number=1, effective_at=now, recorded_at=now, clauses=clauses),)
    )
    stances = {topic: stance_on({"topic": topic}, now, records) for topic in TOPICS}
    assert {stance.abstention for stance in stances.values()} == {None, "missing_fact"}
    assert stances["savings"].effect == "permit"


def test_a_clause_behind_a_wider_one_is_unreachable():
    [(late, early)] = unreachable(read(HEAD + "  - {id: two, effect: refer, scope: {topic: tax}}").clauses)
    assert (late.id, early.id) == ("two", "one")


def test_a_turns_labels_are_folded_and_the_unknown_left_out():
    facts = {"product": " Current  ACCOUNT", "channel": None, "vulnerable": "unknown", "model": "x"}
    assert situation_of(facts) == {"product": "current account"}
