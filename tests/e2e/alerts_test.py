"""The shipped alert rules, run by promtool on what the real service gives a scrape."""

import contextlib
import json
import re
import resource
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

from binary import example
from postgres import Postgres
from service import Service, hints_path, leader_of, mapping, wait_for
from tools import GRPCURL, PROMTOOL, needs
from vendor import aws_file, vendor
from witnessed import Witnessed

pytestmark = needs(PROMTOOL)

RULES = Path("packaging/alerts.yml").absolute()
MINUTE, HOUR, DAY = 60, 3600, 86400
STEP = 5 * MINUTE
# promtool's clock starts at 0, which the metrics use for "never". That must lie long ago.
SCRAPED_AT = 2 * DAY


def scrape(service):
    """Gives each series with its value, as Prometheus has them."""
    try:
        lines = service.ok("GET", "/metrics").splitlines()
    except ConnectionRefusedError:
        return {"up": 0}
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {"up": 1} | {series: float(value) for series, value in pairs}


def input_series(service, duration, stopped):
    now = time.time()
    for series, value in scrape(service).items():
        name, _, labels = series.rstrip("}").partition("{")
        if name not in RULES.read_text():
            continue
        first, growth = value, 0
        if name.endswith("_timestamp_seconds") and value:
            first = SCRAPED_AT - (now - value)
            growth = 0 if "_start_" in name or (stopped and stopped in series) else STEP
        yield {
            "series": f'{name}{{job="uptier",instance="{service.http}",{labels}}}',
            "values": f"_x{SCRAPED_AT // STEP} {first:.0f}+{growth}x{duration // STEP}",
        }


def expect(alerts, *services, after=45 * MINUTE, stopped=""):
    """Expects these alerts, and no others, once the services have gone on as they are for `after`.

    A timestamp keeps the age that it has now, unless its series has the text `stopped`.
    """
    firing = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": f"{SCRAPED_AT + after}s",
        "exp_samples": [
            {"labels": f'{{alertname="{name}"}}', "value": alerts.count(name)}
            for name in set(alerts)
        ],
    }
    test = {
        "interval": f"{STEP}s",
        "input_series": [one for s in services for one in input_series(s, after, stopped)],
        "promql_expr_test": [firing],
    }
    with tempfile.NamedTemporaryFile("w") as file:
        suite = {"rule_files": [str(RULES)], "evaluation_interval": f"{STEP}s", "tests": [test]}
        json.dump(suite, file)
        file.flush()
        command = [PROMTOOL, "test", "rules", file.name]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def wait_until(service, series, value):
    wait_for(lambda: scrape(service).get(f"uptier_{series}") == value)


def test_every_rule_is_made_to_fire_here():
    rules = re.findall(r"alert: (\w+)", RULES.read_text())
    assert set(re.findall(r'"(Uptier\w+)"', Path(__file__).read_text())) == set(rules)


def test_a_new_install_with_fetching_off_is_quiet_until_rounds_are_overdue(tmp_path):
    with Witnessed(tmp_path) as fleet:
        service = fleet.service
        assert scrape(service)['uptier_feed_confirmed_timestamp_seconds{feed="aws"}'] == 0
        expect([], service)
        expect(["UptierPlanStale"], service, after=2 * HOUR)
        service.cli("replan")
        expect([], service, after=2 * DAY)
        expect(["UptierPlanStale"], service, after=2 * HOUR, stopped="last_round")
        fleet.configure({"planning.interval": "3h"})
        expect([], service, after=4 * HOUR, stopped="last_round")
    expect(["UptierDown"], service)


def test_a_feed_that_was_never_fetched_or_is_not_any_more(tmp_path):
    with vendor({"/aws.json": b"not JSON"}) as mirror:
        feed = {"name": "aws", "urls": [f"{mirror.url}/aws.json"]}
        with Witnessed(tmp_path, **{"fetch.enabled": True, "feed": [feed]}) as fleet:
            service = fleet.service
            service.cli("replan")
            expect(["UptierFeedStale"], service)
            mirror.files["/aws.json"] = aws_file(1)
            service.ok("POST", "/v1/feeds/aws/refresh")
            expect([], service, after=20 * HOUR, stopped="feed_confirmed")
            expect(["UptierFeedStale"], service, after=2 * DAY, stopped="feed_confirmed")
            assert scrape(service)["uptier_feed_fetch_duration_seconds_count"] >= 1


def test_what_an_operator_leaves_behind(tmp_path):
    with Witnessed(tmp_path) as fleet:
        service = fleet.service
        service.cli("replan")
        service.cli("freeze")
        expect([], service)
        expect(["UptierLeftFrozen"], service, after=2 * HOUR)
        service.cli("unfreeze")

        service.cli("node", "add", "IAD", "192.0.2.1", "--name", "iad-1")
        service.cli("node", "drain", "iad-1")
        service.cli("drain", "FRA")
        expect([], service, after=5 * HOUR)
        expect(["UptierLeftDrained"] * 2, service, after=7 * HOUR)
        service.cli("node", "remove", "iad-1")
        service.cli("undrain", "FRA")
        expect([], service, after=7 * HOUR)

        (tmp_path / "pops.csv").write_text("pop,lat,lon\nFRA,95,0\n")
        service.reload("reload.failed")
        expect(["UptierReloadFailing"], service)


