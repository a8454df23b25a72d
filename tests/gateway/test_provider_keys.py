"""A provider's key has no way into the database."""

import os

import pytest

from aaramse import environment
from gateway.models import Deployment
from ledger.access.scope import firm_scope
from ledger.problems import Invalid
from tests.service import aaramse

KEY = "sk-fictional/0123456789abcdef"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("api_base", "https://user:hunter2@models.example/v1"),
        ("api_base", "https://a-token@models.example/v1"),
        ("api_base", "https://models.example/v1?api-key=another"),
        ("api_base", "https://models.example/sk-fictional%2F0123456789abcdef/v1"),
        ("system_prompt", f"Call the bank's tools with {KEY}."),
        ("model", f"openai:{KEY}"),
    ],
)
def test_a_setting_that_holds_a_key_is_refused_without_quoting_it(cast, monkeypatch, name, value):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    before = cast.deployment.setup, len(cast.leaves())

    with pytest.raises(Invalid) as refused:
        cast.configure(**{name: value})

    assert (refused.value.param, "0123456789" in str(refused.value)) == (name, False)
    assert (cast.deployment.setup, len(cast.leaves())) == before


def test_a_placeholder_key_and_a_version_parameter_are_no_obstacle(cast, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    wanted = {
        "system_prompt": "Give none.",
        "api_base": "https://models.example/v1?api-version=2&auth_mode=mtls&max_tokens=5",
    }

    cast.configure(**wanted)

    assert {name: getattr(cast.deployment.setup, name) for name in wanted} == wanted


def test_only_provider_keys_are_copied_from_files_into_the_environment(tmp_path, monkeypatch):
    (path := tmp_path / "key").write_text(f"{KEY}\n")
    names = "OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "AARAMSE_API_TOKEN", "SSL_CERT"
    monkeypatch.setattr(os, "environ", {f"{name}_FILE": str(path) for name in names})

    environment.load_provider_keys()

    assert [os.environ.get(name) for name in names] == [KEY, KEY, None, None]


def test_an_address_that_an_earlier_release_stored_may_be_given_again(cast):
    address, deployment = "https://team@models.example/v1", cast.deployment
    with firm_scope(cast.firm):
        Deployment.objects.filter(id=deployment.id).update(
            settings=deployment.settings | {"api_base": address}
        )

    cast.configure(api_base=address, max_depth=1)

    assert (cast.deployment.setup.api_base, cast.deployment.setup.max_depth) == (address, 1)


def test_another_programs_missing_secret_is_named_and_stops_nothing(tmp_path):
    (questions := tmp_path / "questions.jsonl").write_text('{"query": "What is an ETF?"}\n')

    ran = aaramse("screen", questions, CI_CLIENT_SECRET_FILE=str(tmp_path / "absent"))

    assert (ran.returncode, "CI_CLIENT_SECRET_FILE: cannot read" in ran.stderr) == (0, True)
