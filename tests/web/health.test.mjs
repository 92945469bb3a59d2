import assert from "node:assert/strict";
import { stat } from "node:fs/promises";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { dashboardTests, region, row, shows } from "./browser.mjs";
import { IN_SINGAPORE } from "./service.mjs";
import { startWitnesses } from "./witnesses.mjs";

const origins = [["shop", "www.shop.example", IN_SINGAPORE]];

async function openHealth({ page, signInAsOperator, visit }) {
  await signInAsOperator();
  await visit("health");
  await region(page, "Agents").waitFor();
}

describe("with recorded probes", () => {
  const test = dashboardTests({ origins });

  test("they are as old as their recording, even after a round", async (t) => {
    await t.service.call("POST", "v1/replan");
    await openHealth(t);
    const days = Math.floor((Date.now() - Date.parse("2026-01-01T12:00:00Z")) / 86_400_000);
    await shows(
      t.page.locator(".stats"),
      new RegExp(`Recorded probes(${days - 1}|${days}) days ago`),
    );
    assert.equal(await t.page.getByText("Newest probe").count(), 0);
  });

  test("a range file with no date of its own shows when it was written", async (t) => {
    await openHealth(t);
    const file = row(t.page, "ranges/aws.json");
    await shows(file, /Written (just now|.* ago)/);
    const { mtimeMs } = await stat("examples/synthetic/ranges/aws.json");
    assert(
      Math.abs(Date.parse(await file.locator("time").getAttribute("datetime")) - mtimeMs) < 1001,
    );
  });

  test("an agent is not blamed for a fresh drain, nor for the browser's clock", async (t) => {
    const { page, service } = t;
    await service.call("POST", "v1/nodes", { node: "fra-1", pop: "FRA", ip: "10.0.0.1" });
    await service.reportApplied("fra-1");
    await service.call("PUT", "v1/drains/SIN");
    await page.clock.install({ time: Date.now() + 180_000 });
    await t.signInAsOperator();
    await shows(page.locator(".stats"), /Agents that lag0 of 1/);
    await t.visit("health");
    await shows(row(page, "fra-1"), /Applying(just now|\d+ s ago)/);
  });

  test("a service that stops is told of at any scroll position, and nothing stays green", async (t) => {
    const { page, service } = t;
    await page.clock.install();
    await t.signInAsOperator();
    const up = row(page, "Frankfurt").locator(".badge");
    const colour = () => up.evaluate((badge) => getComputedStyle(badge).color);
    const green = await colour();
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await service.stop();
    await page.clock.fastForward(6000);

    const banner = page.getByRole("alert").filter({ hasText: "The service does not answer" });
    assert.equal((await banner.boundingBox()).y, 0);
    assert((await page.evaluate(() => scrollY)) > 300);
    assert.notEqual(await colour(), green);
  });
});

for (const [held, settings] of [
  ["a freeze", ""],
  ["shadow mode", '[planning]\nmode = "shadow"\n'],
]) {
  describe(`under ${held}`, () => {
    const test = dashboardTests({ origins, settings, recorded: false });

    test("probes age while no agent reports", async (t) => {
      const { page, service } = t;
      async function endRoundWith(hoursAgo) {
        const time = new Date(Date.now() - hoursAgo * 3_600_000).toISOString();
        const samples = [{ pop: "SIN", target: IN_SINGAPORE, rtt_ms: 2, time }];
        await service.call("POST", "v1/probes", { samples });
        await service.call("POST", "v1/replan");
      }
      await endRoundWith(5.5);
      if (!settings) await service.call("PUT", "v1/freeze");
      await endRoundWith(3.5);
      await service.call("POST", "v1/replan");
      await openHealth(t);
      await shows(page.locator(".stat.warn"), "Newest probe 3 h ago");
      assert.equal(await page.getByText("uptier unfreeze").count(), settings ? 0 : 1);
    });
  });
}

describe("with witnesses", () => {
  const POPS = ["FRA", "IAD", "ORD", "SIN", "SYD"];
  const addressOf = (pop) => `10.0.0.${POPS.indexOf(pop) + 1}`;
  const test = dashboardTests({
    origins,
    recorded: false,
    pops: [
      "pop,latitude,longitude,asn",
      ...POPS.map((pop, index) => `${pop},0,${index * 30},${64501 + index}`),
      "",
    ].join("\n"),
    settings: '[failover]\ninterval = "1s"\n',
  });

  test("health tells of a waiting origin, a PoP that is down, and an alarm", async (t) => {
    const { page, service } = t;
    async function reloadOnce(path, isSo) {
      for (let tries = 0; !isSo(await service.call("GET", path)); tries++) {
        assert(tries < 300, `${isSo} never holds`);
        await sleep(100);
      }
      await page.reload();
    }
    for (const pop of POPS)
      await service.call("POST", "v1/nodes", { node: pop, pop, ip: addressOf(pop) });
    const witnesses = startWitnesses(service, POPS);
    try {
      await openHealth(t);
      await reloadOnce(
        "v1/health",
        (health) => health.witnesses.filter(({ state }) => state === "active").length === 5,
      );
      // Only a PoP that witnesses have reached can be marked down.
      await sleep(2500);

      witnesses.down.add("198.18.16.99").add(addressOf("SYD"));
      const members = [{ name: "198.18.16.99" }];
      await service.call("PUT", "v1/zones/shop/origins/new.shop.example", { members });
      await reloadOnce("v1/health", ({ outages }) => outages.some(({ state }) => state === "down"));
      await shows(page.getByRole("note"), /Waiting for witnesses: 1 originnew\.shop\.example/);
      await shows(page.getByRole("alert"), "Down: SYD");

      witnesses.down.add(addressOf("SIN")).add(addressOf("ORD"));
      await reloadOnce("v1/status", ({ frozen }) => frozen);
      await shows(page.getByRole("alert"), /An alarm holds the plan.*drain them/);
      assert.equal(await page.getByText("unfreeze").count(), 0);
      assert.match((await service.cli("unfreeze")).stderr, /an alarm still holds the plan/);
    } finally {
      await witnesses.stop();
    }
  });
});
