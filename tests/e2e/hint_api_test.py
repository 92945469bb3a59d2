"""The hint API over HTTP, the command line and gRPC."""

import json

import pytest

from binary import ANYCAST_IP
from service import RpcError, hints_path, mapping
from tools import GRPCURL, needs


def test_a_hint_is_in_the_answers_once_it_is_acknowledged(service):
    path = hints_path("blog", "2001:DB8:0::7")
    stored = service.ok("PUT", path, mapping("2001:db8::0:7", "GermanyWC", "AZURE"))["result"]
    assert stored.pop("modified_on").endswith("Z")
    assert stored == mapping("2001:db8::7", "germanywestcentral", "azure")
    assert service.tiers("2001:db8::7", "blog") == "hint FRA LHR"
    assert service.tiers("2001:db8::7", "shop") == "spread"
    assert service.ok("DELETE", path)["result"] == {"origin_ip": "2001:db8::7"}
    assert service.tiers("2001:db8::7", "blog") == "spread"
    assert [service.request(method, path)[0] for method in ("GET", "DELETE")] == [404, 404]


def test_a_zone_lists_its_origins_with_suggestions(service):
    samples = [
        {"pop": "SIN", "target": ip, "rtt_ms": 1, "zone": "blog"}
        for ip in (ANYCAST_IP, "198.18.16.10", "10.0.0.1")
    ]
    service.ok("POST", "/v1/probes", {"samples": samples})
    service.ok("POST", "/v1/replan")
    assert (
        service.cli("hint", "origins", "--zone", "blog", "--format", "csv").stdout.count("\n") == 4
    )
    entries = service.ok("GET", "/v1/zones/blog/origins")["origins"]
    assert [
        (e["origin"]["ip"], e["origin"]["anycast"], e["suggested_region"]) for e in entries
    ] == [
        ("10.0.0.1", "unknown", ""),
        ("198.18.16.10", "no", "aws:ap-southeast-1"),
        (ANYCAST_IP, "yes", "aws:ap-southeast-1"),
    ]


def test_the_command_line(service, tmp_path):
    one = ["192.0.2.9", "--zone", "blog"]
    assert "NRT, then" in service.cli("hint", "set", *one, "oracle:ap-tokyo-1").stdout
    assert service.cli("hint", "get", *one).stdout == "oci:ap-tokyo-1\n"
    exported = service.cli("hint", "export").stdout
    service.cli("hint", "delete", *one)
    assert "has no hint" in service.cli("hint", "get", *one, status=1).stderr

    bad = service.cli("hint", "import", "-", stdin=exported + "blog,::9,aws,nowhere,\n", status=1)
    assert "standard input:4: unknown region" in bad.stderr
    assert json.loads(service.cli("hint", "list", "--format", "json").stdout)["total_count"] == 1
    (tmp_path / "hints.csv").write_text(exported.replace(",", ";"), encoding="utf-16")
    assert "2 hints" in service.cli("hint", "import", tmp_path / "hints.csv").stdout
    assert service.tiers("192.0.2.9", "blog").startswith("hint NRT")


@needs(GRPCURL)
def test_grpc(service):
    assert service.rpc("SetHint", zone="blog", **mapping(ANYCAST_IP))["origin"]["basis"] == "hint"
    assert service.rpc("ListHints", zone="blog")["hints"][0]["region"] == "us-east-1"
    result = service.rpc("BatchDeleteHints", zone="blog", origin_ips=[ANYCAST_IP, "::1"])
    assert (len(result["succeeded"]), len(result["failed"])) == (1, 1)
    with pytest.raises(RpcError, match="NotFound"):
        service.rpc("GetHint", zone="blog", origin_ip=ANYCAST_IP)
