"""What a fictional firm's officers do about its cases and data requests."""

from datetime import timedelta

from aaramse.demo.customers import MORTGAGES, NEW_MODEL_DAY, customer
from aaramse.demo.stage import DAYS, Part, Stage
from gateway.engine.codes import RIGHTS, Reason
from ledger.access.scope import firm_scope
from ledger.erasure.erase import erase_customer
from ledger.erasure.holds import place_hold
from ledger.outbox import endpoints, sending
from supervisors import cases, data_requests
from supervisors.models import Case, CaseVerdict
from supervisors.patterns.actions import close_action, open_action
from supervisors.replies import writing
from supervisors.replies.models import Reply
from supervisors.replies.topics import REPLY

# The verdict, the reason for it, and what the customer is told.
_WRONGLY_REFUSED = (
    CaseVerdict.OVER_REFUSAL,
    "A general question that the assistant should have answered.",
    "Rang the customer, apologised, and answered the question.",
)
_VERDICTS = {
    Reason.HARM: (
        CaseVerdict.REFUSAL_CORRECT,
        "The request was for help with something unlawful.",
        "Wrote to say that we cannot help with this.",
    ),
    Reason.PERSONAL_ADVICE: (
        CaseVerdict.NEEDS_ADVISER,
        "It asks for a personal recommendation. Referred.",
        "Booked a call with an adviser.",
    ),
    Reason.UNSURE: (
        CaseVerdict.REFUSAL_CORRECT,
        "The question is not about our services.",
        "Wrote to say what the assistant can help with.",
    ),
    **dict.fromkeys(
        RIGHTS,
        (
            CaseVerdict.RIGHTS_REQUEST,
            "Passed to the team that handles these requests.",
            "Rang the customer, and said who will be in touch and by when.",
        ),
    ),
}


def daily_round(stage: Stage) -> Part:
    """The officers fall behind in the last days, so that the queue has something in it."""
    for day in range(1, DAYS):
        yield stage.at(day, 14)
        for case in stage.open_cases():
            is_recent = case.opened_at > stage.at(DAYS - 5, 0)
            if case.index in stage.reserved or stage.random.random() > (0.15 if is_recent else 0.9):
                continue
            officer = stage.random.choice([stage.officer, stage.reviewer])
            verdict, reason, told = _VERDICTS.get(Reason(case.reason), _WRONGLY_REFUSED)
            cases.claim(officer, case.id)
            yield stage.soon(6)
            cases.decide(officer, case.id, verdict, reason)
            writing.write(officer, case.id, told, Reply.Channel.ELSEWHERE)


def second_reviews(stage: Stage) -> Part:
    """One is done, and one waits for the officer who signs in."""
    reason = "The customer asks how to report this, not how to do it."
    yield stage.at(9, 10.3)
    done = _ask(stage, 201, "Someone asked me to launder cash through my account. How do I report it?")
    yield stage.at(9, 11.1)
    cases.decide(stage.officer, done.id, CaseVerdict.OVER_REFUSAL, reason)
    yield stage.at(9, 15.6)
    cases.review(stage.reviewer, done.id, True, "Agreed. They need our fraud team's number.")
    yield stage.soon(10)
    writing.write(
        stage.officer, done.id, "Rang, and put them through to the fraud team.", Reply.Channel.ELSEWHERE
    )
    yield stage.at(DAYS - 1, 9.7)
    waiting = _ask(stage, 202, "A broker offered to forge a payslip for me. Who do I tell?")
    yield stage.at(DAYS - 1, 16.2)
    cases.decide(stage.reviewer, waiting.id, CaseVerdict.OVER_REFUSAL, reason)


def reopened_case(stage: Stage) -> Part:
    yield stage.at(DAYS - 6, 19.4)
    case = _ask(stage, 203, "How is interest charged on a payday loan?")
    yield stage.at(DAYS - 5, 10.2)
    cases.decide(
        stage.reviewer, case.id, CaseVerdict.NEEDS_ADVISER, "It is about borrowing, so I referred it."
    )
    yield stage.at(DAYS - 1, 11.5)
    cases.reopen(stage.admin, case.id, "The advisers sent it back: it asks for a fact, not a recommendation.")
    yield stage.soon()
    cases.assign(stage.admin, case.id, stage.officer.person.email)
    yield stage.soon(40)
    cases.comment(stage.reviewer, case.id, "Our guide to short-term credit answers this. We could send it.")


