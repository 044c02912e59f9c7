// Holds the playground's checker to the command.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { checker } from "../../bindings/web/src/checker.js";
import { mech } from "./mech.js";

const module = new WebAssembly.Module(readFileSync("bindings/web/dist/mech.wasm"));
const paths = readdirSync("examples", { recursive: true, encoding: "utf8" }).map((path) => `examples/${path}`);
const files = new Map(paths.filter((path) => path.includes(".")).map((path) => [path, readFileSync(path)]));
const ask = checker(module, files);

const source = (/** @type {string} */ path) => ({ path, text: readFileSync(path, "utf8") });

/**
 * The two take sines from different libraries, so last digits differ; and with them the pose of a flat extreme.
 * @param {any} found
 * @param {any} expected
 * @param {string} place
 */
function assertAlike(found, expected, place) {
  if (typeof expected === "number" && typeof found === "number") {
    assert.ok(Math.abs(found - expected) <= 1e-9 + 1e-6 * Math.abs(expected), `${place}: ${found}, not ${expected}`);
  } else if (expected && found && typeof expected === "object") {
    assert.deepEqual(Object.keys(found), Object.keys(expected), place);
    const keys = Object.keys(expected).filter((key) => !/^(min_|max_)?at$/.test(key));
    for (const key of keys) assertAlike(found[key], expected[key], `${place}.${key}`);
  } else {
    assert.equal(found, expected, place);
  }
}

for (const path of paths.filter((path) => path.endsWith(".mech"))) {
  test(`${path} has the command's verdicts, margins and reports`, () => {
    const { text } = ask({ ...source(path), ask: "save", kind: "json" });
    assertAlike(JSON.parse(text ?? ""), JSON.parse(mech(["check", "--format", "json", path])), "");
  });
}

test("a robot is imported with the mesh that it names", () => {
  const path = "examples/desk_arm/desk_arm.urdf";
  const withoutFolders = (/** @type {string} */ text) => text.replace(/"[^"]*\/tool\.obj"/, '"tool.obj"');
  assert.equal(ask({ ask: "import", path }).text, withoutFolders(mech(["import", path])));
});

test("what is saved is what the command writes", () => {
  /** @type {[SaveKind, string, string[]][]} */
  const cases = [
    ["drawing", "crank_rocker", ["draw"]],
    ["svg", "crank_rocker", ["export", "--to", "svg"]],
    ["dxf", "crank_rocker", ["export", "--to", "dxf"]],
    ["csv", "crank_rocker", ["trace"]],
    ["csv", "windmill", ["trace"]],
  ];
  for (const [kind, name, command] of cases) {
    const path = `examples/${name}.mech`;
    assert.equal(ask({ ...source(path), ask: "save", kind }).text, mech([...command, path]), kind);
  }
});

test("offsets count as JavaScript does", () => {
  const text = "units mm // 🔧 é\nparam θ = -2.5 cm +- 1mm // 🔧\npin Ω at (θ, 1in)\nassert Ω.y > wdth\n";
  const { squiggles, handles, colours } = ask({ ask: "read", path: "a.mech", text });
  const cut = (/** @type {Span | undefined} */ span) => span && text.slice(...span);
  assert.ok(squiggles.some(({ span }) => cut(span) === "wdth"));
  const comments = colours.filter(([, category]) => category === "comment");
  assert.deepEqual(
    comments.map(([span]) => cut(span)),
    ["// 🔧 é", "// 🔧"],
  );
  assert.deepEqual(
    handles.params.map(({ span, value, unit }) => [cut(span), value, unit]),
    [["-2.5", -2.5, "cm"]],
  );
  const [x, y] = handles.pins[0].coordinates;
  assert.deepEqual([x, cut(y?.span), y?.size.toFixed(9)], [null, "1", "25.400000000"]);
  assert.equal(cut(ask({ ask: "hover", path: "a.mech", text, at: text.indexOf("Ω.y") })?.span), "Ω");
  assert.equal(cut(ask({ ask: "complete", path: "a.mech", text, at: text.length - 1 }).span), "wdth");
});

test("deep nesting and broken text get the command's diagnostics", () => {
  const chain = Array.from({ length: 3000 }, (_, k) => `let a${k} = a${k + 1} + 1\n`).join("");
  const texts = [
    "",
    `report a = ${"(".repeat(63)}1${")".repeat(63)}`,
    `report a = ${"(".repeat(5000)}1${")".repeat(5000)}`,
    `report a = 1${" + 1".repeat(250)}`,
    "let f(x) = f(x) + 1\nreport a = f(1)",
    `${chain}let a3000 = 1\nreport b = a0`,
    'part p() { p q() }\np r()\n\0"',
  ];
  for (const text of texts) {
    const expected = JSON.parse(mech(["check", "--format", "json", "-"], text));
    const found = ask({ ask: "save", kind: "json", path: expected.files[0].path, text });
    assert.deepEqual(JSON.parse(found.text ?? ""), expected);
  }
});
