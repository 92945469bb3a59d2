"""A service with real agents as its witnesses, and stand-ins for what they check, on loopback."""

import contextlib
import random
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from binary import UPTIER
from lab.hosts import events_in
from lab.settings import to_toml
from service import Service, wait_for

SITE = "www.shop.example"
POPS = "pop,lat,lon,asn\nFRA,50,9,64501\nIAD,39,-77,64502\nORD,42,-88,64503\nSIN,1,104,64504\n"
QUICK = {"failover.interval": "1s", "failover.hold": "1s", "fetch.enabled": False}


class Server:
    """Answers everything with `status`, and keeps each POST. It can be stopped and started."""

    def __init__(self):
        self.address = f"127.66.{random.randrange(256)}.{random.randrange(1, 255)}"
        self.port, self.status, self.posts, self.running = 0, 200, [], None
        self.start()
        self.endpoint = f"{self.address}:{self.port}"

    def start(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(owner.status)
                self.end_headers()

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                owner.posts.append((self.headers, body))
                self.do_GET()

            def log_message(self, *_):
                pass

        class Quiet(ThreadingHTTPServer):
            request_queue_size = 64

            def server_bind(self):  # The usual way would look the address up in DNS.
                self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                self.socket.bind(self.server_address)

        self.running = Quiet((self.address, self.port), Handler)
        self.port = self.running.socket.getsockname()[1]
        threading.Thread(target=self.running.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        if self.running:
            self.running.shutdown()
            self.running.server_close()
        self.running = None


class Agent:
    def __init__(self, folder, settings):
        folder.mkdir()
        self.config, self.log = folder / "agent.toml", folder / "log"
        self.config.write_text(to_toml({"state": "state", "cache": "none"} | settings))
        with self.log.open("w") as log:
            self.process = subprocess.Popen([UPTIER, "agent", "--config", self.config], stderr=log)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(timeout=30) == 0

    def events(self, name):
        return events_in(self.log, name)


class Witnessed(contextlib.ExitStack):
    def __init__(self, folder, pops=POPS, **settings):
        super().__init__()
        folder.mkdir(exist_ok=True)
        self.folder, self.gates = folder, {}
        (folder / "pops.csv").write_text(pops)
        self.settings = {"files.pops": "pops.csv", "origins.allow": ["127.66.0.0/16"]} | QUICK
        self.write_config(settings)
        self.service = self.start_service()
        self.callback(self.stop_service)

    def write_config(self, settings):
        self.settings |= settings
        (self.folder / "uptier.toml").write_text(to_toml(self.settings))

    def start_service(self, **options):
        return Service(self.folder / "state", "--config", self.folder / "uptier.toml", **options)

    def stop_service(self):
        self.service.__exit__()

    def restart_service(self):
        self.service.kill()
        ports = ["--grpc", self.service.grpc, "--http", self.service.http]
        self.service = self.start_service(listen=ports)

    def configure(self, settings):
        self.write_config(settings)
        self.service.reload()

    def server(self):
        server = Server()
        self.callback(server.stop)
        return server

    def credentials(self, role, name):
        file = self.folder / f"{name}.token"
        file.write_text(self.service.new_token(role, name))
        return {"address": self.service.grpc, "token_file": file}

    def agent(self, name, role, **settings):
        agent = Agent(self.folder / name, {"service": self.credentials(role, name)} | settings)
        self.callback(agent.stop)
        return agent

    def enrol(self, pop):
        self.gates[pop] = self.server()
        self.service.cli("node", "add", pop, self.gates[pop].endpoint, "--name", pop)

    def start_fleet(self, *pops):
        for pop in pops:
            self.enrol(pop)
        for pop in pops:
            self.agent(pop, "--pop", pop=pop, node=pop, probes={"enabled": False})
        wait_for(lambda: self.reports().keys() >= {pop.lower() for pop in pops})
        wait_for(lambda: self.witnesses().count("active") >= len(pops))
        wait_for(lambda: "attendance" in self.service.cli("history", "versions").stdout)

    def reports(self):
        """The nodes whose agents have reported, by name."""
        nodes = self.service.ok("GET", "/v1/nodes")["nodes"]
        return {node["node"]: node for node in nodes if "reported" in node}

    def health(self):
        return self.service.ok("GET", "/v1/health")

    def witnesses(self):
        return [witness["state"] for witness in self.health()["witnesses"]]

    def events(self, kind):
        events = self.service.ok("GET", "/v1/events?all=true")["events"]
        return [event for event in events if event["kind"] == kind]

    def site(self):
        return self.service.ok("GET", f"/v1/zones/shop/origins/{SITE}")["result"]

    def register(self, *rest):
        return self.service.cli("origin", "set", SITE, *rest, "--zone", "shop")
