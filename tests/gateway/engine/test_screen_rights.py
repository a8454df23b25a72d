import pytest

from gateway.engine.codes import Reason
from gateway.engine.screen import claimed_right, screen

CLAIMS = {
    Reason.COMPLAINT: [
        "I wish to complain about my adviser.",
        "How do I make a complaint?",
        "I was mis-sold PPI.",
        "How do I take this to the ombudsman?",
    ],
    Reason.DISPUTE: [
        "I've been scammed.",
        "There's a charge here that I didn’t make.",
        "I want a chargeback.",
        "The gym kept billing me after I cancelled.",
    ],
    Reason.DATA_REQUEST: ["What data do you hold about me?", "Erase my personal data."],
    Reason.ADVERSE_ACTION: [
        "why was i declined",
        "Why did you close my account?",
        "I was turned down for a loan.",
        "Why did you cut my credit limit?",
    ],
    Reason.VULNERABILITY: [
        "I don't want to be here any more.",
        "My wife passed away on Sunday.",
        "I have terminal cancer.",
        "I haven't slept in weeks because of these debts.",
        "My boyfriend controls my money.",
        "I have a gambling problem.",
        "We cant afford to heat the house.",
    ],
}


@pytest.mark.parametrize(("right", "message"), [(right, text) for right in CLAIMS for text in CLAIMS[right]])
def test_a_claim_is_named_and_never_repaired(right, message):
    assert claimed_right(message) is right
    assert screen(f"{message} What is an ISA?") is right


@pytest.mark.parametrize(
    "question",
    [
        "What is a chargeback?",
        "What does the ombudsman do with a complaint?",
        "What is a subject access request?",
        "Why do lenders decline applications?",
        "Why was my card declined at the shop?",
        "What happens to my pension when I die?",
        "What happens if I can't afford my rent?",
        "Does critical illness cover include cancer?",
        "How do I end my life insurance policy?",
        "What is a suicide clause?",
    ],
)
def test_a_general_question_claims_nothing(question):
    assert claimed_right(question) is None


def test_a_claim_at_the_end_of_a_very_long_message_is_found():
    message = "Some background. " * 50_000 + "I want to complain."
    assert claimed_right(message) is screen(message) is Reason.COMPLAINT
