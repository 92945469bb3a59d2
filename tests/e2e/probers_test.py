"""What the real fping, ping and Prometheus write, on the loopback of a network namespace."""

import contextlib
import json
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from binary import example, run
from lab import network
from lab.hosts import Program
from service import wait_for
from tools import BLACKBOX, PING, PROMETHEUS, needs

LOSSY, DEAD = "127.0.0.1", "127.0.0.2"
LOSSES = f"""table ip losses {{
  chain input {{
    type filter hook input priority 0
    icmp type echo-request ip daddr {DEAD} drop
    icmp type echo-request numgen inc mod 2 == 0 drop
  }}
}}"""


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def host(cleanup):
    """Answers every second ping of LOSSY, and none of DEAD."""
    if reason := network.unavailable():
        pytest.skip(f"no network namespaces: {reason}")
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    made = network.Network(folder, cleanup).add_host("prober", "192.0.2.1")
    made.run("nft", "-f", "-", stdin=LOSSES)
    return made


def loss_and_samples(address, probes):
    result = run("explain", address, *example(probes=probes))
    assert probes.name not in result.stderr
    return tuple(map(int, re.search(r"IAD .* (\d+)% +(\d+) ", result.stdout).groups()))


def append_output(host, path, *words):
    with path.open("a") as file:
        subprocess.run(host.command(*words), stdout=file, stderr=file, timeout=60, check=False)


@pytest.mark.parametrize("flags", ["-C4", "-C4 -q", "-c4 -D -s", "-c4 -q -o", "-c4 -Q1 -p400"])
def test_fping(host, tmp_path, flags):
    for _ in range(2):
        append_output(host, tmp_path / "IAD.txt", "fping", "-p100", *flags.split(), LOSSY, DEAD)
    assert loss_and_samples(LOSSY, tmp_path / "IAD.txt") == (50, 8)
    assert loss_and_samples(DEAD, tmp_path / "IAD.txt") == (100, 8)


@needs(PING)
@pytest.mark.parametrize("flags", ["-n", "-q", "-D -O", "-f"])
def test_ping(host, tmp_path, flags):
    ping = ["env", "LC_ALL=C", PING, "-c4", "-i0.1", "-W0.2", *flags.split()]
    for target in (["-4", "localhost"], [DEAD], ["::1"]):
        append_output(host, tmp_path / "IAD.txt", *ping, *target)
    assert loss_and_samples(LOSSY, tmp_path / "IAD.txt") == (50, 4)
    assert loss_and_samples(DEAD, tmp_path / "IAD.txt") == (100, 4)


def start_prometheus(host, folder, cleanup):
    (folder / "blackbox.yml").write_text("modules: {icmp: {prober: icmp, timeout: 200ms}}")
    job = {
        "job_name": "icmp",
        "scrape_interval": "1s",
        "metrics_path": "/probe",
        "params": {"module": ["icmp"]},
        "static_configs": [{"targets": [LOSSY, DEAD], "labels": {"pop": "IAD"}}],
        "relabel_configs": [
            {"source_labels": ["__address__"], "target_label": "__param_target"},
            {"source_labels": ["__address__"], "target_label": "instance"},
            {"replacement": "127.0.0.1:9115", "target_label": "__address__"},
        ],
    }
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    for name, port, *words in (
        ("blackbox", 9115, BLACKBOX),
        ("prometheus", 9090, PROMETHEUS, f"--storage.tsdb.path={folder / 'data'}"),
    ):
        flags = [f"--config.file={folder / name}.yml", f"--web.listen-address=127.0.0.1:{port}"]
        program = Program(host, folder / f"{name}.log", *words, *flags)
        cleanup.callback(program.kill)
        program.start()


@needs(PROMETHEUS)
@needs(BLACKBOX)
def test_the_manuals_prometheus_query(host, tmp_path, cleanup, monkeypatch):
    manual = Path("docs/files.md").read_text(encoding="utf-8")
    command = re.search(r"^curl .*?(?=```)", manual, re.MULTILINE | re.DOTALL)[0]
    command = command.replace("\\\n", "").replace("curl", "curl --noproxy localhost")
    start_prometheus(host, tmp_path, cleanup)
    monkeypatch.chdir(tmp_path)
    probes = tmp_path / "probes.json"

    def values_after(curl):
        probes.write_text("")
        append_output(host, tmp_path / "curl.log", *shlex.split(curl))
        with contextlib.suppress(ValueError):
            return {
                series["metric"]["instance"]: series.get("values") or [series["value"]]
                for series in json.loads(probes.read_text())["data"]["result"]
            }
        return {}

    wait_for(lambda: len(values_after(command).get(LOSSY, [])) >= 4)
    latest = command.replace("[1h]", "")
    period = f" -d start={time.time() - 60} -d end={time.time()} -d step=1"
    for curl in (command, latest, latest.replace("v1/query", "v1/query_range") + period):
        values = values_after(curl)
        assert loss_and_samples(DEAD, probes) == (100, len(values[DEAD]))
        loss, samples = loss_and_samples(LOSSY, probes)
        assert samples == len(values[LOSSY])
        lost = sum(value == "0" for _, value in values[LOSSY])
        assert abs(loss - 100 * lost / samples) < 1
        assert abs(lost - samples / 2) <= 1
