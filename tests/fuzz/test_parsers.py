"""Whatever a reader is given, it gives a result or its own error: no other exception, and no hang."""

import pytest

from tests.fuzz.confinement import only_to
from tests.fuzz.parsers import PARSERS
from tests.fuzz.reading import fuzz


@pytest.mark.parametrize("name", PARSERS)
def test_a_spoilt_sample_is_read_or_refused(name, count):
    with only_to() as tried:
        fuzz(PARSERS[name], count, short=20, long=600)
    assert tried == []
