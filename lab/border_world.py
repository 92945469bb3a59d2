"""The failover stage's synthetic map: a fleet with witnesses, and a contour behind a border."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from lab.cdn import GRPC_PORT, HTTP_PORT, Cdn
from lab.hosts import Host, wait_for
from lab.network import Network, dropping
from lab.node import Node, NodeSpec
from lab.origin import Origin
from lab.settings import Settings

POPS = """pop,latitude,longitude,asn,contour
FRA,50.03,8.57,64501,
HKG,22.31,113.92,64502,
ORD,41.98,-87.90,64503,
SIN,1.36,103.99,64504,
AKL,-37.01,174.79,64505,isle
CHC,-43.49,172.53,64506,isle
WLG,-41.33,174.81,64507,isle
"""
OUTSIDE, INSIDE = ["FRA", "HKG", "ORD", "SIN"], ["AKL", "CHC", "WLG"]
OUTSIDE_PREFIX, INSIDE_PREFIX = "198.18.0.0/24", "198.18.1.0/24"

SHOP = "shop.example"
LONE_WITNESS = "home"

# Shortened from 15 s and 5 min. The grace for a 503 is the default.
INTERVAL_SECONDS = 3
TIMING: Settings = {"failover.interval": f"{INTERVAL_SECONDS}s", "failover.hold": "2s"}


class BorderWorld:
    """One router joins every host, with no delay. SHOP's upper tiers are SIN and HKG outside."""

    def __init__(self, uptier: Path, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self.cleanup, self.network, self.hosts = cleanup, Network(folder, cleanup), 1
        self.router = self.network.add_host("router", "198.18.2.1")
        settings = TIMING | {"failover.origins": "enforced"}
        settings["witness"] = [{"name": LONE_WITNESS, "asn": 64510}]
        self.cdn = Cdn(uptier, folder, self.add_host(), cleanup, settings, POPS)
        self.own = self.start_own_service(uptier, folder / "isle")

        self.main, self.standby = self.add_origin("main"), self.add_origin("standby")
        self.copy = self.add_origin("copy", inside=True)
        places = ["--standby", self.standby.endpoint, "--copy", f"isle={self.copy.endpoint}"]
        self.cdn.register(SHOP, self.main.endpoint, *places, "--webhook", "none")
        for origin, region in (
            (SHOP, "ap-southeast-1"),
            (self.copy.host.address, "ap-southeast-2"),
        ):
            self.cdn.cli("hint", "set", origin, f"aws:{region}", "--zone", "shop")

        for pop in OUTSIDE + INSIDE:
            self.add_node(pop)
        self.cdn.start_nodes()
        self.wait_until_well(self.cdn, OUTSIDE + INSIDE)

    def add_host(self, inside: bool = False) -> Host:
        self.hosts += 1
        return self.network.attach(
            f"h{self.hosts}", f"198.18.{int(inside)}.{self.hosts}", self.router
        )

    def add_origin(self, name: str, inside: bool = False) -> Origin:
        origin = Origin(name, self.add_host(inside), 80)
        self.cleanup.callback(origin.stop)
        return origin

    def start_own_service(self, uptier: Path, folder: Path) -> Cdn:
        folder.mkdir()
        main = self.cdn
        token = main.api("POST", "/v1/tokens", {"role": "contour", "subject": "isle"})["secret"]
        (folder / "contour.token").write_text(token)
        settings = TIMING | {
            "contour.name": "isle",
            "contour.follow": f"https://{main.host.address}:{HTTP_PORT}",
            "contour.token_file": "contour.token",
            "contour.ca_file": main.authority.certificate,
            "contour.interval": "200ms",
        }
        host = self.add_host(inside=True)
        return Cdn(uptier, folder, host, self.cleanup, settings, POPS, main.authority)

    def add_node(self, pop: str) -> None:
        settings: Settings = {"checks.enabled": True, "probes.enabled": False}
        if pop in INSIDE:
            certificate = self.cdn.authority.issue(pop)
            alternative = {
                "name": "isle",
                "address": f"{self.own.host.address}:{GRPC_PORT}",
                "certificate": certificate,
                "private_key": certificate,
                "ca_file": self.cdn.authority.certificate,
            }
            settings["alternative"] = [alternative]
        host = self.add_host(pop in INSIDE)
        self.cdn.add_node(
            NodeSpec(f"{pop.lower()}-1", host, settings=settings, module=True), [SHOP]
        )

    def node(self, pop: str) -> Node:
        return (self.cdn.in_pop(pop) + self.own.in_pop(pop))[0]

    @contextlib.contextmanager
    def power_cut(self, node: Node) -> Iterator[None]:
        """Its address then answers nothing at all."""
        node.agent.kill()
        node.kill_caches()
        with dropping(self.router, f"ip daddr {node.host.address}"):
            yield
        node.agent.start()
        node.start_caches()
        node.wait_until_serving()

    @staticmethod
    def wait_until_well(cdn: Cdn, pops: list[str]) -> None:
        def well() -> bool:
            health = cdn.api("GET", "/v1/health")
            active = {w["witness"] for w in health["witnesses"] if w["state"] == "active"}
            return active >= set(pops) and not health["outages"] and not health["alerts"]

        wait_for("every witness, and no outage", well)
        cdn.settle()
