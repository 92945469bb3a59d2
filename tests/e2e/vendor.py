"""A stand-in on loopback for the server of a vendor's range files."""

import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def aws_file(version, prefixes=100, region="us-east-1"):
    entries = [
        {"ip_prefix": f"10.{i // 256}.{i % 256}.0/24", "region": region, "service": "AMAZON"}
        for i in range(prefixes)
    ]
    return json.dumps({"syncToken": str(version), "prefixes": entries}, indent=2).encode()


class Vendor(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path)
        if body is None:
            self.send_error(404)
            return
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        status, first = 200, 0
        if self.headers["If-None-Match"] == tag:
            status, first = 304, len(body)
        elif self.headers["If-Range"] == tag:
            status, first = 206, int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.server.statuses.append(status)
        self.send_response(status)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(body) - first)
        if status == 206:
            self.send_header("Content-Range", f"bytes {first}-{len(body) - 1}/{len(body)}")
        self.end_headers()
        part = body[first : first + 500_000]
        self.server.sent += len(part)
        self.wfile.write(part)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def vendor(files, tls=None):
    """It cuts every connection after 500 KB."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Vendor) as server:
        server.files, server.sent, server.statuses = files, 0, []
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
