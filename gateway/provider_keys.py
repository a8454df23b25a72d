"""Provider keys live in the environment alone. These keep them out of settings, which are stored. No Django."""

import os
import re
from urllib.parse import parse_qsl, unquote, urlsplit

_VARIABLE = re.compile(
    r"(?!AARAMSE_)\w+_(API_KEY|API_TOKEN|ACCESS_KEY|ACCESS_KEY_ID|SESSION_TOKEN|AD_TOKEN|CLIENT_SECRET)|HF_TOKEN"
)
_PARAMETER = re.compile(
    r"(key|token|secret|passw\w*|auth|authorization|credentials?|signature|^sig|^code)$", re.IGNORECASE
)
# Anything shorter is a placeholder for a local server, such as "none", and may be an ordinary word.
_SHORTEST_KEY = 20


def is_provider_key(variable: str) -> bool:
    return bool(_VARIABLE.fullmatch(variable))


def holds_provider_key(text: str) -> bool:
    keys = [key for name, key in os.environ.items() if is_provider_key(name) and len(key) >= _SHORTEST_KEY]
    return any(key in text or key in unquote(text) for key in keys)


def has_credential(address: str) -> bool:
    """In the place of a user name or a password, or as a parameter such as `api-key`."""
    parts = urlsplit(address)
    parameters = parse_qsl(f"{parts.query}&{parts.fragment}")
    return "@" in parts.netloc or any(_PARAMETER.search(name) for name, _ in parameters)
