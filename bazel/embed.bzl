"""Builds files into the binary."""

def cc_embed(name, srcs, hdr, function, visibility = None):
    """Defines `function`, which `hdr` declares, to list `srcs` by their paths within the package."""
    native.genrule(
        name = name + "_source",
        srcs = srcs,
        outs = [name + ".cc"],
        cmd = "$(location //bazel:embed.sh) {package} {hdr} {function} $(SRCS) >$@".format(
            package = native.package_name(),
            hdr = hdr,
            function = function,
        ),
        tools = ["//bazel:embed.sh"],
    )
    native.cc_library(
        name = name,
        srcs = [name + ".cc"],
        hdrs = [hdr],
        deps = ["//base"],
        visibility = visibility,
    )
