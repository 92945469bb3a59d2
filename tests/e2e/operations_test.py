"""Configuration, reloading, and the operator's overrides."""

import json

from binary import ANYCAST_IP, EXAMPLE, error_of, example, run
from service import Service, hints_path, mapping, wait_for


def test_the_example_configuration_is_valid_and_check_writes_nothing(tmp_path):
    result = run("check", "--config", "examples/uptier.toml", "--state", tmp_path / "state")
    assert "14 PoPs" in result.stdout
    assert not (tmp_path / "state").exists()
    (tmp_path / "bad.toml").write_text('[files]\npops = "absent.csv"\n', encoding="utf-16")
    assert "absent.csv" in error_of("check", "--config", tmp_path / "bad.toml", "--state", "s")


def test_sighup_takes_a_good_configuration_and_keeps_the_old_over_a_bad_one(tmp_path):
    config, pops = tmp_path / "uptier.toml", tmp_path / "pops.csv"
    fleet = (EXAMPLE / "pops.csv").read_text()
    pops.write_text(fleet)
    config.write_text('[files]\npops = "pops.csv"\nprobes = "overridden.csv"\n')
    with Service(tmp_path / "state", "--config", config, *example(pops=None)) as service:
        probes = "pop,target,rtt_ms\nNRT,10.0.0.1,1\nSYD,10.0.0.1,99\n"
        service.cli("report", "--pops", pops, "--probes", "-", stdin=probes)

        pops.write_text(fleet + "BAD,Nowhere,95,0,1,\n")
        assert "pops.csv:17: latitude" in service.reload("reload.failed")["error"]
        assert "The last reload failed" in service.cli("status").stdout
        assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"

        pops.write_text(fleet.replace("HKG,", "AAA,"))
        service.reload()
        service.cli("replan")
        assert service.tiers(ANYCAST_IP, "shop") == "hint SIN NRT"
        assert service.tiers("10.0.0.1") == "probe NRT SYD"
        assert "reload failed" not in service.cli("status").stdout


def test_a_reload_onto_a_port_in_use_keeps_the_old_ports(service, tmp_path):
    config = tmp_path / "uptier.toml"
    config.write_text('[listen]\ngrpc = "127.0.0.1:0"\nhttp = "127.0.0.1:0"\n')
    with Service(tmp_path / "second", "--config", config, *example(), listen=[]) as second:
        config.write_text(f'[listen]\ngrpc = "{service.grpc}"\nhttp = "127.0.0.1:0"\n')
        assert "cannot listen" in second.reload("reload.failed")["error"]
        config.write_text('[listen]\ngrpc = "127.0.0.1:0"\nhttp = "127.0.0.1:0"\n')
        second.reload()
        assert "Plan version" in second.cli("status").stdout


def test_pins_and_drains_are_kept_audited_and_explained(tmp_path):
    with Service(tmp_path, *example()) as service:
        service.cli("pin", "192.0.2.7", "gru", "nrt")
        service.cli("pin", "aws:ap-southeast-1", "SYD")
        service.cli("drain", "GRU")
        assert "another facility" in service.cli("pin", "::7", "IAD", "IAD2", status=1).stderr
        assert "did you mean" in service.cli("pin", "aws:us-est-1", "IAD", status=1).stderr
    with Service(tmp_path, *example()) as service:
        assert service.tiers("192.0.2.7") == "pin NRT LHR"
        assert service.tiers(ANYCAST_IP, "shop") == "hint SYD SIN"
        assert "The operator pinned it" in service.cli("explain", "192.0.2.7").stdout
        assert "Drained: GRU" in service.cli("status").stdout
        service.cli("undrain", "gru")
        service.cli("unpin", "192.0.2.7")
        assert service.tiers("192.0.2.7") == "probe LHR FRA"

        history = ["history", "moves", "--ip", "192.0.2.7", "--format", "json"]
        newest = json.loads(service.cli(*history).stdout)["moves"][0]
        assert (newest["from"], newest["to"]) == ("GRU, then NRT", "LHR, then FRA")
        assert newest["reason"].startswith("unpin 192.0.2.7; by probe, no longer by pin: LHR costs")
        assert "admin,drain,,GRU" in service.cli("history", "audit", "--format", "csv").stdout


def test_rollback_restores_probes_and_pins_but_keeps_hints(service):
    good = service.version()
    bad = [{"pop": "LHR", "target": "192.0.2.7", "rtt_ms": 400}]
    service.ok("POST", "/v1/probes", {"samples": bad})
    service.cli("replan")
    service.cli("pin", "198.18.32.10", "GRU")
    service.ok("PUT", hints_path("blog", "::7"), mapping("::7", "ap-southeast-1"))
    assert service.tiers("192.0.2.7").startswith("probe FRA")
    assert "round of probes" in service.cli("history", "versions").stdout

    service.cli("rollback", good)
    service.cli("replan")
    assert service.version() == good + 4
    assert service.tiers("192.0.2.7") == "probe LHR FRA"
    assert service.tiers("198.18.32.10") == "range LHR FRA"
    assert service.tiers("::7", "blog") == "hint SIN HKG"
    service.cli("unfreeze")
    assert service.tiers("192.0.2.7").startswith("probe FRA")
    service.cli("freeze")
    assert "frozen" in service.cli("status").stdout


def test_a_refused_reload_applies_none_of_its_files(service, tmp_path):
    config, hints = tmp_path / "uptier.toml", tmp_path / "hints.csv"
    hints.write_text("zone,origin_ip,vendor,region\n")
    config.write_text('[listen]\ngrpc = "127.0.0.1:0"\nhttp = "127.0.0.1:0"\n')
    with Service(tmp_path / "s", "--config", config, *example(hints=hints), listen=[]) as second:
        second.ok("PUT", hints_path("blog", "::7"), mapping("::7", "ap-southeast-1"))
        version = second.version()
        hints.write_text("zone,origin_ip,vendor,region\nblog,::7,aws,eu-west-1\n")
        config.write_text(f'[listen]\ngrpc = "127.0.0.1:0"\nhttp = "{service.http}"\n')
        second.reload("reload.failed")
        wait_for(lambda: len(second.events("listening")) == 2)
        assert (second.tiers("::7", "blog"), second.version()) == ("hint SIN HKG", version)
