"""What the traffic itself changes: hubs, warm moves, and the place of an anycast backend."""

import itertools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from lab.checks import Figures, routing
from lab.hosts import expect, wait_for
from lab.load import fresh_prefix
from lab.node import Node
from lab.world import BLOG, NEWS, SHOP, World

WARM_OBJECTS = 200
LONGEST_TO_PLACE_SECONDS = 240


def ask(node: Node, hostname: str, path: str) -> None:
    reply = node.get(hostname, path)
    expect(f" {hostname} {path} " in reply.text, f"{node.name}: {reply}")


def ask_each(nodes: list[Node], hostname: str, paths: list[str]) -> None:
    with ThreadPoolExecutor(16) as pool:
        list(
            pool.map(lambda pair: ask(pair[1], hostname, pair[0]), itertools.product(paths, nodes))
        )


def a_regional_tier_fetches_once_and_is_as_quick_as_a_spread(world: World) -> Figures:
    cdn = world.cdn
    routing.probes_place_the_origins(world)
    spread = routing.measure_spread(world)
    cdn.cli("pin", SHOP, "SIN", "HKG")
    single = routing.measure_misses(world)
    cdn.api("PATCH", "/client/v4/zones/shop/cache/regional_tiered_cache", {"value": "on"})
    hubs = {pop: cdn.decision(SHOP, pop).get("hubs", []) for pop in ("FRA", "LHR", "ORD", "NRT")}
    expect(hubs == {"FRA": [], "LHR": ["FRA"], "ORD": [], "NRT": ["HKG"]}, f"the hubs: {hubs}")
    regional = routing.measure_misses(world)
    expect(regional["origin_fetches_per_object"] == 1, f"with hubs: {regional}")
    return {"spread": spread, "one_upper_tier": single, "regional_tier": regional}


def moves_keep_the_cache_warm(world: World) -> Figures:
    """Each time, one edge warms the objects, and after the change another asks for them."""
    cdn, figures = world.cdn, {}
    for words in (
        ("pin", BLOG, "SIN", "HKG"),
        ("node", "drain", "sin-2"),
        ("node", "undrain", "sin-2"),
        ("drain", "SIN"),
        ("undrain", "SIN"),
    ):
        prefix = fresh_prefix()
        paths = [f"{prefix}{number}" for number in range(WARM_OBJECTS)]
        ask_each([cdn.nodes["lhr-1"]], BLOG, paths)
        cdn.cli(*words)
        cdn.settle()
        ask_each([cdn.nodes["nrt-1"]], BLOG, paths)
        again = len(world.unicast.fetches_of(prefix)) - WARM_OBJECTS
        expect(again <= 10, f"after `{' '.join(words)}`, {again} objects were fetched again")
        figures[" ".join(words)] = again
    return {"fetched_again": figures}


def ask_everywhere_until_placed(world: World, pop: str) -> Figures:
    """Every node asks for the same new objects, of which some take the origin 200 ms longer."""
    cdn, prefixes, began = world.cdn, [], time.monotonic()
    nodes = list(cdn.nodes.values())
    while (cdn.decision(NEWS)["basis"], cdn.primary(NEWS)) != ("backend-probe", pop):
        expect(time.monotonic() - began < LONGEST_TO_PLACE_SECONDS, cdn.cli("explain", NEWS))
        prefixes += [fresh_prefix(word) for word in ["object"] * 6 + ["laborious"] * 2]
        ask_each(nodes, NEWS, prefixes[-8:])
    return {"seconds": round(time.monotonic() - began), "requests": len(prefixes) * len(nodes)}


def traffic_alone_places_a_backend_and_follows_it(world: World) -> Figures:
    """Nothing else asks for NEWS, so its counts must match the clients' and the origin's."""
    first = ask_everywhere_until_placed(world, "SIN")
    world.move_backend()
    second = ask_everywhere_until_placed(world, "FRA")

    requests = sum(int(str(each["requests"])) for each in (first, second))
    origins = (world.backend, world.second_backend)
    fetches = sum(fetch.headers["Host"] == NEWS for origin in origins for fetch in origin.fetches)

    def counted() -> Figures:
        total = world.cdn.api("GET", f"/v1/traffic?hostname={NEWS}")["total"]
        return (
            dict(total)
            if total["requests"] >= requests and total["origin_fetches"] >= fetches
            else {}
        )

    total = wait_for("the counts", counted)
    expect(
        (total["requests"], total["origin_fetches"]) == (requests, fetches),
        f"{requests} requests and {fetches} fetches were counted as {total}",
    )
    return {
        "to_singapore": first,
        "to_frankfurt": second,
        "counted": {"requests": requests, "origin_fetches": fetches, "skipped": total["skipped"]},
    }


CHECKS: list[Callable[[World], Figures]] = [
    a_regional_tier_fetches_once_and_is_as_quick_as_a_spread,
    moves_keep_the_cache_warm,
    traffic_alone_places_a_backend_and_follows_it,
]
