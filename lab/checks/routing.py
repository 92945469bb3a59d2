"""Where misses go, and what that saves."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from lab.cdn import Cdn
from lab.checks import Figures
from lab.hosts import expect, wait_for
from lab.load import fresh_prefix
from lab.node import Node
from lab.world import ANYCAST, BLOG, HOSTNAMES, NEWS, SHOP, World

OBJECTS = 14


def probes_place_the_origins(world: World) -> Figures:
    cdn = world.cdn

    def latencies(hostname: str) -> list[dict[str, object]]:
        return list(cdn.api("GET", f"/v1/explain?ip={hostname}")["standings"])

    def measured(hostname: str) -> bool:
        return sum(int(str(s["samples"])) >= 3 for s in latencies(hostname)) == 6

    wait_for("probes from all six PoPs", lambda: all(map(measured, HOSTNAMES)))
    shop, blog = cdn.decision(SHOP), cdn.decision(BLOG)
    expect((shop["anycast"], shop["basis"]) == ("yes", "spread"), f"the anycast origin: {shop}")
    verdict = (blog["anycast"], blog["basis"], blog["primary"], blog["fallback"])
    expect(verdict == ("no", "probe", "FRA", "LHR"), f"the unicast origin: {blog}")

    return {"anycast_sites": shop["sites"], "lowest_round_trip": latencies(SHOP)[0]["pop"]}


def end_warm_up(cdn: Cdn) -> None:
    """After a move, the primary asks its former holder until a hundred objects were not there."""
    nodes = cdn.in_pop(cdn.primary(SHOP))
    with ThreadPoolExecutor(32) as pool:
        for reply in [pool.submit(node.get, SHOP, fresh_prefix()) for node in nodes * 150]:
            reply.result()


def measure_misses(world: World) -> Figures:
    """Every node asks for every object once. Each object begins at another node."""
    world.cdn.settle()
    end_warm_up(world.cdn)
    nodes, prefix = list(world.cdn.nodes.values()), fresh_prefix()

    def ask(node: Node, path: str) -> float:
        reply = node.get(SHOP, path)
        expect(
            reply.text == f"backend {SHOP} {path} {world.backend.revision}", f"{node.name}: {reply}"
        )
        return 1000 * reply.seconds

    def ask_everywhere(number: int) -> list[float]:
        first = number % len(nodes)
        return [ask(node, f"{prefix}{number}") for node in nodes[first:] + nodes[:first]]

    with ThreadPoolExecutor(len(nodes)) as pool:
        # So that connections are open, as they are on a busy CDN.
        list(pool.map(lambda node: [ask(node, fresh_prefix()) for _ in range(4)], nodes))
        times = list(pool.map(ask_everywhere, range(OBJECTS)))
    return {
        "origin_fetches_per_object": round(len(world.backend.fetches_of(prefix)) / OBJECTS, 2),
        "first_miss_ms": round(statistics.mean(each[0] for each in times)),
        "edge_miss_ms": round(statistics.mean(ms for each in times for ms in each)),
    }


def measure_spread(world: World) -> Figures:
    """The plan is frozen meanwhile, or these very misses could place the backend."""
    world.cdn.cli("freeze")
    figures = measure_misses(world)
    world.cdn.cli("unfreeze")
    return figures


def set_hints(world: World) -> None:
    for hostname in (SHOP, NEWS):
        path = f"/client/v4/zones/{hostname.split('.')[0]}/origin/cloud_regions/{ANYCAST}"
        world.cdn.api(
            "PUT", path, {"origin_ip": ANYCAST, "vendor": "aws", "region": "ap-southeast-1"}
        )


def a_hint_fetches_each_object_once(world: World) -> Figures:
    set_hints(world)
    shop = world.cdn.decision(SHOP)
    expect((shop["primary"], shop["fallback"]) == ("SIN", "HKG"), f"with a hint: {shop}")
    figures = measure_misses(world)
    expect(figures["origin_fetches_per_object"] == 1, f"with a hint: {figures}")
    return figures


def freeze_if_placed(cdn: Cdn) -> bool:
    """On a busy machine, one round of noisy timings could otherwise undo the placement."""

    def placed() -> bool:
        return {"basis": "backend-probe", "primary": "SIN"}.items() <= cdn.decision(SHOP).items()

    if not placed():
        return False
    cdn.cli("freeze")
    if placed():
        return True
    cdn.cli("unfreeze")
    return False


def the_alternatives_cost_more(world: World) -> Figures:
    """It runs before there is any hint."""
    cdn, setting = world.cdn, "/client/v4/zones/shop/argo/tiered_caching"
    cdn.api("PATCH", setting, {"value": "off"})
    figures = {"no_tiers": measure_misses(world)}
    cdn.api("PATCH", setting, {"value": "on"})
    figures["spread"] = measure_spread(world)
    cdn.cli("pin", SHOP, cdn.api("GET", f"/v1/explain?ip={SHOP}")["standings"][0]["pop"])
    figures["lowest_round_trip"] = measure_misses(world)
    cdn.cli("unpin", SHOP)

    cdn.register(SHOP, ANYCAST, "--probe-path", "/probe")
    wait_for("timings to place the backend", lambda: freeze_if_placed(cdn))
    figures["backend_probe"] = measure_misses(world)
    cdn.cli("unfreeze")
    fetches = [each["origin_fetches_per_object"] for each in figures.values()]
    expect(
        fetches == [7, 4, 1, 1], f"one fetch for each node, for each tier 1 PoP, and one: {figures}"
    )
    return dict(figures)
