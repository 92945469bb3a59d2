"""Tokens, TLS and limits."""

import contextlib
import socket
import ssl
import subprocess

import pytest

from binary import ANYCAST_IP, error_of, example, run
from service import RpcError, Service, hints_path, mapping
from tools import GRPCURL, needs

SAMPLE = {"pop": "ORD", "target": "192.0.2.1", "rtt_ms": 5}
SHOPS_ROUTES = [
    ("GET", hints_path("shop"), None),
    ("GET", hints_path("SHOP", ANYCAST_IP), None),
    ("PUT", hints_path("shop", ANYCAST_IP), mapping(ANYCAST_IP)),
    ("DELETE", hints_path("shop", ANYCAST_IP), None),
    ("PUT", hints_path("shop", "batch"), [mapping(ANYCAST_IP)]),
    ("DELETE", hints_path("shop", "batch"), [ANYCAST_IP]),
    ("GET", hints_path("shop", "supported_regions"), None),
    ("GET", "/client/v4/zones/shop/argo/tiered_caching", None),
    ("PATCH", "/client/v4/zones/shop/argo/tiered_caching", {"value": "off"}),
    ("DELETE", "/client/v4/zones/shop/cache/tiered_cache_smart_topology_enable", None),
    ("GET", "/v1/zones/shop/origins?zone=blog", None),
]
READING_ROUTES = [
    ("GET", f"/v1/{name}?ip={ANYCAST_IP}&zone=shop") for name in ("upstream", "explain")
]
OPERATORS_ROUTES = [
    *(("GET", f"/v1/{name}") for name in ("status", "versions", "moves", "audit", "tokens")),
    *(("POST", f"/v1/{name}") for name in ("rollback", "replan", "tokens", "feeds/aws/refresh")),
    *(("PUT", f"/v1/{name}") for name in ("pins", "drains/SIN", "freeze")),
    *(("DELETE", f"/v1/{name}") for name in ("pins", "drains/SIN", "freeze", "tokens/x")),
]


def statuses(service, routes, token):
    return {service.request(*route, token=token)[0] for route in routes}


@needs(GRPCURL)
def test_nor_over_grpc(service):
    token, version = service.new_token("--zone", "blog"), service.version()
    query, one = {"ip": ANYCAST_IP, "zone": "shop"}, {"zone": "shop", "origin_ip": ANYCAST_IP}
    calls = {"GetUpstream": query, "Explain": query, "BatchGetUpstream": {"requests": [query]}}
    calls |= {"GetHint": one, "DeleteHint": one, "SetHint": one | mapping(ANYCAST_IP)}
    for method in [
        "ListHints",
        "BatchSetHints",
        "BatchDeleteHints",
        "ListOrigins",
        "GetSwitch",
        "SetSwitch",
    ]:
        calls[method] = {"zone": "shop"}
    for method in [
        "Watch",
        "ReportProbes",
        "GetStatus",
        "Freeze",
        "ListAudit",
        "ListMoves",
        "CreateToken",
    ]:
        calls[method] = {}
    for method, request in calls.items():
        with pytest.raises(RpcError, match="PermissionDenied"):
            service.rpc(method, request, token=token)
    assert service.rpc("ListHints", token=token)["hints"] == []
    smuggled = [{"zone": "shop", **mapping(ANYCAST_IP)}]
    assert service.rpc("BatchSetHints", zone="blog", hints=smuggled, token=token)["failed"]
    assert service.version() == version


def test_tokens_are_stored_hashed_and_revoked_at_once(service):
    token = service.new_token("--zone", "shop", "--label", "deploys")
    service.ok("PUT", hints_path("shop", "::7"), mapping("::7"), token)
    assert "(deploys)" in service.ok("GET", "/v1/audit?zone=shop")["entries"][0]["actor"]
    for file in service.state.glob("state.db*"):
        assert file.stat().st_mode & 0o077 == 0
        for secret in (token[-40:], service.token):
            assert secret.encode() not in file.read_bytes()
    token_id = run("token", "list", "--state", service.state).stdout.splitlines()[1].split()[0]
    run("token", "revoke", "--state", service.state, token_id)
    assert service.request("GET", hints_path("shop"), token=token)[0] == 401

    made = service.ok("POST", "/v1/tokens", {"role": "operator"})
    service.ok("DELETE", f"/v1/tokens/{made['id']}", token=made["secret"])
    assert service.request("GET", "/v1/status", token=made["secret"])[0] == 401


