"""Nodes, what they are told to probe, the cut-over, and rendering with no service."""

import json

import pytest

from binary import ANYCAST_IP, error_of, example, run
from service import Service

SHOP, BLOG = "www.shop.example", "www.blog.example"
POPS = ["FRA", "HKG", "LHR", "ORD", "SIN"]
NODES = "pop,address,node\n" + "".join(
    f"{pop},198.51.100.{number},{pop.lower()}-1\n" for number, pop in enumerate(POPS, 1)
)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "nodes.csv").write_text(NODES)
    origins = (
        f"zone,hostname,origin,probe_path\nshop,{SHOP},{ANYCAST_IP},/p\nblog,{BLOG},192.0.2.7:80,\n"
    )
    (tmp_path / "origins.csv").write_text(origins)
    return [*example(), "--nodes", tmp_path / "nodes.csv", "--origins", tmp_path / "origins.csv"]


@pytest.fixture
def service(tmp_path, files):
    with Service(tmp_path / "state", *files) as running:
        yield running


def routes(service, pop):
    return {s["hostname"]: s["via"] for s in service.snapshot(pop=pop, sites=True)["sites"]}


def test_a_pop_is_an_upper_tier_only_while_it_has_a_node_in_use(service, tmp_path):
    assert service.tiers(BLOG) == "probe LHR FRA"
    service.cli("node", "drain", "198.51.100.3")
    assert service.tiers(BLOG).startswith("probe FRA")
    assert "has no node in use" in " ".join(service.cli("explain", BLOG).stdout.split())

    service.reload()
    service.cli("rollback", 1)
    assert service.tiers(BLOG).startswith("probe FRA")
    assert (
        "lhr-2" in service.cli("node", "add", "lhr", "[2001:db8::3]:9443", "--name", "LHR-2").stdout
    )
    assert service.tiers(BLOG) == "probe LHR FRA"
    service.cli("node", "remove", "lhr-2")
    service.cli("node", "undrain", "lhr-1")
    assert service.tiers(BLOG) == "probe LHR FRA"

    (tmp_path / "nodes.csv").write_text(NODES.replace("LHR,198.51.100.3,lhr-1\n", ""))
    service.reload()
    assert "lhr-1" not in service.cli("node", "list").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", "FRA", "192.0.2.1", "--weight", "0"], "not from 1 to 100"),
        (["remove", "fra-1"], "listed in the nodes file"),
    ],
)
def test_bad_changes_to_nodes(service, words, cause):
    assert cause in service.cli("node", *words, status=1).stderr


def test_a_cut_over_a_part_at_a_time(service):
    planned = {pop: routes(service, pop) for pop in ("HKG", "FRA")}
    by_hand = {SHOP: ["ORD", "LHR"], BLOG: ["SIN"]}
    parents = f"zone,hostname,parent,fallback\n*,,198.51.100.4,lhr-1\nblog,{BLOG},SIN,\n"
    assert "follows these parents" in service.cli("cutover", "import", "-", stdin=parents).stderr
    assert routes(service, "HKG") == by_hand
    assert service.tiers(SHOP) == "parent ORD LHR"

    preview = json.loads(service.cli("cutover", "diff", "--format", "json").stdout)["origins"]
    for entry in preview:
        assert entry["proposed"]["to_origin_ms"] < 20 < 100 < entry["today"]["to_origin_ms"]
    assert "2 of 2 origins would change" in service.cli("cutover", "diff").stdout

    service.cli("cutover", "enable", "--zone", "shop")
    assert routes(service, "FRA") == by_hand | {SHOP: planned["FRA"][SHOP]}
    service.cli("cutover", "enable", "--pop", "HKG")
    assert routes(service, "HKG") == planned["HKG"]
    service.cli("cutover", "enable", "--percent", "100")
    assert routes(service, "FRA") == planned["FRA"]
    service.cli("cutover", "disable", "--pop", "FRA")
    assert routes(service, "FRA") == by_hand
    assert "PoPs turned off: FRA" in service.cli("cutover", "status").stdout
    service.cli("cutover", "enable", "--everything")
    assert routes(service, "FRA") == planned["FRA"]


