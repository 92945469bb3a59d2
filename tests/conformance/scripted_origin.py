"""An origin that answers as a case's script says, and records what it was asked."""

import contextlib
import gzip
import re
import threading
import time
import uuid
from dataclasses import dataclass, field

from lab.origin import Fetch, Handler, Origin

# How long the origin waits for something that a conforming cache brings about at once.
PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Answer:
    """One reply. The body is "v1" for the first fetch, "v2" for the second, and so on."""

    cache_control: str | None = "max-age=3600"
    headers: dict[str, str] = field(default_factory=dict)
    status: int = 200
    padding: int = 0  # Spaces after the body.
    delay: float = 0
    chunked: bool = False
    gzip: bool = False  # If the request accepts it.
    interim: int = 0  # The status of an interim reply.
    # "drop" closes with no reply, and "cut" in the body. "hold" waits for a Release step. "stream"
    # and "gather" wait for the client to read the first chunk, and for CROWD - 1 fetches at once.
    manner: str = ""


CROWD = 6


class Script:
    """One run of one case. Its token is in the path of each of its requests. A path that ends in
    /well gets a plain answer, whatever the script says."""

    def __init__(self, answers):
        self.token = f"run-{uuid.uuid4().hex[:8]}"
        self.answers, self.fetches = answers, []
        self.lock = threading.Lock()
        self.held, self.released = threading.Event(), threading.Event()
        self.crowd = threading.Barrier(CROWD - 1)

    def next_answer(self, fetch):
        with self.lock:
            self.fetches.append(fetch)
            return len(self.fetches), self.answers[min(len(self.fetches), len(self.answers)) - 1]

    def gathered(self):
        with contextlib.suppress(threading.BrokenBarrierError):
            self.crowd.wait(PATIENCE_SECONDS)
        return not self.crowd.broken


SCRIPTS = {}


class ScriptedHandler(Handler):
    def read_body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def respond(self):
        target = self.requestline.split()[1]
        script = SCRIPTS[re.search(r"run-[0-9a-f]{8}", target)[0]]
        source = self.client_address[0]
        fetch = Fetch(self.command, target, source, self.headers, self.read_body(), None)
        number, answer = script.next_answer(fetch)
        if target.endswith("/well"):
            answer = Answer()
        self.close_connection |= "close" in self.headers.get("Connection", "")
        time.sleep(answer.delay)
        if answer.manner == "hold":
            script.held.set()
            script.released.wait(10 * PATIENCE_SECONDS)
        if answer.interim:
            self.wfile.write(b"HTTP/1.1 %d Interim\r\nLink: </a.css>\r\n\r\n" % answer.interim)

        text = f"{self.server.name}{number}"
        if answer.manner == "gather":
            text = "together" if script.gathered() else "alone"
        if answer.manner == "drop":
            self.close_connection = True
        elif answer.status == 101:
            self.echo()
        else:
            self.send_answer(answer, text.encode() + b" " * answer.padding, script)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = do_PATCH = respond

    def send_answer(self, answer, body, script):
        status, headers = answer.status, {"Content-Type": "text/html"} | answer.headers
        if answer.cache_control:
            headers["Cache-Control"] = answer.cache_control
        if answer.gzip and "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
        if "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            status = 304
        elif wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            headers["Content-Range"] = f"bytes {wanted[1]}-{wanted[2]}/{len(body)}"
            status, body = 206, body[int(wanted[1]) : int(wanted[2]) + 1]
        bodiless = status in (204, 304)
        if not bodiless:
            length = {"Content-Length": len(body)}
            headers |= {"Transfer-Encoding": "chunked"} if answer.chunked else length

        closing = self.close_connection
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = closing or answer.manner == "cut"
        if not bodiless and self.command != "HEAD":
            self.send_body(answer, body, script)

    def send_body(self, answer, body, script):
        def write(part):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part) if answer.chunked else part)

        write(body[: len(body) // 2] if answer.manner == "cut" else body)
        if answer.manner == "stream":
            write(b" streamed" if script.released.wait(PATIENCE_SECONDS) else b" held")
        if answer.manner == "cut":
            time.sleep(0.2)  # So that each cache has begun to pass the reply on.
        else:
            write(b"")


def start_origin(name, host, port, certificate):
    origin = Origin(name, host, port, certificate)
    origin.RequestHandlerClass = ScriptedHandler
    return origin
