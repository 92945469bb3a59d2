"""A node's configuration as an operator would make it: Debian's files, and the manual's snippets.

Only what cannot be shared between nodes on one machine is changed: paths, names and listeners.
"""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

from lab.hosts import expect

DOCS = Path(__file__).parent.parent / "docs"
DEBIANS_NGINX_CONF = Path("/etc/nginx/nginx.conf")
DEBIANS_VCL = Path("/etc/varnish/default.vcl")

NGINX_WORKERS = 2


def debians_vmods() -> Path:
    return next(Path("/usr/lib").glob("*/varnish/vmods"))


def snippet(page: str, heading: str, language: str) -> str:
    """The first block of code in `language` after a heading of the manual."""
    section = (DOCS / page).read_text().split(f"# {heading}\n", 1)[1]
    return section.split(f"```{language}\n", 1)[1].split("```", 1)[0]


def replaced(text: str, pattern: str, replacement: str) -> str:
    changed, count = re.subn(pattern, replacement, text)
    expect(count, f"nothing matches {pattern} in:\n{text}")
    return changed


def in_folder(text: str, folder: Path) -> str:
    text = text.replace("/var/lib/uptier-agent", f"{folder}/agent")
    return re.sub(r"/var/lib/nginx/\w+", f"{folder}/cache", text)


def nginx_conf(folder: Path, http: str) -> str:
    """Debian's nginx.conf, with its files in `folder`, and `http` in the place of conf.d."""
    kinds = ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};\n" for kind in kinds)
    text = DEBIANS_NGINX_CONF.read_text()
    for pattern, replacement in {
        r"worker_processes .*;": f"worker_processes {NGINX_WORKERS};",
        r"pid /run/nginx.pid;": f"pid {folder}/nginx.pid;\ndaemon off;",
        r"error_log .*;": "error_log stderr warn;\nworker_rlimit_nofile 16384;",
        r"worker_connections .*;": "worker_connections 4096;",  # As the manual advises.
        r"/var/log/nginx/access.log": f"{folder}/access",
        r"/etc/nginx/modules-enabled": f"{folder}/modules-enabled",
        r"sites-enabled/\*": "sites-available/default",
    }.items():
        text = replaced(text, pattern, replacement)
    before, after = text.split("include /etc/nginx/conf.d/*.conf;")
    return before + paths + in_folder(http, folder) + after


def nginx_snippet(mode: str) -> str:
    """What the manual has inside the http block."""
    heading = "Whole sites" if mode == "sites" else "Routing alone"
    return textwrap.dedent(snippet("nginx.md", heading, "nginx").strip()[len("http {") : -1])


def for_many_sites() -> str:
    # The scale stage leaves a download unread for a whole reload.
    return snippet("nginx.md", "Many sites", "nginx") + "send_timeout 5m;\n"


def for_each_site(text: str, listen: str, hostnames: Iterable[str], static: bool = False) -> str:
    """Repeats the server block of `text`. A `static` one does without route.conf."""
    shared, start, block = text.partition("server {")
    block = replaced(start + block, "listen 80;", f"listen {listen};")
    if static:
        block = replaced(block, r"include \S+/route.conf;", "proxy_pass http://router.uptier;")
    return shared + "".join(block.replace("www.shop.example", name) for name in hostnames)


def main_vcl(folder: Path, mode: str, own: str) -> str:
    """Debian's default.vcl, with the include before its subroutines, and `own` after them."""
    manual = snippet("varnish.md", "Varnish", "vcl")
    include = in_folder(manual[manual.index("include ") :], folder)
    stock = replaced(DEBIANS_VCL.read_text(), "sub vcl_recv", include + "sub vcl_recv")
    return stock + (snippet("varnish.md", "WebSockets", "vcl") if mode == "routing" else "") + own
