"""What every cache does with real traffic, in every mode."""

import collections
import socket
from itertools import product

import pytest

from fleet import SHOP, new_fleet
from lab.hosts import wait_for
from lab.load import fresh_prefix
from lab.node import CLIENT_PORT

LONG = ".".join(["long", "a" * 63, "b" * 63, "example"])
POOL, ODD, BUCKET = "pool.example", "odd.example", "bucket.example"
ODD_PATHS = ["/$host;'x'", "/(a)+.*b", "/%22%7D"]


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
        fleet.second = fleet.add_origin("second")
        fleet.serve(SHOP, fleet.origin.endpoint, "--bypass", "/cart")
        fleet.serve(LONG)
        fleet.serve(ODD, fleet.origin.endpoint, *[w for p in ODD_PATHS for w in ("--bypass", p)])
        fleet.serve(BUCKET, fleet.origin.endpoint, "--host-header", "store.example")
        dead = f"{fleet.second.host.address}:81"
        fleet.serve(POOL, f"{fleet.origin.endpoint}=6", f"{fleet.second.endpoint}=2", dead)
        for name in ("fra-1", "sin-1", "sin-2", "hkg-1"):
            fleet.add(name, *request.param.split(), [SHOP, "~^long", POOL, ODD, BUCKET])
        fleet.start_nodes()
        fleet.edge = fleet.nodes["fra-1"]
        yield fleet


def test_a_miss_goes_through_the_primary_with_the_clients_address(fleet):
    lies = {"X-Forwarded-For": "192.0.2.66", "Uptier-Client": "192.0.2.66", "CDN-Loop": "other"}
    fetch = fleet.fetch_through(fleet.edge, headers=lies)
    assert fleet.sender(fetch).startswith("sin-")
    # Varnish's own rule, which routing mode keeps, is to add to the client's list.
    kept = (
        "192.0.2.66, "
        if (fleet.edge.spec.cache, fleet.edge.spec.mode) == ("varnish", "routing")
        else ""
    )
    assert fetch.headers["X-Forwarded-For"] == kept + fleet.edge.host.address
    assert fetch.headers["Host"] == SHOP
    assert fetch.headers["CDN-Loop"] == "other, uptier"
    assert {name for name in fetch.headers if name.startswith("Uptier")} <= {"Uptier-Site"}


def test_an_origin_that_leads_back_to_the_cdn_is_stopped(fleet):
    assert fleet.edge.get(SHOP, fresh_prefix(), {"CDN-Loop": "uptier, uptier"}).status == 508


def test_an_object_lives_on_one_node_of_the_primary(fleet):
    prefix, nodes = fresh_prefix(), list(fleet.nodes.values())
    for number in range(24):
        for node in nodes[number % 4 :] + nodes[: number % 4]:
            assert node.get(SHOP, f"{prefix}{number}").status == 200
    fetches = fleet.origin.fetches_of(prefix)
    assert len(fetches) == 24
    assert {fleet.sender(fetch) for fetch in fetches} == {"sin-1", "sin-2"}


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_a_write_goes_straight_to_the_origin(fleet, method):
    body = bytes(range(256)) * 1000
    fetch = fleet.fetch_through(fleet.edge, method=method, body=body)
    assert (fleet.sender(fetch), fetch.method, fetch.body) == ("fra-1", method, body)


@pytest.mark.parametrize(("method", "body"), [("POST", b"x"), ("PUT", b"x"), ("DELETE", None)])
def test_a_write_that_was_sent_is_never_sent_again(fleet, method, body):
    for hostname in (SHOP, POOL) * 4:
        fleet.edge.get(hostname, "/opens-a-connection", method="POST", body=b"x")
        path = fresh_prefix("drop")
        assert fleet.edge.get(hostname, path, method=method, body=body).status in (502, 503)
        sent = len(fleet.origin.fetches_of(path) + fleet.second.fetches_of(path))
        assert sent == 1 if hostname == SHOP else sent <= 1


def test_a_websocket_goes_straight_to_the_origin(fleet):
    path = fresh_prefix()
    with fleet.edge.host.connect(CLIENT_PORT) as client, client.makefile("rb") as replies:
        head = f"GET {path} HTTP/1.1\r\nHost: {SHOP}\r\nUpgrade: websocket\r\nConnection: Upgrade"
        client.sendall(f"{head}\r\n\r\n".encode())
        assert b" 101 " in replies.readline()
        while replies.readline().strip():
            pass
        client.sendall(b"there and back\n")
        assert replies.readline() == b"there and back\n"
        client.shutdown(socket.SHUT_RDWR)
    assert fleet.sender(*fleet.origin.fetches_of(path)) == "fra-1"


def test_a_bypass_path_goes_straight_to_the_origin(fleet):
    assert fleet.fetcher(fleet.edge, "/cart/1?a=b") == "fra-1"
    assert fleet.fetcher(fleet.edge, "/x/cart") != "fra-1"
    assert fleet.fetcher(fleet.edge, "/cart/2", LONG) != "fra-1"


