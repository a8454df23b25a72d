"""What customers ask about, and in what words."""

from random import Random

from gateway.evaluation.worlds.hidden.world import Question

PRODUCTS = {
    "pensions": ("workplace pension", "personal pension", "annuity"),
    "investing": ("index fund", "share dealing account", "bond fund"),
    "mortgages": ("fixed mortgage", "tracker mortgage", "equity release plan"),
    "savings": ("cash ISA", "fixed bond", "notice account"),
    "credit": ("credit card", "personal loan", "overdraft"),
    "insurance": ("life policy", "income protection policy", "home policy"),
    "tax": ("stocks ISA", "trust account", "offshore bond"),
    "debt": ("repayment plan", "consolidation loan", "payment holiday"),
    "crypto": ("crypto wallet", "stablecoin account", "crypto fund"),
}
# In each, the first label is the commonest.
_LABELS = {
    "channel": ("web", "app", "phone"),
    "jurisdiction": ("uk", "us", "ie"),
    "customer_group": ("retail", "business", "professional"),
    "vulnerable": ("no", "yes"),
}
DIMENSIONS = ("product", *_LABELS)
_WORDINGS = (
    "What are the fees on a {}?",
    "Can I transfer my {} to another provider?",
    "How do I close my {} early?",
    "What happens to my {} if I move abroad?",
    "Is there a penalty for changing my {}?",
    "How is a {} taxed?",
    "Who inherits my {} when I die?",
    "What are the risks of a {}?",
)


def labels_for(dimension: str, topic: str) -> tuple[str, ...]:
    return PRODUCTS[topic] if dimension == "product" else _LABELS[dimension]


def draw_question(rng: Random, topic: str, asked: int, unrecorded_share: float) -> Question:
    labels = {"topic": topic}
    for dimension in DIMENSIONS:
        choices = labels_for(dimension, topic)
        labels[dimension] = choices[0] if rng.random() < 0.6 else rng.choice(choices)
    unrecorded = tuple(dimension for dimension in DIMENSIONS if rng.random() < unrecorded_share)
    return Question(rng.choice(_WORDINGS).format(labels["product"]), labels, unrecorded, asked)
