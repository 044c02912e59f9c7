import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { mech } from "./mech.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContextOptions} Settings */

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const folder = mkdtempSync(join(tmpdir(), "mech-page-"));
/** @type {string[]} */
const complaints = [];
const pages = new Map();

const WIDE = { viewport: { width: 1200, height: 800 } };
const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(complaints.splice(0), []);
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Opens the page of a source text or a file, and notes any error, dialog or use of the network.
 * @param {string} source
 * @param {Settings} settings
 */
async function open(source, settings = {}, flags = /** @type {string[]} */ ([])) {
  const path = join(folder, "page.html");
  const key = flags + source;
  if (!pages.has(key)) pages.set(key, mech(["view", source.endsWith(".mech") ? source : "-", ...flags], source));
  assert.ok(pages.get(key), "the source has a mistake");
  writeFileSync(path, pages.get(key));
  const page = await browser.newPage({ ...WIDE, ...settings, offline: true });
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

/**
 * Runs a test wide and narrow, light and dark.
 * @param {string} name
 * @param {(settings: Settings) => Promise<void>} body
 */
function testEverywhere(name, body) {
  for (const [size, screen] of Object.entries({ wide: WIDE, narrow: PHONE })) {
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      test(`${name} (${size}, ${colorScheme})`, () => body({ ...screen, colorScheme }));
    }
  }
}

/**
 * @param {Page} page
 * @param {string} drive
 */
function field(page, drive) {
  return page.getByRole("spinbutton", { name: `The value of ${drive}`, exact: true });
}

/**
 * @param {Page} page
 * @param {string} drive
 * @param {string} value
 */
async function type(page, drive, value) {
  await field(page, drive).fill(value);
  await field(page, drive).press("Enter");
}

/**
 * The numbers in an element's text.
 * @param {import("playwright-core").Locator} element
 */
async function numbers(element) {
  return ((await element.innerText()).replaceAll("−", "-").match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
}

/**
 * @param {number} found
 * @param {number} expected
 * @param {number} tolerance
 */
function near(found, expected, tolerance) {
  assert.ok(Math.abs(found - expected) <= tolerance, `${found} is not within ${tolerance} of ${expected}`);
}

/**
 * The first margin of a source, in millimetres, as the check finds it with each drive held where the page shows it.
 * @param {Page} page
 * @param {string} source
 */
async function checkedMargin(page, source) {
  let held = source;
  for (const [line, start, name] of source.matchAll(/^(drive (\w+) = .*) in .*$/gm)) {
    const value = await page.locator(`input[name=${name}]`).inputValue();
    held = held.replace(line, `${start} in ${value}deg .. ${Number(value) + 1e-6}deg`);
  }
  return 1000 * JSON.parse(mech(["check", "--format", "json", "-"], held)).files[0].checks[0].margin.found;
}

/** A crank whose pin is at `reach` times the cosine and the sine of `theta`. */
const CRANK = `
  units mm
  param reach = 10 +- 0.5
  pin O at (0, 0)
  pin A near (10, 0)
  link crank(O, A) { length: reach, width: 2 }
  drive theta = angle(crank) in 0deg .. 360deg
  assert A.y <= 10.2
  report height = A.y`;

test("a click on a failure shows its worst pose, its two parts and the gap", async () => {
  const page = await open(example("jansen.mech"));
  assert.equal(await page.locator("#gap").count(), 0);
  await page.locator(".finding.bad button").click();

  const worst = JSON.parse(mech(["check", "--format", "json", "examples/jansen.mech"])).files[0].checks[0].at.theta;
  assert.ok(Math.abs((await paintedAngle(page, "crank")) - (worst * 180) / Math.PI) < 0.01);
  assert.equal(await field(page, "theta").inputValue(), "191.6");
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
  assert.ok(
    Math.abs((await paintedAngle(page, "crank")) - Number(await page.locator("input[name=theta]").inputValue())) < 0.01,
  );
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
  await page.locator("input").first().fill("20");
  const shown = Number(await field(page, "turn[1]").inputValue());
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
    const page = await open(join("examples", name), PHONE);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
    assert.ok(((await page.locator("#stage").boundingBox())?.height ?? 0) > 200, name);
    await page.close();
  }
});