def test_a_state_that_cannot_be_written(service):
    def limit_files(size):
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    service.cli("replan")
    limit_files(64 << 10)
    assert service.request("PUT", hints_path("blog", "::7"), mapping("::7"))[0] == 503
    expect(["UptierDatabaseFailing", "UptierAlert"], service)
    limit_files(resource.RLIM_INFINITY)
    wait_until(service, "database_failing", 0)
    expect([], service)


def test_an_agent_that_starts_is_not_failing(tmp_path):
    with Witnessed(tmp_path) as fleet:
        fleet.enrol("FRA")
        fleet.agent("FRA", "--pop", pop="FRA", node="FRA", probes={"enabled": False})
        first = wait_for(fleet.reports)["fra"]
        assert first["note"] == ""
        assert int(first["applied_version"]) > 0


@needs(GRPCURL)
def test_a_pop_that_fails_alerts_unless_it_is_drained(tmp_path):
    with Witnessed(tmp_path) as fleet:
        service = fleet.service
        fleet.enrol("SIN")  # The test stands in for its agent.
        fleet.start_fleet("FRA", "IAD", "ORD")
        service.rpc("ReportNode", node="sin")
        service.cli("replan")
        wait_until(service, "pops_out", 0)
        expect([], service)

        service.rpc("ReportNode", node="sin", error="nginx is not running", fault="no disk")
        fleet.gates["SIN"].stop()
        wait_until(service, "pops_out", 1)
        faults = ["UptierPopOut", "UptierNodeSilent", "UptierNodeFailing", "UptierAlert"]
        expect(faults, service, stopped='node="sin"')
        for drain in (["drain", "SIN"], ["node", "drain", "sin"]):
            service.cli(*drain)
            expect([], service, stopped='node="sin"')
            service.cli("undrain", "SIN")

        for gate in fleet.gates.values():
            gate.stop()
        wait_until(service, "alarms", 1)
        expect(["UptierAlarm", "UptierAlert"], service)


class Link:
    """Relays connections to a port on loopback, until it is cut."""

    def __init__(self, port):
        self.target, self.up = ("127.0.0.1", port), True
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            near, _ = self.listener.accept()
            if not self.up:
                near.close()
                continue
            far = socket.create_connection(self.target)
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self.relay, args=ends, daemon=True).start()

    def relay(self, source, sink):
        with contextlib.suppress(OSError):
            while (data := source.recv(1 << 16)) and self.up:
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def postgres():
    with Postgres() as server:
        yield server


def test_a_leader_that_is_cut_off_and_returns_as_a_follower(tmp_path, postgres):
    url, link = postgres.new_database(), Link(postgres.port)
    config = tmp_path / "uptier.toml"
    config.write_text('replicas.lease = "2s"\nplanning.interval = "1s"')
    flags = [*example(), "--config", config, "--database"]
    linked = url.replace(f":{postgres.port}/", f":{link.port}/")
    with (
        Service(tmp_path / "a", *flags, linked) as first,
        Service(tmp_path / "b", *flags, url) as second,
    ):
        assert leader_of([first, second]) is first
        wait_for(lambda: first.grpc in second.cli("status").stdout)
        refusal = second.cli("replan", status=1).stderr
        assert f"at {first.grpc} (gRPC) and {first.http} (HTTP)" in refusal
        expect([], first, second)

        link.up = False
        wait_for(lambda: first.events("round.failed") and first.events("leader.deposed"))
        assert not first.leads()
        assert first.request("GET", "/readyz") == (503, "cut off from the database\n")
        assert first.tiers("192.0.2.7") == "probe LHR FRA"
        expect(["UptierNoLeader", "UptierDatabaseFailing", "UptierAlert"], first)
        assert leader_of([first, second]) is second
        expect(["UptierDatabaseFailing", "UptierAlert"], first, second)

        link.up = True
        wait_until(first, "database_failing", 0)
        first.ok("GET", "/readyz")
        expect([], first, second)


def test_a_round_that_fails(tmp_path):
    with Witnessed(tmp_path, **{"planning.interval": "1s"}) as fleet:
        service = fleet.service
        wait_for(lambda: "last_round" in service.ok("GET", "/v1/status"))
        limit = (32 << 10, resource.RLIM_INFINITY)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, limit)
        wait_until(service, "round_failing", 1)
        last_round = service.ok("GET", "/v1/status")["last_round"]
        expect(["UptierRoundFailing", "UptierDatabaseFailing", "UptierAlert"], service)
        failures = len(service.events("round.failed"))
        wait_for(lambda: len(service.events("round.failed")) > failures)
        wait_for(lambda: service.ok("GET", "/v1/status")["last_round"] == last_round)


def test_the_histograms_count_real_work_and_pass_promtools_lint(service):
    service.cli("replan")
    service.ok("PUT", "/v1/freeze")
    values = scrape(service)
    for name in ("round_duration_seconds_sum", "publish_duration_seconds_sum"):
        assert values[f"uptier_{name}"] > 0
    for port in ("grpc", "http"):
        assert values[f'uptier_request_duration_seconds_count{{port="{port}"}}'] == 1
    text = service.ok("GET", "/metrics")
    subprocess.run([PROMTOOL, "check", "metrics"], input=text, text=True, check=True)
