"""What a client does in a case, and what the client and the origin each saw."""

import contextlib
import gzip
import http.client
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from lab.hosts import wait_for
from lab.node import CLIENT_PORT
from scripted_origin import PATIENCE_SECONDS, SCRIPTS, Script

CLIENT_TIMEOUT_SECONDS = 20

# The handshake of RFC 6455, 4.1.
WEBSOCKET = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
WEBSOCKET |= {"Sec-WebSocket-Key": "c2l4dGVlbiBieXRlcyBoZQ=="}


@dataclass(frozen=True)
class Reply:
    status: int | str  # Or "broken" for a reply that did not arrive whole.
    text: str = ""
    headers: dict[str, str] = field(default_factory=dict)


def joined(lines):
    """Headers by name in lower case, with a name's lines combined as RFC 9110, 5.3 allows."""
    headers = {}
    for name, value in lines:
        earlier = headers.get(name.lower())
        headers[name.lower()] = f"{earlier}, {value}" if earlier else value
    return headers


class FinalResponse(http.client.HTTPResponse):
    def _read_status(self):
        while (line := super()._read_status())[1] in (102, 103):
            http.client.parse_headers(self.fp)
        return line


class Run:
    """One case on one route, which gives the caches to ask and the hostnames to ask for."""

    def __init__(self, case, route):
        self.case, self.route, self.replies = case, route, []
        self.script = Script(case.answers)
        SCRIPTS[self.script.token] = self.script
        self.background = ThreadPoolExecutor(1)

    def play(self):
        with self.background:
            for step in self.case.steps:
                step.play(self)
        return self

    def hostname(self, site=""):
        return self.route.hostname(site or self.case.site)

    def target(self, path):
        """The token comes after a bypass path, which is matched as a prefix."""
        token = self.script.token
        return f"{path}/{token}" if path == "/direct" else f"/{token}{path}"

    def connect(self, at="edge"):
        host = getattr(self.route, at)
        connection = http.client.HTTPConnection(host.address)
        connection.response_class, connection.auto_open = FinalResponse, 0
        with self.route.client.entered():
            connection.sock = type(host)(host.address).connect(CLIENT_PORT, CLIENT_TIMEOUT_SECONDS)
        return connection

    def see(self, aspect):
        """`aspect` is one of the words below, "client HEADER" or "origin HEADER"."""
        fetches = self.script.fetches
        side, _, header = aspect.lower().partition(" ")
        if side == "client":
            return [reply.headers.get(header) for reply in self.replies]
        if side == "origin":
            return [joined(fetch.headers.items()).get(header) for fetch in fetches]
        return {
            "statuses": [reply.status for reply in self.replies],
            "bodies": [reply.text for reply in self.replies],
            "fetches": len(fetches),
            "methods": [fetch.method for fetch in fetches],
            "paths": [fetch.path.replace(f"/{self.script.token}", "") for fetch in fetches],
            "uploads": [len(fetch.body) for fetch in fetches],
        }[aspect]


@dataclass(frozen=True)
class Ask:
    """One request. Its reply is recorded, unless it goes to the upper tier's own clients' port."""

    headers: dict[str, str] = field(default_factory=dict)
    method: str = "GET"
    path: str = "/"
    upload: int = 0
    chunked: bool = False
    site: str = ""
    at: str = "edge"

    def send(self, run, connection):
        headers = {"Host": run.hostname(self.site)} | self.headers
        body = b"u" * self.upload if self.upload else None
        try:
            with contextlib.suppress(ConnectionError):  # A refusal may come before the upload ends.
                connection.request(
                    self.method, run.target(self.path), [body] if self.chunked else body, headers
                )
            response = connection.getresponse()
            content = response.read(2)
            if "text/event-stream" in self.headers.values():
                run.script.released.set()
            content += response.read()
        except (OSError, http.client.HTTPException):
            return Reply("broken")
        if response.length:  # Some of Content-Length is missing.
            return Reply("broken")
        received = joined(response.getheaders())
        if received.get("content-encoding") == "gzip" and "gzip" in str(self.headers):
            content = gzip.decompress(content)
        # Each cache has its own error pages.
        ours = response.status < 400 or content.startswith(b"v")
        return Reply(response.status, content.decode("latin-1").strip() if ours else "", received)

    def reply(self, run):
        with contextlib.closing(run.connect(self.at)) as connection:
            return self.send(run, connection)

    def play(self, run):
        reply = self.reply(run)
        if self.at == "edge":
            run.replies.append(reply)


