"""Clients that keep asking while something else happens."""

import contextlib
import http.client
import itertools
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field

from lab.hosts import expect, wait_for
from lab.node import Node, Reply

# A load ends by itself, whatever becomes of its check.
MOST_REQUESTS_PER_CLIENT = 200_000
LONGEST_SECONDS = 300

# Over links with no delay, clients would otherwise take a whole processor from the caches.
LEAST_SECONDS_PER_REQUEST = 0.04


def fresh_prefix(word: str = "object") -> str:
    """The start of paths that no cache has seen."""
    return f"/{word}/{uuid.uuid4().hex[:8]}/"


@dataclass(frozen=True)
class Outcome:
    began: float
    ended: float
    failure: str


@dataclass
class Load:
    hostname: str
    prefix: str = field(default_factory=fresh_prefix)
    outcomes: list[Outcome] = field(default_factory=list)
    stopping: threading.Event = field(default_factory=threading.Event)

    # HTTP lets a server close a connection between requests, and a client then sends its request
    # again on a new one. nginx does that in a reload. These are counted apart from failures.
    idle_closes: int = 0

    def failures(self, since: float = 0) -> list[str]:
        return [o.failure for o in self.outcomes if o.failure and o.began >= since]

    def all_served(self, since: float = 0) -> dict[str, object]:
        """Expects that no request has failed, and gives the figures."""
        failed = self.failures(since)
        expect(not failed, f"{len(failed)} requests failed: {failed[:3]}")
        return {"requests": len(self.outcomes), "failed_requests": len(failed)}

    def wait_for_more(self, count: int) -> None:
        since = time.monotonic()
        wait_for("the load", lambda: sum(o.began > since for o in self.outcomes) >= count)

    def paths(self, client: int) -> Iterator[str]:
        deadline = time.monotonic() + LONGEST_SECONDS
        for number in range(MOST_REQUESTS_PER_CLIENT):
            if self.stopping.is_set() or time.monotonic() > deadline:
                return
            due = time.monotonic() + LEAST_SECONDS_PER_REQUEST
            yield f"{self.prefix}{client}/{number}"
            self.stopping.wait(due - time.monotonic())

    def record(self, node: Node, path: str, began: float, reply: Reply) -> None:
        right = reply.status == 200 and f" {self.hostname} {path} " in reply.text
        failure = "" if right else f"{node.name}: {reply.status} {reply.text[:80]}"
        self.outcomes.append(Outcome(began, time.monotonic(), failure))

    def ask_on_new_connections(self, node: Node, client: int) -> None:
        for path in self.paths(client):
            self.record(node, path, time.monotonic(), node.get(self.hostname, path))

    def ask_on_one_connection(self, node: Node, client: int) -> None:
        connection, used = node.connection(), False
        for path in self.paths(client):
            began = time.monotonic()
            try:
                connection.request("GET", path, headers={"Host": self.hostname})
                response = connection.getresponse()
            except (ConnectionError, http.client.NotConnected) as error:
                if not used:
                    self.record(node, path, began, Reply(0, repr(error).encode()))
                self.idle_closes += used and isinstance(error, ConnectionError)
                connection.close()
                connection, used = node.connection(), False
                continue
            try:
                reply = Reply(response.status, response.read())
            except (OSError, http.client.HTTPException) as error:
                reply = Reply(0, repr(error).encode())
            used = True
            self.record(node, path, began, reply)
        connection.close()


@contextlib.contextmanager
def under_load(hostname: str, nodes: list[Node], keep_alive: bool = False) -> Iterator[Load]:
    """Every request is a miss. With `keep_alive`, half of the clients keep their connection."""
    load = Load(hostname)
    ways = [load.ask_on_new_connections] * 4
    if keep_alive:
        ways += [load.ask_on_one_connection] * 4
    clients = [
        threading.Thread(target=way, args=(node, number), daemon=True)
        for number, (node, way) in enumerate(itertools.product(nodes, ways))
    ]
    for client in clients:
        client.start()
    try:
        load.wait_for_more(2 * len(clients))
        yield load
        load.wait_for_more(4 * len(clients))
    finally:
        load.stopping.set()
        for client in clients:
            client.join()
