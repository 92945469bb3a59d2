import assert from "node:assert/strict";
import { button, dashboardTests, region, shows } from "./browser.mjs";
import { ANYCAST, IN_SINGAPORE } from "./service.mjs";

const ORIGINS = 3500;
const MOST_ELEMENTS = 1500;

// Every tenth is anycast.
const test = dashboardTests({
  origins: Array.from({ length: ORIGINS }, (_, index) => [
    "big",
    `site-${index + 1}.big.example`,
    (index + 1) % 10 === 0 ? ANYCAST : IN_SINGAPORE,
  ]),
});

test("3,500 origins are searched, sorted and paged in a small document", async (t) => {
  const { page } = t;
  async function startsWith(name) {
    await shows(page.locator("tbody tr").first(), `${name}.big.example`);
    assert((await page.locator("*").count()) < MOST_ELEMENTS);
  }
  await t.signInToZone("big");
  await startsWith("site-10");
  await shows(region(page, "Origins"), "1–50 of 3,500");

  await button(page, "Origin").click();
  await startsWith("site-1");
  await button(page, "Next").click();
  await startsWith("site-51");
  await button(page, "Origin").click();
  await startsWith("site-3500");

  await page.getByLabel("Search origins").fill("SITE-34 anycast");
  await startsWith("site-3490");
  await shows(region(page, "Origins"), "11 origins");

  await page.getByLabel("Search origins").fill("nothing like this");
  await button(page, "Show all origins").click();
  await startsWith("site-3500");
});

test("Back keeps the list's order, page and selection", async (t) => {
  const { page } = t;
  await t.signInToZone("big");
  await button(page, "Origin").click();
  await button(page, "Next").click();
  await page.getByLabel("Select site-52.big.example").check();
  await page.getByRole("link", { name: "site-53.big.example" }).click();
  await region(page, "Explanation").waitFor();
  await page.goBack();
  await shows(region(page, "Origins"), /1 selected.*51–100 of 3,500/);
  assert(await page.getByLabel("Select site-52.big.example").isChecked());
});

/** Starts to save 350 hints, and gives the route of the second batch, which is held. */
async function saveUpToSecondBatch({ page, signInToZone }) {
  let batches = 0;
  const held = new Promise((hold) =>
    page.route("**/cloud_regions/batch", (route) =>
      ++batches === 2 ? hold(route) : route.continue(),
    ),
  );
  await signInToZone("big");
  await page.getByLabel("Search origins").fill("site- anycast");
  await page.getByLabel("Select all that match").check();
  await button(page, "Edit hints").click();
  await page.getByLabel("Search regions").fill("aws:ap-southeast-1");
  await button(page, "Save 350 hints").click();
  return held;
}

async function deleteHints(service) {
  const path = "client/v4/zones/big/origin/cloud_regions";
  const { result } = await service.call("GET", `${path}?per_page=100`);
  await service.call(
    "DELETE",
    `${path}/batch`,
    result.map(({ origin_ip }) => origin_ip),
  );
  return result.length;
}

test("a bulk edit that fails part-way says what was saved, in the dialog and after it", async (t) => {
  const { page } = t;
  const errors = [{ message: "the database is full" }];
  await (await saveUpToSecondBatch(t)).fulfill({ status: 503, json: { errors } });
  const message = "Saved 100 of 350 hints. The database is full. Trying again is safe.";
  await shows(page.getByRole("dialog").getByRole("alert"), message);
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  await shows(page.locator(".toast"), message);
  await shows(page.locator(".stats"), /Hinted100/);
  assert.equal(await deleteHints(t.service), 100);
});

test("a bulk edit that fails after Escape says what was saved, and what may have been", async (t) => {
  const { page } = t;
  const second = await saveUpToSecondBatch(t);
  while ((await page.locator("dialog").count()) > 0) await page.keyboard.press("Escape");
  await second.abort();
  await shows(page.locator(".toast"), /Saved 100 of 350 hints.*100 more may have been saved/);
  await button(page, "Dismiss").click();
  await page.locator(".toast").waitFor({ state: "detached" });
  assert.equal(await deleteHints(t.service), 100);
});

test("a bulk edit covers every page, in as many batches as it takes", async (t) => {
  const { page, service } = t;
  await t.signInToZone("big");
  await button(page, "Needs a hint").click();
  await page.getByLabel("Select all that match").check();
  await button(page, "Edit hints").click();
  await shows(region(page, "Preview"), /350 origins.*SIN, then HKG/);
  await button(page, "Save 350 hints").click();
  await shows(region(page, "Origins"), "No origin matches");

  const { result_info } = await service.call("GET", "client/v4/zones/big/origin/cloud_regions");
  assert.equal(result_info.total_count, 350);
});
