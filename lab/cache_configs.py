"""What an operator would write around the files that an agent renders."""

import os
from collections.abc import Iterable
from pathlib import Path


def nginx_conf(folder: Path, http: str) -> str:
    """A whole nginx.conf that keeps all its files in `folder`."""
    kinds = ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
    paths = "".join(f"    {kind}_temp_path {folder}/{kind};\n" for kind in kinds)
    return f"""{"user root;" if os.geteuid() == 0 else ""}
daemon off;
pid {folder}/nginx.pid;
error_log stderr warn;
worker_rlimit_nofile 16384;
events {{ worker_connections 4096; }}
http {{
{paths}    access_log off;
{http}
}}
"""


def cache_http_block(folder: Path, servers: str) -> str:
    return f"""    map_hash_max_size 32768;
    map_hash_bucket_size 128;
    server_names_hash_max_size 32768;
    server_names_hash_bucket_size 128;
    variables_hash_max_size 4096;
    send_timeout 5m;  # The scale stage leaves a download unread for a whole reload.
    proxy_cache_path {folder}/cache keys_zone=uptier:10m;
    include {folder}/agent/nginx/http.conf;
{servers}"""


def own_server_blocks(folder: Path, listen: str, hostnames: Iterable[str], static: bool) -> str:
    """One for each site, as in routing mode. `static` ones do without route.conf."""
    shared = f"""    proxy_cache uptier;
    proxy_cache_key $scheme://$host$request_uri$uptier_generation;
    proxy_cache_lock on;
    proxy_http_version 1.1;
    map $http_upgrade $upgrading {{ "" close; default upgrade; }}
    proxy_set_header Host $host;
    proxy_set_header X-Forwarded-For $remote_addr;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection $upgrading;
    include {folder}/agent/nginx/headers.conf;
"""
    route = (
        "proxy_pass http://router.uptier" if static else f"include {folder}/agent/nginx/route.conf"
    )
    return shared + "".join(
        f"    server {{ listen {listen}; server_name {name}; location / {{ {route}; }} }}\n"
        for name in hostnames
    )


def main_vcl(folder: Path, own: str) -> str:
    return f"""vcl 4.1;
backend default none;
include "{folder}/agent/varnish/uptier.vcl";
{own}
"""


OWN_VCL = """sub vcl_recv { if (req.http.Upgrade) { return (pipe); } }
sub vcl_pipe {
    set bereq.http.Upgrade = req.http.Upgrade;
    set bereq.http.Connection = "upgrade";
}
"""
