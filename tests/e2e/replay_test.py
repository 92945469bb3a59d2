"""`uptier replay`, the formats that it reads, and the service's recordings."""

import json
import os
import random
import re
import subprocess
from collections import Counter
from datetime import UTC, datetime
from itertools import product

import pytest

from binary import error_of, example, origin_in, plan, rows_of, run
from real_data import DATA, needs_data
from service import Service

POPS = "pop,latitude,longitude\nIAD,39,-77\nORD,42,-88\nSIN,1,104\n"
IP = "192.0.2.1"


def replay(*flags):
    report = json.loads(run("replay", *flags, "--format", "json").stdout)
    return report | {score["strategy"]: score for score in report["strategies"]}


def recording(folder, rounds):
    """Each round is IAD's and ORD's round trip. Singapore is always far."""
    rows = [
        f"{900 * number},{pop},{IP},{ms}\n"
        for number, pair in enumerate(rounds, 1)
        for pop, ms in zip(("IAD", "ORD", "SIN"), (*pair, 230), strict=True)
    ]
    (folder / "pops.csv").write_text(POPS)
    (folder / "probes.csv").write_text("time,pop,target,rtt_ms\n" + "".join(rows))
    return ["--pops", folder / "pops.csv", "--probes", folder / "probes.csv"]


def recorded(name):
    return [w for f in ("pops", "probes") for w in (f"--{f}", DATA / f"probes/{name}/{f}.csv")]


def test_the_figures_of_a_recording_that_can_be_scored_by_hand(tmp_path):
    report = replay(*recording(tmp_path, [(10, 12), (12, 10), (10, 12), (12, 10), (10, 12)]))
    figures = ("moves", "regret_mean_ms", "regret_p95_ms")
    assert [report["uptier"][figure] for figure in figures] == [0, 1, 2]
    assert [report["lowest last round trip"][figure] for figure in figures] == [4, 2, 2]
    assert report["spread"]["regret_mean_ms"] == 74
    fetches = [report[name]["simulated"]["origin_fetches"] for name in ("uptier", "spread")]
    assert fetches == [1000, 3000]


def test_a_round_is_decided_without_the_later_ones(tmp_path):
    rounds = [(10, 30)] * 4 + [(90, 30)] * 4
    decided = []
    for count in (5, 8):
        run("replay", *recording(tmp_path, rounds[:count]), "--decisions", tmp_path / "d.csv")
        decided.append([(r["time"], r["ip"], r["primary"]) for r in rows_of(tmp_path / "d.csv")])
    assert decided[0] == decided[1][:5]
    assert decided[1][0] == ("1970-01-01T00:15:00Z", IP, "IAD")
    assert [primary for _, _, primary in decided[1]] == ["IAD"] * 5 + ["ORD"] * 3


def test_compare_lists_what_would_move_and_the_page_stands_alone(tmp_path):
    flags = recording(tmp_path, [(10, 12)] * 4 + [(12, 10)] * 4)
    other = tmp_path / "<b>.toml"
    other.write_text('[stability]\nleast_gain = "1ms"\nleast_gain_percent = 1\n')
    flags += ["--compare", other, "--html", tmp_path / "report.html"]
    (move,) = replay(*flags)["would_move"]
    assert (move["origin"], move["from"]["primary"], move["to"]["primary"]) == (IP, "IAD", "ORD")
    assert "Simulated, not measured" in run("replay", *flags).stdout
    page = (tmp_path / "report.html").read_text()
    assert page.count("<svg") == 2
    assert not re.search("<b>|<script|src=|href=|url\\(", page)


def test_the_service_records_what_replays_and_a_restart_keeps_its_sticky_choices(tmp_path):
    flags = [*example(probes=None), "--record", tmp_path / "recorded"]
    # Samples fall into rounds by their time, so untimed ones could lie across a quarter of an hour.
    common = {"target": IP, "time": datetime.now(UTC).isoformat()}
    for rounds in ([(20, 21)], [(21, 19), (21, 19)]):
        with Service(tmp_path / "state", *flags) as service:
            for iad, ord_ in rounds:
                samples = [{"pop": "IAD", "rtt_ms": iad}, {"pop": "ORD", "rtt_ms": ord_}]
                samples += [{"pop": "SIN", "zone": "shop", "ttfb_ms": 0.1}, {"pop": "NOWHERE"}]
                service.ok("POST", "/v1/probes", {"samples": [s | common for s in samples]})
                service.cli("replan")
                assert service.tiers(IP) == "probe IAD ORD"
            said = " ".join(service.cli("explain", IP).stdout.split())
    assert re.search("ORD is 2.0 ms faster.*cache", said)

    # Each start begins a file, and so does midnight.
    files = sorted((tmp_path / "recorded").iterdir())
    lines = [len(file.read_text().splitlines()) for file in files]
    assert lines in ([2 + 3, 2 + 6], [2 + 3] * 3)
    assert origin_in(plan(*example(probes=tmp_path / "recorded")), IP, "shop")["primary"] == "ORD"
    assert replay(*example(probes=tmp_path / "recorded"))["origins"] == 1


