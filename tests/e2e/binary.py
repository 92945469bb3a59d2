"""Runs the real binary."""

import csv
import json
import os
import subprocess
from pathlib import Path

UPTIER = Path(os.environ.get("UPTIER_BINARY", "cli/uptier")).absolute()
EXAMPLE = Path("examples/synthetic").absolute()
EXAMPLE_FILES = {
    "--pops": EXAMPLE / "pops.csv",
    "--probes": EXAMPLE / "probes.csv",
    "--hints": EXAMPLE / "hints.csv",
    "--ranges": EXAMPLE / "ranges",
}
ANYCAST_IP = "203.0.113.10"


def example(**replaced):
    """The example's input flags, with some files replaced, or left out if given as None."""
    files = EXAMPLE_FILES | {f"--{name}": path for name, path in replaced.items()}
    return [part for flag, path in files.items() if path for part in (flag, path)]


def run(*args, status=0, stdin="", env=None, uptier=UPTIER):
    """Expects the exit status `status`, or any if that is None."""
    result = subprocess.run(
        [uptier, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        env=os.environ | (env or {}),
        check=False,
    )
    assert status in (None, result.returncode), result.stderr
    return result


def error_of(*args, **options):
    result = run(*args, status=1, **options)
    assert result.stdout == ""
    return result.stderr


def plan(*args):
    return json.loads(run("plan", *args, "--format", "json").stdout)


def origin_in(listing, ip, zone=""):
    (found,) = [o for o in listing["origins"] if (o["ip"], o["zone"]) == (ip, zone)]
    return found


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
