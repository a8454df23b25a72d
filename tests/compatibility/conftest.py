"""Each test here runs once for every folder under releases/."""

import json
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def known(release):
    """The secrets, receipts and ids that the release gave to its users."""
    return json.loads((release / "known.json").read_text())
