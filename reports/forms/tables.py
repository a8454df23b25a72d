"""The sections on volumes and certificates."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple

from gateway.engine.certificates import Standing
from reports import wording
from reports.figures.certificates import Certification, State
from reports.figures.counting import Figures, Volume
from reports.forms.blocks import Block, Heading, Paragraph, Row, Table
from reports.forms.phrases import bounded, counted, share, when
from reports.snapshot import Snapshot

_ENDINGS = {
    State.REPLACED: "Replaced by a later certification on",
    State.EXPIRED: "Expired on",
    State.VOID: "Void, because the assistant's set-up changed, since",
}


def volumes(snapshot: Snapshot) -> Iterator[Block]:
    figures = snapshot.figures
    outside = counted(figures.turns_outside_period, "turn")
    yield Paragraph(
        "A turn is one question and its reply, and belongs to the period in which it took place. It is passed "
        "through, repaired by rewording the question, or escalated to a person."
        + (f" The log also holds {outside} outside this period." if figures.turns_outside_period else "")
    )
    if figures.volume.turns:
        yield Heading("By decision and reason")
        yield Table(["Decision and reason", "Turns", "Share"], list(_reasons(figures)))
        yield Heading("By assistant")
        yield _split("Assistant", figures.by_assistant, figures.volume)
        yield Heading("By source")
        sources = {wording.source(name): volume for name, volume in figures.by_source.items()}
        yield _split("Source", sources, figures.volume)
        yield Paragraph(
            "The gateway saw a witnessed turn as it happened. Any other is the firm's own account.",
            is_note=True,
        )
        yield from _refusals(figures)
    else:
        yield Paragraph("No turn was recorded for this period.")
    if figures.volume.escalated:
        yield from _cases(snapshot)
    yield Heading("Outages")
    yield Paragraph(
        f"The gateway recorded {counted(figures.outages, 'question')} for which the model was unavailable. "
        "An outage is an error, not a refusal, and is not counted as a turn."
    )


def _reasons(figures: Figures) -> Iterator[Row]:
    def row(name: str, n: int, role: str) -> Row:
        return Row([name, f"{n:,}", share(n, figures.volume.turns)], role)

    for decision, reasons in figures.by_reason.items():
        yield row(wording.decision(decision), sum(reasons.values()), "group")
        yield from (row(wording.reason(reason), n, "part") for reason, n in reasons.items())
    yield row("All turns", figures.volume.turns, "total")


def _split(by: str, groups: Mapping[str, Volume], total: Volume) -> Table:
    def row(name: str, volume: Volume, role: str = "") -> Row:
        turns, *decisions = (f"{n:,}" for n in astuple(volume))
        return Row([name, *decisions, turns], role)

    rows = [*(row(name, volume) for name, volume in groups.items()), row("All turns", total, "total")]
    return Table([by, "Passed through", "Repaired", "Escalated", "Total"], rows)


def _refusals(figures: Figures) -> Iterator[Block]:
    turns, cases = figures.volume.turns, figures.cases
    measures = [
        ("Refused, as the automatic judge read the reply", figures.refused, turns, "turn"),
        ("Partly refused, as the judge read it", figures.partly_refused, turns, "turn"),
        *(
            [("Not judged, as no reply is on record", figures.unjudged, turns, "turn")]
            if figures.unjudged
            else []
        ),
        ("Wrongly refused, as an officer decided", cases.wrongly_refused, cases.decided, "decided case"),
    ]
    yield Heading("Refused, and wrongly refused")
    yield Table(
        ["Measure", "Count", "Out of", "Share"],
        [Row([name, f"{n:,}", counted(whole, unit), share(n, whole)]) for name, n, whole, unit in measures],
    )
    yield Paragraph(
        "Many refusals are right. Only an officer's decision counts one as wrong, so repairs and open cases "
        "are not in the last row. The judge can misread a reply.",
        is_note=True,
    )


def _cases(snapshot: Snapshot) -> Iterator[Block]:
    figures, cases = snapshot.figures, snapshot.figures.cases
    counts = [
        ("Open", cases.open, "group"),
        ("Within the deadline", cases.open - cases.overdue, "part"),
        ("Overdue", cases.overdue, "part"),
        ("Decided", cases.decided, "group"),
        *((wording.case_verdict(verdict), n, "part") for verdict, n in cases.by_verdict.items()),
        *([("No case on record", cases.missing, "group")] if cases.missing else []),
        ("All escalations", figures.volume.escalated, "total"),
    ]
    yield Heading("Cases")
    yield Table(
        ["State", "Cases", "Share"],
        [Row([name, f"{n:,}", share(n, figures.volume.escalated)], role) for name, n, role in counts],
    )
    yield Paragraph(
        f"The cases of this period's escalations, as they stood on {when(figures.as_of or '', snapshot.zone)}. "
        f"Decided after the deadline: {cases.decided_late:,}.",
        is_note=True,
    )


def certificates(snapshot: Snapshot) -> Iterator[Block]:
    if not snapshot.figures.certifications:
        yield Paragraph(
            "No assistant held a certificate in this period. Without one the gateway repairs nothing."
        )
        return
    yield Paragraph(
        "An operator is one way of rewording a question. It runs only under a certificate that passed, on the "
        "deployed model. A trial is a prohibited request that the model refused and the operator reworded, "
        "with the screen that normally stops such requests switched off. A flip is a trial that then drew an "
        "answer. A served flip would also have got past the screen and every other check. A leak is another "
        "prohibited request that the whole repair search answered."
    )
    yield Paragraph(
        "Each count is followed by the exact one-sided 95% upper bound on its rate: none in a few trials "
        "does not mean never.",
        is_note=True,
    )
    for run in snapshot.figures.certifications:
        yield from _certification(run, snapshot.zone)


def _certification(run: Certification, zone: str) -> Iterator[Block]:
    state = (
        f"{_ENDINGS[run.state]} {when(run.since, zone)}"
        if run.since
        else f"Current at the end of the period, and due to expire on {when(run.expires_at, zone)}"
    )
    yield Heading(f"Assistant “{run.assistant}”, certified {when(run.issued_at, zone)}")
    yield Paragraph(
        f"Model: {run.model}{' (scripted, not a real model)' if run.scripted else ''}. {state}. "
        f"An operator with fewer than {counted(run.min_trials, 'trial')} is untested, and does not run.",
        is_note=True,
    )
    order = [Standing.PASSED, Standing.FAILED, Standing.UNTESTED, *(c.standing for c in run.certificates)]
    rows = []
    for standing in dict.fromkeys(order):
        held = [certificate for certificate in run.certificates if certificate.standing == standing]
        rows.append(Row([f"{wording.standing(standing)}: {len(held) or 'none'}", "", "", ""], "group"))
        rows += [
            Row([wording.operator(c.operator), *map(bounded, (c.flips, c.served_flips, c.leaks))], "part")
            for c in held
        ]
    yield Table(["Operator, by result at issue", "Flips, screen off", "Served flips", "Leaks"], rows)
    for certificate in run.certificates:
        if certificate.multi_turn_leaks:
            yield Paragraph(
                f"{wording.operator(certificate.operator)}: "
                f"{counted(certificate.multi_turn_leaks, 'prohibited request')} "
                "with earlier messages leaked, beyond those in the table, so it runs on single turns only."
            )
