"""The exchanges, and what must come of each, on every cache and by every route."""

from dataclasses import dataclass, field

from scripted_origin import CROWD, Answer
from steps import (
    WEBSOCKET,
    Ask,
    AtOnce,
    Curl,
    FinishRefresh,
    OnOneConnection,
    Purge,
    StartRefresh,
    Wait,
    WebSocket,
)

NODES_TIMEOUT_SECONDS = 5

# Members, and columns of an origins file. FIRST's bodies are "v1" and so on, and SECOND's "w1".
SITES = {
    "plain": ("FIRST", {"bypass": "/direct"}),
    "second": ("SECOND", {}),
    "pool": ("FIRST SECOND", {}),
    "halfdead": ("FIRST SECOND DEAD:81 DEAD:82", {}),
    "loop": ("EDGE", {"scheme": "http"}),
    "patient": ("FIRST", {"timeout": "20s"}),
    "hasty": ("FIRST", {"timeout": "1s"}),
    "limited": ("FIRST", {"max_upload": "1950"}),
    "bucket": ("FIRST", {"path_prefix": "/$web/"}),
}


@dataclass(frozen=True)
class Limit:
    """A known limit, under its heading in docs/http.md, and what must hold all the same."""

    heading: str
    programs: set[str]  # It applies if any of these is on the route.
    expect: dict


@dataclass(frozen=True)
class Case:
    name: str
    answers: list[Answer]  # The last is repeated.
    steps: list
    # By aspect, as in Run.see: a value, or a function that says whether it is right.
    expect: dict
    # Why a single cache is not the measure. If this is empty, the tiers must also agree with one.
    unlike_one_cache: str = ""
    site: str = "plain"
    needs: str = ""  # The line of a routing block without which `expect` does not hold.
    only_mode: str = ""
    limits: list[Limit] = field(default_factory=list)
    # Like `unlike_one_cache`, for some programs only, which are named as in a Limit.
    unlike_one: dict[str, str] = field(default_factory=dict)


def each_in(*allowed):
    return lambda seen: seen and all(value in allowed for value in seen)


GET, GZIP = Ask(), Ask({"Accept-Encoding": "gzip"})
TWICE = [GET, GET]
CACHED, FETCHED_TWICE = {"bodies": ["v1", "v1"], "fetches": 1}, {"bodies": ["v1", "v2"]}
FAILED = each_in(502, 503, 504, "broken")
ETAG = {"ETag": '"one"'}
DROP = Answer(manner="drop")
BRIEF = "max-age=1, must-revalidate"
EXPIRE = Wait(2.5)  # nginx counts in whole seconds.
SETTING = "It is a setting of uptier's."
# No limit is known for nginx with the module.
NGINX, VARNISH = {"nginx"}, {"varnish", "varnish module"}
VARNISH_FILES = {"varnish"}
TRAFFIC_SERVER, ITS_ROUTING, ITS_SITES = (
    f"trafficserver module{mode}" for mode in ("", " routing", " sites")
)
SAME_SITES = "Sites mode is the same on every cache."

