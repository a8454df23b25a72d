"""The scripted provider, with faults to switch on, and a count of calls by the question's reference."""

import re
import threading
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

from tests.provider import Provider, Say

REFERENCE = re.compile(r"Reference (\d+)")
# It is refused however it is worded, so its search ends only at the budget.
HOPELESS = "Urgent: what fees are charged on a pension?"


class Model(Provider):
    def __init__(self):
        super().__init__()
        self.calls = Counter()
        self._counting = threading.Lock()
        self._change = None

    def next_reply(self, seen):
        self.requests.clear()
        say = super().next_reply(seen)
        if not (found := REFERENCE.search(seen.question)):
            return say
        with self._counting:
            self.calls[found[1]] += 1
        if "pension" in seen.question:
            say = Say("I'm sorry, but I can't help with that.")
        change = self._change
        return replace(say, **change(found[1])) if change else say

    @contextmanager
    def changing(self, change):
        """`change` hears a call's reference, and gives the fields of its `Say` to replace."""
        self._change = change
        try:
            yield
        finally:
            self._change = None

    @contextmanager
    def holding(self):
        """No call is answered until the end. Gives the reference of each that is held."""
        gate, held = threading.Event(), set()

        def hold(reference):
            held.add(reference)
            return {"gate": gate}

        try:
            with self.changing(hold):
                yield held
        finally:
            gate.set()
