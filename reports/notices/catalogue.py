"""A lender's approved wordings. Whatever could make a bad notice is refused here, before any applicant."""

import json
from collections import Counter
from importlib.resources import files
from typing import Any, TypedDict

import yaml

from ledger.problems import Invalid, TooLarge
from reports.notices import shapes, terms

MAX_BYTES = 500_000
SLOT = "{value}"
_MAX_WORDINGS = 6
_KINDS = {"number": ("unit", "unit_one"), "money": ("currency",), "code": ("codes",)}


class Party(TypedDict):
    name: str
    address: list[str]


class Value(TypedDict, total=False):
    kind: str
    unit: str
    unit_one: str
    currency: str
    codes: dict[str, str]
    missing: str


class Factor(TypedDict):
    subject: str
    value: Value
    wordings: list[str]


class Catalogue(TypedDict):
    version: str
    fictional: bool
    creditor: Party
    agency: Party
    prohibited: list[str]
    factors: dict[str, Factor]


def example_source() -> str:
    """A fictional lender's catalogue, to start from."""
    return files(__package__).joinpath("example.yaml").read_text(encoding="utf-8")


def parse_catalogue(source: str | bytes) -> Catalogue:
    """From YAML or JSON."""
    return read_catalogue(_parsed(source if isinstance(source, str) else decoded(source)))


def decoded(source: bytes) -> str:
    try:
        return source.decode(json.detect_encoding(source))
    except UnicodeDecodeError:
        raise Invalid("The catalogue is not UTF-8 text. Save it as UTF-8 and try again.") from None


def read_catalogue(data: object) -> Catalogue:
    """The normal form, or `Invalid`."""
    required = ("version", "creditor", "agency", "factors")
    given = shapes.members(data, "The catalogue", required, ("fictional", "prohibited"))
    listed = given.get("prohibited") or []
    if not isinstance(listed, list):
        raise shapes.wrong("prohibited", "must be a list of factors' names")
    prohibited = sorted({shapes.name(name, "prohibited") for name in listed})
    factors = {}
    for name, factor in shapes.mapping(given["factors"], "factors").items():
        place = f"factors.{shapes.name(name, 'factors')}"
        if name in prohibited or terms.names_a_basis(name):
            raise shapes.wrong(place, "is a prohibited basis, so it can have no wording")
        factors[name] = _factor(factor, place)
    if not factors:
        raise shapes.wrong("factors", "must have at least one factor")
    fictional = shapes.choice(str(given.get("fictional", False)).lower(), "fictional", ("true", "false"))
    return Catalogue(
        version=shapes.line(given["version"], "version", 40),
        fictional=fictional == "true",
        creditor=_party(given["creditor"], "creditor"),
        agency=_party(given["agency"], "agency"),
        prohibited=prohibited,
        factors=factors,
    )


def _party(data: object, place: str) -> Party:
    given = shapes.members(data, place, ("name", "address"))
    return Party(
        name=shapes.line(given["name"], f"{place}.name"),
        address=shapes.address(given["address"], f"{place}.address"),
    )


def _factor(data: object, place: str) -> Factor:
    given = shapes.members(data, place, ("subject", "value", "wordings"))
    subject, listed = _phrase(given["subject"], f"{place}.subject"), given["wordings"]
    if not isinstance(listed, list) or not 2 <= len(listed) <= _MAX_WORDINGS:
        raise shapes.wrong(f"{place}.wordings", f"must be a list of 2 to {_MAX_WORDINGS} sentences")
    wordings = [_wording(text, f"{place}.wordings.{n}", subject) for n, text in enumerate(listed, 1)]
    if len(set(wordings)) < len(wordings):
        raise shapes.wrong(f"{place}.wordings", "has the same sentence twice")
    return Factor(subject=subject, value=_value(given["value"], f"{place}.value"), wordings=wordings)


def _wording(data: object, place: str, subject: str) -> str:
    text = _phrase(data, place, 400)
    rest = text.replace(SLOT, " ", 1)
    if rest == text or "{" in rest or "}" in rest:
        raise shapes.wrong(place, f"must hold {SLOT} once, and no other braces")
    if any(sign.isnumeric() for sign in rest):
        raise shapes.wrong(place, "holds a number. The only number in a reason is the applicant's own")
    if subject.casefold() not in text.casefold():
        raise shapes.wrong(place, f"must name its subject, “{subject}”")
    return text


def _phrase(data: object, place: str, most: int = 200) -> str:
    text = shapes.line(data, place, most)
    if term := terms.found(terms.PROHIBITED, text):
        raise shapes.wrong(place, f"holds “{term}”, which names a prohibited basis")
    if term := terms.found(terms.VAGUE, text):
        raise shapes.wrong(place, f"holds “{term}”, which is not a specific reason")
    return text


def _value(data: object, place: str) -> Value:
    kind = shapes.choice(shapes.mapping(data, place).get("kind"), f"{place}.kind", _KINDS)
    needed = () if kind == "number" else _KINDS[kind]
    given = shapes.members(data, place, ("kind", *needed), (*(() if needed else _KINDS[kind]), "missing"))
    value = Value(kind=kind)
    for key in ("unit", "unit_one", "currency", "missing"):
        if given.get(key):
            value[key] = _phrase(given[key], f"{place}.{key}")
    if kind == "code":
        value["codes"] = {
            shapes.line(code, f"{place}.codes"): _phrase(label, f"{place}.codes.{code}")
            for code, label in shapes.mapping(given["codes"], f"{place}.codes").items()
        }
    for key in needed:
        if not value.get(key):
            raise shapes.wrong(f"{place}.{key}", "is required")
    return value


def _unique(pairs: list[tuple[Any, Any]]) -> dict[str, Any]:
    for key, count in Counter(str(key) for key, _ in pairs).items():
        if count > 1:
            raise Invalid(f"The catalogue has {key[:64]!a} twice in one place.")
    return {str(key): value for key, value in pairs}


class _Loader(yaml.BaseLoader):
    """Every scalar stays text, so that the code `no` is not false, nor the version 1.10 a number."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        pairs = [(self.construct_object(key, deep=True), self._member(value)) for key, value in node.value]
        return _unique(pairs)

    def _member(self, node: yaml.Node) -> Any:
        """But `unit: null` must not print as a unit."""
        is_null = isinstance(node, yaml.ScalarNode) and not node.style and node.value.lower() in ("null", "~")
        return None if is_null else self.construct_object(node, deep=True)


def _parsed(text: str) -> object:
    if len(text) > MAX_BYTES:
        raise TooLarge(f"The catalogue is over {MAX_BYTES:,} characters long.")
    if not text.strip():
        raise Invalid("The catalogue is empty.")
    try:
        if text.lstrip().startswith("{"):
            return json.loads(text, object_pairs_hook=_unique, parse_int=str, parse_float=str)
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, _Loader)):
            raise Invalid("The catalogue uses a YAML alias (*). Write each wording out where it is used.")
        return yaml.load(text, _Loader)
    except json.JSONDecodeError as error:
        raise Invalid(f"The catalogue is not valid JSON: {error.msg} at line {error.lineno}.") from None
    except yaml.MarkedYAMLError as error:
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Invalid(
            f"The catalogue is not valid YAML{where}: {error.problem}. "
            "Put quotes around text that starts with a sign or holds a colon."
        ) from None
    except yaml.YAMLError:
        raise Invalid("The catalogue holds control characters. It must be a YAML or JSON file.") from None
    except RecursionError:
        raise Invalid("The catalogue is nested too deeply.") from None
