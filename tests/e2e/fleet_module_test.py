"""What is particular to nginx's module. fleet_purge_test.py and tests/conformance have the rest."""

import http.client
import random
import re
import signal
import ssl
import time

import pytest

from fleet import SHOP, new_fleet
from lab.hosts import wait_for
from lab.load import fresh_prefix, under_load
from lab.origin import LARGE_FILE

OWN_BLOCKS = """
log_format hops "$request_uri $uptier_hop $remote_addr $scheme $upstream_addr";
sub_filter_types *;
sub_filter origin "origin!";
server {
    listen 8080;
    listen 443 ssl;
    ssl_certificate PEM;
    ssl_certificate_key PEM;
    server_name ~example$;
    access_log LOG hops;
    proxy_cache uptier;
    proxy_cache_key $scheme$proxy_host$request_uri$uptier_generation;
    location / {
        add_header Added once;
        expires 1h;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location /rewritten/ {
        rewrite ^/rewritten(.*) /v2$1 break;
        proxy_pass http://router.uptier;
    }
    location /replayed/ {
        set $uptier_replay 1;
        rewrite ^/replayed(.*) /v3$1 break;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location /folded/ {
        set $uptier_replay 1;
        rewrite ^ /tagged/folded/ break;
        proxy_cache_key $host$uri$uptier_generation;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location /drop/ {
        proxy_method POST;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location /tagged/ {
        proxy_cache_valid any 10m;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location /status/ {
        proxy_intercept_errors on;
        error_page 404 /tagged/page/;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location /edited/ {
        proxy_hide_header Set-Cookie;
        proxy_hide_header Vary;
        proxy_redirect http://backend/ /;
        proxy_set_header Cookie "";
        proxy_set_header Language $cookie_language;
        proxy_cache_key $host$uri$cookie_language$uptier_generation;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location /keyed/ {
        proxy_intercept_errors on;
        error_page 404 /own;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
    location = /own { return 200 own; }
    location /large/ {
        sub_filter_types text/plain;
        slice 1m;
        proxy_cache_key $host$uri$slice_range$uptier_generation;
        proxy_set_header Range $slice_range;
        include /var/lib/uptier-agent/nginx/route.conf;
    }
}
"""


@pytest.fixture
def fleet():
    with new_fleet() as fleet:
        fleet.serve(SHOP)
        yield fleet


def start(fleet, names=("fra-1", "sin-1", "hkg-1"), **options):
    nodes = [fleet.add(name, module=True, **options) for name in names]
    fleet.start_nodes()
    return nodes


def workers_of(*nodes):
    for node in nodes:
        node.wait_for_old_workers()
    return [node.accepting_workers() for node in nodes]


def get_securely(node, hostname, path):
    """Returns the reply's body, and the certificate that came with it."""
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    connection = http.client.HTTPConnection(hostname)
    with context.wrap_socket(node.host.connect(443), server_hostname=hostname) as connection.sock:
        certificate = ssl.DER_cert_to_PEM_cert(connection.sock.getpeercert(binary_form=True))
        connection.request("GET", path)
        return connection.getresponse().read().decode(), certificate


def test_the_agent_finds_the_module_and_its_removal_and_the_cache_stays_warm(fleet):
    edge, _ = fleet.add("fra-1"), fleet.add("sin-1")
    fleet.start_nodes()
    fleet.purge("--hostname", SHOP, "--zone", "shop")
    kept, purged = fresh_prefix(), fresh_prefix()
    first = [edge.get(SHOP, path).text for path in (kept, purged)]

    with under_load(SHOP, [edge]) as load:
        edge.has_module = True
        edge.enable_module()
        fleet.settle()
        reply = edge.get(SHOP, kept)
        assert (reply.headers["Uptier-Cache"], reply.text) == ("HIT", first[0])
        assert reply.headers.get_all("Cache-Control") == ["max-age=3600"]
        assert "Uptier-Cache-Control" not in reply.headers
        fleet.origin.revision = 2
        fleet.purge(SHOP + purged, "--zone", "shop")
        assert edge.get(SHOP, purged).text.endswith(" 2")

        edge.has_module = False
        edge.enable_module()
        fleet.settle()
    load.all_served()
    assert [edge.get(SHOP, path).text[-1] for path in (kept, purged)] == ["1", "2"]


