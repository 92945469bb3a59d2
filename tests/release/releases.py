"""The two binaries that scripts/check_release names: OLD is the release's, NEW is this tree's."""

import contextlib
import os
import re
from pathlib import Path

import pytest

from binary import UPTIER, run
from lab.hosts import Host, Program
from lab.settings import to_toml

OLD, NEW = Path(os.environ["UPTIER_RELEASED_BINARY"]), UPTIER
OLD_TREE = Path(os.environ["UPTIER_RELEASED_TREE"])

both_ways = pytest.mark.parametrize(
    ("first", "second"), [(OLD, NEW), (NEW, OLD)], ids=["old first", "new first"]
)


def expect_same_output(*words):
    """The fields that `replay` has gained since the release are all that may differ."""
    old, new = (run(*words, uptier=uptier).stdout for uptier in (OLD, NEW))
    assert old
    if words[0] == "replay":
        new = re.sub(r'"demand":"synthetic","steering":\[[^]]*\],', "", new, count=1)
    assert new == old


@contextlib.contextmanager
def following_agent(uptier, folder, service):
    """Runs node fra-1's agent, which follows and saves the plan. Gives its configuration file."""
    folder.mkdir(exist_ok=True)
    (folder / "token").write_text(service.new_token("--pop", "FRA"))
    settings = {"pop": "FRA", "node": "fra-1", "state": "state", "cache": "none"}
    settings |= {"service.address": service.grpc, "service.token_file": "token"}
    # Either would send packets to the sample state's addresses, which are not on this machine.
    settings |= {"probes.enabled": False, "checks.enabled": False}
    config = folder / "agent.toml"
    config.write_text(to_toml(settings))
    agent = Program(Host("127.0.0.1"), folder / "agent.log", uptier, "agent", "--config", config)
    agent.start()
    try:
        yield config
    finally:
        agent.kill()


def applied_version(service):
    """The newest version that node fra-1 has reported, as far as `service` knows."""
    nodes = service.ok("GET", "/v1/nodes")["nodes"]
    return next(int(node["applied_version"]) for node in nodes if node["node"] == "fra-1")
