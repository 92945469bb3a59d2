"""TLS, and nginx under configurations that operators already have."""

import contextlib
import http.client
import signal
import ssl
import subprocess

import pytest

from fleet import SHOP, new_fleet
from lab.authority import Authority
from lab.hosts import CheckFailed, wait_for
from lab.load import fresh_prefix
from lab.node import TIER_PORT

BLOG = "blog.example"


@pytest.fixture
def fleet():
    with new_fleet() as fleet:
        yield fleet


def over_tls(fleet, client, server, port, headers, sni=None, certificate=None, path="/"):
    """Gives the status, or 0 if the server would not speak."""
    context = ssl.create_default_context(cafile=fleet.authority.certificate)
    context.check_hostname = bool(sni)
    if certificate:
        context.load_cert_chain(certificate)
    connection = http.client.HTTPConnection(server.address)
    plain = type(client)(server.address, client.namespace).connect(port)
    with contextlib.suppress(OSError), context.wrap_socket(plain, server_hostname=sni) as secure:
        connection.sock = secure
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    return 0


def test_the_gate_needs_a_peers_address_and_that_peers_certificate(fleet):
    fleet.serve(SHOP)
    edge, upper = fleet.add("fra-1"), fleet.add("sin-1")
    fleet.start_nodes()
    headers = {"Uptier-Site": SHOP, "Uptier-Target": "/", "Uptier-Scheme": "http"}

    def status(client, certificate):
        return over_tls(fleet, client, upper.host, TIER_PORT, headers, certificate=certificate)

    assert status(edge.host, fleet.authority.issue("FRA")) == 200
    assert status(edge.host, None) == 0
    assert status(edge.host, fleet.authority.issue("SIN")) == 0
    assert status(edge.host, Authority(fleet.folder / "other").issue("FRA")) == 0
    assert status(fleet.add_host(), fleet.authority.issue("FRA")) == 0


def test_an_edge_passes_over_a_peer_with_another_pops_certificate(fleet):
    fleet.serve(SHOP)
    wrong = fleet.authority.issue("ORD")
    edge = fleet.add("fra-1")
    fleet.add("sin-1", **{"tiers.certificate": wrong, "tiers.private_key": wrong})
    fleet.add("hkg-1")
    fleet.start_nodes()
    assert fleet.fetcher(edge) == "hkg-1"
    assert "not for the name sin" in fleet.reports()["sin-1"]["note"]


def test_origins_are_verified_and_each_gets_its_own_sni(fleet):
    good = fleet.add_origin("good", fleet.authority.issue("o", f"DNS:{SHOP}", "DNS:back.example"))
    forged = fleet.add_origin("forged", Authority(fleet.folder / "other").issue("forged.example"))
    fleet.serve(SHOP, good.endpoint)
    fleet.serve(BLOG, good.endpoint, "--sni", "back.example")
    fleet.serve("misnamed.example", good.endpoint)
    fleet.serve("forged.example", forged.endpoint)
    edge = fleet.add("fra-1")
    fleet.add("sin-1")
    fleet.start_nodes()
    for hostname, sni in [(SHOP, SHOP), (BLOG, "back.example")] * 2:
        assert fleet.fetch_through(edge, hostname=hostname, origin=good).sni == sni
    for hostname in ("misnamed.example", "forged.example"):
        assert edge.get(hostname, "/secret").status == 502
    assert not good.fetches_of("/secret") + forged.fetches_of("/secret")


def test_whole_sites_serve_https_and_keep_the_schemes_apart(fleet):
    fleet.serve(SHOP)
    fleet.authority.issue(SHOP, f"DNS:{SHOP}")
    settings = {"nginx.listen": ["8080", "443 ssl"], "nginx.certificates": fleet.authority.folder}
    edge = fleet.add("fra-1", **settings)
    fleet.add("sin-1")
    fleet.start_nodes()
    assert over_tls(fleet, edge.host, edge.host, 443, {"Host": SHOP}, SHOP) == 200
    assert edge.get(SHOP, "/").status == 200
    assert [f.headers["X-Forwarded-Proto"] for f in fleet.origin.fetches] == ["https", "http"]
    assert over_tls(fleet, edge.host, edge.host, 443, {"Host": SHOP}, "FRA") == 0


