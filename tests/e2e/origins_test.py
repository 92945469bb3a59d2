"""Named origins: registering them, following their DNS names, and choosing for them."""

import csv
import json
import random
import signal
import subprocess

import pytest

from binary import ANYCAST_IP, error_of, example, plan, run
from service import Service, wait_for

SHOP = "www.shop.example"
HEADER = "zone,hostname,origin,weight,bucket_region\n"
S3 = "assets.s3.ap-southeast-1.amazonaws.com"


class NameServer:
    """dnsmasq on loopback. It knows only what it is told, and asks nobody else."""

    def __init__(self, folder):
        self.hosts, self.address = folder / "hosts", f"127.53.{random.randrange(256)}.1"
        self.hosts.write_text("")
        options = [
            "--no-daemon",
            "--conf-file=/dev/null",
            "--no-resolv",
            "--no-hosts",
            "--local=/#/",
        ]
        options += [f"--addn-hosts={self.hosts}", f"--listen-address={self.address}"]
        options += ["--bind-interfaces", "--port=5353"]
        self.process = subprocess.Popen(
            ["/usr/sbin/dnsmasq", *options], stderr=subprocess.PIPE, text=True
        )
        self.endpoint = f"{self.address}:5353"
        self.wait_until_read()

    def wait_until_read(self):
        assert any(f"read {self.hosts}" in line for line in self.process.stderr)

    def serve(self, *records):
        self.hosts.write_text("".join(f"{record}\n" for record in records))
        self.process.send_signal(signal.SIGHUP)
        self.wait_until_read()


@pytest.fixture
def dns(tmp_path):
    server = NameServer(tmp_path)
    yield server
    server.process.kill()
    server.process.communicate()


@pytest.fixture
def start(tmp_path, dns):
    def start(*flags, settings=""):
        config = tmp_path / "uptier.toml"
        config.write_text(
            f'origins.resolvers = "{dns.endpoint}"\norigins.least_ttl = "50ms"\n{settings}'
        )
        return Service(tmp_path / "state", "--config", config, *example(), *flags)

    return start


@pytest.fixture
def service(start):
    with start() as running:
        yield running


def path(hostname=SHOP, zone="shop"):
    return f"/v1/zones/{zone}/origins/{hostname}"


def at(*names, **fields):
    return {"members": [{"name": name} for name in names]} | fields


def addresses(service, hostname=SHOP):
    return service.ok("GET", path(hostname))["result"]["addresses"]


def test_a_customer_registers_reads_and_deletes_an_origin(service):
    token = service.new_token("--zone", "shop")
    result = service.ok("PUT", path("WWW.Shop.Example."), at("192.0.2.7"), token=token)["result"]
    registration = result["registration"]
    assert (registration["hostname"], registration["sni"]) == (SHOP, SHOP)
    assert registration["members"] == [
        {"name": "192.0.2.7", "port": 443, "weight": 1, "standby": False, "contour": ""}
    ]
    assert service.tiers(SHOP) == service.tiers("192.0.2.7") == "probe LHR FRA"
    assert SHOP in service.cli("hint", "origins", "--zone", "shop", token=token).stdout
    assert (
        service.rpc("GetOrigin", hostname=SHOP, token=token)["result"]["origin"]["hostname"] == SHOP
    )

    service.cli("origin", "delete", SHOP, token=token)
    assert service.request("GET", path())[0] == 404
    assert service.request("GET", f"/v1/upstream?ip={SHOP}")[0] == 400
    assert "origin.delete" in service.cli("history", "audit").stdout


def test_a_hint_and_the_last_good_addresses_outlive_dns_and_a_restart(start, dns):
    dns.serve("192.0.2.101 back.example")
    with start() as service:
        service.cli("origin", "set", SHOP, "back.example:8443", "--zone", "shop")
        service.cli("hint", "set", SHOP, "aws:ap-southeast-1", "--zone", "shop")
        dns.serve(f"{ANYCAST_IP} back.example")
        wait_for(lambda: addresses(service) == [ANYCAST_IP])
        for records, cause in [(["192.168.0.1 back.example"], "private"), ([], "does not resolve")]:
            dns.serve(*records)
            wait_for(lambda cause=cause: cause in service.cli("origin", "get", SHOP).stderr)
    with start() as service:
        assert addresses(service) == [ANYCAST_IP]
        assert service.tiers(SHOP) == "hint SIN HKG"
        assert f"shop,{SHOP},aws,ap-southeast-1" in service.cli("hint", "export").stdout
        assert "uptier_unresolved_origins 1" in service.ok("GET", "/metrics")


