"""Reports of traffic over gRPC, and the commands that show it. No cache is involved."""

import csv
import json

from service import wait_for
from tools import GRPCURL, needs

SITE = "www.shop.example"


@needs(GRPCURL)
def test_a_report_reaches_the_commands(service):
    service.cli("origin", "set", SITE, "192.0.2.7", "--zone", "shop")
    service.ok("POST", "/v1/nodes", {"node": "syd-1", "pop": "SYD", "ip": "198.51.100.1"})
    service.ok("POST", "/v1/nodes", {"node": "lhr-1", "pop": "LHR", "ip": "198.51.100.2"})
    service.cli("cutover", "import", "-", stdin="parent\nSYD\n")
    assert "No traffic was counted" in service.cli("traffic").stdout
    assert "every edge counted alike" in service.cli("cutover", "diff").stdout

    client = {"hostname": SITE, "event": "client"}
    rows = [
        client | {"result": "hit", "count": 1500},
        client | {"result": "miss", "count": 500, "first_byte": [0, 0, 0, 0, 0, 0, 500]},
        {"hostname": SITE, "event": "fetch", "result": "answered", "count": 500},
    ]
    token = service.new_token("--pop", "SYD")
    service.rpc("ReportTraffic", token=token, node="syd-1", series="a", batch=1, rows=rows)
    wait_for(lambda: service.ok("GET", "/v1/traffic")["requests"] == 2000)

    text = " ".join(service.cli("traffic", "--zone", "shop").stdout.split())
    for words in ("1 of 2 nodes", "Edge hits 1,500 (75.0%", "offload 75.0%", "the rest 2,000"):
        assert words in text
    assert json.loads(service.cli("traffic", "--format", "json").stdout)["origin_fetches"] == 500
    series = csv.DictReader(service.cli("traffic", "--format", "csv").stdout.splitlines())
    assert [row["requests"] for row in series if row["requests"]] == ["2000"]
    assert "since" in service.cli("traffic", "--since", "soon", status=1).stderr
    assert "weighted by those misses" in service.cli("cutover", "diff").stdout
