"""What an earlier release stored still opens whole.

The samples in formats/ are never changed. write_samples.py writes those of a new schema.
"""

import gzip
import json
import shutil

import pytest

from binary import ANYCAST_IP, example, origin_in, plan, run
from edge_program import edge
from lab.authority import Authority
from postgres import Postgres
from sample_state import FILES, FLEET_FILES, SAMPLES, expect_usable, expect_whole, serve
from service import Service
from watcher import logs_of


def unpack(name, destination):
    destination.write_bytes(gzip.decompress((SAMPLES / f"{name}.gz").read_bytes()))
    return destination


def restored(schema, folder):
    backup = unpack(f"synthetic-v{schema}.backup", folder / "backup")
    run("restore", backup, "--state", folder / "state")
    return Service(folder / "state")


def test_a_backup_with_schema_1(tmp_path):
    with restored(1, tmp_path) as service:
        assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"
        assert service.tiers("2001:db8::7", "blog") == "hint FRA LHR"
        assert service.tiers("192.0.2.7") == "pin GRU NRT"
        assert service.tiers("198.18.32.10") == "range ORD LHR"
        assert service.tiers("192.0.2.50") == "probe NRT SYD"
        assert service.tiers("192.0.2.50", "news") == "spread"
        assert service.ok("GET", "/v1/status")["drained"] == ["SEA"]
        assert service.ok("GET", "/v1/tokens")["tokens"][0]["label"] == "sample"
        assert "drain" in service.cli("history", "audit").stdout
        service.cli("rollback", 2)
        assert service.tiers("192.0.2.7") == "probe LHR FRA"


def test_a_backup_with_schema_2(tmp_path):
    with restored(2, tmp_path) as service:
        sites = {s["hostname"]: s for s in service.snapshot(pop="SYD", sites=True)["sites"]}
        assert sites["www.shop.example"]["via"] == ["SIN", "FRA"]
        assert [url["path"] for url in sites["www.shop.example"]["purged_urls"]] == ["/old"]
        purged = logs_of(service)["www.shop.example"]
        assert (purged.log_generation, purged.horizon) == (purged.generation, purged.urls["/old"])
        assert sites["www.blog.example"]["via"] == ["ORD", "LHR"], "it is not cut over"
        assert service.tiers("192.0.2.50") == "probe IAD ORD", "it keeps its sticky choice"
        assert "drained" in service.cli("node", "list").stdout


def test_a_saved_plan_with_format_1(tmp_path):
    unpack("synthetic-v1.plan", tmp_path / "plan")
    with edge("127.0.0.1:1", tmp_path) as route:
        assert route("shop", "www.shop.example") == ["SIN", "FRA", "origin"]
        assert route("blog", "192.0.2.50") == ["IAD", "ORD", "origin"]


def test_a_recording_with_format_1():
    recorded = plan(*example(probes=SAMPLES / "synthetic-v1.recording.csv"))
    assert origin_in(recorded, "192.0.2.50")["primary"] == "ORD"


def test_a_backup_with_schema_3(tmp_path):
    with restored(3, tmp_path) as service:
        (site,) = service.snapshot(pop="SYD", sites=True)["sites"]
        assert [server["ip"] for server in site["servers"]] == ["198.51.100.7"], "its standby"
        assert "whsec_" in service.cli("origin", "get", "www.shop.example").stdout
        assert "failover" in service.cli("history", "audit").stdout
        assert service.ok("GET", "/v1/tokens")["tokens"][0]["role"] == "witness"


def expect_as_recorded(service, name):
    recorded = json.loads(gzip.decompress((SAMPLES / f"{name}.answers.json.gz").read_bytes()))
    expect_whole(service, recorded["answers"])
    # These tokens are longer than a new one may be.
    assert len(recorded["secrets"]["zone"]) > 80
    expect_usable(service, recorded["secrets"])


def test_a_backup_with_format_2(tmp_path):
    run(
        "restore", unpack("synthetic-v4.backup", tmp_path / "backup"), "--state", tmp_path / "state"
    )
    with serve(tmp_path) as service:
        assert service.tiers("192.0.2.7", "shop") == "pin FRA LHR"


@pytest.mark.parametrize("schema", [3, 4])
def test_a_sqlite_database(tmp_path, schema):
    name = f"synthetic-v{schema}.state.db"
    (tmp_path / "state").mkdir()
    unpack(name, tmp_path / "state/state.db")
    with serve(tmp_path) as service:
        expect_as_recorded(service, name)


@pytest.mark.parametrize("schema", [3, 4])
def test_a_postgresql_database(tmp_path, schema):
    name = f"synthetic-v{schema}.postgresql.sql"
    with Postgres() as postgres:
        url = postgres.new_database()
        postgres.run("psql", url, "--set=ON_ERROR_STOP=1", stdin=(SAMPLES / name).read_text())
        with serve(tmp_path, "--database", url) as service:
            expect_as_recorded(service, name)


@pytest.fixture
def config(tmp_path):
    """The sample configuration's folder, with the secrets that its files name."""
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    Authority(tmp_path / "keys").issue("FRA")
    (tmp_path / "token").write_text("a-token-for-tests-only")
    (tmp_path / "tsig").write_text("hmac-sha256:uptier:" + "A" * 44)
    return tmp_path


def test_a_services_configuration_with_version_1(config):
    assert "7 PoPs" in run("check", "--config", config / "every-setting.toml").stdout


def test_a_nodes_configuration_with_version_1(config):
    rendered = run("render", "--config", config / "agent.toml", *FLEET_FILES).stdout
    for setting in ("127.74.0.9:7510", "listen 8443 ssl", "198.51.100.101:7443", "keys/FRA.pem"):
        assert setting in rendered
