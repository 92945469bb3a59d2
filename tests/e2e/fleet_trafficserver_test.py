"""Traffic Server's plugin, where the conformance suite, the purge tests and the lab stop."""

import http.client
import re
import signal
import ssl
import subprocess

import pytest

from fleet import SHOP, new_fleet
from lab import trafficserver_config
from lab.authority import Authority
from lab.hosts import wait_for
from lab.load import fresh_prefix
from lab.node import TIER_PORT

BLOG, MOVED, UNRULED = "blog.example", "moved.example", "unruled.example"
KEPT = "kept.example"


@pytest.fixture(scope="module")
def fleet():
    """Frankfurt and Singapore are in routing mode, and Hong Kong in sites mode."""
    with new_fleet() as fleet:
        fleet.serve(SHOP)
        fleet.edge = fleet.add("fra-1", "trafficserver", "routing", [SHOP, UNRULED])
        fleet.upper = fleet.add("sin-1", "trafficserver", "routing")
        fleet.fallback = fleet.add("hkg-1", "trafficserver")
        origin = f"http://{fleet.origin.endpoint}"
        rules = f"map http://own.example/ {origin}/\n"
        rules += "".join(f"map http://{name}/ http://127.0.0.1:9/v2/\n" for name in (BLOG, MOVED))
        for node in (fleet.edge, fleet.upper):
            trafficserver_config.append(node.runroot, "remap.config", rules)
        add_logging(fleet.edge)
        add_other_plugins(fleet)
        fleet.start_nodes()
        yield fleet


def add_logging(node):
    """The manual's format and filter, in place of Debian's log."""
    lines = trafficserver_config.snippet("trafficserver.md", "Logs", "yaml")
    (node.runroot / "etc/logging.yaml").write_text(lines)
    flushing = "CONFIG proxy.config.log.max_secs_per_buffer INT 1\n"
    trafficserver_config.append(node.runroot, "records.config", flushing)


def add_other_plugins(fleet):
    """A global cachekey in sites mode, and a rule whose plugin gives replies a lifetime."""
    modules = "/usr/lib/trafficserver/modules"
    append = trafficserver_config.append
    append(fleet.fallback.runroot, "plugin.config", f"{modules}/cachekey.so --sort-params=true\n")
    rewrite = 'cond %{READ_RESPONSE_HDR_HOOK}\nset-header Cache-Control "max-age=600"\n'
    append(fleet.upper.runroot, "lifetime.conf", rewrite)
    plugin = f"@plugin={modules}/header_rewrite.so @pparam=lifetime.conf"
    append(fleet.upper.runroot, "remap.config", f"map http://{KEPT}/ http://{KEPT}/ {plugin}\n")


def serve(fleet, hostname, *rest):
    fleet.serve(hostname, *rest)
    fleet.settle()


def test_each_reply_says_its_path_and_is_counted_and_logged_once(fleet):
    path = fresh_prefix()
    replies = [node.get(SHOP, path) for node in (fleet.edge, fleet.edge, fleet.fallback)]
    members = [
        [member.rpartition(";")[0] for member in reply.headers["Cache-Status"].split(", ")]
        for reply in replies
    ]
    assert members == [
        ["sin-1; fwd=miss", "fra-1; fwd=miss"],
        ["fra-1; hit"],
        ["sin-1; hit", "hkg-1; fwd=miss"],
    ]

    def counts():
        total = fleet.api("GET", f"/v1/traffic?hostname={SHOP}")
        return [total[name] for name in ("requests", "edge_hits", "tier_hits", "origin_fetches")]

    wait_for("the counts", lambda: counts()[0] >= 3 and counts()[3] >= 1)
    assert counts() == [3, 1, 1, 1]

    def logged():
        log = fleet.edge.runroot / "var/billing.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return [line.split()[-1] for line in lines if SHOP in line]

    wait_for("the log", lambda: len(logged()) >= 2)
    assert logged() == ["miss", "hit"]


def test_a_rule_applies_once_and_two_sites_with_one_target_stay_apart(fleet):
    other, path = fleet.add_origin("other"), fresh_prefix()
    fleet.serve(BLOG)
    serve(fleet, MOVED, other.endpoint)
    for _ in range(2):
        assert fleet.edge.get(BLOG, path).text == f"origin 127.0.0.1:9 /v2{path} 1"
        assert fleet.edge.get(MOVED, path).text == f"other 127.0.0.1:9 /v2{path} 1"
    assert [fleet.sender(fetch) for fetch in fleet.origin.fetches_of(f"/v2{path}")] == ["sin-1"]


def test_an_upper_tier_with_no_rule_is_passed_over(fleet):
    serve(fleet, UNRULED)
    assert fleet.fetcher(fleet.edge, hostname=UNRULED) == "hkg-1"


def test_a_hostname_that_is_not_registered_is_left_to_traffic_server(fleet):
    fetch = fleet.fetch_through(fleet.edge, hostname="own.example")
    assert (fleet.sender(fetch), fetch.headers["CDN-Loop"]) == ("fra-1", None)
    assert fleet.fallback.get("own.example", "/").status == 404
    assert fleet.fallback.get("sites.uptier", "/").status == 421


