"""Models read with plain SQL, for the few reads that every turn makes.

The ORM takes several times longer to build such a query than Postgres takes to answer it.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

M = TypeVar("M", bound=Model)


@cache
def columns(*models: type[Model]) -> str:
    """For a SELECT whose tables keep their own names."""
    return ", ".join(
        f'{model._meta.db_table}."{field.column}"'
        for model in models
        for field in model._meta.concrete_fields
    )


def take(model: type[M], row: Iterator[Any]) -> M:
    """Uses up the model's `columns`, and leaves the rest of the row."""
    fields, values = model._meta.concrete_fields, []
    for field in fields:
        convert = getattr(field, "from_db_value", None)
        values.append(convert(next(row), field, connection) if convert else next(row))
    return model.from_db(connection.alias, [field.attname for field in fields], values)