def test_the_diff_names_the_pops_that_are_held_out(service):
    service.cli("drain", "LHR")
    for form in ("table", "json"):
        warnings = service.cli("cutover", "diff", "--format", form).stderr
        assert "LHR is held out (drained), so neither today's tiers nor uptier's" in warnings
        assert "are held out (no node is in use there)" in warnings
    service.cli("undrain", "LHR")
    assert "LHR" not in service.cli("cutover", "diff").stderr


def test_a_bad_parents_file_changes_nothing(service, tmp_path):
    (tmp_path / "parents.csv").write_text("zone,parent\nshop,ORD\nblog,ORDD\n")
    assert (
        "parents.csv:3: PoP"
        in service.cli("cutover", "import", tmp_path / "parents.csv", status=1).stderr
    )
    assert service.tiers(SHOP) == "hint SIN HKG"


def test_traffic_servers_files_are_imported(service, tmp_path):
    by_hand = {SHOP: ["ORD", "LHR"], BLOG: ["SIN"]}
    (tmp_path / "parent.config").write_text(
        'dest_host=192.0.2.7 parent="mid.sin.example:8080"\n'
        'dest_domain=. parent="198.51.100.4:8080; lhr-1:8080"\n'
    )
    importing = ["cutover", "import", tmp_path / "parent.config"]
    assert "parent.config:1: the parent" in service.cli(*importing, status=1).stderr
    importing += ["--parent", "mid.sin.example=sin"]
    rows = service.cli(*importing, "--pop", "HKG", "--dry-run").stdout
    assert service.tiers(SHOP) == "hint SIN HKG"
    service.cli("cutover", "import", "-", stdin=rows + rows)
    assert (routes(service, "HKG"), routes(service, "FRA")) == (by_hand, {SHOP: [], BLOG: []})
    service.cli(*importing)
    assert routes(service, "FRA") == by_hand

    (tmp_path / "hosts.yaml").write_text("hosts:\n  - &sin {host: sin-1}\n")
    (tmp_path / "strategies.yaml").write_text(
        "#include hosts.yaml\nstrategies:\n"
        "  - {strategy: asia, policy: consistent_hash, groups: [[{<<: *sin, weight: 1}]]}\n"
    )
    (tmp_path / "remap.config").write_text(f"map http://{SHOP} http://o.example @strategy=asia\n")
    service.cli("cutover", "import", tmp_path / "strategies.yaml")
    assert routes(service, "FRA") == {SHOP: ["SIN"], BLOG: []}


@pytest.mark.parametrize("cache", ["nginx", "varnish"])
def test_render_refuses_a_private_address_unless_it_is_allowed(files, tmp_path, cache):
    (tmp_path / "origins.csv").write_text("zone,hostname,origin\na,a.example,10.1.2.3:80\n")
    refused = run("render", *files, "--from", "FRA", "--cache", cache)
    assert "10.1.2.3" not in refused.stdout
    assert "10.1.2.3 is a private address" in refused.stderr
    assert (
        "10.1.2.3"
        in run(
            "render", *files, "--node", "fra-1", "--cache", cache, "--allow", "10.0.0.0/8"
        ).stdout
    )


def test_render_writes_every_file(files, tmp_path):
    run("render", *files, "--from", "FRA", "--out", tmp_path / "out")
    assert {f.name for f in (tmp_path / "out").iterdir()} == {
        "http.conf",
        "route.conf",
        "headers.conf",
        "reply.conf",
    }
    assert "--node or --from" in error_of("render", *files)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('cach = "nginx"', 'agent.toml:3: unknown setting "cach"; did you mean "cache"'),
        ('tiers.certificate = "a.pem"', "must be set together"),
        ('nginx.local = "127.0.0.1:7410"', "nothing else connects from"),
        ('nginx.listen = ["80; include x"]', "must have none of"),
        ('service.token_file = "missing"', "missing"),
        ("version = 2", "reads only version 1"),
    ],
)
def test_a_bad_agent_configuration(tmp_path, line, cause):
    (tmp_path / "agent.toml").write_text(f'pop = "FRA"\nnode = "a"\n{line}\nstate = "state"\n')
    assert cause in error_of("agent", "--config", tmp_path / "agent.toml")
