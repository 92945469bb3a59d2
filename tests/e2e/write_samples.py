"""Writes a schema's sample databases and backup into formats/, with the binary's answers from each.

Run it from the repository's root, once for each released schema, with that release's binary:

    UPTIER_BINARY=FILE PYTHONPATH=. /usr/bin/python3 tests/e2e/write_samples.py SCHEMA
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from binary import run
from postgres import Postgres
from sample_state import SAMPLES, answers_of, populate, serve


def write(name, content):
    with open(SAMPLES / name, "xb") as file:  # A released sample is never replaced.
        file.write(gzip.compress(content, mtime=0) if name.endswith(".gz") else content)


def write_state(name, folder, *flags):
    with serve(folder, *flags) as service:
        recorded = {"secrets": populate(service), "answers": answers_of(service)}
    write(f"{name}.answers.json.gz", json.dumps(recorded, indent=1).encode())


def main(schema):
    with tempfile.TemporaryDirectory(prefix="sample-") as scratch, Postgres() as postgres:
        name, folder = f"synthetic-v{schema}.state.db", Path(scratch, "sqlite")
        write_state(name, folder)
        with closing(sqlite3.connect(folder / "state/state.db")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        write(f"{name}.gz", (folder / "state/state.db").read_bytes())

        run("backup", folder / "backup", "--state", folder / "state")
        write(f"synthetic-v{schema}.backup.gz", (folder / "backup").read_bytes())

        name, url = f"synthetic-v{schema}.postgresql.sql", postgres.new_database()
        write_state(name, Path(scratch, "postgresql"), "--database", url)
        # A replica's name holds that of its machine.
        postgres.run("psql", url, "-c", "UPDATE leader SET holder = 'sample/1/0000'")
        lines = postgres.run("pg_dump", "--no-owner", url).splitlines(keepends=True)
        # Older versions of psql do not know these two commands.
        kept = [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]
        write(name, "".join(["-- Synthetic data, from write_samples.py.\n", *kept]).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
