#!/usr/bin/env python
"""The same commands as `aaramse`, and Django's own (`makemigrations`, `shell`, `check`) beside them."""

import sys

from aaramse.cli import COMMANDS, main


def django_command() -> None:
    from django.core.management import execute_from_command_line

    from aaramse.services.database import django_ready, start_django

    if sys.argv[1] in ("makemigrations", "check"):
        start_django()  # These read code, and must work while the migrations are still to be written.
        execute_from_command_line()
        return
    with django_ready():
        execute_from_command_line()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] in COMMANDS or sys.argv[1].startswith("-"):
        main()
    else:
        django_command()
