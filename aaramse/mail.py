"""Django's mail settings, from one URL."""

from urllib.parse import unquote, urlsplit

from ledger.problems import Invalid

# Each scheme's default port.
_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


def smtp_settings(url: str) -> dict[str, object]:
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[parts.scheme]
        if not parts.hostname or parts.scheme not in _PORTS:
            raise ValueError
    except (KeyError, ValueError):
        raise Invalid(
            "AARAMSE_SMTP_URL must be smtps://, smtp+starttls:// or smtp://, then a host."
        ) from None
    return {
        "EMAIL_BACKEND": "django.core.mail.backends.smtp.EmailBackend",
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_SSL": parts.scheme == "smtps",
        "EMAIL_USE_TLS": parts.scheme == "smtp+starttls",
        "EMAIL_TIMEOUT": 20,
    }
