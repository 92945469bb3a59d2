"""What the dashboard stands on: its files, its calls, and the demo."""

import re
import subprocess
import urllib.request

from binary import ANYCAST_IP, UPTIER
from service import hints_path, mapping


def test_a_preview_is_what_saving_gives_and_changes_nothing(service):
    version, body = service.version(), {"origins": [ANYCAST_IP], "region": "aws:eu-west-1"}
    (entry,) = service.ok("POST", "/v1/zones/blog/preview", body)["origins"]
    assert (entry["now"]["basis"], service.version()) == ("spread", version)
    service.ok("PUT", hints_path("blog", ANYCAST_IP), mapping(ANYCAST_IP, "eu-west-1"))
    assert service.tiers(ANYCAST_IP, "blog") == "hint {primary} {fallback}".format(**entry["then"])
    (entry,) = service.ok("POST", "/v1/zones/blog/preview", {"origins": [ANYCAST_IP]})["origins"]
    assert (entry["now"]["basis"], entry["then"]["basis"]) == ("hint", "spread")


def test_the_demo_serves_the_page_from_anywhere_and_leaves_nothing(tmp_path):
    options = {"cwd": tmp_path, "env": {"TMPDIR": str(tmp_path)}, "text": True}
    with subprocess.Popen([UPTIER, "demo"], stdout=subprocess.PIPE, **options) as demo:
        try:
            link = next(line for line in demo.stdout if "#token=" in line)
            page, token = re.search(r"(http://127\S+)#token=(\S+)", link).groups()
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert "default-src 'none'" in fetch(page).headers["Content-Security-Policy"]
            headers = {"Authorization": f"Bearer {token}"}
            zones = fetch(urllib.request.Request(page + "v1/zones", headers=headers)).read()
            assert zones == b'{"zones":["blog","shop"]}'
        finally:
            demo.terminate()
    assert (demo.returncode, list(tmp_path.iterdir())) == (0, [])
