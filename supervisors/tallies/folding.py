"""Adds new turns to the tally, and holds the tally to the turns. Writers of turns do none of this.

It goes by the log's order and not by time, so a turn that arrives late joins its own day.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import F

from gateway.engine.codes import Decision, Verdict
from gateway.models import Turn
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Log
from ledger.proofs.leaves import Leaf
from supervisors.tallies.days import day_of
from supervisors.tallies.models import GRAINS, LABELS, Mark, Tally

# Entries in one transaction.
CHUNK = 100_000

_COLUMNS = f"""firm_id, grain, day, key, assistant_id, {", ".join(LABELS)},
    turns, refused, repaired, escalated, earliest, latest, first_index, last_index"""
_FINEST = f"""
    SELECT firm_id, {{day}} AS day, assistant_id, {", ".join(LABELS)}, count(*) AS turns,
        count(*) FILTER (WHERE verdict = '{Verdict.FULL_REFUSAL}') AS refused,
        count(*) FILTER (WHERE decision = '{Decision.REPAIRED}') AS repaired,
        count(*) FILTER (WHERE decision = '{Decision.ESCALATED}') AS escalated,
        min(occurred_at) AS earliest, max(occurred_at) AS latest, min(index) AS first_index, max(index) AS last_index
    FROM gateway_turn WHERE firm_id = %s AND index >= %s AND index < %s
    GROUP BY firm_id, day, assistant_id, {", ".join(LABELS)}
"""
_ADD = f"""
    INSERT INTO tallies_tally AS kept ({_COLUMNS}) SELECT * FROM counted
    ON CONFLICT (firm_id, grain, day, key) DO UPDATE SET
        turns = kept.turns + excluded.turns, refused = kept.refused + excluded.refused,
        repaired = kept.repaired + excluded.repaired, escalated = kept.escalated + excluded.escalated,
        earliest = least(kept.earliest, excluded.earliest), latest = greatest(kept.latest, excluded.latest),
        last_index = excluded.last_index
"""
_DIFFERS = f"""
    , kept AS (SELECT {_COLUMNS} FROM tallies_tally WHERE firm_id = %s)
    SELECT EXISTS (TABLE counted EXCEPT ALL TABLE kept) OR EXISTS (TABLE kept EXCEPT ALL TABLE counted)
"""


def fold(firm: Firm) -> None:
    """Up to the log's head. It leaves the work to whoever is already at it."""
    with firm_scope(firm):
        Mark.objects.bulk_create([Mark(firm=firm)], ignore_conflicts=True)
        end = Log.objects.get(firm=firm).size
    while _fold_chunk(firm, end):
        pass


def _fold_chunk(firm: Firm, end: int) -> bool:
    with firm_scope(firm):
        mark = Mark.objects.select_for_update(skip_locked=True).filter(firm=firm).first()
        if mark is None or (start := mark.size_for(firm)) >= end:
            return False
        if not start:
            Tally.objects.filter(firm=firm).delete()
        mark.size, mark.zone, mark.version = min(start + CHUNK, end), firm.time_zone, mark.version + 1
        counted, values = _counted(firm, start, mark.size)
        with connection.cursor() as cursor:
            cursor.execute(counted + _ADD, values)
        mark.save()
    return True


class TurnAudit:
    """For verification's full pass, which has by then held each turn's row to its leaf."""

    name = "turns"

    def __init__(self, firm: Firm) -> None:
        self._firm = firm

    def read(self, leaves: Sequence[Leaf]) -> None:
        """It counts the rows instead."""

    def holds(self) -> bool:
        firm = self._firm
        # The lock holds off folding, but no reader and no writer of turns.
        mark = Mark.objects.select_for_update().filter(firm=firm).first()
        if mark is None or not mark.size_for(firm):
            return True
        if mark.size > Log.objects.get(firm=firm).size:
            return False
        counted, values = _counted(firm, 0, mark.size)
        with connection.cursor() as cursor:
            cursor.execute(counted + _DIFFERS, [*values, firm.id])
            return not cursor.fetchone()[0]

    def mend(self) -> None:
        """Pages count the turns themselves until the next fold."""
        Mark.objects.filter(firm=self._firm).update(size=0, version=F("version") + 1)


def _counted(firm: Firm, start: int, end: int) -> tuple[str, list[Any]]:
    """A WITH clause whose `counted` has the tally's rows for a run of entries, and its values."""
    day = day_of(Turn.objects.filter(firm=firm, index__gte=start, index__lt=end), firm.zone)
    grains = " UNION ALL ".join(_in_grain(number, labels) for number, labels in enumerate(GRAINS))
    clause = f"WITH finest AS ({_FINEST.format(day=day.sql)}), counted AS ({grains})"
    return clause, [*day.params, firm.id, start, end]


def _in_grain(number: int, labels: tuple[str, ...]) -> str:
    group = ", ".join(("assistant_id", *labels))
    columns = ", ".join(label if label in labels else "''::text" for label in LABELS)
    return f"""
        SELECT firm_id, {number}, day, sha256(convert_to(ROW({group})::text, 'UTF8')), assistant_id,
            {columns},
            sum(turns), sum(refused), sum(repaired), sum(escalated),
            min(earliest), max(latest), min(first_index), max(last_index)
        FROM finest GROUP BY firm_id, day, {group}
    """
