"""Measures the caches' modules: how soon a change arrives, and what a request costs."""

import argparse
import contextlib
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from lab import cache_configs, trafficserver_config
from lab.hosts import Host, Program, expect, wait_for
from lab.load import fresh_prefix
from lab.local_cdn import LocalCdn
from lab.node import CLIENT_PORT, Node, NodeSpec
from lab.settings import Settings
from serving import UPTIER

SITE = "shop.example"
ROUNDS = 9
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
add_header Cache-Control max-age=3600; add_header Cache-Tag "all, shoes"; return 200 "{body}"; }}"""

# For wrk: a URL that no cache has seen.
MISSES = """n = 0
function init(arguments) prefix = arguments[1] end
function request() n = n + 1; return wrk.format(nil, prefix .. n) end
"""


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


def cost_us(edge: Host, programs: list[Program], *target: object) -> float:
    """The CPU time of `programs` for one request."""
    # With a processor to themselves the caches are never idle, so waking them up is not timed.
    for pid in (pid for program in programs for pid in program.family()):
        os.sched_setaffinity(pid, PROCESSORS[:1])
    before = sum(program.cpu_seconds() for program in programs)
    url = f"http://{edge.address}:{CLIENT_PORT}/catalogue/shoes/1234/image.jpg"
    report = edge.run(
        "taskset",
        "-c",
        PROCESSORS[-1],
        "wrk",
        "-t1",
        "-c64",
        "-d1s",
        "-H",
        f"Host: {SITE}",
        url,
        *target,
    )
    expect("Non-2xx" not in report and "Socket errors" not in report, report)
    requests = int(re.findall(r"(\d+) requests in", report)[0])
    return (sum(program.cpu_seconds() for program in programs) - before) / requests * 1e6


def start_by_hand(cdn: Bench, origin: Host) -> tuple[Host, list[Program]]:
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
    return edge, [cdn.start_nginx(host.address, host, http) for host, http in blocks.items()]


def start_with_parents(cdn: Bench, origin: Host) -> tuple[Host, list[Program]]:
    edge, upper, ca = cdn.add_host(), cdn.add_host(), cdn.authority.certificate
    tiers = [(edge, PARENTS_EDGE, "FRA", upper), (upper, PARENTS_UPPER, "SIN", origin)]
    return edge, [
        cdn.start_traffic_server(
            host, lines, own=cdn.authority.issue(pop), ca=ca, next=f"{to.address}:{CLIENT_PORT}"
        )
        for host, lines, pop, to in tiers
    ]


def compare(what: str, costs: dict[str, Callable[[], float]]) -> None:
    """Each runs at the same time as the hand-written one, since a machine's speed drifts."""
    by_hand = costs.pop("by hand")
    with ThreadPoolExecutor(2) as pool:
        for name, cost in costs.items():
            pairs = ((pool.submit(cost), pool.submit(by_hand)) for _ in range(ROUNDS))
            rounds = [(one.result(), other.result()) for one, other in pairs]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            ratios = [one / other for one, other in rounds]
            print(
                f"CPU for {what}, {name}: {ours:.1f} us against {theirs:.1f} us by hand, "
                f"{statistics.median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"
            )


def cpu() -> None:
    with bench() as cdn:
        origin = cdn.add_host()
        listen = f"{origin.address}:{CLIENT_PORT}"
        cdn.start_nginx("origin", origin, QUICK_ORIGIN.format(listen=listen, body="x" * 1000))
        cdn.serve_site(listen)
        upper = cdn.add("sin-1", mode="routing")
        edges = {"routing mode": cdn.add("fra-1", mode="routing"), "sites mode": cdn.add("lhr-1")}
        cdn.start_nodes()
        fleets = {"by hand": start_by_hand(cdn, origin)}
        for name, edge in edges.items():
            fleets[name] = (edge.host, [edge.caches["nginx"], upper.caches["nginx"]])

        # The object is stored first, so that it is older than every purge and must be looked up.
        for host, programs in fleets.values():
            cost_us(host, programs)
        for first in range(0, 100_000, 100):
            names = [
                f"{SITE}/catalogue/shoes/{number}/old/" for number in range(first, first + 100)
            ]
            kind = ("urls", "prefixes", "tags")[first // 100 % 3]
            cdn.purge_now(**{kind: names})
        cdn.settle()
        compare(
            "a hit with 100,000 purges in force",
            {name: partial(cost_us, *fleet) for name, fleet in fleets.items()},
        )

        script = cdn.folder / "misses.lua"
        script.write_text(MISSES)

        def miss(edge: Host, programs: list[Program]) -> float:
            return cost_us(edge, programs, "-s", script, "--", fresh_prefix())

        compare(
            "a miss through both tiers",
            {name: partial(miss, *fleet) for name, fleet in fleets.items()},
        )


def main() -> None:
    parts = {part.__name__: part for part in (purges, routes, varnish, cpu)}
    parser = argparse.ArgumentParser("scripts/bench caches")
    parser.add_argument("--ranges", help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
