"""Measures the caches' modules: how soon a change arrives, and what a request costs."""

import argparse
import contextlib
import itertools
import os
import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lab import cache_configs, trafficserver_config
from lab.hosts import Host, Program, expect, wait_for
from lab.load import fresh_prefix
from lab.local_cdn import LocalCdn
from lab.node import CLIENT_PORT, Node, NodeSpec
from lab.settings import Settings
from serving import UPTIER

SITE = "shop.example"
ROUNDS = 9
WARM_UP_REQUESTS = 3000
PROCESSORS = sorted(os.sched_getaffinity(0))

# What an operator would write for the same two tiers, with the same TLS between them.
BY_HAND = """
proxy_cache_path /var/lib/nginx/uptier keys_zone=uptier:100m;
upstream next {{ server {next}; keepalive 128; keepalive_requests 100000; }}
server {{
    listen {listen};
    {tls}
    location / {{
        proxy_cache uptier;
        proxy_cache_key $scheme$host$request_uri;
        proxy_cache_lock on;
        proxy_http_version 1.1;
        proxy_set_header Host $host;
        proxy_set_header Connection "";
        proxy_set_header X-Forwarded-For $remote_addr;
        proxy_pass {scheme}://next;
    }}
}}
"""
EDGE_TLS = """proxy_ssl_certificate {own}; proxy_ssl_certificate_key {own}; proxy_ssl_verify on;
proxy_ssl_trusted_certificate {ca}; proxy_ssl_name sin; proxy_ssl_protocols TLSv1.3;"""
UPPER_TLS = """ssl_certificate {own}; ssl_certificate_key {own}; ssl_client_certificate {ca};
ssl_verify_client on; ssl_protocols TLSv1.3; keepalive_requests 100000;"""

# The same for Traffic Server, as lines to add to Debian's files. The edge has a hand-picked parent.
PARENTS_EDGE = {
    "remap.config": "map http://{site}/ https://{site}/\n",
    "parent.config": 'dest_domain=. parent="{next}" round_robin=consistent_hash '
    "parent_is_proxy=false go_direct=false\n",
    "records.config": """CONFIG proxy.config.ssl.client.cert.filename STRING {own}
CONFIG proxy.config.ssl.client.CA.cert.filename STRING {ca}
CONFIG proxy.config.ssl.client.verify.server.policy STRING ENFORCED
CONFIG proxy.config.ssl.client.verify.server.properties STRING SIGNATURE
""",
}
PARENTS_UPPER = {
    "remap.config": "map https://{site}/ http://{next}/\n",
    "ssl_multicert.config": "dest_ip=* ssl_cert_name={own}\n",
    "records.config": """CONFIG proxy.config.http.server_ports STRING 8080:ssl
CONFIG proxy.config.ssl.client.certification_level INT 2
CONFIG proxy.config.ssl.CA.cert.filename STRING {ca}
""",
}

QUICK_ORIGIN = """server {{ listen {listen}; access_log off; keepalive_requests 100000;
add_header Cache-Control max-age=3600; add_header Cache-Tag "all, shoes";
location / {{ return 200 "{body}"; }}
location /large/ {{ root {folder}; try_files /large =404; }} }}"""

# What is measured, by the word with which its URLs begin. A hit has none.
LOADS = {
    "": "a hit with 100,000 purges in force",
    "small": "a miss through both tiers",
    "large": "a miss of 64 KB through both tiers",
}

# For wrk. It adds a byte to a file for every few requests, so that they can be counted as it runs.
# With a prefix, each asks for a URL that no cache has seen.
REQUESTS_PER_BYTE = 10
LOAD = f"""n = 0
function init(arguments)
  tally, prefix, same = io.open(arguments[1], "a"), arguments[2], wrk.format()
  tally:setvbuf("no")
end
function request()
  n = n + 1
  if n % {REQUESTS_PER_BYTE} == 0 then tally:write(".") end
  return prefix and wrk.format(nil, prefix .. n) or same
end
"""
HIT = "/catalogue/shoes/1234/image.jpg"


