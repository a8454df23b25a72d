"""The service's own settings, on a data folder and a Postgres cluster that only this run uses."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from aaramse import environment
from aaramse.services.database import APPLICATION, DATABASE
from aaramse.services.postgres import Cluster

# A developer's own service, and their provider keys, are never what a test reaches.
for _name in [
    n for n in os.environ if n.startswith(("AARAMSE_", "DATABASE_URL", "CELERY_", "PG", "OLLAMA_"))
]:
    del os.environ[_name]
for _name in [n for n in os.environ if n.endswith(("_API_KEY", "_API_BASE", "_BASE_URL"))]:
    del os.environ[_name]

# Not under pytest's own folder, which the `postgres` user may not enter when tests run as root.
_folder = Path(tempfile.mkdtemp(prefix="aaramse-test-", dir="/tmp")).resolve()
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["AARAMSE_DATA_DIR"] = str(_folder)
os.environ[environment.CONNINFO] = Cluster(_folder).conninfo(APPLICATION, DATABASE)

from aaramse.settings import *  # noqa: E402, F403
from aaramse.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

ALLOWED_HOSTS.append("testserver")
DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 24
# Otherwise each test client would list the static files as it is made. The running service still does.
WHITENOISE_AUTOREFRESH = True
