"""Measures what one call costs in a small and in a large synthetic deployment."""

import argparse
import contextlib
import http.client
import itertools
import json
import os
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from serving import BIN, TOKEN, serving
from synthetic_fleet import NODES, POPS, address, hostnames, nodes, write_fleet


class Deployment:
    def __init__(self, stack: contextlib.ExitStack, resolver: str, files: dict[str, Iterable[str]]):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = [f'origins.resolvers = "{resolver}"', 'origins.least_ttl = "1s"']
        config = write_fleet(self.folder, files, settings)
        self.served = stack.enter_context(serving("--config", config))
        self.connection = http.client.HTTPConnection(self.served.http)

    def call(self, method: str, path: str, body: object) -> float:
        """Returns the milliseconds that the call took."""
        began = time.perf_counter()
        headers = {"Authorization": f"Bearer {TOKEN}"}
        self.connection.request(method, path, json.dumps(body).encode(), headers)
        response = self.connection.getresponse()
        text = response.read()
        assert response.status == 200, text
        return (time.perf_counter() - began) * 1000

    def get(self, path: str) -> Any:
        self.connection.request("GET", path, headers={"Authorization": f"Bearer {TOKEN}"})
        return json.load(self.connection.getresponse())

    def pin(self, number: int) -> float:
        return self.call("PUT", "/v1/pins", {"ip": str(address(number)), "primary": "p7"})

    def hint(self, number: int) -> float:
        body = {"origin_ip": f"2001:db8::{number + 1:x}", "vendor": "aws", "region": "us-east-1"}
        return self.call("PUT", "/client/v4/zones/z0/origin/cloud_regions/batch", [body])

    def purge(self, host: int, paths: Iterable[int]) -> float:
        urls = [f"https://h{host}.example/{path}" for path in paths]
        return self.call("POST", "/v1/zones/z0/purge", {"urls": urls})

    def purge_tag(self, number: int) -> float:
        return self.call("POST", "/v1/zones/z0/purge", {"tags": [f"t{number}"]})

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.served.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def agents(self, work: str) -> tuple[float, float, float]:
        """Returns the service's CPU time, the time that passed, and a node's longest wait."""
        cpu, began = self.cpu_seconds(), time.perf_counter()
        command = [str(BIN / "bench/load/agent_load"), self.served.grpc, TOKEN, str(NODES), work]
        longest = float(subprocess.check_output(command))
        return self.cpu_seconds() - cpu, time.perf_counter() - began, longest


@contextlib.contextmanager
def deployment(resolver: str = "127.0.0.1:1", **files: Iterable[str]) -> Iterator[Deployment]:
    with contextlib.ExitStack() as stack:
        yield Deployment(stack, resolver, files)


def median(call: Callable[[int], float]) -> str:
    return f"{statistics.median(map(call, range(50))):.2f} ms"


def pins() -> None:
    for origins in (10_000, 500_000):
        probes = (f"p{n % POPS},{address(n)},5" for n in range(origins))
        with deployment(probes=probes) as service:
            print(f"A pin, with {origins:,} origins: {median(service.pin)}")
    for count in (2000, 4000, 8000):
        with deployment() as service:
            for number in range(count):
                service.pin(number)
            size = (service.folder / "state/state.db").stat().st_size
            print(f"The database after {count:,} pins: {size / 1e6:.1f} MB")


def hints() -> None:
    for zones in (1000, 100_000):
        with deployment(
            hints=(f"z{n},{address(n)},aws,us-east-1" for n in range(zones))
        ) as service:
            print(f"A hint, with {zones:,} zones: {median(service.hint)}")


