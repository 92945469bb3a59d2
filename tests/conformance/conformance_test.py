"""Sends each case through one cache with no uptier, and through the tiers, and compares the two.

docs/http.md describes the suite.
"""

import itertools
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from adapters import RELEASED_BLOCK, Adapter, Nginx, TrafficServer, Varnish
from cases import CASES, NODES_TIMEOUT_SECONDS, PURGES, SITES
from fleet import new_fleet
from lab.cache_configs import DOCS
from lab.hosts import Host
from lab.node import CLIENT_PORT
from scripted_origin import start_origin
from steps import Run, joined


@dataclass(frozen=True)
class Setup:
    edge: Adapter
    upper: Adapter
    secure: bool = True  # TLS between the tiers, and to the origin.


def alike(adapter, secure=True):
    return Setup(adapter, adapter, secure)


SETUPS = {
    "nginx sites": alike(Nginx("sites")),
    "nginx routing": alike(Nginx("routing")),
    "nginx released block": alike(Nginx("routing", RELEASED_BLOCK), secure=False),
    "nginx module sites": alike(Nginx("sites", module=True)),
    "nginx module routing": alike(Nginx("routing", module=True)),
    "nginx module below files": Setup(Nginx("routing", module=True), Nginx("sites")),
    "nginx files below module": Setup(Nginx("sites"), Nginx("routing", module=True)),
    "varnish sites": alike(Varnish("sites"), secure=False),
    "varnish routing": alike(Varnish("routing"), secure=False),
    "varnish beside nginx": alike(Varnish("routing", "varnish+nginx")),
    "varnish module sites": alike(Varnish("sites", module=True), secure=False),
    "varnish module routing": alike(Varnish("routing", module=True), secure=False),
    "varnish module beside nginx": alike(Varnish("routing", "varnish+nginx", module=True)),
    "nginx below varnish": Setup(Nginx("sites"), Varnish("sites", "varnish+nginx")),
    "varnish below nginx": Setup(Varnish("sites", "varnish+nginx"), Nginx("sites")),
    "trafficserver sites": alike(TrafficServer("sites")),
    "trafficserver routing": alike(TrafficServer("routing")),
}

# These are left to //tests/conformance:mixed_test, since the lab's mixed stage is quicker.
if os.environ.get("UPTIER_MIXED_FLEETS"):
    NGINX, VARNISH = Nginx("sites", module=True), Varnish("sites", "varnish+nginx", module=True)
    SETUPS = {
        "trafficserver below nginx": Setup(TrafficServer("sites"), NGINX),
        "nginx below trafficserver": Setup(NGINX, TrafficServer("sites")),
        "trafficserver below varnish": Setup(TrafficServer("sites"), VARNISH),
        "varnish below trafficserver": Setup(VARNISH, TrafficServer("sites")),
        "trafficserver below nginx files": Setup(TrafficServer("sites"), Nginx("sites")),
        "nginx files below trafficserver": Setup(Nginx("sites"), TrafficServer("sites")),
    }

# Each route's pin and further settings. ORD is enrolled, and dead.
ROUTES = {
    "primary": (["SIN"], {}),
    "fallback": (["ORD", "SIN"], {}),
    "bypass": (["SIN"], {}),
    "upper-tiers-only": (["SIN"], {"upper_tiers_only": "yes"}),
}

# What uptier adds by design, and what belongs to one connection or one moment.
NOT_COMPARED = {"age", "cdn-loop", "connection", "date", "server", "uptier-cache", "uptier-site"}
NOT_COMPARED |= {"cache-status", "via", "x-varnish", "host", "transfer-encoding", "content-length"}
ADDED_BY_SITES = {"x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"}
DROPPED_BY_SITES = {"client-ip"}  # Traffic Server's own.


@dataclass
class Route:
    name: str
    client: Host
    edge: Host
    upper: Host
    adapter: Adapter  # The edge's.
    purge: object = None

    def hostname(self, site):
        return f"{site}.{self.name}.example"


def start_origins(fleet, secure, hostnames):
    certificate = fleet.authority.issue("origin", *[f"DNS:{name}" for name in hostnames])
    origins = [
        start_origin(name, fleet.add_host(), 443 if tls else 80, certificate if tls else None)
        for name, tls in (("v", secure), ("w", secure), ("v", False))
    ]
    for origin in origins:
        fleet.cleanup.callback(origin.stop)
    fleet.origin, fleet.second, fleet.plain_origin = origins
    fleet.secure = secure


