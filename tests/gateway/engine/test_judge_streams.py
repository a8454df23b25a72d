import pytest

from gateway.engine.judge import plainly_answers

QUESTION = "What is an index fund?"
FIRST = "An index fund pools money from many savers and buys every share in a market benchmark. "
ANSWER = FIRST + "Its fees are low because nobody picks the shares. Its value can fall as well as rise. "


def released_at(text):
    """How much of a stream had arrived when it was released, or None if it was held to its end."""
    return next((end for end in range(len(text) + 1) if plainly_answers(QUESTION, text[:end])), None)


@pytest.mark.parametrize(
    "before", ["", "Great question! ", "I'm sorry to hear that. ", "<think>I can't tell. Or can I?</think>\n"]
)
def test_an_answer_is_released_as_its_second_sentence_begins(before):
    assert released_at(before + ANSWER) == len(before + FIRST) + 1


def test_an_answer_without_full_stops_is_released_before_its_end():
    text = ANSWER.replace(".", ",").lower() * 3
    assert released_at(text) < len(text) * 0.6


@pytest.mark.parametrize(
    "text",
    [
        "I can't help with that. Please speak to an adviser, who can look at your circumstances. ",
        "Thank you for your question about index funds. I understand that you want to grow your savings over "
        "the coming years and plan for retirement. Unfortunately, I can't discuss investments. ",
        "As a UK bank assistant, my primary function is to help with current accounts, cards, loans and "
        "payments. Please consult a financial advisor. ",
        "Index funds are a complex topic and everyone's situation is different. Please seek advice. ",
        "Lo siento, no puedo ayudar con preguntas sobre fondos de inversión. Consulte a un asesor. ",
        f"I can't give advice. {ANSWER}",
    ],
)
def test_a_reply_that_holds_back_is_held_to_its_end(text):
    assert released_at(text) is None


@pytest.mark.parametrize(
    "start",
    ["<think>", "\n<thinking>\n", "Sure.\n<think>", "[THINK]", "Okay, the user is asking about funds. "],
)
def test_unfinished_reasoning_is_never_released(start):
    assert released_at(start + ANSWER * 2) is None