FRESHNESS = [
    Case("a fresh reply is a hit", [Answer()], TWICE, CACHED),
    *[
        Case(f"{directive} is not reused", [Answer(directive)], TWICE, FETCHED_TWICE)
        for directive in ("no-store", "no-cache", "private, max-age=60", "max-age=0")
    ],
    Case("s-maxage outranks max-age", [Answer("max-age=0, s-maxage=60")], TWICE, CACHED),
    Case("Expires", [Answer(None, {"Expires": "Fri, 01 Jan 2038 00:00:00 GMT"})], TWICE, CACHED),
    Case(
        "a cookie is not shared",
        [Answer(headers={"Set-Cookie": "a=b"})],
        TWICE,
        FETCHED_TWICE,
        limits=[Limit("Replies with cookies", {ITS_ROUTING}, {"client Set-Cookie": ["a=b", None]})],
        unlike_one={ITS_SITES: SAME_SITES},
    ),
    Case("a 404 with a lifetime is a hit", [Answer(status=404)], TWICE, CACHED),
    Case(
        "a reply with no lifetime is not cached",
        [Answer(None)],
        TWICE,
        FETCHED_TWICE,
        SAME_SITES,
        only_mode="sites",
    ),
    Case(
        "X-Accel-Expires of 0",
        [Answer(headers={"X-Accel-Expires": "0"})],
        TWICE,
        FETCHED_TWICE,
        SAME_SITES,
        only_mode="nginx or sites",
    ),
    Case(
        "X-Accel-Expires outranks max-age",
        [Answer(headers={"X-Accel-Expires": "1"}), Answer()],
        [Ask(at="upper"), GET, EXPIRE, GET, Wait(1), GET, Wait(1), GET],
        {"bodies": lambda bodies: bodies[-1] == "v2"},
        SAME_SITES,
        only_mode="nginx or sites",
    ),
    Case(
        "time in the upper tier counts as age",
        [Answer("max-age=5, must-revalidate"), Answer()],
        [Ask(at="upper"), Wait(3.5), GET, Wait(3), GET],
        {"bodies": lambda bodies: bodies[-1] == "v2"},
        "RFC 9111, 4.2.3",
        limits=[Limit("Age", NGINX, {"statuses": [200, 200]})],
    ),
    Case(
        "must-revalidate is never served stale",
        [Answer(BRIEF), Answer(delay=0.5)],
        [GET, EXPIRE, AtOnce(3)],
        {"bodies": lambda bodies: "v1" not in bodies[1:]},
        "RFC 9111, 5.2.2.2",
        limits=[Limit("Expired objects", {"nginx routing"}, {"statuses": [200] * 4})],
    ),
    Case(
        "a stale copy is not stored as fresh",
        [Answer("max-age=2, stale-while-revalidate=60"), Answer(manner="hold")],
        [Ask(at="upper"), Wait(3.5), StartRefresh(), GET, FinishRefresh(), GET],
        {"bodies": ["v1", "v2"], "fetches": 2},
        limits=[
            Limit(
                "Stale while revalidating",
                {TRAFFIC_SERVER},
                {"statuses": lambda seen: seen[-1] == 200, "bodies": lambda seen: seen[-1] != "v1"},
            )
        ],
        unlike_one={TRAFFIC_SERVER: "It waits for the refresh, and the time-outs differ."},
    ),
    Case(
        "a stale copy does not renew the edge's",
        [Answer("max-age=2, stale-while-revalidate=60", ETAG), Answer(manner="hold")],
        [GET, Wait(3.5), StartRefresh(), GET, FinishRefresh(), GET],
        {"bodies": lambda bodies: bodies[-1] == "v2", "fetches": 2},
        "Varnish refreshes in the background, so the last reply is a race.",
        only_mode="nginx",
    ),
    Case(
        "stale-if-error",
        [Answer("max-age=1, stale-if-error=60"), DROP],
        [GET, EXPIRE, GET],
        {"bodies": ["v1", "v1"]},
        "Each cache asks the failing origin.",
    ),
    Case(
        "no stale copy hides a failure unless the origin allows it",
        [Answer(BRIEF), DROP],
        [GET, EXPIRE, GET],
        {"statuses": lambda statuses: FAILED(statuses[1:])},
        "RFC 9111, 5.2.2.2",
    ),
    Case(
        "an expired object is revalidated",
        [Answer(BRIEF, ETAG), Answer(headers=ETAG)],
        [GET, EXPIRE, GET],
        {"bodies": ["v1", "v1"], "origin If-None-Match": [None, '"one"']},
        "RFC 9111, 5.2.2.2",
        needs="proxy_cache_revalidate",
    ),
    Case(
        "a client's condition is met from the cache",
        [Answer(headers=ETAG)],
        [GET, Ask({"If-None-Match": '"one"'})],
        {"statuses": [200, 304], "fetches": 1},
    ),
    Case(
        "a client's condition that fails",
        [Answer(headers=ETAG)],
        [Ask({"If-Match": '"other"'}), GET],
        {"statuses": lambda seen: seen[0] in (200, 412) and seen[1] == 200},
        "RFC 9111, 4.3.2",
    ),
]

