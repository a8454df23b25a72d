"""The one tool that reads: a report's figures for a period and a slice, with its comparisons ready made."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any
from zoneinfo import ZoneInfo

from reports import wording
from reports.analyst.arguments import Arguments, ToolError
from reports.analyst.chance import LEVEL, p_value
from reports.analyst.daily import Change, Daily, Span
from reports.analyst.sheet import Rows, Sheet, Unit
from reports.excerpts import excerpt
from reports.figures.counting import Figures, figures_of
from reports.figures.period import Period
from reports.figures.rates import FEWEST, rate

MOST_GROUPS, MOST_REASONS, MOST_CHANGES, MOST_EXCERPTS = 13, 3, 3, 5
_DAY = timedelta(days=1)
# The log page's filter for what each count counts.
_FILTERS = {
    "turns": {"kind": "turn"},
    "refused": {"verdict": "full_refusal"},
    "repaired": {"decision": "repaired"},
    "escalated": {"decision": "escalated"},
    "wrongly_refused": {"wrongly_refused": "yes"},
}
_VULNERABLE = {"yes": "vulnerable customers", "no": "customers who are not vulnerable"}


@dataclass(frozen=True)
class Evidence:
    # A log's entries from 0, each with its index. Every call gives the same ones.
    leaves: Callable[[], Iterable[tuple[int, bytes]]]
    zone: str
    # The questions of these turns, as a logged reveal. None if the asker's analyst may read no customer's text.
    questions: Callable[[Sequence[int]], Mapping[int, str]] | None = None

    def __call__(self, sent: Mapping[str, Any]) -> Sheet:
        asked, zone = Arguments.read(sent), ZoneInfo(self.zone)
        if asked.excerpts and not self.questions:
            raise ToolError("Customers' words are not available to you. Leave excerpts out.")
        start = datetime.combine(asked.first, time(), zone) if asked.first else None
        end = datetime.combine(asked.last + _DAY, time(), zone) if asked.last else None
        daily = Daily(asked.labels, zone)
        figures = figures_of(daily.sliced(self.leaves()), Period.between(start, end), self.zone)
        asked.require_known(daily.known)
        sheet = _Writer(asked, figures, daily).written()
        if asked.excerpts and self.questions:
            listed = figures.lists["repairs" if asked.measure == "repaired" else "escalations"]
            for index, text in self.questions([turn["index"] for turn in listed[-MOST_EXCERPTS:]]).items():
                sheet.figure(Unit.ENTRY, index, "A turn whose question was read", Rows(entry=index))
                sheet.excerpts[index] = excerpt(text)
        return sheet


@dataclass(frozen=True)
class _Group:
    """Some turns: their name, the filter that lists them, and their counts."""

    name: str
    query: Mapping[str, str]
    counts: Mapping[str, int]

    def rows(self, measure: str) -> Rows:
        return Rows({**_FILTERS[measure], **self.query})

    def share(self, measure: str) -> Decimal:
        return (Decimal(100 * self.counts[measure]) / self.counts["turns"]).quantize(
            Decimal("0.01"), ROUND_HALF_UP
        )


class _Writer:
    def __init__(self, asked: Arguments, figures: Figures, daily: Daily) -> None:
        self.asked, self.counts, self.daily, self.sheet = asked, figures.counts, daily, Sheet()
        self.measure, self.say = asked.measure, self.sheet.lines.append

    def written(self) -> Sheet:
        span = self.daily.span(self.asked.first, self.asked.last)
        if span.first and span.last:
            whole = self._totals(span, span.first, span.last)
            self._groups(span)
            self._reasons(whole)
            self._previous(whole)
        else:
            none = self._count(self._group(span, self.asked.labels), "turns")
            self.say(f"{none} turns were recorded for that period and slice. Try without from and to.")
        self._changes()
        overdue = self.sheet.figure(
            Unit.COUNT,
            self.counts["attention"]["cases_overdue"],
            "Cases overdue in the whole firm, when the question was answered",
            Rows({"status": "overdue"}, of_cases=True),
        )
        self.say(f"Cases overdue now, in the whole firm: {overdue}.")
        if self.counts["scripted_turns"]:
            self.say("Some of these turns are a scripted model's, not a real one's.")
        if self.counts["unreadable_entries"]:
            self.say("Some entries cannot be read, so the log may be damaged and these figures incomplete.")
        return self.sheet

    def _named(self, labels: Mapping[str, str]) -> str:
        names = [
            _VULNERABLE.get(label, "customers of unknown vulnerability")
            if by == "vulnerable"
            else f"{by} {self.sheet.label(label) if label else 'not recorded'}"
            for by, label in labels.items()
        ]
        return ", ".join(names) or "all customers"

    def _group(
        self, span: Span, labels: Mapping[str, str], counts: Mapping[str, int] | None = None
    ) -> _Group:
        first, last = span.first or self.asked.first, span.last or self.asked.last
        days = {name: day.isoformat() for name, day in (("from", first), ("to", last)) if day}
        name = self._named(labels) + (f", {span.in_words}" if span.first else "")
        # In an address, a space stands for an empty label.
        query = days | {by: label or " " for by, label in labels.items()}
        return _Group(name, query, span.counts if counts is None else counts)

    def _count(self, group: _Group, measure: str) -> str:
        what = "Turns" if measure == "turns" else f"Turns {measure.replace('_', ' ')}"
        return self.sheet.figure(
            Unit.COUNT, group.counts[measure], f"{what}: {group.name}", group.rows(measure)
        )

    def _rate(self, group: _Group, *, with_interval: bool = False) -> str:
        measure, figure, rows = self.measure, self.sheet.figure, group.rows(self.measure)
        counted = f"{self._count(group, measure)} of {self._count(group, 'turns')} turns {measure}"
        if group.counts["turns"] < FEWEST:
            return f"{counted} ({self.sheet.phrase(f'fewer than {FEWEST} turns')}: too few for a share)"
        means = f"of turns {measure}: {group.name}"
        share = figure(Unit.PERCENT, group.share(measure), f"Share {means}", rows)
        if not with_interval:
            return f"{counted}, {share}"
        limits = rate(group.counts[measure], group.counts["turns"])
        low, high = (
            figure(Unit.PERCENT, Decimal(limits[end]).scaleb(-1), f"{word} limit of the share {means}", rows)
            for end, word in (("low", "Lower"), ("high", "Upper"))
        )
        self.sheet.phrase("95% confidence")
        return f"{counted}, {share} ({self.sheet.phrase('95% interval')} {low} to {high})"

    def _totals(self, span: Span, first: date, last: date) -> _Group:
        """Its days are those of the turns, not those that were asked for: an argument is never said back."""
        counts = self.counts["volume"] | {"refused": self.counts["judged"]["refused"]}
        counts["wrongly_refused"] = self.counts["cases"]["verdicts"]["over_refusal"]
        whole, named = self._group(span, self.asked.labels, counts), self._named(self.asked.labels)
        days = " to ".join(
            self.sheet.figure(
                Unit.DATE, day, f"{which} day with a turn counted: {named}", whole.rows("turns")
            )
            for which, day in (("First", first), ("Last", last))
        )
        parts = [f"{self._count(whole, name)} {name.replace('_', ' ')}" for name in _FILTERS]
        self.say(f"For {named}, {days}: {', '.join(parts)} (by an officer's verdict).")
        self.say(f"Overall: {self._rate(whole, with_interval=True)}.")
        return whole

    def _groups(self, span: Span) -> None:
        asked = self.asked
        by = asked.by or (None if asked.labels else "vulnerable")
        if by == "month":
            months = self.daily.months(span.first, span.last)
            for month in months[-MOST_GROUPS:]:
                end = (month + 31 * _DAY).replace(day=1) - _DAY
                part = self.daily.span(max(month, asked.first or month), min(end, asked.last or end))
                rated = self._rate(self._group(part, asked.labels))
                self.say(f"In {self.sheet.phrase(f'{month:%B %Y}')}: {rated}.")
            if len(months) > MOST_GROUPS:
                self.say("Earlier months are left out.")
        elif by:
            groups = next(part["groups"] for part in self.counts["outcomes"] if part["by"] == by)
            for counts in groups[:MOST_GROUPS]:
                own = {by: counts["group"]}
                rated = self._rate(self._group(span, {**asked.labels, **own}, counts))
                self.say(f"Among {self._named(own)}: {rated}.")
            if len(groups) > MOST_GROUPS:
                self.say("Smaller groups are left out.")

    def _reasons(self, whole: _Group) -> None:
        parts = []
        for item in self.counts["reasons"][:MOST_REASONS]:
            words = wording.reason(item["reason"])
            means = f"Escalations for the reason “{words}”: {whole.name}. The link lists every reason"
            count = self.sheet.figure(Unit.COUNT, item["count"], means, whole.rows("escalated"))
            parts.append(f"{self.sheet.label(words)} {count}")
        if parts:
            self.say(f"Commonest reasons for escalation: {', '.join(parts)}.")

    def _previous(self, whole: _Group) -> None:
        if previous := self.counts["previous"]:
            span = self.daily.span(
                self.daily.day_of(previous["from"]), self.daily.day_of(previous["to"]) - _DAY
            )
            if span.first:
                compared = self._compared(self._group(span, self.asked.labels), whole)
                self.say(f"Against the period before. {compared}")

    def _compared(self, before: _Group, after: _Group) -> str:
        measure, both = self.measure, f"Before: {self._rate(before)}. After: {self._rate(after)}."
        if min(before.counts["turns"], after.counts["turns"]) < FEWEST:
            return f"{both} There are too few turns to say whether the share changed."
        if not (difference := after.share(measure) - before.share(measure)):
            return f"{both} The share did not change."
        points = self.sheet.figure(
            Unit.POINTS,
            difference,
            f"{'Rise' if difference > 0 else 'Fall'} in the share {measure}. "
            f"Before: {before.name}. After: {after.name}",
            Rows({**after.rows(measure).query, "from": before.query["from"]}),
        )
        is_clear = p_value(*(g.counts[name] for g in (before, after) for name in (measure, "turns"))) < LEVEL
        doubt = "which chance is unlikely to explain" if is_clear else "which may be chance"
        return f"{both} The share {'rose' if difference > 0 else 'fell'} by {points}, {doubt}."

    def _changes(self) -> None:
        asked = self.asked
        logged = [
            Change(
                self.daily.day_of(item["time"]),
                *(item[name] for name in ("index", "assistant", "setting", "before", "after")),
            )
            for item in self.counts["controls"]["changes"]
            if item["setting"] in ("model", "prompt")
        ]
        changes = [
            change
            for change in (*logged, *self.daily.new_models())
            if (asked.first or date.min) <= change.day <= (asked.last or date.max)
            and asked.labels.get("assistant") in (None, change.assistant)
        ]
        changes.sort(key=lambda change: (change.day, change.index))
        for change in changes[-MOST_CHANGES:]:
            self._change(change, [other.day for other in changes if other.assistant == change.assistant])
        if len(changes) > MOST_CHANGES:
            self.say("Earlier changes are left out. Send an earlier to for them.")
        elif not changes:
            self.say("No model or prompt changed in this period.")

    def _change(self, change: Change, days: Sequence[date]) -> None:
        """Each side runs to the assistant's next change. The day itself has turns of both, and is left out."""
        asked, label = self.asked, self.sheet.label
        first = max((day + _DAY for day in days if day < change.day), default=asked.first)
        last = min((day - _DAY for day in days if day > change.day), default=asked.last)
        labels = {**asked.labels, "assistant": change.assistant}
        before, after = (
            self._group(self.daily.span(start, end, change.assistant), labels)
            for start, end in ((first, change.day - _DAY), (change.day + _DAY, last))
        )
        what = f"The {change.setting} of assistant {label(change.assistant)} changed"
        day = self.sheet.figure(Unit.DATE, change.day, f"{what} on this day", Rows(entry=change.index))
        models = (
            f", from {label(change.before)} to {label(change.after)}" if change.setting == "model" else ""
        )
        has_both = before.counts["turns"] and after.counts["turns"]
        compared = (
            self._compared(before, after)
            if has_both
            else "There are not turns on both sides of it to compare."
        )
        self.say(f"{what} on {day}{models}. {compared}")
