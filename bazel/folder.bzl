"""Targets that are made of a folder's C++ files.

Most of a compiler's time goes on the libraries' headers, so a folder's sources are joined and
compiled as one *unit*. The price is that two files of a folder must not share a private name. A
folder whose unit would be slow to rebuild asks for several. A hash of a file's name picks its
unit, so adding a file recompiles that unit and no other.

`--define=units=off` compiles each file alone, which shows any include that a file lacks.
"""

load(":layers.bzl", "users_of")

# The #line keeps each file's own name in diagnostics and debuggers.
_JOIN = """for file in $(SRCS); do printf '#line 1 "%s"\\n' $$file && cat $$file; done >$@"""

# GCC takes code after a #line for a header, in which private types would be a mistake.
_UNIT_COPTS = ["-Wno-subobject-linkage", "-Wno-unknown-warning-option"]

def joined(name, sources, units = 1):
    """Returns what to compile in place of `sources`.

    The sources are copied into the units, not included by them. An included file would be an input
    of every target downstream, and an edit would then evict all of those from the disk cache.

    Args:
      name: A prefix for the units' names.
      sources: The .cc files.
      units: How many units to share them among.

    Returns:
      A value for `srcs`.
    """
    compiled = []
    for index in range(units):
        members = [source for source in sources if hash(source) % units == index]
        if len(members) < 2:
            compiled += members
            continue
        unit = "%s_unit%d.cc" % (name, index)
        native.genrule(name = unit + "_source", srcs = members, outs = [unit], cmd = _JOIN)
        compiled.append(unit)
    return select({"//bazel:units_off": sources, "//conditions:default": compiled})

def folder_library(name, deps, units = 1, exclude = [], visibility = None, **rest):
    """A library of the folder's files, visible to the folders that bazel/layers.bzl allows."""
    native.cc_library(
        name = name,
        srcs = joined(name, native.glob(["*.cc"], exclude = exclude), units),
        hdrs = native.glob(["*.h"], exclude = exclude),
        copts = _UNIT_COPTS + rest.pop("copts", []),
        deps = deps,
        visibility = visibility or users_of(native.package_name()),
        **rest
    )

def folder_binary(name, deps, units = 1, **rest):
    """A program of the folder's files."""
    native.cc_binary(
        name = name,
        srcs = joined(name, native.glob(["*.cc"]), units) + native.glob(["*.h"]),
        copts = _UNIT_COPTS,
        deps = deps,
        **rest
    )

def folder_test(name, deps, units = 1, exclude = [], data = [], on_postgresql = False):
    """A GoogleTest program of the folder's files, unoptimised since that compiles far sooner.

    Args:
      name: The test's name.
      deps: The libraries that it uses, beside GoogleTest.
      units: How many units to compile it in.
      exclude: Files that have a target of their own.
      data: Files that it reads.
      on_postgresql: Whether to run it a second time, with its state in PostgreSQL.
    """
    native.cc_test(
        name = name,
        size = "medium",
        srcs = joined(name, native.glob(["*.cc"], exclude = exclude), units) + native.glob(["*.h"]),
        copts = _UNIT_COPTS + ["-O0"],
        data = data,
        deps = deps + ["@system//:gtest"],
    )
    if on_postgresql:
        native.sh_test(
            name = name + "_on_postgresql",
            size = "medium",
            srcs = ["//tests:with_postgres.py"],
            args = ["$(location %s)" % name],
            data = [name, "//lab", "//tests/e2e:postgres.py"],
            # A sandbox forbids PostgreSQL's change of user.
            tags = ["no-sandbox"],
        )
