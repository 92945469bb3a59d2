"""Counts, warm moves and hubs, through the caches' modules."""

import contextlib
import os
import shlex
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from fleet import PLAIN_TIERS, new_fleet
from lab import cache_configs
from lab.hosts import pause, wait_for
from lab.load import fresh_prefix
from lab.node import CLIENT_PORT

KINDS = {
    "nginx-routing": ("nginx", "routing"),
    "nginx-sites": ("nginx", "sites"),
    "varnish": ("varnish", "sites"),
    "varnish+nginx": ("varnish+nginx", "routing"),
}
NAMES = ["counted", "traced", "moved", "ring", "gone", "plain", "hub"]
COUNTED, TRACED, MOVED, RING, GONE, PLAIN, HUB = HOSTNAMES = [f"{name}.example" for name in NAMES]
METRICS_PORT = 9100


def add_billing_log(node):
    lines = cache_configs.snippet("traffic.md", "Logs", "nginx").replace(
        "/var/log/nginx", str(node.folder)
    )
    config = node.folder / "nginx.conf"
    config.write_text(config.read_text().replace("http {", "http {\n" + lines, 1))


def billed_results(node):
    if "varnish" not in node.caches:
        log = (node.folder / "billing.log").read_text()
    else:
        command = shlex.split(cache_configs.snippet("traffic.md", "Logs", "sh"))
        log = node.host.run(*command, "-d", "-n", node.folder / "varnish")
    return [line.split()[-1] for line in log.splitlines() if COUNTED in line]


@pytest.fixture(scope="module", params=KINDS)
def fleet(request):
    """Singapore has two nodes, and Chicago has no module. With no probes, distance decides."""
    with new_fleet() as fleet:
        for hostname in HOSTNAMES:
            fleet.serve(hostname)
        settings = PLAIN_TIERS if request.param == "varnish" else {}
        for name in ("fra-1", "lhr-1", "hkg-1", "sin-1", "sin-2", "ord-1"):
            own = {"metrics.listen": f"0.0.0.0:{METRICS_PORT}"}
            if name == "lhr-1":
                own["cache_status"] = False
            fleet.add(
                name, *KINDS[request.param], HOSTNAMES, module=name != "ord-1", **settings, **own
            )
        if request.param.startswith("nginx"):
            for node in fleet.nodes.values():
                add_billing_log(node)
        fleet.start_nodes()
        fleet.edge = fleet.nodes["fra-1"]
        yield fleet


def ask(node, hostname, paths):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda path: node.get(hostname, path), paths))
    assert [reply.status for reply in replies] == [200] * len(paths)
    return replies


def some_paths(count, word="object"):
    prefix = fresh_prefix(word)
    return prefix, [f"{prefix}{number}" for number in range(count)]


def change(fleet, *words):
    output = fleet.cli(*words)
    fleet.settle(*[node for node in fleet.nodes.values() if node.has_module])
    return output


def caches_of(reply):
    """Gives each member of Cache-Status as its PoP and its result."""
    members = [member.split("; ") for member in reply.headers["Cache-Status"].split(", ")]
    return [f"{member[0][:3]} {member[1]}" for member in members]


def test_the_counts_equal_the_clients_and_the_origins(fleet):
    prefix, paths = some_paths(20)
    edge, other = fleet.edge, fleet.nodes["lhr-1"]
    replies = ask(edge, COUNTED, paths) + ask(edge, COUNTED, paths[:7])
    # What the agent has yet to take waits in the file, and counts once.
    edge.agent.signal(signal.SIGTERM)
    edge.agent.process.wait()
    replies += ask(edge, COUNTED, paths[:3]) + ask(other, COUNTED, paths[:5])
    edge.agent.start()
    replies.append(edge.get(COUNTED, prefix + "write", method="POST", body=b"x"))
    assert len(fleet.origin.fetches_of(prefix)) == 21

    def counted():
        total = fleet.api("GET", f"/v1/traffic?hostname={COUNTED}")["total"]
        return total if total["requests"] >= 36 and total["origin_fetches"] >= 21 else None

    total = wait_for("the counts", counted)
    figures = [total[key] for key in ("requests", "edge_hits", "tier_hits", "origin_fetches")]
    assert figures == [36, 10, 5, 21]
    assert total["client_bytes"] == sum(len(reply.body) for reply in replies)
    assert total["skipped"] == {"write": 1}

    billed = Counter(result for node in fleet.nodes.values() for result in billed_results(node))
    assert billed == {"hit": 10, "peer_hit": 5, "miss": 21}

    page = other.host.run(
        "curl", "-sS", "--noproxy", "*", f"http://127.0.0.1:{METRICS_PORT}/metrics"
    )
    assert 'uptier_agent_first_byte_seconds_count{event="client",result="peer_hit"} 5' in page


