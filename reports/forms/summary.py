"""The first page, and the section on whether the record verifies."""

from collections.abc import Iterator

from gateway.engine.certificates import Standing
from reports import wording
from reports.figures.certificates import State
from reports.figures.counting import Figures
from reports.forms.blocks import (
    Block,
    Callout,
    Details,
    Heading,
    Headlines,
    Pair,
    Paragraph,
    Points,
    Row,
    Table,
    Verbatim,
)
from reports.forms.phrases import counted, span, when
from reports.snapshot import Integrity, Snapshot

LIMITS = (
    "Integrity is not completeness. Verification can show that recorded entries were not changed, removed or "
    "reordered. No ledger can show that the firm recorded every conversation.",
    "This report supports supervisory review. It is not a legal opinion, nor a finding that the firm has met "
    "any rule.",
)


def title(snapshot: Snapshot) -> str:
    return "Supervisory report" if snapshot.id else "Running report"


def labels(snapshot: Snapshot) -> list[str]:
    figures, found = snapshot.figures, []
    if snapshot.firm.fictional:
        found.append("This firm and its customers are fictional.")
    if scripted := figures.scripted_turns:
        found.append(
            f"A scripted model, not a real one, gave the replies in {scripted:,} of "
            f"{counted(figures.volume.turns, 'turn')}."
        )
    if any(run.scripted for run in figures.certifications):
        found.append("Certificates marked as scripted measure no real model.")
    return found


def particulars(snapshot: Snapshot) -> list[Pair]:
    return [
        ("Period", span(snapshot.period, snapshot.zone)),
        ("Time zone", snapshot.zone),
        ("Prepared", when(snapshot.made_at, snapshot.zone)),
        ("Report", snapshot.id or "Not issued: no copy is kept"),
    ]


def summary(snapshot: Snapshot) -> Iterator[Block]:
    volume, cases = snapshot.figures.volume, snapshot.figures.cases
    yield _verdict(snapshot.integrity)
    yield Details(particulars(snapshot))
    if found := labels(snapshot):
        yield Callout(
            "Not real data." if snapshot.firm.fictional else "Scripted model.", " ".join(found), "notice"
        )
    yield Heading("At a glance")
    headlines = {
        "Turns": volume.turns,
        "Passed through": volume.passthrough,
        "Repaired": volume.repaired,
        "Escalated": volume.escalated,
        "Cases open": cases.open,
        "Cases overdue": cases.overdue,
    }
    yield Headlines([(name, f"{n:,}") for name, n in headlines.items()])
    yield Points(list(_points(snapshot.figures)))


def _verdict(integrity: Integrity) -> Callout:
    if integrity.findings:
        first = integrity.findings[0]
        place = "" if first.check == "signer" else f"The first fault is at entry {first.index}. "
        text = (
            f"{place}{first.detail} The figures below are counted from the log as it now stands, and "
            "cannot be relied on."
        )
        return Callout("The chain does not verify.", text, "bad")
    if integrity.checkpoint is None:
        text = "The entries follow one another, but no checkpoint covers them all. Is the signer running?"
        return Callout("The chain is not yet signed.", text, "notice")
    text = (
        f"All {integrity.size:,} entries are intact, in order and covered by a signed checkpoint. "
        "That does not show that the firm recorded every conversation."
    )
    return Callout("The chain verifies.", text, "good")


def _points(figures: Figures) -> Iterator[str]:
    volume, cases = figures.volume, figures.cases
    if not volume.turns:
        yield "No turn was recorded for this period. The log cannot show whether none took place."
    else:
        yield (
            f"The firm's assistants refused in {figures.refused:,} of {counted(volume.turns, 'turn')}. "
            "A refusal is not in itself a wrong refusal."
            + (f" No reply is on record for {counted(figures.unjudged, 'turn')}." if figures.unjudged else "")
        )
    if volume.escalated:
        yield (
            f"Officers have decided {cases.decided:,} of {counted(volume.escalated, 'escalation')}, and found "
            f"the customer wrongly refused in {cases.wrongly_refused:,}."
        )
    if cases.overdue or cases.decided_late:
        yield (
            f"{counted(cases.overdue, 'open case is', 'open cases are')} past the deadline, and "
            f"{counted(cases.decided_late, 'case was', 'cases were')} decided after it."
        )
    if figures.outages:
        yield f"{counted(figures.outages, 'question')} got no reply because the model was unavailable."
    current = [run for run in figures.certifications if run.state is State.CURRENT]
    if standings := [held.standing for run in current for held in run.certificates]:
        passed, untested = standings.count(Standing.PASSED), standings.count(Standing.UNTESTED)
        yield (
            f"Of {counted(len(standings), 'current certificate')}, {passed:,} passed, "
            f"{len(standings) - passed - untested:,} failed and {counted(untested, 'is', 'are')} untested."
        )
    else:
        yield "No certificate was current at the end of the period."


def integrity(snapshot: Snapshot) -> Iterator[Block]:
    found, figures = snapshot.integrity, snapshot.figures
    yield Paragraph(
        "Each entry of the firm's log names the hash of the entry before it, and a signer outside the "
        "database signs checkpoints over them. For this report every hash, text seal and checkpoint "
        f"was checked again. {'No fault was found.' if found.ok else 'These faults were found.'}"
    )
    if found.findings:
        rows = [Row([str(fault.index), wording.check(fault.check), fault.detail]) for fault in found.findings]
        yield Table(["Entry", "Check", "Fault"], rows, is_numeric=False)
    if found.findings_cut_short:
        yield Paragraph(f"Verification stops after {len(found.findings)} faults, so there may be more.")
    if unreadable := figures.unreadable_entries:
        yield Paragraph(
            f"No figure counts the {counted(unreadable, 'entry', 'entries')} that could not be read."
        )
    yield from map(Paragraph, LIMITS)
    yield Heading("What this report covers")
    yield Details(
        [
            ("Log", found.origin),
            ("Entries", f"0 to {found.size - 1}"),
            ("Figures", f"Version {figures.version}"),
        ]
    )
    yield Heading("The checkpoint at which it ends")
    if found.checkpoint:
        yield Verbatim(found.checkpoint.splitlines())
    else:
        yield Paragraph("No signed checkpoint covers all of these entries.")
    if found.key:
        yield Heading("The log's verifier key")
        yield Verbatim([found.key])
        yield Paragraph("Confirm this key by another channel before relying on it.", is_note=True)