@dataclass(frozen=True)
class OnOneConnection:
    """Requests in turn. A client opens a new connection only if the cache has closed the last."""

    asks: list[Ask]

    def play(self, run):
        with contextlib.closing(run.connect()) as connection:
            for ask in self.asks:
                reply = ask.send(run, connection) if connection.sock else Reply("broken")
                run.replies.append(ask.reply(run) if reply.status == "broken" else reply)


@dataclass(frozen=True)
class AtOnce:
    count: int

    def play(self, run):
        with ThreadPoolExecutor(self.count) as pool:
            replies = pool.map(Ask().reply, [run] * self.count)
        run.replies += sorted(replies, key=lambda reply: reply.text)


@dataclass(frozen=True)
class Wait:
    seconds: float

    def play(self, run):
        time.sleep(self.seconds)


class StartRefresh:
    """Has the upper tier fetch an answer that the origin holds back."""

    def play(self, run):
        run.background.submit(Ask(at="upper").reply, run)
        assert run.script.held.wait(10 * PATIENCE_SECONDS)


class FinishRefresh:
    def play(self, run):
        run.script.released.set()
        time.sleep(0.3)  # nginx fetches again for a request that arrives just as a refresh ends.
        wait_for("the refresh", lambda: Ask(at="upper").reply(run).text != "v1", PATIENCE_SECONDS)


@dataclass(frozen=True)
class Purge:
    path: str

    def play(self, run):
        run.route.purge(run.hostname() + run.target(self.path))


class WebSocket:
    def play(self, run):
        with run.connect().sock as client, client.makefile("rb") as replies:
            lines = [f"GET {run.target('/')} HTTP/1.1", f"Host: {run.hostname()}"]
            lines += [*(f"{name}: {value}" for name, value in WEBSOCKET.items()), "", ""]
            client.sendall("\r\n".join(lines).encode())
            status = int(replies.readline().split()[1])
            headers = joined(http.client.parse_headers(replies).items())
            client.sendall(b"echo\n")
            echo = replies.readline().decode().strip() if status == 101 else ""
            run.replies.append(Reply(status, echo, {"upgrade": headers.get("upgrade")}))


@dataclass(frozen=True)
class Curl:
    """curl asks each of `sites` in turn, on one connection if it can. It offers `Upgrade: h2c`, or
    with `native` starts HTTP/2 as the cache's adapter says."""

    sites: tuple[str, ...] = ("",)
    native: bool = False

    def play(self, run):
        words, address, adapter = [], run.route.edge.address, run.route.adapter
        for site in self.sites:
            name, target = run.hostname(site), run.target("/")
            plain = ["-H", f"Host: {name}", f"http://{address}:{CLIENT_PORT}{target}"]
            secure = ["-k", "--resolve", f"{name}:443:{address}", f"https://{name}{target}"]
            words += ["--next", "-sm", CLIENT_TIMEOUT_SECONDS, "--noproxy", "*"]
            words += adapter.curl_flags(self.native)
            words += ["-w", "<>%{json}<>"]
            words += secure if self.native and adapter.has_tls else plain
        command = run.route.client.command("curl", *words[1:])
        parts = subprocess.run(command, capture_output=True, text=True, check=False).stdout.split(
            "<>"
        )
        for body, facts in zip(parts[::2], map(json.loads, parts[1::2]), strict=False):
            status = "broken" if facts["exitcode"] else facts["response_code"]
            run.replies.append(Reply(status, body.strip() if status == 200 else ""))
