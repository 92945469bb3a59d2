"""Other people's clients: Cloudflare's SDK, OpenTofu, and anything built from the OpenAPI file."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from subprocess import PIPE

import jsonschema
import pytest
import yaml

from binary import ANYCAST_IP
from service import hints_path, mapping
from tools import NODE, SDK, TOFU, TOOLS, needs
from watcher import logs_of, prefix_purge, tag_purge, url_purge

# Evaluates each line of input with the SDK's client in scope, and prints its result or its error.
CALL_SDK = """
const [sdk, baseURL, apiToken] = process.argv.slice(1);
const client = new (require(sdk).Cloudflare)({baseURL, apiToken, maxRetries: 0});
const hints = client.cache.originCloudRegions, zone_id = "blog";
const all = async (pages) => { const items = []; for await (const item of pages) items.push(item);
                               return items; };
require("readline").createInterface(process.stdin).on("line", (expression) =>
  eval(expression).catch((error) => ({status: error.status, errors: error.errors}))
    .then((result) => console.log(JSON.stringify(result))));
"""


@pytest.fixture
def sdk(service):
    arguments = [SDK, f"http://{service.http}/client/v4", service.new_token("--zone", "blog")]
    # One process for all calls, since loading the SDK takes seconds.
    command = [NODE, "-e", CALL_SDK, *arguments]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as node:

        def call(expression):
            print(expression, file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield call
        node.kill()


@needs(SDK)
def test_sdk_hints(sdk, service):
    body = "origin_ip: '2001:db8::7', vendor: 'gcp', region: 'europe-west3'"
    assert sdk(f"hints.update('2001:DB8::7', {{zone_id, {body}}})")["origin_ip"] == "2001:db8::7"
    assert sdk("hints.get('2001:db8::7', {zone_id})")["region"] == "europe-west3"
    assert service.tiers("2001:db8::7", "blog") == "hint FRA LHR"

    batch = [mapping(f"10.0.0.{host}") for host in range(44)] + [mapping("nonsense")]
    result = sdk(f"hints.bulkUpdate({{zone_id, body: {json.dumps(batch)}}})")
    assert (len(result["succeeded"]), len(result["failed"])) == (44, 1)
    assert sdk("hints.bulkDelete({zone_id})")["status"] == 400
    assert len(sdk("all(hints.list({zone_id}))")) == 45
    assert len(sdk("hints.bulkDelete({zone_id}, {body: ['10.0.0.1']})")["succeeded"]) == 1
    assert sdk("hints.delete('2001:db8::7', {zone_id})") == {"origin_ip": "2001:db8::7"}
    assert sdk("hints.get('2001:db8::7', {zone_id})")["status"] == 404
    assert sdk(f"hints.get('{ANYCAST_IP}', {{zone_id: 'shop'}})")["status"] == 403

    vendors = sdk("hints.supportedRegions({zone_id})")["vendors"]
    assert sorted(vendors) == ["aws", "azure", "gcp", "oci"]
    assert {"name": "ap-southeast-1", "upper_tier_colos": ["SIN", "HKG"]} in vendors["aws"]


@needs(SDK)
def test_sdk_zone_settings(sdk):
    for setting in ("client.argo.tieredCaching", "client.cache.smartTieredCache"):
        assert sdk(f"{setting}.get({{zone_id}})")["value"] == "on"
        assert sdk(f"{setting}.edit({{zone_id, value: 'off'}})")["value"] == "off"
        assert sdk(f"{setting}.get({{zone_id}})")["value"] == "off"
    assert sdk("client.cache.smartTieredCache.create({zone_id, value: 'on'})")["value"] == "on"
    deleted = sdk("client.cache.smartTieredCache.delete({zone_id})")
    assert deleted["id"] == "tiered_cache_smart_topology_enable"


@needs(SDK)
def test_sdk_purges(sdk, service):
    site = "www.blog.example"
    service.cli("origin", "set", site, "192.0.2.7", "--zone", "blog")

    def purge(**body):
        return sdk(f"client.cache.purge({json.dumps({'zone_id': 'blog'} | body)})")

    variant = {"url": f"http://{site}/b", "headers": {"CF-Device-Type": "mobile"}}
    assert purge(files=[f"https://{site}/a?ver=6.4", f"https://{site}/café au lait"]) == {
        "id": "blog"
    }
    assert purge(files=[variant]) == purge(tags=["Post-1"]) == purge(prefixes=[f"{site}/wp"])
    assert logs_of(service)[site].purges() == [
        url_purge(f"{site}/a"),
        url_purge(f"{site}/café au lait"),
        url_purge(f"{site}/b"),
        tag_purge("post-1"),
        prefix_purge(f"{site}/wp"),
    ]
    for body in ({"hosts": [site]}, {"purge_everything": True}):
        before = logs_of(service)[site].log_generation
        purge(**body)
        assert logs_of(service)[site].log_generation > before

    for body, status, cause in [
        ({}, 400, "purge_everything"),
        ({"purge_everything": False}, 400, "purge_everything"),
        ({"purge_everything": "yes"}, 400, "true or false"),
        ({"purge_everything": True, "tags": ["a"]}, 400, "either"),
        ({"tags": ["a"] * 101}, 400, "100"),
        ({"tags": "a"}, 400, "array"),
        ({"files": [{"headers": {}}]}, 400, "url"),
        ({"prefixes": [f"{site}/a?b"]}, 400, "query"),
        ({"hosts": ["www.shop.example"]}, 404, "not registered"),
        ({"zone_id": "shop", "purge_everything": True}, 403, ""),
    ]:
        refused = purge(**body)
        assert refused["status"] == status, body
        assert cause in refused["errors"][0]["message"], body


def test_a_new_token_has_the_form_that_cloudflares_terraform_provider_takes(service):
    assert re.fullmatch(r"[0-9A-Za-z_-]{40,80}", service.new_token("--zone", "blog"))


@needs(TOFU)
def test_the_terraform_example(service, tmp_path):
    shutil.copy("examples/terraform/main.tf", tmp_path)
    # conda-forge files the provider under another namespace than its author's.
    mirror = tmp_path / "mirror/registry.opentofu.org/mastercard/restapi"
    shutil.copytree(next((TOOLS / "test/plugins").glob("*/*/restapi")), mirror)
    env = os.environ | {
        "HOME": str(tmp_path),
        "TF_VAR_url": f"http://{service.http}",
        "TF_VAR_token": service.new_token("--zone", "blog"),
        "TF_VAR_zone": "blog",
    }

    def tofu(*args):
        subprocess.run([TOFU, *args, "-no-color"], cwd=tmp_path, env=env, check=True, timeout=120)

    tofu("fmt", "-check")
    tofu("init", "-plugin-dir=mirror")
    tofu("apply", "-auto-approve")
    assert service.tiers(ANYCAST_IP, "blog") == "hint SIN HKG"
    tofu("plan", "-detailed-exitcode")
    env["TF_VAR_hints"] = json.dumps({ANYCAST_IP: {"vendor": "gcp", "region": "europe-west3"}})
    tofu("apply", "-auto-approve")
    assert service.tiers(ANYCAST_IP, "blog") == "hint FRA LHR"
    tofu("plan", "-detailed-exitcode")
    tofu("destroy", "-auto-approve")
    assert service.ok("GET", hints_path("blog"))["result"] == []


def test_every_operation_in_the_openapi_file_answers_as_it_says(service):
    api = yaml.safe_load(Path("docs/openapi.yaml").read_text())
    resolver = jsonschema.RefResolver.from_schema(api)

    def content(part):
        part = resolver.resolve(part["$ref"])[1] if "$ref" in part else part
        return part["content"]["application/json"]

    for template, item in api["paths"].items():
        path = template.format(zone="shop", ip=ANYCAST_IP, hostname="www.shop.example")
        for method in set(item) - {"parameters"}:
            service.ok("PUT", hints_path("shop", ANYCAST_IP), mapping(ANYCAST_IP))
            servers = ("192.0.2.7", "--standby", "192.0.2.8")
            service.cli("origin", "set", "www.shop.example", *servers, "--zone", "shop")
            operation = item[method]
            body = (
                content(operation["requestBody"])["example"] if "requestBody" in operation else None
            )
            examples = (p for p in operation.get("parameters", []) if "example" in p)
            query = "?" + "&".join(f"{p['name']}={p['example']}" for p in examples)
            for token, status in ((None, "200"), ("wrong", "default")):
                code, reply = service.request(method.upper(), path + query, body, token)
                assert code == (401 if token else 200), (method, path, reply)
                schema = content(operation["responses"][status])["schema"]
                jsonschema.validate(reply, schema, resolver=resolver)
