// Uses the playground in a real browser.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { deflateSync } from "node:zlib";
import { chromium } from "playwright-core";
import { mech } from "./mech.js";

/** @typedef {import("playwright-core").Page} Page */

const site = process.env.SITE ?? assert.fail("`.ci/playground` serves the site and runs this");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
/** @type {string[]} */
const complaints = [];

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(complaints.splice(0), []);
});
after(() => browser.close());

const ARM = `units mm
param reach = 20 { range: 10 .. 40 }
pin O at (0, 0)
pin Q at (4 cm, 0)
pin A near (20, 0)
link arm(O, A) { length: reach, width: 4 }
drive theta = angle(arm) in 0deg .. 180deg
assert distance(A, Q) >= 25
`;

const example = (/** @type {string} */ name) => readFileSync(`examples/${name}.mech`, "utf8");
const link = (/** @type {string} */ text) => `${site}#text=${deflateSync(text).toString("base64url")}`;
const summaryOf = (/** @type {string} */ text) => mech(["check", "-"], text).trimEnd().split("\n").at(-1);
const click = (/** @type {Page} */ page, /** @type {string} */ name) =>
  page.getByRole("button", { name, exact: true }).click();

/**
 * Notes any error, dialog or request to another site.
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} options
 */
async function open(address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, reducedMotion: "reduce", ...options });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on(
    "request",
    (request) => request.url().replace("blob:", "").startsWith(site) || complaints.push(request.url()),
  );
  await page.goto(address);
  await page.locator("nav:not([inert])").waitFor();
  return page;
}

/**
 * @param {Page} page
 * @param {() => Promise<boolean>} holds
 * @param {string} complaint
 */
async function eventually(page, holds, complaint) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 150, complaint);
    await page.waitForTimeout(100);
  }
}

/** @param {Page} page */
async function summary(page) {
  await page.locator("body:not([data-tone=busy])").waitFor();
  return page.locator("#status").textContent();
}

/** @param {Page} page */
function text(page) {
  return page.locator(".cm-line").evaluateAll((lines) => lines.map((line) => line.textContent).join("\n"));
}

/**
 * @param {Page} page
 * @param {string} source
 */
async function write(page, source) {
  await page.locator(".cm-content").press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

/**
 * The picture, once it is the only one and has these words.
 * @param {Page} page
 * @param {string} words
 */
async function picture(page, words = "") {
  await page.waitForFunction((words) => {
    const frames = document.querySelectorAll("iframe");
    return frames.length === 1 && frames[0].srcdoc.includes(words);
  }, words);
  // The next one loads before it in the page.
  const frame = page.locator("iframe").last().contentFrame();
  await frame.locator("#stage").waitFor();
  return frame;
}

/** @param {import("playwright-core").Locator} locator */
async function middle(locator) {
  await locator.waitFor();
  const { x, y, width, height } = (await locator.boundingBox()) ?? assert.fail("it is not shown");
  return [x + width / 2, y + height / 2];
}

/**
 * @param {Page} page
 * @param {Record<string, string>} files
 */
async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.dispatchEvent(".cm-content", "dragenter", { dataTransfer });
  await page.getByText("Drop sources").waitFor();
  await page.dispatchEvent("#veil", "drop", { dataTransfer });
}

