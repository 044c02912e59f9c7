// Fills `dist` with the page, its scripts, the examples, and the module whose path is given.

import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));

rmSync(here("dist"), { recursive: true, force: true });
await build({
  entryPoints: ["src/main.js", "src/worker.js", "src/style.css"].map(here),
  outdir: here("dist"),
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
});
copyFileSync(here("src/index.html"), here("dist/index.html"));
copyFileSync(process.argv[2], here("dist/mech.wasm"));

const paths = readdirSync(here("../../examples"), { recursive: true, encoding: "utf8" })
  .filter((path) => /\.(mech|urdf|obj|csv|dxf|svg)$/.test(path))
  .map((path) => path.replaceAll("\\", "/"));
const texts = paths.sort().map((path) => [path, readFileSync(here(`../../examples/${path}`), "utf8")]);
writeFileSync(here("dist/examples.json"), JSON.stringify(Object.fromEntries(texts)));
