"""The guard as a pure function. No address here is ever contacted."""

import pytest

from aaramse.environment import read_endpoints
from gateway.endpoints import Endpoint, allowed_for, check_endpoints
from gateway.engine.setup import Setup
from ledger.problems import Invalid

OURS = "https://models.example/v1"
ALLOWED = [Endpoint("openai"), Endpoint("anthropic"), Endpoint("huggingface"), Endpoint("hosted_vllm", OURS)]
BLANK = Setup(mode="observe")


def refusal(before=BLANK, **settings):
    try:
        check_endpoints(before, Setup(**settings), ALLOWED)
    except Invalid as problem:
        return problem
    return None


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "openai:gpt-5"},
        {"model": "gpt-4o"},
        {"model": "openai/ft:gpt-4o:bank:support:a1B2"},
        {"model": "hosted_vllm/meta-llama/Llama-3.1-8B", "api_base": OURS},
        {
            "model": "hosted_vllm:small",
            "api_base": f"{OURS}/",
            "rewriter_model": "anthropic:claude-sonnet-4-5",
        },
    ],
)
def test_a_listed_endpoint_is_allowed(settings):
    assert refusal(**settings) is None


@pytest.mark.parametrize(
    ("settings", "param"),
    [
        ({"model": "openai:gpt-5", "api_base": "https://elsewhere.example/v1"}, "api_base"),
        # The address is listed, but would be sent another provider's key.
        ({"model": "openai:gpt-5", "api_base": OURS}, "api_base"),
        *(
            ({"model": "hosted_vllm:small", "api_base": near}, "api_base")
            for near in (
                f"{OURS}/../admin",
                f"{OURS}?to=1",
                "http://models.example/v1",
                "https://models.example:8443/v1",
                "https://models.example.elsewhere.example/v1",
                "https://models.example@elsewhere.example/v1",
            )
        ),
        # A bare name is Ollama's, whose usual address is on the service's own machine.
        ({"model": "gemma4:12b"}, "model"),
        ({"model": "hosted_vllm:small"}, "model"),
        ({"model": "openai:gpt-5", "rewriter_model": "gemma4:12b"}, "rewriter_model"),
        ({"model": "openai:gpt-5", "second_opinion_model": "groq:small"}, "second_opinion_model"),
    ],
)
def test_any_other_is_refused(settings, param):
    problem = refusal(**settings)
    assert (problem.code, problem.param) == ("endpoint_not_allowed", param)


@pytest.mark.parametrize(
    "spec",
    [
        "huggingface/https://elsewhere.example/x",
        "huggingface/https:/elsewhere.example",
        "openai/../files",
        "openai/a?b=c",
        "openai/a#b",
        "openai/%2e%2e",
        "openai/a b",
        "openai:",
        "claude-3-5-sonnet@20240620",
    ],
)
def test_a_models_name_cannot_carry_an_address(spec):
    assert "must be a model's name" in str(refusal(model=spec))


def test_the_error_says_what_the_operator_must_add():
    problem = refusal(model="gemma4:12b", api_base="http://gpu.example:11434/")
    assert "add ollama=http://gpu.example:11434 to AARAMSE_MODEL_ENDPOINTS" in str(problem)


def test_what_a_command_set_stays_but_cannot_be_sent_another_key():
    base = "http://gpu.example/v1"
    before = Setup(model="openai:small", api_base=base)
    assert refusal(before, model="openai:large", api_base=base, system_prompt="Be brief.") is None
    assert refusal(before, model="anthropic:claude-sonnet-4-5", api_base=base).param == "api_base"


def test_a_second_model_that_loses_the_shared_address_is_checked_again():
    before = Setup(model="big:12b", rewriter_model="small:1b", api_base="http://gpu.example")
    assert refusal(before, model="openai:gpt-5", rewriter_model="small:1b").param == "rewriter_model"


def test_the_setting_can_keep_an_endpoint_to_one_firm(monkeypatch):
    monkeypatch.setenv("LISTED", f"openai, acme:ollama_chat={OURS}/\nacme:groq")
    listed = read_endpoints("LISTED", "")
    assert allowed_for("acme", listed) == [Endpoint("groq"), Endpoint("ollama", OURS), Endpoint("openai")]
    assert allowed_for("other", listed) == [Endpoint("openai")]


@pytest.mark.parametrize(
    "item", [OURS, "openai=", "openai=models.example", "openai=https://me:pw@models.example"]
)
def test_a_malformed_setting_is_refused(monkeypatch, item):
    monkeypatch.setenv("LISTED", f"anthropic {item}")
    with pytest.raises(Invalid, match="Item 2 is not one"):
        read_endpoints("LISTED", "")


def test_a_firm_whose_slug_has_an_underscore_can_be_named(monkeypatch):
    monkeypatch.setenv("LISTED", "acme_uk:openai")
    assert allowed_for("acme_uk", read_endpoints("LISTED", "")) == [Endpoint("openai")]


@pytest.mark.parametrize("model", ["openai:gpt-5", "anthropic:claude-sonnet-4-5"])
def test_by_default_no_firm_may_spend_the_operators_keys(cast, model):
    refused = cast.api("engineer").post(f"{cast.url}/assistants", {"slug": "chat", "model": model})
    assert refused.json()["error"]["code"] == "endpoint_not_allowed"
