"""Each kind of purge through the caches' modules, and what old content must not come back from."""

import contextlib
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from fleet import PLAIN_TIERS, SHOP, new_fleet
from lab.hosts import wait_for

WILDCARD = "*.wild.example"
KINDS = {"nginx": ("nginx", "routing"), "varnish": ("varnish", "sites")}
KINDS |= {"trafficserver": ("trafficserver", "sites")}


@pytest.fixture(scope="module", params=KINDS)
def fleet(request):
    """Frankfurt is an edge of Singapore and Hong Kong. London and Tokyo have no module."""
    with new_fleet() as fleet:
        fleet.serve(SHOP)
        fleet.cli("origin", "set", WILDCARD, fleet.origin.endpoint, "--zone", "wild")
        fleet.cli("pin", WILDCARD, "SIN", "HKG")
        fleet.register("old.example", fleet.origin.endpoint)
        fleet.cli("pin", "old.example", "NRT")
        settings = PLAIN_TIERS if request.param == "varnish" else {}
        names = [SHOP, WILDCARD, "old.example"]
        for name in ("fra-1", "sin-1", "hkg-1", "lhr-1", "nrt-1"):
            module = name not in ("lhr-1", "nrt-1")
            # Traffic Server cannot do without its plugin.
            kind = "nginx" if request.param == "trafficserver" and not module else request.param
            fleet.add(name, *KINDS[kind], names, module=module, **settings)
        fleet.start_nodes()
        fleet.edge, fleet.upper = fleet.nodes["fra-1"], fleet.nodes["sin-1"]
        reloads = fleet.edge.events("reloaded")
        yield fleet
        assert fleet.edge.events("reloaded") == reloads


@pytest.fixture(autouse=True)
def first_revision(fleet):
    fleet.origin.revision, fleet.origin.failing_with, fleet.origin.extra_headers = 1, 0, {}


def new_tag():
    return uuid.uuid4().hex[:8]


def bodies(node, *paths, hostname=SHOP):
    return [node.get(hostname, path).text for path in paths]


def purge(fleet, *words, zone="shop", at=("fra-1", "sin-1", "hkg-1")):
    """Changes the origin's content, and purges it on the nodes `at`."""
    fleet.origin.revision += 1
    fleet.cli("purge", *words, "--zone", zone)
    fleet.settle(*[fleet.nodes[name] for name in at])


@contextlib.contextmanager
def agent_paused(node):
    node.agent.pause()
    try:
        yield
    finally:
        node.agent.resume()


def each_kind(tag, path):
    return {
        "url": [f"http://{SHOP}{path}"],
        "prefix": ["--prefix", f"{SHOP}/tagged/{tag}/"],
        "tag": ["--tag", tag],
        "soft": ["--soft", "--tag", tag],
        "hostname": ["--hostname", SHOP],
    }


EACH_KIND = pytest.mark.parametrize("kind", each_kind("", ""))


def test_a_prefix_covers_each_spelling_and_nothing_else(fleet):
    base = f"/tagged/{new_tag()}"
    paths = [f"{base}/a/", f"{base}/a/b?q", f"{base}/%61//c", f"{base}/ab", f"{base}/A/", base]
    assert bodies(fleet.edge, *paths) == ["1"] * 6
    purge(fleet, "--prefix", f"https://{SHOP}{base}/a/")
    assert bodies(fleet.edge, *paths) == ["2", "2", "2", "1", "1", "1"]


def test_a_tag_covers_its_objects_in_either_header_and_reaches_no_client(fleet):
    tag = new_tag()
    paths = [f"/tagged/x,%20{tag.upper()}/", f"/keyed/{tag}%20x/", f"/tagged/{tag}x,x/"]
    # A node with no module has objects of its own, as it may not share the upper tier's copies.
    asked = [(node, path) for node in (fleet.edge, fleet.edge, fleet.upper) for path in paths]
    asked += [(fleet.nodes["lhr-1"], f"/{kind}/{new_tag()}/") for kind in ("tagged", "keyed")]
    for node, path in asked:
        names = " ".join(node.get(SHOP, path).headers).lower()
        assert not any(word in names for word in ("cache-tag", "surrogate", "uptier-stamp"))
    purge(fleet, "--tag", tag)
    assert bodies(fleet.edge, *paths, *paths) == ["2", "2", "1"] * 2
    assert [len(fleet.origin.fetches_of(path)) for path in paths] == [2, 2, 1]
    assert fleet.origin.fetches_of(paths[0])[-1].headers["If-None-Match"] is None


def test_a_soft_purge_revalidates_once_and_serves_the_old_copy_on_error(fleet):
    tag = new_tag()
    path = f"/tagged/{tag}/"
    assert bodies(fleet.edge, path) == ["1"]
    purge(fleet, "--soft", "--tag", tag)
    fleet.origin.revision, fleet.origin.failing_with = 1, 503
    assert bodies(fleet.edge, path, path) == ["1", "1"]

    fleet.origin.failing_with = 0
    before = len(fleet.origin.fetches_of(path))
    assert bodies(fleet.edge, path, path) + bodies(fleet.upper, path) == ["1"] * 3
    assert [f.headers["If-None-Match"] for f in fleet.origin.fetches_of(path)[before:]] == ['"1"']