class Tiers(NamedTuple):
    edge: Host
    programs: list[Program]  # Of the edge and the upper tier.


class Bench(LocalCdn):
    def add(self, name: str, cache: str = "nginx", mode: str = "sites") -> Node:
        # The agent's own pacing, which the lab shortens.
        settings: Settings = {"probes.enabled": False, "reloads.least_interval": "15s"}
        return self.add_node(
            NodeSpec(name, self.add_host(), cache, mode, settings, module=True), [SITE]
        )

    def start_nginx(self, name: str, host: Host, http: str) -> Program:
        folder = self.folder / name
        folder.mkdir()
        (folder / "nginx.conf").write_text(cache_configs.nginx_conf(folder, http))
        nginx = Program(host, folder / "nginx.log", "nginx", "-c", folder / "nginx.conf")
        self.cleanup.callback(nginx.kill)
        nginx.start()
        wait_for(name, lambda: host.listens_on(CLIENT_PORT))
        return nginx

    def start_traffic_server(self, host: Host, lines: dict[str, str], **values: object) -> Program:
        root = self.folder / host.address
        filled = {name: text.format(site=SITE, **values) for name, text in lines.items()}
        trafficserver_config.write(root, filled)
        server = Program(host, root / "server.log", *trafficserver_config.command(root))
        self.cleanup.callback(server.kill)
        server.start()
        wait_for(
            "Traffic Server",
            lambda: trafficserver_config.has_storage(root) and host.listens_on(CLIENT_PORT),
        )
        return server

    def serve_site(self, origin: str) -> None:
        self.register(SITE, origin, "--scheme", "http")
        self.cli("pin", SITE, "SIN", "HKG")

    def purge_now(self, **what: object) -> None:
        self.api("POST", "/v1/zones/shop/purge", what)