def test_an_origins_headers_cannot_steer_or_fail_a_tier(fleet):
    fleet.serve(SHOP)
    edge = fleet.add("fra-1")
    fleet.add("sin-1")
    fleet.add("hkg-1")
    fleet.start_nodes()
    fleet.origin.extra_headers = {"X-Accel-Redirect": "@origin"}
    assert fleet.fetcher(edge) == "sin-1"
    for size in range(24_000, 72_000, 4_000):
        fleet.origin.extra_headers = {"Large": "x" * size}
        edge.get(SHOP, fresh_prefix())
    assert {fleet.sender(fetch) for fetch in fleet.origin.fetches} == {"sin-1"}


def test_an_upper_tier_that_does_not_know_a_site_yet_sends_the_edge_on(fleet):
    fleet.serve(SHOP)
    edge, upper, fallback = fleet.add("fra-1"), fleet.add("sin-1"), fleet.add("hkg-1")
    fleet.start_nodes()
    upper.agent.kill()
    fleet.serve(BLOG)
    fleet.settle(edge, fallback)
    assert {fleet.fetcher(edge, hostname=BLOG) for _ in range(8)} == {"hkg-1"}
    assert fleet.fetcher(edge) == "sin-1"


def start_with_own_servers(fleet, servers):
    """ROUTE and HEADERS stand for the two includes."""
    fleet.serve(SHOP)
    fleet.serve(BLOG)
    for name in ("fra-1", "sin-1"):
        node = fleet.add(name, mode="routing", **{"nginx.http_entry": "127.0.0.1:8080"})
        text = servers.replace("ROUTE", f"include {node.folder}/agent/nginx/route.conf;")
        node.write_nginx_conf(
            text.replace("HEADERS", f"include {node.folder}/agent/nginx/headers.conf;")
        )
    fleet.start_nodes()
    return fleet.nodes["fra-1"]


def test_the_default_key_and_host_keep_customers_apart_but_cannot_be_purged(fleet):
    edge = start_with_own_servers(
        fleet, "server { listen 8080; location / { proxy_cache uptier; HEADERS ROUTE } }"
    )
    for hostname in (SHOP, BLOG) * 2:
        assert edge.get(hostname, "/same").text == f"origin {hostname} /same 1"
    assert len(fleet.origin.fetches) == 2
    assert "ignores purges" in fleet.reports()["fra-1"]["note"]
    with pytest.raises(CheckFailed, match="0 of 2"):
        fleet.cli("purge", "--everything", "--zone", "shop", "--wait", "1s")


def test_the_operators_keys_headers_and_error_pages_are_kept(fleet):
    edge = start_with_own_servers(
        fleet,
        """proxy_cache uptier; proxy_intercept_errors on; error_page 502 /sorry;
        proxy_cache_key $host$request_uri$http_device$uptier_generation;
        proxy_set_header Host back.example; proxy_set_header Secret 7; HEADERS
        server {
            listen 8080;
            location / { ROUTE }
            location = /sorry { return 200 sorry; }
            location /forgot { proxy_set_header Other 1; ROUTE }
        }""",
    )
    for node in (edge, fleet.nodes["sin-1"]):
        for device in ("phone", "desk"):
            assert node.get(SHOP, "/page", {"Device": device}).status == 200
    assert [
        (f.headers["Host"], f.headers["Secret"], fleet.sender(f)) for f in fleet.origin.fetches
    ] == [("back.example", "7", "sin-1")] * 2
    assert edge.get(SHOP, "/status/502").text == "sorry"
    assert edge.get(SHOP, "/forgot").status != 0
    assert not fleet.origin.fetches_of("/forgot")


def test_a_response_header_can_be_left_to_the_edge(fleet):
    edge = start_with_own_servers(
        fleet,
        """map $uptier_hop $cors { peer ""; default *; } add_header Allow-Origin $cors;
        HEADERS server { listen 8080; location / { ROUTE } }""",
    )
    assert edge.get(SHOP, "/").headers.get_all("Allow-Origin") == ["*"]


def test_a_rewrite_is_applied_once(fleet):
    edge = start_with_own_servers(
        fleet,
        """HEADERS server {
            listen 8080;
            location /a { rewrite ^ /prefix$uri break; ROUTE }
            location /b { set $uptier_replay 1; rewrite ^ /prefix$uri break; ROUTE }
        }""",
    )
    for path in ("/a", "/b"):
        assert edge.get(SHOP, path).status == 200
    fetched = [(fetch.path, fleet.sender(fetch)) for fetch in fleet.origin.fetches]
    assert fetched == [("/prefix/a", "fra-1"), ("/prefix/b", "sin-1")]


