"""Strict JSON: what two parsers could read differently is refused, with the cause."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import IO, Any, NoReturn

from django.conf import settings
from rest_framework.parsers import BaseParser

from ledger.problems import Invalid, TooLarge


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0][:64]
        raise Invalid(f"The JSON repeats the key {name!a}.", param=name, code="invalid_json")
    return members


def _constant(name: str) -> NoReturn:
    raise Invalid(f"The JSON holds {name}, which is not a JSON value.", code="invalid_json")


def loads(data: bytes | str) -> Any:
    try:
        return json.loads(data, object_pairs_hook=_object, parse_constant=_constant)
    except json.JSONDecodeError as error:
        problem = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        problem = "it is not UTF-8"
    except RecursionError:
        problem = "it is nested too deeply"
    except ValueError:
        problem = "a number is too long"
    raise Invalid(f"The body is not valid JSON: {problem}.", code="invalid_json")


class StrictJSONParser(BaseParser):
    # A body is JSON whatever it is labelled, since `curl -d` calls it a form. Routes take no cookies,
    # so a page on another site gains nothing by this.
    media_type = "*/*"

    def parse(
        self,
        stream: IO[bytes],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        limit = settings.MAX_BODY_BYTES
        data = stream.read(limit + 1)
        if len(data) > limit:
            raise TooLarge(f"The body is over {limit} bytes.")
        return loads(data)
