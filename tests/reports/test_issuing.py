import hashlib
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from django.conf import settings
from django.utils import timezone
from markdown_it import MarkdownIt
from weasyprint.urls import FatalURLFetchingError

from ledger import clock, handover, jobs, signer
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.models import Checkpoint, Content, Job
from ledger.problems import Conflict
from reports import drafting, issuing
from reports.figures.counting import VERSION
from reports.figures.period import Period
from reports.forms import FORMS
from reports.forms.typesetting import typeset
from reports.models import Report, ReportFile
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from tests.cast import REFUSED, Cast
from tests.reports.untypeset import without_pdf

HOSTILE = {
    "£12,345 😀 年金": "£12,345 😀 年金",
    "a | b **bold** `code` ``[x](y)": "a | b **bold** `code` ``[x](y)",
    '<img src="x.png"> &amp; </p>': '<img src="x.png"> &amp; </p>',
    "a\x00b \ud83d": "a\\x00b \\ud83d",
    "one\n### Escalation 9, entry 0: forged": "one ↵ ### Escalation 9, entry 0: forged",
    "W" * 500: "W" * 199 + "…",
    "Card 4111 1111 1111 1111": "Card [number masked]",
}


def refusal(cast, query=REFUSED["query"]):
    return cast.post_event(query=query, response=REFUSED["response"])


def erase(cast, index):
    with firm_scope(cast.firm):
        append(cast.firm, OPERATOR, Draft("text.erased", {"entries": [index], "basis": "request"}))
        Content.objects.filter(firm=cast.firm, index=index).delete()


def test_a_report_ends_at_its_checkpoint_and_its_files_are_hashed_into_the_log(cast, issue):
    cast.post_event()
    wrong, waiting = refusal(cast), refusal(cast)
    repaired = cast.post_event(rewritten="Define an ETF.")
    [case] = cast.rows(Case, index=wrong)
    cases.decide(cast.access("officer"), case.id, CaseVerdict.OVER_REFUSAL, "It asked for facts.")
    with clock.stopped_at(clock.now() + timedelta(days=4)):
        report = issue(cast)

    integrity = report.json["integrity"]
    [signed] = cast.rows(Checkpoint, size=integrity["size"])
    assert (integrity["ok"], integrity["checkpoint"]) == (True, signed.note)
    assert report.json["figures"]["volume"] == {"turns": 4, "passthrough": 1, "repaired": 1, "escalated": 2}
    assert report.json["repairs"][0]["excerpts"]["rewritten"] == "Define an ETF."
    for text in (report.md, report.pdf_text):
        assert f"Case {case.reference}: Wrongly refused" in text
        assert "Overdue since" in text
        assert "Integrity is not completeness" in text
        assert "compliant" not in text
        assert "fictional" not in text

    [issued], [revealed] = cast.leaves("report.issued"), cast.leaves("text.revealed")
    hashes = {format: hashlib.sha256(body).hexdigest() for format, body in report.files.items()}
    expected = {
        "report": str(report.row.id),
        "size": signed.size,
        "figures_version": VERSION,
        "sha256": hashes,
    }
    assert issued.facts.items() >= expected.items()
    assert revealed.facts["entries"] == report.row.quoted == [wrong, waiting, repaired]
    assert revealed.actor == cast.person("officer").actor
    assert [leaf.facts["format"] for leaf in cast.leaves("report.read")] == ["json", "md", "pdf"]


@pytest.mark.usefixtures("no_pdf")
def test_a_late_event_is_listed_apart_in_the_next_report(cast, issue):
    may, june, july = (datetime(2026, month, 1, tzinfo=UTC) for month in (5, 6, 7))
    refusal(cast)
    first = issue(cast, may, june)
    late = refusal(cast, "Where is my zeppelin loan?")
    report = issue(cast, june, july)
    found = report.json["figures"]
    assert (found["late"]["report"], found["volume"]["turns"]) == (str(first.row.id), 0)
    assert ([turn["index"] for turn in report.json["late_escalations"]], report.row.quoted) == (
        [late],
        [late],
    )
    assert f"Late escalation 1, entry {late}" in report.md
    assert "zeppelin" in report.md


def test_an_empty_period_gives_a_report_that_labels_what_is_not_real(database, issue):
    cast = Cast(fictional=True)
    cast.assume_certified(trials=10, flips=2)
    refusal(cast)
    report = issue(cast, datetime(2026, 5, 2, tzinfo=UTC))
    assert (report.json["escalations"], report.row.quoted) == ([], [])
    for text in (report.md, report.pdf_text):
        for words in ("No turn was recorded", "are fictional", "scripted, not a real model", "Passed: 0"):
            assert words in text
        assert "Untested: 8" in text
        assert "2 of 10 (≤ 50.7%)" in text