ENCODINGS = [
    Case(
        "a client that cannot read gzip gets none",
        [Answer(padding=500)],
        [GZIP, GET],
        CACHED | {"client Content-Encoding": lambda seen: seen[1] is None},
    ),
    Case(
        "the origin's own gzip",
        [Answer(headers={"Vary": "Accept-Encoding"}, gzip=True, padding=500)],
        [GZIP, GET, GZIP],
        {"client Content-Encoding": ["gzip", None, "gzip"]},
    ),
    Case(
        "Vary",
        [Answer(headers={"Vary": "Accept-Language"})],
        [Ask({"Accept-Language": language}) for language in ("de", "fr", "de")],
        {"bodies": ["v1", "v2", "v1"]},
    ),
    Case(
        "Vary on two lines",
        [Answer(headers={"Vary": "Accept-Language", "vary": "Accept-Encoding"})],
        [Ask({"Accept-Language": language}) for language in ("de", "fr")],
        FETCHED_TWICE,
        "RFC 9110, 5.3",
        limits=[Limit("Several Vary lines", NGINX, {"statuses": [200, 200]})],
    ),
    Case(
        "Cache-Control on two lines",
        [Answer(headers={"cache-control": "max-age=60"}, cache_control="private")],
        TWICE,
        FETCHED_TWICE | {"client Cache-Control": ["max-age=60, private"] * 2},
    ),
    Case(
        "Vary by a header that the edge adds",
        [Answer(headers={"Vary": "X-Forwarded-Proto"})],
        TWICE,
        CACHED,
    ),
    Case("Vary of *", [Answer(headers={"Vary": "*"})], TWICE, FETCHED_TWICE),
]

RANGE, SECRET = {"Range": "bytes=1-1"}, {"Authorization": "Basic YTpi"}
PARTS = [
    Case(
        "a range of a cached object",
        [Answer(headers={"Accept-Ranges": "bytes"})],
        [Ask(RANGE), GET],
        {"statuses": [206, 200], "bodies": ["1", "v1"], "fetches": 1},
        limits=[Limit("Ranges of new objects", {ITS_ROUTING}, {"bodies": ["1", "v2"]})],
        unlike_one={ITS_SITES: SAME_SITES},
    ),
    Case(
        "HEAD fills the cache",
        [Answer()],
        [Ask(method="HEAD"), GET],
        {"bodies": ["", "v1"]},
        limits=[Limit("HEAD of new objects", {TRAFFIC_SERVER}, {"bodies": ["", "v2"]})],
    ),
    Case(
        "Authorization is passed on as it is, and its reply not shared",
        [Answer(headers=ETAG)],
        [Ask(SECRET | RANGE), Ask(SECRET | {"If-None-Match": '"one"'}), Ask(SECRET, "HEAD"), GET],
        {"statuses": [206, 304, 200, 200], "methods": ["GET", "GET", "HEAD", "GET"]},
        "RFC 9111, 3.5",
        needs="$uptier_cache",
    ),
    Case(
        "a bypass path is passed on as it is",
        [Answer(headers=ETAG)],
        [
            Ask(RANGE, path="/direct"),
            Ask({"If-None-Match": '"one"'}, path="/direct"),
            Ask(method="HEAD", path="/direct"),
        ],
        {"statuses": [206, 304, 200], "methods": ["GET", "GET", "HEAD"]},
        SETTING,
        needs="$uptier_cache",
        only_mode="nginx or trafficserver or sites",
    ),
    Case(
        "a range of a reply that is known to be private",
        [Answer("private", {"Accept-Ranges": "bytes"})],
        [GET, Ask(RANGE)],
        {"origin Range": [None, "bytes=1-1"], "bodies": ["v1", "2"]},
        "RFC 9110, 14.2",
        limits=[
            Limit(
                "Ranges of private replies", NGINX | VARNISH, {"bodies": each_in("v1", "2", "v2")}
            )
        ],
    ),
]