def test_every_change_of_plan_needs_no_new_worker(fleet):
    edge, _, _ = start(fleet)
    workers = workers_of(edge)

    def after(*words):
        fleet.cli(*words)
        fleet.settle()
        return fleet.fetcher(edge)

    assert after("drain", "SIN") == "hkg-1"
    assert after("undrain", "SIN") == "sin-1"
    del fleet.nodes["sin-1"]
    assert after("node", "remove", "sin-1") == "hkg-1"
    for word, fetcher in (("on", "fra-1"), ("off", "hkg-1")):
        edge.host.run(edge.uptier, "bypass", word, "--config", edge.config)
        assert fleet.fetcher(edge) == fetcher
    moved = fleet.add_origin("moved")
    fleet.register("new.example", moved.endpoint)
    fleet.register(SHOP, moved.endpoint)
    fleet.settle()
    assert [edge.get(name, fresh_prefix()).text[:5] for name in (SHOP, "new.example")] == [
        "moved"
    ] * 2
    assert [edge.accepting_workers()] == workers


def test_nodes_with_and_without_it_send_an_object_to_the_same_peer(fleet):
    plain = fleet.add("lhr-1")
    edge, *uppers = start(fleet, ["fra-1", "sin-1", "sin-2", "sin-3"])
    paths = [fresh_prefix() for _ in range(40)]
    for node in (edge, plain, uppers[0]):
        assert all(node.get(SHOP, path).status == 200 for path in paths)
    fetches = [fetch for path in paths for fetch in fleet.origin.fetches_of(path)]
    assert len(fetches) == len(paths)
    assert {fleet.sender(fetch) for fetch in fetches} == {node.name for node in uppers}


def start_own_blocks(fleet):
    nodes = [fleet.add(name, mode="routing", module=True) for name in ("fra-1", "sin-1")]
    for node in nodes:
        block = OWN_BLOCKS.replace("PEM", str(fleet.authority.issue("default")))
        node.write_nginx_conf(block.replace("LOG", str(node.folder / "hops")))
    fleet.serve("other.example")
    fleet.start_nodes()
    return nodes


def test_purges_hold_whatever_a_block_keeps_and_however_it_keys_it(fleet):
    edge, upper = start_own_blocks(fleet)
    assert upper.get(SHOP, "/folded/a").text == "1"
    fleet.origin.revision = 2
    fleet.purge(f"{SHOP}/folded/a", "--zone", "shop")
    edge.get(SHOP, "/folded/b")  # The same object, under a URL that is not purged.
    assert edge.get(SHOP, "/folded/a#b").text == "2"

    page = edge.get(SHOP, "/status/404")
    assert (page.status, page.text) == (404, "2")
    assert not {"Cache-Tag", "Uptier-Stamp"} & set(page.headers)

    fleet.register(SHOP, f"{fleet.origin.host.address}:81", "--scheme", "http")
    fleet.settle()
    assert edge.get(SHOP, "/tagged/down/").status == 502
    fleet.register(SHOP, fleet.origin.endpoint)
    fleet.purge(f"{SHOP}/tagged/down/", "--zone", "shop")
    assert edge.get(SHOP, "/tagged/down/").status == 200


def test_a_block_edits_each_header_once_and_decides_on_the_unedited_ones(fleet):
    edge, upper = start_own_blocks(fleet)

    def fetches(path, *requests):
        for headers in requests:
            assert not {"Set-Cookie", "Vary"} & set(edge.get(SHOP, path, headers).headers)
        return fleet.origin.fetches_of(path)

    by_cookie = fetches(
        "/edited/a", *[{"Cookie": f"a=%; language={n}"} for n in ("de", "fr", "de")]
    )
    assert [(fleet.sender(f), f.headers["Cookie"], f.headers["Language"]) for f in by_cookie] == [
        ("sin-1", None, "de"),
        ("sin-1", None, "fr"),
    ]
    (large,) = fetches("/edited/large", {"Cookie": "language=it; a=" + "x" * 7500})
    assert (fleet.sender(large), large.headers["Language"]) == ("fra-1", "it")
    fleet.origin.extra_headers = {"Set-Cookie": "session=alice"}
    assert len(fetches("/edited/b", {}, {})) == 2
    fleet.origin.extra_headers = {"Vary": "Accept"}
    assert len(fetches("/edited/c", {"Accept": "a"}, {"Accept": "b"}, {"Accept": "a"})) == 2
    fleet.origin.extra_headers = {"Location": "http://backend/z"}
    assert edge.get(SHOP, "/edited/d").headers["Location"] in ("/z", f"http://{SHOP}:8080/z")

    fleet.origin.failing_with, fleet.origin.extra_headers = 404, {"X-Accel-Expires": "600"}
    assert [node.get(SHOP, "/keyed/a/").text for node in (edge, upper)] == ["own", "own"]
    assert len(fleet.origin.fetches_of("/keyed/a/")) == 1


