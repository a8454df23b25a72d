"""Proposes what to do with a question, or abstains. Only a clause decides: precedents inform, and never bind."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from gateway.policy.chronology import Moment, chronology
from gateway.policy.evidence import Reading
from gateway.policy.precedents import DraftClause, Rated, bears_on, draft_from, rate
from gateway.policy.records import Effect, Records
from gateway.policy.rulings import Fit, Ruling, rule
from gateway.policy.scopes import Situation


class Abstention(StrEnum):
    NO_CLAUSE = "no_clause"
    CONFLICTING_EVIDENCE = "conflicting_evidence"
    MISSING_FACT = "missing_fact"
    STALE_PRECEDENT = "stale_precedent"


@dataclass(frozen=True)
class Advice:
    ruling: Ruling
    precedents: tuple[Rated, ...]
    chronology: tuple[Moment, ...]
    draft: DraftClause | None

    @property
    def effect(self) -> Effect | None:
        """None when it abstains."""
        return self.ruling.effect

    @property
    def abstention(self) -> Abstention | None:
        if self.effect:
            return None
        if not self.ruling.is_silent:
            return Abstention.CONFLICTING_EVIDENCE if self.conflicts else Abstention.MISSING_FACT
        stale = self.precedents and not any(rated.is_sound for rated in self.precedents)
        return Abstention.STALE_PRECEDENT if stale else Abstention.NO_CLAUSE

    @property
    def clause(self) -> str | None:
        """The clause that governs, or else the first that might."""
        in_doubt = (weighed for weighed in self.ruling.weighed if weighed.fit is Fit.IN_DOUBT)
        found = self.ruling.governing or next(in_doubt, None)
        return found.citation if found else None

    @property
    def citations(self) -> tuple[str, ...]:
        """Each clause that was weighed, and the evidence on which its fit turned."""
        cited = [weighed.citation for weighed in self.ruling.weighed]
        cited += [item.id for reading in self._readings for item in reading.items]
        return tuple(cited)

    @property
    def conflicts(self) -> tuple[Reading, ...]:
        return tuple(reading for reading in self._readings if reading.conflicts)

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for weighed in self.ruling.weighed for name in weighed.missing))

    @property
    def contrary(self) -> tuple[Rated, ...]:
        """Precedents that the governing clause outranks."""
        return tuple(r for r in self.precedents if self.effect and r.precedent.effect is not self.effect)

    @property
    def _readings(self) -> list[Reading]:
        found = {reading.subject: reading for w in self.ruling.weighed for reading in w.readings}
        return list(found.values())


def advise(situation: Situation, at: datetime, cutoff: datetime, records: Records) -> Advice:
    """On a question asked at `at`, from what had been recorded by `cutoff`."""
    known = records.known_at(cutoff)
    ruling = rule(situation, at, known)
    rated = tuple(rate(case, at, known) for case in known.precedents if bears_on(case, situation))
    draft = draft_from(rated, situation) if ruling.is_silent else None
    return Advice(ruling, rated, chronology(situation, at, known, rated), draft)