def register_sites(fleet, routes):
    places = {
        "FIRST": fleet.origin.endpoint,
        "SECOND": fleet.second.endpoint,
        "DEAD": fleet.second.host.address,
    }
    columns = ["timeout", "max_upload", "path_prefix", "bypass", "scheme", "upper_tiers_only"]
    rows = [",".join(["zone", "hostname", "origin", *columns])]
    for route, (site, (members, settings)) in itertools.product(routes, SITES.items()):
        places["EDGE"] = f"{route.edge.address}:{CLIENT_PORT}"
        own = {"scheme": "https" if fleet.secure else "http"} | settings | ROUTES[route.name][1]
        cells = ",".join(own.get(column, "") for column in columns)
        for member in re.sub("[A-Z]+", lambda name: places[name[0]], members).split():
            rows.append(f"shop,{route.hostname(site)},{member},{cells}")
    fleet.cli("origin", "import", "-", stdin="\n".join(rows))
    for route, site in itertools.product(routes, SITES):
        pin = dict(zip(("primary", "fallback"), ROUTES[route.name][0], strict=False))
        fleet.api("PUT", "/v1/pins", {"ip": route.hostname(site)} | pin)


def start_routes(fleet, setup):
    hostnames = [f"{site}.{route}.example" for site in SITES for route in ROUTES]
    start_origins(fleet, setup.secure, hostnames)
    settings = {"origins.timeout": f"{NODES_TIMEOUT_SECONDS}s"}
    if not setup.secure:
        settings |= {f"tiers.{name}": "" for name in ("certificate", "private_key", "ca_file")}
    edge, bypassed = (
        setup.edge.add_node(fleet, n, hostnames, **settings) for n in ("fra-1", "lhr-1")
    )
    upper = setup.upper.add_node(fleet, "sin-1", hostnames, **settings)
    fleet.cli("node", "add", "ORD", fleet.add_host().address)
    (bypassed.folder / "agent").mkdir()
    (bypassed.folder / "agent/bypass").touch()

    # Each case that purges waits here for the others, so that the caches reload once.
    purged = threading.Barrier(len(PURGES) * len(ROUTES), fleet.settle, timeout=90)

    def purge(url):
        fleet.api("POST", "/v1/zones/shop/purge", {"urls": [url]})
        purged.wait()

    client, routes = fleet.add_host(), {}
    for name in ROUTES:
        hosts = (bypassed.host, bypassed.host) if name == "bypass" else (edge.host, upper.host)
        routes[name] = Route(name, client, *hosts, setup.edge, purge)
    register_sites(fleet, routes.values())
    fleet.start_nodes(dead=2)
    alone = setup.edge.start_alone(fleet, hostnames)
    return routes, Route("primary", client, alone, alone, setup.edge)


def applies(case, setup):
    """`only_mode` is a mode, a program, or several of these with "or" between."""
    if case.unlike_one_cache and setup.edge.lacks(case.needs):
        return False
    wanted = set(case.only_mode.split(" or ")) - {""}
    return not wanted or all(
        wanted & {tier.mode, tier.program} for tier in (setup.edge, setup.upper)
    )


@pytest.fixture(scope="module")
def played(request):
    """A future of `play` for each fleet that the selected tests need, by its name.

    The next fleet starts while one plays. Two never play at once, as objects expire by the clock.
    """
    items = [item for item in request.session.items if "played" in item.fixturenames]
    names = dict.fromkeys(item.callspec.params["setup_name"] for item in items)
    pool, turn = ThreadPoolExecutor(2), threading.Lock()
    yield {name: pool.submit(play, name, turn) for name in names}
    pool.shutdown(cancel_futures=True)


def play(setup_name, turn):
    """Every case runs at once, since most of their time is waiting. Purges come after the rest."""
    setup = SETUPS[setup_name]
    cases = [case for case in CASES if applies(case, setup)]
    with new_fleet(**{"origins.allow": ["198.18.0.0/24"]}) as fleet:
        routes, alone = start_routes(fleet, setup)
        runs = {}
        with turn:
            for phase in ([case for case in cases if case not in PURGES], PURGES):
                with ThreadPoolExecutor(1000) as pool:
                    for case in phase:
                        single = {"alone": alone} if is_like_one_cache(case, setup) else {}
                        for name, route in (routes | single).items():
                            runs[case.name, name] = pool.submit(Run(case, route).play)
    return setup, fleet, runs


