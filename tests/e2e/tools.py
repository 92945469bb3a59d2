"""The outside programs that scripts/test installs. Tests skip if theirs is missing."""

import os
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("UPTIER_TOOLS") or "/nonexistent")
BLACKBOX = TOOLS / "prometheus-blackbox-exporter/usr/bin/prometheus-blackbox-exporter"
GRPCURL = TOOLS / "test/bin/grpcurl"
PING = TOOLS / "iputils-ping/bin/ping"
PROMETHEUS = TOOLS / "prometheus/usr/bin/prometheus"
PROMTOOL = TOOLS / "prometheus/usr/bin/promtool"
TOFU = TOOLS / "test/bin/tofu"
SDK = TOOLS / "sdk/node_modules/cloudflare"
NODE = os.environ.get("NODE")


def needs(path):
    return pytest.mark.skipif(not path.exists(), reason=f"{path.name} is not installed")
