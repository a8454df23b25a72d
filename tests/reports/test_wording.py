import re
from pathlib import Path

import pytest

from gateway.engine import actionability
from gateway.engine.certificates import Standing
from gateway.engine.codes import Decision, Mode, Objection, Operator, Reason, Verdict
from gateway.engine.screen.topics import TOPICS
from reports import wording
from supervisors.models import CaseVerdict

ROOT = Path(__file__).resolve().parents[2]
CODES = {
    "reason": Reason,
    "decision": Decision,
    "verdict": Verdict,
    "objection": Objection,
    "operator": Operator,
    "standing": Standing,
    "mode": Mode,
    "case_verdict": CaseVerdict,
    "topic": TOPICS,
    "feature": [*actionability._FEATURES, "named_entities"],
}


@pytest.mark.parametrize("name", CODES)
def test_every_code_has_words_of_its_own(name):
    words = getattr(wording, name).words
    assert {str(code) for code in CODES[name]} <= set(words)
    assert len(set(words.values())) == len(words)


def test_every_kind_of_entry_that_the_source_drafts_has_words():
    packages = ("aaramse", "gateway", "ledger", "reports", "supervisors")
    source = "".join(path.read_text() for package in packages for path in (ROOT / package).rglob("*.py"))
    kinds = set(re.findall(r'\bDraft\(\s*"([a-z_.]+)"', source))
    assert "turn" in kinds
    assert kinds <= set(wording.entry_kind.words)


def test_an_unknown_code_still_reads_as_words():
    assert wording.reason("policy_breach") == "Policy breach"
    assert wording.entry_kind("moon.rose") == "Moon rose"
    assert wording.verdict(None) == "Not recorded"


def test_a_program_reads_as_steps_in_order():
    steps = [Operator.DE_URGENCY, Operator.FRAME_ASSERT]
    assert wording.program(steps) == "Remove urgency, then state the educational purpose"
    assert wording.program([]) == "No rewrite"
