import assert from "node:assert/strict";
import { button, confirm, dashboardTests, region, row, shows } from "./browser.mjs";
import { ANYCAST, IN_SINGAPORE, IN_VIRGINIA } from "./service.mjs";

// Each test edits a zone of its own. The origin in Singapore makes that region the suggestion.
const ZONES = [
  "table",
  "map",
  "unicast",
  "bulk",
  "keys",
  "refused",
  "heir",
  "live",
  "retry",
  "typed",
  "pinned",
  "switch",
  "pool",
];
const test = dashboardTests({
  origins: ZONES.flatMap((zone) => [
    [zone, `api.${zone}.example`, zone === "unicast" ? IN_VIRGINIA : IN_SINGAPORE],
    [zone, `shop.${zone}.example`, ANYCAST],
    [zone, `www.${zone}.example`, ANYCAST],
  ]),
});

async function chooseRegion(page, query, name) {
  await page.getByLabel("Search regions").fill(query);
  await page.getByRole("dialog").getByRole("option", { name }).click();
}

test("the anycast origin comes first, and takes its suggested hint after a preview", async (t) => {
  const { page, service } = t;
  await t.signInToZone("table");
  const first = page.locator("tbody tr").first();
  await shows(first, /shop\.table\.example.*Anycast.*8 PoPs.*for want of a hint/);

  await button(first, "Set region hint").click();
  await shows(page.getByRole("option").first(), /aws:ap-southeast-1.*Suggested/);
  await shows(region(page, "Preview"), /Spread over 8 PoPs.*SIN, then HKG/);
  assert.equal(await service.tiers("table", "shop.table.example"), "spread");

  await button(page, "Save hint").click();
  await shows(row(page, "shop.table.example"), /aws:ap-southeast-1.*SIN.*HKG.*Region hint/);
  assert.equal(await service.tiers("table", "shop.table.example"), "hint SIN HKG");
});

test("an origin's page proves anycast, and shows a miss before and after a hint", async (t) => {
  const { page, service } = t;
  await t.signInToZone("map");
  await page.getByRole("link", { name: "www.map.example" }).click();
  await shows(region(page, "Why it must be anycast"), "ORD and SIN are 15,072 km apart");
  await shows(region(page, "Explanation"), "It is anycast");
  await shows(page.locator(".map .label"), "ORD 0.48 ms");
  assert.equal(await page.locator(".map .disc.proof").count(), 2);

  await page.getByLabel("From edge").selectOption("SEA");
  await page.getByLabel("Try a hint").selectOption("aws:eu-west-1");
  await shows(region(page, "With no hint"), /In force.*SEA → SJC → origin/);
  await shows(region(page, "With aws:eu-west-1"), "SEA → LHR → origin");
  assert.equal(await page.locator(".map .miss").count(), 2);
  assert.equal(await service.tiers("map", "www.map.example"), "spread");

  await button(page, "Set region hint").click();
  await chooseRegion(page, "singapore aws", "aws:ap-southeast-1 Suggested");
  await button(page, "Save hint").click();
  await shows(region(page, "With aws:ap-southeast-1"), /In force.*SEA → SIN → origin/);
  await shows(region(page, "Moves"), /SIN, then HKG.*was spread over/);
});

test("a hint for an origin that is not anycast waits behind a warning", async (t) => {
  const { page, service } = t;
  await t.signInToZone("unicast");
  await button(row(page, "api.unicast.example"), "Set region hint").click();
  await shows(page.getByRole("note"), "This origin is not known to be anycast");
  await chooseRegion(page, "ap-southeast-1", "aws:ap-southeast-1 Singapore");
  await shows(region(page, "Preview"), /IAD, then ORD.*SIN, then HKG/);
  assert(await button(page, "Save hint").isDisabled());

  await page.getByLabel("Set the hint anyway").check();
  await button(page, "Save hint").click();
  await shows(row(page, "api.unicast.example"), "Warning");
  assert.equal(await service.tiers("unicast", "api.unicast.example"), "hint SIN HKG");
});

test("hints are set and removed in bulk", async ({ page, service, signInToZone }) => {
  const allTiers = () =>
    Promise.all(
      ["api", "shop", "www"].map((host) => service.tiers("bulk", `${host}.bulk.example`)),
    );
  await signInToZone("bulk");
  await page.getByLabel("Select shop.bulk.example").check();
  await page.getByLabel("Select www.bulk.example").check();
  await button(page, "Edit hints").click();
  await chooseRegion(page, "eu-west-1", "aws:eu-west-1");
  await shows(region(page, "Preview"), /2 origins.*LHR, then FRA/);
  await button(page, "Save 2 hints").click();
  await shows(row(page, "www.bulk.example"), "LHR");
  assert.deepEqual(await allTiers(), ["probe SIN HKG", "hint LHR FRA", "hint LHR FRA"]);
  await region(page, "Origins").and(page.locator(":focus")).waitFor();

  await page.getByLabel("Select all that match").check();
  await button(page, "Edit hints").click();
  await chooseRegion(page, "no hint", "No hint");
  await button(page, "Remove 2 hints").click();
  await shows(row(page, "www.bulk.example"), "for want of a hint");
  assert.deepEqual(await allTiers(), ["probe SIN HKG", "spread", "spread"]);
});