for (const [shape, viewport] of Object.entries({
  wide: { width: 1400, height: 900 },
  narrow: { width: 375, height: 720 },
})) {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    test(`it opens on Jansen's leg in motion: ${shape}, ${colorScheme}`, async () => {
      const page = await open(site, { viewport, colorScheme, reducedMotion: "no-preference" });
      assert.equal(await summary(page), summaryOf(example("jansen")));
      const frame = await picture(page);
      const pose = await frame.locator('.material[data-part="crank"]').getAttribute("transform");
      await frame.locator(`.material[data-part="crank"]:not([transform="${pose}"])`).waitFor();
      await page.getByRole("button", { name: "Move pin P" }).waitFor();
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${shape}-${colorScheme}.png` });

      const parts = ["#status", "#share", "#editor", "#sliders input"].map((it) => page.locator(it));
      const boxes = await Promise.all([...parts, frame.locator("#stage")].map((it) => it.boundingBox()));
      for (const box of boxes) {
        assert.ok(box && box.x >= 0 && box.x + box.width <= viewport.width && box.y + box.height <= viewport.height);
      }
      assert.ok([boxes[2], boxes[4]].every((box) => box && box.width > 300 && box.height > 150));

      const brightness = (/** @type {string} */ selector, /** @type {string} */ property) =>
        page
          .locator(selector)
          .first()
          .evaluate((element, property) => {
            const [red, green, blue] = getComputedStyle(element).getPropertyValue(property).match(/\d+/g) ?? [];
            return (Number(red) + Number(green) + Number(blue)) / 3;
          }, property);
      const paper = await brightness("body", "background-color");
      assert.equal(paper > 128, colorScheme === "light");
      for (const selector of [".cm-line", ".is-keyword", ".is-comment", ".is-number", ".cm-gutters", "#status"]) {
        assert.ok(Math.abs((await brightness(selector, "color")) - paper) > 100, selector);
      }
    });
  }
}

test("an edit brings verdicts, margins and a picture, with no server", async () => {
  const page = await open(site);
  await summary(page);
  assert.equal(
    await page
      .locator(".cm-lintRange-error")
      .allTextContents()
      .then((it) => it.join("")),
    "clearance(k, top) >= 0",
  );
  await (await picture(page)).locator("input[type=range][name=theta]").fill("72");
  await page.context().setOffline(true);

  const mended = example("jansen").replace("strip = 6", "strip = 5");
  await write(page, mended);
  assert.equal(await summary(page), "passed: 2 proved");
  const { margin } = JSON.parse(mech(["check", "--format", "json", "-"], mended)).files[0].checks[0];
  const shown = (await page.locator(".hint").first().getAttribute("data-label"))?.match(/^proved: .*?([\d.]+) mm/);
  assert.ok(Math.abs(Number(shown?.[1]) - 1000 * margin.found) < 0.001, `${shown} and ${margin.found}`);
  assert.equal(await page.locator(".cm-lintRange").count(), 0);
  const frame = await picture(page, "passed: 2 proved");
  assert.equal(await frame.locator("input[type=range][name=theta]").inputValue(), "72");
});

test("it hovers, completes and mends", async () => {
  const page = await open(link(ARM));
  await page.locator(".hint").waitFor();
  await picture(page, "shared.mech");
  await page.locator(".is-function", { hasText: "distance" }).hover();
  await page.locator(".cm-tooltip .doc", { hasText: /20 .* 60 mm/ }).waitFor();

  await page.locator(".cm-content").press("ControlOrMeta+End");
  await page.keyboard.type("report r = reac");
  await page.getByRole("option", { name: "reach" }).click();
  assert.equal(await text(page), `${ARM}report r = reach`);

  // The hint at the end of the selection must not get into the text.
  await page.locator(".hint").nth(1).waitFor();
  await write(page, ARM.replace("length: reach", "length: reech"));
  await page.locator("#mistakes", { hasText: "reech" }).waitFor();
  await page.locator(".cm-lintRange-error").hover();
  await page.locator(".cm-diagnosticAction").click();
  assert.equal(await text(page), ARM);
  await page.locator("#mistakes").waitFor({ state: "hidden" });
});

test("a long proof leaves the page alive, and the next edit cancels it", async () => {
  const page = await open(link(ARM));
  await summary(page);
  await write(page, example("follower_float").replace(/duration: [^,}\n]*/, "duration: 5000 s"));
  await page.locator(".is-kind", { hasText: "simulate" }).first().waitFor();
  await page.waitForTimeout(1000);
  assert.match((await page.locator("#status").textContent()) ?? "", /^checking/);
  await page.context().setOffline(true);
  await write(page, ARM);
  assert.equal(await summary(page), summaryOf(ARM));
  await eventually(page, async () => page.workers().length === 2, "the worker of the proof still runs");
});

test("a slider rewrites its param, and undo takes that back", async () => {
  const page = await open(link(ARM));
  assert.equal(await summary(page), "failed: 1 refuted");
  const slider = page.getByRole("slider", { name: "reach" });
  await slider.fill("12.5");
  assert.equal(await text(page), ARM.replace("= 20", "= 12.5"));
  assert.equal(await summary(page), "passed: 1 proved");
  await slider.press("End");
  assert.equal(await text(page), ARM.replace("= 20", "= 40"));
  await page.locator(".cm-content").press("ControlOrMeta+z");
  assert.notEqual(await text(page), ARM.replace("= 20", "= 40"));
});

test("a dragged pin rewrites its place in its own unit, and stays under the pointer", async () => {
  const page = await open(link(ARM));
  const frame = await picture(page, "shared.mech");
  const grip = (/** @type {string} */ name) => page.getByRole("button", { name: `Move pin ${name}` });
  const before = await middle(grip("Q"));
  await page.mouse.move(before[0] - 100, before[1] - 100);
  await page.mouse.wheel(0, 200);
  await eventually(page, async () => (await middle(grip("Q")))[0] !== before[0], "the grip does not follow a zoom");
  const [[left], [x, y]] = [await middle(grip("O")), await middle(grip("Q"))];
  const pixels = (x - left) / 40;
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 7 * pixels, y - 12 * pixels, { steps: 8 });
  await picture(page, "passed");
  await page.mouse.up();

  const written = await text(page);
  const [, across, up] = written.match(/pin Q at \((\S+) cm, (\S+)\)/) ?? [];
  assert.ok(Math.hypot(10 * Number(across) - 47, Number(up) - 12) < 0.3, written);
  assert.equal(written.replace(`${across} cm, ${up}`, "4 cm, 0"), ARM);
  assert.equal(await summary(page), summaryOf(written));
  const miss = async () => {
    const pin = await middle(frame.locator('.pin[data-part="Q"]')).catch(() => [0, 0]);
    return Math.hypot(pin[0] - x - 7 * pixels, pin[1] - y + 12 * pixels);
  };
  await eventually(page, async () => (await miss()) < 3, "the pin is not under the pointer");

  await grip("O").press("ArrowLeft");
  assert.match(await text(page), /pin O at \(-0\.\d+, 0\)/);
});

test("Solve writes values that pass, or says why it cannot", async () => {
  const page = await open(link(ARM));
  assert.equal(await summary(page), "failed: 1 refuted");
  await click(page, "Solve");
  await page.locator("#notes", { hasText: "was 20 mm" }).waitFor();
  const reach = Number((await text(page)).match(/reach = (\S+)/)?.[1]);
  assert.ok(reach >= 10 && reach <= 15, `${reach}`);
  assert.equal(await summary(page), "passed: 1 proved");

  await write(page, example("jansen").replace(/param strip = 6.*/, "param strip = 6"));
  await click(page, "Solve");
  await page.locator("#notes", { hasText: "no `param` has a `range`" }).waitFor();
});

test("the gallery has every example, and the text survives a reload", async () => {
  const page = await open(site);
  await click(page, "Examples");
  const cards = await page.locator("#cards button").evaluateAll((all) => all.map((it) => it.dataset.path));
  assert.deepEqual(
    readdirSync("examples").filter((it) => it.endsWith(".mech") && !cards.includes(it)),
    [],
  );
  await page.getByRole("button", { name: /^hooke joint/i }).click();
  assert.equal(await summary(page), summaryOf(example("hooke_joint")));
  await (await picture(page, "hooke_joint.mech")).locator("#stage canvas").waitFor();

  await write(page, `${ARM}// 🔧`);
  await page.reload();
  await summary(page);
  assert.equal(await text(page), `${ARM}// 🔧`);
});

test("a link carries the text, and spares the visitor's own", async () => {
  const page = await open(site);
  await write(page, `${ARM}// θ`);
  await click(page, "Share");
  await page.locator("#notes", { hasText: "link" }).waitFor();

  const other = await open(site);
  await write(other, "// mine");
  await other.goto(page.url());
  await other.locator("#name", { hasText: "shared" }).waitFor();
  assert.equal(await text(other), `${ARM}// θ`);
  for (const broken of [page.url().slice(0, -20), link(" ".repeat(2 << 20))]) {
    await other.goto("about:blank");
    await other.goto(broken);
    await other.locator("#notes", { hasText: "damaged or too long" }).waitFor();
    assert.equal(await text(other), "// mine");
  }
});

test("shared text stays text", async () => {
  const markup = "</script></body><img src=x onerror=alert(1)> [a](x) ![b](x)";
  const source = `${ARM.replace("param", `/// ${markup}\nparam`)}assert A.y > 99 because "${markup}"\n`;
  const page = await open(link(source));
  const frame = await picture(page, "shared.mech");
  await frame.getByText(markup).first().waitFor();
  await page.locator(".is-parameter", { hasText: "reach" }).first().hover();
  await page.locator(".cm-tooltip .doc", { hasText: markup }).waitFor();
  assert.equal((await page.locator("img[src], a").count()) + (await frame.locator("img, a").count()), 0);
  assert.equal(await page.locator("iframe").last().getAttribute("sandbox"), "allow-scripts");
  assert.equal(await text(page), source);
});

test("dropped drawings, meshes and tables are read, and kept", async () => {
  const source = `units mm
polygon plate { file: "drawings/plate.svg" }
mesh wedge at (30, 0, 0) { file: "wedge.obj", unit: 1 mm }
table lift { file: "lift.csv", input: "x", output: "y", scale: (1, 1mm) }
assert clearance(plate, wedge) in 20 +- 0.01
assert lift(1.5) in 6 +- 0.01
`;
  const page = await open(site);
  await drop(page, { "mine.mech": source });
  await page.locator("#mistakes", { hasText: "has been dropped" }).waitFor();
  await drop(page, {
    "plate.svg":
      '<svg xmlns="http://www.w3.org/2000/svg" width="10mm" height="10mm" viewBox="0 0 10 10"><path d="M0 0H10V10H0Z"/></svg>',
    "wedge.obj": "v 0 0 0\nv 5 0 0\nv 0 5 0\nv 0 0 5\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n",
    "lift.csv": "x,y\n0,0\n1,4\n2,8\n",
  });
  await page.locator("#status", { hasText: "passed: 2 proved" }).waitFor();
  await page.reload();
  assert.equal(await summary(page), "passed: 2 proved");
  await click(page, "Remove lift.csv");
  await page.locator(".cm-lintRange-error", { hasText: "lift.csv" }).waitFor();
});

test("SVG, DXF and CSV are saved as the command writes them", async () => {
  const page = await open(link(ARM));
  await summary(page);
  for (const [item, name, expected] of [
    ["Source", "shared.mech", ARM],
    ["Parts to cut, as SVG", "shared-parts.svg", mech(["export", "--to", "svg", "-"], ARM)],
    ["Parts to cut, as DXF", "shared-parts.dxf", mech(["export", "--to", "dxf", "-"], ARM)],
    ["Motion, as CSV", "shared.csv", mech(["trace", "-"], ARM)],
  ]) {
    await click(page, "Save");
    const [download] = await Promise.all([page.waitForEvent("download"), click(page, item)]);
    assert.deepEqual([download.suggestedFilename(), readFileSync(await download.path(), "utf8")], [name, expected]);
  }
});

test("optimised, it is under 12 MB and judges an edit within 200 ms", { skip: !process.env.OPTIMISED }, async (t) => {
  const page = await open(site, { reducedMotion: "no-preference" });
  await picture(page);
  // From the input to the frame that paints its verdicts.
  const times = await page.evaluateHandle(() => {
    /** @type {number[]} */
    const times = [];
    let typedAt = 0;
    addEventListener("beforeinput", (event) => {
      typedAt = event.timeStamp;
    });
    new MutationObserver(() => {
      if (document.body.dataset.tone !== "busy") requestAnimationFrame(() => times.push(performance.now() - typedAt));
    }).observe(document.body, { attributeFilter: ["data-tone"] });
    return times;
  });
  for (let edit = 0; edit < 21; edit++) {
    await write(page, example("jansen").replace("strip = 6", `strip = ${(520 + 8 * edit) / 100}`));
    await page.waitForFunction(({ times, edit }) => times.length > edit, { times, edit });
    await page.waitForTimeout(500);
  }
  const sorted = (await times.jsonValue()).map(Math.round).sort((a, b) => a - b);
  const { size } = statSync("bindings/web/dist/mech.wasm");
  t.diagnostic(`${size} bytes; a median of ${sorted[10]} ms, from ${sorted[0]} to ${sorted.at(-1)}`);
  assert.ok(size < 12e6 && sorted[10] < 200);
});
