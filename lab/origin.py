"""A customer's server, which remembers every request that reaches it."""

import contextlib
import random
import re
import ssl
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

from lab.hosts import Host

LARGE_FILE = random.Random(1).randbytes(12 << 20)
SLOW_SECONDS = 4
SECONDS_OF_WORK = {"slow": SLOW_SECONDS, "laborious": 0.2}
UNCACHEABLE = {"Cache-Control": "no-store"}
TAG_HEADERS = {"tagged": "Cache-Tag", "keyed": "Surrogate-Key"}


@dataclass(frozen=True)
class Fetch:
    method: str
    path: str
    source: str
    headers: Message
    body: bytes
    sni: str | None


class Handler(BaseHTTPRequestHandler):
    """A path that begins with one of the words in `respond` does that, and others are cacheable."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Origin"

    def respond(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        source = self.headers.get("Lab-Source", self.client_address[0])
        sni = getattr(self.connection, "sni", None)
        self.server.fetches.append(Fetch(self.command, self.path, source, self.headers, body, sni))
        word = self.path.split("/")[1]
        if self.server.failing_with:
            self.send(self.server.failing_with, b"", self.server.extra_headers or UNCACHEABLE)
        elif "Upgrade" in self.headers:
            self.echo()
        elif word in ("hang", "drop"):
            self.server.stopping.wait(120 if word == "hang" else 0)
            self.close_connection = True
        elif word == "unfinished":
            self.send_unfinished()
        elif word == "large":
            self.send_large()
        elif word in TAG_HEADERS:
            self.send_tagged(TAG_HEADERS[word])
        elif word == "status":
            self.send(int(self.path.split("/")[2]), b"", UNCACHEABLE)
        else:
            self.server.stopping.wait(SECONDS_OF_WORK.get(word, 0))
            text = f"{self.server.name} {self.headers['Host']} {self.path} {self.server.revision}"
            self.send(200, text.encode(), self.server.extra_headers)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

    def send(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        usual = {"Cache-Control": "max-age=3600", "Content-Length": str(len(body))}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def send_tagged(self, header: str) -> None:
        """The path's second segment has the tags. The body and the ETag are the revision."""
        revision = f'"{self.server.revision}"'
        self.server.answering.wait(120)
        headers = {header: unquote(self.path.split("/")[2]), "ETag": revision}
        unchanged = self.headers.get("If-None-Match") == revision
        body = b"" if unchanged else revision[1:-1].encode()
        self.send(304 if unchanged else 200, body, headers | self.server.extra_headers)

    def send_large(self) -> None:
        headers = {"Accept-Ranges": "bytes", "ETag": '"large"'}
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        first, size = int(wanted[1]) if wanted else 0, len(LARGE_FILE)
        end = min(int(wanted[2]) + 1, size) if wanted and wanted[2] else size
        if wanted:
            headers["Content-Range"] = f"bytes {first}-{end - 1}/{size}"
        self.send(206 if wanted else 200, LARGE_FILE[first:end], headers)

    def send_unfinished(self) -> None:
        """A chunked body, whose end waits until the origin is told to stop."""
        self.send_response(200)
        self.send_header("Cache-Control", "max-age=3600")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"100000\r\n%s\r\n" % LARGE_FILE[:0x100000])
        self.server.stopping.wait(120)
        self.wfile.write(b"7\r\nthe end\r\n0\r\n\r\n")

    def echo(self) -> None:
        self.send_response(101)
        self.send_header("Upgrade", self.headers["Upgrade"])
        self.send_header("Connection", "upgrade")
        self.end_headers()
        for line in self.rfile:
            self.wfile.write(line)
        self.close_connection = True

    def handle(self) -> None:
        self.server.sources.add(self.client_address[0])
        self.server.connections.append(self.client_address)
        with contextlib.suppress(OSError):  # Probes and killed caches hang up.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Origin(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, name: str, host: Host, port: int, certificate: Path | None = None) -> None:
        with host.entered():
            super().__init__((host.address, port), Handler, bind_and_activate=False)
        self.socket.bind((host.address, port))  # The usual way would look the address up in DNS.
        self.server_activate()
        self.name, self.host, self.endpoint = name, host, f"{host.address}:{port}"
        self.revision = 1
        self.failing_with = 0  # A status to answer everything with.
        self.extra_headers: dict[str, str] = {}
        self.fetches: list[Fetch] = []
        self.sources: set[str] = set()  # Of every connection, even one with no request.
        self.connections: list[tuple[str, int]] = []
        self.stopping = threading.Event()
        self.answering = threading.Event()  # While it is clear, tagged replies are held back.
        self.answering.set()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            context.set_servername_callback(lambda peer, sni, _: setattr(peer, "sni", sni))
            self.socket = context.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def fetches_of(self, prefix: str) -> list[Fetch]:
        return [fetch for fetch in self.fetches if fetch.path.startswith(prefix)]

    def stop(self) -> None:
        self.stopping.set()
        self.shutdown()
        self.server_close()