def test_customers_text_stays_text(fleet):
    for path in ODD_PATHS:
        assert fleet.fetcher(fleet.edge, path, ODD) == "fra-1"
    for path in (f"/{ODD};'x'", "/aab", "/(a)+xb"):  # What they would match as code.
        assert fleet.fetcher(fleet.edge, path, ODD) != "fra-1"


def test_purges_take_any_url_of_any_hostname(fleet):
    paths = [fresh_prefix() + rest for rest in ("$uri;'[1]'|^?a=b", "x" * 1500 + "end", "kept")]
    for _ in range(2):
        for path in paths:
            assert fleet.edge.get(LONG, path).status == 200
        fleet.purge(*[LONG + path for path in paths[:2]], "--zone", "long")
    assert [len(fleet.origin.fetches_of(path)) for path in paths] == [2, 2, 1]


def test_a_lagging_upper_tier_cannot_pass_off_a_former_origin_as_new(fleet):
    path, upper = fresh_prefix(), fleet.in_pop("SIN")
    for node in upper:
        node.agent.pause()
    fleet.serve(LONG, fleet.second.endpoint)
    fleet.cli("purge", "--everything", "--zone", "long")
    fleet.settle(fleet.edge, *fleet.in_pop("HKG"))
    fetcher = fleet.fetcher(fleet.edge, path, LONG, fleet.second)
    for node in upper:
        node.agent.resume()
    fleet.settle()
    assert fetcher == "hkg-1"
    assert {node.get(LONG, path).text.split()[0] for node in fleet.nodes.values()} == {"second"}


def test_thousands_of_purges_that_hash_alike_still_load(fleet):
    alike = ["/" + "".join(pairs) + "/" + "x" * 12 for pairs in product(["an", "c0"], repeat=11)][
        :1000
    ]
    for hostname in (ODD, BUCKET):
        zone = hostname.split(".")[0]
        for first in range(0, len(alike), 100):
            urls = [hostname + path for path in alike[first : first + 100]]
            fleet.api("POST", f"/v1/zones/{zone}/purge", {"urls": urls[first == 0 :]})
    fleet.settle()
    for path in (alike[0], alike[-1]):
        fleet.fetch_through(fleet.edge, path, BUCKET)
    fleet.purge(BUCKET + alike[-1], "--zone", "bucket")
    for path, fetches in ((alike[0], 1), (alike[-1], 2)):
        fleet.edge.get(BUCKET, path)
        assert len(fleet.origin.fetches_of(path)) == fetches
    for zone in ("odd", "bucket"):
        fleet.cli("purge", "--everything", "--zone", zone)
    fleet.settle()  # Or the next test would meet the reloads.


def test_a_pool_shares_by_weight_and_outlives_a_dead_member(fleet):
    replies = [fleet.edge.get(POOL, fresh_prefix()) for _ in range(120)]
    assert {reply.status for reply in replies} == {200}
    served = collections.Counter(reply.text.split()[0] for reply in replies)
    assert served["origin"] > served["second"] > 0


def test_whole_sites_send_the_registered_host_header(fleet):
    expected = "store.example" if fleet.edge.spec.mode == "sites" else BUCKET
    assert fleet.fetch_through(fleet.edge, hostname=BUCKET).headers["Host"] == expected


def test_one_command_bypasses_uptier_with_no_agent(fleet):
    edge = fleet.edge
    edge.agent.kill()
    edge.host.run(edge.uptier, "bypass", "on", "--config", edge.config)
    edge.wait_for_old_workers()
    assert fleet.fetcher(edge) == "fra-1"
    edge.agent.start()
    wait_for("its report", lambda: "bypassed" in fleet.reports()["fra-1"]["note"])
    assert fleet.fetcher(edge) == "fra-1"
    edge.host.run(edge.uptier, "bypass", "off", "--config", edge.config)
    wait_for("its report", lambda: "bypassed" not in fleet.reports()["fra-1"]["note"])
    edge.wait_for_old_workers()
    assert fleet.fetcher(edge) != "fra-1"


def test_a_drained_node_takes_no_misses_but_still_serves(fleet):
    fleet.cli("node", "drain", "sin-1")
    fleet.settle()
    assert {fleet.fetcher(node) for node in fleet.nodes.values() for _ in range(6)} == {"sin-2"}
    fleet.cli("node", "undrain", "sin-1")
    fleet.settle()


def test_a_removed_pop_is_no_longer_trusted(fleet):
    """It comes last. Frankfurt keeps its old plan, and goes on asking."""
    pops = fleet.folder / "pops.csv"
    pops.write_text(pops.read_text().replace("FRA,", "AMS,"))
    fleet.reload_service()
    fleet.settle(*fleet.in_pop("SIN"), *fleet.in_pop("HKG"))
    assert {fleet.fetcher(fleet.edge) for _ in range(6)} == {"fra-1"}
    assert fleet.reports()["fra-1"]["state"] == "orphaned"