testEverywhere("a report is plotted with its scale, its extremes and its tolerance band", async (settings) => {
  const page = await open(CRANK, settings);
  const plot = page.locator("dd .plot");
  await type(page, "theta", "30");
  assert.equal(await plot.locator(".reading").innerText(), "5.000 mm (4.750 .. 5.250)");
  assert.equal(
    await plot.locator(".caption").innerText(),
    "least -10.5 mm at theta = 270°; greatest 10.5 mm at theta = 90°",
  );
  assert.deepEqual(await plot.locator(".scale span").allTextContents(), ["−10 mm", "−5 mm", "0 mm", "5 mm", "10 mm"]);
  const [curve, band] = await plot
    .locator(".curve, .builds")
    .evaluateAll((/** @type {SVGPathElement[]} */ paths) => paths.reverse().map((path) => path.getBBox().height));
  near(band / curve, 1.05, 1e-3);
  const [tick, zero] = [
    await plot.getByText("0 mm", { exact: true }).boundingBox(),
    await plot.locator(".zero").boundingBox(),
  ];
  assert.ok(tick && zero);
  near(tick.y + tick.height / 2, zero.y + zero.height / 2, 1);
});

testEverywhere("with three drives, a margin is that of the pose that is shown", async (settings) => {
  const source = example("robot_arm.mech");
  const page = await open(source, settings);
  const reading = page.locator(".finding .reading").first();
  await page.locator(".finding button").first().click();
  await page.locator("input[name=yaw]").fill("41");
  assert.equal(await reading.innerText(), "margin 12.14 mm");
  await page.locator("input[name=lean]").fill("43");
  near((await numbers(reading))[0], await checkedMargin(page, source), 0.06);
  await type(page, "yaw", "41");
  assert.match(await reading.innerText(), / mm at yaw = 33.3°$/);
  await type(page, "bend", "3");
  assert.equal(await reading.innerText(), "not computed at this pose");
});

test("seven drives make a small page, whose margins are true", async () => {
  const arm = readFileSync("tests/cases/scale/seven_joint_arm.mech", "utf8").split("assert")[0];
  const source = `${arm}assert clearance(hand, base) >= 141`;
  const page = await open(source);
  assert.ok((await page.content()).length < 3e6);
  await page.locator(".finding button").click();
  const visited = new Set();
  for (const [drive, key] of [
    ["q4", "Home"],
    ["q4", "ArrowRight"],
    ["q4", "ArrowRight"],
    ["q2", "End"],
    ["q6", "Home"],
  ]) {
    await page.locator(`input[name=${drive}]`).press(key);
    visited.add(await page.locator(".reading").innerText());
    near((await numbers(page.locator(".reading")))[0], await checkedMargin(page, source), 0.06);
  }
  assert.ok(visited.size >= 4);
});

test("twenty drives move one at a time", async () => {
  const page = await open(`
    units mm
    pin P[0] at (0, 0)
    for i in 1 .. 20 { pin P[i] near (20 * i, 0); link arm[i](P[i - 1], P[i]); drive turn[i] = angle(arm[i]) in 0deg .. 30deg }
    report tip = P[20].y`);
  for (const drive of ["turn[1]", "turn[20]"]) {
    await type(page, drive, "30");
    assert.equal(await page.locator(".reading").innerText(), "10.00 mm");
    near(await paintedAngle(page, drive.replace("turn", "arm")), 30, 0.01);
  }
});

