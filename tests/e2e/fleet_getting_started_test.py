"""The commands of docs/getting-started.md, from the packages, on machines of their own."""

import contextlib
import json
import re
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from binary import UPTIER
from lab import network
from lab.authority import Authority
from lab.hosts import wait_for
from lab.origin import Origin
from machine import Machine

PAGE = Path("docs/getting-started.md").read_text()
SITE = "www.shop.example"


def commands_under(heading):
    return re.search(rf"## {heading}\n.*?```sh\n(.*?)```", PAGE, re.S)[1].splitlines()


def address_of(machine):
    return re.search(rf"\| {machine}[^|]*\| ([\d.]+) ", PAGE)[1]


def pack(dist):
    """What scripts/package does after its build."""
    dist.mkdir()
    subprocess.run(["packaging/build_deb.sh", UPTIER, dist], check=True)
    for name in ("nginx/ngx_http_uptier_module.so", "trafficserver/uptier.so"):
        module = UPTIER.parent.parent / "edge" / name
        subprocess.run(["packaging/build_module_deb.sh", module, "0.1.0", dist], check=True)


@pytest.fixture(scope="module")
def cdn():
    if reason := network.unavailable():
        pytest.skip(f"no network namespaces: {reason}")
    if not Path("web/node_modules/preact").exists():
        pytest.skip("the dashboard's libraries are not installed")
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")))
        folder.chmod(0o755)
        pack(folder / "dist")
        public = Authority(folder / "public")
        (folder / f"{SITE}.pem").write_text(public.issue(SITE, f"DNS:{SITE}").read_text())
        wires = network.Network(folder, cleanup)
        router = wires.add_host("router", "198.18.0.1")
        origin = Origin("origin", wires.attach("origin", address_of("The origin"), router), 80)
        cleanup.callback(origin.stop)
        rows = {"service": "The service", "fra": "The node in Fra", "sin": "The node in Sin"}
        service, fra, sin = (
            Machine(wires.attach(name, address_of(row), router), folder / name, cleanup)
            for name, row in rows.items()
        )

        printed = [service.run(line) for line in commands_under("On the service's machine")]
        joins = re.findall(r"^sudo uptier join .*", printed[-1], re.M)
        install, join = commands_under("On each node")
        for node, invited in zip((fra, sin), joins, strict=True):
            node.run("sudo nginx")  # Installing it would have started it.
            node.run(install)
            assert invited.startswith(join.split("INVITATION")[0])
            node.run(invited + join.split("INVITATION")[1])
        (curl,) = commands_under("From anywhere")
        curl += f" --cacert {public.certificate}"
        wait_for("nginx", lambda: "Uptier-Cache" in service.run(curl + " -I", None).title())
        spare = Machine(wires.attach("spare", "192.0.2.11", router), folder / "spare", cleanup)
        yield SimpleNamespace(
            service=service, fra=fra, sin=sin, spare=spare, origin=origin, curl=curl, joins=joins
        )


def get(cdn, path):
    return cdn.service.run(cdn.curl.replace(f"{SITE}/", SITE + path))


def passes_through_singapore(cdn, path):
    assert f"origin {SITE} {path}" in get(cdn, path)
    return [fetch.source for fetch in cdn.origin.fetches_of(path)] == [cdn.sin.host.address]


def expiry(node):
    return node.run("sudo openssl x509 -enddate -noout -in /var/lib/uptier-agent/node.pem")


def test_the_page_has_ten_commands():
    once = ["In a checkout", "On the service's machine", "From anywhere"]
    assert sum(len(commands_under(h)) for h in once + 2 * ["On each node"]) <= 10


def test_clients_get_https_and_hits(cdn):
    get(cdn, "/")
    assert "uptier-cache: HIT" in get(cdn, "/")


def test_the_commands_to_look_around_with_work(cdn):
    wait_for(
        "the agents' reports", lambda: "has no fault" in cdn.service.run("uptier doctor", None)
    )
    for command in re.findall(r"^\| `(uptier .*?)` \|", PAGE, re.M):
        cdn.service.run(command)
    cdn.fra.run("sudo uptier doctor")
    listed = json.loads(cdn.service.run("uptier node list --format json"))["nodes"]
    assert [(n["node"], n["has_module"]) for n in listed] == [("fra-1", True), ("sin-1", True)]


def test_the_nodes_trust_each_other(cdn):
    cdn.service.run(f"uptier pin {SITE} SIN")
    cdn.service.run(f"uptier purge {SITE}/ --zone shop --wait 30s")
    assert passes_through_singapore(cdn, "/tiered")


def test_an_invitation_works_once(cdn):
    assert "used or withdrawn" in cdn.sin.run(cdn.joins[1], status=1)


def test_a_certificate_renews_itself_and_nginx_serves_the_new_one(cdn):
    lifetime = "'s/^\\[tls]/&\\nnode_lifetime = \"{}\"/; /^node_lifetime/d' /etc/uptier/uptier.toml"
    cdn.service.run(f"sudo sed -i {lifetime.format('24s')} && systemctl reload uptier")
    invite = wait_for(
        "the service",
        lambda: re.search("sudo uptier.*", cdn.service.run("uptier node invite SIN", None)),
    )
    assert "as sin-1" in cdn.sin.run(invite[0])
    brief = expiry(cdn.sin)
    cdn.service.run(f"sudo sed -i {lifetime.format('30d')} && systemctl reload uptier")
    wait_for("a renewal", lambda: expiry(cdn.sin) != brief)

    served = "openssl s_client -connect {}:7443 2>&1 | openssl x509 -enddate -noout"
    served = served.format(cdn.sin.host.address)
    wait_for("a reload", lambda: cdn.fra.run(served, None) == expiry(cdn.sin))
    cdn.service.run(f"uptier purge {SITE}/ --zone shop --wait 60s")
    assert passes_through_singapore(cdn, "/renewed")


def test_traffic_server_joins_from_its_package_and_the_doctor_knows_it(cdn):
    node = cdn.spare
    install, join = commands_under("On Traffic Server")
    invited = re.search("sudo uptier.*", cdn.service.run("uptier node invite FRA"))[0]
    join = invited + join.split("INVITATION")[1]
    node.run(install)
    assert "Traffic Server runs the plugin" in node.run(join)

    wait_for("its peers", lambda: "has no fault" in node.run("sudo uptier doctor", None))
    reply = node.run(f"curl -si -H 'Host: {SITE}' http://127.0.0.1:8080/from-traffic-server")
    assert re.search(r"(?i)cache-status: sin-1; fwd.*, fra-2; fwd", reply), reply
    assert f"origin {SITE} /from-traffic-server" in reply

    node.run("sudo mv /etc/trafficserver/records.config{.orig,} && systemctl restart trafficserver")
    remedy = "Add that port in records.config"
    wait_for("the fault", lambda: remedy in node.run("sudo uptier doctor", None))
    assert "Take uptier.so out of" in node.run("sudo dpkg --remove trafficserver-plugin-uptier")
    assert "install the package trafficserver-plugin-uptier" in node.run(join, status=1)


def test_a_removed_node_is_refused(cdn):
    state = "/var/lib/uptier-agent"
    explain = f"sudo uptier explain {SITE} --server {cdn.service.host.address}:7400"
    explain += f" --ca-file {state}/service-ca.pem --cert {state}/node.pem --key {state}/node.pem"
    cdn.fra.run(explain)
    cdn.service.run("uptier node remove fra-1")
    assert "revoked" in cdn.fra.run(explain, status=1)
