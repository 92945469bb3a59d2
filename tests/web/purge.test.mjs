import assert from "node:assert/strict";
import { button, dashboardTests, PHONE, region, shows } from "./browser.mjs";
import { IN_SINGAPORE } from "./service.mjs";

// Each test purges in a zone of its own.
const test = dashboardTests({
  origins: ["kinds", "refused", "nodes"].map((zone) => [zone, `*.${zone}.example`, IN_SINGAPORE]),
});

async function fillIn(page, scope, lines) {
  await button(page, "Purge").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, scope).click();
  if (lines) await dialog.getByRole("textbox").fill(lines);
  return dialog;
}

async function purgesIn(service, zone) {
  const { entries } = await service.call("GET", `v1/audit?zone=${zone}`);
  return entries.filter(({ action }) => action === "purge").map(({ detail }) => detail);
}

test("each kind of purge reaches the service, hard or soft", async (t) => {
  const { page, service } = t;
  await t.signInToZone("kinds");
  for (const [scope, lines, what] of [
    ["URLs", " https://a.kinds.example/1?x \n\na.kinds.example/2", "2 URLs"],
    ["Prefixes", "a.kinds.example/img/", "1 prefix"],
    ["Tags", "news", "1 tag"],
    ["Hostnames", "*.kinds.example", "1 hostname"],
  ]) {
    await button(await fillIn(page, scope, lines), "Purge").click();
    await shows(region(page, "Purge progress"), `Purge of ${what}`);
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }
  const dialog = await fillIn(page, "Everything");
  await dialog.getByLabel("Soft").check();
  await button(dialog, "Purge everything").click();
  await shows(region(page, "Purge progress"), /everything.*No node is enrolled/);
  assert.deepEqual((await purgesIn(service, "kinds")).reverse(), [
    "a.kinds.example/1",
    "a.kinds.example/2",
    "prefix a.kinds.example/img/",
    "tag news",
    "*.kinds.example",
    "*.kinds.example (soft)",
  ]);
});

test("a bad purge stays in the form with its cause, even on a phone", async (t) => {
  const { page, service } = t;
  await page.setViewportSize(PHONE);
  await t.signInToZone("refused");
  const dialog = await fillIn(page, "URLs");
  assert(await button(dialog, "Purge").isDisabled());
  await dialog.getByRole("textbox").fill("a.refused.example/\n".repeat(101));
  await shows(dialog, /up to 100 lines.*choose Prefixes/);
  assert(await button(dialog, "Purge").isDisabled());

  await dialog.getByRole("textbox").fill("a.refused.example/ok\nwww.kinds.example/theirs");
  await button(dialog, "Purge").click();
  await shows(dialog.getByRole("alert"), "www.kinds.example is not registered in zone refused");
  assert(await dialog.evaluate((element) => element.scrollWidth <= element.clientWidth));
  assert.deepEqual(await purgesIn(service, "refused"), []);
});

test("progress follows the nodes, and names those that lag to the operator", async (t) => {
  const { page, service } = t;
  for (const [node, ip] of Object.entries({ quick: "198.51.100.1", slow: "198.51.100.2" })) {
    await service.call("POST", "v1/nodes", { node, ip, pop: "FRA" });
  }
  await t.signInAsOperator();
  await t.visit("zones/nodes");
  await button(await fillIn(page, "Tags", "news"), "Purge").click();
  const progress = region(page, "Purge progress");
  await shows(progress, "Done on 0 of 2 nodes so far. Waiting for quick, slow.");
  await service.reportApplied("quick");
  await shows(progress, "Done on 1 of 2 nodes so far. Waiting for slow.");
  await service.reportApplied("slow");
  await shows(progress, "Done on 2 nodes.");
  await button(progress, "Dismiss").click();
  await progress.waitFor({ state: "detached" });
});
