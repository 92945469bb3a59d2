// Drives the dashboard in headless Chromium. Every test also fails on a script error, a violation
// of the Content-Security-Policy, or a request to anywhere but the service.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { OPERATOR_TOKEN, startService } from "./service.mjs";

const require = createRequire(new URL("../../web/package.json", import.meta.url));
const { chromium } = require("playwright-core");

export const DESKTOP = { width: 1360, height: 900 };
export const TABLET = { width: 768, height: 1024 };
export const PHONE = { width: 360, height: 740 };

/** It only keeps a failure from hanging. */
const PATIENCE_MS = 20_000;

export function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  assert(executablePath, "chromium is not on PATH");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-gpu",
      "--disable-quic",
      "--disable-sync",
      "--no-first-run",
    ],
  });
}

/** Gives a `test` whose tests share one service and one browser, each with a fresh profile. */
export function dashboardTests(setup) {
  let service;
  let browser;
  before(async () => {
    service = await startService(setup);
    browser = await launchChromium();
  });
  after(() => Promise.all([browser?.close(), service?.stop()]));

  return (name, body) =>
    test(name, async (t) => {
      const page = await browser.newPage({ viewport: DESKTOP, reducedMotion: "reduce" });
      t.after(() => page.close());
      page.setDefaultTimeout(PATIENCE_MS);
      const faults = await watchForFaults(page, service.url);
      await body({ page, service, ...navigation(page, service) });
      assert.deepEqual(faults, []);
    });
}

async function watchForFaults(page, home) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => {
    if (!request.url().startsWith(home)) faults.push(`a request to ${request.url()}`);
  });
  await page.exposeFunction("reportViolation", (what) => faults.push(`a violation of ${what}`));
  await page.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) =>
      window.reportViolation(event.violatedDirective),
    );
  });
  return faults;
}

function navigation(page, service) {
  async function signIn(token) {
    await page.goto(`${service.url}#token=${token}`);
    await button(page, "Sign out").waitFor();
  }
  return {
    signInAsOperator: () => signIn(OPERATOR_TOKEN),
    signInToZone: async (zone) => signIn((await service.newToken("zone", zone)).secret),
    visit: (route) => page.goto(`${service.url}#/${route}`),
  };
}

export function button(within, name) {
  return within.getByRole("button", { name, exact: true });
}

export function region(page, name) {
  return page.getByRole("region", { name, exact: true });
}

export function row(page, text) {
  return page.locator("tbody tr").filter({ hasText: text });
}

/** Waits until the element is there, and has the text. */
export function shows(locator, text) {
  return locator.filter({ hasText: text }).first().waitFor();
}

export function heading(page, name) {
  return page.getByRole("heading", { name, exact: true }).waitFor();
}

export function confirm(page, verb) {
  return button(page.getByRole("dialog"), verb).click();
}

/** Lays fields over the service's own answer, for what would take real agents or feeds to cause. */
export function amend(page, path, fields) {
  return page.route(
    ({ href }) => href.endsWith(`/${path}`),
    async (route) => {
      const response = await route.fetch();
      assert(response.ok(), await response.text());
      await route.fulfill({ json: { ...(await response.json()), ...fields } });
    },
  );
}
