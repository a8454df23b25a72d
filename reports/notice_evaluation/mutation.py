"""The mutation gate: every genuine notice passes, and every mutant fails the check that it aims at."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from reports.notice_evaluation.mutators import MUTATORS, Mutator, Specimen, genuine
from reports.notice_verifier import CHECKS, verify
from reports.notices.catalogue import Catalogue
from reports.notices.record import Record
from reports.notices.writer import NoNotice

WORDINGS = 2


class HarnessError(Exception):
    """The fault is in the evaluation, which therefore says nothing about the verifier."""


def mutate(
    records: Iterable[Record], catalogue: Catalogue, mutators: Sequence[Mutator] = MUTATORS
) -> dict[str, Any]:
    passed: list[Specimen] = []
    rejections = []
    unexplained = 0
    for record in records:
        for variant in range(WORDINGS):
            try:
                specimen = genuine(record, catalogue, variant)
            except NoNotice as refusal:
                # A decline that no factor explains has no true notice. Any other refusal is a fault.
                if refusal.code == "no_adverse_factor":
                    unexplained += 1
                    break
                failed = [refusal.code]
            else:
                failed = _failed(specimen)
            if failed:
                # It is not mutated: its mutants would fail whatever was done to them.
                rejections.append({"record": record["id"], "variant": variant, "failed": failed})
            else:
                passed.append(specimen)

    stopped_only_by: Counter[str] = Counter()
    rows = [_tried(mutator, passed, stopped_only_by) for mutator in mutators]
    return {
        "genuine": len(passed) + len(rejections),
        "genuine_rejected": len(rejections),
        "first_rejections": rejections[:10],
        "declines_without_adverse_factor": unexplained,
        "mutants": sum(row["mutants"] for row in rows),
        "mutants_killed": sum(row["killed"] for row in rows),
        "mutants_inapplicable": sum(row["inapplicable"] for row in rows),
        "mutators": rows,
        # The checks are independent, so switching one off takes away its own failures and no others.
        "switched_off": [{"check": check, "mutants_accepted": stopped_only_by[check]} for check in CHECKS],
        "checks": len(CHECKS),
        "checks_noticed": sum(stopped_only_by[check] > 0 for check in CHECKS),
    }


def gates(figures: dict[str, Any]) -> dict[str, bool]:
    return {
        "genuine_rejected": figures["genuine"] > 0 and figures["genuine_rejected"] == 0,
        "mutants_killed": 0 < figures["mutants"] == figures["mutants_killed"],
        "checks_noticed": figures["checks_noticed"] == figures["checks"],
    }


def _tried(mutator: Mutator, specimens: list[Specimen], stopped_only_by: Counter[str]) -> dict[str, Any]:
    mutants = killed = 0
    for specimen in specimens:
        mutant = mutator.apply(specimen)
        if mutant is None:
            continue
        if mutant == specimen:
            raise HarnessError(
                f"The mutator {mutator.name} left the notice for {specimen.record['id']} unchanged."
            )
        failed = _failed(mutant)
        mutants += 1
        killed += mutator.check in failed
        stopped_only_by[mutator.check] += failed == [mutator.check]
    return {
        "mutator": mutator.name,
        "check": mutator.check,
        "mutants": mutants,
        "killed": killed,
        "inapplicable": len(specimens) - mutants,
    }


def _failed(specimen: Specimen) -> list[str]:
    return sorted({failure.check for failure in verify(specimen.notice, specimen.record, specimen.catalogue)})