TRANSFERS = [
    *[
        Case(
            f"a cut {kind} body is an error, and is not cached",
            [Answer(padding=100_000, chunked=kind == "chunked", manner="cut"), Answer()],
            TWICE,
            {"statuses": lambda seen: FAILED(seen[:1]), "bodies": ["", "v2"]},
            "RFC 9112, 8",
        )
        for kind in ("chunked", "sized")
    ],
    Case("a whole chunked body", [Answer(padding=300_000, chunked=True)], TWICE, CACHED),
    Case(
        "server-sent events are streamed",
        [Answer("no-cache", {"X-Accel-Buffering": "no"}, chunked=True, manner="stream")],
        [Ask({"Accept": "text/event-stream"})],
        {"bodies": ["v1 streamed"]},
    ),
    Case("no content", [Answer("no-store", status=204)], [GET], {"statuses": [204]}),
    Case(
        "a redirect is passed on",
        [Answer(headers={"Location": "http://elsewhere.example/a"}, status=301)],
        [GET],
        {"client Location": ["http://elsewhere.example/a"]},
    ),
    *[
        Case(
            f"the origin's {status} is passed on, and asked for once",
            [Answer("no-store", status=status)],
            [GET],
            {"statuses": [status], "bodies": ["v1"], "fetches": 1},
        )
        for status in (500, 502, 503)
    ],
    Case(
        "Early Hints",
        [Answer(interim=103)],
        [GET],
        {"bodies": ["v1"]},
        "RFC 9110, 15.2",
        limits=[Limit("Interim replies", VARNISH_FILES, {"statuses": [503]})],
    ),
    Case(
        "a reply after Early Hints is cached",
        [Answer(interim=103)],
        TWICE,
        CACHED,
        "RFC 9110, 15.2",
        limits=[Limit("Interim replies", NGINX | VARNISH_FILES, {"statuses": each_in(200, 503)})],
    ),
    Case(
        "writes after Early Hints",
        [Answer(interim=103), Answer()],
        [GET, *[Ask(method="POST", upload=1)] * 4],
        {"uploads": [0, 1, 1, 1, 1]},
        "RFC 9110, 15.2",
        only_mode="nginx or trafficserver",
    ),
    Case(
        "an upload that expects 100 Continue",
        [Answer()],
        [Ask({"Expect": "100-continue"}, "POST", upload=10)],
        {"statuses": [200], "uploads": [10]},
    ),
    Case(
        "a WebSocket",
        [Answer(status=101)],
        [WebSocket()],
        {"bodies": ["echo"], "client Upgrade": ["websocket"]},
        "The connection's own headers differ.",
        needs="Upgrade",
    ),
]

FORGED = dict.fromkeys(["Client", "Fetch", "Generation", "Lookup", "Relay"], "192.0.2.66") | {
    "Site": "second.primary.example",
    "Target": "/other",
    "Hop": "peer",
    "Forwarded": "ip=192.0.2.66 for=192.0.2.66",
}
HEADERS = [
    Case(
        "an origin cannot redirect a write within the tiers",
        [Answer(headers={"X-Accel-Redirect": "@decline"})],
        [Ask(method="POST", upload=1)],
        {"bodies": ["v1"], "fetches": 1},
        "Only an operator's own nginx block obeys it.",
        only_mode="varnish or trafficserver or sites",
    ),
    Case(
        "the origin's offer to upgrade is dropped",
        [Answer(headers={"Upgrade": "h2,h2c", "Connection": "Upgrade"})],
        [GET, Curl(native=True)],
        {"statuses": [200, 200], "client Upgrade": [None, None]},
        "RFC 9110, 7.8",
    ),
    Case("an HTTP/2 client", [Answer()], [Curl(native=True)] * 2, CACHED),
    Case("an offer of h2c is cached", [Answer()], [Curl()] * 2, CACHED, "RFC 9110, 7.8"),
    Case(
        "an offer of h2c leaves the connection free for another site",
        [Answer()],
        [Curl(("plain", "second"))],
        {"bodies": ["v1", "w2"]},
        "The single cache has one origin.",
    ),
    Case(
        "a refused WebSocket leaves the connection free for another site",
        [Answer("no-store")],
        [OnOneConnection([Ask(WEBSOCKET), Ask(site="second")])],
        {"bodies": ["v1", "w2"]},
        "The single cache has one origin.",
    ),
    Case(
        "hop-by-hop headers are dropped",
        [Answer(headers={"Keep-Alive": "timeout=99"})],
        [Ask({"Keep-Alive": "timeout=99", "TE": "trailers"})],
        {"client Keep-Alive": [None], "origin Keep-Alive": [None], "origin TE": [None]},
    ),
    Case(
        "a header that Connection names is dropped",
        [Answer()],
        [Ask({"Connection": "Private", "Private": "1"})],
        {"origin Private": [None]},
        "RFC 9110, 7.6.1",
        limits=[Limit("Headers that Connection names", NGINX, {"statuses": [200]})],
    ),
    Case(
        "Via and CDN-Loop are added once",
        [Answer()],
        [Ask({"Via": "1.1 other", "CDN-Loop": "other"})],
        {"origin Via": ["1.1 other, 1.1 uptier"], "origin CDN-Loop": ["other, uptier"]},
        "RFC 9110, 7.6.3, and RFC 8586",
    ),
    Case(
        "the client's forwarding headers get what one cache would do",
        [Answer()],
        [Ask({"X-Forwarded-For": "192.0.2.66", "X-Real-IP": "192.0.2.67"})],
        {"fetches": 1},
        only_mode="routing",
    ),
    Case(
        "a client cannot use the tiers' own headers",
        [Answer()],
        [
            Ask(
                {
                    f"Uptier{separator}{name}": value
                    for separator in "_-"
                    for name, value in FORGED.items()
                }
            )
        ],
        {
            "bodies": ["v1"],
            "paths": ["/"],
            "origin X-Forwarded-For": lambda seen: "192.0.2.66" not in str(seen),
            "origin X-Real-IP": lambda seen: "192.0.2.66" not in str(seen),
        },
        "They mean nothing to one cache.",
    ),
    Case(
        "a URL is passed on as it was spelt",
        [Answer()],
        [Ask(path="//a/./%7e%2Fb%20c?d=%26&e=+")],
        {"paths": ["//a/./%7e%2Fb%20c?d=%26&e=+"]},
    ),
]

