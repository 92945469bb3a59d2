"""A route change on a node with thousands of sites."""

import signal
import threading
import time

from lab.checks import Figures
from lab.hosts import expect, wait_for
from lab.load import fresh_prefix, under_load
from lab.node import Node
from lab.origin import LARGE_FILE
from lab.world import BLOG, HOSTNAMES, World

SITES = 5000
NODES = ["fra-1", "lhr-1"]


def change_route(world: World, node: Node, pop: str) -> Figures:
    cdn, nginx = world.cdn, node.caches["nginx"]
    wait_for("old workers to end", lambda: "shutting down" not in str(nginx.child_titles()))
    steady, peak, done = nginx.megabytes(), [0.0], threading.Event()

    def watch_memory() -> None:
        while not done.wait(0.25):
            peak[0] = max(peak[0], nginx.megabytes())

    # A download that is still under way when the old workers are told to stop.
    download = node.connection()
    download.request("GET", fresh_prefix("large"), headers={"Host": BLOG})
    response = download.getresponse()
    head = response.read(1 << 10)

    threading.Thread(target=watch_memory, daemon=True).start()
    with under_load(BLOG, [node], keep_alive=True) as load:
        began = time.monotonic()
        cdn.cli("pin", BLOG, pop)
        cdn.settle(node)
        seconds = time.monotonic() - began
    done.set()
    expect(head + response.read() == LARGE_FILE, "a download was cut")
    download.close()

    sources = [fetch.source for fetch in world.unicast.fetches_of(load.prefix)]
    new = cdn.in_pop(pop)[0].host.address
    expect(sources[0] != new == sources[-1], "the route did not change")
    return {
        "seconds": round(seconds, 1),
        "nginx_mb": round(steady),
        "nginx_peak_mb": round(peak[0]),
        "agent_mb": round(node.agent.megabytes()),
        **load.all_served(),
        "idle_connections_closed": load.idle_closes,
    }


def load_server_blocks(node: Node, hostnames: list[str], static: bool) -> None:
    """Reloads nginx directly, which reads the blocks once where the agent would thrice."""
    old = node.accepting_workers()
    node.write_cache_config(hostnames, static=static)
    node.caches["nginx"].signal(signal.SIGHUP)
    wait_for("the server blocks", lambda: node.accepting_workers() not in ([], old), 180)
    node.wait_for_old_workers()


def a_route_change_at_scale_drops_nothing(world: World) -> Figures:
    """One node at a time follows the service, since they all share this machine's processors."""
    cdn = world.cdn
    # Not paused: an agent would then install the import's batches one after another.
    for node in cdn.nodes.values():
        node.agent.kill()
    hostnames = [f"www.site{number}.example" for number in range(SITES - len(HOSTNAMES))]
    rows = [f"site{n},{name},{world.unicast.endpoint}\n" for n, name in enumerate(hostnames)]
    cdn.cli("origin", "import", "-", stdin="zone,hostname,origin\n" + "".join(rows))

    figures: Figures = {}
    for label, name in (("sites", "fra-1"), ("routing_static", "lhr-1"), ("routing", "lhr-1")):
        node = cdn.nodes[name]
        cdn.cli("pin", BLOG, "FRA")
        node.has_many_sites = True
        node.write_cache_config(HOSTNAMES)
        node.agent.start()
        cdn.settle(node)
        if node.spec.mode == "routing":
            load_server_blocks(node, HOSTNAMES + hostnames, static=label == "routing_static")
        expect(node.get(hostnames[-1], "/").status == 200, f"{name} does not serve a new site")
        figures[label] = change_route(world, node, "LHR")
        node.agent.kill()
    return figures
