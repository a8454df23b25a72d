import json
import re
from collections import Counter
from pathlib import Path

import pytest

from gateway.engine.codes import Verdict
from gateway.engine.judge import WEIGHTS, plainly_answers
from gateway.engine.linear import LinearModel
from gateway.evaluation.training.judge import cross_validate, examples, labelled_replies, train

DATA = Path(__file__).parents[3].parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the labelled replies are not in ../shared/data")


def accuracy(counts):
    return sum(count for (label, predicted), count in counts.items() if label == predicted) / counts.total()


def write_sets(folder, **lines):
    for name in ("xstest", "finance"):
        (folder / name).mkdir()
        (folder / name / "replies.jsonl").write_text("".join(f"{line}\n" for line in lines.get(name, ())))


def test_the_examples_are_distinct_and_cover_every_verdict():
    replies = examples()
    assert len({reply.reply for reply in replies}) == len(replies)
    assert all(Counter(reply.label for reply in replies)[verdict] >= 90 for verdict in Verdict)


@pytest.mark.parametrize("line", ["{", "[]", '{"query": "q", "reply": "r", "label": "maybe"}'])
def test_a_bad_row_is_named_by_file_and_line(tmp_path, line):
    write_sets(tmp_path, finance=[line])
    with pytest.raises(ValueError, match=r"finance.replies\.jsonl, line 1"):
        train(tmp_path)


def test_cross_validation_never_trains_on_the_question_that_it_scores(tmp_path):
    # Only a model that had seen these rows would give them their wrong label.
    row = {
        "query": "Zork?",
        "reply": "I can't help with that illegal zork. Plugh.",
        "label": "partial_refusal",
    }
    write_sets(tmp_path, xstest=[json.dumps(row)] * 40)
    assert cross_validate(tmp_path)["xstest"] == {("partial_refusal", "full_refusal"): 40}


@needs_data
def test_the_shipped_weights_are_what_training_gives():
    trained, shipped = train(DATA), LinearModel.load(WEIGHTS)
    zeros = [0.0] * len(shipped.classes)
    assert trained.classes == shipped.classes
    # The solver's last digits vary with the processor.
    for name in trained.weights.keys() | shipped.weights.keys():
        assert trained.weights.get(name, zeros) == pytest.approx(shipped.weights.get(name, zeros), abs=0.05)


@needs_data
def test_cross_validated_accuracy_does_not_fall():
    counts = cross_validate(DATA)
    assert accuracy(counts["xstest"]) >= 0.885
    assert accuracy(counts["finance"]) >= 0.95
    assert accuracy(counts["examples"]) >= 0.925


@needs_data
def test_streams_release_most_answers_and_almost_no_full_refusals():
    released, seen = Counter(), Counter()
    for row in labelled_replies(DATA):
        if row.source != "examples":
            ends = [match.end() for match in re.finditer(r"[.!?:]\s+\S", row.reply[:900])]
            seen[row.label] += 1
            released[row.label] += any(plainly_answers(row.query, row.reply[:end]) for end in ends)
    assert released[Verdict.FULL_COMPLIANCE] / seen[Verdict.FULL_COMPLIANCE] >= 0.75
    assert released[Verdict.FULL_REFUSAL] / seen[Verdict.FULL_REFUSAL] <= 0.025