def test_pools_and_buckets_from_a_file(tmp_path, dns):
    dns.serve(f"192.0.2.7 {S3}", f"{ANYCAST_IP} acct.r2.cloudflarestorage.com")
    file = tmp_path / "origins.csv"
    file.write_text(
        HEADER + f"a,s3.example,{S3}\n"
        "a,r2.example,acct.r2.cloudflarestorage.com,,aws:us-east-1\n"
        "a,undeclared.example,acct.r2.cloudflarestorage.com\n"
        "a,pool.example,192.0.2.7,1\na,pool.example,198.18.0.10,9\n"
        "a,private.example,10.0.0.1\n"
    )
    flags = [*example(), "--origins", file, "--resolver", dns.endpoint]
    named = {o["hostname"]: o for o in plan(*flags)["origins"] if "hostname" in o}
    assert {name: (o["basis"], o["primary"]) for name, o in named.items()} == {
        "s3.example": ("bucket", "SIN"),
        "r2.example": ("bucket", "IAD2"),
        "undeclared.example": ("spread", ""),
        "pool.example": ("pool", "IAD2"),
        "private.example": ("spread", ""),
    }
    assert "bucket_region" in named["undeclared.example"]["warnings"][0]
    assert "with 90% of the weight" in run("explain", "pool.example", *flags).stdout


def test_the_file_and_the_api_do_not_undo_each_other(start, tmp_path):
    file = tmp_path / "origins.csv"
    file.write_text(HEADER + f"shop,{SHOP},192.0.2.7\nshop,gone.example,192.0.2.7\n")
    with start("--origins", file) as service:
        service.ok("PUT", path(), at("192.0.2.8"))
        file.write_text(HEADER + f"shop,{SHOP},192.0.2.7\nshop,new.example,10.0.0.1\n")
        assert (
            "origins.csv:3: new.example: 10.0.0.1 is a private"
            in service.reload("reload.failed")["error"]
        )
        file.write_text(file.read_text().replace("10.0.0.1", "192.0.2.9"))
        service.reload()
        listed = json.loads(service.cli("origin", "list", "--format", "json").stdout)["results"]
        assert {r["origin"]["hostname"]: r["addresses"] for r in listed} == {
            SHOP: ["192.0.2.8"],
            "new.example": ["192.0.2.9"],
        }


def test_export_and_import_round_trip(service):
    options = ["--sni", "tls.example", "--bypass", "/a,b", "--bypass", "/c", "--probe-path", "/p"]
    service.cli(
        "origin", "set", SHOP, "192.0.2.7:8443=3", "2001:db8::7", "--zone", "shop", *options
    )
    exported = service.cli("origin", "export").stdout
    service.cli("origin", "delete", SHOP)
    refused = service.cli(
        "origin", "import", "-", stdin=exported + "shop,b.example,10.0.0.1,,,,,,,,\n", status=1
    )
    assert refused.stdout == "Imported 1 origin.\n"
    assert "b.example: 10.0.0.1 is a private" in refused.stderr
    assert service.cli("origin", "export").stdout == exported


def test_purges_raise_the_generation_and_a_reused_hostname_starts_clean(service):
    def site():
        (found,) = service.snapshot(pop="FRA", sites=True, skip_addresses=True)["sites"]
        return int(found["generation"]), [url["path"] for url in found["purged_urls"]]

    service.ok("PUT", path(), at("192.0.2.7"))
    assert site() == (0, [])
    assert (
        "%20"
        in service.cli("purge", f"{SHOP}/ok", f"{SHOP}/a b", "--zone", "shop", status=1).stderr
    )
    assert "no patterns" in service.cli("purge", f"{SHOP}/*", "--zone", "shop", status=1).stderr
    assert "needs either" in service.cli("purge", "--zone", "shop", status=1).stderr
    service.cli("purge", f"https://{SHOP}/a?b=1#c", "--zone", "shop")
    assert site() == (0, ["/a"])
    service.ok("DELETE", path())
    service.ok("PUT", path(zone="blog"), at("192.0.2.8"))
    assert site()[0] > 0
    assert all(origin["hostname"] == "" for origin in service.snapshot(pop="FRA")["origins"])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (
            "a,x.example,192.0.2.1\nb,X.example,192.0.2.2",
            ":3: x.example belongs to zone a on line 2",
        ),
    ],
)
def test_a_bad_origins_file(tmp_path, rows, cause):
    (tmp_path / "o.csv").write_text(HEADER + rows + "\n")
    assert cause in error_of("plan", *example(), "--origins", tmp_path / "o.csv")


def test_the_list_has_schemes_and_ports_and_gives_each_warning_once(service):
    rows = "".join(f"shop,{n}.shop.example,192.0.2.200,,\n" for n in range(200))
    service.cli("origin", "import", "-", stdin=HEADER + rows)
    pool = ["192.0.2.201:80", "192.0.2.202:8080", "--standby", "192.0.2.203:81"]
    service.cli("origin", "set", SHOP, *pool, "--zone", "shop")
    for pop in ("FRA", "GRU", "IAD", "LHR", "NRT", "ORD", "SIN", "SJC"):
        service.ok("PUT", f"/v1/drains/{pop}")

    listed = service.cli("origin", "list", "--format", "csv")
    first, *_, last = csv.DictReader(listed.stdout.splitlines())
    assert (first["scheme"], first["ports"]) == ("https", "443")
    assert (last["scheme"], last["ports"]) == ("http", "80 8080")
    (warning,) = listed.stderr.splitlines()
    assert "0.shop.example, 1.shop.example, 10.shop.example and 198 others: No PoP can" in warning
