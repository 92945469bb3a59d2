"""`uptier doctor` and the runbooks, on real nginx. tests/doctor has each check's own cases."""

import contextlib
import json
import re
import shlex
import signal
import subprocess
import time

import pytest

from binary import error_of
from fleet import new_fleet
from lab import cache_configs
from lab.hosts import wait_for
from lab.node import CLIENT_PORT, TIER_PORT

SHOP, SECURE = HOSTNAMES = ["www.shop.example", "secure.example"]


@pytest.fixture(scope="module")
def fleet():
    with new_fleet(**{"failover.interval": "2s", "failover.admission": False}) as fleet:
        fleet.secure = fleet.add_origin("secure", fleet.authority.issue(SECURE, f"DNS:{SECURE}"))
        fleet.cli("origin", "set", SHOP, fleet.origin.endpoint, "--zone", "shop")
        fleet.cli("pin", SHOP, "SIN", "HKG")
        fleet.serve(SECURE, fleet.secure.endpoint, "--upper-tiers-only")
        settings = {"checks.enabled": True, "probes.enabled": True}
        for name in ("fra-1", "sin-1", "hkg-1"):
            fleet.add(name, "nginx", "routing", HOSTNAMES, module=name != "hkg-1", **settings)
        fleet.start_nodes()
        fleet.edge = fleet.nodes["fra-1"]
        yield fleet


def doctor(fleet, node=None):
    """The findings of a node or of the fleet, as "SEVERITY CHECK SUBJECT: TEXT REMEDY"."""
    flags = ["--config", node.config] if node else fleet.client_flags()
    command = (node or fleet).host.command(fleet.uptier, "doctor", "--format", "json", *flags)
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    report = json.loads(result.stdout)
    assert result.returncode == (1 if report["faults"] else 0), result.stderr
    line = "{severity} {check} {subject}: {text} {remedy}"
    return [line.format(**finding) for finding in report["findings"]]


def having(start, findings):
    return "\n".join(line for line in findings if line.startswith(start))


def test_a_sound_fleet_has_no_fault_and_says_when_probes_have_arrived(fleet):
    def has_probes():
        fleet.cli("replan")
        return having("ok probes", doctor(fleet, fleet.nodes["sin-1"]))

    assert "too few probes" in having("warning probes", doctor(fleet, fleet.edge))
    addresses = [fleet.origin.host.address, fleet.secure.host.address]
    samples = "".join(f"{pop},{ip},5\n" for pop in ("SIN", "HKG") for ip in addresses)
    (fleet.folder / "probes.csv").write_text("pop,target,rtt_ms\n" + samples)
    fleet.cli(
        "report", "--pops", fleet.folder / "pops.csv", "--probes", fleet.folder / "probes.csv"
    )
    wait_for("probes", has_probes)
    for node in (*fleet.nodes.values(), None):
        findings = doctor(fleet, node)
        assert [line.split()[0] for line in findings] == ["ok"] * 10, findings
    assert fleet.edge.host.address not in fleet.secure.sources