@pytest.mark.parametrize("options", [["-q"], [], ["-D"]])
def test_the_output_of_fping(tmp_path, options):
    command = ["/usr/bin/fping", "-C", "3", "-p", "20", *options, "127.0.0.1", "127.0.0.2"]
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if result.returncode == 4:
        pytest.skip(f"fping may not run here: {result.stdout}")
    (tmp_path / "IAD.monday.txt").write_text(result.stdout)
    (tmp_path / "ord.txt").write_text("127.0.0.1 : 20.5 - 21.5\n127.0.0.2  : - - -\n")
    text = run("explain", "127.0.0.1", *example(probes=tmp_path)).stdout
    assert re.search(r"IAD +\S+ ms +\S+ ms +0% +3 .*\n +ORD +21.0 ms +20.5 ms +33% +3 ", text)
    (tmp_path / "ord.txt").rename(tmp_path / "somewhere.txt")
    assert re.search("somewhere.txt.*name the file", error_of("plan", *example(probes=tmp_path)))


def test_atlas_results_one_on_each_line(tmp_path):
    probes = [{"id": n, "geometry": {"coordinates": [lon, 40]}} for n, lon in ((1, -75), (2, 140))]
    (tmp_path / "probes.json").write_text(json.dumps({"results": probes}))
    replies = [{"rtt": 2.5}, {"x": "*"}, {"rtt": 0.1, "dup": 1}]
    ping = {"type": "ping", "dst_addr": IP, "timestamp": 900, "result": replies}
    lines = [json.dumps(ping | {"prb_id": number}) for number in (1, 2, 3)] + ["{cut"]
    (tmp_path / "results.txt").write_text("\n".join(lines))
    result = run(
        "explain", IP, "--pops", tmp_path / "probes.json", "--probes", tmp_path / "results.txt"
    )
    assert "It is anycast" in result.stdout
    assert re.search(r"2.5 ms +2.5 ms +50% +2 ", result.stdout)
    assert re.search("results.txt:3: probe 3 .*inventory", result.stderr)
    assert "skipped 2 rows" in result.stderr


