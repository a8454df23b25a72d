"""The clause-by-clause form, as the tree that `documents.text_of` writes. It checks nothing: the reader does."""

import re
from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest

from gateway.policy.documents import MAX_CLAUSES
from gateway.policy.scopes import DIMENSIONS
from supervisors.views.pages import typed

Tree = dict[str, Any]

_MOST_FIELDS = 800
_STEP = re.compile(r"(remove|up|except)-(\d{1,2})", re.ASCII)


def new_clause() -> Tree:
    return {"id": "", "effect": "", "text": "", "scope": {}, "exceptions": [], "requires": [], "unless": []}


def tree_from(request: HttpRequest) -> Tree:
    tree: Tree = {name: typed(request, name).strip() for name in ("policy", "title", "effective", "summary")}
    prefixes = [prefix for n in range(MAX_CLAUSES + 1) if f"{(prefix := f'c{n}')}-id" in request.POST]
    return tree | {"example": "example" in request.POST, "clauses": [_clause(request, p) for p in prefixes]}


def _clause(request: HttpRequest, prefix: str) -> Tree:
    exceptions = (_scope(request, f"{prefix}-x{n}") for n in range(_MOST_FIELDS // len(DIMENSIONS)))
    return {
        **{name: typed(request, f"{prefix}-{name}").strip() for name in ("id", "effect", "text")},
        **{name: _listed(request, f"{prefix}-{name}") for name in ("requires", "unless")},
        "scope": _scope(request, prefix),
        "exceptions": [scope for scope in exceptions if scope],
    }


def _scope(request: HttpRequest, prefix: str) -> Mapping[str, list[str]]:
    return {name: labels for name in DIMENSIONS if (labels := _listed(request, f"{prefix}-{name}"))}


def _listed(request: HttpRequest, name: str) -> list[str]:
    parts = (part.strip() for value in request.POST.getlist(name) for part in value.split(","))
    return [part for part in parts if part]


def fits(tree: Tree) -> bool:
    """Whether its form could be posted back: Django takes only so many fields."""
    clauses = tree["clauses"]
    scopes = [scope for clause in clauses for scope in (clause["scope"], *clause["exceptions"])]
    fields = 5 * len(clauses) + sum(len(DIMENSIONS) + len(scope.get("topic", ())) for scope in scopes)
    return fields <= _MOST_FIELDS


def take_step(tree: Tree, step: str) -> int | None:
    """Adds, removes or moves a clause, or adds an exception. Gives the place of the clause to return to."""
    clauses = tree["clauses"]
    if step == "add" and len(clauses) < MAX_CLAUSES:
        clauses.append(new_clause())
        return len(clauses) - 1
    if not (match := _STEP.fullmatch(step)) or (place := int(match[2])) >= len(clauses):
        return None
    if match[1] == "except":
        clauses[place]["exceptions"].append({})
        return place
    clause, earlier = clauses.pop(place), max(place - 1, 0)
    if match[1] == "up":
        clauses.insert(earlier, clause)
    return earlier
