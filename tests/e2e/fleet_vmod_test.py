"""What is particular to Varnish's VMOD. The conformance suite and the purge test cover the rest."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fleet import SHOP, new_fleet
from lab.hosts import wait_for
from lab.load import fresh_prefix, under_load
from lab.origin import Handler

BLOG, SECURE = "blog.example", "secure.example"

# The operator's own backend, for the site that Varnish alone cannot reach.
VCL = """
backend own { .host = "ADDRESS"; }
sub vcl_recv { if (req.http.Host == "secure.example") { set req.backend_hint = own; } }
"""


class TellsConnections(Handler):
    def respond(self):
        self.headers["Connection-Id"] = str(self.client_address)
        super().respond()

    do_GET = do_POST = respond


def varnishadm(node, *words):
    return node.host.run("varnishadm", "-n", node.folder / "varnish", *words)


def has_vmod(node):
    return "uptier_node" in varnishadm(node, "backend.list")


@pytest.fixture(scope="module")
def fleet():
    """FRA and SIN have the VMOD, and LHR and HKG have rendered VCL."""
    with new_fleet() as fleet:
        fleet.origin.RequestHandlerClass = TellsConnections
        fleet.serve(SHOP)
        fleet.serve(BLOG)
        fleet.cli("pin", BLOG, "HKG")
        fleet.serve(SECURE, fleet.origin.host.address, "--scheme", "https")
        for name in ("fra-1", "sin-1", "lhr-1", "hkg-1"):
            node = fleet.add(name, "varnish", module=name in ("fra-1", "sin-1"))
            node.write_cache_config([], VCL.replace("ADDRESS", fleet.origin.host.address))
            node.caches["varnish"].command += ["-p", "vcl_cooldown=1"]
        fleet.start_nodes()
        fleet.edge, fleet.upper = fleet.nodes["fra-1"], fleet.nodes["sin-1"]
        yield fleet
        for node in fleet.nodes.values():
            assert "Panic" not in node.caches["varnish"].log.read_text()


@pytest.mark.parametrize("edge", ["fra-1", "lhr-1"])
@pytest.mark.parametrize(("hostname", "upper"), [(SHOP, "sin-1"), (BLOG, "hkg-1")])
def test_a_mixed_fleet_shares_objects_and_purges(fleet, edge, hostname, upper):
    path = fresh_prefix()
    fetch = fleet.fetch_through(fleet.nodes[edge], path, hostname)
    assert (fleet.sender(fetch), fetch.headers["Via"]) == (upper, "1.1 uptier")
    for node in fleet.nodes.values():
        assert not [name for name in node.get(hostname, path).headers if "Uptier" in name]
    assert len(fleet.origin.fetches_of(path)) == 1

    fleet.origin.revision += 1
    fleet.purge(hostname + path, "--zone", hostname.split(".")[0])
    for node in (fleet.nodes[edge], *fleet.nodes.values()):
        assert node.get(hostname, path).text.endswith(f" {fleet.origin.revision}")


def test_no_change_of_plan_loads_a_vcl(fleet):
    before = varnishadm(fleet.edge, "vcl.list").split()[-1], fleet.edge.events("reloaded")
    second = fleet.add_origin("second")
    fleet.serve("new.example", second.endpoint)
    fleet.cli("node", "add", "ORD", fleet.add_host().address, "--name", "ord-1")
    fleet.settle(fleet.edge, fleet.upper)
    assert fleet.fetcher(fleet.edge, hostname="new.example", origin=second) == "sin-1"

    fleet.cli("node", "remove", "ord-1")
    fleet.cli("pin", "new.example", "FRA")
    fleet.register("new.example", fleet.origin.endpoint)
    fleet.settle(fleet.edge)
    assert fleet.fetcher(fleet.edge, hostname="new.example") == "fra-1"
    assert before == (varnishadm(fleet.edge, "vcl.list").split()[-1], fleet.edge.events("reloaded"))


def test_connections_to_an_origin_are_kept_and_never_cross_sites(fleet):
    def connections(hostname):
        path = fresh_prefix()
        for number in range(6):
            fleet.edge.get(hostname, f"{path}{number}", {"Authorization": "skips the tiers"})
            time.sleep(0.02)  # The client has its reply just before the connection is free.
        return {fetch.headers["Connection-Id"] for fetch in fleet.origin.fetches_of(path)}

    shops, blogs = connections(SHOP), connections(BLOG)
    assert max(len(shops), len(blogs)) <= 2
    assert not shops & blogs


def test_a_write_on_a_kept_connection_is_sent_once(fleet):
    fleet.edge.get(SHOP, warm := fresh_prefix(), method="POST")
    assert fleet.edge.get(SHOP, path := fresh_prefix("drop"), method="POST").status == 503
    assert len(fleet.origin.fetches_of(warm)) == len(fleet.origin.fetches_of(path)) == 1


def test_a_site_that_is_left_to_the_operators_backend_is_still_purged(fleet):
    fetch = fleet.fetch_through(fleet.edge, path := fresh_prefix(), SECURE)
    assert fleet.sender(fetch) == "fra-1"
    assert not [name for name in fetch.headers if "Uptier" in name]
    fleet.purge(SECURE + path, "--zone", "secure")
    for _ in range(2):
        assert "Uptier-Stamp" not in fleet.edge.get(SECURE, path).headers
    assert len(fleet.origin.fetches_of(path)) == 2


def test_vcls_are_loaded_and_discarded_under_load_while_the_origin_moves(fleet):
    origins = [fleet.add_origin("moving") for _ in range(3)]
    fleet.serve("moving.example", origins[-1].endpoint)
    fleet.settle(fleet.edge, fleet.upper)
    nodes = [fleet.edge, fleet.upper]
    with under_load("moving.example", nodes, keep_alive=True) as load, ThreadPoolExecutor() as pool:
        slow = pool.submit(fleet.edge.get, SHOP, fresh_prefix("hang"))  # It outlives its VCL.
        for number, origin in enumerate(origins):
            fleet.register("moving.example", origin.endpoint)
            for node in nodes:
                (old,) = [
                    line.split()[-1]
                    for line in varnishadm(node, "vcl.list").splitlines()
                    if line.startswith("active")
                ]
                varnishadm(node, "vcl.load", f"own{number}", node.folder / "main.vcl")
                varnishadm(node, "vcl.use", f"own{number}")
                varnishadm(node, "vcl.discard", old)
            wait_for("the new origin", lambda origin=origin: origin.fetches_of(load.prefix))
    load.all_served()
    assert slow.result().status == 503
    assert len(varnishadm(fleet.edge, "backend.list").strip().splitlines()) < 10


def test_a_refused_table_makes_the_backend_sick_and_the_last_good_one_serves(fleet):
    state = fleet.edge.folder / "agent"
    fleet.edge.agent.kill()
    for name in ("table", "table.copy"):
        (state / "draft").write_text("nonsense")
        (state / "draft").rename(state / name)
    assert " sick " in varnishadm(fleet.edge, "backend.list", "uptier_node")
    assert fleet.fetcher(fleet.edge) == "sin-1"
    fleet.edge.agent.start()
    wait_for("the repair", lambda: " sick " not in varnishadm(fleet.edge, "backend.list"))


def test_a_node_changes_over_and_back_with_a_vmod_that_loads_and_keeps_its_objects(fleet):
    node, path = fleet.nodes["lhr-1"], fresh_prefix()
    vmod = node.folder / "vmods/libvmod_uptier.so"
    fleet.purge("--hostname", SHOP, "--zone", "shop")

    def stored_by():
        """The id of the fetch that stored the node's copy, which must be a hit."""
        return node.get(SHOP, path).headers.get_all("X-Varnish")[-1].split()[1]

    node.get(SHOP, path)
    first = stored_by()
    with under_load(SHOP, [node]) as load:
        vmod.write_text("not a library")
        wait_for("the warning", lambda: "refuses" in str(node.events("cache.doubted")))
        node.install_vmod()
        wait_for("the VMOD", lambda: has_vmod(node))
        assert stored_by() == first
        vmod.unlink()
        wait_for("rendered VCL", lambda: not has_vmod(node))
        assert stored_by() == first
    load.all_served()
