"""The agent's own work: installing, rolling back, keeping the plan, and probing."""

import re
import shutil
import signal
import socket

import pytest

from fleet import SHOP, new_fleet
from lab.hosts import wait_for


@pytest.fixture
def fleet():
    with new_fleet() as fleet:
        fleet.serve(SHOP)
        yield fleet


def started(fleet, cache="nginx", **settings):
    edge = fleet.add("fra-1", cache, **settings)
    fleet.add("sin-1", cache)
    fleet.add("hkg-1", cache)
    fleet.start_nodes()
    return edge


def reroute(fleet, edge, pop="HKG"):
    fleet.cli("pin", SHOP, pop)
    fleet.settle(edge)


def note(fleet):
    return fleet.reports()["fra-1"]["note"]


@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_nothing_is_reloaded_unless_the_files_change(fleet, cache):
    edge = started(fleet, cache)
    reloads = len(edge.events("reloaded"))
    fleet.cli("hint", "set", SHOP, "aws:us-east-1", "--zone", "shop")  # The pin outranks it.
    fleet.cli("pin", "192.0.2.1", "ORD")
    fleet.settle()
    edge.agent.signal(signal.SIGHUP)
    wait_for("SIGHUP", lambda: edge.events("config.read"))
    fleet.cli("replan")
    fleet.settle()
    assert len(edge.events("reloaded")) == reloads
    reroute(fleet, edge)
    assert len(edge.events("reloaded")) == reloads + 1


@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_render_prints_what_the_agent_installs(fleet, cache):
    edge = started(fleet, cache)
    installed = next((edge.folder / "agent" / cache).glob("[hu][tp]t*")).read_text()
    render = [edge.uptier, "render", "--config", edge.config]
    assert edge.host.run(*render) == installed

    fleet.cli("unpin", SHOP)
    fleet.settle()
    (fleet.folder / "origins.csv").write_text(fleet.cli("origin", "export"))
    (fleet.folder / "nodes.csv").write_text(fleet.cli("node", "list", "--format", "csv"))
    files = [w for n in ("pops", "origins", "nodes") for w in (f"--{n}", fleet.folder / f"{n}.csv")]
    assert edge.host.run(*render, *files) == edge.host.run(*render) != installed


@pytest.mark.parametrize(("cache", "file"), [("nginx", "nginx.conf"), ("varnish", "main.vcl")])
def test_a_configuration_that_fails_validation_is_rolled_back(fleet, cache, file):
    edge = started(fleet, cache)
    link, config = edge.folder / "agent" / cache, edge.folder / file
    before, good = link.readlink(), config.read_text()
    config.write_text(good + "nonsense;\n")
    fleet.cli("pin", SHOP, "HKG")
    wait_for("its report", lambda: re.search("rolled back.*nonsense", note(fleet)))
    wait_for("the old files", lambda: link.readlink() == before)
    assert fleet.fetcher(edge) == "sin-1"
    config.write_text(good)
    fleet.settle()
    assert (fleet.fetcher(edge), note(fleet)) == ("hkg-1", "")


def test_a_reload_that_fails_silently_is_noticed(fleet):
    edge = started(fleet, **{"reloads.confirm_timeout": "3s"})
    with edge.host.entered(), socket.create_server(("127.0.0.1", 9000)):
        edge.write_nginx_conf("server { listen 127.0.0.1:9000; }")
        fleet.cli("pin", SHOP, "HKG")
        wait_for("its report", lambda: re.search("rolled back.*did not take up", note(fleet)))
        assert fleet.fetcher(edge) == "sin-1"
    fleet.settle()
    assert fleet.fetcher(edge) == "hkg-1"


def test_it_says_when_its_files_are_not_included(fleet):
    edge = fleet.add("fra-1")
    config = edge.folder / "nginx.conf"
    good = config.read_text()
    config.write_text(re.sub("include .*", "", good))
    edge.caches["nginx"].start()
    edge.agent.start()
    wait_for("its report", lambda: "does not include" in note(fleet))
    config.write_text(good)
    fleet.settle()
    assert fleet.fetcher(edge) == "fra-1"


