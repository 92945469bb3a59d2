"""A replica of the release and one of this tree share one PostgreSQL database."""

import contextlib
import sqlite3

import pytest

from releases import NEW, OLD, applied_version, both_ways, following_agent
from sample_state import (
    PENDING,
    answers_of,
    expect_samples,
    expect_usable,
    expect_whole,
    populate,
    report,
    serve,
)
from service import Service, hints_path, leader_of, mapping, wait_for, wait_until_in_step


@pytest.fixture(scope="module", autouse=True)
def same_schema(tmp_path_factory):
    def schema_of(uptier):
        with serve(tmp_path_factory.mktemp("schema") / "service", uptier=uptier) as service:
            file = service.state / "state.db"
        with contextlib.closing(sqlite3.connect(file)) as database:
            return database.execute("PRAGMA user_version").fetchone()

    if schema_of(OLD) != schema_of(NEW):
        pytest.skip("the manual has every replica stopped before a change of schema")


@both_ways
def test_the_follower_has_all_that_the_leader_wrote_and_takes_over(
    tmp_path, postgres, first, second
):
    store = ["--database", postgres.new_database()]
    with (
        serve(tmp_path / "leader", *store, uptier=first) as leader,
        serve(tmp_path / "follower", *store, uptier=second) as follower,
    ):
        secrets, answers = populate(leader), answers_of(leader)
        wait_until_in_step([leader, follower])
        expect_whole(follower, answers)
        wait_for(lambda: follower.request("GET", "/v1/status", token=secrets["revoked"])[0] == 401)

        leader.stop()
        leader_of([follower])
        expect_samples(follower)
        expect_usable(follower, secrets)


@both_ways
def test_what_the_follower_is_told_reaches_the_leader(tmp_path, postgres, first, second):
    url = postgres.new_database()
    with serve(tmp_path / "leader", "--database", url, uptier=first) as leader:
        config = leader.state.parent / "config/replica.toml"
        shared = config.with_name("uptier.toml").read_text()
        config.write_text(f'{shared}[replicas]\ndatabase = "{url}"\n')
        with Service(tmp_path / "follower", "--config", config, uptier=second) as follower:
            assert leader_of([leader, follower]) is leader
            follower.ok("PUT", hints_path("blog", "::7"), mapping("::7", "ap-southeast-1"))
            follower.cli("drain", "HKG")
            wait_until_in_step([leader, follower])
            assert leader.tiers("::7", "blog") == follower.tiers("::7", "blog") == "hint SIN FRA"

            def planned():
                leader.cli("replan")
                return leader.tiers(PENDING) == "probe ORD IAD"

            report(follower, PENDING, ORD=2, IAD=20)
            wait_for(planned)

            with following_agent(first, tmp_path / "agent", follower):
                wait_for(lambda: applied_version(leader) == leader.version())
