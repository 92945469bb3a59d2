"""Which folder may use which. Every library's visibility is computed from this table."""

# A folder may use those listed for it, and all that they may use. Each is listed before its users.
# buildifier: disable=unsorted-dict-items
_MAY_USE = {
    "base": [],
    "base/format": ["base"],
    "base/os": ["base/format"],
    "base/net": ["base"],
    "base/purge": [],
    "ipranges": ["base"],
    "ipranges/feeds": ["ipranges", "base/format"],
    "ipranges/fetch": ["ipranges/feeds", "base/os", "base/net"],
    "model": ["ipranges", "base/purge"],
    "probes": ["model"],
    "probes/formats": ["probes", "base/format"],
    "probes/prober": ["probes", "base/os", "base/net"],

    # The engine is pure because nothing that it may use does I/O or reads a clock.
    "engine": ["base"],
    "engine/anycast": ["engine", "probes"],
    "engine/latency": ["engine/anycast"],
    "engine/plan": ["engine/latency"],
    "engine/stability": ["engine/plan"],
    "engine/health": ["engine/plan"],
    "engine/probing": ["engine/plan"],
    "engine/explain": ["engine/plan"],
    "report": ["engine/health", "engine/explain", "base/format"],

    # The edge shares proto/convert/model with the service, and so never links the engine.
    "proto": [],
    "proto/convert/model": ["proto", "model"],
    "proto/convert": ["proto/convert/model", "report"],
    "edge": ["proto/convert/model", "base/os"],
    "edge/render": ["edge"],

    # What runs inside a cache may use next to nothing.
    "edge/table": ["base/purge"],
    "edge/nginx/module": ["edge/table"],
    "edge/varnish/vmod": ["edge/table"],
    "edge/trafficserver": ["edge/table"],
    "edge/nginx": ["edge/render", "edge/nginx/module"],
    "edge/varnish": ["edge/render", "edge/varnish/vmod"],
    "edge/agent": ["edge/nginx", "edge/varnish", "edge/trafficserver", "probes/prober"],
    "store/trafficserver": ["model", "base/os", "edge/trafficserver"],
    "doctor": ["edge/agent", "proto/convert", "store/trafficserver"],
    "store/files": ["engine/stability", "ipranges/feeds", "probes/formats", "base/os", "base/net"],
    "store/sql": ["base/os"],
    "store/codec": ["engine/plan", "proto/convert/model"],
    "store": ["store/sql", "store/codec"],
    "service/config": ["store", "store/files", "ipranges/fetch", "engine/health"],
    "service/telemetry": ["store"],
    "service/planning": ["service/config", "service/telemetry", "proto/convert"],
    "service/origins": ["service/planning"],
    "service/failover": ["service/origins"],
    "service/agents": ["service/failover", "engine/probing"],
    "service/replication": ["service/agents"],
    "service/feeds": ["service/replication"],
    "service/backup": ["service/planning"],
    "service/traffic": ["service/planning"],
    "service/manifest": ["service/config"],
    "service/api": ["service/feeds", "service/traffic", "service/manifest"],
    "service/app": ["service/api", "service/backup"],
    "web": ["base"],
    "service/http": ["service/api", "web"],
    "service/rpc": ["service/api"],
    "service": ["service/app", "service/http", "service/rpc"],
}

# These trees may use anything.
_TOP = ["bench", "cli", "examples", "tests"]

def users_of(folder):
    """Returns the visibility of a library in `folder`: the packages that may depend on it.

    Args:
      folder: The library's package, such as "engine/plan".

    Returns:
      A list of labels.
    """
    if folder not in _MAY_USE and folder.split("/")[0] not in _TOP:
        fail("add %s to the table in bazel/layers.bzl" % folder)
    users = [folder]
    for user, used in _MAY_USE.items():
        if any([one in users for one in used]):
            users.append(user)
    return ["//%s:__pkg__" % user for user in users] + ["//%s:__subpackages__" % top for top in _TOP]
