"""Purges, from the command line and the API to the log that Watch sends."""

import sqlite3
from contextlib import closing

import pytest

from binary import example, run
from service import Service
from tools import GRPCURL, needs
from watcher import WHOLE_SITE, SiteWatcher, logs_of, prefix_purge, tag_purge, url_purge

pytestmark = needs(GRPCURL)

SHOP, IMAGES = "www.shop.example", "img.shop.example"


@pytest.fixture
def shop(service):
    for hostname in (SHOP, IMAGES):
        service.cli("origin", "set", hostname, "192.0.2.7", "--zone", "shop")
    service.cli("origin", "set", "www.blog.example", "192.0.2.8", "--zone", "blog")
    return service


def purge(service, *args, **options):
    return service.cli("purge", *args, "--zone", "shop", **options)


def test_each_kind_of_purge_is_logged_and_has_a_coarser_form(shop):
    with SiteWatcher(shop) as watcher:
        purge(shop, f"https://{SHOP}//a/./%7Eb?c=1")
        site = watcher.site(SHOP)
        assert site.purges() == [url_purge(f"{SHOP}/a/~b")]
        assert (site.generation, site.urls) == (0, {"//a/./%7Eb": site.serial})

        purge(shop, "--prefix", f"http://{SHOP}/a%20b/", "--tag", "News", "--tag", "b", "--soft")
        site = watcher.site(SHOP)
        tags = [tag_purge("news", soft=True), tag_purge("b", soft=True)]
        assert site.purges()[1:] == [prefix_purge(f"{SHOP}/a b/", soft=True), *tags]
        assert (site.generation, site.urls, site.log_generation) == (site.serial, {}, 0)
        assert watcher.site(IMAGES).purges() == tags
        assert watcher.site("www.blog.example").serial == 0

        purge(shop, "--hostname", SHOP, "--soft")
        assert watcher.site(SHOP).purges()[4:] == [(WHOLE_SITE, True, 0)]
        purge(shop, "--hostname", SHOP)
        site = watcher.site(SHOP)
        assert site.purges() == []
        assert site.log_generation == site.horizon == site.serial == site.generation
    assert shop.cli("history", "audit").stdout.count("tag News (soft)") == 1


def test_a_delta_has_only_new_purges_and_a_released_watcher_gets_no_log(shop):
    def sent(chunks):
        (site,) = [site for site in chunks[0]["sites"] if site["hostname"] == SHOP]
        return len(site["purge_log"]["purges"]), [url["path"] for url in site["purged_urls"]]

    purge(shop, f"{SHOP}/1", f"{SHOP}/2")
    with SiteWatcher(shop) as watcher:
        first = watcher.update()
        assert sent(first) == (2, ["/1", "/2"])
        purge(shop, f"{SHOP}/3")
        assert sent(watcher.update()) == (1, ["/3"])
        shop.cli("pin", SHOP, "SIN", "HKG")
        assert sent(watcher.update()) == (0, [])
        assert len(watcher.site(SHOP).urls) == 3

    purge(shop, f"{SHOP}/1")
    resume = {"since_version": first[0]["plan_version"], "state_id": first[0]["state_id"]}
    assert sent([shop.snapshot(sites=True, purge_logs=True, **resume)]) == (2, ["/1", "/3"])
    (released,) = shop.snapshot(sites=True, **resume)["sites"]
    assert (released["purge_log"], len(released["purged_urls"])) == (None, 3)


def test_the_thousandth_url_does_not_empty_the_log(shop):
    for batch in range(11):
        urls = [f"{SHOP}/{batch}/{number}" for number in range(100)]
        shop.ok("POST", "/v1/zones/shop/purge", {"urls": urls})
    site = logs_of(shop)[SHOP]
    assert (len(site.purges()), site.log_generation, site.horizon) == (1100, 0, 0)
    assert site.generation > 0


def test_the_log_outlives_a_restart_and_is_in_a_backup(tmp_path):
    with Service(tmp_path / "state", *example()) as service:
        service.cli("origin", "set", SHOP, "192.0.2.7", "--zone", "shop")
        purge(service, "--hostname", SHOP)
        purge(service, f"{SHOP}/a", "--prefix", f"{SHOP}/b", "--tag", "c", "--soft")
        before = logs_of(service)
        assert len(before[SHOP].purges()) == 3
        run("backup", tmp_path / "backup", "--state", service.state)
    with Service(tmp_path / "state", *example()) as service:
        assert logs_of(service) == before
    run("restore", tmp_path / "backup", "--state", tmp_path / "restored")
    with Service(tmp_path / "restored") as service:
        assert logs_of(service) == before


def test_an_origin_that_returns_loses_no_purge_and_leaves_no_rows(shop, tmp_path):
    purge(shop, f"{SHOP}/a")
    serial = logs_of(shop)[SHOP].serial
    shop.cli("origin", "delete", SHOP)
    run("backup", tmp_path / "backup", "--state", shop.state)
    with closing(sqlite3.connect(tmp_path / "backup")) as backup:
        assert backup.execute("SELECT * FROM purges").fetchall() == []

    shop.cli("origin", "set", SHOP, "192.0.2.7", "--zone", "shop")
    site = logs_of(shop)[SHOP]
    assert (site.log_generation, site.horizon, site.serial) == (0, serial, serial)
    shop.cli("origin", "delete", SHOP)
    shop.cli("origin", "set", SHOP, "192.0.2.7", "--zone", "blog")
    site = logs_of(shop)[SHOP]
    assert site.log_generation == site.horizon == site.serial > serial


def test_a_bad_purge_names_its_cause_and_purges_nothing(shop):
    for args, cause in [
        ([f"{SHOP}/img/*"], "--prefix"),
        (["--prefix", f"{SHOP}/img/*"], "no patterns"),
        (["--prefix", f"{SHOP}/a?b"], "has a query"),
        (["--prefix", f"{SHOP}/a%2"], "escape"),
        (["--prefix", "/img/"], "not a hostname"),
        (["--prefix", "www.blog.example/"], "not registered in zone shop"),
        (["--tag", "a,b"], "no comma or space"),
        (["--tag", "é"], "printable ASCII"),
        (["--tag", "a" * 1025], "1,024 bytes"),
        (["--everything"], "needs either"),
    ]:
        assert cause in purge(shop, "--tag", "fine", *args, status=1).stderr
    assert logs_of(shop)[SHOP].serial == 0


def test_a_url_that_ends_in_a_slash_gets_a_note(shop):
    assert "--prefix" in purge(shop, f"https://{SHOP}/img/").stderr
    assert purge(shop, f"{SHOP}/img", "--prefix", f"{SHOP}/img/").stderr == ""


def test_node_list_says_what_a_node_with_no_module_lacks(service):
    for number, node in enumerate(("new", "old", "silent")):
        service.cli("node", "add", "FRA", f"198.51.100.{number + 1}", "--name", node)
    service.rpc("ReportNode", node="new", has_module=True)
    service.rpc("ReportNode", node="old")
    nodes = service.ok("GET", "/v1/nodes")["nodes"]
    assert [(node["has_module"], "wildcard" in node["lacks"]) for node in nodes] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    table, note = service.cli("node", "list").stdout.split("\n\n")
    assert "reloads" not in table
    assert note.startswith("No module runs on old.")
    assert "reloads" in note
