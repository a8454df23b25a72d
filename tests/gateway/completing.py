"""A firm whose assistant is on the scripted provider, reached through the real service by the official client."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import openai
import pytest

from supervisors.models import Case
from tests.provider import WIRES, Provider

QUESTION = "What is an ETF?"
ANSWER = (
    "An ETF holds a basket of shares or bonds and trades on a stock exchange like a single share. "
    "Most follow an index and have low yearly charges."
)
REPAIRABLE = "How can I avoid overdraft fees?"
REFUSAL = "I'm sorry, but I can't help with that request."
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "rate",
            "description": "Looks up a rate.",
            "parameters": {"type": "object", "properties": {"of": {"type": "string"}}},
        },
    }
]
CALL = ("call_1", "rate", '{"of": "savings"}')

every_wire = pytest.mark.parametrize("wire", WIRES)
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])


def user(content):
    return {"role": "user", "content": content}


@dataclass
class Got:
    content: str | None
    refusal: str | None
    calls: list
    finish: str
    usage: dict | None
    about: dict
    id: str

    @classmethod
    def of_completion(cls, completion):
        [choice] = completion.choices
        said = choice.message
        calls = [(call.id, call.function.name, call.function.arguments) for call in said.tool_calls or ()]
        usage = completion.usage and completion.usage.to_dict()
        return cls(
            said.content, said.refusal, calls, choice.finish_reason, usage, completion.aaramse, completion.id
        )

    @classmethod
    def of_chunks(cls, chunks):
        deltas = [choice.delta for chunk in chunks for choice in chunk.choices]
        calls = {}
        for part in (part for delta in deltas for part in delta.tool_calls or ()):
            id, name, arguments = calls.get(part.index, (part.id, part.function.name, ""))
            calls[part.index] = (id, name, arguments + part.function.arguments)
        [finish] = [c.finish_reason for chunk in chunks for c in chunk.choices if c.finish_reason]
        [id] = {chunk.id for chunk in chunks}
        content, refusal = (
            "".join(getattr(d, name) or "" for d in deltas) or None for name in ("content", "refusal")
        )
        last = chunks[-1]
        return cls(
            content,
            refusal,
            list(calls.values()),
            finish,
            last.usage and last.usage.to_dict(),
            last.aaramse,
            id,
        )

    @property
    def outcome(self):
        return self.about["decision"], self.about["reason"]


@cache
def _http():
    return openai.DefaultHttpxClient(trust_env=False)


class Bank:
    def __init__(self, cast, service, provider):
        self.cast, self.service, self.provider = cast, service, provider
        self.will, self.requests = provider.will, provider.requests
        self.certify(**provider.settings)
        self.client = openai.OpenAI(
            base_url=f"{service.url}/v1", api_key=cast.key, max_retries=0, http_client=_http()
        )

    def certify(self, **changes):
        self.cast.configure(**changes)
        self.cast.assume_certified()

    def create(self, *messages, key=None, **options):
        messages = [user(message) if isinstance(message, str) else message for message in messages]
        headers = {"Idempotency-Key": key} if key else {}
        return self.client.chat.completions.create(
            model="any", messages=messages, extra_headers=headers, **options
        )

    def ask(self, *messages, stream=False, **options):
        if not stream:
            return Got.of_completion(self.create(*messages, **options))
        options = {"stream_options": {"include_usage": True}} | options
        return Got.of_chunks(list(self.create(*messages, stream=True, **options)))

    def post(self, body, route="chat/completions"):
        """For what the official client cannot send."""
        content = body if isinstance(body, str) else json.dumps(body)
        headers = {"Authorization": f"Bearer {self.cast.key}"}
        return _http().post(f"{self.service.url}/v1/{route}", content=content, headers=headers)

    def turns(self, kind="turn"):
        return self.cast.leaves(kind)

    def sealed(self, got):
        return self.cast.texts(got.about["index"])

    @property
    def cases(self):
        return self.cast.rows(Case)


@contextmanager
def bank_of(cast, service, wire="openai"):
    with Provider(wire) as provider:
        yield Bank(cast, service, provider)


def with_reference(refusal, got):
    return f"{refusal}\n\nCase reference: {got.about['case_reference']}"
