"""Contours: their routes, their own service, and moving a node."""

import pytest

from binary import origin_in, plan, run
from lab.settings import to_toml
from service import ADMIN_TOKEN, wait_for
from watcher import logs_of, prefix_purge, tag_purge, url_purge
from witnessed import POPS, SITE, Witnessed

WITH_ISLE = POPS.replace("asn", "asn,contour") + "AKL,-37,175,64505,isle\nWLG,-41,175,64506,isle\n"
ORIGINS = f"""zone,hostname,origin,contour
shop,{SITE},192.0.2.7,
shop,{SITE},192.0.2.8,Isle
blog,www.blog.example,192.0.2.9,
"""


@pytest.fixture
def main(tmp_path):
    with Witnessed(tmp_path / "main", WITH_ISLE) as running:
        running.service.cli("origin", "import", "-", stdin=ORIGINS)
        yield running


@pytest.fixture
def own(main, tmp_path):
    contour = {"name": "isle", "follow": f"http://{main.service.http}", "interval": "100ms"}
    contour["token_file"] = main.credentials("--contour", "isle")["token_file"]
    with Witnessed(tmp_path / "own", WITH_ISLE, contour=contour) as running:
        wait_for(lambda: len(sites(running, "AKL")) == 2)
        yield running


def sites(fleet, pop):
    snapshot = fleet.service.snapshot(pop=pop, sites=True)
    return {site["hostname"]: site for site in snapshot["sites"]}


def dependencies(fleet):
    files = ("--config", fleet.folder / "uptier.toml", "--state", fleet.folder / "state")
    return run("check", *files, "--contour", "isle").stdout


def test_a_plan_from_each_side(tmp_path):
    (tmp_path / "pops.csv").write_text(WITH_ISLE)
    trips = {"AKL": 2, "WLG": 9, "SIN": 120, "ORD": 170}
    rows = "".join(f"{pop},192.0.2.7,{ms}\n" for pop, ms in trips.items())
    (tmp_path / "probes.csv").write_text("pop,target,rtt_ms\n" + rows)
    files = ("--pops", tmp_path / "pops.csv", "--probes", tmp_path / "probes.csv")
    for edge, pops in (("FRA", {"FRA", "IAD", "ORD", "SIN"}), ("WLG", {"AKL", "WLG"})):
        listing = plan(*files, "--from", edge)
        assert origin_in(listing, "192.0.2.7")["primary"] == ("SIN" if edge == "FRA" else "AKL")
        assert {hop for region in listing["regions"] for hop in region["route"]} <= pops | {
            "origin"
        }
    alone = origin_in(plan(*files, "--from", "WLG", "--down", "AKL"), "192.0.2.7")
    assert (alone["primary"], alone["fallback"]) == ("WLG", "")
    assert "contour isle" in run("explain", "192.0.2.7", *files, "--from", "WLG").stdout


def test_each_purge_reaches_a_contours_service_once_under_a_serial_of_its_own(main, own):
    def purge(fleet, *args):
        fleet.service.cli("purge", *args, "--zone", "shop")

    def once_there_are(count, hostname=SITE):
        wait_for(lambda: len(logs_of(own.service)[hostname].purges()) >= count)
        return logs_of(own.service)[hostname]

    own.service.pause()
    purge(main, f"{SITE}/a")
    purge(main, f"{SITE}/a", "--soft")
    own.service.resume()
    site = once_there_are(2)
    assert min(site.entries) > logs_of(main.service)[SITE].serial
    assert (site.generation, list(site.urls)) == (0, ["/a"])

    purge(own, "--tag", "inside")
    own.service.stop()
    purge(main, "--prefix", f"{SITE}/b")
    own.restart_service()
    assert once_there_are(4).purges() == [
        url_purge(f"{SITE}/a"),
        url_purge(f"{SITE}/a", soft=True),
        tag_purge("inside"),
        prefix_purge(f"{SITE}/b"),
    ]
    purge(main, "--hostname", SITE)
    wait_for(lambda: logs_of(own.service)[SITE].log_generation > 0)

    main.service.cli("origin", "set", "*.shop.example", "192.0.2.7", "--zone", "shop")
    wait_for(lambda: "*.shop.example" in logs_of(own.service))
    purge(main, "a.shop.example/c")
    assert once_there_are(1, "*.shop.example").purges() == [url_purge("a.shop.example/c")]


def test_check_lists_what_depends_on_the_outside(main, own):
    main.write_config({"fetch.enabled": True})
    listed = dependencies(main)
    for part in ("service: this one is not", "feed aws:", "www.blog.example: it has no copy"):
        assert part in listed
    assert SITE not in listed

    feeds = [{"name": "aws", "urls": ["https://mirror.example/aws.json"]}]
    own.write_config({"fetch.enabled": True, "feed": feeds})
    assert "feed aws:" in dependencies(own)
    own.settings["contour"]["hosts_inside"] = ["mirror.example"]
    own.write_config({})
    assert [line.split(":")[0] for line in dependencies(own).splitlines()[1:]] == [
        "  service",
        "  origin www.blog.example",
    ]


def test_a_node_moves_to_another_contour_and_service_while_it_runs(main, own):
    main.enrol("FRA")
    alternative = {"name": "isle", "pop": "AKL"} | own.credentials("--pop", "AKL")
    mistaken = alternative | {"name": "mistaken", "pop": "WLG"}
    quiet = {"probes": {"enabled": False}, "alternative": [alternative | {"name": "old"}]}
    agent = main.agent("FRA", "--pop", pop="FRA", node="fra", **quiet)
    wait_for(lambda: agent.events("following"))
    main.service.kill()
    (lost,) = wait_for(lambda: agent.events("service.lost"))
    assert f"`uptier move old` for {own.service.grpc}" in lost["error"]

    # The agent has not read these.
    settings = agent.config.read_text().split("alternative =")[0]
    agent.config.write_text(settings + to_toml({"alternative": [alternative, mistaken]}))

    move = ("move", "isle", "--config", agent.config)
    assert "enrol it there in AKL" in run(*move, status=1).stderr
    assert "no alternative" in run("move", "moon", *move[2:], status=1).stderr
    as_operator = {"UPTIER_TOKEN": ADMIN_TOKEN}
    assert "not for WLG" in run("move", "mistaken", *move[2:], status=1, env=as_operator).stderr
    run(*move, env=as_operator)

    def applied():
        (node,) = own.service.ok("GET", "/v1/nodes")["nodes"]
        return node["pop"] == "AKL" and int(node["applied_version"])

    wait_for(applied)
    assert len(agent.events("started")) == 1
    main.restart_service()
    run("move", "default", *move[2:])
    wait_for(lambda: agent.events("following")[-1]["service"] == main.service.grpc)