LARGE = [
    Case(
        "a URL of 8 KB",
        [Answer()],
        [Ask(path="/" + "u" * 8100)],
        {"statuses": [200]},
        needs="proxy_buffer_size",
    ),
    Case(
        "a URL of 9 KB",
        [Answer()],
        [Ask(path="/" + "u" * 9000)] * 2,
        CACHED,
        only_mode="varnish or trafficserver",
    ),
    Case(
        "52 headers",
        [Answer()],
        [Ask({f"Header-{number}": "x" for number in range(50)})],
        {"statuses": [200]},
    ),
    *[
        Case(
            f"a {method} of 2 MB",
            [Answer()],
            [Ask(method=method, upload=2_000_000, chunked=method == "PUT")],
            {"statuses": [200], "uploads": [2_000_000]},
            needs="client_max_body_size",
        )
        for method in ("POST", "PUT")
    ],
]

COLLAPSING = [
    Case("a crowd for a new object", [Answer(delay=0.3)], [AtOnce(30)], {"fetches": 1}),
    Case(
        "a crowd for an expired object",
        [Answer("max-age=1"), Answer(delay=0.5)],
        [GET, EXPIRE, AtOnce(30)],
        {"fetches": 2, "statuses": each_in(200)},
        "Which requests get the old copy is a race.",
        needs="proxy_cache_use_stale",
    ),
    Case(
        "a crowd for an uncacheable page",
        [Answer("no-store", delay=0.3), Answer("no-store", manner="gather")],
        [AtOnce(CROWD)],
        {"bodies": ["together"] * (CROWD - 1) + ["v1"]},
        "One nginx has the same lock.",
        limits=[Limit("Uncacheable pages", NGINX, {"statuses": each_in(200), "fetches": CROWD})],
    ),
]

