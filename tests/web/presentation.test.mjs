import assert from "node:assert/strict";
import { button, dashboardTests, heading, PHONE, region, row, shows, TABLET } from "./browser.mjs";
import { ANYCAST, examplePops, IN_SINGAPORE } from "./service.mjs";

const MARKUP = "<b id=injected>x</b>";
const LONG_NAME = `${"long".repeat(15)}.${"name".repeat(15)}.shop.example`;

const test = dashboardTests({
  origins: [
    ["shop", "www.shop.example", ANYCAST],
    ["shop", LONG_NAME, IN_SINGAPORE],
  ],
  pops: (await examplePops()).replace("Sydney", MARKUP),
});

const settled = (page) => page.locator(".spinner").first().waitFor({ state: "detached" });

function overflowing() {
  return [...document.querySelectorAll("html, .table, .dialog-body")]
    .filter((element) => element.scrollWidth > element.clientWidth)
    .map((element) => element.className || element.tagName);
}

function tooLowToTap() {
  return [
    ...document.querySelectorAll("button, input, select, textarea, nav a, td a, [role=option]"),
  ]
    .filter((element) => element.checkVisibility() && element.getBoundingClientRect().height < 44)
    .map((element) => element.outerHTML);
}

/** `findFaults` runs in the browser, on every page and in the hint dialog. */
async function checkEveryPage({ page, signInAsOperator, visit }, viewport, findFaults) {
  await page.setViewportSize(viewport);
  await signInAsOperator();
  const pages = {
    fleet: "Fleet",
    traffic: "Traffic",
    zones: "Zones",
    regions: "Regions",
    pins: "Pins",
    health: "Health",
    decisions: "Decisions",
    "zones/shop": "Origins of shop",
    [`zones/shop/origins/${LONG_NAME}`]: LONG_NAME,
    "zones/shop/origins/www.shop.example": "www.shop.example",
  };
  for (const [route, title] of Object.entries(pages)) {
    await visit(route);
    await heading(page, title);
    await settled(page);
    assert.equal(await page.getByRole("alert").count(), 0, route);
    assert.deepEqual(await page.evaluate(findFaults), [], route);
  }
  await button(page, "Set region hint").click();
  await shows(region(page, "Preview"), "SIN, then HKG");
  assert.deepEqual(await page.evaluate(findFaults), []);
}

test("nothing scrolls sideways at a phone's width", (t) => checkEveryPage(t, PHONE, overflowing));
test("nothing scrolls sideways at a tablet's width", (t) => checkEveryPage(t, TABLET, overflowing));
test("controls on a phone are 44 px high", (t) => checkEveryPage(t, PHONE, tooLowToTap));

test("the search finds a reason, a suggestion, an address and a PoP of the spread", async (t) => {
  const { page } = t;
  await t.signInToZone("shop");
  await page.getByLabel("Search origins").fill(`want suggested ${ANYCAST} SJC`);
  await row(page, LONG_NAME).waitFor({ state: "detached" });
  await row(page, "www.shop.example").waitFor();
});

test("markup in names stays text", async ({ page, signInAsOperator, visit }) => {
  async function staysText(locator) {
    await shows(locator, MARKUP);
    assert.equal(await page.locator("#injected").count(), 0);
  }
  await signInAsOperator();
  await staysText(row(page, "SYD"));
  await staysText(page.locator(".map"));
  await visit(`zones/shop/origins/${encodeURIComponent(MARKUP)}`);
  await staysText(page.locator("h1"));
  await staysText(page.getByRole("alert"));
});

test("the theme follows the system until it is switched", async ({ page, signInToZone }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await signInToZone("shop");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await button(page, "Switch between light and dark").click();
  await page.reload();
  assert.equal(await background(), light);
});

test("an empty zone says what to do, and can look up any address", async (t) => {
  const { page } = t;
  await t.signInToZone("empty");
  await shows(page.getByRole("main"), "This zone has no origins yet");
  await page.getByLabel("Any IP address").fill("2001:db8:1::10");
  await button(page, "Look up").click();
  await shows(page.locator(".stats"), /Unicast.*NRT/);
});

test("a slow answer shows as loading, and a failed one can be tried again", async (t) => {
  const { page } = t;
  const origins = "**/v1/zones/shop/origins?*";
  const held = new Promise((hold) => page.route(origins, hold, { times: 1 }));
  await t.signInToZone("shop");
  await shows(page.getByRole("status"), "Loading the origins");

  const errors = [{ message: "the state cannot be read" }];
  await (await held).fulfill({ status: 503, json: { errors } });
  await shows(page.getByRole("alert"), /Could not load the origins.*the state cannot be read/);

  await page.route(origins, (route) => route.abort(), { times: 1 });
  await button(page, "Try again").click();
  await shows(page.getByRole("alert"), "The service did not answer");

  // Being over the rate limit is retried without a word.
  await page.route(origins, (route) => route.fulfill({ status: 429, json: { errors } }), {
    times: 1,
  });
  await button(page, "Try again").click();
  await row(page, "www.shop.example").waitFor();
});