def test_the_quick_reader_agrees_with_the_general_one(tmp_path):
    """Padding takes a row off the quick way. The files are large enough for several threads."""
    seeded = random.Random(1)
    rows = [
        [
            str(900 + n // 40_000),
            pop,
            f"198.18.{n % 9000 // 250}.{n % 250}",
            f"{seeded.uniform(0, 300):.3f}",
        ]
        for n in range(60_000)
        for pop in ("IAD", "ord")
    ]
    for odd in (["900", "NOWHERE", IP, "1"], ["900", "IAD", "ORD", "20"], ["900", "SIN", IP, ""]):
        rows.insert(seeded.randrange(100_000, len(rows)), odd)
    (tmp_path / "pops.csv").write_text(POPS)
    results = []
    for comma in (",", ", "):
        text = "time,pop,target,rtt_ms\n" + "".join(comma.join(row) + "\r\n" for row in rows)
        results.append(
            run(
                "plan",
                "--pops",
                tmp_path / "pops.csv",
                "--probes",
                "-",
                "--format",
                "csv",
                stdin=text,
            )
        )
    assert results[0].stdout == results[1].stdout
    assert results[0].stderr == results[1].stderr
    assert "skipped 1 row" in results[0].stderr


def test_capacity_and_weights_from_files(tmp_path):
    (tmp_path / "pops.csv").write_text("pop,lat,lon,capacity\nA,,,4\nB,,,\n")
    rows = [f"A,192.0.2.{n},10\nB,192.0.2.{n},{10 + 10 * n}\n" for n in range(1, 5)]
    (tmp_path / "probes.csv").write_text("pop,target,rtt_ms\n" + "".join(rows))
    (tmp_path / "weights.csv").write_text("origin,weight\n192.0.2.4,3\n")
    flags = [
        w for name in ("pops", "probes", "weights") for w in (f"--{name}", tmp_path / f"{name}.csv")
    ]
    assert [origin["primary"] for origin in plan(*flags[:4])["origins"]] == list("AAAA")
    assert [origin["primary"] for origin in plan(*flags)["origins"]] == list("BBAA")
    assert "at its capacity" in run("explain", IP, *flags).stdout
    with Service(tmp_path / "state", *flags, "--ranges", example()[-1]) as service:
        assert service.tiers(IP) == "probe B A"

    (tmp_path / "hints.csv").write_text("zone,ip,vendor,region\nshop,192.0.2.4,aws,us-east-1\n")
    (tmp_path / "pops.csv").write_text("pop,lat,lon,capacity\nA,39,-77,6\nB,39,-78,0\n")
    flags += ["--hints", tmp_path / "hints.csv"]
    assert "over its capacity" not in run("plan", *flags).stderr, "a hinted address counts once"
    (tmp_path / "weights.csv").write_text("origin,weight\n192.0.2.4,5\n")
    (tmp_path / "pops.csv").write_text("pop,lat,lon,capacity\nA,39,-77,1\nB,39,-78,1\n")
    assert "over its capacity of 1" in run("plan", *flags).stderr
    with Service(tmp_path / "full", *flags, "--ranges", example()[-1]) as service:
        service.cli("replan")
        assert service.events("capacity.exceeded")


def test_no_output_replaces_an_input_a_pipe_or_a_link(tmp_path):
    flags = recording(tmp_path, [(20, 30)])
    for output in ("--html", "--decisions"):
        assert "is an input" in error_of("replay", *flags, output, tmp_path / "probes.csv")
    pipe, link, report = (tmp_path / name for name in ("pipe", "link", "report"))
    os.mkfifo(pipe)
    assert "not a regular file" in error_of("replay", *flags, "--html", pipe)
    assert pipe.is_fifo()
    report.touch()
    link.symlink_to(report)
    run("replay", *flags, "--html", link)
    assert link.is_symlink()
    assert "<svg" in report.read_text()


def test_a_folder_may_hold_files_with_no_samples_yet(tmp_path):
    (tmp_path / "just-opened.txt").touch()
    (tmp_path / "header.csv").write_text("# uptier probes, format 1\npop,target,rtt_ms\n")
    assert "no file of probes" in error_of("plan", *example(probes=tmp_path))
    (tmp_path / "rows.csv").write_text(f"pop,target,rtt_ms\nIAD,{IP},5\n")
    assert run("plan", *example(probes=tmp_path)).stderr.count("has no samples") == 2


def test_staggered_probes_ask_for_a_longer_round(tmp_path):
    flags = recording(tmp_path, [])
    with (tmp_path / "probes.csv").open("a") as probes:
        probes.writelines(
            f"{900 * n},{('IAD', 'ORD', 'SIN')[n % 3]},{IP},200\n" for n in range(3, 12)
        )
    assert "longer --interval" in run("replay", *flags).stderr
    assert "longer --interval" not in run("replay", *flags, "--interval", "45m").stderr


def test_one_cached_reply_moves_nothing(tmp_path):
    first_bytes = {"SIN": 22, "HKG": 55, "NRT": 95, "FRA": 180, "ORD": 235, "IAD": 245}
    rows = [
        f"{900 * number},{pop},{IP},1,{3 if (number, pop) == (4, 'FRA') else ms}\n"
        for number in range(1, 10)
        for pop, ms in first_bytes.items()
    ]
    probes, decisions = tmp_path / "probes.csv", tmp_path / "decisions.csv"
    probes.write_text("time,pop,target,rtt_ms,ttfb_ms\n" + "".join(rows))
    run("replay", *example(probes=probes), "--decisions", decisions)
    rounds = [row for row in rows_of(decisions) if row["ip"] == IP]
    assert [row["primary"] for row in rounds] == ["SIN"] * 9


def test_a_stray_clock_makes_no_round(tmp_path):
    flags = recording(tmp_path, [(20, 30)] * 5)
    with (tmp_path / "probes.csv").open("a") as probes:
        probes.write(f"4000000000,SIN,{IP},230\n")
    assert "clock" in run("replay", *flags).stderr
    assert replay(*flags)["rounds"] == 5


@pytest.mark.parametrize("command", ["plan", "replay"])
def test_a_recording_of_a_later_format_is_refused(tmp_path, command):
    flags, probes = recording(tmp_path, [(20, 30)]), tmp_path / "probes.csv"
    probes.write_text("# uptier probes, format 12\n" + probes.read_text())
    assert 'has format "12"' in error_of(command, *flags)


@needs_data
def test_real_rounds_move_one_origin_in_two_hundred():
    report = replay(*recorded("rounds"))
    ours, baseline = report["uptier"], report["lowest last round trip"]
    print(ours, baseline, sep="\n")
    assert ours["moves"] <= 0.005 * 150 * 17
    assert ours["regret_mean_ms"] <= baseline["regret_mean_ms"]


@needs_data
@pytest.mark.parametrize(("mesh", "placed"), [(True, 75), (False, 72)])
def test_the_composed_worlds_anycast_origins_are_placed_with_no_hint(mesh, placed, tmp_path):
    folder = DATA / "probes/world"
    header, *rows = (folder / "probes.csv").read_text().splitlines()
    kept = [row for row in rows if mesh or row.split(",")[1][0].isdigit()]
    (tmp_path / "probes.csv").write_text("\n".join([header, *kept]))
    report = replay(
        *["--pops", folder / "pops.csv", "--probes", tmp_path / "probes.csv"],
        *["--truth", folder / "truth.csv", "--costs", folder / "costs.csv"],
    )
    print(report["uptier"], report["lowest last round trip"], sep="\n")
    assert report["uptier"]["anycast_placed"] >= placed / 80
    assert report["uptier"]["anycast_regret_ms"] <= 0.5


@needs_data
def test_sixteen_assigned_pops_find_real_anycast():
    totals = Counter()
    for name, seed in product(["atlas", "anycast"], range(10)):
        truth = DATA / "probes" / name / "truth.csv"
        report = replay(*recorded(name), "--truth", truth, "--probers", 16, "--seed", seed)
        totals.update({k: v for k, v in report["detection"][-1].items() if k != "rule"})
    print(dict(totals))
    assert totals["found"] >= 0.98 * totals["anycast"]
    assert totals["false_alarms"] == 0


@needs_data
def test_real_anycast_instances_are_counted_and_never_too_many():
    truth = DATA / "probes/anycast/truth.csv"
    instances = replay(*recorded("anycast"), "--truth", truth)["sites"]
    print(instances)
    assert instances["counted"] >= 0.62 * instances["labelled"]
    assert instances["overcounted_origins"] == 0
    for origin in plan(*recorded("anycast"))["origins"]:
        assert len(origin["site_locations"]) == origin["sites"]


@needs_data
def test_real_atlas_files():
    folder = DATA / "ripe-atlas"
    results = json.loads((folder / "ping-results.json").read_text())
    listed = {probe["id"] for probe in json.loads((folder / "probes.json").read_text())["objects"]}
    result = run(
        "replay", "--pops", folder / "probes.json", "--probes", folder / "ping-results.json"
    )
    assert f"{len(listed)} PoPs" in result.stdout
    assert f"skipped {sum(r['prb_id'] not in listed for r in results)} rows" in result.stderr


def test_recorded_demand_scores_warm_moves_and_a_regional_tier(tmp_path):
    flags = recording(tmp_path, [(1, 20)] * 2 + [(60, 1)] * 6)
    (tmp_path / "pops.csv").write_text(
        POPS.replace("longitude", "longitude,tier") + "HKG,22,114,2\nKUL,3,102,2\n"
    )
    # Each round's objects are asked for in Singapore, and then in Kuala Lumpur. After the move,
    # Hong Kong asks for the first twenty.
    rows = [
        f"{900 * number},{pop},{IP},/{url}\n"
        for number in range(1, 9)
        for pop in ("SIN", "KUL")
        for url in range(10 * number, 10 * number + 10)
    ]
    rows += [f"6300,HKG,{IP},/{url}\n" for url in range(10, 30)] + ["7200,HKG,unknown.example,/\n"]
    (tmp_path / "demand.csv").write_text("time,pop,origin,url\n" + "".join(rows))
    result = run("replay", *flags, "--demand", tmp_path / "demand.csv", "--format", "json")
    report = json.loads(result.stdout)
    cold, (warm, hubs) = report["strategies"][0]["simulated"], report["steering"]

    assert "unknown.example" in result.stderr
    assert (report["demand"], cold["requests"], cold["origin_fetches"]) == ("recorded", 180, 100)
    assert (warm["origin_fetches"], warm["copies"]) == (80, 20)
    assert hubs["origin_fetches"] == 80
    assert hubs["hub_hits"] == 80
    assert hubs["miss_ms"] < warm["miss_ms"]
