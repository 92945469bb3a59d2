"""Offers the distribution's libraries as `@system//:NAME`, with flags from pkg-config."""

_PKG_CONFIG_MODULES = {
    "absl": [
        "absl_btree",
        "absl_cleanup",
        "absl_flat_hash_map",
        "absl_flat_hash_set",
        "absl_inlined_vector",
        "absl_int128",
        "absl_statusor",
        "absl_str_format",
        "absl_strings",
        "absl_synchronization",
        "absl_time",
    ],
    "benchmark": ["benchmark"],
    "cares": ["libcares"],
    "cli11": ["CLI11"],
    "crypto": ["libcrypto"],
    "curl": ["libcurl"],
    "grpc": ["grpc++"],
    "gtest": ["gmock_main", "gmock", "gtest"],
    "jemalloc": ["jemalloc"],
    "ldns": ["ldns"],
    "microhttpd": ["libmicrohttpd"],
    "mnl": ["libmnl"],
    "postgres": ["libpq"],
    "prometheus": ["prometheus-cpp-core"],
    "protobuf": ["protobuf"],
    "rapidjson": ["RapidJSON"],
    "spdlog": ["spdlog"],
    "sqlite": ["sqlite3"],
    "ssl": ["libssl"],
    "systemd": ["libsystemd"],
    "toml": ["tomlplusplus"],
    "yaml": ["yaml-cpp"],
    "zlib": ["zlib"],
}

# The reflection service has no pkg-config file, and nothing refers to it but a static initialiser.
_EXTRA_LINKOPTS = {
    "grpc": ["-Wl,--push-state,--no-as-needed", "-lgrpc++_reflection", "-Wl,--pop-state"],
}

_LIBRARY = """
cc_library(
    name = "{name}",
    defines = {defines},
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
)
"""

def _pkg_config(ctx, option, modules):
    result = ctx.execute(["pkg-config", option] + modules)
    if result.return_code != 0:
        fail("a library is missing; scripts/run installs it:\n" + result.stderr)
    return [flag for flag in result.stdout.strip().split(" ") if flag]

def _system_libraries_impl(ctx):
    libraries = []
    for name, modules in _PKG_CONFIG_MODULES.items():
        cflags = _pkg_config(ctx, "--cflags", modules)
        libraries.append(_LIBRARY.format(
            name = name,
            defines = [flag[len("-D"):] for flag in cflags if flag.startswith("-D")],
            linkopts = _EXTRA_LINKOPTS.get(name, []) + _pkg_config(ctx, "--libs", modules),
        ))
    ctx.file("BUILD.bazel", "".join(libraries))

system_libraries = repository_rule(implementation = _system_libraries_impl, local = True)