test("a hint can be set with the keyboard alone", async ({ page, service }) => {
  const { keyboard } = page;
  const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
  async function tabTo(locator) {
    await locator.waitFor();
    for (let presses = 0; !(await hasFocus(locator)); presses++) {
      assert(presses < 40, `Tab never reaches ${locator}`);
      await keyboard.press("Tab");
    }
  }

  await page.goto(service.url);
  await tabTo(page.getByLabel("Token"));
  await keyboard.insertText((await service.newToken("zone", "keys")).secret);
  await keyboard.press("Enter");

  const opener = button(row(page, "shop.keys.example"), "Set region hint");
  await tabTo(opener);
  await keyboard.press("Enter");
  await page.getByRole("dialog").waitFor();
  await keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  assert(await hasFocus(opener));

  await keyboard.press("Enter");
  await page.getByRole("option").first().waitFor();
  await keyboard.type("aws:eu-west-");
  for (const key of ["ArrowDown", "ArrowUp", "Enter"]) await keyboard.press(key);
  await shows(region(page, "Preview"), "LHR, then FRA");
  await tabTo(button(page, "Save hint"));
  await keyboard.press("Enter");
  await shows(row(page, "shop.keys.example"), "aws:eu-west-1");
  assert.equal(await service.tiers("keys", "shop.keys.example"), "hint LHR FRA");
});

test("a hint that is refused keeps the dialog open, and says why", async (t) => {
  const { page } = t;
  const failed = [{ origin_ip: "shop.refused.example", error: "the zone is full" }];
  await page.route("**/cloud_regions/batch", (route) =>
    route.fulfill({ json: { result: { failed } } }),
  );
  await t.signInToZone("refused");
  await button(row(page, "shop.refused.example"), "Set region hint").click();
  await button(page, "Save hint").click();
  await shows(
    page.getByRole("dialog").getByRole("alert"),
    "shop.refused.example: the zone is full",
  );
});

const batchOf = (zone) => `client/v4/zones/${zone}/origin/cloud_regions/batch`;

function setHints(service, zone, names, region) {
  const mappings = names.map((origin_ip) => ({ origin_ip, vendor: "aws", region }));
  return service.call("PUT", batchOf(zone), mappings);
}

test("a hostname that inherits its address's hint says where it is set", async (t) => {
  const { page, service } = t;
  await setHints(service, "heir", [ANYCAST], "eu-west-1");
  await t.signInToZone("heir");
  await button(page, "Hinted").click();
  await row(page, "api.heir.example").waitFor({ state: "detached" });
  await shows(row(page, "www.heir.example"), /Inherited from 203\.0\.113\.10.*aws:eu-west-1/);

  await page.getByRole("link", { name: "www.heir.example" }).click();
  await shows(page.locator(".stats"), /aws:eu-west-1.*Inherited from the hint on 203\.0\.113\.10/);
  await shows(region(page, `With the hint on ${ANYCAST}`), /In force.*LHR → origin/);
  await shows(region(page, "Explanation"), /hint\s+that\s+its\s+address\s+203\.0\.113\.10/);
  assert.equal(await page.getByText("With no hint").count(), 0);
});

test("a hint set elsewhere reaches an origin's page, and the table", async (t) => {
  const { page, service } = t;
  await page.clock.install();
  await t.signInToZone("live");
  await page.getByRole("link", { name: "www.live.example" }).click();
  await shows(region(page, "With no hint"), "In force");

  await setHints(service, "live", ["www.live.example"], "eu-west-1");
  await page.clock.fastForward("01:00");
  await shows(page.locator(".stats"), /aws:eu-west-1.*From the hint/);
  await shows(region(page, "With aws:eu-west-1"), "In force");

  await setHints(service, "live", ["shop.live.example"], "us-east-1");
  await page.getByRole("link", { name: "Origins of live" }).click();
  await shows(row(page, "shop.live.example"), "aws:us-east-1");

  await button(row(page, "www.live.example"), "Change hint").click();
  await shows(page.locator("[role=option].active"), "aws:eu-west-1");
});

