"""What a caller may say about a turn besides its text. It is never sent to the model."""

from dataclasses import dataclass
from typing import Any

from ledger.rest.fields import Fields
from ledger.rest.schema import BOOLEAN, STRING

_STRINGS = "conversation_id", "customer_ref", "product", "channel", "jurisdiction", "customer_group"
CONTEXT_SCHEMA = dict.fromkeys(_STRINGS, STRING) | {"vulnerable": BOOLEAN}
_VULNERABLE = {True: "yes", False: "no", None: "unknown"}


@dataclass(frozen=True, kw_only=True)
class Context:
    conversation_id: str = ""
    customer_ref: str = ""
    vulnerable: bool | None = None
    product: str = ""
    channel: str = ""
    jurisdiction: str = ""
    customer_group: str = ""

    @classmethod
    def read(cls, fields: Fields) -> "Context":
        return cls(
            conversation_id=fields.identifier("conversation_id"),
            customer_ref=fields.identifier("customer_ref"),
            vulnerable=fields.flag("vulnerable"),
            product=fields.label("product"),
            channel=fields.label("channel"),
            jurisdiction=fields.label("jurisdiction"),
            customer_group=fields.label("customer_group"),
        )

    @classmethod
    def of_turn(cls, body: Fields) -> "Context":
        """From the `aaramse` object. A misspelt `vulnerable` must not be lost without a word."""
        about = body.nested("aaramse")
        about.only(CONTEXT_SCHEMA)
        return cls.read(about)

    @property
    def facts(self) -> dict[str, Any]:
        labels = {"product": self.product or None, "channel": self.channel or None}
        return {"vulnerable": _VULNERABLE[self.vulnerable], **labels, **self.policy_labels}

    @property
    def policy_labels(self) -> dict[str, str]:
        """Only a policy's scope reads these, so a turn that lacks them says nothing of them."""
        labels = {"jurisdiction": self.jurisdiction, "customer_group": self.customer_group}
        return {name: label for name, label in labels.items() if label}

    @property
    def texts(self) -> dict[str, str]:
        ids = {"conversation_id": self.conversation_id, "customer_ref": self.customer_ref}
        return {name: value for name, value in ids.items() if value}
