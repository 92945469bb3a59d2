"""Three replicas on one PostgreSQL database."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from binary import ANYCAST_IP, error_of, example, run
from edge_program import edge
from postgres import Postgres
from replica_load import ZONE, Load, ask
from service import (
    ADMIN_TOKEN,
    Service,
    hints_path,
    leader_of,
    mapping,
    wait_for,
    wait_until_in_step,
)
from watcher import SiteWatcher, logs_of, tag_purge


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def start(tmp_path, postgres):
    """Starts one more replica of a new deployment."""
    config = tmp_path / "uptier.toml"
    config.write_text(f'[replicas]\ndatabase = "{postgres.new_database()}"\nlease = "2s"')
    started = []

    def start_replica():
        started.append(Service(tmp_path / f"state{len(started)}", *example(), "--config", config))
        return started[-1]

    yield start_replica
    for replica in started:
        replica.kill()


@pytest.fixture
def replicas(start):
    return [start() for _ in range(3)]


def addresses(replicas):
    return ",".join(replica.grpc for replica in replicas)


def test_every_replica_has_the_same_purge_log(replicas):
    replicas[0].cli("origin", "set", "*.shop.example", "192.0.2.7", "--zone", "shop")
    with SiteWatcher(replicas[2]) as watcher:
        for number in range(12):
            replicas[number % 3].ok("POST", "/v1/zones/shop/purge", {"tags": [f"t{number}"]})
        wait_until_in_step(replicas)
        assert watcher.site("*.shop.example").purges() == [tag_purge(f"t{n}") for n in range(12)]
        assert all(logs_of(replica) == watcher.sites for replica in replicas)


def test_under_load_nothing_is_lost_whatever_fails(replicas, start, postgres):
    with Load(replicas) as load:
        load.go_on()
        killed = leader_of(replicas)
        killed.kill()
        leader_of(replicas).ok("POST", "/v1/replan")
        load.go_on()
        replicas[replicas.index(killed)] = start()

        paused = leader_of(replicas)
        paused.pause()
        leader_of([other for other in replicas if other is not paused]).ok("POST", "/v1/replan")
        load.go_on()
        paused.resume()
        assert paused.request("POST", "/v1/replan")[0] == 503
        wait_for(lambda: paused.events("leader.deposed"))
        load.go_on()

        postgres.crash()
        answered = load.answered
        wait_for(lambda: load.answered > answered + 200)
        postgres.start()
        load.go_on()
        wait_for(lambda: any(ask(replica, "POST", "/v1/replan") for replica in replicas))

    print(
        load.answered, "queries,", len(load.acknowledged), "hints,", len(load.contents), "versions"
    )
    assert (load.failed, load.went_back) == (0, 0)
    assert {len(contents) for contents in load.contents.values()} == {1}
    wait_until_in_step(replicas)
    for replica in [*replicas, start()]:
        held = {
            ip: replica.ok("GET", f"/v1/upstream?ip={ip}&zone={ZONE}")["region"]
            for ip in load.acknowledged
        }
        assert held == load.acknowledged


def test_with_the_database_down_queries_go_on_and_writes_are_refused(replicas, postgres):
    token = replicas[0].ok("POST", "/v1/tokens", {"role": "pop", "subject": "SYD"})["secret"]
    # A replica that has accepted a token once no longer needs the database for it.
    for replica in replicas:
        replica.ok("GET", "/v1/upstream?ip=::7", token=token)
    wait_for(lambda: all(r.ok("GET", "/v1/status")["leader"] for r in replicas))
    replicas[0].ok("PUT", hints_path("blog", "::7"), mapping("::7"))
    wait_for(lambda: all(r.tiers("::7", "blog").startswith("hint") for r in replicas))
    postgres.crash()
    try:
        for replica in replicas:
            assert replica.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"
            status, body = replica.request("PUT", hints_path("blog", "::8"), mapping("::8"))
            assert status == 503
            assert "database" in body["errors"][0]["message"]
            wait_for(lambda r=replica: "\nuptier_database_failing 1" in r.ok("GET", "/metrics"))
            assert "Writes are refused" in replica.cli("status").stdout
            replica.ok("GET", "/v1/upstream?ip=::7", token=token)
        refusal = replicas[0].cli("freeze", "--server", f"{replicas[0].grpc},127.0.0.1:1", status=1)
        assert "database" in refusal.stderr
    finally:
        postgres.start()
    wait_for(lambda: ask(replicas[2], "PUT", hints_path("blog", "::8"), mapping("::8")))


def test_a_database_that_hangs_holds_no_writer_for_long(start, postgres):
    replica = start()
    writes = [("PUT", hints_path("blog", f"::{n}"), mapping(f"::{n}")) for n in range(1, 21)]
    # One after another, their time-outs would outlast the client's.
    with postgres.hung(), ThreadPoolExecutor(len(writes)) as pool:
        for status, body in pool.map(lambda write: replica.request(*write), writes):
            assert status == 503
            assert "database" in body["errors"][0]["message"]
        assert replica.tiers(ANYCAST_IP, "shop") == "hint SIN HKG"
    wait_for(lambda: ask(replica, *writes[0]))


def test_probes_that_any_replica_accepts_reach_the_plan(replicas):
    leader = leader_of(replicas)
    for replica, pop, rtt in zip(replicas, ["GRU", "IAD", "ORD"], [2, 120, 140], strict=True):
        replica.ok(
            "POST", "/v1/probes", {"samples": [{"pop": pop, "target": "::9", "rtt_ms": rtt}]}
        )

    def planned():
        leader.ok("POST", "/v1/replan")
        return len(leader.ok("GET", "/v1/explain?ip=::9")["standings"]) == 3

    wait_for(planned)
    leader.kill()
    successor = leader_of(replicas)
    successor.ok("POST", "/v1/replan")
    assert successor.tiers("::9").startswith("probe GRU")


@pytest.mark.parametrize("fault", [Service.kill, Service.pause])
def test_an_edge_moves_to_another_replica_and_resumes_its_watch(replicas, tmp_path, fault):
    with edge(addresses(replicas), tmp_path) as route:
        wait_for(lambda: route("shop", ANYCAST_IP) == ["SIN", "HKG", "origin"])
        # A replica that is behind the edge would have to send it a snapshot.
        wait_until_in_step(replicas)
        fault(replicas[0])
        env = {"UPTIER_TOKEN": ADMIN_TOKEN, "UPTIER_SERVER": addresses(replicas)}
        run("pin", ANYCAST_IP, "FRA", "LHR", "--zone", "shop", env=env)
        wait_for(lambda: route("shop", ANYCAST_IP) == ["FRA", "LHR", "origin"])
    for replica in replicas[1:]:
        assert "\nuptier_watch_snapshots_total 0" in replica.ok("GET", "/metrics")


def test_a_replica_that_cannot_lead_gives_way(start, postgres):
    leader, broken = start(), start()
    (broken.state / "feeds").write_text("not a folder")
    url = (broken.state / "database-url").read_text().strip()
    postgres.run("psql", url, "-c", "INSERT INTO feed_files VALUES ('aws.json', 'x', 'x')")
    leader.kill()
    wait_for(lambda: broken.events("leader.failed"))
    healthy = start()
    assert leader_of([broken, healthy]) is healthy


def test_a_deployment_moves_to_postgresql_and_back(tmp_path, postgres):
    url, backup = postgres.new_database(), tmp_path / "backup"
    with Service(tmp_path / "alone", *example()) as service:
        service.ok("PUT", hints_path("blog", "::7"), mapping("::7"))
        token, first = service.new_token("--zone", "blog"), service.version()
    assert "is empty" in error_of("serve", "--state", service.state, *example(), "--database", url)

    run("backup", backup, "--state", service.state)
    run("restore", backup, "--state", tmp_path / "shared", "--database", url)
    assert "--force" in error_of("restore", backup, "--state", tmp_path / "x", "--database", url)
    with Service(tmp_path / "shared") as service:
        service.ok("PUT", hints_path("blog", "::8"), mapping("::8"), token)
        second = service.version()
        run("backup", backup, "--state", service.state, "--verify")
        again = ["restore", backup, "--state", service.state, "--force"]
        assert "is a replica's" in error_of(*again)
        assert "stop it first" in error_of(*again, "--database", postgres.new_database())
        assert "The running service" in run(*again, env={"UPTIER_DATABASE_URL": url}).stdout
        wait_for(lambda: service.version() > second)
    (replaced,) = service.state.glob("before-restore-*/postgresql")
    run("backup", tmp_path / "replaced", "--state", replaced, "--verify")
    assert (
        postgres.run("psql", url, "-Atc", "SELECT count(*) FROM hints WHERE zone = 'blog'") == "2\n"
    )

    run("restore", backup, "--state", tmp_path / "again")
    with Service(tmp_path / "again") as service:
        assert len(service.ok("GET", hints_path("blog"), token=token)["result"]) == 2
        assert first < second < service.version()
        assert not service.ok("GET", "/v1/status")["replica"]


def test_a_bad_database_is_named_without_its_password(tmp_path, postgres):
    def refusal(url):
        return error_of("serve", "--state", tmp_path, *example(), "--database", url)

    assert "must be a URL" in refusal("mysql://127.0.0.1/uptier")
    unreachable = refusal("postgresql://uptier:hunter2@127.0.0.1:1/uptier")
    assert "127.0.0.1:1" in unreachable
    assert "hunter2" not in unreachable
    taken = postgres.new_database()
    postgres.run("psql", taken, "-c", "CREATE TABLE invoices (id int)")
    assert "not uptier's" in refusal(taken)


def test_a_database_that_has_been_emptied_is_not_served(start, postgres):
    replica = start()
    replica.kill()
    serve = ["serve", "--state", replica.state, *example()]
    assert "is empty" in error_of(*serve, "--database", postgres.new_database())
    url = (replica.state / "database-url").read_text().strip()
    postgres.run("psql", url, "-c", "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    assert "is empty" in error_of(*serve)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_restore_as_the_wrong_user_is_refused(tmp_path):
    os.chown(tmp_path, 1, 1)
    assert "that user" in error_of("restore", "backup", "--state", tmp_path)


def test_a_replica_never_settles_on_a_read_only_standby(tmp_path):
    def writes(replica):
        return replica.request("PUT", hints_path("shop", "::1"), mapping("::1"))[0] == 200

    with Postgres() as primary:
        url = primary.new_database()
        with Postgres(primary) as standby:
            url = url.replace("/test", f",127.0.0.1:{standby.port}/test")
            with Service(tmp_path, *example(), "--database", url) as replica:
                primary.crash()
                wait_for(lambda: replica.request("GET", "/readyz")[0] == 503)
                assert not writes(replica)
                primary.start()
                wait_for(lambda: writes(replica))

                primary.crash()
                standby.run("pg_ctl", "promote")
                wait_for(lambda: writes(replica) and replica.request("GET", "/readyz")[0] == 200)
