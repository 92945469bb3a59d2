"""plan, explain and lookup on the bundled example."""

import csv
import io
import json
import subprocess

import pytest

from binary import ANYCAST_IP, EXAMPLE, UPTIER, error_of, example, origin_in, plan, run


def explain(*args):
    return " ".join(run("explain", *args, *example()).stdout.split())


def test_the_example_is_what_its_generator_writes(tmp_path):
    subprocess.run(["examples/generate", tmp_path], check=True)
    files = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.*"))
    assert files == sorted(path.relative_to(EXAMPLE) for path in EXAMPLE.rglob("*.*"))
    for file in files:
        assert (tmp_path / file).read_text() == (EXAMPLE / file).read_text()
        assert "Synthetic" in (EXAMPLE / file).read_text()


def test_a_hint_sends_the_anycast_origin_to_singapore():
    listing = plan(*example())
    hinted = origin_in(listing, ANYCAST_IP, "shop")
    assert (hinted["anycast"], hinted["basis"], hinted["primary"]) == ("yes", "hint", "SIN")
    assert hinted["evidence"]["pops"] == ["ORD", "SIN"]
    assert origin_in(listing, ANYCAST_IP)["basis"] == "spread"
    assert listing["suspect_pops"] == ["PDX"]


def test_from_and_down():
    listing = plan(*example(), "--from", "hkg", "--down", "SIN")
    assert origin_in(listing, ANYCAST_IP)["route"][0] == "NRT"
    assert origin_in(listing, ANYCAST_IP, "shop")["route"] == ["origin"]
    for entry in listing["origins"] + listing["regions"]:
        assert "SIN" not in [entry["primary"], entry["fallback"], *entry["spread"]]


def test_csv_and_table_agree_with_json():
    columns = ["zone", "ip", "anycast", "region", "basis", "primary", "fallback"]
    expected = [[origin[column] for column in columns] for origin in plan(*example())["origins"]]
    rows = csv.DictReader(io.StringIO(run("plan", *example(), "--format", "csv").stdout))
    assert [[row[column] for column in columns] for row in rows] == expected
    table = run("plan", *example()).stdout.splitlines()[1 : len(expected) + 1]
    assert [line.split()[1] for line in table] == [row[1] for row in expected]


@pytest.mark.parametrize(
    ("query", "phrases"),
    [
        (
            [ANYCAST_IP, "--zone", "shop"],
            ["go through SIN", "It is anycast", "ORD (Chicago) would win", "HKG came next"],
        ),
        ([ANYCAST_IP], ["are spread over", "Give it a region hint", "--zone"]),
        (["198.18.0.10"], ["came second", "ms slower", "shares facility ashburn-campus"]),
        (["198.18.32.10"], ["Only one PoP", "by geography", "3 more subnets"]),
        (["192.0.2.7", "--down", "LHR"], ["go through FRA", "but it is drained"]),
        (["192.0.2.99", "--from", "SYD"], ["No PoP has probed it", "An edge in SYD tries: SIN"]),
    ],
)
def test_explain(query, phrases):
    text = explain(*query)
    for phrase in phrases:
        assert phrase in text


def test_lookup_keeps_input_order_from_arguments_and_standard_input():
    ips = ["2001:db8:1::1", "192.0.2.1", ANYCAST_IP, "198.18.0.1"]
    command = ["lookup", "--format", "json", "--ranges", EXAMPLE / "ranges"]
    found = json.loads(run(*command, *ips).stdout)
    assert [(match["ip"], match["region"], match["front_door"]) for match in found] == [
        (ips[0], "gcp:asia-northeast1", False),
        (ips[1], "", False),
        (ips[2], "", True),
        (ips[3], "aws:us-east-1", False),
    ]
    assert json.loads(run(*command, stdin="\r\n".join(ips) + "\n\n").stdout) == found
    assert "standard input:2" in error_of(*command, stdin="192.0.2.1\nnonsense\n")


def test_a_regions_file_locates_a_geofeeds_place(tmp_path):
    (tmp_path / "feed.csv").write_text("192.0.2.0/24,JP,JP-27,Osaka,\n")
    (tmp_path / "regions.csv").write_text("vendor,region,lat,lon\nhost,jp-27-osaka,34.7,135.5\n")
    geofeed = ["192.0.2.99", "--ranges", f"host={tmp_path}/feed.csv"]
    assert "its location is unknown" in explain(*geofeed)
    assert "go through NRT" in explain(*geofeed, "--regions", tmp_path / "regions.csv")


def test_mistakes_in_flags_name_their_cause():
    assert 'did you mean "SIN"' in error_of("plan", *example(), "--down", "SNN")
    assert "missing.csv: cannot open" in error_of("plan", *example(pops="missing.csv"))
    assert "not an IP address" in error_of("explain", "example.org", *example())
    assert "--format" in run("plan", *example(), "--format", "xml", status=2).stderr


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [UPTIER, "plan", *example()], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert result.returncode == 1
    assert b"cannot write" in result.stderr