def test_a_block_that_drops_the_query_is_tiered_and_purged_by_any_spelling(fleet):
    edge = start_with_own_servers(
        fleet,
        """proxy_cache uptier; proxy_cache_key $host$uri$uptier_generation; HEADERS
        server { listen 8080; location / { set $args ""; ROUTE } }""",
    )
    for path in ("/a~b?one", "/a%7Eb?two"):
        assert edge.get(SHOP, path).text.endswith("/a~b 1")
    assert fleet.sender(*fleet.origin.fetches) == "sin-1"
    fleet.origin.revision = 2
    fleet.purge(f"{SHOP}/a~b", "--zone", "shop")
    assert edge.get(SHOP, "//a%7eb").text.endswith(" 2")


def test_a_purge_finds_an_escaped_path_that_the_block_rewrites_and_no_other(fleet):
    edge = start_with_own_servers(
        fleet,
        """proxy_cache uptier; proxy_cache_key $host$request_uri$uptier_generation; HEADERS
        server { listen 8080; location / { rewrite ^ /index.php break; ROUTE } }""",
    )
    paths = ("/p/caf%C3%A9", "/p/other%20x")
    for revision, purged in enumerate(("/index.php", paths[0], "/unused"), 1):
        fleet.origin.revision = revision
        revisions = [edge.get(SHOP, path).text[-1] for path in paths]
        fleet.purge(SHOP + purged, "--zone", "shop")
    assert revisions == ["3", "1"]


@pytest.mark.parametrize(
    ("cache", "mode"), [("nginx", "sites"), ("nginx", "routing"), ("varnish+nginx", "sites")]
)
def test_debians_own_hash_sizes_are_enough(fleet, cache, mode):
    """The variables barely fit. If a new one fails this, try another name for it."""
    fleet.serve(SHOP)
    edge = fleet.add("fra-1", cache, mode)
    fleet.start_nodes()
    assert "[warn]" not in edge.caches["nginx"].log.read_text()


@pytest.mark.parametrize("lines", ["", "gzip_vary on;", "gzip_vary on; add_header Own 1;"])
def test_a_block_that_compresses_for_proxies_keeps_every_variant_apart(fleet, lines):
    edge = start_with_own_servers(
        fleet,
        f"""proxy_cache uptier; proxy_cache_key $host$uri; gzip_proxied any; HEADERS
        server {{ listen 8080; {lines} location / {{ ROUTE }} }}""",
    )
    for path, vary in (("/plain", {}), ("/varies", {"Vary": "Language"})):
        fleet.origin.extra_headers = {"Content-Type": "text/html"} | vary
        assert edge.get(SHOP, path, {"Accept-Encoding": "gzip"}).headers["Content-Encoding"]
        assert edge.get(SHOP, path).text.startswith("origin")
    edge.get(SHOP, "/varies", {"Accept-Encoding": "gzip", "Language": "de"})
    assert len(fleet.origin.fetches_of("/varies")) == 2


def test_a_block_without_reply_conf_is_safe_and_is_reported(fleet):
    edge = start_with_own_servers(
        fleet,
        """proxy_cache uptier; proxy_cache_key $host$uri$uptier_generation; HEADERS
        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        server { listen 8080; location / { add_header Status $upstream_cache_status; ROUTE } }""",
    )
    fetch = fleet.fetch_through(edge, headers={"X-Forwarded-For": "192.0.2.66"})
    assert fetch.headers["X-Forwarded-For"] == f"192.0.2.66, {edge.host.address}"
    fleet.fetch_through(edge, "/fresh")
    assert edge.get(SHOP, "/fresh").headers.get_all("Status")[-1] == "HIT"
    fleet.origin.extra_headers = {"Cache-Control": "max-age=60, stale-while-revalidate=60"}
    fleet.fetch_through(edge, "/may-be-stale")
    assert edge.get(SHOP, "/may-be-stale").headers.get_all("Status") == ["HIT", "MISS"]
    assert edge.get(SHOP, "/status/500").status == 500
    assert len(fleet.origin.fetches_of("/status/500")) == 1
    assert "not reply.conf" in fleet.reports()["fra-1"]["note"]


