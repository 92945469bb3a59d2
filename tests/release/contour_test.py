"""A contour's own service and the main service may be of different releases."""

from binary import example
from releases import NEW, both_ways
from service import Service, wait_for

SITE = "www.shop.example"


def following(main, folder, uptier):
    folder.mkdir()
    (folder / "token").write_text(main.new_token("--contour", "isle"))
    (folder / "pops.csv").write_text("pop,latitude,longitude,contour\nAKL,-37,175,isle\n")
    (folder / "uptier.toml").write_text(
        'files.pops = "pops.csv"\nfetch.enabled = false\n[contour]\nname = "isle"\n'
        f'follow = "http://{main.http}"\ntoken_file = "token"\ninterval = "100ms"\n'
    )
    return Service(folder / "state", "--config", folder / "uptier.toml", uptier=uptier)


def purged(service):
    """Whether the site has been purged whole, and its purged paths."""
    for site in service.snapshot(pop="AKL", sites=True)["sites"]:
        return int(site["generation"]) > 0, [url["path"] for url in site["purged_urls"]]
    return None


@both_ways
def test_purges_reach_a_contours_service(tmp_path, first, second):
    with Service(tmp_path / "main", *example(), uptier=first) as main:
        main.cli("origin", "set", SITE, "192.0.2.7", "--zone", "shop")
        if first == NEW:  # The release refuses wildcards, so it must not be sent one.
            main.cli("origin", "set", "*.shop.example", "192.0.2.7", "--zone", "shop")
            main.cli("hint", "set", "*.shop.example", "aws:us-east-1", "--zone", "shop")
        with following(main, tmp_path / "own", second) as own:
            wait_for(lambda: purged(own))
            main.cli("purge", f"{SITE}/a", "--zone", "shop")
            wait_for(lambda: purged(own) == (False, ["/a"]))
            main.cli("purge", "--hostname", SITE, "--zone", "shop")
            wait_for(lambda: purged(own) == (True, []))
            assert own.events("contour.not_following") == []
