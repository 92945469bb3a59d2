"""What the plan does about a failure, and that it does nothing about a false alarm."""

import contextlib
import time
from collections.abc import Iterator

from lab.border_world import INSIDE, INTERVAL_SECONDS, LONE_WITNESS, OUTSIDE, SHOP, BorderWorld
from lab.cdn import Cdn
from lab.checks import Figures
from lab.hosts import expect, wait_for
from lab.load import fresh_prefix, under_load
from lab.network import dropping
from lab.node import TIER_PORT, Node

MAINTENANCE_SECONDS = 25
LIES = 4


def edges(world: BorderWorld, without: str) -> list[Node]:
    return [world.node(pop) for pop in OUTSIDE if pop != without]


def last_event(cdn: Cdn) -> int:
    return max((int(e["id"]) for e in cdn.api("GET", "/v1/events?all=true")["events"]), default=0)


def events_since(cdn: Cdn, last: int) -> list[tuple[str, str, bool]]:
    events = cdn.api("GET", "/v1/events?all=true")["events"]
    return [(e["kind"], e["subject"], e["enforced"]) for e in events if int(e["id"]) > last]


@contextlib.contextmanager
def nothing_moves(cdn: Cdn) -> Iterator[Figures]:
    """No probes run here, so any new version would be a move."""
    figures: Figures = {}
    version = cdn.version()
    yield figures
    figures["false_moves"] = cdn.version() - version
    expect(not figures["false_moves"], cdn.cli("history", "versions", "--limit", 3))


def a_dead_primary_leaves_every_plan(world: BorderWorld) -> Figures:
    cdn, survivors = world.cdn, edges(world, "SIN")
    expect(cdn.routes(SHOP, ["FRA"]) == {"FRA": ["SIN", "HKG", "origin"]}, "SIN is not the primary")
    with contextlib.ExitStack() as outage, under_load(SHOP, survivors) as load:
        died = time.monotonic()
        outage.enter_context(world.power_cut(world.node("SIN")))
        dead = time.monotonic()
        wait_for("the failover", lambda: cdn.primary(SHOP) == "HKG")
        cdn.settle(*survivors)
        intervals = (time.monotonic() - died) / INTERVAL_SECONDS
        left = cdn.routes(SHOP, OUTSIDE)
    expect(not any("SIN" in route for route in left.values()), f"it is still in {left}")
    expect(intervals <= 3, f"it took {intervals:.1f} intervals")
    world.wait_until_well(cdn, OUTSIDE)
    expect(cdn.primary(SHOP) == "SIN", "it did not fail back")
    return load.all_served(since=dead) | {"intervals_to_failover": round(intervals, 2)}


def maintenance_moves_nothing(world: BorderWorld) -> Figures:
    asked = len(world.main.fetches)
    with nothing_moves(world.cdn) as figures:
        world.main.failing_with = 503
        time.sleep(MAINTENANCE_SECONDS)
        world.main.failing_with = 0
        checks = len(world.main.fetches) - asked
        time.sleep(2 * INTERVAL_SECONDS)
    expect(checks > MAINTENANCE_SECONDS / INTERVAL_SECONDS, "the witnesses were not looking")
    return figures | {"checks_answered_503": checks}


def a_lying_witness_moves_nothing(world: BorderWorld) -> Figures:
    """It reports one PoP as up, or it would be ignored as isolated."""
    cdn, lied_about = world.cdn, set()
    with nothing_moves(cdn) as figures:
        for _ in range(LIES):
            assigned = cdn.api("GET", f"/v1/duty?witness={LONE_WITNESS}")
            ids = {target["id"] for target in assigned["targets"]}
            lies = {id for id in ids if id != "pop fra" and not id.startswith("standby")}
            results = [{"id": id, "sight": "down" if id in lies else "up"} for id in ids]
            report = {"witness": LONE_WITNESS, "stamp": assigned["stamp"], "findings": results}
            cdn.api("POST", "/v1/testimony", report)
            lied_about |= lies
            time.sleep(INTERVAL_SECONDS)
    expect({"pop sin", f"main {SHOP}"} <= lied_about, f"it was asked only about {lied_about}")
    return figures


def shadow_mode_moves_nothing(world: BorderWorld) -> Figures:
    cdn, last = world.cdn, last_event(world.cdn)
    cdn.reconfigure({"failover.pops": "shadow", "failover.origins": "shadow"})
    detected = {("pop.down", "SIN", False), ("origin.failover", SHOP, False)}
    with nothing_moves(cdn) as figures, world.power_cut(world.node("SIN")):
        world.main.failing_with = 500
        wait_for("the shadow report", lambda: detected <= set(events_since(cdn, last)))
        time.sleep(INTERVAL_SECONDS)
        world.main.failing_with = 0
    world.wait_until_well(cdn, OUTSIDE)
    cdn.reconfigure({"failover.pops": "enforced", "failover.origins": "enforced"})
    return figures


def a_one_way_partition_moves_one_edge(world: BorderWorld) -> Figures:
    cdn, edge, primary = world.cdn, world.node("FRA"), world.node("SIN")
    before, last = cdn.routes(SHOP, OUTSIDE + INSIDE), last_event(cdn)
    cut = f"ip saddr {edge.host.address} ip daddr {primary.host.address} tcp dport {TIER_PORT}"
    with dropping(world.router, cut):
        wait_for("a new route", lambda: "SIN" not in cdn.decision(SHOP, "FRA")["route"])
        cdn.settle()
        with under_load(SHOP, [edge, world.node("ORD")]) as load:
            load.wait_for_more(50)
        after, events = cdn.routes(SHOP, OUTSIDE + INSIDE), events_since(cdn, last)
    others = [pop for pop in before if pop != "FRA" and before[pop] != after[pop]]
    expect(not others and events == [("link.cut", "FRA", True)], f"{others} moved too: {events}")
    sources = {fetch.source for fetch in world.main.fetches_of(load.prefix)}
    expect(sources == {primary.host.address, world.node("HKG").host.address}, f"from {sources}")
    world.wait_until_well(cdn, OUTSIDE)
    return load.all_served() | {"false_moves": len(others)}


def a_dead_origin_gives_way_to_its_standby(world: BorderWorld) -> Figures:
    cdn, edge, last = world.cdn, world.node("FRA"), last_event(world.cdn)
    with dropping(world.router, f"ip daddr {world.main.host.address}"):
        wait_for("the switch", lambda: "On standby" in cdn.cli("health"))
        cdn.settle()
        expect(edge.get(SHOP, fresh_prefix()).text.startswith("standby "), "it is not in use")
    events = events_since(cdn, last)
    expect(events == [("origin.failover", SHOP, True)], f"more happened: {events}")
    wait_for("the origin", lambda: "down" not in cdn.cli("reach", world.main.endpoint))
    time.sleep(INTERVAL_SECONDS)
    cdn.cli("failback", SHOP)
    cdn.settle()
    expect(edge.get(SHOP, fresh_prefix()).text.startswith("main "), "it did not fail back")
    return {}
