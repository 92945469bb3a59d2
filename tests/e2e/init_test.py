"""`uptier init` and `join` in folders of their own, and what they refuse."""

import signal
import socket
import subprocess

import pytest

from binary import UPTIER, error_of, run
from lab.hosts import Host, wait_for

FRA = ["--pop", "FRA=50.11,8.68"]


@pytest.fixture(autouse=True)
def profile(tmp_path, monkeypatch):
    monkeypatch.setenv("UPTIER_PROFILE", str(tmp_path / "profile.toml"))
    return tmp_path / "profile.toml"


@pytest.fixture
def server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = tmp_path / "service/uptier.toml"
    run("init", "--folder", config.parent, "--address", f"127.0.0.1:{port}", *FRA)
    config.write_text(config.read_text() + "[fetch]\nenabled = false\n")
    with subprocess.Popen([UPTIER, "serve", "--config", config, "--http", "127.0.0.1:0"]) as serve:
        try:
            wait_for("the service", lambda: Host("127.0.0.1").listens_on(port))
            yield f"127.0.0.1:{port}"
        finally:
            serve.send_signal(signal.SIGTERM)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--address", "192.0.2.5"], "either give --pop"),
        (["--address", "192.0.2.5", "--pop", "FRA"], "NAME=LATITUDE,LONGITUDE"),
        (["--address", "192.0.2.5", "--pop", "FRA=91,0"], "latitude"),
        (["--address", "192.0.2.5", *FRA, *FRA], "FRA"),
        (["--address", "a.example,IP=1", *FRA], "not an IP address or a DNS name"),
        (["--address", "0.0.0.0", *FRA], "that nodes can connect to"),
    ],
)
def test_a_refused_init_writes_nothing(tmp_path, flags, message):
    assert message in error_of("init", "--folder", tmp_path, *flags)
    assert list(tmp_path.iterdir()) == []


def test_init_keeps_what_it_finds_and_runs_once(tmp_path, profile):
    (tmp_path / "pops.csv").write_bytes(b"\xef\xbb\xbfpop;latitude;longitude\r\nFRA;50;8\r\n")
    (tmp_path / "uptier.toml").write_text("# mine")
    init = ["init", "--folder", tmp_path, "--address", "[2001:db8::5]:7500"]
    run(*init)
    assert (tmp_path / "uptier.toml.orig").read_text() == "# mine"
    assert "is valid" in run("check", "--config", tmp_path / "uptier.toml").stdout
    verify = ["openssl", "verify", "-x509_strict", "-verify_ip", "2001:db8::5", "-CAfile", "ca.pem"]
    subprocess.run([*verify, "server.pem"], cwd=tmp_path, check=True)
    for secret in (profile, tmp_path / "ca.key", tmp_path / "server.key"):
        assert secret.stat().st_mode & 0o007 == 0
    assert "ca.key exists" in error_of(*init)


def test_the_profile_serves_only_its_own_service(server):
    run("status", "--server", server)
    elsewhere = server.replace("127.0.0.1", "127.0.0.1:1,127.0.0.1")
    assert run("status", "--server", elsewhere, status=1).stdout == ""


def test_an_invitation_pins_the_authority_and_outlives_mistakes(server, tmp_path, profile):
    *_, invitation = run("node", "invite", "FRA").stdout.split()
    node = ["--folder", tmp_path / "node"]
    assert "not whole" in error_of("join", server, invitation[:-40], *node)
    assert "not a certificate" in error_of(
        "join", server, invitation, *node, "--site-certificate", profile
    )

    other = tmp_path / "other"
    elsewhere = {"UPTIER_PROFILE": str(tmp_path / "other.toml")}
    run("init", "--folder", other, "--address", server, *FRA, env=elsewhere)
    encoded = subprocess.check_output(["basenc", "--base64url", "-w0", other / "ca.pem"], text=True)
    assert server in error_of("join", server, f"{invitation.split('.')[0]}.{encoded}", *node)

    joined = run("join", server, invitation, *node, "--cache", "varnish", "--address", "127.0.0.9")
    assert "as fra-1. Peers reach it at 127.0.0.9:7443" in joined.stdout
    assert f'include "{tmp_path}/node/state/varnish/uptier.vcl";' in joined.stdout


def test_join_keeps_settings_that_it_cannot_read(tmp_path):
    (tmp_path / "agent.toml").write_text('mdoe = "routing"')
    assert "mdoe" in error_of("join", "127.0.0.1:1", "uptier_1", "--folder", tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["agent.toml"]
