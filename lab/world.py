"""The lab's map: six cities in a ring, and what stands in each. All of it is synthetic."""

import contextlib
import signal
from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path

from lab.cache_configs import nginx_conf
from lab.cdn import Cdn
from lab.hosts import Host, Program
from lab.network import Network
from lab.node import NodeSpec
from lab.origin import Origin
from lab.settings import Settings

# Each city, with the delay in ms, one way, to the next.
RING = {"FRA": 7, "LHR": 44, "ORD": 72, "NRT": 23, "HKG": 17, "SIN": 78}

WITH_NO_MODULE = ("lhr-1", "nrt-1")

# Both modes run side by side. Singapore has two nodes.
NODES = {"fra-1": "sites", "lhr-1": "routing", "ord-1": "sites", "nrt-1": "sites"}
NODES |= {"hkg-1": "routing", "sin-1": "sites", "sin-2": "routing"}

# In a mixed fleet, the other nodes run Traffic Server. Singapore's two are then of different kinds.
MIXED = "mixed"
MIXED_CACHES = {"fra-1": "nginx", "nrt-1": "varnish+nginx", "sin-2": "nginx"}

# The front ends, with their delay from the city. Chicago's answers fastest.
ANYCAST = "203.0.113.10"
FRONT_ENDS = {"ORD": 0, "FRA": 2, "SIN": 2}

SHOP, BLOG, NEWS = HOSTNAMES = ["shop.example", "blog.example", "news.example"]


@dataclass
class World:
    cdn: Cdn
    hosts: dict[str, Host]
    backend: Origin  # In Singapore, behind the anycast address. It serves SHOP and NEWS.
    unicast: Origin  # In Frankfurt. It serves BLOG.
    second_backend: Origin  # In Frankfurt, and idle until the backend moves.
    front_ends: list[Program]
    probes: bool  # Whether the agents probe.

    def move_backend(self) -> None:
        for front_end in self.front_ends:
            config = front_end.log.with_name("nginx.conf")
            config.write_text(
                config.read_text().replace(self.backend.endpoint, self.second_backend.endpoint)
            )
            front_end.signal(signal.SIGHUP)
        self.backend, self.second_backend = self.second_backend, self.backend

    def start_fleet(
        self,
        cache: str,  # Or MIXED.
        names: Iterable[str] = NODES,
        with_no_module: Container[str] = WITH_NO_MODULE,
    ) -> None:
        """Varnish by itself has no TLS, so it reaches the front end without."""
        for hostname in (SHOP, NEWS):
            port = 80 if cache == "varnish" else 443
            self.cdn.register(hostname, f"{ANYCAST}:{port}")
        self.cdn.register(BLOG, self.unicast.endpoint)
        # On a busy machine, nginx takes longer than the default to read thousands of sites.
        settings: Settings = {"probes.enabled": self.probes, "reloads.confirm_timeout": "3m"}
        for name in names:
            module = name not in with_no_module
            kind = MIXED_CACHES.get(name, "trafficserver") if cache == MIXED else cache
            spec = NodeSpec(name, self.hosts[name], kind, NODES[name], settings, module=module)
            self.cdn.add_node(spec, HOSTNAMES)
        self.cdn.start_nodes()


class Cities:
    def __init__(self, network: Network) -> None:
        self.network, self.names = network, list(RING)
        self.routers = {c: network.add_host(c, f"198.18.{i}.1") for i, c in enumerate(RING)}
        self.hosts_made = 1
        self.onward = {
            city: network.link(self.routers[city], self.routers[self.after(city, 1)], delay)
            for city, delay in RING.items()
        }
        for city in RING:
            for index, other in enumerate(RING):
                if other != city:
                    self.route(city, f"198.18.{index}.0/24", other)

    def after(self, city: str, steps: int) -> str:
        return self.names[(self.names.index(city) + steps) % len(RING)]

    def onward_ms(self, city: str, other: str) -> int:
        return 0 if city == other else RING[city] + self.onward_ms(self.after(city, 1), other)

    def distance_ms(self, city: str, other: str) -> int:
        return min(self.onward_ms(city, other), self.onward_ms(other, city))

    def route(self, city: str, prefix: str, towards: str) -> None:
        onward = self.onward_ms(city, towards) == self.distance_ms(city, towards)
        link = self.onward[city if onward else self.after(city, -1)]
        self.network.route(self.routers[city], prefix, link)

    def add_host(self, name: str, city: str, delay_ms: int = 0, also: str = "") -> Host:
        self.hosts_made += 1
        host = self.network.add_host(name, f"198.18.{self.names.index(city)}.{self.hosts_made}")
        link = self.network.link(host, self.routers[city], delay_ms)
        self.network.route(host, "default", link)
        self.network.route(self.routers[city], host.address, link)
        if also:
            self.network.ip(host, f"address add {also}/32 dev lo")
            self.network.route(self.routers[city], also, link)
        return host


def start_front_ends(cities: Cities, cdn: Cdn, backend: Origin) -> list[Program]:
    certificate = cdn.authority.issue("front-end", f"DNS:{SHOP}", f"DNS:{NEWS}")
    http = f"""    upstream backend {{ server {backend.endpoint}; keepalive 64; }}
    server {{
        listen 80; listen 443 ssl;
        server_name {SHOP} {NEWS};
        ssl_certificate {certificate}; ssl_certificate_key {certificate};
        proxy_http_version 1.1;
        proxy_set_header Host $host;
        proxy_set_header Connection "";
        proxy_set_header Lab-Source $remote_addr;
        location / {{ proxy_pass http://backend; }}
    }}"""
    front_ends = []
    for city, delay_ms in FRONT_ENDS.items():
        host = cities.add_host(f"front-{city}", city, delay_ms, also=ANYCAST)
        folder = cdn.folder / f"front-{city}"
        folder.mkdir()
        (folder / "nginx.conf").write_text(nginx_conf(folder, http))
        nginx = Program(host, folder / "nginx.log", "nginx", "-c", folder / "nginx.conf")
        cdn.cleanup.callback(nginx.kill)
        nginx.start()
        front_ends.append(nginx)
    for city in RING.keys() - FRONT_ENDS.keys():
        distances = {front: cities.distance_ms(city, front) for front in FRONT_ENDS}
        cities.route(city, ANYCAST, min(distances, key=distances.__getitem__))
    return front_ends


def build(uptier: Path, folder: Path, cleanup: contextlib.ExitStack, probes: bool = True) -> World:
    """Without `probes`, the plan changes only when a check changes it."""
    cities = Cities(Network(folder, cleanup))
    settings: Settings = {"planning.interval": "3s"} if probes else {}
    cdn = Cdn(uptier, folder, cities.add_host("service", "FRA"), cleanup, settings)
    backend = Origin("backend", cities.add_host("backend", "SIN"), 80)
    unicast = Origin("unicast", cities.add_host("unicast", "FRA", 1), 80)
    second_backend = Origin("backend", cities.add_host("second-backend", "FRA"), 80)
    for origin in (backend, unicast, second_backend):
        cleanup.callback(origin.stop)
    front_ends = start_front_ends(cities, cdn, backend)
    hosts = {name: cities.add_host(name, name.split("-")[0].upper()) for name in NODES}
    return World(cdn, hosts, backend, unicast, second_backend, front_ends, probes)
