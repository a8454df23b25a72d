import logging
import sys

from aaramse.logs import WithoutMessages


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
