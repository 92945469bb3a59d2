"""Range files from a server on loopback, by `uptier fetch` and by the service."""

import json
import ssl
import subprocess
import time

from binary import error_of, example, run
from service import Service, wait_for
from vendor import aws_file, vendor


def test_a_large_file_arrives_whole_through_cut_connections(tmp_path):
    file = aws_file(1, 41_000)
    with vendor({"/aws": file, "/geo": b"192.0.2.0/24,NL,NL-NH,Amsterdam\n"}) as server:
        feeds = [f"--feed=aws={server.url}/aws", f"--feed=myhost={server.url}/geo"]
        assert "3 MiB so far" in run("fetch", tmp_path, *feeds).stderr
        print(f"\n{len(file)} bytes took {server.sent} in {len(server.statuses)} requests")
        assert 4_000_000 < len(file) <= server.sent < 1.1 * len(file)
        assert run("fetch", tmp_path, *feeds).stdout.count("unchanged") == 2
        assert server.statuses[-2:] == [304, 304]
    assert (tmp_path / "aws.json").read_bytes() == file
    found = run("lookup", "--ranges", tmp_path, "10.0.0.1", "192.0.2.1").stdout
    assert "aws:us-east-1" in found
    assert "myhost:nl-nh-amsterdam" in found


def test_tls_is_verified(tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mirror -keyout key -out cert"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with vendor({"/aws": aws_file(1)}, tls) as server:
        fetch = ["fetch", tmp_path / "ranges", f"--feed=aws={server.url}/aws"]
        assert "certificate" in error_of(*fetch)
        assert "updated" in run(*fetch, "--ca-file", tmp_path / "cert").stdout


def test_the_service_follows_guards_and_keeps_its_feeds(tmp_path):
    config, state = tmp_path / "uptier.toml", tmp_path / "state"
    flags = ["--config", config, *example(ranges=None)]
    with vendor({"/aws": aws_file(1)}) as server:
        config.write_text(
            '[fetch]\ninterval = "100ms"\n'
            f'[[feed]]\nname = "aws"\nurls = ["{server.url}/absent", "{server.url}/aws"]\n'
            f'[[feed]]\nname = "gcp"\nurls = ["{server.url}/absent"]\n'
        )
        with Service(state, *flags) as service:
            wait_for(lambda: service.tiers("10.0.0.1") == "range IAD ORD")
            server.files["/aws"] = aws_file(2, region="eu-central-1")
            wait_for(lambda: service.tiers("10.0.0.1") == "range FRA LHR")

            server.files["/aws"] = aws_file(3, 10, "ap-northeast-1")
            wait_for(lambda: "lost 90%" in service.cli("status").stdout)
            assert "never fetched" in service.cli("status").stdout
            assert 'uptier_feed_failing{feed="aws"} 1' in service.ok("GET", "/metrics")
            assert service.tiers("10.0.0.1") == "range FRA LHR"
            service.cli("fetch", "--server", service.grpc, "--feed", "aws", "--force")
            assert service.tiers("10.0.0.1") == "range NRT SIN"
            run("backup", tmp_path / "backup", "--state", state)
            server.files.clear()
        run("restore", tmp_path / "backup", "--state", tmp_path / "restored")
        for folder in (state, tmp_path / "restored"):
            with Service(folder, *flags) as service:
                assert service.tiers("10.0.0.1") == "range NRT SIN"


def test_each_range_file_gives_its_own_date_and_an_old_one_warns(tmp_path):
    config, state = tmp_path / "uptier.toml", tmp_path / "state"
    aws, gcp = tmp_path / "aws.json", tmp_path / "gcp.json"
    aws.write_bytes(aws_file(1750850000))
    entry = {"ipv4Prefix": "198.51.100.0/24", "scope": "global"}
    gcp.write_text(json.dumps({"syncToken": int(time.time() * 1000), "prefixes": [entry]}))
    tag = {"properties": {"region": "eastus", "addressPrefixes": ["192.0.2.0/24"]}}
    weekly = "/ServiceTags_Public_20250106.json"
    flags = ["--config", config, *example(ranges=aws), "--ranges", gcp]
    with vendor({weekly: json.dumps({"values": [tag]}).encode()}) as server:
        config.write_text(f'[[feed]]\nname = "azure"\nurls = ["{server.url}{weekly}"]\n')
        with Service(state, *flags) as service:
            wait_for(lambda: len(service.ok("GET", "/v1/status")["range_files"]) == 3)
            status = service.ok("GET", "/v1/status")
            outputs = [service.cli("status"), run("check", *flags, "--state", state)]
    assert status["feeds"][0]["age_seconds"] < 600
    old = {file["vendor"]: file["published"] for file in status["range_files"] if file["warning"]}
    assert old == {"aws": "2025-06-25T11:13:20Z", "azure": "2025-01-06T00:00:00Z"}
    for output in outputs:
        assert all(date in output.stdout and date in output.stderr for date in old.values())
        assert "gcp.json" in output.stdout
        assert "gcp.json" not in output.stderr
