"""Django's settings for single sign-on with one OpenID Connect provider."""

import re
from typing import Any
from urllib.parse import urlsplit

from aaramse import environment
from ledger.problems import Invalid

_LOOPBACK = "127.0.0.1", "localhost"
# Anything else could end a directive of the content security policy.
_HOST = re.compile(r"[A-Za-z0-9.-]+(:\d+)?")


def _origin(name: str, url: str) -> str:
    """Tokens are trusted because they came over TLS, so plain HTTP will do only on this machine."""
    if environment.is_http_url(url):
        parts = urlsplit(url)
        if _HOST.fullmatch(parts.netloc) and (parts.scheme == "https" or parts.hostname in _LOOPBACK):
            return f"{parts.scheme}://{parts.netloc}"
    raise Invalid(f"{name} must be an https address, such as https://login.bank.example.")


def _listed(name: str) -> list[str]:
    return environment.read(name).replace(",", " ").split()


def _required(name: str) -> str:
    if not (value := environment.read(name)):
        raise Invalid(f"{name} must be set when AARAMSE_OIDC_ISSUER is.")
    return value


def _domains() -> list[str]:
    """There is no default: a provider that one firm runs must not vouch for that firm's supervisor."""
    if not (domains := _listed("AARAMSE_OIDC_DOMAINS")):
        raise Invalid(
            "AARAMSE_OIDC_DOMAINS must be set when AARAMSE_OIDC_ISSUER is. List the e-mail domains that the "
            "provider may vouch for, such as bank.example, or give * if no supervised firm controls it."
        )
    return [domain.lower().removeprefix("@") for domain in domains]


def oidc_settings(policy: dict[str, Any]) -> dict[str, Any]:
    if not (issuer := environment.read("AARAMSE_OIDC_ISSUER").rstrip("/")):
        return {}
    # Browsers hold each redirect that follows a form to `form-action`.
    origins = [
        _origin("AARAMSE_OIDC_ISSUER", issuer),
        *(_origin("Each of AARAMSE_OIDC_ORIGINS", url) for url in _listed("AARAMSE_OIDC_ORIGINS")),
    ]
    directives = policy["DIRECTIVES"] | {"form-action": [*policy["DIRECTIVES"]["form-action"], *origins]}
    name = environment.read("AARAMSE_OIDC_NAME", "single sign-on")
    app = {
        "provider_id": "sso",
        "name": name,
        "client_id": _required("AARAMSE_OIDC_CLIENT_ID"),
        "secret": _required("AARAMSE_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": issuer, "oauth_pkce_enabled": True, "scope": ["openid", "email"]},
    }
    return {
        "OIDC_NAME": name,
        "OIDC_DOMAINS": _domains(),
        "SOCIALACCOUNT_PROVIDERS": {"openid_connect": {"APPS": [app]}},
        "CONTENT_SECURITY_POLICY": policy | {"DIRECTIVES": directives},
    }