@contextlib.contextmanager
def bench() -> Iterator[Bench]:
    """The caches are kept in memory, so that no disk's cost hides the modules' own."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, contextlib.ExitStack() as cleanup:
        yield Bench(UPTIER.absolute(), Path(folder), cleanup, {"origins.allow": ["10.0.0.0/8"]})


def milliseconds(change: Callable[[], object], has_arrived: Callable[[], bool]) -> float:
    began = time.perf_counter()
    change()
    while not has_arrived():
        expect(time.perf_counter() - began < 60, "a change never arrived")
    return (time.perf_counter() - began) * 1000


def summary(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms of {len(times)}"


def purges() -> None:
    with bench() as cdn:
        origin = cdn.add_origin("origin")
        cdn.serve_site(origin.endpoint)
        nodes = [cdn.add(name) for name in ("sin-1", "hkg-1", "fra-1", "lhr-1")]
        cdn.start_nodes()
        path = "/tagged/shoes/a"

        def is_everywhere() -> bool:
            return all(node.get(SITE, path).text == str(origin.revision) for node in nodes)

        def purge(what: dict[str, list[str]]) -> float:
            expect(is_everywhere(), "the caches do not have the object")
            origin.revision += 1
            expect(nodes[-1].get(SITE, path).text != str(origin.revision), "it is not cached")
            return milliseconds(lambda: cdn.purge_now(**what), is_everywhere)

        for kind, what in (
            ("urls", SITE + path),
            ("prefixes", SITE + "/tagged/"),
            ("tags", "shoes"),
        ):
            times = [purge({kind: [what]}) for _ in range(50)]
            print(f"Purges of {kind} in a row, until four nodes have new content: {summary(times)}")


def route_changes(cache: str, sites: int) -> None:
    with bench() as cdn:
        origin = cdn.add_origin("origin")
        cdn.serve_site(origin.endpoint)
        rows = (
            f"z{n // 500},h{n}.example,10.{n >> 16}.{n >> 8 & 255}.{n & 255}" for n in range(sites)
        )
        cdn.cli("origin", "import", "-", stdin="\n".join(["zone,hostname,origin", *rows]))
        edge, *uppers = (cdn.add(name, cache) for name in ("fra-1", "sin-1", "hkg-1"))
        cdn.start_nodes()
        reloads = len(edge.events("reloaded"))

        def goes_to(upper: Node) -> bool:
            """Whether a miss at the edge leaves the object in that upper tier."""
            path = fresh_prefix()
            expect(
                edge.get(SITE, path).status == upper.get(SITE, path).status == 200,
                "a request failed",
            )
            return len(origin.fetches_of(path)) == 1

        def other(upper: Node) -> Node:
            return uppers[1 - uppers.index(upper)]

        def pin(upper: Node) -> float:
            body = {"ip": SITE, "primary": upper.pop, "fallback": other(upper).pop}
            return milliseconds(lambda: cdn.api("PUT", "/v1/pins", body), lambda: goes_to(upper))

        def drain(word: str, upper: Node) -> float:
            time.sleep(2)  # The last one's moves are being recorded.
            return milliseconds(lambda: cdn.cli(word, "SIN"), lambda: goes_to(upper))

        pins = [pin(upper) for upper in uppers[::-1] * 15]
        print(f"A pin, with {sites:,} sites on {cache}: {summary(pins)}")
        drains = [drain(*step) for step in [("drain", uppers[1]), ("undrain", uppers[0])] * 3]
        print(f"A drain, which moves many of them: {summary(drains)}")
        memory = [program.megabytes() for program in (edge.caches[cache], edge.agent)]
        print(
            f"  Reloads: {len(edge.events('reloaded')) - reloads}. The cache has "
            f"{memory[0]:.0f} MB, the agent {memory[1]:.0f} MB, and "
            f"the table {(edge.folder / 'agent/table').stat().st_size / 1e6:.0f} MB."
        )


def routes() -> None:
    route_changes("nginx", 100_000)


def varnish() -> None:
    route_changes("varnish", 2000)


def pin_to(processor: int, programs: list[Program]) -> None:
    for pid in (pid for program in programs for pid in program.family()):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), [processor])


@contextlib.contextmanager
def loaded(cdn: Bench, tiers: Tiers, word: str) -> Iterator[Callable[[], tuple[float, int]]]:
    """Keeps `tiers` under load, and gives a function that reads its CPU seconds and requests."""
    # With a processor to themselves the caches are never idle, so waking them up is not timed.
    pin_to(PROCESSORS[0], tiers.programs)
    script, tally = (cdn.folder / f"{tiers.edge.address}.{end}" for end in ("lua", "tally"))
    script.write_text(LOAD)
    tally.write_text("")
    command = tiers.edge.command(
        *["taskset", "-c", PROCESSORS[-1], "wrk", "-t1", "-c64", "-d10m", "--timeout", "1m"],
        *["-s", script, "-H", f"Host: {SITE}", f"http://{tiers.edge.address}:{CLIENT_PORT}{HIT}"],
        *["--", tally, *([fresh_prefix(word)] if word else [])],
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            yield lambda: (
                sum(program.cpu_seconds() for program in tiers.programs),
                tally.stat().st_size * REQUESTS_PER_BYTE,
            )
        finally:
            wrk.send_signal(signal.SIGINT)
        report = wrk.communicate()[0]
    expect("requests in" in report and not re.search("Non-2xx|Socket errors", report), report)


def start_by_hand(cdn: Bench, origin: Host) -> Tiers:
    edge, upper, ca = cdn.add_host(), cdn.add_host(), cdn.authority.certificate
    listen = {host: f"{host.address}:{CLIENT_PORT}" for host in (edge, upper, origin)}
    upper_tls = UPPER_TLS.format(own=cdn.authority.issue("SIN"), ca=ca)
    edge_tls = EDGE_TLS.format(own=cdn.authority.issue("FRA"), ca=ca)
    blocks = {
        edge: BY_HAND.format(listen=listen[edge], tls=edge_tls, scheme="https", next=listen[upper]),
        upper: BY_HAND.format(
            listen=listen[upper] + " ssl", tls=upper_tls, scheme="http", next=listen[origin]
        ),
    }
    return Tiers(edge, [cdn.start_nginx(host.address, host, http) for host, http in blocks.items()])


def start_with_parents(cdn: Bench, origin: Host) -> Tiers:
    edge, upper, ca = cdn.add_host(), cdn.add_host(), cdn.authority.certificate
    tiers = [(edge, PARENTS_EDGE, "FRA", upper), (upper, PARENTS_UPPER, "SIN", origin)]
    servers = [
        cdn.start_traffic_server(
            host, lines, own=cdn.authority.issue(pop), ca=ca, next=f"{to.address}:{CLIENT_PORT}"
        )
        for host, lines, pop, to in tiers
    ]
    return Tiers(edge, servers)


def costs_us(cdn: Bench, tiers: list[Tiers], word: str) -> list[list[float]]:
    """For each round, the CPU time of a request in each of `tiers`.

    They run at the same time, since a machine's speed drifts. The load does not stop between
    rounds. That would close the connections between the tiers, and the next round would time little
    but their TLS handshakes.
    """
    with contextlib.ExitStack() as loads:
        meters = [loads.enter_context(loaded(cdn, each, word)) for each in tiers]
        wait_for("warm caches", lambda: all(meter()[1] >= WARM_UP_REQUESTS for meter in meters))
        readings = [[meter() for meter in meters]]
        for _ in range(ROUNDS):
            time.sleep(1)
            readings.append([meter() for meter in meters])
    return [
        [(new[0] - old[0]) / (new[1] - old[1]) * 1e6 for old, new in zip(*pair, strict=True)]
        for pair in itertools.pairwise(readings)
    ]


def compare(cdn: Bench, by_hand: Tiers, fleets: dict[str, Tiers], word: str) -> None:
    for name, tiers in fleets.items():
        rounds = costs_us(cdn, [tiers, by_hand], word)
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        ratios = [one / other for one, other in rounds]
        print(
            f"CPU for {LOADS[word]}, {name}: {ours:.1f} us against {theirs:.1f} us by hand, "
            f"{statistics.median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"
        )


def processor_time(
    cache: str, start_reference: Callable[[Bench, Host], Tiers], words: list[str]
) -> None:
    with bench() as cdn:
        origin = cdn.add_host()
        listen = f"{origin.address}:{CLIENT_PORT}"
        http = QUICK_ORIGIN.format(listen=listen, body="x" * 1000, folder=cdn.folder)
        (cdn.folder / "large").write_text("x" * 64_000)
        pin_to(PROCESSORS[-1], [cdn.start_nginx("origin", origin, http)])
        cdn.serve_site(listen)
        upper = cdn.add("sin-1", cache, "routing")
        edges = [cdn.add("fra-1", cache, "routing"), cdn.add("lhr-1", cache)]
        cdn.start_nodes()
        by_hand = start_reference(cdn, origin)
        fleets = {
            f"{cache} in {edge.spec.mode} mode": Tiers(
                edge.host, [edge.caches[cache], upper.caches[cache]]
            )
            for edge in edges
        }

        # The object is stored first, so that it is older than every purge and must be looked up.
        for edge in edges:
            expect(edge.get(SITE, HIT).status == 200, f"{edge.name} failed")
        for first in range(0, 100_000, 100):
            names = [
                f"{SITE}/catalogue/shoes/{number}/old/" for number in range(first, first + 100)
            ]
            kind = ("urls", "prefixes", "tags")[first // 100 % 3]
            cdn.purge_now(**{kind: names})
        cdn.settle()
        for word in words:
            compare(cdn, by_hand, fleets, word)


def cpu() -> None:
    """nginx would keep every large object, and fill the memory."""
    processor_time("nginx", start_by_hand, ["", "small"])


def trafficserver() -> None:
    processor_time("trafficserver", start_with_parents, list(LOADS))


def main() -> None:
    parts = {part.__name__: part for part in (purges, routes, varnish, cpu, trafficserver)}
    parser = argparse.ArgumentParser("scripts/bench caches")
    parser.add_argument("--ranges", help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
