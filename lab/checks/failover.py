"""What clients see when something dies or lags."""

import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller

from lab.checks import Figures
from lab.hosts import expect, wait_for
from lab.load import fresh_prefix, under_load
from lab.node import Node
from lab.world import BLOG, SHOP, World


def outside(world: World, pop: str) -> list[Node]:
    return [node for node in world.cdn.nodes.values() if node.pop != pop]


@contextlib.contextmanager
def singapore_dead(world: World) -> Iterator[None]:
    """Its agents stop too, so it comes back knowing nothing of what happened meanwhile."""
    nodes = world.cdn.in_pop("SIN")
    for node in nodes:
        node.agent.pause()
        node.kill_caches()
    yield
    for node in nodes:
        node.start_caches()
        node.wait_until_serving()
    for edge in outside(world, "SIN"):
        wait_until_it_asks(world, edge, nodes)


def wait_until_it_asks(world: World, edge: Node, upper: list[Node]) -> None:
    sources: set[str] = set()

    def all_were_asked() -> bool:
        path = fresh_prefix()
        edge.get(SHOP, path)
        sources.update(fetch.source for fetch in world.backend.fetches_of(path))
        return sources >= {node.host.address for node in upper}

    wait_for(f"{edge.name} to use its primary again", all_were_asked)


def resume_agents(world: World) -> None:
    for node in world.cdn.nodes.values():
        node.agent.resume()
    world.cdn.settle()


def a_dead_primary_fails_no_new_request(world: World) -> Figures:
    with contextlib.ExitStack() as outage:
        with under_load(SHOP, outside(world, "SIN")) as load:
            outage.enter_context(singapore_dead(world))
            killed = time.monotonic()
            load.wait_for_more(200)
        last = world.backend.fetches_of(load.prefix)[-20:]
    resume_agents(world)
    fallback = world.cdn.nodes["hkg-1"].host.address
    expect({fetch.source for fetch in last} == {fallback}, "the fallback did not take over")
    return load.all_served(since=killed) | {"cut_in_flight": len(load.failures())}


def a_dead_service_fails_no_request(world: World) -> Figures:
    cdn, restarted = world.cdn, world.cdn.nodes["ord-1"]
    with under_load(SHOP, outside(world, "ORD")) as load:
        cdn.service.kill()
        restarted.agent.kill()
        restarted.kill_caches()
        restarted.agent.start()
        restarted.start_caches()
        restarted.wait_until_serving()
        wait_until_it_asks(world, restarted, cdn.in_pop("SIN"))
    cdn.start_service()
    cdn.settle()
    return load.all_served()


def opposite_plans_do_not_loop(world: World) -> Figures:
    cdn = world.cdn
    frankfurt, london = cdn.nodes["fra-1"], cdn.nodes["lhr-1"]
    cdn.cli("pin", BLOG, "LHR", "FRA")
    cdn.settle()
    frankfurt.agent.pause()
    cdn.cli("pin", BLOG, "FRA", "LHR")
    cdn.settle(london)

    for asked, other in ((frankfurt, london), (london, frankfurt)):
        path = fresh_prefix()
        expect(asked.get(BLOG, path).status == 200, f"{asked.name} failed")
        sources = [fetch.source for fetch in world.unicast.fetches_of(path)]
        expect(sources == [other.host.address], f"{asked.name}'s miss was fetched by {sources}")

    # Each holds the object's lock while it asks the other.
    path = fresh_prefix()
    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(methodcaller("get", BLOG, path), (frankfurt, london)))
    expect([reply.status for reply in replies] == [200, 200], f"at the same moment: {replies}")
    expect(len(world.unicast.fetches_of(path)) <= 2, "the request went round")
    cdn.cli("unpin", BLOG)
    resume_agents(world)
    return {"longest_wait_ms": round(1000 * max(reply.seconds for reply in replies))}


def purged_content_stays_gone(world: World) -> Figures:
    cdn, origin = world.cdn, world.backend
    by_url, kept = fresh_prefix(), fresh_prefix()

    def revisions(path: str, nodes: list[Node]) -> set[str]:
        with ThreadPoolExecutor(len(nodes)) as pool:
            replies = pool.map(methodcaller("get", SHOP, path), nodes)
            return {reply.text.split()[-1] for reply in replies}

    for path, what in ((by_url, f"https://{SHOP}{by_url}"), (kept, "--everything")):
        old = str(origin.revision)
        for warmed in (by_url, kept):
            revisions(warmed, list(cdn.nodes.values()))
        origin.revision += 1
        new, edges = {str(origin.revision)}, outside(world, "SIN")
        with singapore_dead(world):
            cdn.cli("purge", what, "--zone", "shop")
            cdn.settle(*edges)
            # Frankfurt is left out, so that it has nothing yet when the primary returns.
            expect(revisions(path, edges[1:]) == new, "the fallback served purged content")
        expect(revisions(path, edges) == new, "a primary that missed the purge served old content")
        resume_agents(world)
        expect(revisions(path, cdn.in_pop("SIN")) == new, "the primary served purged content")
        if path == by_url:
            expect(revisions(kept, edges) == {old}, "a purge of one URL took another with it")
    return {}