test("the depth of an overlap with a mesh is only given where the check found it", async () => {
  const mesh = join(folder, "wedge.obj");
  writeFileSync(mesh, "v 0 0 0\nv 60 0 0\nv 0 60 0\nv 0 0 60\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  const page = await open(`
    units mm
    mesh wedge { file: ${JSON.stringify(mesh)} }
    body probe { ball at (10, 10, -20) { radius: 2 } }
    prismatic lift(ground, probe) { axis: z }
    drive up = travel(lift) in 0 .. 30
    assert clearance(probe, wedge) >= 0`);
  assert.equal(await page.locator(".reading").innerText(), "margin 18.00 mm");
  await type(page, "up", "25");
  assert.equal(await page.locator(".reading").innerText(), "overlaps a mesh");
});

testEverywhere("a failed study shows its worst value at the time of that value", async (settings) => {
  // The speed is 100 rpm times sin(90° * time / 1 s): it passes 50 rpm at a third of a second, and is greatest at one.
  const page = await open(
    `
    shaft wheel { inertia: 1 kg*m^2 }
    motor push(wheel) { speed: 100 rpm * sin(90deg * time / 1 s) }
    simulate run { duration: 1.7 s; assert speed(wheel) <= 50 rpm }`,
    settings,
  );
  await page.locator(".finding.bad button").click();
  assert.equal(await field(page, "time").inputValue(), "1.000");
  assert.equal(await page.locator(".reading").innerText(), "margin −50.00 rpm");
  assert.match(
    await page.locator(".finding.bad button").innerText(),
    /time = 0.33333 s.*misses by 50 rpm at time = 1 s/s,
  );
  const dot = await page.locator(".worst").getAttribute("d");
  near(Number.parseFloat(dot?.slice(1) ?? ""), 1000 / 1.7, 0.1);
});

testEverywhere("energies are in joules, and speeds in rpm where the file writes them so", async (settings) => {
  const page = await open(example("car.mech"), settings);
  const [speed, heat] = await page.locator(".finding .reading").allTextContents();
  assert.deepEqual([speed, heat], ["margin 700.0 rpm", "margin 40000 J"]);
  assert.doesNotMatch(await page.locator("#panel").innerText(), /N\*m|rad\/s/);
  for (const plot of await page.locator(".plot").all())
    assert.ok((await plot.locator(".scale span:visible").count()) >= 2);
});

testEverywhere("a study's events and ledger are listed, and an event goes to its time", async (settings) => {
  const page = await open(example("car.mech"), settings);
  const printed = mech(["check", "examples/car.mech"]);
  const events = [...printed.matchAll(/event +(.*) at (.*) s/g)];
  assert.ok(events.length > 2);
  assert.deepEqual(
    await page.locator(".event").allTextContents(),
    events.map((it) => it[1]),
  );
  await page.locator(".event").last().click();
  near(Number(await field(page, "time").inputValue()), Number(events[events.length - 1][2]), 1e-3);
  const heat = page.locator("section", { hasText: "Energy of away" }).locator("dt:text-is('heat') + dd");
  assert.equal(await heat.innerText(), printed.match(/^ +heat +(.*)$/m)?.[1]);
});

testEverywhere("a dial keeps its size, and shows its way round at any speed", async (settings) => {
  const page = await open(
    `
    shaft fast { inertia: 1 kg*m^2 }
    shaft back { inertia: 1 kg*m^2 }
    shaft slow { inertia: 1 kg*m^2 }
    motor a(fast) { speed: 5000 rpm }
    motor b(back) { speed: -5000 rpm }
    motor c(slow) { speed: 10 rpm }
    simulate run { duration: 3 s }`,
    settings,
  );
  const dial = page.locator('.material[data-part="fast"]');
  const size = () =>
    dial.evaluate((/** @type {SVGPathElement} */ it) => Math.hypot(it.getCTM()?.a ?? 0, it.getCTM()?.b ?? 0));
  const before = await size();
  await type(page, "time", "0.004");
  near(await paintedAngle(page, "fast"), 120, 0.01);
  near((await size()) / before, 1, 1e-6);

  await page.locator("#play").click();
  await page.locator(".spin").first().waitFor();
  assert.deepEqual(await page.locator(".point:visible").allTextContents(), ["slow"]);
  const ways = await page.evaluate(() =>
    [...document.querySelectorAll(".spin")].map((arrow) => {
      const [ax, ay, bx, by, cx, cy] = (arrow.getAttribute("d") ?? "").split(/[ML ]/).slice(1).map(Number);
      return (bx - ax) * (cy - by) < (by - ay) * (cx - bx) ? "anticlockwise" : "clockwise";
    }),
  );
  assert.deepEqual(ways, ["anticlockwise", "clockwise"]);
  await page.locator("#play").click();
  await painted(page);
  assert.deepEqual([await page.locator(".spin").count(), await page.locator(".point:visible").count()], [0, 3]);
});

testEverywhere("springs and bushings stand out from the paper", async (settings) => {
  const ends = "units mm\nframe a at (0, 0, 0)\nbody far near (100, 100, 50) { axis: x, frame b at (0, 0, 0) }\n";
  /** The pixels whose green is far from the paper's. */
  const contrasting = async (/** @type {string} */ element) => {
    const page = await open(ends + element, settings);
    await page.waitForFunction(
      () => (document.querySelector("canvas")?.width ?? 0) > 1.5 * (document.getElementById("stage")?.clientWidth ?? 0),
    );
    return page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
      const paper = Number(getComputedStyle(document.body).backgroundColor.split(",")[1]);
      const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      return pixels.filter((green, index) => index % 4 === 1 && pixels[index + 2] > 0 && Math.abs(green - paper) > 100)
        .length;
    });
  };
  const bare = await contrasting("");
  assert.ok((await contrasting("spring coil(a, far.b) { stiffness: 1 N/m }")) > bare + 500);
  assert.ok((await contrasting("bushing rubber(a, far.b) { stiffness: (1 N/m, 1 N/m, 1 N/m) }")) > bare + 500);
});

testEverywhere("a failure names the build that causes it", async (settings) => {
  const page = await open(CRANK, settings);
  assert.match(await page.locator(".finding.bad").innerText(), /in the build with reach = 10.5 mm/);
});

testEverywhere("a click on a failure shows its parts, though they were hidden and out of view", async (settings) => {
  const page = await open(example("jansen.mech"), settings);
  await page.getByRole("button", { name: "k", exact: true }).click();
  for (let press = 0; press < 12; press++) await page.locator("#stage").press(press % 2 ? "+" : "ArrowLeft");
  await page.locator(".finding.bad button").click();
  await painted(page);
  const stage = await page.locator("#stage").boundingBox();
  assert.deepEqual(await page.locator("path.blamed:visible").allTextContents(), ["k", "top"]);
  for (const part of await page.locator("path.blamed").all()) {
    const box = await part.evaluate((it) => it.getBoundingClientRect().toJSON());
    assert.ok(stage && box.left >= stage.x && box.right <= stage.x + stage.width);
    assert.ok(box.top >= stage.y && box.bottom <= stage.y + stage.height && box.height > stage.height / 5);
  }
});

test("what stands in front of a marked gap is cut away", async () => {
  const page = await open(`
    units mm
    body a at (0, 0, 0) { ball { radius: 10 } }
    body b at (0, 0, 15) { ball { radius: 10 } }
    body cover at (0, 0, 0) { box { size: (200, 200, 200) } }
    assert clearance(a, b) >= 0`);
  await page.locator(".finding.bad button").click();
  await painted(page);
  const alarmed = await page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    return pixels.filter((red, index) => index % 4 === 0 && red === 229 && pixels[index + 1] === 56).length;
  });
  assert.ok(alarmed > 100, `${alarmed}`);
});

testEverywhere("a click on any plot goes to that place", async (settings) => {
  const page = await open(
    `${example("pick_and_place.mech")}\nassert theta <= 300deg\nreport half = theta / 2`,
    settings,
  );
  for (const where of [".finding.bad", ".finding.good", "dd", ".lane"]) {
    await type(page, "theta", "10");
    const chart = page.locator(`${where} .plot svg`).first();
    const position = { x: ((await chart.boundingBox())?.width ?? 0) / 4, y: 20 };
    await (settings.hasTouch ? chart.tap({ position }) : chart.click({ position }));
    near(Number(await field(page, "theta").inputValue()), 90, 2.5);
  }
});

testEverywhere("a drive's value can be typed", async (settings) => {
  const page = await open(CRANK, settings);
  for (const [typed, shown] of [
    ["72.4", 72.4],
    ["", 72.4],
    ["-5", 0],
    ["123", 123],
  ]) {
    await type(page, "theta", String(typed));
    assert.equal(Number(await field(page, "theta").inputValue()), shown);
    near(await paintedAngle(page, "crank"), Number(shown), 0.01);
  }
  await type(page, "theta", "29.8");
  assert.equal(await page.locator(".finding .reading").innerText(), "margin 5.200 mm at 30.0°");
});

testEverywhere("a mechanism that locks has a slider for what it can reach", async (settings) => {
  const page = await open(
    `
    units mm
    pin O at (0, 0)
    pin A near (40, 0)
    pin B near (60, 0)
    link crank(O, A) { length: 40 }
    link rod(A, B) { length: 20 }
    constrain B.y == 0
    drive theta = angle(crank) in -10deg .. 90deg`,
    settings,
  );
  const slider = page.locator("input[name=theta]");
  near(Number(await slider.getAttribute("min")), -10, 1e-6);
  near(Number(await slider.getAttribute("max")), 30, 1e-3);
  assert.equal(await field(page, "theta").inputValue(), "30.00");
  await slider.fill("15");
  near(await paintedAngle(page, "crank"), 15, 0.01);
  near(await paintedAngle(page, "rod"), 360 - (Math.asin(2 * Math.sin(Math.PI / 12)) * 180) / Math.PI, 0.01);
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`a finger scrolls over a plot, or else drags along it, and has room on a slider (${colorScheme})`, async () => {
    const page = await open(CRANK, { ...PHONE, colorScheme });
    assert.ok(((await page.locator("input[name=theta]").boundingBox())?.height ?? 0) >= 44);
    const session = await page.context().newCDPSession(page);
    const swipe = async (/** @type {number} */ right, /** @type {number} */ down) => {
      const chart = page.locator(".plot svg").first();
      await chart.scrollIntoViewIfNeeded();
      const box = await chart.boundingBox();
      assert.ok(box);
      for (let step = 0; step <= 10; step++) {
        const touchPoints = [{ x: box.x + box.width / 2 + right * step, y: box.y + 10 + down * step }];
        await session.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints });
      }
      await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      await painted(page);
    };
    await swipe(5, 0);
    const dragged = await field(page, "theta").inputValue();
    assert.ok(Number(dragged) > 220);
    const scrolled = () => page.locator("#panel").evaluate((panel) => panel.scrollTop);
    const before = await scrolled();
    await swipe(1, -6);
    assert.equal(await field(page, "theta").inputValue(), dragged);
    assert.ok((await scrolled()) > before + 20);
  });
}

testEverywhere("a review sheet fits its screen, and stays dark on white", async (settings) => {
  const page = await open(example("crank_rocker.mech"), settings, ["--sheet"]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), settings.viewport?.width);
  assert.equal(
    await page
      .locator(".drawing .paper")
      .first()
      .evaluate((it) => getComputedStyle(it).fill),
    "rgb(255, 255, 255)",
  );
  assert.equal(await page.locator(".plot .band").count(), 2);
});

test("the review sheet of Jansen's leg prints on one page", async () => {
  const page = await open(example("jansen.mech"), {}, ["--sheet"]);
  for (const format of ["A4", "Letter"]) {
    assert.equal((await page.pdf({ format })).toString("latin1").match(/\/Type \/Page\b/g)?.length, 1);
  }
});