def test_cache_status_and_trace_show_each_hop(fleet):
    path = fresh_prefix()
    host = f"{TRACED}:{CLIENT_PORT}"
    assert caches_of(fleet.edge.get(host, path)) == ["sin fwd=miss", "fra fwd=miss"]
    assert caches_of(fleet.edge.get(host, path)) == ["fra hit"]
    quiet = fleet.nodes["lhr-1"].get(host, path).headers
    assert [name for name in quiet if name.startswith(("Cache-Status", "Uptier-Path"))] == []

    output = fleet.cli("trace", f"http://{host}{path}", "--node", "hkg-1")
    rows = [line.split()[1:3] for line in output.splitlines()[1:3]]
    assert rows == [["HKG", "miss"], ["SIN", "hit"]]


def test_a_drain_and_an_undrain_keep_the_cache_warm(fleet):
    prefix, paths = some_paths(30)
    ask(fleet.edge, MOVED, paths)
    fleet.origin.revision += 1
    fleet.cli("purge", f"http://{MOVED}{paths[0]}", "--zone", "moved")
    time.sleep(2)  # So that the objects have an age.
    assert "can be switched off" in change(fleet, "drain", "SIN")
    try:
        replies = ask(fleet.nodes["lhr-1"], MOVED, paths)
        later, later_paths = some_paths(10)
        ask(fleet.nodes["lhr-1"], MOVED, later_paths)
    finally:
        change(fleet, "undrain", "SIN")
    again = fleet.origin.fetches_of(prefix)[30:]
    assert [(fetch.path, fleet.sender(fetch)) for fetch in again] == [(paths[0], "hkg-1")]
    assert replies[0].text.endswith(f" {fleet.origin.revision}")
    assert all(int(reply.headers["Age"]) >= 2 for reply in replies[1:])
    assert {fleet.sender(fetch) for fetch in fleet.origin.fetches_of(later)} == {"hkg-1"}

    replies = ask(fleet.edge, MOVED, later_paths)
    assert len(fleet.origin.fetches_of(later)) == 10
    assert caches_of(replies[0]) == ["hkg hit", "sin fwd=miss", "fra fwd=miss"]


def test_a_node_that_leaves_or_joins_hands_its_objects_over(fleet):
    for command, edges in (("drain", ("fra-1", "lhr-1")), ("undrain", ("lhr-1", "fra-1"))):
        prefix, paths = some_paths(30)
        ask(fleet.nodes[edges[0]], RING, paths)
        change(fleet, "node", command, "sin-2")
        ask(fleet.nodes[edges[1]], RING, paths)
        assert len(fleet.origin.fetches_of(prefix)) == 30


@contextlib.contextmanager
def caches_paused(node):
    processes = [pid for cache in node.caches.values() for pid in cache.family()]
    for pid in processes:
        pause(pid)
    try:
        yield
    finally:
        for pid in processes:
            os.kill(pid, signal.SIGCONT)


def test_a_former_holder_that_hangs_delays_three_requests_briefly(fleet):
    change(fleet, "pin", GONE, "HKG")
    change(fleet, "pin", GONE, "FRA")
    with caches_paused(fleet.nodes["hkg-1"]):
        seconds = [ask(fleet.edge, GONE, [path])[0].seconds for path in some_paths(8)[1]]
    assert 1 <= sum(each > 0.8 for each in seconds) <= 3
    assert max(seconds) < 4


def test_a_former_holder_with_no_module_fetches_nothing(fleet):
    fleet.cli("pin", PLAIN, "ORD")
    fleet.settle()
    change(fleet, "pin", PLAIN, "FRA")
    assert fleet.fetcher(fleet.edge, hostname=PLAIN) == "fra-1"


def test_a_hub_serves_its_region_and_is_passed_over_when_it_cannot(fleet):
    london, setting = fleet.nodes["lhr-1"], "/client/v4/zones/hub/cache/regional_tiered_cache"
    assert fleet.api("GET", setting)["result"]["value"] == "off"
    fleet.api("PATCH", setting, {"value": "on"})
    fleet.settle()
    assert fleet.decision(HUB, "LHR")["route"] == ["FRA", "SIN", "HKG", "origin"]

    path = f"/tagged/{HUB}/"
    fetch = fleet.fetch_through(london, path, HUB, headers={"Accept-Language": "fr"})
    assert fleet.sender(fetch).startswith("sin")
    assert fetch.headers["Accept-Language"] == "fr"
    assert fetch.headers["X-Forwarded-For"] == london.host.address
    assert caches_of(fleet.edge.get(HUB, path)) == ["fra hit"]

    # Neither the hub nor the upper tier hears of the purge.
    others = [node for node in fleet.nodes.values() if node is not london]
    for node in others:
        node.agent.pause()
    fleet.origin.revision += 1
    fleet.cli("purge", "--tag", HUB, "--zone", "hub")
    fleet.settle(london)
    reply = london.get(HUB, path)
    for node in others:
        node.agent.resume()
    assert reply.text == str(fleet.origin.revision)

    fleet.edge.kill_caches()
    assert fleet.fetcher(london, hostname=HUB).startswith("sin")