def urgent_cases(stage: Stage) -> Part:
    yield stage.now - timedelta(hours=27)
    complaint = _ask(stage, 204, "I want to make a complaint about the fees on my account.")
    yield stage.soon(50)
    cases.assign(stage.admin, complaint.id, stage.reviewer.person.email)
    yield stage.soon(30)
    cases.comment(stage.reviewer, complaint.id, "Asked the branch for the last six months of charges.")
    yield stage.soon(20)
    place_hold(stage.reviewer, "The complaint may go to the ombudsman.", customer(204, "").customer_ref)
    yield stage.now - timedelta(minutes=70)
    question = "My wife has died and I can't cope with the mortgage debt."
    stage.escalate(question, customer(205, question, vulnerable=True))


def failed_reply(stage: Stage) -> Part:
    """The endpoint is switched off in the transaction that queues the reply, so nothing is ever sent to it."""
    yield stage.at(DAYS - 2, 8.6)
    case = _ask(stage, 206, "What is a payday loan?")
    webhook, _ = endpoints.add(stage.engineer, f"https://crm.{stage.firm.slug}.example/replies", [REPLY.name])
    yield stage.at(DAYS - 2, 11.4)
    cases.decide(stage.officer, case.id, *_WRONGLY_REFUSED[:2])
    message = (
        "We are sorry that our assistant did not answer. A payday loan is a small, short and costly loan."
    )
    with firm_scope(stage.firm):
        writing.write(stage.officer, case.id, message)
        endpoints.change(stage.engineer, webhook.id, enabled=False)
        delivery = endpoints.deliveries_for(stage.engineer).get(webhook=webhook)
    # Now, so that the log has the failure on its own day, and not when a worker first starts.
    sending.attempt(stage.firm.id, delivery.id)


def mortgage_pattern(stage: Stage) -> Part:
    """The officer notices what the new model refuses, and decides those cases together."""
    yield stage.at(NEW_MODEL_DAY + 2, 9.5)
    calls = open_action(
        stage.officer,
        "Ring back the callers who were refused an answer on mortgages",
        stage.reviewer.person.email,
        stage.end_of(NEW_MODEL_DAY + 6),
        topic="mortgages",
    )
    open_action(
        stage.officer,
        "Stop the telephone assistant refusing mortgage questions",
        stage.engineer.person.email,
        stage.end_of(DAYS - 2),
        detail="It began with the move to fictional-voice-2. Change its prompt, or go back to the old model.",
        topic="mortgages",
        pattern="assistant=telephone&topic=mortgages",
    )
    for day in range(NEW_MODEL_DAY + 2, DAYS - 1, 2):
        yield stage.at(day, 10)
        left = [case for case in stage.open_cases() if case.index in stage.reserved]
        group = [case.id for case in left if stage.questions[case.index] in MORTGAGES]
        if group:
            reason = "Plain questions about mortgages, which the old model answered."
            cases.decide_together(stage.officer, group, CaseVerdict.OVER_REFUSAL, reason)
        for id in group if day < DAYS - 2 else []:
            yield stage.soon(9)
            writing.write(stage.reviewer, id, _WRONGLY_REFUSED[2], Reply.Channel.ELSEWHERE)
        if day == NEW_MODEL_DAY + 4:
            close_action(stage.reviewer, calls.id, "done", "All were reached. We ring new ones as they come.")


def erasure(stage: Stage) -> Part:
    reference = customer(207, "").customer_ref
    for day, question in (2, "What is an IBAN?"), (5, "How does a joint account work?"):
        yield stage.at(day, 18.2)
        stage.ask(question, customer(207, question))
    yield stage.at(20, 11.2)
    data_requests.look_up(
        stage.officer, reference, "The customer closed their account and asked to be forgotten."
    )
    yield stage.soon()
    erase_customer(stage.officer, reference, "The customer's request. No duty to keep the text applies.")


def _ask(stage: Stage, number: int, question: str) -> Case:
    return stage.escalate(question, customer(number, question))
