"""Witnesses and PoPs, with real agents."""

import json
import socket

import pytest

from service import wait_for
from witnessed import SITE, Witnessed

ADDRESS = "192.0.2.7"


@pytest.fixture
def fleet(tmp_path):
    with Witnessed(tmp_path, witness=[{"name": "home", "asn": 4200000000}]) as running:
        running.start_fleet("FRA", "IAD", "ORD")
        running.service.cli("pin", ADDRESS, "IAD", "ORD")
        yield running


def test_a_dead_pop_stays_out_through_a_restart_and_returns(fleet):
    fleet.gates["IAD"].stop()
    wait_for(lambda: fleet.service.tiers(ADDRESS) == "pin ORD FRA")
    explained = " ".join(fleet.service.cli("explain", ADDRESS).stdout.split())
    assert "failed over, since IAD is down. Usually: IAD, then ORD" in explained
    (event,) = wait_for(lambda: fleet.events("pop.down"))
    assert event["evidence"] == "down from FRA and ORD (Connection refused)"
    metrics = fleet.service.ok("GET", "/metrics")
    assert 'uptier_events_enforced_total{kind="pop.down"} 1' in metrics

    fleet.restart_service()
    assert fleet.service.tiers(ADDRESS) == "pin ORD FRA"
    fleet.gates["IAD"].start()
    wait_for(lambda: fleet.service.tiers(ADDRESS) == "pin IAD ORD")


def test_a_pop_that_accepts_and_never_answers_is_down(fleet):
    gate = fleet.gates["IAD"]
    gate.stop()
    with socket.create_server((gate.address, gate.port)):
        (event,) = wait_for(lambda: fleet.events("pop.down"))
    assert event["subject"] == "IAD"


def test_shadow_mode_reports_and_changes_nothing(fleet):
    fleet.configure({"failover.pops": "shadow"})
    version = fleet.service.version()
    fleet.gates["IAD"].stop()
    wait_for(lambda: fleet.events("pop.down"))
    report = json.loads(fleet.service.cli("shadow", "report", "--format", "json").stdout)
    assert report["totals"] == [{"kind": "pop.down", "detected": 1, "enforced": 0}]
    assert "down from FRA and ORD" in fleet.service.cli("shadow", "report").stdout
    assert fleet.service.version() == version

    fleet.configure({"failover.pops": "enforced"})
    wait_for(lambda: fleet.service.tiers(ADDRESS) == "pin ORD FRA")


def test_when_most_look_down_the_plan_freezes(fleet):
    for gate in fleet.gates.values():
        gate.stop()
    wait_for(lambda: "so its plan is frozen" in fleet.service.cli("health").stdout)
    assert "uptier_alarms 1" in fleet.service.ok("GET", "/metrics")
    assert "frozen" in fleet.service.cli("replan").stderr
    assert fleet.service.tiers(ADDRESS) == "pin IAD ORD"
    for gate in fleet.gates.values():
        gate.start()
    wait_for(lambda: not fleet.health()["alerts"])


def test_the_operator_can_admit_an_address(fleet):
    server = fleet.server()
    server.stop()
    assert "no address in use yet" in fleet.register(server.endpoint).stdout
    fleet.service.cli("admit", SITE)
    assert fleet.site()["addresses"] == [server.address]


def test_a_list_of_origins_that_all_wait_has_few_warnings(fleet):
    rows = "".join(f"shop,{n}.shop.example,127.66.0.{n}:1\n" for n in range(1, 26))
    fleet.service.cli("origin", "import", "-", stdin="zone,hostname,origin\n" + rows)
    *shown, rest = fleet.service.cli("origin", "list").stderr.splitlines()
    assert ["No traffic goes to" in line for line in shown] == [True] * 10
    assert "and 15 more warnings, which --format json lists" in rest


def test_a_lone_witness_checks_and_can_do_nothing_else(fleet):
    fleet.agent("home", "--witness", witness="home")
    wait_for(lambda: fleet.witnesses().count("active") == 4)
    wait_for(lambda: "4 networks reached FRA" in fleet.service.cli("reach", "FRA").stdout)
    token = (fleet.folder / "home.token").read_text()
    for path in (f"upstream?ip={ADDRESS}", "duty?node=fra", "zone-data", "health", "pops"):
        assert fleet.service.request("GET", f"/v1/{path}", token=token)[0] == 403, path
    pop_token = (fleet.folder / "FRA.token").read_text()
    for other in ({"witness": "home"}, {"node": "iad"}):
        assert fleet.service.request("POST", "/v1/testimony", other, pop_token)[0] == 403
