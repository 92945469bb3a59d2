"""Offers nginx's headers as `@nginx//:headers`.

They are those of Debian's nginx-dev, or of the source tree that `--repo_env=NGINX_SOURCE` names.
"""

_BUILD = """
genrule(
    name = "configured",
    srcs = ["configure"] + glob(["auto/**", "src/**/*.h"]),
    outs = ["objs/ngx_auto_config.h", "objs/ngx_auto_headers.h"],
    cmd = "$(location configure_nginx.sh) $$(dirname $(location configure)) $(RULEDIR)/objs",
    tools = ["configure_nginx.sh"],
)

cc_library(
    name = "headers",
    hdrs = [":configured"] + glob(["src/**/*.h"]),
    includes = ["objs", "src/core", "src/event", "src/event/modules", "src/event/quic", "src/http",
                "src/http/modules", "src/http/v2", "src/http/v3", "src/os/unix"],
    visibility = ["//visibility:public"],
)
"""

def _nginx_headers_impl(ctx):
    source = ctx.os.environ.get("NGINX_SOURCE", "/usr/share/nginx/src")
    if not ctx.path(source + "/configure").exists:
        fail("%s is not nginx's source; scripts/run installs Debian's" % source)
    for name in ["auto", "configure", "src"]:
        ctx.symlink(source + "/" + name, name)
    ctx.symlink(ctx.attr._script, "configure_nginx.sh")
    ctx.file("BUILD.bazel", _BUILD)

nginx_headers = repository_rule(
    implementation = _nginx_headers_impl,
    attrs = {"_script": attr.label(default = "//bazel:configure_nginx.sh")},
    environ = ["NGINX_SOURCE"],
    local = True,
)