def test_routes_are_open_on_loopback_only_until_there_is_a_token(tmp_path):
    with Service(tmp_path, *example(), token="") as service:
        assert statuses(service, READING_ROUTES, "") == {200}
        assert statuses(service, SHOPS_ROUTES + OPERATORS_ROUTES, "") == {401}
        service.new_token("--zone", "blog")
        assert statuses(service, READING_ROUTES, "") == {401}


def test_another_address_needs_tls_or_a_proxy(tmp_path):
    flags = [*example(), "--state", tmp_path, "--http", "0.0.0.0:7401"]
    assert "without TLS" in error_of("serve", *flags)
    assert "is valid" in run("check", *flags, "--behind-tls-proxy").stdout


def issue(folder, name, common_name, authority=None):
    """Writes NAME.pem and NAME.key. With no authority, it is one."""
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-days",
        "30",
    ]
    command += ["-subj", f"/CN={common_name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    if authority:
        command += ["-CA", f"{authority}.pem", "-CAkey", f"{authority}.key"]
        command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@needs(GRPCURL)
def test_tls_mutual_tls_and_renewal(tmp_path):
    for args in [("ca", "ca"), ("server", "server", "ca"), ("syd", "SYD", "ca"), ("fake", "SYD")]:
        issue(tmp_path, *args)
    config = tmp_path / "uptier.toml"
    config.write_text('[tls]\ncertificate="server.pem"\nprivate_key="server.key"\npop_ca="ca.pem"')

    def as_pop(name):
        return ["-cert", tmp_path / f"{name}.pem", "-key", tmp_path / f"{name}.key"]

    with Service(tmp_path / "s", *example(), "--config", config, ca=tmp_path / "ca.pem") as service:
        assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"
        assert "Plan version" in service.cli("status").stdout
        assert service.rpc("GetUpstream", ip="::7", token="", flags=as_pop("syd"))["origin"][
            "route"
        ]
        with pytest.raises(RpcError, match="only as itself"):
            service.rpc("ReportProbes", samples=[SAMPLE], token="", flags=as_pop("syd"))
        with pytest.raises(RpcError):
            service.rpc(
                "GetUpstream", ip="::7", token="", flags=[*as_pop("fake"), "-connect-timeout=2"]
            )
        with pytest.raises(RpcError, match="client certificate"):
            service.rpc("GetUpstream", ip="::7", token=service.new_token("--pop", "SYD"))

        issue(tmp_path, "server", "renewed", "ca")
        service.reload()
        host, port = service.http.split(":")
        assert ssl.get_server_certificate((host, port)) == (tmp_path / "server.pem").read_text()
        (tmp_path / "server.key").write_text((tmp_path / "syd.key").read_text())
        assert "is not the key of" in service.reload("reload.failed")["error"]
        assert service.rpc("Check")["status"] == "SERVING"


@pytest.fixture
def limited(tmp_path):
    limits = (
        "zone_requests_per_second = 1\nmax_body_bytes = 2000\nmax_connections = 8\nmax_streams = 2"
    )
    (tmp_path / "uptier.toml").write_text("[limits]\n" + limits)
    with Service(tmp_path / "state", *example(), "--config", tmp_path / "uptier.toml") as service:
        yield service


@needs(GRPCURL)
def test_the_body_limit(limited):
    assert limited.request("PUT", hints_path("shop", "batch"), b" " * 3000)[0] == 413
    with pytest.raises(RpcError, match="ResourceExhausted"):
        limited.rpc("GetUpstream", ip="1" * 3000)


@pytest.mark.parametrize("port", ["http", pytest.param("grpc", marks=needs(GRPCURL))])
def test_idle_connections_shut_nobody_out(limited, port):
    address = getattr(limited, port).split(":")
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(100)]
        assert limited.ok("GET", "/healthz") if port == "http" else limited.rpc("GetStatus")
        while held[0].recv(1000):  # The oldest has made room, so this ends.
            pass


@needs(GRPCURL)
def test_health_watchers_with_no_token_cannot_take_every_stream(limited):
    watch = [GRPCURL, "-plaintext", limited.grpc, "grpc.health.v1.Health/Watch"]
    with subprocess.Popen(watch, stdout=subprocess.PIPE, text=True) as first:
        try:
            assert first.stdout.readline() == "{\n"
            second = subprocess.run(watch, capture_output=True, text=True, timeout=30, check=False)
            assert "too many streams" in second.stderr
            assert limited.snapshot(pop="SYD")["snapshot"]
        finally:
            first.kill()
