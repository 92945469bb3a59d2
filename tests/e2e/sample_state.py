"""A synthetic state with some of all that a service stores, and a way to tell that it is whole.

`populate` writes the state, and `answers_of` reads it all back through the API. Another binary has
opened the state whole if `differences` finds none in what it answers to the same requests.
"""

import shutil
from pathlib import Path

from service import Service, hints_path, mapping

SAMPLES = Path("tests/e2e/formats").absolute()
FILES = SAMPLES / "synthetic-v1.config"
FLEET_FILES = [w for n in ("pops", "origins", "nodes") for w in (f"--{n}", FILES / f"{n}.csv")]

POOL, ON_STANDBY, BUCKET = "pool.shop.example", "www.shop.example", "www.blog.example"
PROBED, PENDING = "192.0.2.50", "192.0.2.51"
ZONES = ["blog", "docs", "news", "shop"]
ORIGINS = [
    *[POOL, ON_STANDBY, BUCKET, "www.news.example", PROBED],
    *["192.0.2.7", "192.0.2.9", "198.18.0.10", "198.18.16.10", "203.0.113.10", "2001:db8::7"],
]
ZONE_SETTINGS = ["argo/tiered_caching", "cache/tiered_cache_smart_topology_enable"]
LISTS = ["cutover", "nodes", "pops", "registrations", "tokens", "zone-data", "zones"]
HISTORY = {"audit": "id", "events": "id", "moves": "id", "versions": "version"}

# These fields describe the process or are prose, and are not stored.
NOT_STORED = {"range_files", "text", "replica", "leader", "last_round", "probe_ages"}


def serve(folder, *flags, **options):
    """Serves FOLDER/state under a copy of the sample configuration."""
    shutil.copytree(FILES, folder / "config", dirs_exist_ok=True, copy_function=shutil.copyfile)
    return Service(folder / "state", "--config", folder / "config/uptier.toml", *flags, **options)


def report(service, target, **round_trips):
    samples = [{"pop": pop, "target": target, "rtt_ms": ms} for pop, ms in round_trips.items()]
    service.ok("POST", "/v1/probes", {"samples": samples})


def populate(service):
    """Needs a service from `serve`. Returns the tokens' secrets, by their labels."""

    def cli(line, **options):
        service.cli(*line.split(), **options)

    cli("hint set 2001:db8::7 gcp:europe-west3 --zone blog")
    cli("hint set 192.0.2.9 aws:us-east-1 --zone shop")
    service.ok("PATCH", f"/client/v4/zones/news/{ZONE_SETTINGS[0]}", {"value": "off"})
    service.ok("PATCH", f"/client/v4/zones/docs/{ZONE_SETTINGS[1]}", {"value": "off"})

    cli(f"origin set {POOL} 192.0.2.7:80=3 192.0.2.9:80 --zone shop --bypass /cart --probe-path /p")
    cli(
        f"origin set {ON_STANDBY} 198.18.0.10 --zone shop --sni back.example --auto-failback"
        " --standby 198.18.16.10 --webhook http://127.66.0.1:1/fence"
    )
    cli(f"failover {ON_STANDBY}")
    # A hostname that is registered again goes on from its last purge generation.
    for command in ("origin set {} 192.0.2.7 --zone blog", "origin delete {}"):
        cli(command.format(BUCKET))
    cli(
        f"origin set {BUCKET} 192.0.2.8 --zone blog --host-header store.example"
        " --bucket-region aws:eu-west-1"
    )
    cli(f"purge https://{POOL}/old --zone shop")
    cli(f"purge --hostname {ON_STANDBY} --zone shop")

    # IAD stays the primary, since ORD's gain in the later rounds is too small for a move.
    for iad, ord_ in ((20, 21), (21, 19), (21, 19)):
        report(service, PROBED, IAD=iad, ORD=ord_)
        cli("replan")

    # A move that shadow mode holds back is recorded as an event.
    config = service.state.parent / "config/uptier.toml"
    enforced = config.read_text()
    config.write_text(enforced.replace('"enforced"', '"shadow"'))
    service.reload()
    report(service, "192.0.2.52", SIN=2, HKG=35)
    cli("replan")
    config.write_text(enforced)
    service.reload()

    cli("pin 192.0.2.7 FRA LHR --zone shop")
    cli("pin aws:us-east-1 ORD")
    cli("drain HKG")
    cli("node add SIN 198.51.100.107:9443 --name sin-2 --weight 3")
    cli("node drain sin-1")
    cli("cutover import -", stdin="zone,parent,fallback\nblog,LHR,FRA\n")
    cli("cutover enable --everything")
    cli("cutover disable --pop SIN")

    roles = {"zone": "--zone shop", "pop": "--pop FRA", "operator": "--operator"}
    secrets = {
        label: service.new_token(*role.split(), "--label", label) for label, role in roles.items()
    }
    revoked = service.ok("POST", "/v1/tokens", {"role": "operator", "label": "revoked"})
    service.ok("DELETE", f"/v1/tokens/{revoked['id']}")
    cli("replan")
    report(service, PENDING, FRA=2, LHR=15)
    return secrets | {"revoked": revoked["secret"]}


