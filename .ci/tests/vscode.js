// Uses the packaged extension in code-server. The tests follow on from each other, in one window.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const SOURCE = `units mm
pin O at (0, 0)
pin A near (20, 0)
link arm(O, A) { length: reach, width: 4 }
drive theta = angle(arm) in 0deg .. 30deg
assert A.y <= 25
param reach = 20`;

const folder = mkdtempSync(join(tmpdir(), "mech-vscode-"));
const project = join(folder, "my project");
const file = join(project, "arm.mech");
const program = process.env.CODE_SERVER ?? "code-server";
const places = ["--config", join(folder, "config.yaml"), "--user-data-dir", join(folder, "data")];
// conda's code-server has its own Node.js beside it. An empty gallery keeps it off the network.
const PATH = [dirname(program), process.env.PATH];
const env = {
  ...process.env,
  PATH: PATH.join(delimiter),
  HOME: folder,
  EXTENSIONS_GALLERY: "{}",
  PASSWORD: randomUUID(),
};

mkdirSync(project);
writeFileSync(file, SOURCE);
writeFileSync(join(project, "size.csv"), "at (s),reach (mm)\n0,0\n1,36");
mkdirSync(join(folder, "data/User"), { recursive: true });
const settings = {
  "mech.path": join(folder, "not-yet-mech"),
  "files.autoSave": "off",
  "workbench.colorTheme": "Visual Studio Dark",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
};
writeFileSync(join(folder, "data/User/settings.json"), JSON.stringify(settings));
execFileSync(program, [...places, "--install-extension", resolve("editors/vscode/mech.vsix")], { env });

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
page.setDefaultTimeout(60_000);
const off = ["telemetry", "update-check", "workspace-trust", "proxy"].map((feature) => `--disable-${feature}`);
const server = spawn(program, [...places, ...off, "--bind-addr", "127.0.0.1:0"], {
  env,
  detached: true,
  stdio: ["ignore", "pipe", "inherit"],
});
const ended = once(server, "close");

const editor = page.locator(".editor-instance .monaco-editor");
const preview = page.frameLocator("iframe.webview").frameLocator("#active-frame");

before(async () => {
  for await (const line of createInterface({ input: server.stdout })) {
    const [address] = line.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (address) {
      await page.request.post(`${address}/login`, { form: { password: env.PASSWORD } });
      await page.goto(`${address}/?folder=${encodeURIComponent(project)}`);
      break;
    }
  }
  server.stdout.resume();
  await page.getByRole("treeitem", { name: "arm.mech" }).dblclick();
});
after(async () => {
  await browser.close();
  if (server.pid && server.exitCode === null) process.kill(-server.pid, "SIGKILL");
  await ended;
  rmSync(folder, { recursive: true, maxRetries: 5 });
});

let isOnCourse = true;

/**
 * A test that is skipped if an earlier one has failed, since it would only wait in vain.
 * @param {string} name
 * @param {() => Promise<void>} act
 */
function step(name, act) {
  test(name, async (context) => {
    if (!isOnCourse) return context.skip();
    isOnCourse = false;
    await act();
    isOnCourse = true;
  });
}

/**
 * Types over the last line of the source.
 * @param {string} line
 */
async function endWith(line) {
  await editor.locator(".view-lines").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText(line);
}

step("a missing program is explained", async () => {
  await page
    .locator(".notifications-toasts")
    .getByText(/not-yet-mech.*set mech\.path/)
    .waitFor();
});

// The tip rises to half of `reach`, and may rise to 25.
step("once the program is there, the margin stands beside the assertion", async () => {
  symlinkSync(resolve(process.env.MECH ?? "target/debug/mech"), settings["mech.path"]);
  await page.keyboard.press("F1");
  await page.keyboard.insertText("Mech: Restart");
  await page.getByRole("option", { name: /Mech: Restart Language Server/ }).click();
  await editor.getByText(/proved.*15\smm/).waitFor();
  assert.equal(await editor.locator(".squiggly-error").count(), 0);
});

step("the preview opens beside the source, and the mechanism moves in it", async () => {
  await editor.locator(".view-lines").click();
  await page.keyboard.press("Control+k");
  await page.keyboard.press("v");
  await preview
    .getByText(/margin 15\smm/)
    .first()
    .waitFor();
  const [source, shown] = [await editor.boundingBox(), await page.locator("iframe.webview").boundingBox()];
  assert.ok(source && shown && shown.x >= source.x + source.width - 1);

  await preview.getByRole("slider").first().press("End");
  const angle = await preview
    .locator('.material[data-part="arm"]')
    .evaluate(async (/** @type {SVGPathElement} */ it) => {
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      return Math.atan2(-(it.getCTM()?.b ?? 0), it.getCTM()?.a ?? 0);
    });
  assert.ok(Math.abs(angle - Math.PI / 6) < 1e-3, `the arm is at ${angle}`);
});

step("an edit is refuted before it is saved, and the preview follows the save", async () => {
  await endWith("param reach = 60");
  await editor.getByText(/refuted.*\s5\smm/).waitFor();
  await editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  assert.equal(readFileSync(file, "utf8"), SOURCE);
  await page.keyboard.press("Control+s");
  await preview
    .getByText(/reaches 30\smm/)
    .first()
    .waitFor();
});

step("the editor's dark theme does not colour the text of the light page", async () => {
  const channels = await preview
    .locator("code")
    .first()
    .evaluate((it) => getComputedStyle(it).color.match(/\d+/g) ?? []);
  assert.ok(channels.length >= 3 && channels.every((it) => Number(it) < 160), `it is ${channels}`);
});

step("the preview follows a table that the source names", async () => {
  await endWith('table size { file: "size.csv", input: "at", output: "reach" }; param reach = size(1 s)');
  await page.keyboard.press("Control+s");
  await preview
    .getByText(/margin 7\smm/)
    .first()
    .waitFor();
  await page.getByRole("treeitem", { name: "size.csv" }).dblclick();
  await editor.getByText("1,36").waitFor();
  await endWith("1,42");
  await page.keyboard.press("Control+s");
  await preview
    .getByText(/margin 4\smm/)
    .first()
    .waitFor();
  await page.getByRole("tab", { name: /^arm\.mech/ }).click();
  await editor.getByText("units").first().waitFor();
});

step("a mistake shows in the preview, as text", async () => {
  await endWith("param reach = raech // <b>bold</b>");
  await page.keyboard.press("Control+s");
  await preview.getByText(/unknown-name[\s\S]*<b>bold<\/b>/).waitFor();
  assert.equal(await preview.locator("b").count(), 0);
});
