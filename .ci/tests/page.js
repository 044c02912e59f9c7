import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { mech } from "./mech.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const folder = mkdtempSync(join(tmpdir(), "mech-page-"));
/** @type {string[]} */
const complaints = [];

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(complaints.splice(0), []);
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Opens the page of a source text, and notes any error, dialog or use of the network.
 * @param {string} source
 */
async function open(source, viewport = { width: 1200, height: 800 }) {
  const path = join(folder, "page.html");
  writeFileSync(path, mech(["view", "-"], source));
  const page = await browser.newPage({ viewport, offline: true });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith("file:") || complaints.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  await painted(page);
  return page;
}

/** @param {Page} page */
function painted(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** @param {string} name */
function example(name) {
  return readFileSync(join("examples", name), "utf8");
}

/**
 * The angle of a link as it is painted, in degrees from 0 to 360.
 * @param {Page} page
 * @param {string} name
 */
async function paintedAngle(page, name) {
  await painted(page);
  const link = page.locator(`.material[data-part="${name}"]`);
  const [cos, down] = await link.evaluate((/** @type {SVGPathElement} */ path) => [
    path.getCTM()?.a ?? 0,
    path.getCTM()?.b ?? 0,
  ]);
  return ((Math.atan2(-down, cos) * 180) / Math.PI + 360) % 360;
}

/**
 * The share of the canvas that has any paint on it.
 * @param {Page} page
 */
function paintedShare(page) {
  return page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    return pixels.filter((value, index) => index % 4 === 3 && value > 0).length / (canvas.width * canvas.height);
  });
}

test("a click on a failure shows its worst pose, its two parts and the gap", async () => {
  const page = await open(example("jansen.mech"));
  assert.equal(await page.locator("#gap").count(), 0);
  await page.locator(".finding.bad").click();

  const worst = JSON.parse(mech(["check", "--format", "json", "examples/jansen.mech"])).files[0].checks[0].at.theta;
  assert.ok(Math.abs((await paintedAngle(page, "crank")) - (worst * 180) / Math.PI) < 0.01);
  assert.equal(await page.locator("output").textContent(), "191.6°");
  assert.deepEqual(await page.locator("path.blamed").allTextContents(), ["k", "top"]);
  assert.equal(await page.locator("#gap text").textContent(), "−0.091 mm");
});

test("the slider and play move it", async () => {
  const page = await open(example("jansen.mech"));
  await page.locator("input[name=theta]").fill("72.5");
  assert.ok(Math.abs((await paintedAngle(page, "crank")) - 72.5) < 0.01);
  await page.locator("#play").click();
  await page.waitForFunction(() => (document.querySelector("input")?.valueAsNumber ?? 0) > 90);
  await page.locator("#play").click();
  assert.ok(Math.abs((await paintedAngle(page, "crank")) - Number(await page.locator("input").inputValue())) < 0.01);
});

test("layers can be hidden, and swept regions shown", async () => {
  const page = await open(example("crank_rocker.mech"));
  await page.getByRole("button", { name: "2", exact: true }).click();
  await page.getByRole("button", { name: "Swept" }).click();
  await painted(page);
  assert.deepEqual(await page.locator(".material:visible").allTextContents(), ["frame", "coupler"]);
  assert.ok((await paintedShare(page)) > 0.2);
});

test("a mechanism that does not assemble shows its drawing, with the conflict marked", async () => {
  const page = await open(readFileSync("tests/cases/errors/impossible_triangle.mech", "utf8"));
  assert.deepEqual(await page.locator(".material.blamed").allTextContents(), ["u", "w", "far"]);
  assert.equal(await page.locator(".material:visible").count(), 7);
});

test("a spatial mechanism is painted, and orbits", async () => {
  const page = await open(example("hooke_joint.mech"));
  const before = await paintedShare(page);
  assert.ok(before > 0.02);
  await page.mouse.move(300, 400);
  await page.mouse.down();
  await page.mouse.move(200, 400);
  await page.mouse.up();
  await painted(page);
  assert.ok(Math.abs((await paintedShare(page)) / before - 1) > 0.1);
});

test("a link keeps its length between stills that are far apart", async () => {
  const page = await open(`
    units mm
    pin P[0] at (0, 0)
    for i in 1 .. 2 { pin P[i] near (20 * i, 0); link arm[i](P[i - 1], P[i]); drive turn[i] = angle(arm[i]) in 0deg .. 6turn }`);
  const link = page.locator('.material[data-part="arm[1]"]');
  const scale = () =>
    link.evaluate((/** @type {SVGPathElement} */ path) => Math.hypot(path.getCTM()?.a ?? 0, path.getCTM()?.b ?? 0));
  const before = await scale();
  await page.locator("input").first().fill("50");
  const shown = Number.parseFloat((await page.locator("output").first().textContent()) ?? "");
  assert.ok(Math.abs((await paintedAngle(page, "arm[1]")) - shown) < 0.1 && shown > 0);
  assert.ok(Math.abs((await scale()) / before - 1) < 1e-3);
});

test("a law's plots read its closed form", async () => {
  const page = await open(example("pick_and_place.mech"));
  await page.locator("input[name=theta]").fill("40");
  const [lift, speed] = await page.locator("details[open] .reading").allTextContents();
  assert.deepEqual([lift, speed], ["−10.00 mm", "−28.65 mm/rad"]);
  assert.deepEqual(await page.locator("section > div > .lane > span").allTextContents(), ["raise", "feed"]);
});

test("the user's text stays text", async () => {
  const text = "</script><script>alert(1)</script><img src=x> & @@ <!--";
  const page = await open(`${example("watt.mech")}\nassert A.y >= 99 because "${text}"`);
  assert.ok((await page.locator(".finding.bad").textContent())?.includes(text));
  assert.deepEqual([await page.locator("script").count(), await page.locator("img").count()], [2, 0]);
});

test("every example fits a phone", async () => {
  for (const name of readdirSync("examples").filter((file) => file.endsWith(".mech"))) {
    const page = await open(example(name), { width: 360, height: 700 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
    assert.ok(((await page.locator("#stage").boundingBox())?.height ?? 0) > 200, name);
    await page.close();
  }
});
