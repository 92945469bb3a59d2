#!/usr/bin/python3 -B
"""Runs a test program beside a PostgreSQL server of its own, named by UPTIER_TEST_DATABASE."""

import os
import subprocess
import sys

sys.path.insert(0, ".")
sys.path.insert(0, "tests/e2e")
from postgres import Postgres

with Postgres() as postgres:
    url = postgres.new_database()
    status = subprocess.call(sys.argv[1:], env=os.environ | {"UPTIER_TEST_DATABASE": url})
    if status == 0 and "test_" not in postgres.run("psql", url, "-Atc", r"\dn"):
        sys.exit("No test used PostgreSQL.")
sys.exit(status)
