"""A service on loopback for a benchmark to load."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

BIN = Path("bazel-bin")
UPTIER = Path(os.environ.get("UPTIER_BINARY", BIN / "cli/uptier"))
TOKEN = "a-token-for-the-benchmark-only"


class Served(NamedTuple):
    grpc: str
    http: str
    pid: int


@contextlib.contextmanager
def serving(*flags: object) -> Iterator[Served]:
    ports = ["--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    with subprocess.Popen(
        list(map(str, [UPTIER, "serve", *ports, *flags])),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | {"UPTIER_ADMIN_TOKEN": TOKEN},
    ) as service:
        try:
            assert service.stdout
            grpc, http = (word.split("=")[1] for word in service.stdout.readline().split()[1:])
            yield Served(grpc, http, service.pid)
        finally:
            service.terminate()
