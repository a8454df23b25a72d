import pytest


@pytest.fixture
def wire():
    """The provider's format, unless a test is parametrised by it."""
    return "openai"


@pytest.fixture
def bank(cast, service, wire):
    """A certified assistant on a scripted provider of its own, behind the real service."""
    from tests.gateway.completing import bank_of

    with bank_of(cast, service, wire) as bank:
        yield bank
