import assert from "node:assert/strict";
import { button, confirm, dashboardTests, region, row, shows } from "./browser.mjs";
import { ANYCAST, IN_SINGAPORE, IN_VIRGINIA } from "./service.mjs";

const test = dashboardTests({
  origins: [
    ["shop", "api.shop.example", IN_SINGAPORE],
    ["shop", "www.shop.example", ANYCAST],
    ["shop", "old.shop.example", IN_VIRGINIA],
  ],
});

async function fillInPin({ page, signInAsOperator, visit }, ip, zone, primary) {
  await signInAsOperator();
  await visit("pins");
  await button(page, "Pin an origin").click();
  await page.getByLabel("Address or hostname").fill(ip);
  await page.getByLabel("Zone").fill(zone);
  await page.getByLabel("Primary").selectOption(primary);
}

test("a pin to a drained PoP warns before and after, until the PoP is undrained", async (t) => {
  const { page, service } = t;
  await service.call("PUT", "v1/drains/SYD");
  await fillInPin(t, "192.0.2.7", "", "SYD");
  await shows(page.getByRole("dialog").getByRole("note"), "SYD is drained");
  await confirm(page, "Pin anyway");
  await shows(page.locator(".toast"), "but SYD is drained");
  await shows(row(page, "192.0.2.7"), /Not applied.*SYD is drained/);
  assert.match((await service.cli("pin 192.0.2.7 SYD")).stderr, /warning: SYD is drained/);

  await service.call("DELETE", "v1/drains/SYD");
  await page.reload();
  await shows(row(page, "192.0.2.7"), "In force");
  assert.equal((await service.cli("pin 192.0.2.7 SYD")).stderr, "");
});

test("a pin in a mistyped zone warns", async (t) => {
  const { page, service } = t;
  await fillInPin(t, "192.0.2.9", "shpo", "NRT");
  await shows(page.getByRole("dialog").getByRole("note"), /shpo.* has no origin/);
  await button(page, "Pin anyway").waitFor();
  await page.getByLabel("Zone").fill("shop");
  await confirm(page, "Pin");
  await shows(row(page, "192.0.2.9 in zone shop"), "In force");
  const { stderr } = await service.cli("pin 192.0.2.9 NRT --zone shpo");
  assert.match(stderr, /warning: zone .shpo. has no origin/);
});

test("a region's pin lists the origins that follow it, and those that stay", async (t) => {
  const { page, service } = t;
  await service.setHint("shop", "www.shop.example", "ap-southeast-1");
  await t.signInAsOperator();
  await t.visit("regions");
  await page.getByLabel("Search regions").fill("aws singapore");
  await button(row(page, "aws:ap-southeast-1"), "Pin").first().click();
  await page.getByLabel("Primary").selectOption("NRT");
  await shows(region(page, "Follow the region"), /www\.shop\.exampleNRT, then SIN · Region hint/);
  await shows(region(page, "Stay where they are"), /api\.shop\.exampleSIN, then HKG · Lowest/);
  await confirm(page, "Pin");
  await shows(row(page, "aws:ap-southeast-1"), "Pinned");
  assert.equal(await service.tiers("shop", "www.shop.example"), "hint NRT SIN");
  assert.equal(await service.tiers("shop", "api.shop.example"), "probe SIN HKG");

  await page.getByLabel("Search regions").fill("aws ireland");
  await shows(page.locator("tbody tr").first(), "aws:eu-west-1");
});

for (const name of [IN_VIRGINIA, "old.shop.example"]) {
  test(`the dialog of ${name} shows and removes its address's pin for every zone`, async (t) => {
    const { page, service } = t;
    await service.call("PUT", "v1/pins", { ip: IN_VIRGINIA, primary: "GRU", fallback: "SJC" });
    await t.signInAsOperator();
    await t.visit(`zones/shop/origins/${name}`);
    await button(page, "Pin").click();
    await shows(page.getByRole("dialog"), `It follows the pin on ${IN_VIRGINIA} in every zone`);
    assert.equal(await page.getByLabel("Primary").inputValue(), "GRU");
    assert.equal(await page.getByRole("dialog").getByLabel("Fallback").inputValue(), "SJC");
    await page.getByLabel("Primary").selectOption("");
    await confirm(page, "Unpin");
    await shows(page.locator(".toast"), `Unpinned ${IN_VIRGINIA} in every zone`);
    assert.match(await service.tiers("shop", name), /^probe/);
  });
}