@pytest.mark.parametrize(
    "lines",
    ["expires 30d;", "add_header Cache-Control max-age=600;", "expires 30d; add_header Own 1;"],
)
def test_what_a_block_tells_browsers_does_not_decide_what_an_edge_keeps(fleet, lines):
    edge = start_with_own_servers(
        fleet,
        f"proxy_cache uptier; HEADERS server {{ listen 8080; {lines} location / {{ ROUTE }} }}",
    )
    for cache_control, fetches in (("private", 2), ("public", 2), ("max-age=60", 1)):
        fleet.origin.extra_headers, path = {"Cache-Control": cache_control}, fresh_prefix()
        for _ in range(2):
            assert edge.get(SHOP, path).status == 200
        assert len(fleet.origin.fetches_of(path)) == fetches


@pytest.mark.parametrize("intercept", ["on", "off"])
def test_the_operators_error_page_is_shown_after_one_fetch(fleet, intercept):
    (fleet.folder / "sorry").write_text("sorry")
    edge = start_with_own_servers(
        fleet,
        f"""proxy_cache uptier; proxy_intercept_errors {intercept}; HEADERS
        server {{
            listen 8080; error_page 500 502 /sorry;
            location / {{ ROUTE }}
            location = /sorry {{ root {fleet.folder}; }}
        }}""",
    )
    for path, page in (("/drop", "sorry"), ("/status/500", "sorry" if intercept == "on" else "")):
        assert edge.get(SHOP, path).text == page
        assert [fleet.sender(fetch) for fetch in fleet.origin.fetches_of(path)] == ["sin-1"]


def test_a_name_that_is_not_registered_is_found_before_the_reload_and_can_keep_its_path(fleet):
    edge = start_with_own_servers(fleet, "server { listen 8080; }")
    check = [edge.uptier, "agent", "--check", "--config", edge.config]
    include = f"include {edge.folder}/agent/nginx"
    block = f"""server {{
        listen 8080; server_name {SHOP} old.example; proxy_http_version 1.1;
        location / {{ OLD {include}/headers.conf; {include}/route.conf; }}
    }}"""
    edge.write_nginx_conf(block.replace("OLD", ""))
    wait_for("its report", lambda: "old.example" in fleet.reports()["fra-1"]["note"])
    result = subprocess.run(edge.host.command(*check), capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert '"old.example"' in result.stdout

    old_path = f"set $uptier_unregistered http://{fleet.origin.endpoint};"
    edge.write_nginx_conf(block.replace("OLD", old_path))
    assert "no warnings" in edge.host.run(*check)
    edge.caches["nginx"].signal(signal.SIGHUP)
    wait_for("the old path", lambda: edge.get("old.example", "/").status == 200)


def test_a_peers_request_meets_the_block_of_the_clients_scheme(fleet):
    pem = fleet.authority.issue(SHOP, f"DNS:{SHOP}")
    edge = start_with_own_servers(
        fleet,
        f"""proxy_set_header Scheme $scheme; HEADERS
        server {{ listen 8080; return 301 https://$host$request_uri; }}
        server {{ listen 443 ssl default_server; ssl_reject_handshake on; }}
        server {{
            listen 443 ssl; server_name {SHOP};
            ssl_certificate {pem}; ssl_certificate_key {pem};
            location / {{ ROUTE }}
        }}""",
    )
    assert over_tls(fleet, edge.host, edge.host, 443, {"Host": SHOP}, SHOP) == 200
    (fetch,) = fleet.origin.fetches
    assert (fetch.headers["Scheme"], fleet.sender(fetch)) == ("https", "sin-1")


def test_beside_varnish_it_gives_tls_and_stands_down_when_varnish_dies(fleet):
    secure = fleet.add_origin("secure", fleet.authority.issue(SHOP, f"DNS:{SHOP}"))
    fleet.serve(SHOP, secure.endpoint)
    edge, upper, _ = (
        fleet.add(name, "varnish+nginx", "routing") for name in ("fra-1", "sin-1", "hkg-1")
    )
    fleet.start_nodes()
    assert fleet.fetcher(edge, origin=secure) == "sin-1"
    upper.caches["varnish"].kill()
    assert fleet.fetcher(edge, origin=secure) == "hkg-1"


def test_varnish_alone_leaves_an_https_origin_to_the_operators_vcl(fleet):
    fleet.serve(SHOP, fleet.origin.host.address)
    edge = fleet.add("fra-1", "varnish", "routing")
    edge.write_cache_config(
        [], "sub vcl_recv { if (!req.http.Uptier-Site) { return (synth(299)); } }"
    )
    fleet.start_nodes()
    assert edge.get(SHOP, "/").status == 299
    assert "varnish+nginx" in fleet.reports()["fra-1"]["note"]
