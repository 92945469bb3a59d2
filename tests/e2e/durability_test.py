"""What is acknowledged stays: through a full disk, and backup and restore."""

import contextlib
import resource
import shutil
import sqlite3
import subprocess

import pytest

from binary import ANYCAST_IP, EXAMPLE, error_of, example, run
from service import Service, hints_path, mapping, wait_for


def write_until_refused(service):
    for host in range(3000):
        ip = f"10.0.{host // 250}.{host % 250}"
        status, reply = service.request("PUT", hints_path("blog", ip), mapping(ip))
        if status != 200:
            assert status == 503
            assert "full" in reply["errors"][0]["message"]
            return ip
    pytest.fail("no write was refused")


def expect_reads_without(service, refused_ip):
    assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"
    assert service.tiers(refused_ip, "blog") == "spread"
    assert service.request("GET", hints_path("blog", refused_ip))[0] == 404


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True, check=False).returncode != 0:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_refuses_writes_while_reads_go_on(small_disk):
    (small_disk / "ballast").write_bytes(bytes(3 << 20))
    with Service(small_disk / "state", *example()) as service:
        token = service.new_token("--zone", "shop")
        refused = write_until_refused(service)
        expect_reads_without(service, refused)
        service.ok("GET", hints_path("shop"), token=token)
        status = service.cli("status").stdout
        assert "Writes are refused: cannot write state.db: the disk is full" in status
        assert f"Disk space: the disk of {service.state} is full" in status
        assert service.request("POST", "/v1/replan")[0] == 503
    with contextlib.suppress(OSError):
        (small_disk / "rest").write_bytes(bytes(4 << 20))
    with Service(small_disk / "state", *example()) as service:
        expect_reads_without(service, refused)
        (small_disk / "ballast").unlink()
        service.ok("PUT", hints_path("blog", refused), mapping(refused))
        wait_for(lambda: "Writes are refused" not in service.cli("status").stdout)


def test_so_does_a_limit_on_file_size(service):
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (1 << 20, resource.RLIM_INFINITY))
    expect_reads_without(service, write_until_refused(service))


def test_two_services_cannot_share_a_state(service):
    assert "another uptier" in error_of("serve", *example(), "--state", service.state)


def test_a_backup_starts_again_with_nothing_else(tmp_path):
    home, backup = tmp_path / "home", tmp_path / "backup"
    shutil.copytree(EXAMPLE, home / "real")
    (home / "link").symlink_to("real/pops.csv")
    (home / "myhost.csv").write_text("10.1.0.0/16,JP,JP-13,Tokyo\n")
    (home / "uptier.toml").write_text(
        '# Ours.\n[files]\npops = "link"\nranges = ["real/ranges", "other=myhost.csv"]\n'
    )
    flags = ["--config", home / "uptier.toml", "--probes", home / "real/probes.csv"]
    with Service(home / "state", *flags) as service:
        admin, token = service.token, service.new_token("--zone", "blog")
        service.ok("PUT", hints_path("blog", ANYCAST_IP), mapping(ANYCAST_IP, "ap-southeast-1"))
        service.cli("drain", "LHR")
        assert "1 hint" in run("backup", backup, "--state", service.state, "--verify").stdout
        version = service.version()
    shutil.rmtree(home)
    assert backup.stat().st_mode & 0o777 == 0o600

    state = tmp_path / "new"
    run("restore", backup, "--state", state)
    assert not any(path.is_symlink() for path in state.rglob("*"))
    assert all(path.stat().st_mode & 0o077 == 0 for path in [state, *state.rglob("*.*")])
    assert "# Ours." in (state / "config/original.toml").read_text()
    with Service(state, token="") as service:
        service.token = admin
        assert service.tiers(ANYCAST_IP, "blog") == "hint SIN HKG"
        assert service.tiers("192.0.2.7").startswith("probe FRA")
        assert (
            service.ok("GET", "/v1/upstream?ip=10.1.0.1", token=token)["region"]
            == "other:jp-13-tokyo"
        )
        assert service.version() > version


def test_restore_into_a_running_service(service, tmp_path):
    run("backup", tmp_path / "backup", "--state", service.state)
    service.ok("DELETE", hints_path("shop", ANYCAST_IP))
    version = service.version()
    assert "--force" in error_of("restore", tmp_path / "backup", "--state", service.state)
    run("restore", tmp_path / "backup", "--state", service.state, "--force")
    assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"
    assert service.version() > version
    assert len(list(service.state.glob("before-restore-*/state.db"))) == 1
    service.ok("PUT", hints_path("shop", "::7"), mapping("::7"))


def test_a_damaged_backup_is_refused_and_a_damaged_state_replaced(tmp_path):
    state, backup, bad = tmp_path / "state", tmp_path / "backup", tmp_path / "bad"
    with Service(state, *example()):
        run("backup", backup, "--state", state)
    bad.write_bytes(backup.read_bytes()[:-9000])
    assert "damaged" in error_of("backup", "--verify", bad)
    shutil.copy(backup, bad)
    with sqlite3.connect(bad) as database:
        database.execute("UPDATE backup_files SET data = 'x' WHERE name LIKE '%pops.csv'")
    assert "pops.csv" in error_of("restore", bad, "--state", state, "--force")
    assert "not a backup" in error_of("backup", "--verify", state / "state.db")

    for file in state.glob("state.db*"):
        file.write_text("garbage" * 1000)
    assert "damaged" in error_of("serve", *example(), "--state", state)
    run("restore", backup, "--state", state, "--force")
    with Service(state) as service:
        assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"


def test_a_backup_never_replaces_something_better(tmp_path):
    pops, backup = tmp_path / "pops.csv", tmp_path / "backup"
    shutil.copy(EXAMPLE / "pops.csv", pops)
    with Service(tmp_path / "state", *example(pops=pops)) as service:
        for _ in range(2):
            run("backup", backup, "--state", service.state)
        for other in (pops, service.state / "state.db"):
            assert "left alone" in error_of("backup", other, "--state", service.state)
        pops.write_text("pop,lat,lon\nA,95,0\n")
        assert "could not start again" in error_of("backup", backup, "--state", service.state)
    assert "14 PoPs" in run("backup", "--verify", backup).stdout


def test_a_live_restore_keeps_the_configuration_and_counts_samples_once(tmp_path):
    state, backup = tmp_path / "state", tmp_path / "backup"
    with Service(state, *example()) as service:
        service.ok("POST", "/v1/probes", {"samples": [{"pop": "ORD", "target": "::7"}]})
    run("backup", backup, "--state", state)
    run("restore", backup, "--state", state, "--force")
    with Service(state) as service:
        with open(next(state.glob("config/files/*/pops.csv")), "a") as pops:
            pops.write("NEW,Town,1,2,1,\n")
        run("restore", backup, "--state", state, "--force")
        service.reload()
        assert "15 PoPs" in service.cli("status").stdout
        assert "uptier_pending_samples 1\n" in service.ok("GET", "/metrics")
