"""One node: a real cache, and the real agent that steers it."""

import http.client
import os
import shutil
import time
from dataclasses import dataclass, field
from email.message import Message
from pathlib import Path
from typing import Any

from lab import cache_configs, trafficserver_config
from lab.hosts import Host, Program, awaits_signals, events_in, wait_for
from lab.settings import Settings, to_toml

CLIENT_PORT = 8080
TIER_PORT = 7443
ORIGIN_TIMEOUT_SECONDS = 3

# Each change of plan makes every Varnish compile its VCL twice. GCC would take most of the time.
QUICK_COMPILER = "exec tcc -shared -o %o %s"

# scripts/sanitize sets these: the modules' folder, and the runtime that they need.
MODULES = os.environ.get("UPTIER_MODULES")
PRELOAD = (
    [
        "env",
        f"LD_PRELOAD={runtime}",
        f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0",
    ]
    if (runtime := os.environ.get("UPTIER_PRELOAD"))
    else []
)


@dataclass(frozen=True)
class Reply:
    status: int  # 0 if none came.
    body: bytes = b""
    headers: Message = field(default_factory=Message)
    seconds: float = 0

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")


@dataclass(frozen=True)
class NodeSpec:
    name: str  # The PoP, a dash and a number.
    host: Host
    cache: str = "nginx"
    mode: str = "sites"
    settings: Settings = field(default_factory=dict)
    uptier: Path | None = None  # The agent's binary, if it is not the service's.
    module: bool = False  # Whether its caches have uptier's module.

    @property
    def pop(self) -> str:
        return self.name.split("-")[0].upper()

    @property
    def local(self) -> str:
        """A loopback address that no other node has, since tests' nodes share one machine."""
        first, second, *rest = self.host.address.split(".")
        return ".".join(["127", str(int(second) + 128) if first == "127" else "74", *rest])


