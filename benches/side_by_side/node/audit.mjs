// What one would write without Reflexion: axe on each page, each control from a fresh load, each link requested once.

/* global process */

import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { TAGS } from "./wcag.mjs";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{index: number, kind: string, likeness: string}} Control */

const CONTROLS =
  "button, input:not([type=hidden]), select, textarea, summary, [role=button], [onclick], " +
  "a[href='#'], a[href^='javascript:']";
/** Only a control that has shown no effect yet is waited for. */
const PATIENCE_MS = 1000;

/** @type {{pages: string[], launch: object, workers: number, once: boolean}} */
const job = JSON.parse(readFileSync(process.argv[2], "utf8"));
const result = { pages: 0, controls: 0, links: 0, faults: /** @type {string[]} */ ([]) };
const [violations, links, used] = [new Set(), new Set(), new Set()];

/** Runs in the page. @param {string} selector */
function survey(selector) {
  const controls = [...document.querySelectorAll(selector)].flatMap((element, index) => {
    const field = /** @type {HTMLInputElement} */ (element);
    const { width, height } = field.getBoundingClientRect();
    if (field.disabled || width < 2 || height < 2 || !field.checkVisibility({ visibilityProperty: true })) return [];
    const isText = field.matches("textarea, input") && /^(text|textarea|search)$/.test(field.type);
    const kind = field.matches("select") ? "select" : isText ? "text" : "click";
    const label = kind === "click" ? field.textContent?.trim() || field.value : "";
    return [{ index, kind, likeness: [field.localName, field.type, field.id, field.name, label].join() }];
  });
  const addresses = [...document.links].filter((link) => link.origin === location.origin);
  return { controls, addresses: addresses.map((link) => link.href.split("#")[0]) };
}

/** Runs in the page. */
function snapshot() {
  const fields = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("input, select, textarea")]);
  return [location.href, document.body.innerHTML, ...fields.map((field) => [field.value, field.checked])].join();
}

/** Runs in the page. @param {HTMLButtonElement} button */
function fillRequired(button) {
  for (const field of button.form?.querySelectorAll("input:invalid") ?? []) {
    /** @type {HTMLInputElement} */ (field).value = "pear";
  }
}

/** @param {Page} page @param {string} url @param {Control} control */
async function use(page, url, { index, kind }) {
  await page.goto(url);
  const element = page.locator(CONTROLS).nth(index);
  /** @type {Promise<unknown>[]} */
  const answers = [];
  const note = (/** @type {import("playwright-core").Request} */ request) => answers.push(request.response());
  if (kind === "click") await element.evaluate(fillRequired);
  const before = await page.evaluate(snapshot);
  page.on("request", note);
  try {
    if (kind === "text") await element.fill("pear");
    else if (kind === "click") await element.click();
    else {
      const next = await element.evaluate((/** @type {HTMLSelectElement} */ it) => (it.selectedIndex + 1) % it.length);
      await element.selectOption({ index: next });
    }
    await Promise.all(answers);
    await page.waitForLoadState();
    if (answers.length) return;
    const changed = `(${snapshot})() !== ${JSON.stringify(before)}`;
    if (await page.evaluate(changed)) return;
    await page.waitForFunction(changed, null, { timeout: PATIENCE_MS }).catch(() => {
      if (!answers.length) result.faults.push("dead");
    });
  } catch {
    result.faults.push("unusable");
  } finally {
    page.off("request", note);
    result.controls++;
  }
}

/** Whether this is the first time. @param {Set<unknown>} seen @param {string} key */
const isNew = (seen, key) => !seen.has(key) && !!seen.add(key);

/** @param {Page} page @param {string} url */
async function visit(page, url) {
  await page.goto(url);
  await page.evaluate(minifiedAxe);
  const violated = await page.evaluate(async (/** @type {string[]} */ tags) => {
    const found = await /** @type {any} */ (window).axe.run({ runOnly: tags, resultTypes: ["violations"] });
    return found.violations.map((/** @type {{id: string}} */ violation) => violation.id);
  }, TAGS);
  for (const rule of violated) violations.add(rule);
  const { controls, addresses } = await page.evaluate(survey, CONTROLS);
  for (const address of addresses.filter((/** @type {string} */ it) => isNew(links, it))) {
    const answer = await fetch(address);
    await answer.arrayBuffer();
    if (!answer.ok) result.faults.push("broken link");
  }
  for (const control of controls) {
    if (!job.once || isNew(used, control.likeness)) await use(page, url, control);
  }
  result.pages++;
}

const minifiedAxe = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");
const browser = await chromium.launch(job.launch);

async function work() {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(10_000);
  page.on("pageerror", () => result.faults.push("exception"));
  page.on("response", (/** @type {import("playwright-core").Response} */ answer) => {
    if (answer.status() >= 500) result.faults.push("failed request");
  });
  for (let url = job.pages.shift(); url; url = job.pages.shift()) await visit(page, url);
}

await Promise.all(Array.from({ length: job.workers }, work));
await browser.close();
console.log(JSON.stringify({ ...result, links: links.size, violations: [...violations] }));
