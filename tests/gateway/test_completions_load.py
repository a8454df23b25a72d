"""Turns that wait on a model: what they hold, how many there may be, and a database that is down."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from aaramse.services.database import APPLICATION
from aaramse.services.postgres import SUPERUSER, Cluster
from tests.clusters import add_migrated_cluster
from tests.gateway.completing import ANSWER, QUESTION, REFUSAL, REPAIRABLE, user
from tests.provider import Provider, Say
from tests.service import Service, eventually

COMPLETION = {"messages": [user(QUESTION)]}
ROUTES = [
    ("/v1/chat/completions", COMPLETION),
    ("/v1/chat/completions", COMPLETION | {"stream": True}),
    ("/v1/repair", {"query": QUESTION}),
]


@pytest.mark.parametrize("waiting_in", ["first call", "stream", "repair"])
def test_waiting_turns_hold_no_database_connection(bank, waiting_in):
    turns, gate = 20, threading.Event()  # The service's pool has 16 connections.
    script = bank.provider.next_reply

    def next_reply(seen):
        if seen.question == REPAIRABLE:
            return Say(REFUSAL)
        return Say(script(seen).text, gate=gate, gate_after=25)

    bank.provider.next_reply = next_reply
    question, calls = (REPAIRABLE, 2) if waiting_in == "repair" else (QUESTION, 1)
    with ThreadPoolExecutor(turns) as pool, bank.service.client(bank.cast.key) as client:
        asked = [
            pool.submit(bank.ask, question, stream=waiting_in == "stream", key=f"k{n}") for n in range(turns)
        ]
        try:
            eventually(lambda: len(bank.requests) == turns * calls or any(turn.done() for turn in asked))
            assert [turn.result() for turn in asked if turn.done()] == []
            assert client.get("/healthz").status_code == 200
            assert bank.turns() == []
        finally:
            gate.set()
    assert len({turn.result().about["index"] for turn in asked}) == turns


def test_a_firms_waiting_turns_are_capped_for_it_alone(cast, outsider, settings):
    settings.MAX_WAITING_TURNS = 2
    gate, client = threading.Event(), cast.api()
    with Provider() as provider, ThreadPoolExecutor() as pool:
        cast.configure(**provider.settings)
        provider.will(*[Say(ANSWER, gate=gate)] * 2)
        waiting = [pool.submit(cast.api().post, *route) for route in ROUTES[::2]]
        try:
            eventually(lambda: len(provider.requests) == 2)
            for route in ROUTES:
                response = client.post(*route)
                assert (response.status_code, response["Retry-After"]) == (429, "1")
                assert response.json()["error"]["code"] == "too_many_turns"
            assert outsider.api().post(*ROUTES[0]).status_code == 200
        finally:
            gate.set()
        assert [turn.result().status_code for turn in waiting] == [200, 200]
        assert (client.post(*ROUTES[0]).status_code, len(provider.requests)) == (200, 3)


def test_with_the_database_down_the_model_is_not_called_and_no_result_is_served(data_dir):
    add_migrated_cluster(data_dir)
    key, gate = "a-key-of-this-test-" + "0" * 24, threading.Event()
    with Provider() as provider:
        arguments = ["--model", provider.settings["model"], "--api-base", provider.settings["api_base"]]
        with (
            Service(data_dir, *arguments, AARAMSE_API_TOKEN=key) as service,
            service.client(key) as client,
            psycopg.connect(Cluster(data_dir).conninfo(SUPERUSER, "postgres"), autocommit=True) as admin,
            ThreadPoolExecutor() as pool,
        ):
            provider.will(Say(ANSWER, gate=gate, gate_after=25))
            under_way = pool.submit(client.post, ROUTES[1][0], json=ROUTES[1][1])
            eventually(lambda: provider.requests)
            admin.execute(f"ALTER ROLE {APPLICATION} NOLOGIN")
            admin.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = %s", [APPLICATION]
            )
            gate.set()
            responses = list(pool.map(lambda route: client.post(route[0], json=route[1]), ROUTES))
            streamed = under_way.result().text
            admin.execute(f"ALTER ROLE {APPLICATION} LOGIN")
    assert {(r.status_code, r.json()["error"]["code"]) for r in responses} == {(503, "database_unavailable")}
    assert len(provider.requests) == 1
    assert "database_unavailable" in streamed.strip().splitlines()[-1]
    assert '"aaramse"' not in streamed