def test_the_agents_request_and_purge_are_for_this_machine_only(fleet):
    stranger = fleet.add_host()

    def ask(method, hostname):
        with stranger.entered():
            connection = http.client.HTTPConnection(fleet.fallback.listen)
            connection.request(method, "/", headers={"Host": hostname})
            return connection.getresponse().status

    assert [ask("GET", "agent.uptier"), ask("PURGE", SHOP)] == [404, 403]


def test_the_doctor_finds_that_a_peer_does_not_know_this_address(fleet):
    config = fleet.edge.folder / "unbound.toml"
    config.write_text(re.sub(r"tiers\.bind_address = .*", "", fleet.edge.config.read_text()))

    def doctor(host):
        command = host.command(fleet.uptier, "doctor", "--config", config, "--origin", SHOP)
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    assert "is let in by 2 peers" in doctor(fleet.edge.host)
    assert "does not take this node for a peer" in doctor(fleet.add_host())


def result_at(node, hostname, path):
    return node.get(hostname, path).headers["Cache-Status"].split(", ")[-1].split("; ")[1]


def test_sites_share_no_object_under_a_plugin_that_sets_the_key(fleet):
    path = fresh_prefix()
    for hostname in ("one.example", "two.example"):
        serve(fleet, hostname)
        assert [result_at(fleet.fallback, hostname, path) for _ in "12"] == ["fwd=miss", "hit"]


def test_a_lifetime_from_a_rules_plugin_counts_after_a_purge_too(fleet):
    serve(fleet, KEPT)
    path = "/status/200" + fresh_prefix()
    for _ in range(2):
        assert [result_at(fleet.upper, KEPT, path) for _ in "12"] == ["fwd=miss", "hit"]
        fleet.cli("purge", "--hostname", KEPT, "--zone", "kept")
        fleet.settle()


def test_origins_are_verified_and_each_gets_its_own_sni(fleet):
    names = ["a.tls.example", "b.tls.example"]
    good = fleet.add_origin(
        "good", fleet.authority.issue("o", f"DNS:{names[0]}", "DNS:back.example")
    )
    forged = fleet.add_origin("forged", Authority(fleet.folder / "other").issue("forged.example"))
    fleet.register(names[0], good.endpoint)
    fleet.register(names[1], good.endpoint, "--sni", "back.example")
    fleet.register("misnamed.example", good.endpoint)
    fleet.register("forged.example", forged.endpoint)
    fleet.settle()
    for hostname, sni in list(zip(names, [names[0], "back.example"], strict=True)) * 2:
        assert fleet.fetch_through(fleet.fallback, hostname=hostname, origin=good).sni == sni
    for hostname in ("misnamed.example", "forged.example"):
        assert fleet.fallback.get(hostname, "/secret").status == 502
    assert not good.fetches_of("/secret") + forged.fetches_of("/secret")


def test_the_tier_port_wants_an_enrolled_address_with_its_own_pops_certificate(fleet):
    def status(host, certificate):
        context = ssl.create_default_context(cafile=fleet.authority.certificate)
        context.check_hostname = False
        if certificate:
            context.load_cert_chain(certificate)
        with host.entered():
            address = fleet.upper.host.address
            connection = http.client.HTTPSConnection(address, TIER_PORT, context=context)
            try:
                connection.request("GET", "/", headers={"Host": SHOP, "Uptier-Site": SHOP})
                return connection.getresponse().status
            except OSError:
                return None

    edge, own = fleet.edge.host, fleet.authority.issue("FRA")
    assert status(edge, own) == 200
    assert status(edge, None) is None
    assert status(edge, Authority(fleet.folder / "rogue").issue("FRA")) is None
    assert status(edge, fleet.authority.issue("HKG")) == 502
    assert status(fleet.add_host(), own) == 502


def test_a_new_certificate_needs_no_restart_and_another_pops_is_passed_over(fleet):
    upper = fleet.upper
    config, process = upper.config.read_text(), upper.caches["trafficserver"].family()

    def configure(text):
        versions = (upper.folder / "agent/trafficserver").resolve
        before = versions()
        upper.config.write_text(text)
        upper.agent.signal(signal.SIGHUP)
        wait_for("the new files", lambda: versions() != before)
        upper.get("agent.uptier", "/")

    wrong = fleet.authority.issue("ORD")
    configure(re.sub(r"(tiers\.\w+ = )\S+SIN.pem\"", rf'\1"{wrong}"', config))
    # A restart closes the connections that the edge has kept.
    fleet.edge.kill_caches()
    fleet.edge.start_caches()
    fleet.edge.wait_until_serving()
    assert fleet.fetcher(fleet.edge) == "hkg-1"
    configure(config)
    wait_for("the primary", lambda: fleet.fetcher(fleet.edge) == "sin-1")
    assert upper.caches["trafficserver"].family() == process
