"""Runs soak_load against a synthetic fleet, and adds the service's memory to each round's line."""

import argparse
import random
import re
import subprocess
import tempfile
from pathlib import Path

from serving import BIN, TOKEN, serving

POPS = 300
NAMED_ORIGINS = 1000
CONFIG = """
state = "state"
files = { pops = "pops.csv", origins = "origins.csv" }
planning = { interval = "1h", window = "30d", rounds_kept = 2 }
"""


def write_fleet(folder: Path) -> None:
    draw = random.Random(1).uniform
    pops = (f"p{n},{draw(-50, 60):.2f},{draw(-180, 180):.2f}\n" for n in range(POPS))
    (folder / "pops.csv").write_text("pop,latitude,longitude\n" + "".join(pops))
    sites = (f"z{n},site{n}.example,198.18.{n // 256}.{n % 256}\n" for n in range(NAMED_ORIGINS))
    (folder / "origins.csv").write_text("zone,hostname,origin\n" + "".join(sites))
    (folder / "uptier.toml").write_text(CONFIG)


def memory(pid: int) -> str:
    kib = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
    if "VmRSS" not in kib:
        return "the service has died"
    return f"{int(kib['VmRSS']) / 2**20:.2f} GiB now, {int(kib['VmHWM']) / 2**20:.2f} GiB at most"


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench soak")
    parser.add_argument("--ranges", type=Path, required=True, help="as `uptier fetch` saves them")
    parser.add_argument("--origins", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_fleet(folder)
        with serving("--config", folder / "uptier.toml", "--ranges", options.ranges) as served:
            inputs = [folder / "pops.csv", options.ranges, options.origins, options.rounds]
            command = list(map(str, [BIN / "bench/load/soak_load", served.grpc, TOKEN, *inputs]))
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as load:
                for line in map(str.strip, load.stdout or []):
                    print(
                        f"{line}: {memory(served.pid)}" if line.startswith("Round") else line,
                        flush=True,
                    )
            stored = sum(file.stat().st_size for file in (folder / "state").glob("state.db*"))
            print(f"The database: {stored / 2**30:.2f} GiB")
    return load.returncode


if __name__ == "__main__":
    raise SystemExit(main())
