"""Clauses, evidence and rulings in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass

from gateway.policy.chronology import Status
from gateway.policy.clauses import labels_of
from gateway.policy.records import Clause, Evidence, Standing
from gateway.policy.rulings import Fit, Weighed
from gateway.policy.scopes import DIMENSIONS, Scope
from gateway.policy.stances import Stance
from reports import wording

dimension = wording.Vocabulary({"customer_group": "Customer group", "vulnerable": "Vulnerable customer"})
TONES: dict[str | None, str] = {"permit": "good", "refer": "warn", "prohibit": "bad", None: "warn"}


@dataclass(frozen=True)
class Tag:
    words: str
    tone: str = "quiet"


STATES: dict[str, Tag] = {
    Status.IN_FORCE: Tag("In force", "info"),
    Status.NOT_YET: Tag("Not yet in force"),
    Status.ENDED: Tag("No longer in force"),
    Status.CORRECTED: Tag("Corrected"),
    Standing.GOOD: Tag("Good", "good"),
    Standing.SUPERSEDED: Tag("Superseded", "warn"),
    Standing.OVERTURNED: Tag("Overturned", "bad"),
    Standing.ONE_OFF: Tag("One-off", "warn"),
}


def label_words(name: str, label: str) -> str:
    if not label:
        return "Not given"
    return wording.topic(label) if name == "topic" else label.capitalize() if name == "vulnerable" else label


def scope_words(scope: Scope) -> str:
    parts = (
        f"{dimension(name)}: {' or '.join(label_words(name, label) for label in labels)}"
        for name, labels in labels_of(scope).items()
    )
    return " · ".join(parts) or "Every question"


@dataclass(frozen=True)
class Shown:
    clause: Clause
    # How it differs from the version before, if it does.
    change: str = ""

    @property
    def effect(self) -> Tag:
        return Tag(wording.effect(self.clause.effect), TONES[self.clause.effect])

    @property
    def terms(self) -> Iterator[tuple[str, str]]:
        clause = self.clause
        yield "Covers", scope_words(clause.scope)
        yield from (("Except", scope_words(scope)) for scope in clause.exceptions)
        if clause.requires:
            yield "Only while", " and ".join(f"“{subject}” holds" for subject in clause.requires)
        if clause.unless:
            yield "Not while", " or ".join(f"“{subject}” holds" for subject in clause.unless)


def stance_tag(stance: Stance | None) -> Tag:
    if stance is None:
        return Tag("No policy in force")
    words = wording.effect(stance.effect) if stance.effect else wording.abstention(stance.abstention)
    return Tag(words, TONES[stance.effect])


def says(item: Evidence) -> str:
    return f"{item.source} says that “{item.subject}” {'holds' if item.holds else 'does not hold'}"


def fit_words(weighed: Weighed) -> str:
    why = [says(item) for reading in weighed.readings for item in reading.items]
    why += [
        f"the turn does not say “{dimension(name)}”"
        if name in DIMENSIONS
        else f"there is no evidence on “{name}”"
        for name in weighed.missing
    ]
    opening = {
        Fit.APPLIES: "Applies",
        Fit.IN_DOUBT: "May apply",
        Fit.EXCEPTED: "Does not apply: one of its exceptions covers this question",
        Fit.UNMET: "Does not apply",
    }[weighed.fit]
    return f"{opening}: {'; '.join(why)}." if why else f"{opening}."
