"""A program that was written against the release's commands or metrics keeps working."""

import re

import pytest

from binary import ANYCAST_IP, run
from releases import NEW, OLD, OLD_TREE, expect_same_output
from sample_state import (
    NOT_STORED,
    ON_STANDBY,
    POOL,
    PROBED,
    answers_of,
    differences,
    expect_usable,
    populate,
    serve,
)
from service import wait_for
from vendor import aws_file, vendor

EXAMPLE = OLD_TREE / "examples/synthetic"
INPUTS = [w for name in ("pops", "probes", "hints") for w in (f"--{name}", EXAMPLE / f"{name}.csv")]
INPUTS += ["--ranges", EXAMPLE / "ranges", "--origins", OLD_TREE / "examples/demo_origins.csv"]


def flags_of(uptier, *command):
    """Each subcommand and flag under `command`, as one would type it."""
    text = run(*command, "--help", uptier=uptier).stdout
    options, _, subcommands = text.partition("\nOptions:\n")[2].partition("\nSubcommands:\n")
    spellings = re.findall(r"^  (-\S+)", options, re.MULTILINE)
    found = {" ".join([*command, flag]) for each in spellings for flag in each.split(",")}
    for name in re.findall(r"^  (\S+)", subcommands, re.MULTILINE):
        found |= flags_of(uptier, *command, name)
    return found


def test_every_command_and_flag_is_still_there():
    released = flags_of(OLD)
    assert {"--version", "plan --pops", "origin set --bucket-region"} <= released
    assert released - flags_of(NEW) == set()


def metrics_of(uptier, folder):
    """Each metric's type and label names, from a service that has cause to show them all."""
    with vendor({"/aws": aws_file(1)}) as server, serve(folder, uptier=uptier) as service:
        populate(service)
        with open(folder / "config/uptier.toml", "a") as config:
            config.write(f'[[feed]]\nname = "aws"\nurls = ["{server.url}/aws"]\n')
        service.reload()
        wait_for(lambda: service.events("feed.refreshed"))
        text = service.ok("GET", "/metrics")
    found = set(re.findall(r"^# TYPE (\w+) (\w+)$", text, re.MULTILINE))
    for name, labels in re.findall(r"^(\w+)\{(.*)\}", text, re.MULTILINE):
        found |= {(name, f"label {label}") for label in re.findall(r'(\w+)="', labels)}
    return found


def test_every_metric_is_still_there(tmp_path):
    released = metrics_of(OLD, tmp_path / "old")
    table = (OLD_TREE / "docs/operations.md").read_text().partition("| Metric, after")[2]
    first_column = "".join(row.split("|")[1] for row in table.splitlines()[2:] if "|" in row)
    documented = {f"uptier_{name}" for name in re.findall(r"`(\w+)", first_column)}
    assert "uptier_leader" in documented
    assert documented <= {name for name, _ in released}, "the service was given no cause for one"
    assert released - metrics_of(NEW, tmp_path / "new") == set()


@pytest.mark.parametrize(
    "command",
    [
        *(f"plan --format {form}" for form in ("table", "json", "csv")),
        "plan --format json --from SYD --down SIN",
        "replay --format json",
    ],
)
def test_the_output_on_the_example_is_identical(command):
    expect_same_output(*command.split(), *INPUTS)


@pytest.mark.parametrize(
    "query",
    [
        ANYCAST_IP,
        f"{ANYCAST_IP} --zone shop",
        "198.18.32.10",
        "192.0.2.7 --down LHR --from SYD",
        "search.blog.example",
    ],
)
def test_explain_states_the_same_decision(query):
    """Only its first paragraph is compared, since the wording of the reasons may change."""
    old, new = (run("explain", *query.split(), *INPUTS, uptier=u).stdout for u in (OLD, NEW))
    assert "Misses for" in old
    assert new.partition("\n\n")[0] == old.partition("\n\n")[0]


@pytest.mark.parametrize("mode", ["routing", "sites"])
@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_the_rendered_files_keep_every_name_that_a_configuration_can_use(tmp_path, cache, mode):
    pops = ["FRA", "HKG", "IAD", "LHR", "NRT", "ORD", "SIN", "SIN"]
    rows = [f"{pop},192.0.2.{number}\n" for number, pop in enumerate(pops, 100)]
    (tmp_path / "nodes.csv").write_text("pop,address\n" + "".join(rows))
    # Varnish renders only the origins that it can reach without TLS.
    origins = (OLD_TREE / "examples/demo_origins.csv").read_text()
    (tmp_path / "origins.csv").write_text(origins + "shop,plain.shop.example,198.18.0.10:80\n")
    files = [w for name in ("nodes", "origins") for w in (f"--{name}", tmp_path / f"{name}.csv")]

    def rendered(uptier, out):
        choices = ["--from", "SIN", "--cache", cache, "--mode", mode, "--out", out]
        run("render", *INPUTS[:-2], *files, *choices, uptier=uptier)
        return {file.name: file.read_text() for file in out.iterdir()}

    released = rendered(OLD, tmp_path / "old")
    assert "plain.shop.example" in "".join(released.values())
    now = rendered(NEW, tmp_path / "new")
    assert set(released) <= set(now)
    manual = "".join((OLD_TREE / f"docs/{page}.md").read_text() for page in ("nginx", "varnish"))
    for name in set(re.findall(r"\$uptier_\w+|router\.uptier|Uptier-\w+", manual)):
        assert name in "".join(now.values()) or name not in "".join(released.values())


def test_the_released_commands_change_the_new_service_as_they_did_their_own(tmp_path):
    with serve(tmp_path / "old", uptier=OLD) as old, serve(tmp_path / "new") as new:
        populate(old)
        new.client = OLD
        secrets = populate(new)
        # Tokens, times and purge generations differ between any two states, as does their history.
        decisions = {path: reply for path, reply in answers_of(old).items() if "?ip=" in path}
        now = {path: new.ok("GET", path) for path in decisions}
        assert differences(decisions, now, NOT_STORED | {"plan_version", "age_seconds"}) == []
        expect_usable(new, secrets)
        for line in (
            *["unfreeze", "freeze", "pin 192.0.2.9 FRA", "unpin 192.0.2.9", "undrain HKG"],
            *["node undrain sin-1", "node remove sin-2", f"failback {ON_STANDBY}"],
            *["hint delete 192.0.2.9 --zone shop", "purge --everything --zone shop"],
        ):
            version = new.version()
            new.cli(*line.split())
            assert new.version() > version, line


def test_the_released_commands_print_the_same_from_the_new_service(tmp_path):
    lines = [
        *["hint list", "hint export", "hint get 192.0.2.9 --zone shop", "hint origins --zone shop"],
        *["origin list", "origin export", f"origin get {POOL}", "node list", "health"],
        *["cutover status", "cutover diff", "history moves", "history versions", "shadow report"],
        f"explain {PROBED}",
    ]
    with serve(tmp_path, uptier=OLD) as old:
        populate(old)
        printed = {line: old.cli(*line.split()).stdout for line in lines}
    with serve(tmp_path) as new:
        new.client = OLD
        assert {line: new.cli(*line.split()).stdout for line in lines} == printed
        assert "HKG" in new.cli("status").stdout
        assert "token.revoke" in new.cli("history", "audit").stdout
