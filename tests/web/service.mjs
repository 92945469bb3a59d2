// Starts `uptier serve` on loopback with the synthetic example, and sets it up as clients would.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const BINARY = process.env.UPTIER_BINARY ?? "bazel-bin/cli/uptier";
const TOOLS = process.env.UPTIER_TOOLS ?? join(homedir(), ".cache/uptier/tools");
const EXAMPLE = "examples/synthetic";

export const OPERATOR_TOKEN = "a-token-for-tests-only";

/** Behind a global front end. Its server is in Singapore. */
export const ANYCAST = "203.0.113.10";
export const IN_SINGAPORE = "198.18.16.10";
export const IN_VIRGINIA = "198.18.1.10";

export function examplePops() {
  return readFile(join(EXAMPLE, "pops.csv"), "utf8");
}

/**
 * `origins` are rows of zone, hostname and address. `pops` stands in for the example's file, and
 * `settings` are added to the configuration. Unless `recorded`, it starts with no probes.
 */
export async function startService({ origins, pops, settings = "", recorded = true }) {
  const folder = await mkdtemp(join(tmpdir(), "uptier-web-"));
  const flags = {
    config: join(folder, "uptier.toml"),
    pops: join(folder, "pops.csv"),
    origins: join(folder, "origins.csv"),
    ...(recorded && { probes: join(EXAMPLE, "probes.csv") }),
    ranges: join(EXAMPLE, "ranges"),
    state: join(folder, "state"),
    grpc: "127.0.0.1:0",
    http: "127.0.0.1:0",
  };
  await writeFile(flags.config, `[limits]\norigins_per_zone = 3500\n${settings}`);
  await writeFile(flags.pops, pops ?? (await examplePops()));
  await writeFile(flags.origins, ["zone,hostname,origin", ...origins, ""].join("\n"));

  const args = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value]);
  const child = spawn(BINARY, ["serve", ...args], {
    env: { ...process.env, UPTIER_ADMIN_TOKEN: OPERATOR_TOKEN },
  });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const [ready] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
  const address = /http=(\S+)/.exec(ready)?.[1];
  assert(address, `uptier did not start: ${log}`);
  const grpc = /grpc=(\S+)/.exec(ready)[1];
  const url = `http://${address}/`;

  async function call(method, path, body) {
    const response = await fetch(url + path, {
      method,
      headers: { Authorization: `Bearer ${OPERATOR_TOKEN}` },
      body: JSON.stringify(body),
    });
    const json = await response.json();
    assert(response.ok, JSON.stringify(json));
    return json;
  }

  return {
    url,
    call,
    newToken: (role, subject) => call("POST", "v1/tokens", { role, subject }),
    /** Runs a command of the CLI, and gives its `stdout` and `stderr`. */
    cli: (words, token = OPERATOR_TOKEN) =>
      promisify(execFile)(BINARY, [...words.split(" "), "--server", grpc], {
        env: { ...process.env, UPTIER_TOKEN: token },
      }),
    setHint: (zone, origin_ip, region) =>
      call("PUT", `client/v4/zones/${zone}/origin/cloud_regions/batch`, [
        { origin_ip, vendor: "aws", region },
      ]),
    /** What edges are told, such as "hint SIN HKG". */
    async tiers(zone, name) {
      const { basis, primary, fallback } = await call("GET", `v1/upstream?zone=${zone}&ip=${name}`);
      return `${basis} ${primary} ${fallback}`.trim();
    },
    /** Reports as a node's agent would that it has the newest plan. Only gRPC has that call. */
    async reportApplied(node) {
      const { plan_version, state_id } = await call("GET", "v1/zone-data");
      await promisify(execFile)(join(TOOLS, "test/bin/grpcurl"), [
        ...["-plaintext", "-H", `authorization: Bearer ${OPERATOR_TOKEN}`],
        ...["-d", JSON.stringify({ node, state_id, applied_version: plan_version })],
        ...[grpc, "uptier.v1.FleetService/ReportNode"],
      ]);
    },
    async stop() {
      child.kill();
      await closed;
      await rm(folder, { recursive: true, force: true });
    },
  };
}
