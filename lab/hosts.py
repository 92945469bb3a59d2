"""Machines, which are addresses with or without a network namespace, and programs on them."""

import contextlib
import ctypes
import json
import os
import re
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

CLONE_NEWNET = 0x40000000
LIBC = ctypes.CDLL(None, use_errno=True)

# The caches and `ip` are here, and not on every PATH.
os.environ["PATH"] += ":/usr/sbin:/sbin"


class CheckFailed(Exception):
    pass


def expect(holds: object, message: str) -> None:
    if not holds:
        raise CheckFailed(message)


def wait_for(what: str, condition: Callable[[], T | None], seconds: float = 90) -> T:
    """Waits on another process. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        expect(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.05)
    return result


def pause(pid: int) -> None:
    """Returns once every thread of the process has stopped, which is later than the signal."""

    def runs(stat: Path) -> bool:
        with contextlib.suppress(OSError):
            return stat.read_text().rpartition(") ")[2][0] not in "TZ"
        return False

    os.kill(pid, signal.SIGSTOP)
    wait_for("a pause", lambda: not any(map(runs, Path(f"/proc/{pid}").glob("task/*/stat"))))


def awaits_signals(pid: int) -> bool:
    """Whether the process sleeps with no signal pending or blocked, like an idle nginx master."""
    status = dict(re.findall(r"(\w+):\t(\w+)", Path(f"/proc/{pid}/status").read_text()))
    return status["State"] == "S" and int(status["ShdPnd"] + status["SigBlk"], 16) == 0


def children_of(pid: int) -> list[int]:
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def events_in(log: Path, name: str) -> list[dict[str, Any]]:
    """The whole lines of one of uptier's logs that tell of the event `name`."""
    entries = map(json.loads, log.read_text().split("\n")[:-1])
    return [entry for entry in entries if entry["event"] == name]


def join_namespace(descriptor: int) -> None:
    if LIBC.setns(descriptor, CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "cannot enter a network namespace")


@dataclass(frozen=True)
class Host:
    address: str
    namespace: str = ""

    def command(self, *words: object) -> list[str]:
        inside = ["ip", "netns", "exec", self.namespace] if self.namespace else []
        return [*inside, *map(str, words)]

    def run(self, *words: object, stdin: str = "", env: dict[str, str] | None = None) -> str:
        result = subprocess.run(
            self.command(*words),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
            env=os.environ | (env or {}),
            check=False,
        )
        expect(result.returncode == 0, f"{' '.join(map(str, words))}: {result.stderr}")
        return result.stdout

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Sockets that this thread makes meanwhile belong to the host."""
        if not self.namespace:
            yield
            return
        with open("/proc/thread-self/ns/net") as own, open(f"/run/netns/{self.namespace}") as other:
            join_namespace(other.fileno())
            try:
                yield
            finally:
                join_namespace(own.fileno())

    def connect(self, port: int, seconds: float = 30) -> socket.socket:
        with self.entered():
            connection = socket.create_connection((self.address, port), seconds)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def listens_on(self, port: int) -> bool:
        with contextlib.suppress(OSError), self.connect(port):
            return True
        return False


class Program:
    """A process, with its children. What they print goes to `log`."""

    def __init__(self, host: Host, log: Path, *words: object) -> None:
        self.command, self.log = host.command(*words), log
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )

    def expect_running(self) -> None:
        if not self.process or self.process.poll() is not None:
            raise CheckFailed(f"{self.log.stem} has ended: {self.log.read_text()[-1000:]}")

    def signal(self, number: int) -> None:
        if self.process:
            self.process.send_signal(number)

    def pause(self) -> None:
        if self.process:
            pause(self.process.pid)

    def resume(self) -> None:
        self.signal(signal.SIGCONT)

    def family(self) -> list[int]:
        """The process's id and then its children's, or none if it is not running."""
        if not self.process or self.process.poll() is not None:
            return []
        return [self.process.pid, *children_of(self.process.pid)]

    def kill(self) -> None:
        """Ends it as a power cut would. Returns once its children have let go of their ports."""
        if not self.process:
            return
        exits = []
        for pid in self.family():  # Varnish's child leaves the process group.
            with contextlib.suppress(ProcessLookupError):
                exits.append(os.pidfd_open(pid))
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        self.process = None
        for descriptor in exits:
            ending = select.poll()  # `select` takes no descriptor above 1023.
            ending.register(descriptor, select.POLLIN)
            ending.poll()
            os.close(descriptor)

    def child_titles(self) -> dict[int, str]:
        """What `ps` would show for each child, by its id."""
        titles = {}
        for pid in self.family()[1:]:
            with contextlib.suppress(OSError):
                titles[pid] = Path(f"/proc/{pid}/cmdline").read_text().rstrip("\0 ")
        return titles

    def cpu_seconds(self) -> float:
        """Of every thread of the process and its children."""
        threads = (
            stat for pid in self.family() for stat in Path(f"/proc/{pid}").glob("task/*/schedstat")
        )
        return sum(int(stat.read_text().split()[0]) for stat in threads) / 1e9

    def megabytes(self) -> float:
        """Memory in use, with what the processes share counted once."""
        kilobytes = 0
        for pid in self.family():
            with contextlib.suppress(OSError, IndexError):
                rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
                kilobytes += int(rollup.split("Pss:")[1].split()[0])
        return kilobytes / 1024
