"""Wildcard hostnames: who may register them, what they cover, and where their purges go."""

from binary import example
from service import Service
from tools import GRPCURL, needs
from watcher import logs_of, prefix_purge, url_purge

pytestmark = needs(GRPCURL)

WILDCARD = "*.shop.example"


def register(service, name, zone="shop", *flags, **options):
    return service.cli("origin", "set", name, "192.0.2.7", "--zone", zone, *flags, **options)


def answering(service, name):
    status, reply = service.request("GET", f"/v1/upstream?ip={name}")
    return reply["hostname"] if status == 200 else None


def test_the_most_specific_registration_answers(service):
    for name in ("*.Shop.Example.", "*.eu.shop.example", "www.eu.shop.example"):
        register(service, name)
    assert answering(service, "a.shop.example") == WILDCARD
    assert answering(service, "a.b.c.shop.example") == WILDCARD
    assert answering(service, "eu.shop.example") == WILDCARD
    assert answering(service, "a.eu.shop.example") == "*.eu.shop.example"
    assert answering(service, "www.eu.shop.example") == "www.eu.shop.example"
    assert answering(service, "shop.example") is None
    assert answering(service, "a.myshop.example") is None
    assert WILDCARD in service.cli("explain", "a.shop.example").stdout
    assert service.request("GET", "/v1/upstream?ip=a.shop.example&zone=blog")[0] == 400


def test_a_wildcard_goes_wherever_a_hostname_does(tmp_path):
    with Service(tmp_path / "state", *example()) as service:
        register(service, WILDCARD)
        service.cli("hint", "set", WILDCARD, "aws:ap-southeast-1", "--zone", "shop")
        assert service.tiers("a.shop.example") == "hint SIN HKG"
        service.cli("hint", "set", "a.shop.example", "aws:us-east-1", "--zone", "shop", status=1)
        service.cli("pin", WILDCARD, "FRA", "LHR")
    with Service(tmp_path / "state", *example()) as service:
        assert service.tiers("a.shop.example") == "pin FRA LHR"
        (site,) = service.snapshot(pop="SYD", sites=True)["sites"]
        assert site["hostname"] == site["host_header"] == site["sni"] == WILDCARD
        exported = service.cli("origin", "export").stdout
        service.ok("DELETE", "/v1/zones/shop/origins/%2A.shop.example")
        assert answering(service, "a.shop.example") is None
        service.cli("origin", "import", "-", stdin=exported)
        assert service.cli("origin", "export").stdout == exported


def test_probes_send_a_real_name(service):
    service.cli("node", "add", "FRA", "198.51.100.1", "--name", "fra")
    register(service, WILDCARD, "shop", "--probe-path", "/p")
    (target,) = service.ok("GET", "/v1/nodes/fra/assignment")["targets"]
    (request,) = target["requests"]
    assert request["host_header"] == request["sni"] == "www.shop.example"


def test_a_bad_wildcard_names_its_cause(service):
    for name, flags, cause in [
        ("*.example", (), "at least two labels"),
        ("*", (), "whole first label"),
        ("a*.shop.example", (), "whole first label"),
        ("*.*.shop.example", (), "whole first label"),
        (WILDCARD, ("--host-header", "*.back.example"), "host_header"),
        ("www.shop.example", ("--sni", WILDCARD), "sni"),
    ]:
        assert cause in register(service, name, "shop", *flags, status=1).stderr


def test_no_zone_takes_a_name_under_anothers_wildcard(service):
    register(service, WILDCARD)
    register(service, "a.b.news.example", "news")
    token = service.new_token("--zone", "blog")
    for name, cause in [
        ("a.b.shop.example", "is under a wildcard of another zone"),
        ("*.eu.shop.example", "is under a wildcard of another zone"),
        (WILDCARD, "belongs to another zone"),
        ("*.news.example", "covers a hostname of another zone"),
    ]:
        assert cause in register(service, name, "blog", token=token, status=1).stderr
    assert "zone shop" in register(service, "a.shop.example", "blog", status=1).stderr
    for name in ("shop.example", "*.myshop.example", "*.a.b.news.example"):
        register(service, name, "blog", token=token)

    both = [("a", "*.x.example"), ("b", "b.x.example")]
    origins = [{"zone": z, "hostname": h, "members": [{"name": "192.0.2.7"}]} for z, h in both]
    assert service.ok("POST", "/v1/registrations", {"origins": origins})["succeeded"] == 1


def test_the_origins_file_keeps_to_that_too(tmp_path):
    file = tmp_path / "origins.csv"

    def write(*rows):
        file.write_text("zone,hostname,origin\n" + "".join(f"{row},192.0.2.7\n" for row in rows))

    def zones(service):
        results = service.ok("GET", "/v1/registrations")["results"]
        return {r["registration"]["hostname"]: r["registration"]["zone"] for r in results}

    write(f"shop,{WILDCARD}", "shop,a.shop.example")
    with Service(tmp_path / "state", *example(), "--origins", file) as service:
        write(f"shop,{WILDCARD}", "blog,a.shop.example")
        assert f":3: a.shop.example is under {WILDCARD}" in service.reload("reload.failed")["error"]

        register(service, "*.news.example", "news")
        write(f"blog,{WILDCARD}", "blog,a.shop.example", "blog,a.news.example")
        service.reload()
        moved = {WILDCARD: "blog", "a.shop.example": "blog"}
        assert zones(service) == moved | {"*.news.example": "news"}
        assert "zone news" in service.events("origin.not_registered")[0]["error"]
        service.cli("origin", "delete", "*.news.example")
        service.reload()
        assert zones(service) == moved | {"a.news.example": "blog"}


def test_purges_under_a_wildcard_go_into_its_log(service):
    register(service, WILDCARD)
    register(service, "own.shop.example")
    purge = ("purge", "--zone", "shop")
    service.cli(*purge, "a.shop.example/1", "own.shop.example/2", "--prefix", "b.shop.example/3")
    service.cli(*purge, "--hostname", "c.shop.example")
    assert logs_of(service)["own.shop.example"].purges() == [url_purge("own.shop.example/2")]
    service.cli("origin", "delete", "own.shop.example")
    assert logs_of(service)[WILDCARD].purges() == [
        url_purge("a.shop.example/1"),
        prefix_purge("b.shop.example/3"),
        prefix_purge("c.shop.example/"),
        prefix_purge("own.shop.example/"),
    ]
    assert (
        "not registered" in service.cli(*purge, "--hostname", "*.a.shop.example", status=1).stderr
    )
    assert "one hostname" in service.cli(*purge, f"{WILDCARD}/a", status=1).stderr
    service.cli(*purge, "--hostname", WILDCARD)
    assert logs_of(service)[WILDCARD].purges() == []


def test_a_name_that_leaves_a_wildcard_starts_with_an_empty_cache(service):
    register(service, "a.shop.example")
    register(service, WILDCARD)
    assert logs_of(service)[WILDCARD].log_generation > 0
    service.cli("origin", "delete", "a.shop.example")
    service.cli("purge", "a.shop.example/old", "--zone", "shop")
    purged = logs_of(service)[WILDCARD].serial
    register(service, "a.shop.example")
    assert logs_of(service)["a.shop.example"].log_generation > purged

    service.cli("origin", "delete", WILDCARD)
    register(service, "b.shop.example", "blog")
    assert logs_of(service)["b.shop.example"].log_generation > purged
