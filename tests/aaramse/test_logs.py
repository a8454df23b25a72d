import json
import logging
import subprocess
import sys

import pytest

from aaramse.logs import JsonLines, WithoutMessages


def test_a_traceback_is_logged_without_the_text_that_caused_it():
    question = "my card is " + "4111"
    try:
        int(question)
    except ValueError as error:
        arguments = {"exc": repr(error)}
        record = logging.LogRecord(
            "celery.app.trace", 40, "", 0, "raised %(exc)s", (arguments,), sys.exc_info()
        )

    line = WithoutMessages().format(record)

    assert "int(question)" in line
    assert line.endswith("ValueError")
    assert question not in line


@pytest.mark.parametrize("formatter", [WithoutMessages(), JsonLines()])
@pytest.mark.parametrize(
    ("name", "message", "arguments", "shown"),
    [
        ("ledger.signer", "The log of %s", ("acme",), "The log of acme"),
        ("weasyprint", "No glyph for %r on page %d", ("zanzibar", 3), "No glyph for '[withheld]' on page 3"),
        ("pypdf", "Cannot read zanzibar", (), "[withheld] from reader.py:7"),
        ("ledgerlib", "%d of them", ("zanzibar",), "[withheld] from reader.py:7"),
        (
            "celery.app.trace",
            "%(name)s raised %(exc)s",
            ({"name": "a.task", "exc": "zanzibar"},),
            "a.task failed",
        ),
    ],
)
def test_only_our_own_messages_are_shown_whole(formatter, name, message, arguments, shown):
    line = formatter.format(logging.LogRecord(name, 40, "reader.py", 7, message, arguments, None))

    assert (shown in line, "zanzibar" in line) == (True, False)


def test_a_warning_or_an_uncaught_exception_is_a_json_line_without_its_message():
    program = """
import logging, threading, warnings
from aaramse.logs import JsonLines, catch_strays
logging.basicConfig()
logging.root.handlers[0].setFormatter(JsonLines())
catch_strays()
warnings.warn("zanzibar")
thread = threading.Thread(target=int, args=["zanzibar"])
thread.start()
thread.join()
{}["zanzibar"]
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert [json.loads(line).get("error") for line in ran.stderr.splitlines()] == [
        None,
        "ValueError",
        "KeyError",
    ]
    assert (ran.returncode, "zanzibar" in ran.stderr) == (1, False)
