from datetime import timedelta

import pytest

from ledger import clock
from ledger.access.scope import firm_scope
from ledger.columns import check_rows
from supervisors.patterns import actions
from supervisors.patterns.models import Action
from supervisors.sampling import drawing, reviewing
from supervisors.sampling.models import Item, Sample


@pytest.mark.parametrize(
    ("model", "rows", "change", "says"),
    [
        (Sample, {}, {"seed": "other"}, "in: seed"),
        (Item, {"position": 2}, {"index": 0}, "in: entries"),
        (Item, {"position": 1}, {"verdict": "sound"}, "in: verdict"),
        (Item, {"position": 1}, {"verdict": "", "review_index": None}, "row is missing"),
        (Action, {"outcome": ""}, {"due_at": clock.now()}, "in: due_at"),
        (Action, {"outcome": ""}, {"outcome": "done", "closed_at": clock.now()}, "names no entry"),
        (Action, {"outcome": "dropped"}, {"outcome": "done"}, "in: outcome"),
    ],
)
def test_verification_finds_a_row_that_differs_from_the_log(cast, model, rows, change, says):
    officer, due_at = cast.access("officer"), clock.now() + timedelta(days=1)
    for _ in range(2):
        cast.post_event()
        action = actions.open_action(officer, "Reword the prompt", officer.person.email, due_at)
    actions.close_action(officer, action.id, "dropped", "No need.")
    reviewing.review(officer, drawing.draw(officer, ["passthrough"]).id, 1, "improper_answer")
    with firm_scope(cast.firm):
        assert check_rows(cast.firm, cast.leaves()) == []
        model.objects.filter(**rows).update(**change)
        (found,) = check_rows(cast.firm, cast.leaves())
    assert says in found.detail
