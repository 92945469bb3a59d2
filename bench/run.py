"""Runs each benchmark beside its peer, and prints a table of ratios. scripts/bench starts it."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from serving import BIN, TOKEN, UPTIER, serving


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    ratio: str


class Usage(NamedTuple):
    seconds: float
    gib: float


def measure(command: list[object]) -> Usage:
    began = time.monotonic()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return Usage(time.monotonic() - began, usage.ru_maxrss / 2**20)


def in_turns(commands: list[list[object]], turns: int) -> list[Usage]:
    """Alternating, so that a busy moment costs each alike. Median time, and most memory."""
    runs = [[measure(command) for command in commands] for _ in range(turns)]
    return [
        Usage(statistics.median(u.seconds for u in each), max(u.gib for u in each))
        for each in zip(*runs, strict=True)
    ]


def inputs(ranges: Path, folder: Path, origins: int, order: str = "pop") -> list[object]:
    folder /= f"{origins}-{order}"
    if not folder.exists():
        folder.mkdir()
        measure([BIN / "bench/load/write_probes", ranges, origins, folder, order])
    return ["--pops", folder / "pops.csv", "--ranges", ranges, "--probes", folder / "probes.csv"]


def plan(ranges: Path, folder: Path) -> Iterator[Row]:
    def command(origins: int, order: str = "pop") -> list[object]:
        return [UPTIER, "plan", "--format", "csv", *inputs(ranges, folder, origins, order)]

    orders = {"pop": "grouped by PoP", "origin": "grouped by origin", "shuffled": "shuffled"}
    for order, title in orders.items():
        small = command(10**5, order)
        query = f"SELECT target, arg_min(pop, rtt_ms) FROM read_csv('{small[-1]}') GROUP BY target"
        ours, duck = in_turns([small, ["duckdb", "-csv", "-c", query]], 9)
        times = f"{ours.seconds:.2f} s", f"DuckDB {duck.seconds:.2f} s"
        yield Row(f"plan, 100,000 origins, {title}", *times, f"{ours.seconds / duck.seconds:.2f}")

    small, large = command(10**5), command(10**6)
    base, big = in_turns([small, large], 3)
    ratio = big.seconds / base.seconds
    times = f"{big.seconds:.2f} s", f"itself {base.seconds:.2f} s"
    yield Row("plan, 1,000,000 origins", *times, f"{ratio:.1f}")
    yield Row("its memory", f"{big.gib:.2f} GiB", "", "")


def medians(program: str, *arguments: object) -> dict[str, dict[str, Any]]:
    flags = ["format=json", "repetitions=7", "enable_random_interleaving=true", "min_time=0.3"]
    command = [
        BIN / "bench/micro" / program,
        *(f"--benchmark_{flag}" for flag in flags),
        *arguments,
    ]
    output = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout
    results = json.loads(output)["benchmarks"]
    if errors := {result["error_message"] for result in results if "error_message" in result}:
        raise SystemExit(f"{program}: {errors}")
    return {r["run_name"]: r for r in results if r.get("aggregate_name") == "median"}


def compare(work: str, ours: dict[str, Any], peer: dict[str, Any]) -> Row:
    ratio = ours["cpu_time"] / peer["cpu_time"]
    times = f"{ours['cpu_time']:,.1f} ns", f"{peer['run_name']} {peer['cpu_time']:,.1f} ns"
    return Row(work, *times, f"{ratio:.3f}")


def micro(_ranges: Path, _folder: Path) -> Iterator[Row]:
    results = medians("micro")
    yield compare("anycast check, 300 PoPs", results["AnycastCheck"], results["AnycastAllPairs"])
    yield compare("Route(), 1,000,000 origins", results["EdgeRoute"], results["BareFind"])


def lookup(ranges: Path, _folder: Path) -> Iterator[Row]:
    results = medians("lookup", ranges)
    yield compare("IPv4 look-up", results["PrefixLookup"], results["RteLpm"])
    ours, peer = (results[name]["bytes"] / 2**20 for name in ("PrefixLookup", "RteLpm"))
    sizes = f"{ours:.1f} MiB", f"RteLpm {peer:.1f} MiB"
    yield Row("its memory", *sizes, f"{ours / peer:.3f}")


def queries(ranges: Path, folder: Path) -> Iterator[Row]:
    files = inputs(ranges, folder, 10**5)
    with open(str(files[-1])) as probes:
        addresses = "\n".join({line.split(",")[1] for line in probes} - {"target"})
    with serving("--state", folder / "state", *files) as (address, _, _):
        load = [str(BIN / "bench/load/query_load"), address, TOKEN]
        rates = json.loads(subprocess.check_output(load, input=addresses, text=True))
    ratio = rates["get_upstream"] / rates["empty"]
    figures = f"{rates['get_upstream']:,}/s", f"empty handler {rates['empty']:,}/s"
    yield Row("GetUpstream", *figures, f"{ratio:.2f}")


BENCHMARKS: dict[str, Callable[[Path, Path], Iterator[Row]]] = {
    benchmark.__name__: benchmark for benchmark in (plan, micro, lookup, queries)
}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench")
    parser.add_argument("--ranges", type=Path, required=True, help="as `uptier fetch` saves them")
    parser.add_argument("--only", action="append", choices=BENCHMARKS)
    options = parser.parse_args()
    if not options.ranges.exists():
        parser.error(f"{options.ranges} is missing: pass --ranges, with the clouds' range files")

    print("| Work | uptier | Peer | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only or BENCHMARKS:
            for row in BENCHMARKS[name](options.ranges, Path(folder)):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
