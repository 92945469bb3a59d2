"""A service on loopback for a benchmark to load."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

BIN = Path("bazel-bin")
UPTIER = BIN / "cli/uptier"
TOKEN = "a-token-for-the-benchmark-only"


@contextlib.contextmanager
def serving(*flags: object) -> Iterator[tuple[str, int]]:
    """Runs the service, and yields its gRPC address and its process id."""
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
            yield service.stdout.readline().split()[1].removeprefix("grpc="), service.pid
        finally:
            service.terminate()
