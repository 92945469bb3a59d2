"""Standby origins: by hand, by the witnesses, with a webhook, and in DNS."""

import base64
import hmac
import json
import socket
import subprocess

import pytest

from binary import run
from service import wait_for
from witnessed import SITE, Witnessed

RECORD = "direct.shop.example"
SECRET = base64.b64encode(b"a key for tests only, of 32 bytes").decode()


class Knot:
    """Debian's name server on loopback, as the primary for shop.example."""

    def __init__(self, folder):
        folder.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "shop.example.zone").write_text(
            "@ 3600 SOA ns admin 1 3600 600 86400 60\n@ 3600 NS ns\nns 3600 A 192.0.2.53\n"
            "direct 3600 A 192.0.2.7\ndirect 3600 AAAA 2001:db8::7\ndirect 3600 TXT kept\n"
            "alias 3600 CNAME direct\n"
        )
        (folder / "knot.conf").write_text(f"""server:
  listen: 127.0.0.1@{self.port}
  rundir: {folder}
control:
  listen: /tmp/uptier-knot-{self.port}
database:
  storage: {folder}
key:
  - id: uptier
    algorithm: hmac-sha256
    secret: {SECRET}
acl:
  - id: signed
    key: uptier
    action: update
zone:
  - domain: shop.example
    storage: {folder}
    acl: signed
""")
        self.process = subprocess.Popen(["/usr/sbin/knotd", "-c", folder / "knot.conf"])
        wait_for(lambda: self.records("A"))

    def records(self, kind):
        query = f"kdig @127.0.0.1 -p {self.port} +tcp +noall +answer {RECORD} {kind} 2>/dev/null"
        rows = map(str.split, subprocess.getoutput(query).splitlines())
        return [(int(row[1]), row[4]) for row in rows if row]


@pytest.fixture
def fleet(tmp_path):
    with Witnessed(tmp_path) as running:
        running.main, running.standby, running.hook = (running.server() for _ in range(3))
        yield running


def with_standby(fleet, *rest):
    fleet.register(fleet.main.endpoint, "--standby", fleet.standby.endpoint, "--scheme=http", *rest)


def enforced_with_webhook(fleet, *rest):
    fleet.configure({"failover.origins": "enforced"})
    with_standby(fleet, "--webhook", f"http://{fleet.hook.endpoint}/fence", *rest)
    fleet.start_fleet("FRA", "IAD", "ORD")


def calls(fleet):
    return [json.loads(body)["type"] for _, body in fleet.hook.posts]


def alerts(fleet):
    return " ".join(fleet.health()["alerts"])


def test_a_switch_waits_for_its_signed_webhook(fleet):
    enforced_with_webhook(fleet, "--auto-failback")
    fleet.hook.status = 500
    fleet.main.stop()
    wait_for(lambda: len(fleet.hook.posts) >= 2)
    assert "has not acknowledged: it answered with status 500" in alerts(fleet)
    assert fleet.site()["addresses"] == [fleet.main.address]

    key = base64.b64decode(fleet.site()["webhook_secret"].removeprefix("whsec_"))
    (headers, body), (again, _) = fleet.hook.posts[:2]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    mac = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert (headers["webhook-signature"], headers["webhook-id"]) == (
        f"v1,{mac}",
        again["webhook-id"],
    )
    assert json.loads(body)["data"]["to"] == [fleet.standby.endpoint]

    fleet.hook.status = 204
    wait_for(lambda: fleet.site()["addresses"] == [fleet.standby.address])
    wait_for(lambda: [event["enforced"] for event in fleet.events("origin.failover")] == [True])
    fleet.main.start()
    wait_for(lambda: fleet.site()["addresses"] == [fleet.main.address])
    assert calls(fleet)[-1] == "origin.failback"


def test_a_dns_record_follows_each_switch(fleet, tmp_path):
    knot, key = Knot(tmp_path / "knot"), tmp_path / "key"
    fleet.callback(knot.process.wait)
    fleet.callback(knot.process.terminate)
    with_standby(fleet)
    key.write_text(f"hmac-sha256:uptier:{SECRET[4:]}")
    record = {"hostname": SITE, "name": RECORD, "zone": "shop.example", "key_file": key}
    fleet.configure({"dns": [record | {"server": f"127.0.0.1:{knot.port}"}]})
    check = ("check", "--config", tmp_path / "uptier.toml", "--state", tmp_path / "state")
    assert f"{RECORD} has a TTL of 3600 s" in run(*check).stderr

    fleet.service.cli("failover", SITE)
    wait_for(lambda: f"{RECORD} is not updated" in alerts(fleet))
    assert knot.records("A") == [(3600, "192.0.2.7")]
    key.write_text(f"# hmac-sha256:uptier:{SECRET}\nkey:\n  - id: uptier\n")
    fleet.restart_service()
    wait_for(lambda: knot.records("A") == [(60, fleet.standby.address)])
    assert (knot.records("AAAA"), knot.records("TXT")) == ([], [(3600, '"kept"')])
    assert run(*check).stderr == ""
    fleet.service.cli("failback", SITE)
    wait_for(lambda: knot.records("A") == [(60, fleet.main.address)])

    record |= {"name": "alias.shop.example", "server": f"127.0.0.1:{knot.port}"}
    fleet.configure({"dns": [record]})
    assert "is a CNAME" in run(*check).stderr
    fleet.restart_service()
    fleet.service.cli("failover", SITE)
    wait_for(lambda: "is a CNAME" in alerts(fleet))
