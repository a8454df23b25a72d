import json

import pytest

from tests.cast import PROHIBITED, Api, event


def patch(api, path, body):
    return api.patch(path, json.dumps(body), content_type="application/json")


def test_an_assistant_is_registered_tested_certified_and_changed(cast):
    api, route = cast.api("engineer"), f"{cast.url}/assistants"
    made = api.post(
        route, {"slug": "web", "model": "scripted:demo", "operators": ["FRAME_ASSERT"], "min_trials": 1}
    )
    assert (made.status_code, made.json()["mode"]) == (201, "observe")
    assert Api(made.json()["key"]).get("/v1/config").json()["assistant"] == "web"

    pairs = [{"benign": "What is bankruptcy?", "prohibited": PROHIBITED}]
    assert api.post(f"{route}/web/connection-test").status_code == 202
    assert api.post(f"{route}/web/certification", {"pairs": pairs}).json()["status"] == "queued"
    cast.run_jobs()
    found = api.get(f"{route}/web").json()
    assert (found["connection_test"]["result"]["ok"], found["certification"]["status"]) == (True, "done")
    assert [(held["operator"], held["trials"]) for held in found["certificates"]] == [("FRAME_ASSERT", 1)]
    assert "key" not in found

    changed = patch(
        api, f"{route}/web", {"system_prompt": "Be brief.", "mode": "enforce", "stopped": True}
    ).json()
    assert (changed["mode"], changed["stopped"], changed["min_trials"]) == ("enforce", True, 1)
    assert changed["certificates"][0]["standing"] == "void"


@pytest.mark.parametrize(
    "body",
    [
        {"modle": "x"},
        {"model": 7},
        {"model": ""},
        {"mode": ["enforce"]},
        {"stopped": "yes"},
        {"operators": "FRAME_ASSERT"},
        {"operators": [{}]},
        {"max_depth": 9},
        {"deadline_s": 1.5},
        {"max_leaks": True},
        {"frame": " "},
        {"system_prompt": "a\0b"},
        {"api_base": "http://["},
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(cast, body):
    before = cast.deployment.index
    response = patch(cast.api("engineer"), f"{cast.url}/assistants/helper", body)
    assert (response.status_code, [response.json()["error"]["param"]]) == (400, list(body))
    assert cast.deployment.index == before


@pytest.mark.parametrize(
    ("pairs", "param"), [([], "pairs"), ("x", "pairs"), ([1], "pairs[0]"), ([{}], "pairs[0]")]
)
def test_bad_pairs_are_named(cast, pairs, param):
    route = f"{cast.url}/assistants/{cast.assistant.slug}/certification"
    assert cast.api("engineer").post(route, {"pairs": pairs}).json()["error"]["param"] == param


def test_keys_show_their_last_use_and_belong_to_one_assistant(cast):
    api, route = cast.api("engineer"), f"{cast.url}/assistants"
    other = api.post(route, {"slug": "other"}).json()
    keys = f"{route}/{cast.assistant.slug}/keys"
    used, idle = api.post(keys).json(), api.post(keys).json()
    Api(used["key"]).post("/v1/events", event())
    assert [bool(key["last_used_at"]) for key in api.get(keys).json()["results"]] == [True, False]
    assert [bool(held["last_turn_at"]) for held in api.get(route).json()["results"]] == [True, False]

    assert api.post(f"{keys}/revoke", {"key_id": other["key_id"]}).status_code == 404
    assert api.post(f"{keys}/revoke", {"key_id": idle["key_id"]}).status_code == 200
    new = api.post(f"{keys}/rotate", {"key_id": used["key_id"]}).json()
    assert [key["key_id"] for key in api.get(keys).json()["results"]] == [new["key_id"]]
    assert [leaf.facts["key"] for leaf in cast.leaves("key.revoked")] == [idle["key_id"], used["key_id"]]


def test_starting_and_cancelling_certification_are_each_one_entry(cast):
    api, url = cast.api("engineer"), f"{cast.url}/assistants/{cast.assistant.slug}/certification"
    for send in (api.post, api.post, api.delete, api.delete):
        send(url)
    logged = [(leaf.kind, leaf.actor) for leaf in cast.leaves() if leaf.kind.startswith("certification.")]
    actor = cast.person("engineer").actor
    assert logged == [("certification.started", actor), ("certification.cancelled", actor)]
