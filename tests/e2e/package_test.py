"""The .deb, unpacked away from the checkout."""

import gzip
import json
import os
import re
import signal
import socket
import subprocess
import urllib.request
import uuid
from pathlib import Path

import pytest

from binary import UPTIER, example
from service import ANY_PORTS


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    if not Path("web/node_modules/preact").exists():
        pytest.skip("the dashboard's libraries are not installed")
    folder = tmp_path_factory.mktemp("package")
    deb = output_of("packaging/build_deb.sh", UPTIER, folder).strip()
    assert re.fullmatch(r"uptier_[\d.]+_\w+\.deb", Path(deb).name)
    assert "libpq5" in output_of("dpkg-deb", "--field", deb, "Depends")
    output_of("dpkg-deb", "--extract", deb, folder / "root")
    return folder / "root"


@pytest.mark.parametrize(
    ("module", "cache"),
    [("nginx/ngx_http_uptier_module.so", "nginx"), ("varnish/libvmod_uptier.so", "varnish")],
)
def test_a_module_depends_on_the_very_cache_that_is_installed(module, cache, tmp_path):
    built = UPTIER.parent.parent / "edge" / module
    deb = output_of("packaging/build_module_deb.sh", built, "1.2.3", tmp_path).strip()
    abi, *libraries = output_of("dpkg-deb", "--field", deb, "Depends").strip().split(", ")
    assert abi in output_of("dpkg-query", "-W", "-f", "${Provides}", cache).split(", ")
    assert not re.search("absl|grpc|protobuf", str(libraries))
    assert f"/{built.name}\n" in output_of("dpkg-deb", "--contents", deb)


def test_it_runs_the_demo(root):
    command = [root / "usr/bin/uptier", "demo"]
    with subprocess.Popen(command, cwd="/", stdout=subprocess.PIPE, text=True) as demo:
        try:
            found = next(filter(None, (re.search(r"http://[\d.:]+", line) for line in demo.stdout)))
            assert len(urllib.request.urlopen(found[0] + "/app.js").read()) > 10_000
        finally:
            demo.terminate()


def test_it_plans_from_a_users_files_and_its_configuration_needs_only_pops(root):
    uptier, etc = root / "usr/bin/uptier", root / "etc/uptier"
    (etc / "pops.csv").write_text("pop,latitude,longitude\nFRA,50,8.6\nSIN,1.4,104\n")
    (etc / "probes.csv").write_text("pop,target,rtt_ms\nFRA,192.0.2.1,160\nSIN,192.0.2.1,2\n")
    inputs = ["--pops", "pops.csv", "--probes", "probes.csv"]
    plan = json.loads(output_of(uptier, "plan", *inputs, "--format", "json", cwd=etc))
    assert plan["origins"][0]["primary"] == "SIN"
    assert "is valid" in output_of(
        uptier, "check", "--config", etc / "uptier.toml", "--state", root / "s"
    )


def test_it_has_the_man_page_the_units_and_the_protos(root):
    page = gzip.decompress((root / "usr/share/man/man1/uptier.1.gz").read_bytes()).decode()
    assert ".SS \\&uptier hint set" in page
    assert len(list(root.glob("lib/systemd/system/uptier*.service"))) == 2
    assert (root / "usr/share/uptier/proto/uptier/v1/upstream.proto").exists()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("expl", "explain"),
        ("hint se", "set"),
        ("plan --pop", "--pops"),
        ("plan --format j", "json"),
    ],
)
def test_completion(root, typed, offered):
    script = f"""source {root}/usr/share/bash-completion/completions/uptier
        COMP_WORDS=(uptier {typed}) COMP_CWORD={len(typed.split())}
        _uptier uptier {typed.split()[-1]}; echo "${{COMPREPLY[@]}}" """
    assert offered in output_of("bash", "-c", script).split()


@pytest.mark.parametrize("command", ["serve", "agent"])
def test_systemd_hears_of_a_start_only_when_a_reload_is_safe(command, tmp_path):
    config, name = tmp_path / "config.toml", f"uptier-test-{uuid.uuid4()}"
    config.write_text('state = "state"\n')
    flags = [*example(), *ANY_PORTS]
    if command == "agent":
        config.write_text('state = "state"\nwitness = "w"\nservice.address = "127.0.0.1:1"\n')
        flags = []
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("\0" + name)
        systemd.settimeout(60)
        started = [UPTIER, command, "--config", config, *flags]
        with subprocess.Popen(started, env=os.environ | {"NOTIFY_SOCKET": "@" + name}) as program:
            try:
                assert systemd.recv(100) == b"READY=1"
                program.send_signal(signal.SIGHUP)
            finally:
                program.terminate()
    assert program.returncode == 0
