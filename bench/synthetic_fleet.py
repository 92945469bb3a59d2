"""The files of a synthetic fleet, for a benchmark's service to read."""

import random
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Address
from pathlib import Path

POPS = 300
NODES = 3000
HEADERS = {
    "pops": "pop,latitude,longitude,asn",
    "nodes": "node,pop,address",
    "origins": "zone,hostname,origin",
    "hints": "zone,origin_ip,vendor,region",
    "probes": "pop,target,rtt_ms",
}


def address(number: int) -> IPv4Address:
    return IPv4Address("10.0.0.0") + number


def hostnames(count: int) -> Iterator[str]:
    return (f"z{n // 500},h{n}.example,{address(n)}" for n in range(count))


def nodes() -> Iterator[str]:
    return (f"n{n},p{n % POPS},{IPv4Address('198.18.0.1') + n}" for n in range(NODES))


def write_fleet(folder: Path, files: dict[str, Iterable[str]], settings: list[str]) -> Path:
    """Writes the PoPs and the rows of `files`. Returns a configuration file that names them."""
    draw = random.Random(1).uniform
    pops = (f"p{n},{draw(-50, 60):.2f},{draw(-180, 180):.2f},{64512 + n % 20}" for n in range(POPS))
    config = ['state = "state"', "fetch.enabled = false", 'origins.allow = "10.0.0.0/8"', *settings]
    for name, rows in (files | {"pops": pops}).items():
        (folder / f"{name}.csv").write_text("\n".join([HEADERS[name], *rows, ""]))
        config.append(f'files.{name} = "{name}.csv"')
    (folder / "uptier.toml").write_text("\n".join(config))
    return folder / "uptier.toml"
