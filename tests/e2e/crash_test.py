"""What is acknowledged stays, whenever the service is killed.

UPTIER_KILLS sets the number of kills. `scripts/crash` sets it to 1,000.
"""

import http.client
import itertools
import os
import random
import threading

from binary import example
from service import Service, hints_path, mapping

KILLS = int(os.environ.get("UPTIER_KILLS", "40"))


def set_hint(service, zone, ip):
    service.ok("PUT", hints_path(zone, ip), mapping(ip))
    return lambda later: later.tiers(ip, zone).startswith("hint")


def set_pin(service, zone, ip):
    service.ok("PUT", "/v1/pins", {"zone": zone, "ip": ip, "primary": "SIN"})
    return lambda later: later.tiers(ip, zone).startswith("pin SIN")


def register(service, zone, ip):
    path = f"/v1/zones/{zone}/origins/{ip.replace('.', '-')}.{zone}.example"
    service.ok("PUT", path, {"members": [{"name": ip}]})
    return lambda later: later.request("GET", path)[0] == 200


def write_until_killed(service, write, zone, acknowledged, progress):
    """Appends to `acknowledged` a function for each write, which says if a service has it."""
    try:
        for host in itertools.count(1):
            acknowledged.append(write(service, zone, f"198.19.{host // 250}.{host % 250}"))
            progress.release()
    except (OSError, http.client.HTTPException, ValueError):
        pass


def test_no_acknowledged_write_is_lost(tmp_path):
    chance, acknowledged, checked, version = random.Random(1), [], 0, 0
    # With a short lease, the next replica on PostgreSQL soon leads.
    (tmp_path / "uptier.toml").write_text('replicas.lease = "1s"\nplanning.rounds_kept = 2')
    flags = [tmp_path / "state", *example(), "--config", tmp_path / "uptier.toml"]
    for kill in range(KILLS):
        # Rounds of probes are being saved all the while too.
        service = Service(*flags, "--interval", "20ms")
        assert all(is_kept(service) for is_kept in acknowledged[checked:])
        assert service.version() >= version
        checked, progress = len(acknowledged), threading.Semaphore(0)
        writers = [
            threading.Thread(
                target=write_until_killed,
                args=(service, write, f"z{kill}-{index}", acknowledged, progress),
            )
            for index, write in enumerate([set_hint, set_pin, register])
        ]
        for writer in writers:
            writer.start()
        for _ in range(chance.randint(1, 20)):
            assert progress.acquire(timeout=30)
        version = service.version()
        service.kill()
        for writer in writers:
            writer.join()
    with Service(*flags) as service:
        assert all(is_kept(service) for is_kept in acknowledged)
    print(f"\n{KILLS} kills, {len(acknowledged)} acknowledged writes, none lost")