class Node:
    def __init__(self, spec: NodeSpec, folder: Path, uptier: Path, shared: Settings) -> None:
        folder.mkdir(parents=True)
        self.spec, self.folder, self.uptier = spec, folder, uptier
        self.name, self.pop, self.host = spec.name, spec.pop, spec.host
        self.listen = f"{self.host.address}:{CLIENT_PORT}"
        self.has_many_sites = False
        self.has_module = spec.module or spec.cache == "trafficserver"
        self.runroot = folder / "trafficserver"
        self.config = folder / "agent.toml"
        self.agent = Program(
            self.host, folder / "agent.log", uptier, "agent", "--config", self.config
        )

        nginx = [*PRELOAD, "nginx", "-c", str(folder / "nginx.conf")]
        varnish_tier = (
            f"{spec.local}:7420" if "+" in spec.cache else f"{self.host.address}:{TIER_PORT}"
        )
        self.caches: dict[str, Program] = {}
        if "nginx" in spec.cache:
            self.caches["nginx"] = Program(self.host, folder / "nginx.log", *nginx)
        if "varnish" in spec.cache:
            self.caches["varnish"] = Program(
                self.host,
                folder / "varnish.log",
                *[*PRELOAD, "varnishd", "-F", "-j", "none"],
                *(["-p", "thread_pool_stack=1m"] if PRELOAD else []),
                *["-n", folder / "varnish", "-f", folder / "main.vcl", "-s", "malloc,128m"],
                *["-a", self.listen, "-a", f"tier={varnish_tier}", "-T", "127.0.0.1:0"],
                *["-p", "thread_pool_min=10", "-p", "vsl_space=4m"],
                *["-p", f"cc_command={QUICK_COMPILER}"],
                *["-p", f"vmod_path={folder}/vmods:{cache_configs.debians_vmods()}"],
            )
            (folder / "vmods").mkdir()
            if spec.module:
                self.install_vmod()
        if spec.cache == "trafficserver":
            command = [*PRELOAD, *trafficserver_config.command(self.runroot)]
            self.caches["trafficserver"] = Program(self.host, folder / "server.log", *command)
        own: Settings = {
            "pop": self.pop,
            "node": self.name,
            "state": "agent",
            "cache": spec.cache,
            "mode": spec.mode,
            "tiers.bind_address": self.host.address,
            "origins.timeout": f"{ORIGIN_TIMEOUT_SECONDS}s",
            "nginx.command": nginx,
            "nginx.local": f"{spec.local}:7410",
            "nginx.http_entry": varnish_tier if "+" in spec.cache else self.listen,
            "nginx.listen": [self.listen],
            "varnish.command": ["varnishadm", "-n", folder / "varnish"],
            "varnish.main_vcl": "main.vcl",
            # So that a check of the caches' own retries is not helped by a failover.
            "checks.enabled": False,
            # The agent also polls the cache this often, and each poll of Varnish starts a process.
            "reloads.least_interval": "250ms" if spec.cache != "nginx" else "10ms",
            "reloads.stagger": "100ms",
        }
        self.settings = own | shared | spec.settings
        self.config.write_text(to_toml(self.settings))

    def built(self, name: str) -> Path:
        """A module that was built with the agent's binary."""
        return Path(MODULES or self.uptier.parent.parent / "edge") / name

    def install_vmod(self) -> None:
        shutil.copy(self.built("varnish/libvmod_uptier.so"), self.folder / "vmods")

    def write_cache_config(self, hostnames: list[str], vcl: str = "", static: bool = False) -> None:
        if self.spec.cache == "trafficserver":
            self.write_runroot(hostnames)
            return
        if self.spec.mode == "routing" and self.spec.cache == "nginx":
            block = cache_configs.nginx_snippet("routing")
            self.write_http(cache_configs.for_each_site(block, self.listen, hostnames, static))
        else:
            self.write_nginx_conf("")
        main_vcl = cache_configs.main_vcl(self.folder, self.spec.mode, vcl)
        (self.folder / "main.vcl").write_text(main_vcl)

    def write_runroot(self, hostnames: list[str]) -> None:
        tier_tls = bool(self.settings.get("tiers.certificate"))
        lines = trafficserver_config.lines_for_uptier(self.folder, tier_tls)
        if self.spec.mode == "routing":
            lines["remap.config"] += trafficserver_config.rules_for(hostnames)
        trafficserver_config.write(self.runroot, lines)
        shutil.copy(self.built("trafficserver/uptier.so"), self.runroot / "modules")

    def write_nginx_conf(self, servers: str) -> None:
        """`servers` may use the cache zone `uptier`."""
        self.write_http(cache_configs.nginx_snippet("sites") + servers)

    def write_http(self, text: str) -> None:
        http = (cache_configs.for_many_sites() if self.has_many_sites else "") + text
        (self.folder / "nginx.conf").write_text(cache_configs.nginx_conf(self.folder, http))
        self.enable_module()

    def enable_module(self) -> None:
        """Enables nginx's module as its package does, or disables it, by `has_module`."""
        enabled = self.folder / "modules-enabled/uptier.conf"
        enabled.parent.mkdir(exist_ok=True)
        enabled.unlink(missing_ok=True)
        if self.has_module:
            enabled.write_text(f"load_module {self.built('nginx/ngx_http_uptier_module.so')};\n")

    def start_caches(self) -> None:
        for name, cache in self.caches.items():
            wait_for(f"{self.name}'s files", (self.folder / "agent" / name).exists)
            (self.runroot / "var/diags.log").unlink(missing_ok=True)
            cache.start()

    def wait_until_serving(self) -> None:
        def serving() -> int:
            for cache in self.caches.values():
                cache.expect_running()
            return self.get("unknown.example", "/").status

        wait_for(f"{self.name}'s cache", serving)
        if "trafficserver" in self.caches:
            wait_for("its storage", lambda: trafficserver_config.has_storage(self.runroot))

    def accepting_workers(self) -> list[int]:
        """The ids of the nginx workers that take new connections."""
        titles = self.caches["nginx"].child_titles() if "nginx" in self.caches else {}
        return [pid for pid, title in titles.items() if title.endswith("worker process")]

    def wait_for_old_workers(self) -> None:
        """Waits until nginx has finished every reload that it was told of.

        An nginx that has just started answers with the newest version, so the agent may confirm a
        reload before it has begun. After one, old workers accept beside the new for 100 ms.
        """

        def finished() -> bool:
            master = self.caches["nginx"].family()[:1]
            most = cache_configs.NGINX_WORKERS
            return all(map(awaits_signals, master)) and len(self.accepting_workers()) <= most

        if "nginx" in self.caches:
            wait_for(f"{self.name}'s old workers", finished)

    def wait_for_healthy_peers(self, dead: int = 0) -> None:
        """A Varnish that started before a peer takes it for dead until two probes succeed."""
        if "varnish" in self.caches:
            listing = ("varnishadm", "-n", self.folder / "varnish", "backend.list")
            wait_for(
                f"{self.name}'s peers", lambda: self.host.run(*listing).count(" sick ") <= dead
            )

    def kill_caches(self) -> None:
        for cache in self.caches.values():
            cache.kill()

    def events(self, name: str) -> list[dict[str, Any]]:
        return events_in(self.agent.log, name)

    def connection(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(self.listen)
        connection.sock = self.host.connect(CLIENT_PORT)
        connection.auto_open = 0  # It would reconnect outside the namespace.
        return connection

    def get(
        self,
        hostname: str,
        path: str,
        headers: dict[str, str] | None = None,
        method: str = "GET",
        body: bytes | None = None,
    ) -> Reply:
        """One request, on a connection of its own."""
        began = time.monotonic()
        try:
            connection = self.connection()
            with connection.sock:
                connection.request(method, path, body, {"Host": hostname} | (headers or {}))
                response = connection.getresponse()
                content = response.read()
        except (OSError, http.client.HTTPException) as error:
            return Reply(0, repr(error).encode())
        return Reply(response.status, content, response.headers, time.monotonic() - began)
