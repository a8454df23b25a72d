from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from ledger.access.credentials import holder_of
from ledger.access.models import Key, Person
from ledger.problems import Forbidden


class Bearer(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Key | Person, None] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if holder := holder_of(secret.strip()):
            return holder, None
        raise AuthenticationFailed("The key or token is unknown, or has been revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = Bearer
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An assistant's key or a person's token."}


def key_of(request: Request) -> Key:
    """For the routes that an assistant calls."""
    caller: object = request.user
    if not isinstance(caller, Key):
        raise Forbidden("This route takes an assistant's key, not a person's token.")
    return caller