def test_what_a_block_turns_into_a_write_is_sent_once(fleet):
    edge, _ = start_own_blocks(fleet)
    for number in range(6):
        edge.get(SHOP, "/", method="POST")  # It leaves a kept connection.
        assert edge.get(SHOP, f"/drop/{number}").status == 502
    assert len(fleet.origin.fetches_of("/drop/")) == 6


def test_a_connection_with_an_unread_reply_is_not_kept(fleet):
    edge, upper, _ = start(fleet)
    fleet.serve("other.example")
    fleet.origin.extra_headers = {"Content-Length": "0"}
    assert edge.get(SHOP, "/empty").status == 200
    for stored in (upper.folder / "cache").iterdir():
        stored.unlink()
    edge.host.run("ss", "--kill", "dst", upper.host.address)
    fleet.purge("--soft", f"{SHOP}/empty", "--zone", "shop")

    # The error's body is still to come when the edge serves its own copy.
    fleet.origin.extra_headers = {"Content-Length": "99", "X-Accel-Buffering": "no"}
    fleet.origin.failing_with = 500
    assert edge.get(SHOP, "/empty").status == 200
    held = edge.host.run("ss", "-Htn", "state", "established", "dst", upper.host.address)
    assert held == ""


def test_an_operators_block_sees_the_client_and_finishes_a_reply_once(fleet):
    edge, upper = start_own_blocks(fleet)

    def logged(node, path):
        lines = (node.folder / "hops").read_text
        return wait_for("the log", lambda: re.search(f"^{path} (.*)", lines(), re.M))[1].split()

    path = fresh_prefix()
    assert get_securely(edge, SHOP, path)[0] == f"origin! {SHOP} {path} 1"
    client = logged(edge, path)[1]
    assert logged(edge, path) == ["client", client, "https", f"{upper.host.address}:7443"]
    assert logged(upper, path) == ["peer", client, "https", fleet.origin.endpoint]
    assert edge.get(SHOP, path).headers.get_all("Added") == ["once"]
    assert edge.get("other.example", path).text == f"origin! other.example {path} 1"
    assert edge.get("unknown.example", path).status == 502

    fleet.origin.extra_headers = {"Cache-Control": "private"}
    for _ in range(2):
        edge.get(SHOP, "/private")
    assert len(fleet.origin.fetches_of("/private")) == 2

    for sent, fetched, fetcher in (
        ("/rewritten/a", "/v2/a", "fra-1"),
        ("/replayed/a", "/v3/a", "sin-1"),
    ):
        assert edge.get(SHOP, sent).status == 200
        assert [fleet.sender(fetch) for fetch in fleet.origin.fetches_of(fetched)] == [fetcher]

    for _ in range(2):
        assert edge.get(SHOP, "/large/").body == LARGE_FILE
    assert [fleet.sender(fetch) for fetch in fleet.origin.fetches_of("/large/")] == ["sin-1"] * 12


def test_tls_is_verified_and_no_connection_crosses_sites(fleet):
    names = ["a.secure.example", "b.secure.example"]
    secure = fleet.add_origin(
        "secure", fleet.authority.issue("origin", *[f"DNS:{n}" for n in names])
    )
    fleet.cli("origin", "set", "*.secure.example", secure.endpoint, "--zone", "secure")
    fleet.cli("pin", "*.secure.example", "SIN")
    folder = fleet.authority.folder
    wildcard = fleet.authority.issue("wildcard").read_text()
    (folder / "*.secure.example.pem").write_text(wildcard)
    settings = {"nginx.listen": ["8080", "443 ssl"], "nginx.certificates": folder}
    edge, upper = (fleet.add(name, module=True, **settings) for name in ("fra-1", "sin-1"))
    pem = fleet.authority.issue("default")
    edge.write_nginx_conf(
        f"server {{ listen 443 ssl default_server; ssl_certificate {pem};"
        f" ssl_certificate_key {pem}; return 200 own; }}"
    )
    fleet.start_nodes()

    for name in names * 10:
        text, certificate = get_securely(edge, name, fresh_prefix())
        assert text.startswith(f"secure {name} ")
        assert certificate in wildcard
    assert [fetch.sni for fetch in secure.fetches] == names * 10
    assert len(secure.connections) <= 2 * len(upper.accepting_workers())
    assert edge.get("c.secure.example", "/").status == 502  # The origin's certificate lacks it.
    assert get_securely(edge, "unknown.example", "/")[0] == "own"


