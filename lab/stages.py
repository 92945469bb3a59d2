"""Which checks there are, and how they are run and summed up."""

import contextlib
import json
import os
import signal
import time
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from pathlib import Path

from lab import world
from lab.border_world import BorderWorld
from lab.checks import Figures, contour, failover, routing, scale, steering, traffic, witnesses
from lab.hosts import CheckFailed

Check = Callable[[world.World], Figures]
FORKING = get_context("fork")

FOR_ANY_CACHE: list[Check] = [
    routing.a_hint_fetches_each_object_once,
    traffic.a_cut_download_resumes,
    traffic.customers_never_see_each_others_content,
    traffic.a_sick_origin_moves_nobody_else,
    failover.a_dead_primary_fails_no_new_request,
    failover.a_dead_service_fails_no_request,
    failover.opposite_plans_do_not_loop,
    failover.purged_content_stays_gone,
]


@dataclass(frozen=True)
class RingStage:
    """A stage on the ring of cities. A check leaves the world as the next needs it."""

    cache: str
    checks: list[Check]
    nodes: Iterable[str] = tuple(world.NODES)
    probes: bool = False
    with_no_module: Container[str] = world.WITH_NO_MODULE


STAGES = {
    "nginx": RingStage(
        "nginx",
        [routing.probes_place_the_origins, routing.the_alternatives_cost_more, *FOR_ANY_CACHE],
        probes=True,
    ),
    # Varnish's own director hashes otherwise than the modules, so a mixed fleet may fetch twice.
    "varnish": RingStage("varnish", FOR_ANY_CACHE, with_no_module=()),
    "scale": RingStage(
        "nginx",
        [scale.a_route_change_at_scale_drops_nothing],
        scale.NODES,
        with_no_module=scale.NODES,
    ),
    "steering": RingStage("nginx", steering.CHECKS, probes=True, with_no_module=()),
    "mixed": RingStage(world.MIXED, FOR_ANY_CACHE, with_no_module=()),
    "trafficserver": RingStage("trafficserver", FOR_ANY_CACHE),
    "trafficserver-steering": RingStage("trafficserver", steering.CHECKS, probes=True),
}

FAILOVER = "failover"
FAILOVER_CHECKS: list[Callable[[BorderWorld], Figures]] = [
    witnesses.a_dead_primary_leaves_every_plan,
    witnesses.maintenance_moves_nothing,
    witnesses.a_lying_witness_moves_nothing,
    witnesses.shadow_mode_moves_nothing,
    witnesses.a_one_way_partition_moves_one_edge,
    witnesses.a_dead_origin_gives_way_to_its_standby,
    contour.nodes_move_to_the_contours_service,
    contour.a_contour_serves_with_its_border_cut,
]

# The stages that --check runs for these words. Any other word is one stage.
GROUPS = {
    "all": ["nginx", "varnish", "scale", "steering", FAILOVER],
    "trafficserver": ["trafficserver", "trafficserver-steering", "mixed"],
}

# These time single requests, and come first in their stages.
MEASURING = {
    routing.probes_place_the_origins,
    routing.the_alternatives_cost_more,
    routing.a_hint_fetches_each_object_once,
    steering.a_regional_tier_fetches_once_and_is_as_quick_as_a_spread,
}


class Turns:
    """Keeps the stages' processes from disturbing each other's timed checks.

    Once every world is built, the failover is timed with nothing else going on. All stages then go
    ahead, but Varnish, whose reloads busy every processor, waits until the misses are measured.
    """

    def __init__(self, stages: list[str]) -> None:
        self.built = {stage: FORKING.Event() for stage in stages}
        self.timed = {stage: FORKING.Event() for stage in stages}

    def wait(self, stage: str, check: object) -> None:
        """Returns when `stage` may begin `check`."""
        self.built[stage].set()
        awaited = list(self.built.values())
        if check is not witnesses.a_dead_primary_leaves_every_plan:
            awaited += [self.timed[FAILOVER]] if FAILOVER in self.timed else []
            if check not in MEASURING:
                self.timed[stage].set()
                awaited += self.timed.values() if stage == "varnish" else []
        for event in awaited:
            event.wait()

    def leave(self, stage: str) -> None:
        """No other stage waits for `stage` any longer."""
        self.built[stage].set()
        self.timed[stage].set()


