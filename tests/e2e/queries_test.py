"""The service answers as `uptier plan` does, over gRPC and HTTP."""

import pytest

from binary import ANYCAST_IP, error_of, example, plan, run
from service import ADMIN_TOKEN, RpcError
from tools import GRPCURL, needs

FIELDS = ["zone", "ip", "anycast", "region", "basis", "primary", "fallback", "spread", "route"]


@pytest.fixture(scope="module")
def origins():
    return plan(*example(), "--from", "SYD")["origins"]


def essentials(origin):
    return {field: origin[field] for field in FIELDS}


def test_http(service, origins):
    for origin in origins:
        path = f"/v1/upstream?ip={origin['ip']}&zone={origin['zone']}&pop=SYD"
        status, answer = service.request("GET", path)
        assert (status, essentials(answer)) == (200, essentials(origin))
    assert service.request("GET", "/v1/upstream?ip=nonsense")[0] == 400
    assert service.request("GET", "/v1/upstream?ip=192.0.2.1", token="wrong")[0] == 401


@needs(GRPCURL)
def test_health_needs_no_token_and_no_proto_file(service):
    assert service.rpc("Check", token="") == {"status": "SERVING"}


@needs(GRPCURL)
def test_get_upstream(service):
    origin = service.rpc("GetUpstream", ip=ANYCAST_IP, zone="shop", pop="ORD")["origin"]
    assert origin["route"] == ["SIN", "HKG", "origin"]
    assert origin["evidence"]["pops"] == ["ORD", "SIN"]
    with pytest.raises(RpcError, match="InvalidArgument"):
        service.rpc("GetUpstream", ip="nonsense")
    with pytest.raises(RpcError, match="NotFound"):
        service.rpc("GetUpstream", ip=ANYCAST_IP, pop="XXX")
    with pytest.raises(RpcError, match="Unauthenticated"):
        service.rpc("GetUpstream", ip=ANYCAST_IP, token="wrong")


def test_explain_says_the_same_from_a_server_as_from_files(service):
    query = ["explain", ANYCAST_IP, "--zone", "shop", "--from", "SYD"]
    remote = run(*query, "--server", service.grpc, env={"UPTIER_ADMIN_TOKEN": ADMIN_TOKEN})
    assert remote.stdout == run(*query, *example()).stdout


@pytest.mark.parametrize("port", ["grpc", "http"])
def test_a_port_in_use_is_an_error(service, port, tmp_path):
    listen = {"grpc": "127.0.0.1:0", "http": "127.0.0.1:0", port: getattr(service, port)}
    flags = [f"--{name}={address}" for name, address in listen.items()]
    assert "cannot listen" in error_of("serve", *example(), "--state", tmp_path / "second", *flags)
