"""Network namespaces, joined by links with delay."""

import contextlib
import functools
import os
import subprocess
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path

from lab.hosts import Host, Program, wait_for

# Both ends of every link have it, so that no ARP adds a round trip.
MAC = "02:00:00:00:00:01"

# Every namespace's name begins with this, also in the processes that this one forks.
NAME_PREFIX = f"uptier{os.getpid()}-"


@functools.cache
def unavailable() -> str:
    """Why the network cannot be built here, or "" if it can."""
    trial = f"{NAME_PREFIX}trial{threading.get_native_id()}"
    script = f"""ip netns add {trial} || exit; trap 'ip netns delete {trial}' EXIT
        ip -n {trial} link add one type veth peer name two &&
        ip netns exec {trial} ip tuntap add dev three mode tap"""
    result = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=False)
    return (result.stderr.strip() or "ip failed") if result.returncode else ""


class Network:
    """Nothing in it has a route to the outside. `cleanup` removes all of it.

    Its namespaces are named after `folder`, so several networks can stand side by side.
    """

    def __init__(self, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self.folder, self.cleanup = folder, cleanup
        self.links = 0
        self.wires = Host("")  # The machine itself makes the first namespace.
        self.wires = self.add_host("wires", "198.18.255.1")
        # Namespaces share the machine's table of TCP connections, which every agent has the kernel
        # walk twice a second. From Linux 6.1, those that are made inside this one get their own.
        with self.wires.entered(), contextlib.suppress(FileNotFoundError):
            Path("/proc/sys/net/ipv4/tcp_child_ehash_entries").write_text("16384")

    def add_host(self, name: str, address: str) -> Host:
        host = Host(address, f"{NAME_PREFIX}{self.folder.name}-{name}")
        with self.wires.entered():
            Host("").run("ip", "netns", "add", host.namespace)
        self.cleanup.callback(Host("").run, "ip", "netns", "delete", host.namespace)
        settings = """cd /proc/sys/net/ipv4; echo 1 >ip_forward
            echo 0 >conf/all/rp_filter; echo 0 >conf/default/rp_filter"""
        host.run("sh", "-ec", settings)
        self.ip(host, "link set lo up", f"address add {address}/32 dev lo")
        return host

    @staticmethod
    def ip(host: Host, *lines: str) -> None:
        host.run("ip", "-batch", "-", stdin="\n".join(lines) + "\n")

    def link(self, a: Host, b: Host, one_way_ms: float) -> str:
        """Gives the name that the link has at both ends."""
        self.links += 1
        name = f"link{self.links}"
        if one_way_ms:
            self.delay_line(name, one_way_ms)
        else:
            self.ip(self.wires, f"link add {name}a type veth peer name {name}b")
        for end, host in (("a", a), ("b", b)):
            self.ip(self.wires, f"link set {name}{end} netns {host.namespace} name {name}")
            self.ip(host, f"link set {name} address {MAC} arp off up")
        return name

    def delay_line(self, name: str, one_way_ms: float) -> None:
        hub, log = self.folder / name, self.folder / "wires.log"
        commands = {
            "a": ["vde_switch", "--hub", "--tap", f"{name}a", "--sock", hub],
            "b": ["wirefilter", "-v", f"{hub}:tap://{name}b", "-d", one_way_ms],
        }
        for end, words in commands.items():
            program = Program(self.wires, log, *words)
            self.cleanup.callback(program.kill)
            program.start()
            self.wait_for_tap(name + end, hub)

    def wait_for_tap(self, tap: str, hub: Path) -> None:
        wait_for(tap, lambda: f"{tap}:" in self.wires.run("ip", "link") and (hub / "ctl").exists())

    def attach(self, name: str, address: str, router: Host) -> Host:
        """A new host, on a link of its own to `router`."""
        host = self.add_host(name, address)
        link = self.link(host, router, 0)
        self.route(host, "default", link)
        self.route(router, address, link)
        return host

    def route(self, host: Host, prefix: str, link: str) -> None:
        self.ip(host, f"route add {prefix} dev {link} src {host.address}")


@contextlib.contextmanager
def dropping(router: Host, *matches: str) -> Iterator[None]:
    """Meanwhile, the router loses each packet that one of these nftables expressions matches."""
    table = f"ip t{uuid.uuid4().hex}"
    rules = "".join(f"{match} drop\n" for match in matches)
    chain = f"chain cut {{\ntype filter hook forward priority 0\n{rules}}}"
    router.run("nft", "-f", "-", stdin=f"table {table} {{\n{chain}\n}}\n")
    try:
        yield
    finally:
        router.run("nft", f"delete table {table}")
