"""What the suite must know about each cache. A new cache needs a class here, and no cases."""

import re
from pathlib import Path

from lab import cache_configs, trafficserver_config
from lab.hosts import Program, wait_for
from lab.node import CLIENT_PORT, QUICK_COMPILER

RELEASED_BLOCK = (Path(__file__).parent / "released_block.conf").read_text()


class Adapter:
    cache: str  # The agent's setting.
    program: str  # What caches, as the cases' known limits name it.
    has_tls = False  # Whether clients can use HTTP/2 over TLS, on port 443.

    def __init__(self, mode, module):
        self.mode, self.module = mode, module

    def add_node(self, fleet, name, hostnames, **settings):
        return fleet.add(name, self.cache, self.mode, hostnames, module=self.module, **settings)

    def lacks(self, line):
        """Whether the operator's configuration lacks `line`, and uptier cannot stand in for it."""
        return False

    def curl_flags(self, native):
        """With which curl speaks HTTP/2, or if not `native` only offers to."""
        return ["--http2"]

    def start_alone(self, fleet, hostnames):
        """Starts this cache with no uptier, in front of the origin, and returns its host."""
        host, folder = fleet.add_host(), fleet.folder / "alone"
        folder.mkdir()
        command = self.command_alone(fleet, folder, hostnames)
        program = Program(host, folder / "cache.log", *command)
        fleet.cleanup.callback(program.kill)
        program.start()
        wait_for(
            "the single cache", lambda: program.expect_running() or host.listens_on(CLIENT_PORT)
        )
        return host


class Nginx(Adapter):
    cache = program = "nginx"
    has_tls = True

    def __init__(self, mode, block=None, module=False):
        super().__init__(mode, module)
        self.block = block or cache_configs.nginx_snippet("routing")

    def lacks(self, line):
        return self.mode == "routing" and line not in self.block

    def servers(self, fleet, hostnames):
        pem = fleet.authority.issue("default")
        tls = f"listen 443 ssl http2; ssl_certificate {pem}; ssl_certificate_key {pem}"
        return cache_configs.for_each_site(self.block, f"{CLIENT_PORT}; {tls}", hostnames)

    def add_node(self, fleet, name, hostnames, **settings):
        for hostname in hostnames:
            (fleet.authority.folder / f"{hostname}.pem").write_text(
                fleet.authority.issue("default").read_text()
            )
        settings["nginx.listen"] = [str(CLIENT_PORT), "443 ssl http2"]
        settings["nginx.certificates"] = fleet.authority.folder
        node = super().add_node(fleet, name, hostnames, **settings)
        if self.mode == "routing":
            node.write_http(self.servers(fleet, hostnames))
        return node

    def command_alone(self, fleet, folder, hostnames):
        scheme = "https" if fleet.secure else "http"
        text = self.servers(fleet, hostnames)
        text = re.sub(
            r"include \S+/route.conf", f"proxy_pass {scheme}://{fleet.origin.endpoint}", text
        )
        text = re.sub(r"include /var/lib/uptier-agent/.*", "", text)
        for variable, plain in {
            "cache": "uptier",
            "generation": "",
            "upgrade": "$http_upgrade",
            "connection": "$http_connection",
        }.items():
            text = text.replace(f"$uptier_{variable}", plain)
        (folder / "nginx.conf").write_text(cache_configs.nginx_conf(folder, text))
        return ["nginx", "-c", folder / "nginx.conf"]


class Varnish(Adapter):
    program = "varnish"

    def __init__(self, mode, cache="varnish", module=False):
        super().__init__(mode, module)
        self.cache = cache
        # With HTTP/2 on, Varnish itself takes up `Upgrade: h2c`, so one mode runs without it.
        self.options = ["-p", "feature=+http2"] if mode == "routing" else []
        self.options += ["-p", "thread_pool_min=100"]  # Debian's, which the lab lowers.

    def curl_flags(self, native):
        if self.mode != "routing":
            return ["--http2"]
        offer = ["-H", "Upgrade: h2,h2c", "-H", "Connection: Upgrade"]
        return ["--http2-prior-knowledge"] if native else offer

    def add_node(self, fleet, name, hostnames, **settings):
        node = super().add_node(fleet, name, hostnames, **settings)
        node.caches["varnish"].command += self.options
        return node

    def command_alone(self, fleet, folder, hostnames):
        address, port = fleet.plain_origin.endpoint.split(":")
        vcl = cache_configs.DEBIANS_VCL.read_text().replace("127.0.0.1", address)
        websockets = cache_configs.snippet("varnish.md", "WebSockets", "vcl")
        (folder / "main.vcl").write_text(vcl.replace('"8080"', f'"{port}"') + websockets)
        return [
            *["varnishd", "-F", "-j", "none", "-n", folder / "work", "-f", folder / "main.vcl"],
            *["-a", f":{CLIENT_PORT}", "-p", "vsl_space=4m", "-p", f"cc_command={QUICK_COMPILER}"],
            *self.options,
        ]


class TrafficServer(Adapter):
    cache = program = "trafficserver"
    has_tls = True

    def __init__(self, mode):
        super().__init__(mode, module=True)

    def add_clients_tls(self, fleet, root):
        records = root / "etc/records.config"
        records.write_text(re.sub("8080:ipv6", "8080:ipv6 443:ssl", records.read_text()))
        pem = fleet.authority.issue("default")
        trafficserver_config.append(
            root, "ssl_multicert.config", f"dest_ip=* ssl_cert_name={pem}\n"
        )

    def add_node(self, fleet, name, hostnames, **settings):
        node = super().add_node(fleet, name, hostnames, **settings)
        self.add_clients_tls(fleet, node.runroot)
        return node

    def start_alone(self, fleet, hostnames):
        host = super().start_alone(fleet, hostnames)
        wait_for("its storage", lambda: trafficserver_config.has_storage(fleet.folder / "alone"))
        return host

    def command_alone(self, fleet, folder, hostnames):
        rules = trafficserver_config.rules_for(hostnames)
        rules = re.sub(r"//\S+$", f"//{fleet.plain_origin.endpoint}/", rules, flags=re.MULTILINE)
        # The sites have one origin here, so each must keep its name.
        records = "CONFIG proxy.config.url_remap.pristine_host_hdr INT 1\n"
        trafficserver_config.write(folder, {"remap.config": rules, "records.config": records})
        self.add_clients_tls(fleet, folder)
        return trafficserver_config.command(folder)