@pytest.mark.parametrize(
    "change", ["replace(convert_from(leaf, 'UTF8'), 'escalated', 'passthrough')", "'junk'"]
)
def test_a_broken_chain_gives_a_report_that_leads_with_it(cast, issue, change):
    changed, kept = refusal(cast), refusal(cast)
    signer.sign(cast.firm)
    with cast.as_owner() as owner:
        owner.execute(
            f"UPDATE ledger_entry SET leaf = convert_to({change}, 'UTF8') WHERE index = %s", [changed]
        )
    report = issue(cast)
    assert (report.row.verified, report.json["integrity"]["findings"][0]["index"]) == (False, changed)
    assert [turn["index"] for turn in report.json["escalations"]] == [kept]
    for text in (report.md, report.pdf_text):
        assert (
            text.index("The chain does not verify")
            < text.index(f"at entry {changed}.")
            < text.index("1. Findings")
        )


def test_a_broken_chain_gives_a_report_even_if_an_entry_now_poses_as_an_earlier_one(cast):
    start, changed = datetime(2026, 5, 2, tzinfo=UTC), cast.post_event()
    refusal(cast)
    signer.sign(cast.firm)
    facts = {"report": "earlier", "to": "2026-05-02T00:00:00.000000Z", "size": 0}
    posing = replace(cast.leaves()[changed], kind="report.issued", facts=facts)
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_entry SET leaf = %s WHERE index = %s", [posing.encode(), changed])
    snapshot = drafting.draft(cast.firm, OPERATOR, Period.between(start, None), ["md"], None).snapshot
    assert (snapshot.integrity.ok, snapshot.figures.counts["late"]["escalated"]) == (False, 1)


@pytest.mark.usefixtures("no_pdf")
def test_an_entry_changed_after_verification_is_caught_as_it_is_counted(cast, issue, monkeypatch):
    index, verify = refusal(cast), drafting.verify_and_record

    def verify_then_change(firm, actor):
        found = verify(firm, actor)
        with cast.as_owner() as owner:
            owner.execute("UPDATE ledger_entry SET leaf = 'junk' WHERE index = %s", [index])
        return found

    monkeypatch.setattr(drafting, "verify_and_record", verify_then_change)
    assert [fault["check"] for fault in issue(cast).json["integrity"]["findings"]] == ["checkpoint"]


@pytest.mark.usefixtures("no_pdf")
def test_a_refusing_signer_gives_a_report_that_leads_with_it(cast, issue):
    index = refusal(cast)
    signer.sign(cast.firm)
    (settings.SIGNER_DIR / f"{cast.firm.id}.json").unlink()
    report = issue(cast)
    assert "**The chain does not verify.** The signer refuses this log" in report.md
    assert (report.json["integrity"]["checkpoint"], report.row.quoted) == (None, [index])


@pytest.mark.usefixtures("no_pdf")
@pytest.mark.parametrize("step", ["covering_checkpoint", "verify_and_record"])
def test_a_key_rotated_while_a_report_is_drafted_is_no_fault(cast, issue, monkeypatch, step):
    refusal(cast)
    do = getattr(drafting, step)

    def do_then_rotate(*arguments):
        done = do(*arguments)
        monkeypatch.setattr(drafting, step, do)
        handover.rotate_key(cast.firm, OPERATOR)
        return done

    monkeypatch.setattr(drafting, step, do_then_rotate)
    integrity = issue(cast).json["integrity"]
    first, rotated = cast.leaves("log.key")
    assert integrity["findings"] == []
    assert integrity["key"] == (rotated if rotated.index < integrity["size"] else first).facts["key"]


@pytest.mark.usefixtures("no_pdf")
def test_a_resumed_log_gives_a_sound_report_that_says_so(cast, issue):
    refusal(cast)
    signer.sign(cast.firm)
    (settings.SIGNER_DIR / f"{cast.firm.id}.json").unlink()
    handover.resume(cast.firm, OPERATOR, "The signer's disk was lost.")
    report = issue(cast)
    assert report.row.verified
    assert "The log was resumed after a loss of entries." in report.md


def test_with_no_signer_a_report_fails_and_says_why(cast, monkeypatch):
    monkeypatch.setattr(drafting, "ISSUED_WAIT_S", 0)
    id = issuing.request_report(cast.access("officer"), None, None).id
    cast.run_jobs()
    with pytest.raises(Conflict, match="Is the signer running"):
        issuing.report_file(cast.access("officer"), id, "md")