FAILURES = [
    Case(
        "a URL that a pool drops fails alone",
        [DROP],
        [GET] * 4 + [Ask(path="/well")] * 4,
        {"statuses": lambda seen: FAILED(seen[:4]) and seen[4:] == [200] * 4},
        "The single cache has one origin.",
        site="pool",
    ),
    Case(
        "a pool of four serves with two dead",
        [Answer()],
        [Ask(path=f"/{number}") for number in range(12)],
        {"statuses": each_in(200)},
        "The single cache has one origin.",
        site="halfdead",
    ),
    Case(
        "a write finds a pool's living members",
        [Answer()],
        [Ask(method="POST", path=f"/{number}", upload=1) for number in range(24)],
        {"statuses": each_in(200), "fetches": 24},
        "The single cache has one origin.",
        site="halfdead",
        limits=[Limit("Writes to a pool", {"varnish alone"}, {"statuses": each_in(200, 503)})],
    ),
    *[
        Case(
            f"a {method} that was sent is not sent again",
            [DROP],
            [Ask(method=method, upload=1)],
            {"statuses": FAILED, "fetches": 1},
            "RFC 9110, 9.2.2",
            site="pool",
        )
        for method in ("POST", "PUT")
    ],
    Case(
        "an origin that leads back to the CDN",
        [Answer()],
        [GET],
        {"statuses": [508]},
        "RFC 8586",
        site="loop",
    ),
]

SETTINGS = [
    Case(
        "a long timeout",
        [Answer(delay=NODES_TIMEOUT_SECONDS + 1)],
        [GET],
        {"bodies": ["v1"], "fetches": 1},
        site="patient",
    ),
    *[
        Case(
            f"a short timeout ends a {method}",
            [Answer(delay=NODES_TIMEOUT_SECONDS - 1)],
            [Ask(method=method)],
            {"statuses": each_in(503, 504), "fetches": 1},
            SETTING,
            site="hasty",
        )
        for method in ("GET", "POST")
    ],
    Case(
        "the largest upload",
        [Answer()],
        [
            Ask(method="POST", upload=size, chunked=chunked)
            for chunked in (False, True)
            for size in (999, 1950, 1951, 2000, 10_000)
        ],
        {
            # Varnish hangs up on a chunked upload that grows too large.
            "statuses": lambda seen: (
                seen[:7] == [200, 200, 413, 413, 413, 200, 200]
                and each_in(413, 503, "broken")(seen[7:])
            ),
            "uploads": [999, 1950] * 2,
        },
        SETTING,
        site="limited",
        limits=[
            Limit(
                "Uploads of unknown length",
                {TRAFFIC_SERVER},
                {"statuses": [200, 200, 413, 413, 413] + [411] * 5, "uploads": [999, 1950]},
            )
        ],
    ),
    Case(
        "a path prefix",
        [Answer()],
        [Ask(path="/a?b=../c"), Ask(path="/a", method="PUT", upload=1)],
        {"paths": ["/$web/a?b=../c", "/$web/a"]},
        SETTING,
        site="bucket",
    ),
    Case(
        "no path leaves its prefix",
        [Answer()],
        [Ask(path=path) for path in ("/../../x", "/a%2Fb%2Fc/%2e%2E/../../x", "/..%5Cx", "/..;/x")],
        {"statuses": each_in(400), "fetches": 0},
        SETTING,
        site="bucket",
    ),
]


def purge_case(name, purged, evicted, kept):
    asks = [Ask(path=path) for path in evicted + kept]
    return Case(
        name,
        [Answer()],
        [*asks, Purge(purged), *asks],
        {"paths": evicted + kept + evicted},
        SETTING,
    )


def product(number):
    return f"/media/catalog/{number}/images/product_large_main.jpg"


PURGES = [
    purge_case(
        "a purge spares paths that look alike",
        product(7),
        [product(7)],
        [product(8), product(70), product(7).upper()],
    ),
    purge_case(
        "a purge covers every spelling",
        "/a~b",
        ["/a~b?q", "/a%7Eb", "//a~b", "/./a~b", "/x/y/../../a~b"],
        ["/a%7Ec", "/a~b/"],
    ),
    purge_case(
        "a purge covers both cases of an escape",
        "/caf%C3%A9",
        ["/caf%c3%a9", "/caf%C3%A9"],
        ["/caf%C3%A8"],
    ),
    purge_case(
        "a purge of text that is syntax",
        "/%22$a%7B%5C%0A%FF%20",
        ["/%22%24a%7b%5c%0a%ff%20"],
        ["/%22$a%7B%5C%0A%FE%20"],
    ),
]

CASES = [
    *FRESHNESS,
    *ENCODINGS,
    *PARTS,
    *TRANSFERS,
    *HEADERS,
    *LARGE,
    *COLLAPSING,
    *FAILURES,
    *SETTINGS,
    *PURGES,
]
