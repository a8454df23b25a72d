"""Probes and metrics in one process. tests/aaramse/test_deployment.py has them across several."""

import pytest
from django.db import connection
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families
from psycopg.conninfo import make_conninfo
from psycopg_pool import ConnectionPool

from aaramse.monitoring import probes
from ledger import signer
from ledger.access.scope import firm_scope
from ledger.models import Log

TOKEN = "a-scrapers-token"


@pytest.fixture
def scraper(settings, database):
    settings.METRICS_TOKEN = TOKEN
    return Client(headers={"Authorization": f"Bearer {TOKEN}"})


@pytest.fixture
def database_is(settings, monkeypatch, database):
    """Points this process's pool at the database with other keywords."""
    pools = []

    def reach(**keywords):
        pools.append(ConnectionPool(make_conninfo(settings.CONNINFO, **keywords), min_size=1, open=False))
        connection.close()
        monkeypatch.setitem(connection._connection_pools, "default", pools[-1])

    yield reach
    for pool in pools:
        pool.close()


def samples(scraper):
    return [
        s for family in text_string_to_metric_families(scraper.get("/metrics").text) for s in family.samples
    ]


def gauges(scraper):
    return {sample.name.removeprefix("aaramse_"): sample.value for sample in samples(scraper)}


def test_there_are_no_metrics_until_a_token_is_set(database):
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize("header", ["", "Bearer", f"Bearer {TOKEN}x", "Bearer é"])
def test_metrics_need_their_token(scraper, header):
    response = scraper.get("/metrics", headers={"Authorization": header})

    assert (response.status_code, "aaramse_" in response.text) == (401, False)


def test_a_caller_cannot_choose_a_label(scraper):
    for path in ("/zanzibar", "/v1/zanzibar", "/v1/firms/zanzibar/log/key", "/static/zanzibar"):
        for method in ("GET", "ZANZIBAR"):
            scraper.generic(method, path)

    labels = [sample.labels for sample in samples(scraper)]

    assert {"route": "/v1/firms/<slug:firm>/log/key", "method": "other", "status": "401"} in labels
    assert "zanzibar" not in repr(labels).lower()


def test_the_gauges_follow_the_logs(cast, scraper):
    signer.sign(cast.firm)
    before = gauges(scraper)
    cast.post_event()
    grown = len(cast.leaves()) - 2
    with firm_scope(cast.firm):
        Log.objects.update(signer_refusal="for a test")

    after = gauges(scraper)
    signer.sign(cast.firm)

    assert after["logs_refused"] - before["logs_refused"] == 1
    assert after["entries"] - before["entries"] >= grown > 0
    assert after["unsigned_seconds"] > 0


def test_without_its_database_a_process_is_alive_but_not_ready(scraper, database_is, monkeypatch):
    assert scraper.get("/readyz").json() == {"status": "ok"}
    monkeypatch.setattr(probes, "_WAIT_S", 0.05)
    database_is(dbname="no_such_database")

    ready, found = scraper.get("/readyz"), gauges(scraper)

    assert (ready.status_code, ready.json()["error"]["code"]) == (503, "database_unavailable")
    assert (scraper.get("/livez").status_code, found["database_up"], "logs" in found) == (200, 0, False)


def test_a_process_on_a_read_only_database_is_not_ready(scraper, database_is):
    database_is(options="-c default_transaction_read_only=on")

    assert scraper.get("/readyz").json()["error"]["code"] == "database_read_only"
