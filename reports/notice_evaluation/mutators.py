"""Fourteen ways to make a genuine notice wrong.

Each is as careful as a forger would be. It keeps the text in step with the reasons, and some change the record
or the catalogue to match, so that every check is the only thing that stops some mutant.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

from reports.notices.catalogue import Catalogue
from reports.notices.record import Record
from reports.notices.writer import MAX_REASONS, NoNotice, write

Data = dict[str, Any]


@dataclass(frozen=True)
class Specimen:
    """What the verifier is given. Mutants share the parts that they leave alone, so nothing is changed in place."""

    notice: Data
    record: Data
    catalogue: Data
    variant: int

    @property
    def reasons(self) -> list[Data]:
        return list(self.notice["reasons"])


@dataclass(frozen=True)
class Mutator:
    """`apply` gives None for a notice that has nothing for it to change."""

    name: str
    check: str
    apply: Callable[[Specimen], Specimen | None]


def genuine(record: Record, catalogue: Catalogue, variant: int) -> Specimen:
    return Specimen(dict(write(record, catalogue, variant)), dict(record), dict(catalogue), variant)


def swap_reasons(given: Specimen) -> Specimen | None:
    *earlier, last = given.reasons
    return _giving(given, [*earlier[:-1], last, earlier[-1]]) if earlier else None


def replace_top_reason(given: Specimen) -> Specimen | None:
    other = _another_reason(given)
    return _giving(given, [other, *given.reasons[1:]]) if other else None


def add_fifth_reason(given: Specimen) -> Specimen | None:
    other = _another_reason(given) if len(given.reasons) == MAX_REASONS else None
    return _giving(given, [*given.reasons, other]) if other else None


def give_no_reason(given: Specimen) -> Specimen:
    level = dict.fromkeys(given.record["contributions"], "0")
    return replace(_giving(given, []), record=given.record | {"contributions": level})


def name_a_basis(given: Specimen) -> Specimen:
    return _approving(given, lambda text: f"{text} We also considered your marital status.")


def rest_on_a_basis(given: Specimen) -> Specimen:
    listed = [*given.catalogue["prohibited"], given.reasons[-1]["factor"]]
    return replace(given, catalogue=given.catalogue | {"prohibited": listed})


def cite_internal_standards(given: Specimen) -> Specimen:
    return _approving(given, lambda text: f"{text} You did not meet our internal standards.")


def omit_the_value(given: Specimen) -> Specimen:
    subject = given.catalogue["factors"][given.reasons[-1]["factor"]]["subject"]
    return _approving(given, lambda text: f"We considered: {subject}.")


def decline_the_approved(given: Specimen) -> Specimen:
    return replace(given, record=given.record | {"decision": "approved"})


def change_a_digit(given: Specimen) -> Specimen | None:
    for place, reason in enumerate(given.reasons):
        if digit := re.search("[0-9]", reason["text"]):
            text = reason["text"].replace(digit[0], str(int(digit[0]) % 9 + 1), 1)
            return _saying(given, place, text)
    return None


def invent_a_number(given: Specimen) -> Specimen:
    # Longer than any number that the reason has, so it is never the applicant's own by chance.
    limit = "9" + "".join(re.findall("[0-9]", given.reasons[-1]["text"]))
    return _approving(given, lambda text: f"{text} The limit is {limit}.")


def cut_the_legal_paragraph(given: Specimen) -> Specimen:
    cut = {part: given.notice[part].replace("national origin, ", "") for part in ("frame", "text")}
    return replace(given, notice=given.notice | cut)


def add_a_postscript(given: Specimen) -> Specimen:
    return replace(given, notice=given.notice | {"text": given.notice["text"] + "Do not apply again.\n"})


def reword_a_reason(given: Specimen) -> Specimen:
    return _saying(given, 0, f"We are sorry. {given.reasons[0]['text']}")


MUTATORS = tuple(
    Mutator(apply.__name__, check, apply)
    for check, apply in (
        ("derivation", swap_reasons),
        ("derivation", replace_top_reason),
        ("count", add_fifth_reason),
        ("count", give_no_reason),
        ("prohibited", name_a_basis),
        ("prohibited", rest_on_a_basis),
        ("specific", cite_internal_standards),
        ("specific", omit_the_value),
        ("decision", decline_the_approved),
        ("numbers", change_a_digit),
        ("numbers", invent_a_number),
        ("frame", cut_the_legal_paragraph),
        ("frame", add_a_postscript),
        ("wording", reword_a_reason),
    )
)


def _giving(given: Specimen, reasons: list[Data]) -> Specimen:
    before, after = (
        "\n".join(f"{n}. {reason['text']}" for n, reason in enumerate(listed, 1))
        for listed in (given.reasons, reasons)
    )
    text = given.notice["text"].replace(before, after)
    return replace(given, notice=given.notice | {"reasons": reasons, "text": text})


def _saying(given: Specimen, place: int, text: str) -> Specimen:
    reasons = given.reasons
    reasons[place] = reasons[place] | {"text": text}
    return _giving(given, reasons)


def _approving(given: Specimen, change: Callable[[str], str]) -> Specimen:
    """Changes the last reason and its wordings alike, as though a bad sentence had got into the catalogue."""
    last, factors = given.reasons[-1], given.catalogue["factors"]
    factor = factors[last["factor"]]
    changed = factor | {"wordings": [change(wording) for wording in factor["wordings"]]}
    catalogue = given.catalogue | {"factors": factors | {last["factor"]: changed}}
    return replace(_saying(given, -1, change(last["text"])), catalogue=catalogue)


def _another_reason(given: Specimen) -> Data | None:
    """A true, approved sentence about a factor that is not among the reasons."""
    for name in sorted(given.record["contributions"].keys() - {r["factor"] for r in given.reasons}):
        alone = given.record | {"contributions": {name: "1"}, "higher_is": "worse", "threshold": None}
        try:
            notice = write(cast(Record, alone), cast(Catalogue, given.catalogue), given.variant)
        except NoNotice:
            continue
        return dict(notice["reasons"][0])
    return None
