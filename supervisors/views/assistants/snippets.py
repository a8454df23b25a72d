"""Code that sends a first turn, ready to paste."""

import json
from dataclasses import dataclass
from datetime import datetime

from gateway.engine.setup import Setup

_QUESTION = "What is an ETF?"


@dataclass(frozen=True)
class Snippet:
    name: str
    title: str
    code: str


def snippets(base_url: str, setup: Setup, key: str, now: datetime) -> list[Snippet]:
    def curl(route: str, body: object) -> str:
        lines = (
            f"curl {base_url}/v1/{route}",
            f'-H "Authorization: Bearer {key}"',
            '-H "Content-Type: application/json"',
            f"-d '{json.dumps(body)}'",
        )
        return " \\\n  ".join(lines)

    event = {
        "id": f"first-{now:%Y%m%d%H%M%S}",
        "occurred_at": now.isoformat(timespec="seconds"),
        "query": _QUESTION,
        "response": "An ETF is a fund whose shares trade on a stock exchange.",
    }
    reported = Snippet("events", "Report a turn that you answered yourself", curl("events", event))
    if not setup.model:
        return [reported]
    asked = {"model": "assistant", "messages": [{"role": "user", "content": _QUESTION}]}
    python = f"""from openai import OpenAI

client = OpenAI(base_url="{base_url}/v1", api_key="{key}")
reply = client.chat.completions.create(
    model="assistant",  # The key chooses the model.
    messages={json.dumps(asked["messages"])},
)
print(reply.choices[0].message.content)"""
    return [
        Snippet("python", "With the openai client", python),
        Snippet("curl", "With curl", curl("chat/completions", asked)),
        reported,
    ]