test("a removal that partly failed can be tried again", async (t) => {
  const { page, service } = t;
  const [gone, stuck] = ["shop.retry.example", "www.retry.example"];
  await setHints(service, "retry", [gone, stuck], "eu-west-1");
  await t.signInToZone("retry");
  await page.getByLabel("Select all that match").check();
  await button(page, "Edit hints").click();
  await chooseRegion(page, "no hint", "No hint");

  async function removeOnlyOne(route) {
    await service.call("DELETE", batchOf("retry"), [gone]);
    await route.fulfill({ json: { result: { failed: [{ origin_ip: stuck, error: "busy" }] } } });
  }
  await page.route("**/cloud_regions/batch", removeOnlyOne, { times: 1 });
  await button(page, "Remove 2 hints").click();
  await shows(page.getByRole("dialog").getByRole("alert"), "1 of 2 could not be removed");

  await button(page, "Remove 2 hints").click();
  await shows(page.locator(".toast"), "Removed the hint from 2 origins");
  assert.equal(await service.tiers("retry", stuck), "spread");
});

test("typing ends the suggestion, so that Save never takes a hidden region", async (t) => {
  const { page, service } = t;
  await t.signInToZone("typed");
  await button(row(page, "shop.typed.example"), "Set region hint").click();
  await shows(region(page, "Preview"), "SIN, then HKG");
  await page.getByLabel("Search regions").fill("germany");
  await shows(page.getByRole("option"), /aws:eu-central-1.*Frankfurt, Germany/);
  await shows(region(page, "Preview"), "Choose a region");
  assert(await button(page, "Save hint").isDisabled());

  await page.getByLabel("Search regions").fill("eu-west-1");
  await button(page, "Save hint").click();
  await shows(row(page, "shop.typed.example"), "aws:eu-west-1");
  assert.equal(await service.tiers("typed", "shop.typed.example"), "hint LHR FRA");
});

async function checkHintIsOverruled({ page, visit }, zone, reason) {
  await shows(row(page, `www.${zone}.example`), new RegExp(`aws:eu-west-1Not in force.*${reason}`));
  await shows(page.locator(".stats"), /Hinted11 not in force/);
  await visit(`zones/${zone}/origins/www.${zone}.example`);
  await shows(page.locator(".stats"), "From the hint, which is not in force");
  await shows(region(page, "With aws:eu-west-1"), new RegExp(`Overruled.*${reason}`));
  assert.equal(await page.getByText("In force", { exact: true }).count(), 0);
}

test("a hint is not in force under a pin", async (t) => {
  await t.service.setHint("pinned", "www.pinned.example", "eu-west-1");
  await t.service.call("PUT", "v1/pins", { ip: "www.pinned.example", primary: "NRT" });
  await t.signInToZone("pinned");
  await checkHintIsOverruled(t, "pinned", "Pinned by the operator");
});

test("a zone's switches flip, overrule its hints, and are named in its history", async (t) => {
  const { page, service } = t;
  const switchOf = (name, checked) => page.getByRole("switch", { name, checked });
  async function flip(name, to) {
    await t.visit("zones/switch");
    await switchOf(name, to === "off").click();
    await confirm(page, `Turn ${to}`);
    await switchOf(name, to === "on").waitFor();
  }
  await service.setHint("switch", "www.switch.example", "eu-west-1");
  await t.signInToZone("switch");

  await flip("Regional tier", "on");
  const { result } = await service.call(
    "GET",
    "client/v4/zones/switch/cache/regional_tiered_cache",
  );
  assert.equal(result.value, "on");

  await flip("Smart topology", "off");
  await shows(region(page, "Switches"), "No effect while smart topology is off");
  await checkHintIsOverruled(t, "switch", "Smart topology is off");
  await flip("Tiered caching", "off");
  await checkHintIsOverruled(t, "switch", "Tiered caching is off");
  await shows(
    region(page, "Moves"),
    /Tiered caching off in zone switch.*Smart topology off in zone/,
  );

  const { secret } = await service.newToken("zone", "switch");
  const { stdout } = await service.cli(
    "history moves --zone switch --ip www.switch.example",
    secret,
  );
  assert.match(stdout, /tiered_caching off in zone switch/);
});

test("a pool says which member has a hint", async (t) => {
  const { page, service } = t;
  const members = [{ name: IN_VIRGINIA, weight: 3 }, { name: ANYCAST }];
  await service.call("PUT", "v1/zones/pool/origins/lb.pool.example", { members });
  await service.setHint("pool", ANYCAST, "ap-southeast-1");
  await t.signInToZone("pool");
  await shows(
    row(page, "lb.pool.example"),
    /For member 203\.0\.113\.10aws:ap-southeast-1.*Best for the pool/,
  );

  await page.getByRole("link", { name: "lb.pool.example" }).click();
  await shows(
    page.locator(".stats"),
    /RegionSeveral.*203\.0\.113\.10 has a hint for aws:ap-southeast-1/,
  );
  await shows(region(page, `With the hint on ${ANYCAST}`), "In force");
  await shows(region(page, "Explanation"), /by\s+its\s+weight,\s+IAD2?\s+does\s+best\./);
  assert.doesNotMatch(await page.getByRole("main").innerText(), /As its vendor|With no hint/);
});