def test_old_vcls_are_discarded(fleet):
    edge = started(fleet, "varnish")
    for pop in ("HKG", "SIN") * 2:
        reroute(fleet, edge, pop)
    listing = edge.host.run("varnishadm", "-n", edge.folder / "varnish", "vcl.list")
    kept = [line.split() for line in listing.splitlines() if line and "discarded" not in line]
    assert [(words[0], words[-1][:4]) for words in kept] == [
        ("available", "boot"),
        ("active", "upti"),
    ]


def test_with_the_service_down_it_renders_from_the_saved_plan(fleet):
    edge = started(fleet)
    fleet.service.kill()
    edge.agent.kill()
    edge.kill_caches()
    shutil.rmtree(edge.folder / "agent/versions")
    edge.agent.start()
    wait_for("the files", (edge.folder / "agent/nginx/headers.conf").exists)
    edge.start_caches()
    edge.wait_until_serving()
    assert fleet.fetcher(edge) == "sin-1"


def test_a_damaged_plan_leaves_the_files_alone_until_the_service_answers(fleet):
    edge = started(fleet)
    fleet.service.kill()
    edge.agent.kill()
    saved = edge.folder / "agent/plan"
    saved.write_bytes(saved.read_bytes()[:-5])
    edge.agent.start()
    (warning,) = wait_for("a warning", lambda: edge.events("saved_plan.unusable"))
    assert "damaged" in warning["error"]
    assert fleet.fetcher(edge) == "sin-1"
    fleet.start_service()
    reroute(fleet, edge)
    assert fleet.fetcher(edge) == "hkg-1"


def test_a_service_that_lost_its_state_takes_no_site_offline(fleet):
    edge = started(fleet)
    fleet.service.kill()
    shutil.rmtree(fleet.folder / "state")
    fleet.start_service()
    wait_for("a warning", lambda: "new state" in str(edge.events("not_following")))
    assert fleet.fetcher(edge) == "sin-1"


def test_a_customer_who_toggles_a_hint_cannot_keep_it_reloading(fleet):
    edge = fleet.add("fra-1", **{"reloads.least_interval": "1h"})
    fleet.add("sin-1")
    fleet.add("hkg-1")
    fleet.cli("unpin", SHOP)
    fleet.start_nodes()
    files = (edge.folder / "agent/nginx").readlink()
    for region in ("aws:ap-southeast-1", "aws:ap-east-1") * 3:
        fleet.cli("hint", "set", SHOP, region, "--zone", "shop")
        fleet.settle(fleet.nodes["sin-1"])
    # The edge has to have heard of the hints, or it would pass by being slow.
    installed = (edge.folder / "agent" / files / "http.conf").read_text()
    render = [edge.uptier, "render", "--config", edge.config]
    wait_for("the edge's saved plan", lambda: edge.host.run(*render) != installed)
    assert (edge.folder / "agent/nginx").readlink() == files


def test_it_probes_origins_and_peers_and_times_first_bytes(fleet):
    fleet.reconfigure({"planning.interval": "1s"})
    secure = fleet.add_origin("secure", fleet.authority.issue("o", "DNS:blog.example"))
    fleet.register("blog.example", secure.endpoint, "--probe-path", "/ping")
    closed = fleet.add_host()
    fleet.register("closed.example", closed.address)
    for name in ("fra-1", "lhr-1"):
        fleet.add(name, "none", **{"probes.enabled": True}).agent.start()

    def losses(hostname):
        latencies = fleet.api("GET", f"/v1/explain?ip={hostname}")["standings"]
        return {latency["pop"]: latency["loss"] for latency in latencies}

    wait_for("round trips", lambda: losses(SHOP) == {"FRA": 0, "LHR": 0})
    wait_for("losses", lambda: losses("closed.example") == {"FRA": 1, "LHR": 1})
    assert not fleet.origin.fetches

    wait_for("two timed requests", lambda: len(secure.fetches) >= 2)
    first, second = secure.fetches[:2]
    assert first.path.startswith("/ping?")
    assert first.path != second.path
    assert (first.sni, first.headers["Host"]) == ("blog.example", "blog.example")
    listed = "/v1/zones/blog/origins"
    wait_for("its zone", lambda: secure.host.address in str(fleet.api("GET", listed)))
