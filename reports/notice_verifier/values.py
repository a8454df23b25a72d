"""How the applicant's value for a factor must be written."""

from typing import Any

from reports.notice_verifier.shapes import DECIMAL, Unreadable, member, optional_text

FORM = "the form of a factor's value"


def catalogued(factor: str, catalogue: object) -> object:
    """The catalogue's entry for the factor, or None."""
    return member(catalogue, "factors", dict, "the catalogue").get(factor)


def written_value(factor: str, record: object, catalogue: object) -> str | None:
    entry = catalogued(factor, catalogue)
    fields = member(record, "fields", dict, "the record")
    if entry is None or factor not in fields:
        return None
    form = member(entry, "value", dict, "a factor of the catalogue")
    field = fields[factor]
    if field is None:
        return optional_text(form, "missing", FORM)
    if not isinstance(field, str):
        raise Unreadable("Cannot read the record: a field is neither text nor null.")

    kind = member(form, "kind", str, FORM)
    if kind == "code":
        label = member(form, "codes", dict, FORM).get(field)
        return label if isinstance(label, str) else None
    if kind not in ("number", "money"):
        raise Unreadable(f"Cannot read {FORM}: its kind is unknown.")
    parts = DECIMAL.fullmatch(field)
    if parts is None:
        return None
    sign, whole, fraction = parts.groups("")
    if kind == "money":
        return money(sign, grouped(whole, fraction + "0" if len(fraction) == 1 else fraction), form)
    return sign + grouped(whole, fraction) + unit(field, form)


def grouped(whole: str, fraction: str) -> str:
    return f"{int(whole):,}.{fraction}" if fraction else f"{int(whole):,}"


def money(sign: str, amount: str, form: dict[str, Any]) -> str:
    currency = member(form, "currency", str, FORM)
    return f"{sign}{amount} {currency}" if currency.isalpha() else f"{sign}{currency}{amount}"


def unit(field: str, form: dict[str, Any]) -> str:
    singular = optional_text(form, "unit_one", FORM) if field == "1" else None
    name = singular or optional_text(form, "unit", FORM)
    if not name:
        return ""
    return name if name == "%" else f" {name}"
