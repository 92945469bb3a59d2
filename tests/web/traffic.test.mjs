import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { button, dashboardTests, heading, PHONE, region, row, shows } from "./browser.mjs";
import { IN_SINGAPORE } from "./service.mjs";

const SHOP = "www.shop.example";
const BLOG = "www.blog.example";

const test = dashboardTests({
  origins: [
    ["shop", SHOP, IN_SINGAPORE],
    ["blog", BLOG, IN_SINGAPORE],
  ],
});

test("the page goes from no traffic to charts that say what they cover", async (t) => {
  const { page, service } = t;
  await service.call("POST", "v1/nodes", { node: "fra-1", pop: "FRA", ip: "10.0.0.1" });
  await service.call("POST", "v1/nodes", { node: "sin-1", pop: "SIN", ip: "10.0.0.2" });
  await t.signInAsOperator();
  await t.visit("traffic");
  await shows(page.getByRole("main"), "No traffic was counted");
  await shows(page.getByRole("note"), "0 of 2 nodes reported");

  const rows = [
    { hostname: SHOP, event: "client", result: "hit", count: 30 },
    { hostname: SHOP, event: "client", result: "peer_hit", pop: "sin", count: 10 },
    { hostname: SHOP, event: "fetch", result: "answered", pop: "sin", count: 10, bytes: 5000 },
    { hostname: BLOG, event: "client", result: "hit", count: 60 },
  ];
  await service.call("POST", "v1/traffic", { node: "fra-1", series: "a", batch: 1, rows });
  await service.call("PUT", "v1/drains/SIN");
  for (;;) {
    const { requests, plan_changes } = await service.call("GET", "v1/traffic");
    if (requests > 0 && plan_changes.some(({ cause }) => cause.includes("drain"))) break;
    await sleep(100);
  }
  await button(page, "1h").click();
  await shows(page.locator(".stats"), /Requests100.*Edge hits90%/);
  await shows(page.getByRole("note"), "1 of 2 nodes reported");
  await shows(region(page, "Hit ratio and offload"), /Edge 90%.*Upper tier 100%/);
  await shows(region(page, "Miss latency"), "Nothing to draw yet");
  await shows(region(page, "Plan changes"), "Drain");
  assert(await region(page, "Hit ratio and offload").locator(".plan-mark").count());

  await page.setViewportSize({ width: 1280, height: 800 });
  for (const title of ["Plan changes", "Between PoPs"]) {
    const table = page.getByRole("table", { name: title });
    assert.equal(await table.evaluate((element) => getComputedStyle(element).display), "table");
  }

  await page.setViewportSize({ width: 390, height: 800 });
  const [first, ...others] = await page
    .locator(".traffic-filters > *")
    .evaluateAll((filters) =>
      filters.map(({ offsetLeft, offsetWidth, offsetHeight }) => [
        offsetLeft,
        offsetWidth,
        offsetHeight,
      ]),
    );
  assert.deepEqual(others, [first, first]);

  await page.setViewportSize(PHONE);
  await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
  await page.getByLabel("Hostname").fill("typo.example");
  await page.keyboard.press("Enter");
  await shows(page.getByRole("alert"), "typo.example is not registered");
});

test("a customer goes from its origins to its own traffic alone", async (t) => {
  const { page } = t;
  await t.signInToZone("shop");
  await page.getByRole("link", { name: "Traffic" }).click();
  await heading(page, "Traffic of shop");
  await shows(row(page, "FRA"), /40.*75%/);
  await t.visit("traffic/blog");
  await shows(page.getByRole("alert"), "needs the token of zone blog");
});
