#!/usr/bin/env python
"""The same commands as `aaramse`, and Django's own (`makemigrations`, `shell`, `check`) beside them."""

import re
import sys

from aaramse.cli import COMMANDS, main

OUR_MIGRATE = re.compile("--(json|new-secret-key|data-dir)")


def django_command() -> None:
    from django.core.management import execute_from_command_line

    from aaramse.services.database import django_ready, start_django

    if sys.argv[1] in ("makemigrations", "check"):
        start_django()  # These read code, and must work while the migrations are still to be written.
        execute_from_command_line()
        return
    with django_ready():
        execute_from_command_line()


def is_ours(command: str = "--help", *options: str) -> bool:
    if command == "migrate":
        # Both have one. Django's, too, finds the schema brought up to date.
        return not options or any(map(OUR_MIGRATE.match, options))
    return command in COMMANDS or command.startswith("-")


if __name__ == "__main__":
    if is_ours(*sys.argv[1:]):
        main()
    else:
        django_command()
