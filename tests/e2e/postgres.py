"""A PostgreSQL server of the test's own, on loopback."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lab.hosts import children_of, wait_for

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path("/nonexistent"))


def stop(pid: int) -> None:
    """Returns once the process is stopped (T) or has ended (Z)."""
    os.kill(pid, signal.SIGSTOP)
    stat = Path(f"/proc/{pid}/stat")
    wait_for("PostgreSQL to stop", lambda: stat.read_text().rsplit(") ", 1)[1][0] in "TZ")


class Postgres:
    def __init__(self, primary: "Postgres | None" = None):
        """With a `primary`, it is a read-only standby of that server."""
        # It refuses to run as root, and its own user cannot reach the test's folder.
        self.user = "postgres" if os.geteuid() == 0 else None
        self.folder = tempfile.mkdtemp(prefix="uptier-postgres-", dir="/tmp")
        shutil.chown(self.folder, self.user or os.geteuid())
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.databases = 0
        if primary:
            copy = ["--no-sync", "--checkpoint=fast", "--write-recovery-conf"]
            primary.run("pg_basebackup", *copy, "--pgdata", self.folder)
        else:
            self.run("initdb", "--no-sync", "--auth=trust", "--username=uptier", "--encoding=UTF8")
        self.start()

    def __enter__(self) -> "Postgres":
        return self

    def __exit__(self, *_: object) -> None:
        if Path(self.folder, "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def run(self, program: str, *args: str, stdin: str = "") -> str:
        where = {"PGDATA": self.folder, "PGHOST": "127.0.0.1", "PGPORT": str(self.port)}
        command = [str(PROGRAMS / program), *args]
        env = where | {"PGUSER": "uptier", "LC_ALL": "C.UTF-8"}
        return subprocess.check_output(
            command, input=stdin, env=env, cwd="/", user=self.user, text=True
        )

    def start(self) -> None:
        # Only its processes ever crash, and what they wrote outlives them without fsync.
        options = "-h 127.0.0.1 -k '' -c fsync=off"
        self.run("pg_ctl", "start", "-l", f"{self.folder}/log", "-o", options)

    def crash(self) -> None:
        self.run("pg_ctl", "stop", "--mode=immediate")

    @contextlib.contextmanager
    def hung(self) -> Iterator[None]:
        """Its processes stand still, while the kernel keeps their connections up."""
        master = int(Path(self.folder, "postmaster.pid").read_text().split()[0])
        stop(master)  # First, so that it starts no more children.
        children = children_of(master)
        try:
            for child in children:
                stop(child)
            yield
        finally:
            for process in [*children, master]:
                os.kill(process, signal.SIGCONT)

    def new_database(self) -> str:
        """Gives its URL."""
        self.databases += 1
        self.run("createdb", f"test{self.databases}")
        return f"postgresql://uptier@127.0.0.1:{self.port}/test{self.databases}"
