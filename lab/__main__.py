"""`scripts/lab`."""

import argparse
import contextlib
import shlex
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from lab import network, world
from lab.node import CLIENT_PORT
from lab.stages import FAILOVER, GROUPS, STAGES, run_checks

SKIPPED = 77


def run_until_interrupted(built: world.World, cache: str) -> None:
    built.start_fleet(cache)
    cdn, edge = built.cdn, built.cdn.nodes["hkg-1"].host
    url = f"http://{edge.address}:{CLIENT_PORT}/logo.png"
    print(f"The lab is up, with its files and logs in {cdn.folder}. As root, try:\n")
    for command in (
        cdn.host.command(cdn.uptier, "explain", world.SHOP, *cdn.client_flags()),
        cdn.host.command(cdn.uptier, "node", "list", *cdn.client_flags()),
        edge.command("curl", "--noproxy", "*", "-i", "-H", f"Host: {world.SHOP}", url),
    ):
        print(f"  {shlex.join(command)}\n")
    print("Ctrl-C removes it.", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        signal.pause()


def main() -> int:
    parser = argparse.ArgumentParser(
        "scripts/lab", description="Builds a small CDN on this machine."
    )
    parser.add_argument(
        "--check",
        nargs="?",
        const="all",
        choices=["all", *STAGES, FAILOVER],
        help="run checks, then remove it",
    )
    parser.add_argument(
        "--cache",
        choices=["nginx", "varnish", "trafficserver", world.MIXED],
        default="nginx",
        help="without --check",
    )
    parser.add_argument("--keep", action="store_true", help="keep the folder of files and logs")
    parser.add_argument("--binary", type=Path, default=Path("bazel-bin/cli/uptier"))
    options = parser.parse_args()

    if reason := network.unavailable():
        print(f"The lab needs network namespaces, which take root: {reason}")
        return SKIPPED
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup:
        folder = Path(tempfile.mkdtemp(prefix="uptier-lab-"))
        folder.chmod(0o755)  # nginx's workers run as www-data.
        if options.keep:
            print(f"Files and logs are in {folder}", flush=True)
        else:
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        uptier = options.binary.resolve()
        if options.check:
            stages = GROUPS.get(options.check, [options.check])
            return 0 if run_checks(stages, uptier, folder) else 1
        run_until_interrupted(world.build(uptier, folder, cleanup), options.cache)
    return 0


if __name__ == "__main__":
    sys.exit(main())
