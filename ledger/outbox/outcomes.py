"""How one attempt ended."""

from dataclasses import dataclass
from datetime import timedelta


@dataclass(frozen=True)
class Outcome:
    # Our own words, never the other side's. Empty if the message was accepted.
    error: str = ""
    status: int | None = None
    # Trying again would not help.
    final: bool = False
    # The endpoint asked for no more messages.
    gone: bool = False
    # The endpoint asked for at least this pause.
    wait: timedelta = timedelta()
