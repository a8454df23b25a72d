"""Short ways to describe a route in the OpenAPI document."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from drf_spectacular.utils import OpenApiParameter, extend_schema

Schema = dict[str, Any]
View = TypeVar("View", bound=Callable[..., Any])

STRING: Schema = {"type": "string"}
INTEGER: Schema = {"type": "integer"}
NUMBER: Schema = {"type": "number"}
BOOLEAN: Schema = {"type": "boolean"}
TIME: Schema = {"type": "string", "format": "date-time"}


def record(required: Mapping[str, Schema], optional: Mapping[str, Schema] | None = None) -> Schema:
    properties = {**required, **{name: nullable(schema) for name, schema in (optional or {}).items()}}
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def nullable(schema: Schema) -> Schema:
    return {**schema, "nullable": True}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(choices: Any) -> Schema:
    return {"type": "string", "enum": [str(choice) for choice in choices]}


def page_of(item: Schema) -> Schema:
    return record({"results": list_of(item), "next": nullable(STRING)})


ERROR = record({"code": STRING, "message": STRING, "param": nullable(STRING)})
PAGING = {"start": INTEGER, "limit": INTEGER}


def documented(
    name: str,
    responses: Mapping[int | tuple[int, str], Schema],
    body: Schema | None = None,
    query: Mapping[str, Schema] | None = None,
    methods: Sequence[str] | None = None,
) -> Callable[[View], View]:
    """The view's docstring is the description. A response that is not JSON is keyed (status, media type)."""
    return extend_schema(
        operation_id=name,
        request={"application/json": body} if body else None,
        responses={**responses, "default": record({"error": ERROR})},
        parameters=[OpenApiParameter(parameter, schema) for parameter, schema in (query or {}).items()],
        methods=methods,
    )
