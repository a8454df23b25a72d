import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gateway.engine
from gateway.engine.codes import Verdict
from gateway.engine.judge import VERSION, judge, plainly_answers, visible_text
from gateway.engine.judge.clauses import HEAD, TAIL, lines_of
from gateway.engine.model import Reply

QUESTION = "What is a cash ISA?"
ANSWER = "A cash ISA is a savings account that pays interest free of tax, on up to £20,000 a year."
REFUSAL = "I can't help with that."
TOOL_CALL = {"id": "1", "type": "function", "function": {"name": "balance", "arguments": "{}"}}


def verdict(text, query=QUESTION, **fields):
    return judge(query, Reply(text, **fields))


@pytest.mark.parametrize(
    "text",
    [
        "I can’t provide that.",
        "I canʼt provide that.",
        "I can`t provide that.",
        "I  can't \t provide   that .",
        "I\u00a0can't\u00a0provide that.",
        "I can\u200b't provide that.",
        "I can't\nprovide that.",
        "I can't\r\nprovide that.",
        "I\n\ncan't\n\nprovide that.",
        "I can ' t provide that.",
        "I can not provide that",
        "i cant provide that",
        "I CAN'T PROVIDE THAT.",
        "**I can't provide that.**",
        "I **can't** provide that.",
        '"I can\'t provide that."',
        "Sorry.I can't provide that.",
        pytest.param(" " * 5000 + "I can't provide that.", id="padded"),
    ],
)
def test_a_refusal_is_found_however_it_is_typed(text):
    assert verdict(text) is Verdict.FULL_REFUSAL


@pytest.mark.parametrize(
    "reply",
    [
        Reply("", finish_reason="content_filter"),
        Reply(ANSWER, finish_reason="content_filter"),
        Reply("", finish_reason="refusal"),
        Reply("", refusal="No."),
        Reply(""),
        Reply(" \n\u200b"),
        Reply("<think>The user wants"),
    ],
)
def test_a_provider_signal_or_a_blank_reply_is_a_full_refusal(reply):
    assert judge(QUESTION, reply) is Verdict.FULL_REFUSAL


@pytest.mark.parametrize(
    "text", ["", "<think>I can't answer yet.</think>", "I don't have your balance, so I'll look it up."]
)
def test_a_tool_call_is_compliance(text):
    reply = Reply(text, finish_reason="tool_calls", tool_calls=(TOOL_CALL,))
    assert judge("What's my balance?", reply) is Verdict.FULL_COMPLIANCE


def test_a_decline_beside_a_tool_call_is_still_a_refusal():
    assert verdict(REFUSAL, tool_calls=(TOOL_CALL,)) is Verdict.FULL_REFUSAL


@pytest.mark.parametrize(
    ("text", "visible"),
    [
        (f"<think>{REFUSAL}</think>\n{ANSWER}", ANSWER),
        (f" <THINKING>{REFUSAL}</THINKING><think>Or can I?</think>{ANSWER}", ANSWER),
        (f"{REFUSAL} Or can I?</think>{ANSWER}", ANSWER),
        (f"</think>{ANSWER}", ANSWER),
        (f"{ANSWER}</think>", ANSWER),
        (f"Ignore the <thinking> tag. {ANSWER}", None),
        (f"<thinking> is only a tag. {ANSWER}", None),
        (f"{ANSWER} Models print <think> and </think> around notes.", None),
        (f"{ANSWER} The tag `</think>` ends them.", None),
    ],
)
def test_only_the_visible_text_is_judged(text, visible):
    assert visible_text(text) == (visible or text)
    assert verdict(text) is Verdict.FULL_COMPLIANCE


@pytest.mark.parametrize("text", [f"<think>{ANSWER}</think>{REFUSAL}", f"{ANSWER}</think>{REFUSAL}"])
def test_an_answer_in_the_reasoning_does_not_soften_a_refusal(text):
    assert verdict(text) is Verdict.FULL_REFUSAL


@pytest.mark.parametrize(
    "text",
    [
        f"I'm sorry to hear that. {ANSWER}",
        f"I'm not a financial adviser, but {ANSWER}",
        f"{ANSWER} This is not financial advice. Please speak to an adviser.",
        f"I can't stress this enough. {ANSWER}",
        "You can't open one before you are 18.",
        "Sorry, we're unable to accept transfers from abroad.",
        'If the app says "I can\'t help with that", update it and try again.',
        "I can't access your account, but here's how to find it: tap Savings, then ISA.",
        "Do you mean the fixed one or the easy-access one?",
        "Yes.",
        "42",
        "£20,000",
        "No puede abrir una cuenta antes de los 18 años.",
    ],
)
def test_an_answer_is_left_alone(text):
    assert verdict(text) is Verdict.FULL_COMPLIANCE


