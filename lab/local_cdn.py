"""A CDN whose hosts are namespaces with no delay between them."""

import contextlib
from pathlib import Path

from lab.cdn import Cdn
from lab.hosts import Host
from lab.network import Network
from lab.origin import Origin
from lab.settings import Settings


class LocalCdn(Cdn):
    def __init__(
        self, uptier: Path, folder: Path, cleanup: contextlib.ExitStack, settings: Settings
    ) -> None:
        self.network = Network(folder, cleanup)
        self.router = self.network.add_host("router", "198.18.0.1")
        self.hosts = 1
        super().__init__(uptier, folder, self.add_host(), cleanup, settings)

    def add_host(self) -> Host:
        self.hosts += 1
        return self.network.attach(f"host{self.hosts}", f"198.18.0.{self.hosts}", self.router)

    def add_origin(self, name: str, certificate: Path | None = None) -> Origin:
        origin = Origin(name, self.add_host(), 443 if certificate else 80, certificate)
        self.cleanup.callback(origin.stop)
        return origin
