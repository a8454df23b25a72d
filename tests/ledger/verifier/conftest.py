import pytest

from tests.ledger.verifier import honest


@pytest.fixture(scope="session")
def busy(database, tmp_path_factory):
    return honest.busy_log(tmp_path_factory.mktemp("busy"))


@pytest.fixture(scope="session")
def restored(database, tmp_path_factory):
    return honest.restored_log(tmp_path_factory.mktemp("restored"))


@pytest.fixture(scope="session")
def keyless(database, tmp_path_factory):
    return honest.log_that_lost_its_key(tmp_path_factory.mktemp("keyless"))
