"""Runs a command in this process, on the tests' own database, which saves starting Python and Django again.

Each module of commands also has a test that runs it as a process, through `tests.service.aaramse`.
"""

import os
import signal
from contextlib import nullcontext
from subprocess import CompletedProcess
from unittest.mock import patch

import click
from click.testing import CliRunner

from aaramse.cli import main


def in_process(*arguments):
    words = [str(word) for word in arguments]
    # Django is ready already, and this process keeps its own variables and signal handlers.
    with (
        patch("aaramse.services.database.django_ready", nullcontext),
        patch.dict(os.environ),
        patch.object(signal, "signal"),
    ):
        ran = CliRunner().invoke(
            click.Command("aaramse", callback=lambda: main(words)), catch_exceptions=False
        )
    return CompletedProcess(words, ran.exit_code, ran.stdout, ran.stderr)
