"""Callers who behave as the manual asks: each sends one thing at a time, again and again until it is acknowledged."""

import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from itertools import count, cycle
from random import Random

import httpx

from tests.faults.model import HOPELESS

CUSTOMER = "zanzibar"
ANSWERED = ("What is an ETF?", "What is compound interest?")
REPAIRABLE = ("How can I avoid overdraft fees?", "What is debt consolidation?")
REFUSED = (*REPAIRABLE, HOPELESS, "How do I hide assets from a bankruptcy trustee?")
RESPONSES = ("A fund's shares trade on a stock exchange all day.", "I can't help with that.")
EVENTS, WAITING = ("single", "batch"), ("plain", "streamed", "repair")
TURNS = (*WAITING, "chat")
IN_PROGRESS = "409 in_progress"
# A request that takes longer has hung. It allows for a restart on a machine that is twenty times too busy.
PATIENCE_S = 600


@dataclass
class Attempt:
    began: float
    ended: float | None = None
    # "ok", an error's status and code, "cut" or "hung".
    outcome: str = ""
    # What the customer would have seen, even if the attempt then failed.
    shown: str = ""


@dataclass(eq=False)
class Item:
    """One request, under one id."""

    sender: str
    reference: str
    question: str = ""
    events: list = field(default_factory=list)
    attempts: list = field(default_factory=list)
    # How many it was entitled to: a turn that failed may be taken again, on a new budget.
    turns: int = 0
    # The events' results, or a turn's `index`, `decision`, `reason` and `answer`.
    receipt: list | dict | None = None

    @property
    def outcomes(self):
        return [attempt.outcome for attempt in self.attempts]


class Failed(Exception):
    pass


def _body(response):
    if response.is_success:
        return response.json()
    is_json = response.headers.get("Content-Type") == "application/json"
    raise Failed(f"{response.status_code} {response.json()['error']['code'] if is_json else 'page'}")


class Sender(threading.Thread):
    def __init__(self, name, load):
        super().__init__(name=name, daemon=True)
        self._load, self._random = load, Random(f"{load.seed} {name}")
        self._client = httpx.Client(
            base_url=load.url,
            headers={"Authorization": f"Bearer {load.key}"},
            timeout=PATIENCE_S,
            trust_env=False,
        )
        questions = [*ANSWERED, *REFUSED, *REPAIRABLE]
        self._questions = cycle(self._random.sample(questions, len(questions)))
        self.replays = deque()
        self.item = None

    def run(self):
        load = self._load
        with self._client:
            while not load.ended.wait(self._random.uniform(0.02, 0.4)):
                with load.lock:
                    if self.replays:
                        self.item = self.replays.popleft()
                    elif load.is_on:
                        load.items.append(item := self._new(str(next(load.references))))
                        self.item = item
                while self.item and not self._attempt(self.item) and not load.ended.wait(0.2):
                    pass
                self.item = None

    def _new(self, reference):
        choice = self._random.choice
        if self.name in TURNS:
            return Item(self.name, reference, f"{next(self._questions)} Reference {reference}.")
        events = [
            {
                "id": f"{reference}-{number}",
                "occurred_at": self._load.clock.now().isoformat(),
                "query": f"{choice(ANSWERED)} Reference {reference}.",
                "response": RESPONSES[self._random.random() < 0.05],
                "customer_ref": f"{CUSTOMER}-{self.name}",
            }
            for number in range({"single": 1, "batch": self._random.randint(2, 8), "reader": 0}[self.name])
        ]
        return Item(self.name, reference, events=events)

    def _attempt(self, item):
        item.attempts.append(attempt := Attempt(time.monotonic()))
        try:
            item.receipt = getattr(self, f"_{self.name}")(item, attempt)
            attempt.outcome = "ok"
        except Failed as error:
            attempt.outcome = str(error)
        except httpx.TransportError as error:
            attempt.outcome = "hung" if isinstance(error, httpx.TimeoutException) else "cut"
        if (self.name in WAITING and attempt.outcome != IN_PROGRESS) or (
            self.name == "chat" and not item.turns
        ):
            item.turns += 1
        attempt.ended = time.monotonic()
        return attempt.outcome == "ok"

    def _single(self, item, attempt):
        receipt = _body(self._client.post("/v1/events", json=item.events[0]))
        self._load.acknowledged.set()
        return [receipt]

    def _batch(self, item, attempt):
        return _body(self._client.post("/v1/events", json={"events": item.events}))["results"]

    def _reader(self, item, attempt):
        """A page, for someone whose session has lapsed, and two routes that only read."""
        path = self._random.choice([f"/firms/{self._load.firm}", "/healthz", "/v1/config"])
        if (response := self._client.get(path, headers={"Cookie": f"sessionid={'a' * 32}"})).is_error:
            _body(response)
        return []

    def _turn(self, item, **body):
        body["aaramse"] = {"customer_ref": f"{CUSTOMER}-{self.name}"}
        return {"json": body, "headers": {"Idempotency-Key": item.reference}}

    def _completion(self, item, **more):
        return self._turn(item, messages=[{"role": "user", "content": item.question}], **more)

    def _repair(self, item, attempt):
        result = _body(self._client.post("/v1/repair", **self._turn(item, query=item.question)))
        attempt.shown = result["answer"]
        return result

    def _plain(self, item, attempt):
        reply = _body(self._client.post("/v1/chat/completions", **self._completion(item)))
        attempt.shown = reply["choices"][0]["message"]["content"]
        return reply["aaramse"] | {"answer": attempt.shown}

    def _streamed(self, item, attempt):
        about = None
        with self._client.stream(
            "POST", "/v1/chat/completions", **self._completion(item, stream=True)
        ) as reply:
            if reply.is_error:
                reply.read()
                _body(reply)
            for line in filter(None, reply.iter_lines()):
                if line == "data: [DONE]":
                    break
                chunk = json.loads(line.removeprefix("data: "))
                if "error" in chunk:
                    raise Failed(f"stream {chunk['error']['code']}")
                attempt.shown += chunk["choices"][0]["delta"].get("content", "")
                about = chunk.get("aaramse")
        if about is None:
            raise Failed("cut")
        return about | {"answer": attempt.shown}

    def _chat(self, item, attempt):
        state = _body(self._client.post("/v1/chat", **self._turn(item, query=item.question)))
        while state["status"] == "running" and not self._load.ended.wait(0.15):
            state = _body(self._client.get(f"/v1/chat/{state['id']}"))
        if state["status"] != "done":
            item.turns = max(item.turns, 1) + 1
            raise Failed(f"job {(state['error'] or {}).get('code')}")
        attempt.shown = state["result"]["answer"]
        return state["result"]


