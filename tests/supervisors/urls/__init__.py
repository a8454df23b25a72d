"""The rows of the permission tables, a module for each of `supervisors.urls`.

PAGES: (page, action or None): (who may, their status, the form, or a function of the cast that gives it).
OBJECTS: page: a function of the cast and the role, which makes a new object and gives its address's arguments.
ROUTES: "METHOD path under a firm": who may.
IDS: a route's first segment: a function of the cast, which makes an object and gives its id.
"""

from importlib import import_module

_NAMES = (
    "administration",
    "analyst",
    "desk",
    "engineering",
    "notices",
    "policy",
    "portal",
    "reporting",
    "review",
    "webhooks",
)


def gathered(table):
    return {
        key: row
        for name in _NAMES
        for key, row in getattr(import_module(f"tests.supervisors.urls.{name}"), table).items()
    }
