"""A Debian machine of a test's own: this one's files under an overlay, in a network namespace."""

import subprocess
from pathlib import Path

from lab.hosts import wait_for

# There is no systemd in the namespaces. This runs a unit's own command as its own user, with the
# unit's read-only folders.
SYSTEMCTL = r"""#!/bin/bash
unit=/lib/systemd/system/${!#}.service
# The fleet's doctor waits for checks, so they come three times as often.
settings='[fetch]\nenabled = false\n[failover]\ninterval = "5s"\n'
case "$*" in
"enable --now "*)
  [ "$3" != uptier ] || printf "$settings" >>/etc/uptier/uptier.toml
  user=$(sed -n 's/^User=//p' "$unit") command=$(sed -n 's/^ExecStart=//p' "$unit")
  unshare --mount sh -ec "for f in /etc /usr; do mount --bind -o ro \$f \$f; done
    exec runuser -u ${user:-root} -- $command" &>"/run/$3.log" </dev/null &
  until grep -Eq '"event":"(started|listening)"' "/run/$3.log"; do
    kill -0 $! || exec cat "/run/$3.log" /failed >&2
    sleep 0.1
  done ;;
"reload-or-restart nginx") nginx -s reload ;;
"restart trafficserver")
  for id in $(cat /run/trafficserver/{manager,server}.lock 2>/dev/null); do
    while kill "$id" 2>/dev/null; do sleep 0.1; done
  done
  install -d -o trafficserver -g trafficserver /run/trafficserver
  $(sed -n 's/^ExecStart=//; s/ [$].*//p' "$unit") &>/run/trafficserver.log </dev/null & ;;
"reload uptier") pkill -HUP -x uptier ;;
*) exit 1 ;;
esac
"""

# The process ids are the machine's own too, so that everything on it ends with its first process.
BOOT = """for folder in /etc /usr /var /home; do
  mkdir -p "$1/upper$folder" "$1/work$folder"
  mount -t overlay -o "lowerdir=$folder,upperdir=$1/upper$folder,workdir=$1/work$folder" - $folder
done
mount -t tmpfs - /run
install -m 755 "$1/systemctl" /usr/local/bin
printf '#!/bin/sh\\nexec env SUDO_USER=operator1 "$@"\\n' >/usr/local/bin/sudo
chmod 755 /usr/local/bin/sudo
useradd --create-home operator1
touch "$1/booted"
while sleep 1; do :; done"""


class Machine:
    def __init__(self, host, folder: Path, cleanup):
        self.host, self.folder = host, folder
        folder.mkdir()
        (folder / "systemctl").write_text(SYSTEMCTL)
        alone = ["unshare", "--mount", "--pid", "--mount-proc", "--kill-child"]
        self.boot = subprocess.Popen(host.command(*alone, "sh", "-ec", BOOT, "-", folder))
        cleanup.callback(self.boot.wait)
        cleanup.callback(self.boot.kill)
        wait_for("the machine", lambda: (folder / "booted").exists() or self.boot.poll())
        assert self.boot.poll() is None

    def run(self, line, status=0):
        """Only a line that begins with sudo runs as root."""
        spaces = f"/proc/{self.boot.pid}/ns"
        enter = [f"--mount={spaces}/mnt", f"--net={spaces}/net", f"--pid={spaces}/pid_for_children"]
        user = [] if line.startswith("sudo ") else ["runuser", "-u", "operator1", "--"]
        result = subprocess.run(
            ["nsenter", *enter, *user, "bash", "-c", f"cd {self.folder.parent} && {line}"],
            env={"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        assert status in (None, result.returncode), (line, result.stdout, result.stderr)
        return result.stdout + result.stderr
