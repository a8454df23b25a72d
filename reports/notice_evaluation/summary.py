"""The evaluation's figures in words."""

from typing import Any

_NAMES = {"cost": "Cost", "auroc": "AUROC", "calibration_error": "Calibration error"}
_UNMEASURED = {
    "too_small": "too small to measure",
    "too_few_approved": "too few of the reference group were approved",
    "not_recoverable": "not recoverable from this data",
}


def summary(figures: dict[str, Any]) -> str:
    rival, limits = figures["challenger"], figures["limits"]
    lines = [
        f"Reference scorecard (a fixture) on {figures['rows']:,} loans, {figures['bad_loans']:,} of them bad.",
        f"Out of fold, as the mean over {len(figures['method']['seeds'])} seeds. Brackets hold 95% intervals.",
        "",
        f"{'':19}{'Scorecard':25}{'Boosted challenger':25}Gate",
        *(
            f"{title:19}{_ranged(figures, name):25}{_ranged(rival, name):25}"
            f"{'at least' if name == 'auroc' else 'at most'} {limits[name]}"
            for name, title in _NAMES.items()
        ),
        f"Declining everyone costs {figures['cost_decline_everyone']:.3f}. "
        f"Chance alone gives a calibration error of {figures['calibration_error_floor']:.3f}.",
        "",
        "Adverse impact: the ratio of approval rates",
        *(_group(row, "ratio") for row in figures["adverse_impact"]),
        "",
        "Proxies: the AUROC with which the factors tell the groups apart",
        *(_group(row, "auroc") for row in figures["proxy_audit"]),
        "",
        f"Genuine notices: {figures['genuine']:,} for {figures['declined']:,} declines, "
        f"{figures['genuine_rejected']:,} rejected. "
        f"Declines that no factor explains: {figures['declines_without_adverse_factor']:,}.",
        f"Mutants killed: {figures['mutants_killed']:,} of {figures['mutants']:,}",
        *(
            f"  {row['mutator'].replace('_', ' '):25}{row['check']:12}"
            f"{row['killed']:,} of {row['mutants']:,}, {row['inapplicable']:,} inapplicable"
            for row in figures["mutators"]
        ),
        f"Switched-off checks noticed: {figures['checks_noticed']} of {figures['checks']}",
        *(f"  without {r['check']}, {r['mutants_accepted']:,} mutants pass" for r in figures["switched_off"]),
        "",
        verdict(figures),
    ]
    return "\n".join(lines)


def verdict(figures: dict[str, Any]) -> str:
    failed = [
        _NAMES.get(name, name.replace("_", " ").capitalize())
        for name, ok in figures["gates"].items()
        if not ok
    ]
    return f"Gates that failed: {', '.join(failed)}." if failed else "Every gate passed."


def _ranged(figures: dict[str, Any], name: str) -> str:
    low, high = figures[f"{name}_interval"]
    return f"{figures[name]:.3f} ({low:.3f} to {high:.3f})"


def _group(row: dict[str, Any], name: str) -> str:
    who = row["attribute"]
    if "group" in row:
        who += f", {row['group']} ({row['rows']:,}) against {row['reference']} ({row['reference_rows']:,})"
    if row["status"] != "measured":
        return f"  {who}: {_UNMEASURED[row['status']]}"
    strongest = ", ".join(each["factor"].replace("_", " ") for each in row.get("strongest", ()))
    return f"  {who}: {_ranged(row, name)}" + (f", most through {strongest}" if strongest else "")
