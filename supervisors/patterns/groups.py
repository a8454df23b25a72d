"""Refusals in groups, each against the turns that it is a share of."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, QuerySet

from gateway.engine.codes import Verdict
from gateway.engine.text import normalise, tokens
from gateway.models import Turn
from ledger.access.authorise import Access
from ledger.reading import texts_of
from supervisors.models import Case
from supervisors.patterns.scope import Scope
from supervisors.sampling.shares import Share
from supervisors.tallies.sums import sums_by

# Triggers are sealed, and have no column that would outlive an erasure, so grouping has to read each one.
MOST_READ = 2000


@dataclass(frozen=True)
class Group:
    # What picks out its turns: a `topic`, a `topic` and a `reason`, or the index of a turn with its `trigger`.
    key: Mapping[str, str | int]
    # By side: "before" and "after" a change, or else "" alone.
    shares: Mapping[str, Share]
    open_cases: int

    @property
    def refused(self) -> int:
        return sum(share.count for share in self.shares.values())

    @property
    def movement(self) -> str:
        """It rose or fell only if the two intervals lie apart. Empty if a side has too few to say."""
        if len(self.shares) < 2 or not all(share.is_stated for share in self.shares.values()):
            return ""
        before, after = self.shares["before"].bounds, self.shares["after"].bounds
        return "rose" if after[0] > before[1] else "fell" if after[1] < before[0] else "unclear"


@dataclass(frozen=True)
class Patterns:
    overall: Group
    topics: list[Group]
    triggers: list[Group]
    # The refusals with no trigger, by topic and reason.
    others: list[Group]
    # True if some triggers were not read. Their groups then have counts, and no denominator.
    is_cut_short: bool


def refusals(turns: QuerySet[Turn]) -> QuerySet[Turn]:
    """By the judge's verdict on the first reply, as reports count them. It says nothing of who was right."""
    return turns.filter(verdict=Verdict.FULL_REFUSAL)


def has_open_case(access: Access) -> Exists:
    return Exists(access.all(Case).filter(index=OuterRef("index"), status=Case.Status.OPEN))


def patterns_in(access: Access, scope: Scope) -> Patterns:
    """It returns no text, so it logs no read."""
    # Each is counted by side, and then by the key of a group.
    turns: dict[str, Counter[tuple[str, ...]]] = {side: Counter() for side in scope.sides}
    refused: dict[str, Counter[tuple[str, ...]]] = {side: Counter() for side in scope.sides}
    waiting: Counter[tuple[str, ...]] = Counter()
    for side, cut in scope.sides.items():
        counted = refusals(cut.rows(access.firm)).values_list("topic", "reason", "localised")
        # Erasure clears this mark, so it is in no tally. It is read first, so that it counts no turn that they lack.
        marked = {row[:2]: row[3] for row in counted.filter(localised=True).annotate(Count("index"))}
        for (topic, reason), sums in sums_by(access.firm, cut, "topic", "reason").items():
            turns[side].update({(): sums.turns, (topic,): sums.turns})
            with_trigger = marked.get((topic, reason), 0)
            for located, count in ((True, with_trigger), (False, sums.refused - with_trigger)):
                if count:
                    refused[side].update(dict.fromkeys(_keys(topic, reason, located), count))
        for topic, reason, located, count in counted.filter(has_open_case(access)).annotate(Count("index")):
            waiting.update(dict.fromkeys(_keys(topic, reason, located), count))

    def group(key: tuple[str, ...]) -> Group:
        shares = {side: Share(refused[side][key], turns[side][key[:1]]) for side in scope.sides}
        return Group(dict(zip(("topic", "reason"), key, strict=False)), shares, waiting[key])

    keys = sorted({key for side in scope.sides for key in (*turns[side], *refused[side])})
    by_trigger, is_cut_short = _located(access, scope)
    triggers = [
        Group(
            {"trigger": max(turn.index for turn in members)},
            {
                side: Share(
                    sum(turn.side == side for turn in members), 0 if is_cut_short else turns[side][()]
                )
                for side in scope.sides
            },
            sum(turn.is_open for turn in members),
        )
        for members in by_trigger.values()
    ]
    return Patterns(
        group(()),
        _largest_first(group(key) for key in keys if len(key) == 1),
        _largest_first(triggers),
        _largest_first(group(key) for key in keys if len(key) == 2),
        is_cut_short,
    )


def sharing_trigger(access: Access, scope: Scope, index: int) -> list[int]:
    """The refusals whose trigger is that of the turn at `index`. There are none once its text is erased."""
    fragment = texts_of(access.firm, [index]).get(index, {}).get("fragment")
    return [turn.index for turn in _located(access, scope)[0].get(_plain(fragment), [])] if fragment else []


@dataclass(frozen=True)
class _Located:
    index: int
    side: str
    is_open: bool


def _located(access: Access, scope: Scope) -> tuple[dict[str, list[_Located]], bool]:
    found, is_cut_short = [], False
    for side, cut in scope.sides.items():
        located = refusals(cut.rows(access.firm).filter(localised=True)).annotate(
            is_open=has_open_case(access)
        )
        rows = list(located.order_by("-index").values_list("index", "is_open")[: MOST_READ + 1])
        found += [_Located(index, side, is_open) for index, is_open in rows[:MOST_READ]]
        is_cut_short |= len(rows) > MOST_READ
    texts, groups = texts_of(access.firm, [turn.index for turn in found]), defaultdict(list)
    for turn in found:
        if fragment := texts.get(turn.index, {}).get("fragment"):
            groups[_plain(fragment)].append(turn)
    return groups, is_cut_short


def _plain(fragment: str) -> str:
    """The same for fragments that differ only in case, spacing or punctuation."""
    return " ".join(tokens(fragment)) or normalise(fragment)


def _keys(topic: str, reason: str, located: bool) -> list[tuple[str, ...]]:
    return [(), (topic,)] if located else [(), (topic,), (topic, reason)]


def _largest_first(groups: Iterable[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -group.refused)
