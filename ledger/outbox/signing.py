"""Webhooks' secrets, and the Standard Webhooks signatures made with them."""

import base64
import secrets
from datetime import UTC, datetime

import standardwebhooks
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from ledger.outbox.models import Webhook
from ledger.outbox.topics import Withdrawn


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def encrypt(secret: str) -> str:
    """Signing needs the secret itself, so it cannot be hashed. The key is outside the database."""
    return _cipher().encrypt(secret.encode()).decode()


def signed_headers(webhook: Webhook, message_id: str, body: bytes) -> dict[str, str]:
    # Receivers compare it with their own clocks, so it is never the ledger's stopped one.
    now = datetime.now(UTC)
    current = _decrypt(webhook.secret)
    if not current:
        raise Withdrawn("The secret cannot be read, as the service's own key has changed. Rotate the secret.")
    old = _decrypt(webhook.old_secret) if webhook.is_rotating else ""
    signatures = [standardwebhooks.Webhook(key).sign(message_id, now, body) for key in (current, old) if key]
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }


def _decrypt(stored: str) -> str:
    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        return ""


def _cipher() -> Fernet:
    key = salted_hmac("aaramse.outbox", "webhook secrets", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
