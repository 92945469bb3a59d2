"""Starts `uptier serve` on loopback, and talks to it as its clients do."""

import http.client
import json
import os
import re
import signal
import ssl
import subprocess
import tempfile
from itertools import takewhile
from pathlib import Path
from subprocess import PIPE

from binary import UPTIER, run
from lab import hosts
from tools import GRPCURL

ADMIN_TOKEN = "a-token-for-tests-only"
ANY_PORTS = ["--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"]
SERVICES = {
    "ReportTraffic GetTraffic": "uptier.v1.TrafficService",
    "GetUpstream BatchGetUpstream Explain Watch": "uptier.v1.UpstreamService",
    "ReportProbes": "uptier.v1.ProbeService",
    "SetHint GetHint DeleteHint ListHints BatchSetHints BatchDeleteHints ListOrigins ListRegions "
    "GetSwitch SetSwitch": "uptier.v1.HintService",
    "GetOrigin": "uptier.v1.OriginService",
    "ReportNode": "uptier.v1.FleetService",
    "Check": "grpc.health.v1.Health",
}


class RpcError(Exception):
    pass


def wait_for(condition):
    return hosts.wait_for("a condition", condition)


def leader_of(replicas):
    return wait_for(lambda: [replica for replica in replicas if replica.leads()])[0]


def wait_until_in_step(replicas):
    """Waits until each replica has every write that any of them has acknowledged."""
    newest = max(replica.version() for replica in replicas)
    wait_for(lambda: all(replica.version() >= newest for replica in replicas))


def hints_path(zone, rest=""):
    return f"/client/v4/zones/{zone}/origin/cloud_regions{rest and '/'}{rest}"


def mapping(ip, region="us-east-1", vendor="aws"):
    return {"origin_ip": ip, "vendor": vendor, "region": region}


class Service:
    postgres = None

    def __init__(self, state, *args, token=ADMIN_TOKEN, ca=None, listen=ANY_PORTS, uptier=UPTIER):
        self.state, self.token, self.ca = state, token, ca
        self.binary = uptier
        self.client = uptier  # The binary that runs commands against this service.
        if self.postgres and not any(Path(state, f).exists() for f in ("state.db", "database-url")):
            args += ("--database", self.postgres.new_database())
        self.log_file = tempfile.NamedTemporaryFile("a")  # noqa: SIM115
        self.process = subprocess.Popen(
            [uptier, "serve", "--state", state, *listen, *args],
            stdout=subprocess.PIPE,
            stderr=self.log_file,
            text=True,
            env=os.environ | {"UPTIER_ADMIN_TOKEN": token},
        )
        ready = re.fullmatch(r"ready grpc=(\S+) http=(\S+)\n", self.process.stdout.readline())
        assert ready, self.log_text()
        self.grpc, self.http = ready.groups()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(timeout=30) == 0, self.log_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def pause(self):
        hosts.pause(self.process.pid)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def log_text(self):
        with open(self.log_file.name) as log:
            return log.read()

    def events(self, name):
        return hosts.events_in(Path(self.log_file.name), name)

    def reload(self, outcome="reload.done"):
        seen = len(self.events(outcome))
        self.process.send_signal(signal.SIGHUP)
        return wait_for(lambda: self.events(outcome)[seen:])[0]

    def new_token(self, *role):
        created = run("token", "create", "--state", self.state, *role, uptier=self.binary)
        return created.stdout.strip()

    def cli(self, *args, token=None, **options):
        env = {"UPTIER_TOKEN": token or self.token, "UPTIER_SERVER": self.grpc}
        trust = ["--ca-file", self.ca] if self.ca else []
        return run(*args, *trust, env=env, uptier=self.client, **options)

    def connect(self):
        if not self.ca:
            return http.client.HTTPConnection(self.http, timeout=30)
        context = ssl.create_default_context(cafile=self.ca)
        return http.client.HTTPSConnection(self.http, timeout=30, context=context)

    def request(self, method, path, body=None, token=None):
        """Gives the status and the body, parsed if it is JSON."""
        token = self.token if token is None else token
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body)
        connection = self.connect()
        try:
            connection.request(method, path, body, {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text

    def ok(self, *request, **options):
        status, body = self.request(*request, **options)
        assert status == 200, body
        return body

    def tiers(self, ip, zone=""):
        origin = self.ok("GET", f"/v1/upstream?ip={ip}&zone={zone}")
        return " ".join([origin["basis"], origin["primary"], origin["fallback"]]).strip()

    def version(self):
        return int(self.ok("GET", "/v1/status")["plan_version"])

    def leads(self):
        return self.process.poll() is None and "\nuptier_leader 1" in self.ok("GET", "/metrics")

    def grpcurl(self, method, token=None, flags=()):
        """The command, which reads its requests from standard input."""
        names = (name for methods, name in SERVICES.items() if method in methods.split())
        token = self.token if token is None else token
        return [
            *[GRPCURL, *(["-cacert", self.ca] if self.ca else ["-plaintext"]), *flags],
            *["-emit-defaults", "-H", f"authorization: Bearer {token}", "-d", "@", self.grpc],
            f"{next(names, 'uptier.v1.AdminService')}/{method}",
        ]

    def snapshot(self, **request):
        """The first chunk of a watch."""
        with subprocess.Popen(self.grpcurl("Watch"), stdin=PIPE, stdout=PIPE, text=True) as watch:
            watch.stdin.write(json.dumps(request))
            watch.stdin.close()
            text = "".join(takewhile(lambda line: line != "}\n", watch.stdout))
            watch.kill()
        return json.loads(text + "}")

    def rpc(self, method, *stream, token=None, flags=(), **fields):
        result = subprocess.run(
            self.grpcurl(method, token, flags),
            input="".join(map(json.dumps, stream or [fields])),
            capture_output=True,
            text=True,
            timeout=30,
            check=False,
        )
        if result.returncode != 0:
            raise RpcError(result.stderr)
        return json.loads(result.stdout)