def test_the_runbooks_commands_work(fleet):
    text = (cache_configs.DOCS / "runbooks.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    lines = [line.strip() for block in blocks for line in block.strip().splitlines()]
    (fleet.folder / "parents.csv").write_text("zone,parent\nshop,HKG\nsecure,SIN\n")
    outputs = {}
    for line in lines:
        if "cutover diff" in line:
            fleet.cli("cutover", "import", fleet.folder / "parents.csv")
        typed = line.replace(f"https://{SHOP}", f"http://{SHOP}:{CLIENT_PORT}")
        # Waiting for a drain would take 30 s.
        typed = typed.replace("--wait 1h", "")
        outputs[line] = fleet.cli(*shlex.split(typed)[1:])
        fleet.settle()
    fleet.cli("cutover", "enable", "--everything")
    assert "drain" in outputs["uptier history moves"]
    assert re.search("fra-1.*miss.*\nsin-1", outputs[next(x for x in lines if " trace " in x)])
    assert "The fleet has no fault" in outputs[lines[-1]]


def test_a_wrong_scheme_port_or_certificate_of_an_origin_is_found(fleet):
    plain, secure = fleet.origin.host.address, fleet.secure.host.address
    mistakes = {
        "a.example": ([f"{plain}:80", "--scheme", "https"], "`--scheme http`", "`--scheme http`"),
        "b.example": ([f"{secure}:443", "--scheme", "http"], "`--scheme https`", "--scheme https"),
        "c.example": ([f"{plain}:81", "--scheme", "http"], "port 80 answers", "correct its port"),
        "d.example": ([secure], "is not for the name d.example", "--sni"),
    }
    with contextlib.ExitStack() as undo:
        for hostname, (words, _, _) in mistakes.items():
            fleet.register(hostname, *words)
            undo.callback(fleet.cli, "origin", "delete", hostname, "--zone", hostname[0])
        fleet.settle()
        on_node, in_fleet = doctor(fleet, fleet.nodes["hkg-1"]), doctor(fleet)
    for hostname, (_, nodes_words, fleets_words) in mistakes.items():
        assert nodes_words in having(f"fault origins {hostname}", on_node), on_node
        assert fleets_words in having(f"fault origins {hostname}", in_fleet), in_fleet


def test_mistakes_in_the_blocks_are_found_before_the_reload(fleet):
    fleet.settle()
    config = fleet.edge.folder / "nginx.conf"
    sound = config.read_text()
    lines = f"{SHOP} new.example; location /old {{ proxy_pass http://{fleet.origin.endpoint}; }}"
    config.write_text(sound.replace(f"{SHOP};", lines).replace(f":{CLIENT_PORT};", ":8081;"))
    try:
        findings = doctor(fleet, fleet.edge)
        wait_for("its report", lambda: "new.example" in fleet.reports()["fra-1"]["note"])
        assert "new.example" in having("fault names fra-1", doctor(fleet))
    finally:
        config.write_text(sound)
    assert "get 502" in having("fault names new.example", findings)
    assert "port 8081" in having("fault cache", findings)
    assert "goes past uptier" in having(f"warning tiering {SHOP}", findings)

    config.write_text(sound + "nonsense;")
    findings = doctor(fleet, fleet.edge)
    config.write_text(sound)
    assert "nonsense" in having("fault cache", findings)


def test_an_agent_reports_a_client_certificate_that_expires_soon(fleet, tmp_path):
    # Only `openssl ca` can date a certificate's start in the past.
    authority, node, old = fleet.authority, fleet.nodes["sin-1"], tmp_path / "old.pem"
    (tmp_path / "index").touch()
    (tmp_path / "ca.cnf").write_text(
        f"[ca]\ndefault_ca=own\n[own]\ndatabase={tmp_path}/index\nserial={tmp_path}/serial\n"
        f"new_certs_dir={tmp_path}\ndefault_md=sha256\npolicy=any\n[any]\ncommonName=supplied\n"
    )
    request = ["-new", "-key", authority.issue("SIN"), "-subj", "/CN=SIN"]
    fleet.host.run("openssl", "req", *request, "-out", tmp_path / "request")
    began = time.strftime("%Y%m%d%H%M%SZ", time.gmtime(time.time() - 90 * 86400))
    fleet.host.run(
        *["openssl", "ca", "-batch", "-notext", "-rand_serial", "-config", tmp_path / "ca.cnf"],
        *["-cert", authority.certificate, "-keyfile", authority.key, "-in", tmp_path / "request"],
        *["-startdate", began, "-days", "2", "-out", old],
    )
    setting = f'service.certificate = "{old}"'
    node.config.write_text(re.sub(r"service\.certificate = .*", setting, node.config.read_text()))
    node.agent.signal(signal.SIGHUP)
    wait_for("its report", lambda: "expires at" in fleet.reports()["sin-1"]["note"])
    assert "service.certificate expires at" in having("warning certificates sin-1", doctor(fleet))


def test_a_peer_that_cannot_be_reached_or_does_not_trust_is_found(fleet):
    sin = fleet.nodes["sin-1"]
    blocked = ("blackhole", f"{fleet.edge.host.address}/32")
    sin.host.run("ip", "route", "add", *blocked)
    on_node, in_fleet = doctor(fleet, fleet.edge), doctor(fleet)
    sin.host.run("ip", "route", "del", *blocked)
    assert f"through to port {TIER_PORT}" in having("fault peers sin-1", on_node), on_node
    assert "FRA cannot reach its tier port" in having("fault peers SIN", in_fleet), in_fleet

    settings = fleet.edge.config.read_text()
    fleet.authority.issue("LHR")
    fleet.edge.config.write_text(re.sub(r"(tiers\..*)FRA\.pem", r"\1LHR.pem", settings))
    findings = doctor(fleet, fleet.edge)
    assert "not for the name fra" in having("fault certificates", findings), findings
    for peer in ("sin-1", "hkg-1"):
        assert "not take this node for a peer" in having(f"fault peers {peer}", findings)


def test_bad_flags_are_named(tmp_path):
    missing = tmp_path / "agent.toml"
    assert str(missing) in error_of("doctor", "--config", missing)
    assert "--fleet" in error_of("doctor", "--config", missing, "--fleet")
    assert "--origin" in error_of("doctor", "--config", missing, "--origin", "no good")
    assert "--limit" in error_of("doctor", "--config", missing, "--limit", "0")