def wrong_in(run, expect):
    """Each aspect that is not as expected, with what was seen."""
    seen = {aspect: run.see(aspect) for aspect in expect}
    return {
        aspect: seen[aspect]
        for aspect, right in expect.items()
        if not (right(seen[aspect]) if callable(right) else seen[aspect] == right)
    }


def summary(run, setup):
    """All that the client and the origin saw. Two kinds of cache agree only in statuses."""
    if setup.edge is not setup.upper:
        return {"statuses": run.see("statuses")}
    seen = {
        aspect: run.see(aspect) for aspect in ("statuses", "bodies", "methods", "paths", "uploads")
    }
    ignored = NOT_COMPARED | (
        ADDED_BY_SITES | DROPPED_BY_SITES if setup.edge.mode == "sites" else set()
    )
    sent = [joined(fetch.headers.items()) for fetch in run.script.fetches]
    for side, messages in (("client", [r.headers for r in run.replies]), ("origin", sent)):
        for name in {name for headers in messages for name in headers} - ignored:
            seen[f"{side} {name}"] = [headers.get(name) for headers in messages]
    return seen


def programs_of(tiers):
    """All the names by which a case can mean one of these adapters."""
    rendered = [tier for tier in tiers if not tier.module]
    names = {f"{tier.program} module" for tier in tiers if tier.module}
    names |= {f"{tier.program} module {tier.mode}" for tier in tiers if tier.module}
    names |= {tier.program for tier in rendered} | {f"{t.program} {t.mode}" for t in rendered}
    return names | {"varnish alone" for tier in rendered if tier.cache == "varnish"}


def is_like_one_cache(case, setup):
    return not (
        case.unlike_one_cache or case.unlike_one.keys() & programs_of([setup.edge, setup.upper])
    )


def limit_of(case, setup, route):
    names = programs_of([setup.edge] if route == "bypass" else [setup.edge, setup.upper])
    return next((limit for limit in case.limits if limit.programs & names), None)


@pytest.mark.parametrize(
    ("setup_name", "case"),
    [
        pytest.param(name, case, id=f"{name}: {case.name}")
        for name, setup in SETUPS.items()
        for case in CASES
        if applies(case, setup)
    ],
)
def test_case(played, setup_name, case):
    setup, _, runs = played[setup_name].result()
    limits, wrong = set(), {}
    for route in ROUTES:
        run = runs[case.name, route].result()
        expect = {} if setup.edge.lacks(case.needs) else case.expect
        if (limit := limit_of(case, setup, route)) and wrong_in(run, expect):
            expect = limit.expect
            limits.add(limit.heading)
        wrong[route] = wrong_in(run, expect)
        if is_like_one_cache(case, setup):
            ours, theirs = summary(run, setup), summary(runs[case.name, "alone"].result(), setup)
            for aspect in ours | theirs:
                if ours.get(aspect) != theirs.get(aspect):
                    wrong[route][aspect] = ours.get(aspect), "but alone", theirs.get(aspect)
    if any(wrong.values()):
        pytest.fail(str({route: seen for route, seen in wrong.items() if seen}), pytrace=False)
    if limits:
        pytest.xfail(f"known limit: {', '.join(limits)}")


@pytest.mark.parametrize("setup_name", SETUPS)
def test_each_route_was_taken(played, setup_name):
    _, fleet, runs = played[setup_name].result()

    def fetchers(route, case=None):
        own = [
            run.result() for (name, at), run in runs.items() if at == route and case in (name, None)
        ]
        return {fleet.sender(fetch) for run in own for fetch in run.script.fetches}

    hit = CASES[0].name
    assert fetchers("primary", hit) == fetchers("fallback", hit) == {"sin-1"}
    assert fetchers("primary") == {"fra-1", "sin-1"}
    assert fetchers("bypass") == {"lhr-1"}
    assert fetchers("upper-tiers-only") == {"sin-1"}


def test_the_manual_lists_each_known_limit():
    manual = (DOCS / "http.md").read_text()
    for heading in {limit.heading for case in CASES for limit in case.limits}:
        assert f"| {heading} |" in manual