def values_of(name: str, figures: Figures) -> list[float]:
    nested = [
        v for each in figures.values() if isinstance(each, dict) for v in values_of(name, each)
    ]
    own = figures.get(name)
    return [*nested, own] if isinstance(own, int | float) else nested


@dataclass
class StageResult:
    figures: dict[str, Figures] = field(default_factory=dict)  # By the check's name.
    passed: bool = False


def checks_of(
    stage: str, uptier: Path, folder: Path, cleanup: contextlib.ExitStack
) -> list[partial[Figures]]:
    """Builds the stage's world, and returns its checks."""
    if stage == FAILOVER:
        border = BorderWorld(uptier, folder, cleanup)
        return [partial(check, border) for check in FAILOVER_CHECKS]
    spec = STAGES[stage]
    ring = world.build(uptier, folder, cleanup, spec.probes)
    if not spec.probes:
        routing.set_hints(ring)  # Before the caches start, which spares them a reload.
    ring.start_fleet(spec.cache, spec.nodes, spec.with_no_module)
    return [partial(check, ring) for check in spec.checks]


def run_stage(stage: str, uptier: Path, folder: Path, turns: Turns, results: Connection) -> None:
    """The body of a stage's process. It stops at the first check that fails."""
    # A session of its own, so that Ctrl-C arrives once, from the parent, and cuts no cleanup short.
    os.setsid()
    folder.mkdir()
    result, name = StageResult(), "the world is built"
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as cleanup:
        try:
            for check in checks_of(stage, uptier, folder, cleanup):
                turns.wait(stage, check.func)
                began, name = time.monotonic(), check.func.__name__.replace("_", " ")
                result.figures[check.func.__name__] = check()
                print(f"{stage}: {name} ... ok ({time.monotonic() - began:.0f} s)", flush=True)
            result.passed = True
        except (CheckFailed, OSError) as error:
            print(f"{stage}: {name} ... FAILED: {error}", flush=True)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            turns.leave(stage)
    results.send(result)


def run_side_by_side(stages: list[str], uptier: Path, folder: Path) -> dict[str, StageResult]:
    """Each stage has a process, since threads would slow each other's timed requests."""
    pipes, turns = {}, Turns(stages)
    with contextlib.ExitStack() as running:
        for stage in stages:
            pipes[stage], sender = Pipe(duplex=False)
            process = FORKING.Process(
                target=run_stage, args=(stage, uptier, folder / stage, turns, sender)
            )
            process.start()
            sender.close()
            running.callback(process.join)
            running.callback(process.terminate)
        results = {stage: StageResult() for stage in stages}
        for stage, pipe in pipes.items():
            with contextlib.suppress(EOFError):  # The process has printed why it crashed.
                results[stage] = pipe.recv()
    return results


def run_checks(stages: list[str], uptier: Path, folder: Path) -> bool:
    """Returns whether every check held. The last line that it prints is the figures."""
    results = run_side_by_side(stages, uptier, folder)
    passed = all(result.passed for result in results.values())
    figures: Figures = {stage: result.figures for stage, result in results.items()}
    hinted = results[stages[0]].figures.get(routing.a_hint_fetches_each_object_once.__name__, {})
    headline = {
        "passed": passed,
        "failed_requests": sum(values_of("failed_requests", figures)),
        "origin_fetches_per_object": hinted.get("origin_fetches_per_object"),
    }
    if FAILOVER in stages:
        headline["false_moves"] = sum(values_of("false_moves", figures))
        intervals = values_of("intervals_to_failover", figures)
        headline["intervals_to_failover"] = max(intervals, default=None)
    print(json.dumps(headline | figures))
    return passed
