"""A database for one command: made for it, and removed when it ends."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from aaramse import environment
from aaramse.services.database import django_ready

# Any of these could lead to a real database, data folder or signing key. libpq reads those that begin PG.
SET_ASIDE = ("AARAMSE_", "CELERY_", "DATABASE_URL", "PG")


@contextmanager
def scratch_django() -> Iterator[None]:
    """As `django_ready`, in a process that has not started Django yet."""
    with scratch_folder(), django_ready():
        yield


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Makes an empty folder this process's data folder."""
    from django.conf import settings

    if settings.configured:
        raise RuntimeError("Django has already been pointed at a database")
    for name in [name for name in os.environ if name.startswith(SET_ASIDE)]:
        del os.environ[name]
    # Root's own temporary folder may be one that the `postgres` user cannot enter.
    with tempfile.TemporaryDirectory(
        prefix="aaramse-", dir="/tmp" if environment.is_root() else None
    ) as folder:
        os.environ["AARAMSE_DATA_DIR"] = folder
        yield
