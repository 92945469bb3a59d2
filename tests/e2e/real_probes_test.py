"""Scores the binary on recorded probes, and prints the figures of docs/accuracy.md."""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean

import pytest

from binary import origin_in, plan, rows_of
from real_data import DATA, needs_data

pytestmark = needs_data
PROBES = DATA / "probes"


def inputs(name):
    return ["--pops", PROBES / name / "pops.csv", "--probes", PROBES / name / "probes.csv"]


def called_anycast(listing):
    return {origin["ip"] for origin in listing["origins"] if origin["anycast"] == "yes"}


def truth(name):
    rows = rows_of(PROBES / name / "truth.csv")
    return [{row["ip"] for row in rows if row["anycast"] == label} for label in ("yes", "no")]


def km_between(a, b):
    cosine = math.sin(a[0]) * math.sin(b[0])
    cosine += math.cos(a[0]) * math.cos(b[0]) * math.cos(a[1] - b[1])
    return 6371 * math.acos(max(-1, min(1, cosine)))


def places_of(name):
    """Each PoP's latitude and longitude, in radians."""
    rows = rows_of(PROBES / name / "pops.csv")
    places = {row["pop"]: [float(row[axis]) for axis in ("latitude", "longitude")] for row in rows}
    return {pop: list(map(math.radians, place)) for pop, place in places.items()}


def plain_pairwise_rule(name):
    places = places_of(name)
    discs = defaultdict(list)
    for row in rows_of(PROBES / name / "probes.csv"):
        discs[row["target"]].append((places[row["pop"]], float(row["rtt_ms"]) * 102.109))
    return {
        target
        for target, seen in discs.items()
        if target not in places
        and any(km_between(a, b) > r + s for (a, r), (b, s) in combinations(seen, 2))
    }


@pytest.mark.parametrize("name", ["clouds", "unicast", "atlas", "anycast", "world"])
def test_no_false_alarm_and_no_miss(name):
    anycast, unicast = truth(name)
    listing = plan(*inputs(name))
    print(f"\n{name}: {len(anycast)} anycast, {len(unicast)} unicast; {listing['suspect_pops']}")
    assert {origin["ip"] for origin in listing["origins"]} == anycast | unicast
    assert called_anycast(listing) == anycast


def test_falsely_low_pings_between_clouds_put_few_pops_in_doubt():
    assert len(plan(*inputs("clouds"))["suspect_pops"]) <= 2


def test_real_backends_are_placed_and_services_that_run_everywhere_are_not():
    places, listing = places_of("front-ends"), plan(*inputs("front-ends"))
    outcomes = Counter()
    for row in rows_of(PROBES / "front-ends/truth.csv"):
        primary = origin_in(listing, row["ip"])["primary"]
        backend = places.get(row["backend"])
        near = primary and backend and km_between(places[primary], backend) <= 1000
        outcomes[row["service"], "near" if near else "far" if primary else "spread"] += 1
    print(f"\nfront-ends: {dict(outcomes)}")
    assert sum(count for (_, kind), count in outcomes.items() if kind == "near") >= 0.75 * 45
    assert outcomes["cloudflare", "spread"] == 15


def test_small_fleets_keep_the_plain_rules_recall():
    anycast, unicast = truth("small-fleets")
    ours, plain = called_anycast(plan(*inputs("small-fleets"))), plain_pairwise_rule("small-fleets")
    for label, called in (("uptier", ours), ("plain rule", plain)):
        print(f"\n{label}: found {len(called & anycast)} of {len(anycast)},", end=" ")
        print(f"false alarms {len(called & unicast)} of {len(unicast)}")
    assert len(ours & anycast) >= len(plain & anycast) - 0.01 * len(anycast)
    assert len(ours & unicast) <= len(plain & unicast)


@pytest.mark.parametrize("size", [16, 48])
def test_vetting_holds_for_other_fleets(size, tmp_path):
    """Fleets drawn from `unicast`. All other servers, former PoPs too, become its origins."""
    header, *pops = (PROBES / "unicast/pops.csv").read_text().splitlines()
    probes = rows_of(PROBES / "unicast/probes.csv")
    addresses = {row.split(",")[0]: f"198.19.{i}.1" for i, row in enumerate(pops)}
    alarms = origins = 0
    for seed in range(30):
        fleet = random.Random(seed).sample(pops, size)
        names = {row.split(",")[0] for row in fleet}
        targets = {name: ip for name, ip in addresses.items() if name not in names}
        rows = [
            f"{row['pop']},{targets.get(row['target'], row['target'])},{row['rtt_ms']}"
            for row in probes
            if row["pop"] in names
        ]
        (tmp_path / "pops.csv").write_text("\n".join([header, *fleet]))
        (tmp_path / "probes.csv").write_text("\n".join(["pop,target,rtt_ms", *rows]))
        listing = plan("--pops", tmp_path / "pops.csv", "--probes", tmp_path / "probes.csv")
        alarms += len(called_anycast(listing))
        origins += len(listing["origins"])
    print(f"\nfleets of {size}: {alarms} false alarms in {origins}")
    assert alarms <= 0.005 * origins


@pytest.fixture(scope="module")
def world():
    hints = PROBES / "world/hints.csv"
    return plan(*inputs("world"), "--ranges", DATA / "ranges/current", "--hints", hints)


@pytest.fixture(scope="module")
def regions(world):
    return {region["region"]: region for region in world["regions"]}


def test_regions_with_data_vote_for_a_good_pop(regions):
    usable = {row["pop"] for row in rows_of(PROBES / "world/pops.csv") if row["tier"] != "3"}
    cloud = {
        row["ip"]: row["region"]
        for row in rows_of(PROBES / "world/truth.csv")
        if row["kind"] == "cloud"
    }
    costs = defaultdict(lambda: defaultdict(list))
    for row in rows_of(PROBES / "world/costs.csv"):
        if row["ip"] in cloud and row["pop"] in usable:
            costs[cloud[row["ip"]]][row["pop"]].append(float(row["backend_rtt_ms"]))
    assert {name for name, region in regions.items() if region["basis"] == "vote"} == set(costs)
    regret = [
        mean(by_pop[regions[name]["primary"]]) - min(map(mean, by_pop.values()))
        for name, by_pop in costs.items()
    ]
    print(f"\n{len(regret)} regions voted: {mean(regret):.3f} ms mean, {max(regret):.2f} worst")
    assert len(regret) == 117
    assert mean(regret) <= 0.5


def test_other_located_regions_use_geography(regions):
    aliases = rows_of(DATA / "regions/azure-aliases.csv")
    arm_names = {row["service_tag_region"]: row["arm_name"] for row in aliases}
    for row in rows_of(DATA / "regions/regions.csv") + rows_of(DATA / "regions/aws-zones.csv"):
        region = regions[f"{row['vendor']}:{arm_names.get(row['region'], row['region'])}"]
        assert region["basis"] == ("vote" if region["ballots"] else "geography")


def test_a_crowded_subnet_does_not_capture_singapore(regions):
    assert regions["aws:ap-southeast-1"]["primary"] == "Singapore"


def test_every_hint_is_followed(world, regions):
    for hint in rows_of(PROBES / "world/hints.csv"):
        origin = origin_in(world, hint["origin_ip"], hint["zone"])
        region = regions[f"{hint['vendor']}:{hint['region']}"]
        assert origin["basis"] == "hint"
        assert (origin["primary"], origin["fallback"]) == (region["primary"], region["fallback"])


def test_la_ceiba_is_suspect(world):
    assert "LaCeiba" in world["suspect_pops"]
