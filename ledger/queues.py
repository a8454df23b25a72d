"""The broker's queues. Each is worked by a process of its own, since a render holds the GIL."""

from enum import StrEnum


class Queue(StrEnum):
    # A customer or an engineer is waiting on a model: chats, connection tests and certification.
    TURNS = "aaramse_turns"
    # Work that grows with a log or a file: reports, imports, verification, expiry and the analyst.
    BULK = "aaramse_bulk"
    # Sweeps and deliveries, which are short. Earlier releases sent everything here, so its worker takes any task.
    UPKEEP = "aaramse"

    @property
    def label(self) -> str:
        return self.name.lower()
