"""The settings of a real deployment, and the ways to get them wrong."""

import json
import os
import re
import subprocess
import sys

import pytest

from aaramse import environment
from aaramse.backups.keys import Keys
from ledger.problems import Invalid
from tests.aaramse.machines import ROOT
from tests.service import aaramse

SECRETS = {
    "AARAMSE_SECRET_KEY": "0123456789abcdef" * 4,
    "AARAMSE_SMTP_URL": "smtps://user:password@mail.example",
    "AARAMSE_BROKER_URL": "redis://:password@127.0.0.1/0",
    "AARAMSE_METRICS_TOKEN": "token",
    "DATABASE_URL": "postgresql://app:password@127.0.0.1/aaramse",
}


def check_deploy(tmp_path, **variables):
    """With the settings that the systemd units ship, each secret in a file."""
    shipped = re.findall(r"^(\w+)=(.*)", (ROOT / "deploy/systemd/environment").read_text(), re.MULTILINE)
    for name, value in SECRETS.items():
        (tmp_path / name).write_text(value)
    env = os.environ | dict(shipped) | {f"{name}_FILE": str(tmp_path / name) for name in SECRETS} | variables
    env.pop(environment.CONNINFO)
    command = ["-m", "django", "check", "--deploy", "--fail-level=WARNING", "--settings=aaramse.settings"]
    return subprocess.run([sys.executable, *command], env=env, capture_output=True, text=True)


def test_the_shipped_settings_pass_check_deploy_and_weaker_ones_do_not(tmp_path):
    shipped = check_deploy(tmp_path)
    weaker = check_deploy(tmp_path, AARAMSE_HTTPS_ONLY="0", AARAMSE_SMTP_URL_FILE="")

    assert (shipped.returncode, shipped.stdout) == (0, "System check identified no issues (1 silenced).\n")
    assert set(re.findall(r"\w+\.W\d+", weaker.stderr)) == {"aaramse.W001", "security.W004", "security.W008"}


def test_every_variable_that_is_read_or_shipped_is_in_the_manual():
    def named_in(*patterns):
        text = "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))
        return {name.removesuffix("_FILE") for name in re.findall(r"AARAMSE_[A-Z_]+", text)}

    read = named_in("aaramse/*.py", "aaramse/services/*.py", "aaramse/cli/*.py")
    internal = {environment.CONNINFO, "AARAMSE_DEMO", "AARAMSE_"}

    assert (
        named_in(
            "deploy/compose.yaml", "deploy/Dockerfile", "deploy/systemd/*.service", "deploy/systemd/env*"
        )
        <= read
    )
    assert read - internal - named_in("docs/*.md") == set()


@pytest.mark.parametrize(
    ("arguments", "variables", "named"),
    [
        (["migrate"], {"DATABASE_URL_FILE": os.devnull}, "is empty"),
        (["migrate"], {"DATABASE_URL_FILE": "/no/such/file"}, "DATABASE_URL_FILE"),
        (["run", "worker", "--queues", "urgent"], {}, "turns, bulk, upkeep"),
        (["backup"], {}, "--database"),
        (["backup", "--database", "-"], {}, "holds no database"),
        (["backup", "--keys", "-"], {}, "no signing key"),
        (["restore", __file__], {}, "holds no keys"),
        (["restore", __file__, "--reason", " "], {}, "reason"),
        (["restore", __file__, "--drill", "--nothing-lost"], {}, "only one"),
        (["restore", __file__, "--keys", __file__], {}, "not a file that"),
    ],
)
def test_a_mistake_is_named_in_one_line_and_writes_nothing(data_dir, arguments, variables, named):
    ran = aaramse(*arguments, data_dir=data_dir, **variables)

    assert (ran.returncode, ran.stdout, ran.stderr.count("\n"), list(data_dir.iterdir())) == (2, "", 1, [])
    assert named in ran.stderr


@pytest.mark.parametrize("signer", [{"../elsewhere.json": "{}"}, {f"{'0' * 36}.json": 1}, [], None])
def test_a_keys_file_may_hold_only_the_signers_files(tmp_path, signer):
    (path := tmp_path / "keys").write_text(json.dumps(json.loads(Keys().packed) | {"signer": signer}))

    with pytest.raises(Invalid, match="not a file that"):
        Keys.read(path)
