"""A report takes seconds to typeset, and these tests are about when it is made and where it goes."""

from dataclasses import replace

import pytest

from reports import drafting, issuing
from tests.reports.schedules.steps import wind_up


@pytest.fixture
def cast(cast):
    yield cast
    wind_up(cast)


@pytest.fixture
def quick(monkeypatch):
    """Drafts the real JSON alone, and stores it under each format's name. The service's test sends a real PDF."""

    def draft(firm, actor, period, formats, *rest):
        drafted = drafting.draft(firm, actor, period, ["json"], *rest)
        return replace(drafted, files=dict.fromkeys(formats, drafted.files["json"]))

    monkeypatch.setattr(issuing, "draft", draft)
