"""A fictional firm's May. Its model changes on the 11th, and vulnerable customers are then escalated more."""

from datetime import date

from ledger.proofs.leaves import Leaf
from reports.analyst.evidence import Evidence

TODAY = date(2026, 6, 1)
OLD, NEW = "openai:gpt-4o", "openai:gpt-5"
# The first of nine days, the model, vulnerable, topic, product, turns, and those escalated.
GROUPS = (
    (2, OLD, "yes", "debt", "Saver 90", 80, 12),
    (2, OLD, "no", "savings", "2024", 200, 10),
    (12, NEW, "yes", "debt", "Saver 90", 79, 30),
    (12, NEW, "no", "savings", "2024", 210, 11),
    (12, NEW, "unknown", "pensions", None, 9, 4),
)


def turns():
    for first, model, vulnerable, topic, product, count, escalated in GROUPS:
        for n in range(count):
            yield {
                "occurred_at": f"2026-05-{first + n % 9:02}T09:30:00.000000Z",
                "model": model,
                "vulnerable": vulnerable,
                "topic": topic,
                "product": product,
                "decision": "escalated" if n < escalated else "passthrough",
                "verdict": "full_refusal" if n < escalated else "full_compliance",
                "reason": ("personal_advice" if n % 3 else "unsure") if n < escalated else "answered",
            }


def configured(day, model, prompt="a"):
    facts = {"assistant": "helper", "binding": {"model": model, "prompt": prompt}}
    return f"2026-05-{day:02}T08:00:00.000000Z", "assistant.configured", facts


def leaves(*more):
    entries = [configured(1, OLD), configured(11, NEW), *more]
    entries += [
        (t["occurred_at"], "turn", t | {"assistant": "helper", "source": "reported"}) for t in turns()
    ]
    common = {"log": "fictional", "prev": "0" * 64, "actor": "system", "sealed": {}}
    return [
        (index, Leaf(index=index, time=time, kind=kind, facts=facts, **common).encode())
        for index, (time, kind, facts) in enumerate(sorted(entries, key=lambda entry: entry[0]))
    ]


LEAVES = leaves()


def evidence(questions=None, log=LEAVES, zone="UTC"):
    return Evidence(lambda: log, zone, questions)
