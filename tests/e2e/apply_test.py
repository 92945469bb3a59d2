"""`uptier apply` and `uptier export`, on the manifest that docs/apply.md shows."""

import json
import re
from pathlib import Path

from binary import example
from service import Service

PAGE = Path("docs/apply.md").read_text()
MANIFEST = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)[0]


def test_a_dry_run_shows_drift_until_the_file_is_applied(service, tmp_path):
    file = tmp_path / "cdn.toml"
    file.write_text(MANIFEST)
    version = service.version()
    foretold = service.cli("apply", file, "--dry-run", status=3).stdout
    assert '+ origin shop/www.shop.example\n    members = ["203.0.113.10:443"]\n' in foretold
    assert re.search(r"shop/www.shop.example +new +SIN", foretold)
    assert service.version() == version

    assert f"version {version + 1}." in service.cli("apply", file).stdout
    assert service.tiers("www.shop.example").startswith("hint SIN")
    assert "Nothing to change." in service.cli("apply", file, "--dry-run", "--prune").stdout
    exported = service.cli("export")
    assert "of the hints file" in exported.stderr
    reply = json.loads(service.cli("apply", "-", "--prune", "--json", stdin=exported.stdout).stdout)
    assert (reply["changes"], reply["plan_version"]) == ([], str(version + 1))

    service.cli("drain", "HKG")
    assert "kept without --prune:\n  drain PoP HKG" in service.cli("apply", file).stdout
    assert "- drain PoP HKG" in service.cli("apply", file, "--prune").stdout
    assert "HKG" not in service.ok("GET", "/v1/status")["drained"]


def test_a_bad_entry_fails_with_its_line(service, tmp_path):
    file = tmp_path / "cdn.toml"
    file.write_text(MANIFEST + '[[drain]]\npop = "FRAA"\n')
    line = MANIFEST.count("\n") + 1
    error = service.cli("apply", file, "--dry-run", status=1).stderr
    assert error.startswith(f"error: cdn.toml:{line}: drain PoP FRAA: ")


def test_a_file_is_sent_in_gzip_and_one_too_large_gets_the_remedy(tmp_path):
    def hints(count):
        hint = '[[hint]]\nzone = "z"\nregion = "aws:us-east-1"\norigin = "198.18.{}.{}"\n'
        return "version = 1\n" + "".join(hint.format(*divmod(n, 256)) for n in range(count))

    (tmp_path / "uptier.toml").write_text("[limits]\nmax_body_bytes = 4096\n")
    with Service(tmp_path / "state", "--config", tmp_path / "uptier.toml", *example()) as service:
        assert len(hints(500)) > 4096
        assert "Added 500," in service.cli("apply", "-", stdin=hints(500)).stdout
        error = service.cli("apply", "-", stdin=hints(3000), status=1).stderr
        assert "raise the service's limits.max_body_bytes" in error
