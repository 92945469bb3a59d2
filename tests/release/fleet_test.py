"""The release's agents follow this tree's service, beside this tree's agents, on real caches."""

import itertools
from pathlib import Path

import pytest

from fleet import SHOP, new_fleet
from lab.cache_configs import for_each_site
from lab.hosts import wait_for
from lab.load import fresh_prefix
from releases import NEW, OLD

# Singapore is old, Hong Kong is new, and Frankfurt has a node of each.
BINARIES = {"sin-1": OLD, "hkg-1": NEW, "fra-1": OLD, "fra-2": NEW}
PINS = {"old.example": ["SIN", "HKG"], "new.example": ["HKG", "SIN"], "mixed.example": ["FRA"]}

RELEASED_BLOCK = (
    (Path(__file__).parent.parent / "conformance/released_block.conf")
    .read_text()
    .replace("proxy_set_header", "proxy_set_header X-Forwarded-For $remote_addr; proxy_set_header")
)

across_releases = pytest.mark.parametrize(
    ("edge", "hostname", "upper", "fallback"),
    [("fra-1", "new.example", "hkg-1", "sin-1"), ("fra-2", "old.example", "sin-1", "hkg-1")],
    ids=["old edge, new upper tier", "new edge, old upper tier"],
)


@pytest.fixture(
    scope="module",
    params=[
        "nginx sites",
        "nginx routing",
        "varnish sites",
        "varnish routing",
        "varnish+nginx sites",
    ],
)
def fleet(request):
    with new_fleet() as fleet:
        for hostname, pops in PINS.items():
            fleet.register(hostname, fleet.origin.endpoint)
            fleet.cli("pin", hostname, *pops)
        for name, uptier in BINARIES.items():
            node = fleet.add(name, *request.param.split(), PINS, uptier=uptier)
            if request.param == "nginx routing":
                node.write_http(for_each_site(RELEASED_BLOCK, node.listen, PINS))
        fleet.start_nodes()
        yield fleet


@across_releases
def test_a_miss_crosses_the_tiers_with_its_clients_address(fleet, edge, hostname, upper, fallback):
    path, edge = fresh_prefix() + "a%20b?c=d", fleet.nodes[edge]
    fetch = fleet.fetch_through(edge, path, hostname)
    assert fleet.sender(fetch) == upper
    assert (fetch.path, fetch.headers["Host"]) == (path, hostname)
    assert fetch.headers["X-Forwarded-For"] == edge.host.address
    assert fetch.headers["CDN-Loop"] == "uptier"
    assert {name for name in fetch.headers if name.startswith("Uptier")} <= {"Uptier-Site"}


def test_both_releases_hash_an_object_to_the_same_node(fleet):
    prefix = fresh_prefix()
    for number, node in itertools.product(range(24), fleet.nodes.values()):
        assert node.get("mixed.example", f"{prefix}{number}").status == 200
    fetches = fleet.origin.fetches_of(prefix)
    assert len(fetches) == 24
    assert {fleet.sender(fetch) for fetch in fetches} == {"fra-1", "fra-2"}


@across_releases
def test_a_lagging_upper_tier_obeys_a_purge_and_declines_a_new_origin(
    fleet, edge, hostname, upper, fallback
):
    """The first needs the generation header, and both need the same origin fingerprints."""
    edge, path, zone = fleet.nodes[edge], fresh_prefix(), hostname.split(".")[0]
    fleet.fetch_through(edge, path, hostname)
    second = fleet.add_origin("second")
    fleet.nodes[upper].agent.pause()
    try:
        fleet.cli("purge", "--everything", "--zone", zone)
        fleet.settle(edge)
        assert edge.get(hostname, path).status == 200
        assert [fleet.sender(fetch) for fetch in fleet.origin.fetches_of(path)] == [upper] * 2

        fleet.register(hostname, second.endpoint)
        fleet.cli("purge", "--everything", "--zone", zone)
        fleet.settle(edge, fleet.nodes[fallback])
        assert fleet.fetcher(edge, path, hostname, second) == fallback
    finally:
        fleet.nodes[upper].agent.resume()
        fleet.register(hostname, fleet.origin.endpoint)
        fleet.settle()


@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_an_agent_is_upgraded_in_place_while_the_service_is_down(cache):
    with new_fleet() as fleet:
        fleet.serve(SHOP)
        edge = fleet.add("fra-1", cache, uptier=OLD)
        fleet.add("sin-1", cache, uptier=OLD)
        fleet.start_nodes()
        fleet.service.kill()
        edge.agent.kill()
        edge.kill_caches()
        (edge.folder / "agent" / cache).unlink()  # So that it has to render from the saved plan.

        edge.agent.command = edge.host.command(NEW, "agent", "--config", edge.config)
        edge.agent.start()
        edge.start_caches()
        edge.wait_until_serving()
        assert fleet.fetcher(edge) == "sin-1"


def test_the_released_agents_probe_and_witness_for_the_new_service():
    with new_fleet(**{"planning.interval": "1s", "failover.interval": "1s"}) as fleet:
        fleet.serve(SHOP)
        active = {"probes.enabled": True, "checks.enabled": True}
        for name in ("fra-1", "sin-1", "hkg-1"):
            fleet.add(name, uptier=OLD, **active)
        fleet.start_nodes()

        def measured():
            latencies = fleet.api("GET", f"/v1/explain?ip={SHOP}")["standings"]
            return {latency["pop"] for latency in latencies if latency["loss"] == 0}

        wait_for("their probes", lambda: measured() == {"FRA", "HKG", "SIN"})
        wait_for("the pin", lambda: fleet.primary(SHOP) == "SIN")
        # A failover needs the check results of both other PoPs.
        fleet.nodes["sin-1"].kill_caches()
        wait_for("the failover", lambda: "pop.down" in str(fleet.api("GET", "/v1/events?all=true")))
        assert fleet.primary(SHOP) == "HKG"