def test_an_origin_cannot_hand_a_client_the_edges_connection_to_a_peer(fleet):
    edge, _, _ = start(fleet)
    fleet.origin.failing_with = 101
    assert edge.get(SHOP, "/", {"Upgrade": "h2c", "Connection": "Upgrade"}).status == 502


def test_the_gate_wants_an_enrolled_address_with_its_own_pops_certificate(fleet):
    edge, upper, _ = start(fleet)

    def status(host, pop):
        context = ssl.create_default_context(cafile=fleet.authority.certificate)
        context.check_hostname = False
        if pop:
            context.load_cert_chain(fleet.authority.issue(pop))
        with host.entered():
            connection = http.client.HTTPSConnection(upper.host.address, 7443, context=context)
            try:
                connection.request("GET", "/", headers={"Host": SHOP, "Uptier-Site": SHOP})
                return connection.getresponse().status
            except OSError:
                return None

    assert status(edge.host, "FRA") == 200
    refused = [(edge.host, "HKG"), (edge.host, ""), (fleet.add_host(), "FRA")]
    assert [status(*attempt) for attempt in refused] == [None] * 3


def test_the_last_good_table_serves_until_the_agent_repairs_it(fleet):
    edge, _, _ = start(fleet)
    main, copy = (edge.folder / "agent" / name for name in ("table", "table.copy"))
    good = main.read_bytes()

    def replace(path, data):
        path.with_name("draft").write_bytes(data)
        path.with_name("draft").rename(path)

    edge.agent.kill()
    main.write_bytes(good[:100])
    assert fleet.fetcher(edge) == "sin-1"
    edge.kill_caches()
    edge.start_caches()
    edge.wait_until_serving()
    assert fleet.fetcher(edge) == "sin-1"

    for path in (main, copy):
        replace(path, good.replace(b"uptier-table 1", b"uptier-table 2"))
    edge.caches["nginx"].signal(signal.SIGHUP)
    assert {fleet.fetcher(edge) for _ in range(20)} == {"sin-1"}
    assert "table is refused: it has a newer format" in edge.caches["nginx"].log.read_text()

    edge.agent.start()
    fleet.cli("pin", SHOP, "HKG")
    fleet.settle()
    assert fleet.fetcher(edge) == "hkg-1"
    main.unlink()
    wait_for("the repair", main.exists)
    assert "signal" not in edge.caches["nginx"].log.read_text()


def test_a_thousand_changes_and_killed_agents_fail_no_request(fleet):
    nodes = start(fleet)
    chance, workers = random.Random(1), workers_of(*nodes)
    with under_load(SHOP, nodes[:2], keep_alive=True) as load:
        for number in range(500):
            primary, fallback = chance.sample(["SIN", "HKG", "FRA"], 2)
            fleet.api("PUT", "/v1/pins", {"ip": SHOP, "primary": primary, "fallback": fallback})
            purge = chance.choice(
                [{"tags": ["a"]}, {"prefixes": [SHOP + load.prefix]}, {"hostnames": [SHOP]}]
            )
            fleet.api("POST", "/v1/zones/shop/purge", purge | {"soft": number % 2 == 0})
            if number % 25 == 0:
                time.sleep(chance.random() / 500)  # The update is on its way.
                node = chance.choice(nodes)
                node.agent.kill()
                node.agent.start()
    load.all_served()
    assert [node.accepting_workers() for node in nodes] == workers
    fleet.cli("pin", SHOP, "HKG")
    fleet.settle()
    assert fleet.fetcher(nodes[0]) == "hkg-1"
