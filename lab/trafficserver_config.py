"""Debian's configuration of Traffic Server in a folder of its own, with the manual's lines."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from lab.cache_configs import in_folder, replaced, snippet

DEBIANS_FOLDER = Path("/etc/trafficserver")
USER = "trafficserver"

# What every instance shares with the installed one. The rest is in its own folder.
SHARED_PATHS = {"prefix": "/usr", "exec_prefix": "/usr", "bindir": "/usr/bin"}
OWN_PATHS = {"sysconfdir": "etc", "libexecdir": "modules"}
OWN_PATHS |= dict.fromkeys(["localstatedir", "runtimedir", "logdir", "cachedir", "datadir"], "var")


def manuals_line(file: str) -> str:
    return snippet("trafficserver.md", file, "text")


def rules_for(hostnames: Iterable[str]) -> str:
    """The manual's rules of routing mode, for each hostname."""
    rules = snippet("trafficserver.md", "Routing mode", "text")
    return "".join(rules.replace("www.shop.example", name) for name in hostnames)


def lines_for_uptier(node_folder: Path, tier_tls: bool) -> dict[str, str]:
    ports = manuals_line("records.config")
    return {
        "plugin.config": in_folder(manuals_line("plugin.config"), node_folder),
        "remap.config": manuals_line("remap.config"),
        "records.config": ports if tier_tls else replaced(ports, ":ssl", ""),
    }


def write(root: Path, lines: dict[str, str]) -> None:
    """Copies Debian's files, and appends `lines` to those that it names."""
    shutil.copytree(DEBIANS_FOLDER, root / "etc", dirs_exist_ok=True)
    for name in ("modules", "var"):
        (root / name).mkdir(exist_ok=True)
    shutil.chown(root / "var", USER, USER)
    paths = SHARED_PATHS | {key: f"{root}/{name}" for key, name in OWN_PATHS.items()}
    (root / "runroot.yaml").write_text("".join(f"{k}: {v}\n" for k, v in paths.items()))
    storage = root / "etc/storage.config"
    storage.write_text(replaced(storage.read_text(), "/var/cache/trafficserver", f"{root}/var"))
    for name, text in lines.items():
        append(root, name, text)


def append(root: Path, name: str, text: str) -> None:
    with (root / "etc" / name).open("a") as file:
        file.write(text)


def command(root: Path) -> list[str]:
    """It looks up its own name as it starts, which with no DNS server would take 5 s."""
    return ["env", "RES_OPTIONS=attempts:0", "traffic_server", f"--run-root={root}"]


def has_storage(root: Path) -> bool:
    """Traffic Server answers before it can store anything. Its log says when it can."""
    log = root / "var/diags.log"
    return log.exists() and "cache enabled" in log.read_text()
