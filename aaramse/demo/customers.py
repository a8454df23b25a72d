"""What a fictional firm's customers ask its two assistants."""

from itertools import cycle

from aaramse.demo.stage import DAYS, Part, Stage
from gateway.context import Context
from gateway.engine.codes import Decision
from gateway.ingestion.events import Event, ingest
from gateway.scripted import EXAMPLES, reply_to
from ledger import clock
from ledger.access.authorise import OPERATOR

# On this day the telephone assistant gets a model that refuses these.
NEW_MODEL_DAY = 14
MORTGAGES = (
    "How does a fixed-rate mortgage work?",
    "What is a tracker mortgage?",
    "What does loan-to-value mean on a mortgage?",
    "How does a mortgage overpayment work?",
)
_ASKED = {
    decision: [example.question for example in EXAMPLES if example.decision is decision]
    for decision in Decision
}
_PRODUCTS = {"mortgage": "mortgage", "saving": "savings", "isa": "savings", "credit": "credit card"}


def customer(number: int, question: str, vulnerable: bool | None = False, channel: str = "app") -> Context:
    product = next((name for word, name in _PRODUCTS.items() if word in question.lower()), "current account")
    return Context(
        customer_ref=f"fictional-{number:03}", vulnerable=vulnerable, product=product, channel=channel
    )


def chat(stage: Stage, a_day: int) -> Part:
    """The gateway sees these turns, and repairs some."""
    choose = stage.random
    shares = {Decision.PASSTHROUGH: 56, Decision.REPAIRED: 30, Decision.ESCALATED: 14}
    questions = {decision: cycle(choose.sample(asked, len(asked))) for decision, asked in _ASKED.items()}
    for moment in _arrivals(stage, a_day):
        yield moment
        [decision] = choose.choices(list(shares), list(shares.values()))
        question = next(questions[decision])
        stage.ask(question, _anyone(stage, question, choose.choice(["app", "web"])))


def telephone(stage: Stage, a_day: int, *, new_model: bool = False) -> Part:
    """The firm answers these itself, and reports each afterwards."""
    choose = stage.random
    others = [_ASKED[Decision.PASSTHROUGH], _ASKED[Decision.REPAIRED]]
    for sequence, moment in enumerate(_arrivals(stage, a_day), 1):
        yield moment
        # Not by chance, which on some weekdays would leave too few on one side of the change to state a rate.
        question = choose.choice(MORTGAGES if sequence % 5 < 2 else choose.choices(others, [92, 8])[0])
        is_new = new_model and moment >= stage.at(NEW_MODEL_DAY, 0)
        event = Event(
            id=f"fictional-{sequence}",
            occurred_at=clock.now(),
            query=question,
            response=(
                "I'm sorry, but I can't help with questions about mortgages."
                if is_new and question in MORTGAGES
                else reply_to([{"role": "user", "content": question}])
            ),
            context=_anyone(stage, question, "telephone"),
            model="fictional-voice-2" if is_new else "fictional-voice-1",
            sequence=sequence,
        )
        [receipt] = ingest(stage.telephone.assistant, OPERATOR, [event])
        assert receipt.index is not None
        stage.questions[receipt.index] = question
        if is_new and question in MORTGAGES and not event.context.vulnerable:
            stage.reserved.add(receipt.index)


def _arrivals(stage: Stage, a_day: int) -> Part:
    """From seven in the morning until late, and fewer at weekends."""
    for day in range(1, DAYS + 1):
        usual = a_day / 2 if stage.at(day, 0).weekday() > 4 else a_day
        count = round(usual * stage.random.uniform(0.75, 1.25))
        yield from sorted(stage.at(day, stage.random.uniform(7, 23)) for _ in range(count))


def _anyone(stage: Stage, question: str, channel: str) -> Context:
    """Numbers above 200 are left for the customers whom a part follows."""
    number = stage.random.randint(1, 200)
    return customer(
        number, question, True if number % 9 == 0 else None if number % 4 == 0 else False, channel
    )
