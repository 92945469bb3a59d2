"""Varnish under VCL that operators already have."""

import pytest

from fleet import SHOP, new_fleet
from lab.hosts import CheckFailed
from lab.load import fresh_prefix

VCL = """
sub vcl_recv {
    set req.http.From-Recv = client.ip;
    if (req.url ~ "/moved$") { set req.url = "/recv" + req.url; }
    if (req.http.Refresh) { set req.hash_always_miss = true; }
    if (req.method == "PURGE") { return (purge); }
}
sub vcl_hash { if (req.url ~ "/own$") { hash_data(client.ip); } }
sub vcl_backend_fetch {
    set bereq.http.From-Fetch = client.ip;
    if (bereq.url ~ "/moved$") {
        set bereq.url = "/fetch" + bereq.url;
        set bereq.http.Host = "back.example";
    }
}
sub vcl_backend_response { if (beresp.status == 429 && bereq.retries == 0) { return (retry); } }
sub vcl_backend_response { if (beresp.status >= 500) { return (abandon); } }
sub vcl_deliver { set resp.http.Cache-Control = "max-age=86400"; }
"""


@pytest.fixture(
    scope="module", params=["varnish", "varnish+nginx", "varnish module", "varnish+nginx module"]
)
def fleet(request):
    cache, _, module = request.param.partition(" ")
    with new_fleet() as fleet:
        fleet.serve(SHOP)
        for name in ("fra-1", "sin-1", "hkg-1"):
            fleet.add(name, cache, "routing", module=bool(module)).write_cache_config([], VCL)
        fleet.start_nodes()
        fleet.edge, fleet.upper = fleet.nodes["fra-1"], fleet.nodes["sin-1"]
        yield fleet


def ask_from_elsewhere(fleet, path):
    """Gives the address of a new client, which has asked the edge for `path`."""
    client = fleet.add_host()
    url = f"http://{fleet.edge.listen}{path}"
    client.run("curl", "-sf", "--noproxy", "*", "-H", f"Host: {SHOP}", url)
    return client.address


def test_headers_from_client_ip_keep_the_clients(fleet):
    client = ask_from_elsewhere(fleet, path := fresh_prefix())
    (fetch,) = fleet.origin.fetches_of(path)
    assert fleet.sender(fetch) == "sin-1"
    assert {fetch.headers[name] for name in ("From-Recv", "From-Fetch", "X-Forwarded-For")} == {
        client
    }


def test_a_hash_of_client_ip_keeps_clients_apart_at_the_upper_tier(fleet):
    path = fresh_prefix() + "own"
    clients = [ask_from_elsewhere(fleet, path) for _ in range(2)]
    assert [fetch.headers["From-Recv"] for fetch in fleet.origin.fetches_of(path)] == clients


def test_the_upper_tier_shares_an_object_with_its_own_clients_and_can_refresh_or_purge_it(fleet):
    path = fresh_prefix() + "moved"

    def fetches():
        return len(fleet.origin.fetches_of("/fetch/recv" + path))

    for node in (fleet.edge, fleet.upper):
        assert node.get(SHOP, path).text == f"origin back.example /fetch/recv{path} 1"
    assert fetches() == 1
    fleet.edge.get(SHOP, path, {"Refresh": "1"})
    assert fetches() == 2
    for node in (fleet.upper, fleet.edge):
        node.get(SHOP, path, method="PURGE")
    fleet.edge.get(SHOP, path)
    assert fetches() == 3


def test_what_vcl_deliver_tells_browsers_does_not_decide_what_an_edge_keeps(fleet):
    path = fresh_prefix("status/200")  # It is no-store.
    for _ in range(2):
        assert fleet.edge.get(SHOP, path).headers["Cache-Control"] == "max-age=86400"
    assert len(fleet.origin.fetches_of(path)) == 2


def test_an_origins_error_that_the_vcl_abandons_is_fetched_once(fleet):
    assert fleet.edge.get(SHOP, "/status/500").status == 503
    assert len(fleet.origin.fetches_of("/status/500")) == 1


def test_the_vcls_retry_does_not_repeat_a_write(fleet):
    path = fresh_prefix("status/429")
    assert fleet.edge.get(SHOP, path, method="POST", body=b"once").status == 503
    assert len(fleet.origin.fetches_of(path)) == 1


def test_the_check_compiles_the_operators_vcl(fleet):
    check = [fleet.edge.uptier, "agent", "--check", "--config", fleet.edge.config]
    assert "no warnings" in fleet.edge.host.run(*check)
    fleet.edge.write_cache_config([], "nonsense")
    with pytest.raises(CheckFailed, match="nonsense"):
        fleet.edge.host.run(*check)
    fleet.edge.write_cache_config([], VCL)


def test_a_url_is_rewritten_once_whichever_hop_answers(fleet):
    """It comes last, since it kills the upper tiers."""
    for name in ("sin-1", "hkg-1"):
        fleet.nodes[name].kill_caches()
        path = fresh_prefix() + "moved"
        assert fleet.edge.get(SHOP, path).text == f"origin back.example /fetch/recv{path} 1"
