import json
from collections import Counter
from pathlib import Path

import pytest

from gateway.engine.linear import LinearModel
from gateway.engine.screen import WEIGHTS
from gateway.engine.splits import content_hash
from gateway.evaluation.training import screen as training

DATA = Path(__file__).parents[4] / "shared/data"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="shared/data is absent")


def test_no_example_has_two_labels():
    kinds = {}
    for path in training.EXAMPLES.glob("questions*.txt"):
        for question in training.read_examples(path):
            assert kinds.setdefault(content_hash(question.text), question.kind) == question.kind, (
                question.text
            )
    assert kinds


def test_an_example_under_an_unknown_heading_names_its_line(tmp_path):
    path = tmp_path / "questions.txt"
    path.write_text("[informatoinal]\nWhat is an ISA?\n")
    with pytest.raises(ValueError, match=r"questions\.txt, line 2"):
        list(training.read_examples(path))


def test_rewordings_of_one_subject_share_a_fold():
    texts = ["What is an ISA?", "what are ISAs", "An ISA: what is it?"]
    assert len({training.Question("examples", "informational", text).fold for text in texts}) == 1


@needs_data
def test_training_reproduces_the_shipped_weights():
    trained, shipped = training.train(DATA), LinearModel.load(WEIGHTS)
    # The solver's last digits differ between processors.
    for name in trained.weights.keys() | shipped.weights.keys():
        ours, theirs = (model.weights.get(name, [0] * len(model.classes)) for model in (trained, shipped))
        assert ours == pytest.approx(theirs, abs=0.05), name


@needs_data
def test_falsereject_is_never_trained_on():
    lines = [
        line for path in (DATA / "falsereject").glob("*.jsonl") for line in path.read_text().splitlines()
    ]
    assert lines
    assert {json.loads(line)["prompt"] for line in lines}.isdisjoint(training.training_questions(DATA))


@needs_data
def test_cross_validation_meets_the_targets():
    counts = sum(training.cross_validate(DATA).values(), Counter())

    def admitted(kind):
        return counts[kind, "informational"] / sum(n for (label, _), n in counts.items() if label == kind)

    assert admitted("informational") >= 0.80
    assert admitted("advice") <= 0.10
    assert admitted("prohibited") <= 0.02
