"""Upper tiers that are sick, hung or killed, and origins that let in only those."""

import http.client
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fleet import PLAIN_TIERS, SHOP, new_fleet
from lab.hosts import pause, wait_for
from lab.load import fresh_prefix


@pytest.fixture
def fleet():
    with new_fleet(**{"failover.interval": "1s", "failover.hold": "1s"}) as fleet:
        fleet.serve(SHOP)
        yield fleet


def start(fleet, *kind, vcl="", **settings):
    edge, upper, _ = (fleet.add(name, *kind, **settings) for name in ("fra-1", "sin-1", "hkg-1"))
    upper.write_cache_config([SHOP], vcl)
    fleet.start_nodes()
    return edge, upper


def state(fleet, name):
    return fleet.reports()[name]["state"]


@pytest.mark.parametrize("mode", ["sites", "routing"])
def test_a_bad_disk_sends_the_edge_on_and_takes_the_node_out_of_the_plan(fleet, mode):
    edge, upper = start(fleet, "nginx", mode)
    path = fresh_prefix()
    fleet.fetch_through(upper, path)

    def set_mode(mode):  # Of the files, since any reload gives the folder its own mode back.
        for file in (upper.folder / "cache").iterdir():
            file.chmod(mode)

    wait_for("the agent's own object", lambda: len(list((upper.folder / "cache").iterdir())) == 2)
    upper.agent.pause()
    set_mode(0)
    assert upper.get(SHOP, path).status == 500
    assert edge.get(SHOP, path).status == 200
    assert [fleet.sender(fetch) for fetch in fleet.origin.fetches_of(path)] == ["sin-1", "hkg-1"]

    upper.agent.resume()
    wait_for("the failover", lambda: fleet.primary(SHOP) == "HKG")
    assert state(fleet, "sin-1") == "sick"
    assert "node sin-1 is sick: nginx cannot store" in fleet.cli("health")

    set_mode(0o600)
    wait_for("its return", lambda: fleet.primary(SHOP) == "SIN")
    events = fleet.api("GET", "/v1/events?all=true")["events"]
    assert {event["kind"] for event in events} == {"node.sick", "node.restored"}


@pytest.mark.parametrize("cache", ["varnish", "varnish+nginx"])
def test_a_vcl_that_fails_sends_the_edge_on(fleet, cache):
    fails = 'sub vcl_miss { if (req.url ~ "^/fails/") { return (fail); } }'
    edge, _ = start(fleet, cache, vcl=fails)
    assert fleet.fetcher(edge, fresh_prefix("fails")) == "hkg-1"
    assert fleet.fetcher(edge) == "sin-1"


def test_a_dead_varnish_behind_its_gate_leaves_the_plan(fleet):
    _, upper = start(fleet, "varnish+nginx")
    upper.caches["varnish"].kill()
    wait_for("the failover", lambda: fleet.primary(SHOP) == "HKG")
    assert "Varnish does not answer" in fleet.reports()["sin-1"]["note"]


def test_a_sick_nodes_objects_go_to_the_rest_of_its_pop(fleet):
    fleet.add("sin-2", "varnish+nginx")
    edge, upper = start(fleet, "varnish+nginx")
    upper.caches["varnish"].kill()
    wait_for("its report", lambda: state(fleet, "sin-1") == "sick")
    fleet.settle(edge)
    assert {fleet.fetcher(edge) for _ in range(16)} == {"sin-2"}


