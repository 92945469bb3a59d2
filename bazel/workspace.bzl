"""What a workspace must declare to build uptier, or to depend on it."""

load(":nginx_headers.bzl", "nginx_headers")
load(":system_libraries.bzl", "system_libraries")

# buildifier: disable=unnamed-macro
def uptier_dependencies(checkout):
    """Declares the repositories that uptier needs, but for those that the workspace already has.

    Args:
      checkout: The path of uptier's own folder.
    """

    # Every C++ dependency is a Debian package, so Bazel downloads nothing.
    system_libraries(name = "system")
    if not native.existing_rule("nginx"):
        nginx_headers(name = "nginx")

    # Bazel's built-in rules refer to these five, and would otherwise fetch them.
    for name, path in {
        "bazel_skylib": "/usr/share/bazel/tools/skylib",
        "remote_coverage_tools": checkout + "/bazel/stubs/remote_coverage_tools",
        "rules_cc": checkout + "/bazel/stubs/rules_cc",
        "rules_java": "/usr/share/bazel/rules/java",
        "rules_python": checkout + "/bazel/stubs/rules_python",
    }.items():
        if not native.existing_rule(name):
            native.local_repository(name = name, path = path)
