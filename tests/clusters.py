"""Migrating an empty database takes seconds, so it is done once and the stopped cluster is copied."""

import fcntl
import hashlib
import os
import shutil
from pathlib import Path

from aaramse.services import database
from aaramse.services.postgres import Cluster

HOME = Path(__file__).resolve().parents[1]
CACHE = HOME / ".cluster_cache"
# Whatever decides what a newly migrated cluster holds.
_SOURCES = ("uv.lock", "aaramse/settings.py", "aaramse/services/*.py", "ledger/access/isolation.py")
_MIGRATIONS = tuple(f"{name}/**/migrations/*.py" for name in ("gateway", "ledger", "reports", "supervisors"))


def copy_cluster(source, target):
    shutil.copytree(source, target)
    owner = Cluster(target.parent)._account
    for path in (target, *target.rglob("*")):
        os.chown(path, *owner)


def add_migrated_cluster(data_dir):
    """Leaves the folder as `aaramse migrate` would, but for its secrets."""
    cluster = Cluster(data_dir)
    kept = CACHE / _name_for(cluster)
    CACHE.mkdir(exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if kept.exists():
            copy_cluster(kept, data_dir / "postgres")
            return
        with cluster.running():
            database._embedded(cluster)
        for stale in CACHE.glob("cluster-*"):
            shutil.rmtree(stale)
        shutil.copytree(data_dir / "postgres", CACHE / "cluster-draft")
        (CACHE / "cluster-draft").rename(kept)


def _name_for(cluster):
    digest = hashlib.sha256(bytes(cluster._binaries))
    for path in sorted(path for pattern in (*_SOURCES, *_MIGRATIONS) for path in HOME.glob(pattern)):
        digest.update(bytes(path) + path.read_bytes())
    return f"cluster-{digest.hexdigest()[:16]}"