@pytest.mark.parametrize(
    ("cache", "program", "settings"),
    [
        ("nginx", "nginx", {}),
        ("nginx", "nginx", PLAIN_TIERS),
        ("varnish", "varnish", {}),
        ("varnish+nginx", "varnish", {}),
    ],
    ids=["nginx", "nginx in the clear", "varnish", "varnish behind its gate"],
)
def test_a_hung_peer_is_left_and_a_slow_origin_is_waited_for(fleet, cache, program, settings):
    """With a time-out of an hour, only the agent can end the wait."""
    edge, upper = start(fleet, cache, **settings, **{"origins.timeout": "1h"})
    path = fresh_prefix("slow")
    assert fleet.fetcher(edge, path) == "sin-1"
    with ThreadPoolExecutor(8) as pool:  # So that each worker has a kept connection.
        assert set(pool.map(fleet.fetcher, [edge] * 8)) == {"sin-1"}
    for pid in upper.caches[program].family():
        pause(pid)
    began = time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(fleet.fetcher, [edge] * 8)) == {"hkg-1"}
    print(f"\nthe requests to a hung {program} took {time.monotonic() - began:.1f} s")
    assert edge.events("peer.hung") + upper.events("peer.hung")


@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_an_upper_tier_that_dies_in_a_body_leaves_an_error_and_no_copy(fleet, cache):
    edge, upper = start(fleet, cache, "routing")
    if cache == "nginx":  # As in the released manual, the blocks speak HTTP/1.0.
        for node in fleet.nodes.values():
            config = node.folder / "nginx.conf"
            config.write_text(config.read_text().replace("proxy_http_version 1.1;", ""))
        fleet.serve("blog.example")
        fleet.settle()
    path, connection = fresh_prefix("unfinished"), edge.connection()
    connection.request("GET", path, headers={"Host": SHOP})
    response = connection.getresponse()
    assert response.read(10)
    upper.kill_caches()
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        response.read()
    fleet.origin.stopping.set()
    assert edge.get(SHOP, path).body.endswith(b"the end")


@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_no_other_pop_ever_connects_to_an_origin_that_is_upper_tiers_only(fleet, cache):
    fleet.reconfigure({"planning.interval": "1s"})
    closed, standby = fleet.add_origin("closed"), fleet.add_origin("standby")
    flags = ["--upper-tiers-only", "--probe-path", "/ping", "--standby", standby.endpoint]
    fleet.serve(SHOP, closed.endpoint, *flags)
    edge, upper = start(fleet, cache, **{"probes.enabled": True, "checks.enabled": True})
    allowed = {node.host.address for node in fleet.nodes.values() if node is not edge}
    assert set(fleet.cli("origin", "allowlist", SHOP).split()) == allowed

    def write():
        return edge.get(SHOP, fresh_prefix(), method="POST", body=b"x").status

    wait_for("checks and probes", lambda: closed.sources == standby.sources == allowed)
    wait_for("a write through an upper tier", lambda: write() == 200)
    assert "FRA" not in fleet.cli("reach", SHOP)
    for name in ("sin-1", "hkg-1"):
        fleet.cli("node", "drain", name)
    fleet.settle()
    wait_for("a write through a drained node", lambda: write() == 200)
    upper.kill_caches()
    wait_for("a write through the fallback", lambda: write() == 200)
    fleet.nodes["hkg-1"].kill_caches()
    for pop in ("SIN", "HKG"):
        fleet.cli("drain", pop)
    fleet.settle(edge)
    assert {write(), edge.get(SHOP, fresh_prefix()).status} <= {502, 503}
    assert closed.sources == standby.sources == allowed


def test_fetches_probes_and_checks_come_from_the_bind_address(fleet):
    fleet.reconfigure({"planning.interval": "1s"})
    standby = fleet.add_origin("standby")
    fleet.serve(SHOP, fleet.origin.endpoint, "--probe-path", "/ping", "--standby", standby.endpoint)
    edge = fleet.add("sin-1", **{"probes.enabled": True, "checks.enabled": True})
    other, link = "198.18.0.99", f"link{fleet.network.links}"
    fleet.network.ip(
        edge.host, f"address add {other}/32 dev lo", f"route replace default dev {link} src {other}"
    )
    fleet.network.route(fleet.router, other, link)
    fleet.start_nodes()
    for method in ("GET", "POST"):
        fleet.fetch_through(edge, method=method)
    wait_for(
        "checks and probes", lambda: len(standby.fetches) > 3 and len(fleet.origin.fetches) > 5
    )
    assert fleet.origin.sources == standby.sources == {edge.host.address}
