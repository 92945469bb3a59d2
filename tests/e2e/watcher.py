"""Reads Watch with grpcurl, and keeps what it sends as an edge would."""

import json
import subprocess
from dataclasses import dataclass, field

WHOLE_SITE = 0


class Watcher:
    """An edge's copy of the plan, kept as upstream.proto says."""

    def __init__(self, service, token=None, **request):
        self.process = subprocess.Popen(
            service.grpcurl("Watch", token),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.process.stdin.write(json.dumps({"pop": "SYD"} | request))
        self.process.stdin.close()
        self.entries, self.version = {}, 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def chunk(self):
        lines = []
        while not lines or lines[-1] != "}\n":
            lines.append(self.process.stdout.readline())
            assert lines[-1], self.process.stderr.read()
        return json.loads("".join(lines))

    def update(self):
        chunks = [self.chunk()]
        while not chunks[-1]["complete"]:
            chunks.append(self.chunk())
        if chunks[0]["snapshot"]:
            self.entries = {}
        for chunk in chunks:
            self.entries |= {origin["id"]: origin for origin in chunk["origins"]}
            for removed in chunk["removed_ids"]:
                self.entries.pop(removed, None)
        self.version = int(chunks[-1]["plan_version"])
        return chunks

    def catch_up(self, version):
        while self.version < version:
            self.update()


@dataclass
class Purged:
    """One site's purges. `generation` and `urls` are for a node with no module."""

    generation: int = 0
    urls: dict[str, int] = field(default_factory=dict)
    log_generation: int = 0
    horizon: int = 0
    serial: int = 0
    entries: dict[int, tuple[int, bool, int]] = field(default_factory=dict)

    def purges(self):
        return [self.entries[serial] for serial in sorted(self.entries)]

    def updated(self, site):
        log = site["purge_log"]
        after, horizon = int(log["after"]), int(log["horizon"])
        assert after <= self.serial, "the delta leaves out a purge that was never sent"
        generation = int(site["generation"])
        urls = {path: n for path, n in self.urls.items() if generation < n <= after}
        urls |= {url["path"]: int(url["generation"]) for url in site["purged_urls"]}
        entries = {n: entry for n, entry in self.entries.items() if horizon < n <= after}
        for purge in log["purges"]:
            entries[int(purge["serial"])] = int(purge["key"]), purge["soft"], purge["prefix_bytes"]
        assert int(log["serial"]) == max([generation, *urls.values()]) == max([horizon, *entries])
        return Purged(
            generation, urls, int(log["generation"]), horizon, int(log["serial"]), entries
        )


class SiteWatcher(Watcher):
    """Follows the sites' purge logs."""

    def __init__(self, service):
        super().__init__(service, pop="", sites=True, skip_addresses=True, purge_logs=True)
        self.service, self.sites = service, {}

    def update(self):
        chunks = super().update()
        if chunks[0]["snapshot"]:
            self.sites = {}
        for chunk in chunks:
            for hostname in chunk["removed_hostnames"]:
                self.sites.pop(hostname, None)
            for site in chunk["sites"]:
                held = self.sites.get(site["hostname"], Purged())
                self.sites[site["hostname"]] = held.updated(site)
        return chunks

    def site(self, hostname):
        self.catch_up(self.service.version())
        return self.sites[hostname]


def logs_of(service):
    with SiteWatcher(service) as watcher:
        watcher.update()
        return watcher.sites


def key_of(kind, text):
    """Computes a key as base/purge/purge_key.h does."""
    key = 0xCBF29CE484222325
    for byte in (kind + text).encode():
        key = (key ^ byte) * 0x100000001B3 % 2**64
    return key


def url_purge(url, soft=False):
    return key_of("u", url), soft, 0


def prefix_purge(prefix, soft=False):
    return key_of("p", prefix), soft, len(prefix)


def tag_purge(tag, soft=False):
    return key_of("t", tag), soft, 0
