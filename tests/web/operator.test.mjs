import assert from "node:assert/strict";
import { amend, button, confirm, dashboardTests, region, row, shows } from "./browser.mjs";
import { IN_SINGAPORE } from "./service.mjs";

const HOST = "api.shop.example";
const test = dashboardTests({ origins: [["shop", HOST, IN_SINGAPORE]] });

test("the fleet marks a suspect location, and a PoP can be drained", async (t) => {
  const { page, service } = t;
  await t.signInAsOperator();
  await shows(row(page, "Portland"), "Suspect location");
  assert.equal(await page.locator(".map .marker").count(), 14);
  assert.equal(await page.locator(".map .disc.suspect").count(), 1);

  await button(row(page, "Singapore"), "Drain").click();
  await confirm(page, "Drain");
  await shows(row(page, "Singapore"), "Drained");
  assert.match(await service.tiers("shop", HOST), /^probe HKG/);

  await button(row(page, "Singapore"), "Undrain").click();
  await confirm(page, "Undrain");
  await button(row(page, "Singapore"), "Drain").waitFor();
  assert.deepEqual((await service.call("GET", "v1/status")).drained, []);
});

test("a drain's warning stays until the PoP is undrained", async (t) => {
  const { page } = t;
  await amend(page, "v1/drains/SYD", { warning: "some origins have no fallback" });
  await t.signInAsOperator();
  await button(row(page, "Sydney"), "Drain").click();
  await confirm(page, "Drain");
  await shows(page.getByRole("alert"), /SYD.*Some origins have no fallback/);
  await button(row(page, "Sydney"), "Undrain").click();
  await confirm(page, "Undrain");
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("health tells of a database that refuses writes", async (t) => {
  const { page } = t;
  await amend(page, "v1/status", { database_error: "connection lost" });
  await t.signInAsOperator();
  await t.visit("health");
  await shows(page.getByRole("alert"), /writes are refused.*connection lost/);
});

test("a region shows its tallies, or that it rests on geography, and can be pinned", async (t) => {
  const { page } = t;
  await t.signInAsOperator();
  await t.visit("regions");
  await shows(row(page, "aws:ap-southeast-1"), /Vote.*SIN 67%.*HKG 33%/);
  await page.getByLabel("Search regions").fill("aws:eu-west-1");
  await shows(row(page, "aws:eu-west-1"), /Geography.*LHR/);

  await button(row(page, "aws:eu-west-1"), "Pin").click();
  await page.getByLabel("Primary").selectOption("FRA");
  await confirm(page, "Pin");
  await shows(row(page, "aws:eu-west-1"), /Pinned\s*FRA/);

  await row(page, "aws:eu-west-1").getByRole("button").click();
  await page.getByLabel("Primary").locator("[value=FRA]:checked").waitFor({ state: "attached" });
  await page.getByLabel("Primary").selectOption("");
  await confirm(page, "Unpin");
  await shows(row(page, "aws:eu-west-1"), "Geography");
});

test("an origin is pinned from its page, and unpinned from the list", async (t) => {
  const { page, service } = t;
  await t.signInAsOperator();
  await t.visit(`zones/shop/origins/${HOST}`);
  await button(page, "Pin").click();
  await page.getByLabel("Primary").selectOption("NRT");
  await page.getByLabel("Fallback").selectOption("SJC");
  await confirm(page, "Pin");
  await shows(page.locator(".stats"), "Pinned by the operator");
  assert.equal(await service.tiers("shop", HOST), "pin NRT SJC");

  await t.visit("pins");
  await button(row(page, HOST), "Unpin").click();
  await confirm(page, "Unpin");
  await row(page, HOST).waitFor({ state: "detached" });
  assert.match(await service.tiers("shop", HOST), /^probe/);
});

test("the map colours PoPs by contour, and zooms and pans from the keyboard", async (t) => {
  const { page, service } = t;
  const { pops } = await service.call("GET", "v1/pops");
  const contourOf = ({ pop }) => (["FRA", "LHR"].includes(pop) ? "europe" : "");
  await amend(page, "v1/pops", { pops: pops.map((pop) => ({ ...pop, contour: contourOf(pop) })) });
  await t.signInAsOperator();
  await button(region(page, "Map"), "Contour").click();
  await shows(page.getByRole("list", { name: "Legend" }), "europe");
  assert.equal(await page.locator(".map .hue-0").count(), 2);

  const sydney = page.locator(".map .marker").filter({ hasText: "Sydney" });
  await button(page, "Zoom in").press("Enter");
  await sydney.waitFor({ state: "detached" });
  for (const key of ["ArrowRight", "ArrowDown"]) {
    for (let presses = 0; presses < 5; presses++) await page.keyboard.press(key);
  }
  await sydney.waitFor();
});

test("agents that lag come first, and feeds show their age", async (t) => {
  const { page } = t;
  const reported = new Date().toISOString();
  const node = { pop: "FRA", state: "active", note: "" };
  await amend(page, "v1/nodes", {
    plan_version: "9",
    nodes: [
      { ...node, node: "fra-1", applied_version: "9", reported },
      { ...node, node: "fra-2", applied_version: "6", reported },
      { ...node, node: "fra-3", applied_version: "9", reported: "2020-01-01T00:00:00Z" },
      { ...node, node: "fra-4", applied_version: "0" },
    ],
  });
  await amend(page, "v1/versions?limit=1000", {
    versions: [{ version: "9", time: new Date(Date.now() - 90_000).toISOString() }],
  });
  await amend(page, "v1/status", {
    feeds: [{ name: "aws", confirmed: reported, age_seconds: 7200, prefixes: 6, last_error: "" }],
  });
  await t.signInAsOperator();
  await shows(page.locator(".stats"), /Agents that lag\s*3 of 4/);
  await t.visit("health");
  await shows(region(page, "Agents"), /Behind the plan.*Silent.*No report.*Up to date/);
  await shows(region(page, "Range feeds"), /aws.*2 h ago/);
});

test("an old range file shows its own date, and a warning", async (t) => {
  const { page } = t;
  const file = { vendor: "aws", path: "aws.json", prefixes: 1, warning: "aws.json is old" };
  await amend(page, "v1/status", {
    range_files: [{ ...file, published: "2025-06-25T11:13:20Z", published_age_seconds: 47520000 }],
  });
  await t.signInAsOperator();
  await t.visit("health");
  await shows(region(page, "Range files"), /aws.*2025-06-25.*550 days ago/);
  await page.getByText("aws.json is old").waitFor();
});

test("shadow decisions are told from enforced ones, and found by their evidence", async (t) => {
  const { page } = t;
  const event = { time: new Date().toISOString(), kind: "pop.down", evidence: "3 networks agree" };
  const shadow = {
    ...event,
    id: "2",
    subject: "SYD",
    enforced: false,
    action: "would pass it over",
  };
  const enforced = {
    ...event,
    id: "1",
    subject: "GRU",
    enforced: true,
    action: "passed it over",
    evidence: "home.example lost it",
  };
  await amend(page, "v1/events?limit=1000", { events: [shadow] });
  await amend(page, "v1/events?limit=1000&all=true", { events: [shadow, enforced] });
  await t.signInAsOperator();
  await t.visit("decisions");
  await shows(row(page, "SYD"), /Shadow.*Would pass it over.*3 networks agree/);
  assert.equal(await row(page, "GRU").count(), 0);
  await button(page, "All").click();
  await shows(row(page, "GRU"), "Enforced");

  await page.getByLabel("Search decisions").fill("home.example");
  await row(page, "SYD").waitFor({ state: "detached" });
  await shows(row(page, "GRU"), /Passed it overhome\.example lost it/);
});

test("a drained PoP is not called down", async (t) => {
  const { page, service } = t;
  await service.call("PUT", "v1/drains/SIN");
  await t.signInAsOperator();
  await shows(page.locator(".stats"), /PoPs up13 of 141 drained/);
  await t.visit(`zones/shop/origins/${HOST}`);
  await shows(row(page, "SIN"), "Is drained");
  await shows(region(page, "Explanation"), /SIN would win.*but\s+it\s+is\s+drained/s);
  assert.doesNotMatch(await page.getByRole("main").innerText(), /\bdown\b/i);
  await service.call("DELETE", "v1/drains/SIN");
});

test("a hostname that begins a message keeps its case", async (t) => {
  const { page } = t;
  await amend(page, "v1/health", { alerts: [`${HOST} is down`, "node fra-1 is sick"] });
  await t.signInAsOperator();
  await shows(page.getByRole("note"), /^Node fra-1 is sick/);
  await shows(page.getByRole("note"), /^api\.shop\.example is down/);
});
