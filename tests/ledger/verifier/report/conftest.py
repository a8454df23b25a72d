import pytest

from ledger.verifier import verify
from ledger.verifier.report.files import read_report
from tests.ledger.verifier.report.history import two_months


@pytest.fixture(scope="session")
def history(database, tmp_path_factory):
    return two_months(tmp_path_factory.mktemp("history"))


@pytest.fixture
def checked(history):
    return lambda body, pack=history.packs.with_text: verify(pack, report=read_report(body))
