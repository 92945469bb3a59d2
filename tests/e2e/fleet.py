"""The lab's real caches and agents, in namespaces with no delay between them."""

import contextlib
import tempfile
from pathlib import Path

import pytest

from binary import UPTIER
from lab import network
from lab.load import fresh_prefix
from lab.local_cdn import LocalCdn
from lab.node import NodeSpec

SHOP = "shop.example"
PLAIN_TIERS = {f"tiers.{name}": "" for name in ("certificate", "private_key", "ca_file")}


class Fleet(LocalCdn):
    def __init__(self, folder, cleanup, **settings):
        super().__init__(UPTIER, folder, cleanup, settings)
        self.origin = self.add_origin("origin")

    def add(self, name, cache="nginx", mode="sites", hostnames=(SHOP,), **settings):
        """`settings` are the agent's, and NodeSpec's `uptier` and `module`."""
        own = {key: settings.pop(key) for key in ("uptier", "module") if key in settings}
        settings = {"probes.enabled": False} | settings
        spec = NodeSpec(name, self.add_host(), cache, mode, settings, **own)
        return self.add_node(spec, list(hostnames))

    def serve(self, hostname, *rest):
        """Registers an origin, with Singapore and then Hong Kong as its upper tiers."""
        self.register(hostname, *rest or [self.origin.endpoint])
        self.cli("pin", hostname, "SIN", "HKG")

    def fetch_through(self, node, path=None, hostname=SHOP, origin=None, **request):
        """Gives the one request that reached the origin."""
        path = path or fresh_prefix()
        reply = node.get(hostname, path, **request)
        assert reply.status == 200, reply
        (fetch,) = (origin or self.origin).fetches_of(path)
        return fetch

    def sender(self, fetch):
        return next(n.name for n in self.nodes.values() if n.host.address == fetch.source)

    def fetcher(self, node, *args, **options):
        """The name of the node that went to the origin."""
        return self.sender(self.fetch_through(node, *args, **options))


@contextlib.contextmanager
def new_fleet(**settings):
    if reason := network.unavailable():
        pytest.skip(f"no network namespaces: {reason}")
    # A short path, since Varnish keeps sockets there.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, contextlib.ExitStack() as cleanup:
        try:
            yield Fleet(Path(folder), cleanup, **settings)
        finally:
            for log in sorted(Path(folder).glob("*/*.log")):
                print(f"== {log.parent.name}/{log.name}", log.read_text()[-600:], sep="\n")
