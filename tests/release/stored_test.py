"""What the release stored opens whole in this tree's binary."""

import json
import re

import pytest

from binary import origin_in, run
from releases import NEW, OLD, OLD_TREE, applied_version, expect_same_output, following_agent
from sample_state import (
    FILES,
    FLEET_FILES,
    POOL,
    PROBED,
    answers_of,
    expect_samples,
    expect_usable,
    expect_whole,
    populate,
    serve,
)
from service import Service, wait_for


def test_the_state_opens_whole(tmp_path, new_store):
    store = new_store()
    with serve(tmp_path, *store, uptier=OLD) as old:
        secrets, answers = populate(old), answers_of(old)
    with serve(tmp_path, *store) as new:
        expect_whole(new, answers)
        expect_samples(new)
        expect_usable(new, secrets)


def test_the_backup_verifies_and_restores(tmp_path, new_store):
    backup, state = tmp_path / "backup", tmp_path / "restored"
    with serve(tmp_path, *(store := new_store()), uptier=OLD) as old:
        secrets = populate(old)
        if store:  # A backup of PostgreSQL leaves out the samples of the unfinished round.
            old.cli("replan")
        answers = answers_of(old)
    run("backup", backup, "--state", old.state, uptier=OLD)
    (tmp_path / "config").rename(tmp_path / "gone")  # The backup has to bring its own files.

    run("backup", "--verify", backup)
    run("restore", backup, "--state", state, *new_store())
    with Service(state) as new:
        expect_whole(new, answers, restored=True)
        expect_samples(new)
        expect_usable(new, secrets)


@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_the_saved_plan_renders_the_same_names_addresses_and_generations(tmp_path, cache):
    with serve(tmp_path, uptier=OLD) as old:
        populate(old)
        with following_agent(OLD, tmp_path / "agent", old) as config:
            wait_for(lambda: applied_version(old) == old.version())
    render = ["render", "--config", config, "--cache", cache, "--mode", "sites"]

    def facts(uptier):
        pattern = r"[\w.]+\.example|\d+\.\d+\.\d+\.\d+(?::\d+)?|(?<![0-9a-f])\d{9,10}(?![0-9a-f])"
        return set(re.findall(pattern, run(*render, uptier=uptier).stdout))

    assert POOL in facts(OLD)
    assert facts(OLD) <= facts(NEW)


def test_the_recording_plans_and_replays_the_same(tmp_path):
    with serve(tmp_path, "--record", tmp_path / "recorded", uptier=OLD) as old:
        populate(old)
    inputs = ["--pops", FILES / "pops.csv", "--probes", tmp_path / "recorded", "--format", "json"]
    assert origin_in(json.loads(run("plan", *inputs).stdout), PROBED)["basis"] == "probe"
    for command in ("plan", "replay"):
        expect_same_output(command, *inputs)


def variants_of(text):
    """The text as it is, and then with each setting that it has commented out turned on."""
    yield "as it is", text
    for setting in re.finditer(r"^#(\w+ = .*)$", text, re.MULTILINE):
        # This one names a server that is not the test's. replicas_test.py covers it.
        if not setting[1].startswith("database"):
            yield setting[1], text[: setting.start()] + text[setting.start() + 1 :]


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("uptier.toml", ["check", "--state", "/nonexistent"]),
        ("agent.toml", ["render", *FLEET_FILES]),
    ],
)
def test_the_example_configuration_is_accepted_with_each_of_its_settings(tmp_path, name, command):
    config, examples = tmp_path / name, OLD_TREE / "examples"
    assert sorted(file.name for file in examples.glob("*.toml")) == ["agent.toml", "uptier.toml"]
    (tmp_path / "synthetic").symlink_to(examples / "synthetic")
    for setting, text in variants_of((examples / name).read_text()):
        config.write_text(text)
        old, new = (run(*command, "--config", config, status=None, uptier=u) for u in (OLD, NEW))
        # The release refuses a setting that names a missing file, or that needs another.
        assert old.returncode == 0 or setting != "as it is", old.stderr
        assert new.returncode in (0, old.returncode), f"{setting}: {new.stderr}"
        assert "unknown setting" not in new.stderr
