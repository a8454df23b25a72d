"""A private cluster's database as plain SQL, which any supported Postgres restores."""

import gzip
import re
import shutil
from contextlib import contextmanager

import psycopg

from aaramse.services.database import APPLICATION, DATABASE, OWNER
from aaramse.services.postgres import SUPERUSER, Cluster

# What only psql, or only a later Postgres than 14, understands.
_NOT_PORTABLE = re.compile(r"^(\\(un)?restrict |SET transaction_timeout ).*\n", re.M)


def save(data_dir, folder):
    cluster = Cluster(data_dir)
    dumped = cluster._run("pg_dump", "--rows-per-insert=500", cluster.conninfo(SUPERUSER, DATABASE))
    assert dumped.returncode == 0, dumped.stderr
    portable = _NOT_PORTABLE.sub("", dumped.stdout)
    (folder / "database.sql.gz").write_bytes(gzip.compress(portable.encode(), mtime=0))
    shutil.copytree(data_dir / "signer", folder / "signer", ignore=shutil.ignore_patterns("*.lock"))


@contextmanager
def restored(folder, data_dir):
    """Leaves `data_dir` as the release did, with its cluster running and nothing migrated."""
    shutil.copytree(folder / "signer", data_dir / "signer")
    cluster = Cluster(data_dir)
    with cluster.running():
        with psycopg.connect(cluster.conninfo(SUPERUSER, "postgres"), autocommit=True) as admin:
            admin.execute(f"CREATE ROLE {OWNER} LOGIN; CREATE ROLE {APPLICATION} LOGIN")
            admin.execute(f"CREATE DATABASE {DATABASE} OWNER {OWNER}")
        with psycopg.connect(cluster.conninfo(SUPERUSER, DATABASE)) as admin:
            admin.execute(gzip.decompress((folder / "database.sql.gz").read_bytes()))
        yield cluster
