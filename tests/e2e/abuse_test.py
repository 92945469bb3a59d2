"""Oversized, deeply nested and slow requests are refused, while others are served."""

import contextlib
import select
import socket

import pytest

from binary import ANYCAST_IP, EXAMPLE, UPTIER, error_of, example
from service import Service, hints_path, wait_for

BODY_ROUTES = [("PUT", hints_path("shop", "batch")), ("POST", "/v1/probes"), ("PUT", "/v1/pins")]


def connect(service):
    return socket.create_connection(service.http.split(":"), timeout=30)


@pytest.mark.parametrize("opening", [b"[", b'{"samples":', b'{"samples":[{"x":['])
def test_deep_nesting(service, opening):
    for route in BODY_ROUTES:
        assert service.request(*route, opening * 50_000)[0] == 400
    assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"


def test_a_huge_body_is_refused_before_it_is_sent(service):
    with connect(service) as client:
        head = f"Authorization: Bearer {service.token}\r\nContent-Length: {10**12}"
        client.sendall(f"POST /v1/probes HTTP/1.1\r\nHost: a\r\n{head}\r\n\r\n".encode())
        assert client.recv(100).startswith(b"HTTP/1.1 413")


def test_clients_that_drip_are_cut_off(tmp_path):
    (tmp_path / "uptier.toml").write_text('[limits]\nrequest_timeout = "1s"')
    with Service(tmp_path / "state", *example(), "--config", tmp_path / "uptier.toml") as service:
        clients = [connect(service) for _ in range(40)]
        for client in clients[:20]:
            client.sendall(b"GET /healthz HTTP/1.1\r\nSlow: ")
        for client in clients[20:]:
            client.sendall(b"POST /v1/probes HTTP/1.1\r\nHost: a\r\nContent-Length: 99999\r\n\r\n")

        def all_are_closed():
            assert service.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"
            for client in clients:
                with contextlib.suppress(OSError):
                    client.send(b"a")
            return len(select.select(clients, [], [], 0)[0]) == len(clients)

        wait_for(all_are_closed)


def test_input_that_would_fill_the_memory_is_refused(tmp_path):
    with open(tmp_path / "origins.csv", "w") as origins:
        origins.write("zone,hostname,origin\n")
        origins.truncate(300 << 20)
    endless_record = """(echo '{"type": "ping", "result": ['; yes ' {"rtt": 1},') |"""
    plan = f"{UPTIER} plan --pops {EXAMPLE}/pops.csv"
    for command, words in [
        (f"{plan} --origins {tmp_path}/origins.csv", "larger than the limit of 256 MiB"),
        (f"{endless_record} {plan} --probes -", ":1: the record is longer than the limit"),
        (f"{UPTIER} status --server 127.0.0.1:1 --token-file /dev/zero", "larger than the limit"),
    ]:
        assert words in error_of("-c", f"ulimit -v 2000000; {command}", uptier="/bin/bash")