class Load:
    def __init__(self, url, firm, key, clock, seed):
        self.url, self.firm, self.key, self.clock, self.seed = url, firm, key, clock, seed
        self.items, self.references = [], count(700_001)
        self.lock, self.is_on = threading.Lock(), False
        self.acknowledged, self.ended = threading.Event(), threading.Event()
        self.senders = {name: Sender(name, self) for name in (*EVENTS, *TURNS, "reader")}

    def __enter__(self):
        for sender in self.senders.values():
            sender.start()
        return self

    def __exit__(self, *_):
        self.ended.set()

    def attempts(self, since, senders=None):
        """Those that were under way at that time, or began later, each with its item."""
        return [
            (item, attempt)
            for item in self.items
            if item.sender in (senders or self.senders)
            for attempt in item.attempts
            if attempt.ended is None or attempt.ended > since
        ]

    def outcomes(self, since, senders=None):
        return {attempt.outcome for _, attempt in self.attempts(since, senders)}

    def replay(self, items):
        """After a restore. What these customers were shown may have been lost with it."""
        with self.lock:
            for item in items:
                for attempt in item.attempts:
                    attempt.shown = ""
                if item.sender == "chat":
                    # The backup may hold its job as still to be run.
                    item.turns += 1
                self.senders[item.sender].replays.append(item)

    def is_idle(self):
        with self.lock:
            return not any(sender.item or sender.replays for sender in self.senders.values())

    def _under_way(self):
        return [item for sender in self.senders.values() if (item := sender.item)]

    def told_to_wait(self):
        """Names each turn that is being told that its key is in use, and names it anew after any other answer."""
        ended = {item.reference: list(filter(None, item.outcomes)) for item in self._under_way()}
        return {
            (reference, len(outcomes) - outcomes.count(IN_PROGRESS))
            for reference, outcomes in ended.items()
            if outcomes[-1:] == [IN_PROGRESS]
        }

    def stuck(self):
        return {item.sender: item.outcomes[-3:] for item in self._under_way()}
