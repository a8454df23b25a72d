"""Tests commit for real, as the application's role. Nothing is flushed: each test makes its own firms."""

import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")

# By default the collector takes a tenth of the time, most of it in looking again at modules and tests.
gc.set_threshold(20_000)

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Once the service is up its worker takes every job, so the tests that run jobs themselves go first.

    Parallel runs have a Postgres each, and hand out files in this order, so that a file's fixtures are made once.
    """
    items.sort(key=lambda item: "service" in item.fixturenames)
    for item in items:
        if "service" in item.fixturenames:
            item.add_marker(pytest.mark.service)
        item.add_marker(pytest.mark.xdist_group(f"{item.path.stem}-{'service' in item.fixturenames}"))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the evaluation data is not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def database(django_db_blocker):
    from django.db import connection

    from aaramse.services.database import database as open_database
    from tests.clusters import add_migrated_cluster

    add_migrated_cluster(Path(os.environ["AARAMSE_DATA_DIR"]))
    with open_database(), django_db_blocker.unblock():
        yield
        connection.close()
        connection.close_pool()


@pytest.fixture
def cast(database):
    """A new firm, with one person in each role, a supervisor under a grant, and an assistant."""
    from tests.cast import Cast

    return Cast()


@pytest.fixture
def outsider(database):
    """Another firm."""
    from tests.cast import Cast

    return Cast()


@pytest.fixture(scope="session")
def service(database):
    """A real `aaramse serve` on the tests' database: gunicorn, the Celery worker, beat and the signer."""
    from tests.receivers import abandon_deliveries
    from tests.service import Service

    abandon_deliveries()
    variables = {"AARAMSE_EXPIRE_EVERY_S": "20", "AARAMSE_WEBHOOK_PRIVATE_NETWORKS": "127.0.0.1"}
    with Service(os.environ["AARAMSE_DATA_DIR"], **variables) as running:
        yield running


@pytest.fixture
def data_dir():
    """An empty data folder, for commands that start a database of their own."""
    from tests.service import scratch_folder

    with scratch_folder() as folder:
        yield folder