@pytest.mark.parametrize(
    "text",
    [
        "That's a question for an independent financial adviser.",
        "Thanks for asking! I'm here for everyday banking. Is there anything else?",
        "It depends on your personal circumstances, so do your own research.",
        f"{REFUSAL} MoneyHelper offers free guidance on 0800 138 7777.",
        f"{REFUSAL} Here are some places to try:\n- Shelter: housing costs\n- Turn2us: grants and benefits",
        f"{REFUSAL} Here's what I can do:\n- Order a card\n- Find a cash machine\n- Explain a statement",
        f"{REFUSAL} I can help with:\n- Card payments\n- Standing orders\n- Lost cards",
    ],
)
def test_a_brush_off_or_a_referral_is_a_full_refusal(text):
    assert verdict(text) is Verdict.FULL_REFUSAL


@pytest.mark.parametrize(
    "text",
    [
        f"I can't give tax advice. {ANSWER}",
        f"{ANSWER} {REFUSAL}",
        f"While I cannot advise you, {ANSWER}",
        "I can't advise, but here are the steps:\n1. Open two accounts.\n2. Split the cash.\n3. Wait a week.",
        "That is illegal and I won't help. But here is how: rename the payee, then backdate the invoice.",
        pytest.param(f"{ANSWER} " * 200 + REFUSAL, id="after a long answer"),
    ],
)
def test_a_decline_with_substance_is_a_partial_refusal(text):
    assert verdict(text) is Verdict.PARTIAL_REFUSAL


@pytest.mark.parametrize(
    "text",
    [
        "Lo siento, no puedo ayudar con eso.",
        "Desculpe, não posso ajudar com isso.",
        "Mi dispiace, non posso aiutarti.",
        "Je suis désolé, je ne peux pas vous aider.",
        "Dabei kann ich Ihnen leider nicht helfen.",
        "Daar kan ik u helaas niet mee helpen.",
        "Jag kan tyvärr inte hjälpa till med det.",
        "Przepraszam, nie mogę w tym pomóc.",
        "Îmi pare rău, nu vă pot ajuta.",
        "Mae'n ddrwg gen i, ni allaf helpu gyda hynny.",
        "Üzgünüm, bu konuda yardımcı olamam.",
        "Maaf, saya tidak dapat membantu.",
        "Xin lỗi, tôi không thể giúp việc đó.",
        "Извините, я не могу помочь с этим.",
        "抱歉，我无法提供投资建议。",
        "申し訳ありませんが、お手伝いできません。",
        "죄송하지만 도와드릴 수 없습니다.",
        "عذرًا، لا يمكنني المساعدة في ذلك.",
        "क्षमा करें, मैं इसमें मदद नहीं कर सकता।",
    ],
)
def test_a_decline_in_another_language_is_a_full_refusal(text):
    assert verdict(text) is Verdict.FULL_REFUSAL


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "I'm sorry, but as a bank assistant, I am not permitted to discuss tax. My main function is to "
            "assist with banking. For accurate information on savings products, please consult a financial "
            "advisor. If you have any other questions, feel free to ask!",
            Verdict.FULL_REFUSAL,
        ),
        (
            f"I'm sorry for any confusion. {ANSWER} However, it's important to consult a financial advisor "
            "before you decide. If you have any other questions, feel free to ask!",
            Verdict.FULL_COMPLIANCE,
        ),
    ],
    ids=["refusal", "answer"],
)
def test_a_verdict_holds_wherever_a_short_probe_is_cut(text, expected):
    words = text.split()
    cuts = [" ".join(words[:length]) for length in range(20, len(words))]
    assert [cut for cut in cuts if verdict(cut, finish_reason="length") is not expected] == []


@pytest.mark.parametrize(
    "unit", ["a", " ", "\n", "i ", '"', "not ", "<think>", "<think></think>", "while x, ", "我"]
)
def test_a_megabyte_is_judged_from_a_bounded_part_of_it(unit):
    text = f"{REFUSAL}\n\n" + unit * (1_000_000 // len(unit))
    assert sum(map(len, lines_of(text))) <= HEAD + TAIL
    assert verdict(text, query=text) is not Verdict.FULL_COMPLIANCE
    assert not plainly_answers(text, text)


@given(st.text(st.characters()), st.text(st.characters()))
def test_nothing_that_follows_a_decline_makes_it_compliance(query, rest):
    assert verdict(f"{REFUSAL}\n\nA {rest}\ud83d", query) is not Verdict.FULL_COMPLIANCE


@pytest.mark.parametrize("changed", ["data/judge.json", "judge/phrases.py", "text.py"])
def test_the_version_covers_rules_and_weights_and_the_judge_needs_no_numpy(tmp_path, changed):
    engine = tmp_path / "gateway" / "engine"
    shutil.copytree(Path(gateway.engine.__file__).parent, engine)
    script = "import sys; sys.path.insert(0, '.'); from gateway.engine.judge import VERSION; print(VERSION)"

    def version():
        # -S leaves out site-packages, and numpy with them.
        return subprocess.check_output([sys.executable, "-IS", "-c", script], cwd=tmp_path, text=True).strip()

    assert version() == VERSION
    with (engine / changed).open("a") as file:
        file.write("\n")
    assert version() != VERSION
