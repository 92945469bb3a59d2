"""A service and its nodes."""

import contextlib
import http.client
import json
import signal
import ssl
from pathlib import Path
from typing import Any

from lab.authority import Authority
from lab.hosts import CheckFailed, Host, Program, expect, wait_for
from lab.node import Node, NodeSpec
from lab.settings import Settings, to_toml

TOKEN = "a-token-for-the-lab-only"
GRPC_PORT, HTTP_PORT = 7400, 7401

# Synthetic: real cities, but no real fleet.
POPS = """pop,latitude,longitude,tier
FRA,50.03,8.57,1
HKG,22.31,113.92,1
LHR,51.47,-0.45,2
NRT,35.77,140.39,2
ORD,41.98,-87.90,1
SIN,1.36,103.99,1
"""


class Cdn:
    """Everything speaks TLS that can. `cleanup` ends all of it."""

    def __init__(
        self,
        uptier: Path,
        folder: Path,
        host: Host,
        cleanup: contextlib.ExitStack,
        settings: Settings,
        pops: str = POPS,
        authority: Authority | None = None,
    ) -> None:
        self.uptier, self.folder, self.host, self.cleanup = uptier, folder, host, cleanup
        folder.chmod(0o755)  # nginx's workers run as www-data.
        self.nodes: dict[str, Node] = {}
        self.authority = authority or Authority(folder / "authority")
        certificate = self.authority.issue(f"service-{host.address}", f"IP:{host.address}")
        self.grpc = f"{host.address}:{GRPC_PORT}"
        (folder / "pops.csv").write_text(pops)
        (folder / "admin.token").write_text(TOKEN)
        own: Settings = {
            "state": "state",
            "files.pops": "pops.csv",
            "listen.grpc": self.grpc,
            "listen.http": f"{host.address}:{HTTP_PORT}",
            "tls.certificate": certificate,
            "tls.private_key": certificate,
            "tls.pop_ca": self.authority.certificate,
            "auth.admin_token_file": "admin.token",
            "fetch.enabled": False,
        }
        self.config = folder / "uptier.toml"
        self.settings = own | settings
        self.config.write_text(to_toml(self.settings))
        self.service = Program(
            host, folder / "service.log", uptier, "serve", "--config", self.config
        )
        cleanup.callback(self.service.kill)
        self.start_service()

    def start_service(self) -> None:
        self.service.start()
        wait_for("the service", lambda: self.host.listens_on(GRPC_PORT))

    def reconfigure(self, settings: Settings) -> None:
        self.settings |= settings
        self.config.write_text(to_toml(self.settings))
        self.reload_service()

    def reload_service(self) -> None:
        def reloads() -> int:
            return self.service.log.read_text().count("reload.done")

        before = reloads()
        self.service.signal(signal.SIGHUP)
        wait_for("the service to reload", lambda: reloads() > before)

    def client_flags(self) -> list[object]:
        token = self.folder / "admin.token"
        return [
            "--server",
            self.grpc,
            "--ca-file",
            self.authority.certificate,
            "--token-file",
            token,
        ]

    def cli(self, *words: object, stdin: str = "") -> str:
        return self.host.run(self.uptier, *words, *self.client_flags(), stdin=stdin)

    def api(self, method: str, path: str, body: object = None) -> Any:
        context = ssl.create_default_context(cafile=self.authority.certificate)
        connection = http.client.HTTPConnection(self.host.address)
        plain = self.host.connect(HTTP_PORT)
        with context.wrap_socket(plain, server_hostname=self.host.address) as connection.sock:
            text = None if body is None else json.dumps(body)
            connection.request(method, path, text, {"Authorization": f"Bearer {TOKEN}"})
            response = connection.getresponse()
            answer = json.load(response)
        expect(response.status == 200, f"{method} {path}: {answer}")
        return answer

    def register(self, hostname: str, *rest: object) -> None:
        """The zone is the hostname's first label."""
        self.cli("origin", "set", hostname, *rest, "--zone", hostname.split(".")[0])

    def decision(self, hostname: str, pop: str = "") -> dict[str, Any]:
        return dict(self.api("GET", f"/v1/upstream?ip={hostname}&pop={pop}"))

    def routes(self, origin: str, pops: list[str]) -> dict[str, list[str]]:
        return {pop: self.decision(origin, pop)["route"] for pop in pops}

    def primary(self, hostname: str) -> str:
        return str(self.decision(hostname)["primary"])

    def add_node(self, spec: NodeSpec, hostnames: list[str]) -> Node:
        """Enrols it and writes its files. `hostnames` get server blocks in routing mode."""
        certificate, authority = self.authority.issue(spec.pop), self.authority.certificate
        shared: Settings = {"service.address": self.grpc, "origins.ca_file": authority}
        for section in ("service",) if spec.cache in ("varnish", "none") else ("service", "tiers"):
            shared[f"{section}.certificate"] = shared[f"{section}.private_key"] = certificate
            shared[f"{section}.ca_file"] = authority
        node = Node(spec, self.folder / spec.name, spec.uptier or self.uptier, shared)
        node.write_cache_config(hostnames)
        self.cleanup.callback(node.kill_caches)
        self.cleanup.callback(node.agent.kill)
        self.cli("node", "add", spec.pop, spec.host.address, "--name", spec.name)
        self.nodes[spec.name] = node
        return node

    def start_nodes(self, dead: int = 0) -> None:
        """`dead` is how many of Varnish's backends and directors are to stay sick."""
        for node in self.nodes.values():
            node.agent.start()
        for node in self.nodes.values():
            node.start_caches()
        for node in self.nodes.values():
            node.wait_until_serving()
        self.settle()
        for node in self.nodes.values():
            node.wait_for_healthy_peers(dead)

    def in_pop(self, pop: str) -> list[Node]:
        return [node for node in self.nodes.values() if node.pop == pop]

    def reports(self) -> dict[str, dict[str, Any]]:
        return {entry["node"]: entry for entry in self.api("GET", "/v1/nodes")["nodes"]}

    def version(self) -> int:
        return int(self.api("GET", "/v1/status")["plan_version"])

    def settle(self, *only: Node) -> None:
        """Waits until the nodes' caches obey the plan as it is now."""
        version = self.version()
        nodes = only or tuple(self.nodes.values())

        def behind() -> list[dict[str, Any]]:
            reports = self.reports()
            return [
                report
                for node in nodes
                if int((report := reports[node.name])["applied_version"]) < version
                or report.get("has_module", node.has_module) != node.has_module
            ]

        try:
            wait_for(f"version {version}", lambda: not behind(), 180)
        except CheckFailed as failure:
            raise CheckFailed(f"{failure}: {behind()}") from None
        for node in nodes:
            node.wait_for_old_workers()

    def purge(self, *words: object) -> None:
        """Returns once no cache serves the purged content."""
        self.cli("purge", *words, "--wait", "90s")
        for node in self.nodes.values():
            node.wait_for_old_workers()
