"""Generates C++ from .proto files with the distribution's protoc."""

load(":folder.bzl", "joined")

def _package_path():
    repository = native.repository_name().lstrip("@")
    return ("external/%s/" % repository if repository else "") + native.package_name()

def _generate(name, srcs, imports, suffix, options):
    stems = [src[:-len(".proto")] for src in srcs]
    native.genrule(
        name = name + "_sources",
        srcs = srcs + imports,
        outs = [stem + suffix + extension for stem in stems for extension in [".h", ".cc"]],
        cmd = "protoc --proto_path={root} {options} {files}".format(
            root = _package_path(),
            options = options,
            files = " ".join(["$(location %s)" % src for src in srcs]),
        ),
    )
    return [stem + suffix for stem in stems]

def _compile(name, stems, srcs, deps, visibility):
    native.cc_library(
        name = name,
        srcs = srcs,
        hdrs = [stem + ".h" for stem in stems],
        # Generated code is slow to optimise fully, and its warnings are not ours to fix.
        copts = ["-O1", "-w"],
        includes = ["."],
        deps = deps,
        visibility = visibility,
    )

def cc_proto(name, srcs, imports = [], deps = [], visibility = None):
    """The messages of `srcs`, whose import paths start at the calling package."""
    stems = _generate(name, srcs, imports, ".pb", "--cpp_out=$(RULEDIR)")

    # The generated files share private names, so they cannot be joined.
    sources = [stem + ".cc" for stem in stems]
    _compile(name, stems, sources, deps + ["@system//:protobuf"], visibility)

def cc_grpc(name, srcs, imports = [], deps = [], visibility = None):
    """A library of gRPC services.

    Args:
      name: The library's name.
      srcs: The .proto files that declare the services.
      imports: Other .proto files that those import.
      deps: The libraries of their messages.
      visibility: The library's visibility.
    """
    plugin = "--plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin)"
    stems = _generate(name, srcs, imports, ".grpc.pb", plugin + " --grpc_out=$(RULEDIR)")
    sources = joined(name, [stem + ".cc" for stem in stems])
    _compile(name, stems, sources, deps + ["@system//:grpc"], visibility)
