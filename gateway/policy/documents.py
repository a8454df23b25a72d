"""A policy as an officer writes it. The form on screen writes the same YAML, so there is one reader."""

import codecs
import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Any

from gateway.engine.screen.topics import TOPICS
from gateway.policy.clauses import codes_of
from gateway.policy.outlines import DocumentError, Part, outline_of, quoted, written
from gateway.policy.records import Clause, Effect
from gateway.policy.scopes import DIMENSIONS, Scope
from gateway.policy.situations import folded
from ledger.periods import boundary
from ledger.problems import Invalid
from ledger.rest.fields import Fields

MAX_LENGTH = 100_000
MAX_CLAUSES = 50
MAX_WORDS = 2000
# The clauses' codes go into one leaf, of at most 65,535 bytes.
_MAX_CODES = 48_000
ON_APPROVAL = "on approval"
CODE = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
CODE_RULE = "up to 64 lower-case letters, digits, hyphens or underscores"

_KEYS = ("policy", "title", "example", "effective", "summary", "clauses")
_CLAUSE_KEYS = ("id", "effect", "text", "scope", "exceptions", "requires", "unless")
_YES_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_LIST_MARKS = frozenset(",;\N{IDEOGRAPHIC COMMA}")
_CURLY_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
# YAML's own way to write a time, which has a space before its offset.
_SPACED_OFFSET = re.compile(r"(?<=\d) +(?=Z$|[+-]\d\d:\d\d$)")


@dataclass(frozen=True, kw_only=True)
class Document:
    policy: str
    title: str
    example: bool = False
    # As it was written, and the moment that it means: None for the moment of approval.
    effective: str = ON_APPROVAL
    effective_at: datetime | None = None
    summary: str = ""
    clauses: tuple[Clause, ...] = ()

    @property
    def tree(self) -> dict[str, Any]:
        clauses = [{"text": clause.text, **codes_of(clause)} for clause in self.clauses]
        return {**{name: getattr(self, name) for name in _KEYS}, "clauses": clauses}


def text_of(tree: Mapping[str, Any]) -> str:
    """What is empty is left out, but for the list of clauses: an empty one withdraws the policy."""
    clauses = [{name: clause[name] for name in _CLAUSE_KEYS if clause[name]} for clause in tree["clauses"]]
    return written({name: tree[name] for name in _KEYS if tree[name]} | {"clauses": clauses})


def decoded(file: bytes) -> str:
    """In the encodings that YAML allows."""
    wide = file.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return file.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = file.count(b"\n", 0, error.start) + 1
        raise DocumentError(line, "This is not UTF-8 text: save the file as UTF-8.") from None


def read(text: str, zone: tzinfo) -> Document:
    """A date begins at midnight in `zone`. Raises `DocumentError`, which names the line."""
    if len(text) > MAX_LENGTH:
        line = text.count("\n", 0, MAX_LENGTH) + 1
        raise DocumentError(line, f"The policy passes {MAX_LENGTH:,} characters here: split it in two.")
    parts = outline_of(text, "The policy").members(_KEYS, "policy", "title", "clauses")
    effective = parts["effective"].text() if "effective" in parts else ON_APPROVAL
    return Document(
        policy=_code(parts["policy"]),
        title=" ".join(parts["title"].text(200).split()),
        example="example" in parts and _yes_or_no(parts["example"]) == "yes",
        effective=effective,
        effective_at=None if folded(effective) == ON_APPROVAL else _moment(parts["effective"], zone),
        summary=parts["summary"].text(MAX_WORDS) if "summary" in parts else "",
        clauses=_clauses(parts["clauses"]),
    )


def _moment(part: Part, zone: tzinfo) -> datetime | None:
    try:
        return boundary(part.name, _SPACED_OFFSET.sub("", part.text()), zone)
    except Invalid:
        part.refuse(
            f"cannot be {quoted(part.text())}: give a date such as 2026-05-01, a time with its offset such as "
            f"2026-05-01T09:00:00Z, or “{ON_APPROVAL}”"
        )


def _clauses(listed: Part) -> tuple[Clause, ...]:
    clauses: dict[str, Clause] = {}
    size = 0
    for number, item in enumerate(listed.items(), 1):
        part = replace(item, name="The clause", clause=number)
        clause = _clause(part)
        size += len(json.dumps(codes_of(clause), ensure_ascii=False).encode())
        if clause.id in clauses:
            part.refuse(f"has the id {quoted(clause.id)}, as an earlier one does")
        if number > MAX_CLAUSES or size > _MAX_CODES:
            part.refuse("makes the policy too long: split it in two")
        clauses[clause.id] = clause
    return tuple(clauses.values())


def _clause(part: Part) -> Clause:
    parts = part.members(_CLAUSE_KEYS, "id", "effect")
    effect = parts["effect"].text().lower()
    if effect not in tuple(Effect):
        parts["effect"].refuse(f"cannot be {quoted(effect)}: choose from {', '.join(Effect)}")
    requires, unless = (
        tuple(dict.fromkeys(map(_code, parts[name].items()))) if name in parts else ()
        for name in ("requires", "unless")
    )
    if both := [subject for subject in unless if subject in requires]:
        parts["unless"].refuse(f"names {quoted(both[0])}, which the clause also requires")
    return Clause(
        id=_code(parts["id"]),
        effect=Effect(effect),
        text=parts["text"].text(MAX_WORDS) if "text" in parts else "",
        scope=_scope(parts["scope"]) if "scope" in parts else Scope(),
        exceptions=tuple(map(_exception, parts["exceptions"].items())) if "exceptions" in parts else (),
        requires=requires,
        unless=unless,
    )


def _exception(part: Part) -> Scope:
    if not (scope := _scope(part)).labels:
        part.refuse("holds an empty one, which would except everything")
    return scope


def _scope(part: Part) -> Scope:
    labels = {}
    for name, listed in part.members(DIMENSIONS).items():
        labels[name] = frozenset(_label(name, item) for item in listed.items())
        if not labels[name]:
            listed.refuse("is an empty list, which nothing matches: leave it out to mean any")
    return Scope(labels)


def _label(dimension: str, part: Part) -> str:
    if dimension == "vulnerable":
        return _yes_or_no(part)
    value = part.text()
    # Each of these would read as one odd label, and leave its clause matching nothing.
    if not _LIST_MARKS.isdisjoint(unicodedata.normalize("NFKC", value)):
        part.refuse("holds a comma or a semicolon: write several labels as a list, such as [one, another]")
    if part.runs_on:
        part.refuse("runs on to the next line: write several labels as a list, such as [one, another]")
    if value[0] in _CURLY_QUOTES and value[-1] in _CURLY_QUOTES:
        part.refuse("is in curly quotes, which would be part of the label: remove them")
    label = folded(value)
    if dimension == "topic" and label not in TOPICS:
        part.refuse(f"cannot be {quoted(value)}: choose from {', '.join(TOPICS)}")
    try:
        return Fields({dimension: label}).label(dimension)
    except Invalid:
        part.refuse("must be a short label, with no address or account number in it")


def _yes_or_no(part: Part) -> str:
    return _YES_NO.get(part.text().lower()) or part.refuse("must be yes or no")


def _code(part: Part) -> str:
    if not CODE.fullmatch(value := part.text()):
        part.refuse(f"cannot be {quoted(value)}: use {CODE_RULE}")
    return value