@pytest.mark.parametrize("flags", [[], ["--soft"]])
def test_no_error_is_hidden_by_a_purged_copy_or_one_that_must_be_revalidated(fleet, flags):
    tag = new_tag()
    allows = "must-revalidate" if flags else "stale-if-error=600, stale-while-revalidate=600"
    fleet.origin.extra_headers = {"Cache-Control": f"max-age=600, {allows}"}
    assert bodies(fleet.edge, f"/tagged/{tag}/") == ["1"]
    purge(fleet, *flags, "--tag", tag)
    fleet.origin.failing_with = 503
    assert fleet.edge.get(SHOP, f"/tagged/{tag}/").status == 503


@EACH_KIND
def test_an_upper_tier_that_missed_a_purge_gives_no_old_content(fleet, kind):
    tag = new_tag()
    held, unseen = f"/tagged/{tag}/held", f"/tagged/{tag}/unseen"
    # The edge has never seen the second object, so it learns its tags only from the reply.
    assert bodies(fleet.edge, held) + bodies(fleet.upper, unseen) == ["1", "1"]
    with agent_paused(fleet.upper):
        for path in (held, unseen):
            purge(fleet, *each_kind(tag, path)[kind], at=["fra-1"])
            assert bodies(fleet.edge, path) == [str(fleet.origin.revision)]
            assert [fleet.sender(fetch) for fetch in fleet.origin.fetches_of(path)] == ["sin-1"] * 2


@EACH_KIND
def test_a_fill_that_a_purge_overtakes_is_purged_too(fleet, kind):
    tag = new_tag()
    path = f"/tagged/{tag}/"
    fleet.origin.answering.clear()
    with ThreadPoolExecutor(11) as pool:
        early = pool.submit(bodies, fleet.edge, path)
        wait_for("the fill", lambda: fleet.origin.fetches_of(path))
        purge(fleet, *each_kind(tag, path)[kind])
        late = [pool.submit(bodies, fleet.edge, path) for _ in range(10)]
        fleet.origin.answering.set()
    assert early.result() in (["1"], ["2"])
    assert [one.result() for one in late] == [["2"]] * 10
    assert len(fleet.origin.fetches_of(path)) == 2


def test_a_node_that_was_down_catches_up(fleet):
    tag, fallback = new_tag(), fleet.nodes["hkg-1"]
    paths = [f"/tagged/{tag}/", f"/tagged/{new_tag()}/"]
    assert bodies(fallback, *paths) == ["1", "1"]
    fallback.agent.kill()
    purge(fleet, "--tag", tag, at=["fra-1"])
    fallback.agent.start()
    fleet.settle(fallback)
    assert bodies(fallback, *paths) == ["2", "1"]


@pytest.mark.parametrize("kind", ["url", "tag"])
def test_nodes_with_no_module_obey_in_either_tier(fleet, kind):
    tag, plain_edge = new_tag(), fleet.nodes["lhr-1"]
    path = f"/tagged/{tag}/"
    assert bodies(plain_edge, path) + bodies(fleet.edge, path, hostname="old.example") == ["1", "1"]
    words = each_kind(tag, path)[kind]
    with agent_paused(fleet.upper), agent_paused(fleet.nodes["nrt-1"]):
        purge(fleet, *words, at=["lhr-1"])
        purge(
            fleet, *[word.replace(SHOP, "old.example") for word in words], zone="old", at=["fra-1"]
        )
        assert bodies(plain_edge, path) + bodies(fleet.edge, path, hostname="old.example") == [
            "3",
            "3",
        ]
    assert [fleet.sender(f) for f in fleet.origin.fetches_of(path)] == ["sin-1", "nrt-1"] * 2


def test_thousands_of_urls_leave_the_rest_of_a_hostname_cached(fleet):
    base = f"/tagged/{new_tag()}"
    paths = [f"{base}/0", f"{base}/2499", f"{base}/kept"]
    assert bodies(fleet.edge, *paths) == ["1"] * 3
    for first in range(0, 2500, 100):
        urls = [f"{SHOP}{base}/{number}" for number in range(first, first + 100)]
        fleet.api("POST", "/v1/zones/shop/purge", {"urls": urls})
    fleet.origin.revision = 2
    fleet.settle(fleet.edge)
    assert bodies(fleet.edge, *paths) == ["2", "2", "1"]


def test_each_name_under_a_wildcard_has_its_own_cache_and_purges(fleet):
    path, names = f"/tagged/{new_tag()}/", ["a.wild.example", "b.c.wild.example"]

    def each():
        return [fleet.edge.get(name, path).text for name in names]

    assert each() == each() == ["1", "1"]
    fetches = fleet.origin.fetches_of(path)
    assert [(f.headers["Host"], fleet.sender(f)) for f in fetches] == [(n, "sin-1") for n in names]
    purge(fleet, f"a.wild.example{path}", zone="wild")
    assert each() == ["2", "1"]
    purge(fleet, "--hostname", "b.c.wild.example", zone="wild")
    assert each() == ["2", "3"]
    purge(fleet, "--hostname", WILDCARD, zone="wild")
    assert each() == ["4", "4"]

    other = fleet.add_origin(f"other-{new_tag()}")
    fleet.cli("origin", "set", "*.c.wild.example", other.endpoint, "--zone", "wild")
    fleet.settle(fleet.edge, fleet.upper, fleet.nodes["hkg-1"])
    assert each() == ["4", "1"]
