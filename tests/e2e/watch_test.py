"""Live probes in, and Watch out."""

import contextlib
import os
import signal

import pytest

from binary import ANYCAST_IP, example, run
from lab.hosts import pause
from service import Service, hints_path, mapping, wait_for
from tools import GRPCURL, needs
from watcher import Watcher

pytestmark = needs(GRPCURL)


def samples(ips, faster, slower):
    pairs = ((faster, 1), (slower, 250))
    return [{"pop": pop, "target": ip, "rtt_ms": ms} for ip in ips for pop, ms in pairs]


def many_ips(count):
    return [f"10.0.{i // 250}.{i % 250}" for i in range(count)]


def test_streamed_samples_count_from_the_next_round(tmp_path):
    with Service(tmp_path, *example(), "--interval", "100ms") as service:
        wild = {"pop": "FRA", "target": "10.0.0.1", "rtt_ms": 0.1, "time": "2099-01-01T00:00:00Z"}
        stream = [{"samples": samples(["10.0.0.1"], "NRT", "GRU")}, {"samples": [wild]}]
        assert service.rpc("ReportProbes", *stream) == {
            "accepted": "2",
            "dropped": {"bad_time": "1"},
        }
        wait_for(lambda: service.tiers("10.0.0.1") == "probe NRT GRU")
        assert 'uptier_samples_total{outcome="bad_time"} 1' in service.ok("GET", "/metrics")


def test_a_snapshot_in_chunks_then_deltas_and_resuming(service):
    service.rpc("ReportProbes", samples=samples(many_ips(2500), "NRT", "GRU"))
    service.cli("replan")
    with Watcher(service) as watcher:
        assert [len(chunk["origins"]) for chunk in watcher.update()] == [1000, 1000, 512]
        service.ok("PUT", hints_path("blog", ANYCAST_IP), mapping(ANYCAST_IP, "ap-northeast-1"))
        (delta,) = watcher.update()
        assert [(o["id"], o["route"][0]) for o in delta["origins"]] == [
            (f"blog/{ANYCAST_IP}", "NRT")
        ]

    service.ok("DELETE", hints_path("blog", ANYCAST_IP))
    service.cli("replan")
    with Watcher(service, since_version=watcher.version) as resumed:
        (delta,) = resumed.update()
        assert (delta["snapshot"], delta["origins"]) == (False, [])
        assert delta["removed_ids"] == [f"blog/{ANYCAST_IP}"]
    with Watcher(service, since_version=10**9) as lost:
        assert lost.update()[0]["snapshot"]


def test_deltas_always_add_up_to_a_snapshot(service):
    setting = "/client/v4/zones/shop/argo/tiered_caching"
    changes = [
        ("PUT", "/v1/drains/SIN"),
        ("PATCH", setting, {"value": "off"}),
        ("PUT", "/v1/pins", {"ip": "10.9.9.9", "primary": "GRU"}),
        ("PUT", "/v1/pins", {"region": "aws:eu-west-1", "primary": "ORD"}),
        ("PATCH", setting, {"value": "on"}),
        ("DELETE", "/v1/drains/SIN"),
        ("POST", "/v1/replan"),
        ("POST", "/v1/rollback", {"version": service.version()}),
    ]
    service.rpc("ReportProbes", samples=samples(["SYD", "10.0.0.1"], "NRT", "SIN"))
    with Watcher(service) as follower:
        follower.update()
        for change in changes:
            before = follower.entries.copy()
            service.ok(*change)
            assert not follower.update()[0]["snapshot"]
            with Watcher(service) as newcomer:
                newcomer.update()
            assert before != follower.entries == newcomer.entries, change


def test_a_stalled_reader_holds_up_nobody_and_then_catches_up(service):
    service.rpc("ReportProbes", samples=samples(many_ips(6000), "NRT", "GRU"))
    service.cli("replan")
    # The quick one leaves the addresses out. Decoding them all could take so long that the service
    # dropped the stalled one.
    with Watcher(service, skip_addresses=True) as quick, Watcher(service) as stalled:
        stalled.update()
        pause(stalled.process.pid)
        for method in ["PUT", "DELETE"] * 15:
            quick.catch_up(int(service.ok(method, "/v1/drains/NRT")["plan_version"]))
        stalled.process.send_signal(signal.SIGCONT)
        updates = 0
        while stalled.version < quick.version:
            updates += bool(stalled.update())
        assert updates < 30
    with Watcher(service) as newcomer:
        newcomer.update()
    assert (stalled.version, stalled.entries) == (newcomer.version, newcomer.entries)


def test_a_watcher_takes_no_thread(service):
    def threads():
        return len(os.listdir(f"/proc/{service.process.pid}/task"))

    with contextlib.ExitStack() as stack:
        stack.enter_context(Watcher(service, skip_addresses=True)).update()
        before = threads()
        watchers = [stack.enter_context(Watcher(service, skip_addresses=True)) for _ in range(16)]
        version = int(service.ok("PUT", "/v1/drains/NRT")["plan_version"])
        for watcher in watchers:
            watcher.catch_up(version)
        # Each grpcurl also keeps a reflection stream open, and that does hold a thread.
        assert threads() - before < 1.5 * len(watchers)
    service.ok("DELETE", "/v1/drains/NRT")


def test_revoking_a_token_ends_its_stream(service):
    token = service.new_token("--pop", "SYD")
    with Watcher(service, token, pop="") as watcher:
        assert watcher.update()[0]["origins"][0]["route"]
        run("token", "revoke", "--state", service.state, token)
        with pytest.raises(AssertionError, match="revoked"):
            watcher.update()


def test_a_restart_moves_nothing_and_loses_no_sample(tmp_path):
    with Service(tmp_path, *example()) as service:
        service.rpc("ReportProbes", samples=samples(["10.0.0.1"], "NRT", "GRU"))
        service.cli("replan")
        service.rpc("ReportProbes", samples=samples(["10.0.0.2"], "FRA", "SIN"))
        watcher = Watcher(service)
        watcher.update()
    with watcher, Service(tmp_path, *example()) as service:
        assert "Unavailable" in watcher.process.stderr.read()
        with Watcher(service) as again:
            again.update()
        assert (again.version, again.entries) == (watcher.version, watcher.entries)
        service.cli("replan")
        assert service.tiers("10.0.0.1") == "probe NRT GRU"
        assert service.tiers("10.0.0.2") == "probe FRA SIN"


def test_a_version_from_another_state_gets_a_snapshot(service, tmp_path):
    service.ok("PUT", hints_path("SHOP", "::7"), mapping("::7"))
    with Watcher(service, since_version=service.version() - 1) as watcher:
        (delta,) = watcher.update()
    assert delta["origins"][0]["zone"] == "shop"
    resume = {"since_version": watcher.version - 1, "state_id": delta["state_id"]}
    with Service(tmp_path / "other", *example()) as other:
        for server, snapshot in ((service, False), (other, True)):
            with Watcher(server, **resume) as resumed:
                assert resumed.update()[0]["snapshot"] == snapshot