def answers_of(service):
    """The replies to the GET requests that between them show the whole state, by path."""
    paths = ["/v1/status", *(f"/v1/{name}" for name in LISTS)]
    for zone in ZONES:
        paths += [hints_path(zone), *(f"/client/v4/zones/{zone}/{each}" for each in ZONE_SETTINGS)]
    for origin in ORIGINS:
        zone = origin.split(".")[1] if origin.endswith(".example") else "shop"
        paths += [f"/v1/upstream?ip={origin}&zone={zone}&pop={pop}" for pop in ("FRA", "SIN")]
    paths.append(f"/v1/explain?ip={PROBED}")
    # Each start adds to the history, so the requests ask for what is there now.
    for name, key in HISTORY.items():
        path = f"/v1/{name}?limit=1000" + ("&all=true" if name == "events" else "")
        entries = service.ok("GET", path)["entries" if name == "audit" else name]
        paths.append(f"{path}&before={int(entries[0][key]) + 1}")
    return {path: service.ok("GET", path) for path in paths}


def differences(old, new, ignored=NOT_STORED, where=""):
    """Lists where `new` lacks or changes a part of `old`. It may have fields of its own."""
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(key, old[key], new.get(key, "<missing>")) for key in old if key not in ignored]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts = zip(range(len(old)), old, new, strict=True)
    else:
        return [] if old == new else [f"{where}: {old!r} became {new!r}"]
    return [
        line for key, was, now in parts for line in differences(was, now, ignored, f"{where} {key}")
    ]


def expect_whole(service, answers, restored=False):
    """A restore renumbers the plan, so its version is not compared."""
    ignored = NOT_STORED | ({"plan_version"} if restored else set())
    now = {path: service.ok("GET", path) for path in answers}
    assert not (found := differences(answers, now, ignored)), "\n".join(found)


def expect_samples(service):
    """The next round has the earlier rounds' samples and the pending ones. They last a day."""
    service.cli("replan")
    assert service.tiers(PENDING) == "probe FRA LHR"
    assert service.tiers(PROBED) == "probe IAD ORD"


def expect_usable(service, secrets):
    """The tokens work, a write is taken, and the first version can still be rolled back to."""
    assert service.request("GET", "/v1/status", token=secrets["revoked"])[0] == 401
    assert service.ok("GET", "/v1/upstream?ip=192.0.2.7", token=secrets["pop"])["route"]
    service.ok("PUT", hints_path("shop", "::8"), mapping("::8", "eu-west-1"), secrets["zone"])
    assert service.tiers("::8", "shop") == "hint LHR FRA"

    assert service.tiers(PROBED) == "probe IAD ORD"
    service.cli("rollback", 1, token=secrets["operator"])
    assert service.tiers(PROBED) == "spread"
    assert service.tiers("192.0.2.7", "shop") == "probe LHR FRA"
