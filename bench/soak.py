"""Runs soak_load against a synthetic fleet, and adds the service's memory to each round's line."""

import argparse
import contextlib
import re
import resource
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from serving import BIN, TOKEN, serving
from synthetic_fleet import hostnames, nodes, write_fleet
from tests.e2e.postgres import Postgres

PLANNING = 'planning = { interval = "1h", window = "30d", rounds_kept = 2 }'


def usage(pid: int) -> str:
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    if "VmRSS" not in status:
        return "the service has died"
    now, most = (int(status[name]) / 2**20 for name in ("VmRSS", "VmHWM"))
    return f"{now:.2f} GiB now, {most:.2f} GiB at most, {status['Threads']} threads"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench soak")
    parser.add_argument("--ranges", type=Path, required=True, help="as `uptier fetch` saves them")
    parser.add_argument("--origins", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=6, help="in which every origin is probed")
    parser.add_argument(
        "--rounds-only", action="store_true", help="with no nodes, and 1,000 named origins"
    )
    parser.add_argument("--postgresql", action="store_true", help="with two replicas")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    files: dict[str, Iterable[str]] = {"origins": hostnames(100_000), "nodes": nodes()}
    if options.rounds_only:
        files = {"origins": hostnames(1000)}
    origins = max(options.origins, 2_000_000)
    limits = f"limits = {{ max_origins = {origins}, max_samples = {50 * origins} }}"

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        flags = ["--config", write_fleet(folder, files, [PLANNING, limits])]
        flags += ["--ranges", options.ranges]
        states = [folder / "state"]
        stored = states[0]
        if options.postgresql:
            server = stack.enter_context(Postgres())
            flags += ["--database", server.new_database()]
            states.append(folder / "follower")
            stored = Path(server.folder, "base")
        # The first to start is the leader.
        replicas = [stack.enter_context(serving(*flags, "--state", state)) for state in states]

        inputs = [folder, options.ranges, options.origins, options.rounds, TOKEN]
        command = [BIN / "bench/load/soak_load", *inputs, *(one.grpc for one in replicas)]
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as load:
            for line in map(str.strip, load.stdout or []):
                memory = "; ".join(usage(one.pid) for one in replicas)
                print(f"{line}: {memory}" if line.startswith("Round") else line, flush=True)
        size = sum(file.stat().st_size for file in stored.rglob("*"))
        print(f"The database: {size / 2**30:.2f} GiB")
    return load.returncode


if __name__ == "__main__":
    raise SystemExit(main())