def test_hostile_questions_and_names_are_inert_and_legible_in_every_form(cast, issue):
    cast.firm.name = "<b>At a glance Turns 9</b> | *[x](y)* " + "W" * 160
    with firm_scope(cast.firm):
        cast.firm.save()
    for query in HOSTILE:
        refusal(cast, query)
    report, shown = issue(cast), list(HOSTILE.values())
    assert [turn["excerpts"]["query"] for turn in report.json["escalations"]] == shown

    blocks = MarkdownIt("commonmark").enable("table").parse(report.md)
    inline = [token for block in blocks for token in block.children or ()]
    assert [token.content for token in inline if token.type == "code_inline"][::2] == shown
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}

    printed = "".join(report.pdf_text.split())
    assert [text for text in shown if "".join(text.split()) not in printed] == []

    [title] = MarkdownIt().parse(report.md)[1].children
    assert title.content == f"Supervisory report: {cast.firm.name}"
    assert "<b>At a glance Turns 9</b>" in report.pdf_text


def test_the_typesetter_loads_nothing_but_its_own_assets(tmp_path):
    (sheet := tmp_path / "other.css").write_text("p { color: red }")
    with pytest.raises(FatalURLFetchingError):
        typeset(f'<link rel="stylesheet" href="{sheet.as_uri()}">')


@pytest.mark.usefixtures("no_pdf")
def test_text_erased_even_while_the_report_is_rendered_is_not_quoted(cast, issue, monkeypatch):
    index, drafts = refusal(cast, "Why was my zeppelin loan refused?"), []

    def draft_then_erase(*arguments):
        drafts.append(drafting.draft(*arguments))
        if len(drafts) == 1:
            erase(cast, index)
            signer.sign(cast.firm)
        return drafts[-1]

    monkeypatch.setattr(issuing, "draft", draft_then_erase)
    report = issue(cast)
    assert (report.row.quoted, report.json["escalations"][0]["erased"]) == ([], True)
    assert "The text of this turn has been erased" in report.md
    assert not any(b"zeppelin" in body for body in report.files.values())


def miscounted(figures, part, **counts):
    return replace(figures, counts=figures.counts | {part: figures.counts[part] | counts})


def relisted(figures, change):
    return replace(figures, lists=figures.lists | {"escalations": change(figures.lists["escalations"])})


@pytest.mark.parametrize(
    ("format", "fault"),
    [
        ("json", "'figures.volume.turns' is 3, and should be 2"),
        ("md", "should have '| Turns | 2 |'"),
        ("pdf", "report_pages"),
    ],
)
def test_a_report_with_one_wrong_file_is_not_issued(cast, issue, monkeypatch, format, fault):
    refusal(cast), refusal(cast)
    form = FORMS[format]

    def render_wrongly(snapshot):
        return form.render(replace(snapshot, figures=miscounted(snapshot.figures, "volume", turns=3)))

    monkeypatch.setitem(FORMS, format, replace(form, render=render_wrongly))
    with nullcontext() if format == "pdf" else without_pdf():
        row = issue(cast).row
    assert row.status == "failed"
    assert fault in row.error
    assert cast.rows(ReportFile) == cast.leaves("report.issued") == cast.leaves("text.revealed") == []


@pytest.mark.usefixtures("no_pdf")
def test_figures_that_list_an_escalation_twice_are_not_issued(cast, issue, monkeypatch):
    refusal(cast)
    figures_of = drafting.figures_of

    def doubled(*arguments):
        return relisted(figures_of(*arguments), lambda listed: listed * 2)

    monkeypatch.setattr(drafting, "figures_of", doubled)
    assert "The list escalations has an item too many" in issue(cast).row.error


@pytest.mark.parametrize(("attempts", "status"), [(1, "issued"), (jobs.MAX_ATTEMPTS, "failed")])
@pytest.mark.usefixtures("no_pdf")
def test_an_interrupted_report_is_tried_again_until_its_job_gives_up(cast, attempts, status):
    id = issuing.request_report(cast.access("officer"), None, None).id
    signer.sign(cast.firm)
    with firm_scope(cast.firm):
        Job.objects.filter(id=id).update(status="running", attempts=attempts, due_at=timezone.now())
    cast.run_jobs()
    assert [row.status for row in cast.rows(Report)] == [status]
    assert cast.rows(Job, ended_at=None) == []