def purges() -> None:
    for hosts in (2, 200):
        with deployment(origins=hostnames(hosts)) as service:
            for host, first in itertools.product(range(hosts), range(0, 500, 100)):
                service.purge(host, range(first, first + 100))
            taken = median(lambda number: service.purge(0, [500 + number]))  # noqa: B023
            print(f"A purge, with {hosts * 500:,} URLs purged in the zone: {taken}")
    # The second log is full. In both, the list for nodes with no module holds about 500 URLs.
    for logged in (500, 132_600):
        with deployment(origins=hostnames(1)) as service:
            for first in range(0, logged, 100):
                service.purge(0, range(first, first + 100))
            taken = median(lambda number: service.purge(0, [-number]))
            print(f"A purge, after {logged:,} URLs of one hostname: {taken}")
    for hosts in (1, 500):
        with deployment(origins=hostnames(hosts)) as service:
            taken = median(service.purge_tag)
            print(f"A purge by tag, in a zone of {hosts:,} hostnames: {taken}")


def answer_anew_each_time(server: socket.socket) -> None:
    for host in itertools.cycle(range(1, 200)):
        query, client = server.recvfrom(512)
        question = query[12 : query.index(0, 12) + 5]
        is_a = question.endswith(b"\0\1\0\1")
        record = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4" + bytes([192, 0, 2, host]) if is_a else b""
        counts = bytes([0, 1, 0, is_a, 0, 0, 0, 0])
        server.sendto(query[:2] + b"\x81\x80" + counts + question + record, client)


def dns() -> None:
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind(("127.0.0.1", 0))
    threading.Thread(target=answer_anew_each_time, args=[server], daemon=True).start()
    for count in (1000, 100_000):
        origins = ["moving,www.moving.example,back.moving.example", *hostnames(count)]
        with deployment(f"127.0.0.1:{server.getsockname()[1]}", origins=origins) as service:
            time.sleep(3)  # The first pass looks at every hostname.
            waits: list[float] = []
            for number in range(1000):
                waits.append(service.hint(number))
                time.sleep(0.01)
            print(
                f"The slowest hint amid DNS changes, with {count:,} hostnames: {max(waits):.0f} ms"
            )


def assignments() -> None:
    with deployment(origins=hostnames(100_000), nodes=nodes()) as service:
        cpu, _, _ = service.agents("assignments")
        print(f"The assignments of all {NODES:,} nodes, with 100,000 hostnames: {cpu:.1f} s of CPU")


def health() -> None:
    with deployment(nodes=nodes()) as service:
        *_, (cpu, passed, longest) = [service.agents("checks") for _ in range(3)]
        before = service.cpu_seconds()
        time.sleep(15)  # The results are kept for longer than this.
        idle = (service.cpu_seconds() - before) / 15
        print(f"Health, with results to evaluate and no calls: {idle:.1%} of a core")
        print(
            f"Health checks by {NODES:,} nodes in {POPS} PoPs: {cpu / passed:.1%} of a core, "
            f"and a longest wait of {longest * 1000:.0f} ms"
        )


def traffic() -> None:
    with deployment(origins=hostnames(100_000), nodes=nodes()) as service:
        print(f"A pin, with no traffic reported: {median(service.pin)}")
        service.agents("traffic")
        with ThreadPoolExecutor() as pool:
            runs = pool.submit(lambda: [service.agents("traffic") for _ in range(2)])
            waits: list[float] = []
            while not runs.done():
                waits.append(service.pin(50 + len(waits)))
                time.sleep(0.5)
        cpu, passed, longest = runs.result()[-1]
        print(
            f"Traffic from {NODES:,} nodes in {passed:.1f} s: {cpu / passed:.0%} of a core, "
            f"and a longest wait of {longest * 1000:.0f} ms"
        )
        print(f"A pin meanwhile: {statistics.median(waits):.1f} ms, at most {max(waits):.0f} ms")
        began = time.perf_counter()
        while service.get("/v1/traffic?since=30d")["requests"] != 3 * NODES * 1000:
            time.sleep(0.2)
        print(f"Every request is in the figures {time.perf_counter() - began:.1f} s later")
        print(f"The fleet's figures: {median(lambda _: service.call('GET', '/v1/traffic', {}))}")


def main() -> None:
    measurements = (pins, hints, purges, dns, assignments, health, traffic)
    parts = {part.__name__: part for part in measurements}
    parser = argparse.ArgumentParser("scripts/bench costs")
    parser.add_argument("--ranges", help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
