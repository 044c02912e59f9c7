// Loads the checker, and gives each button its work.

import { Bench, showStatus } from "./bench.js";
import { byId } from "./dom.js";
import { Engine } from "./engine.js";
import { acceptFiles, decode, download, Shelf } from "./files.js";
import { fillGallery } from "./gallery.js";
import { forgetLink, linkedText, linkTo, loadDraft, loadFiles, saveDraft } from "./storage.js";

const FIRST = "jansen.mech";
/** @type {Record<SaveKind, string>} */
const ENDINGS = { drawing: ".svg", svg: "-parts.svg", dxf: "-parts.dxf", csv: ".csv", json: ".json" };

/** @param {string} text */
function notify(text) {
  byId("notes").textContent = text.trimEnd();
  byId("notice").hidden = text === "";
}

/** @param {string} path */
async function fetched(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${response.statusText}`);
  return response;
}

async function start() {
  // All is fetched now, so that a new worker needs no server.
  const [module, script, examples, dropped] = await Promise.all([
    fetched("mech.wasm").then(async (it) => WebAssembly.compile(await it.arrayBuffer())),
    fetched("worker.js").then(async (it) => URL.createObjectURL(await it.blob())),
    fetched("examples.json").then((it) => /** @type {Promise<Record<string, string>>} */ (it.json())),
    loadFiles(),
  ]);
  const supplied = Object.entries(examples).flatMap(([path, text]) =>
    path.includes("/") ? [/** @type {const} */ ([path, new TextEncoder().encode(text)])] : [],
  );
  const shelf = new Shelf(dropped, () => {
    kit.files = new Map([...supplied, ...shelf.files]);
    errands.stop();
    bench.restart();
  });
  const kit = { module, script, files: new Map([...supplied, ...shelf.files]) };
  const errands = new Engine(kit, (reason) => notify(`The checker has crashed: ${reason}`));
  let [isSolving, isLinked] = [false, false];
  const bench = new Bench(kit, loadDraft() ?? { path: FIRST, text: examples[FIRST] }, () => {
    if (isSolving) errands.stop();
    // A link replaces the visitor's own draft only once they edit what it brought.
    if (isLinked) return;
    forgetLink();
    notify(saveDraft(bench.source) ? "" : "This browser does not keep the text. Save it before you leave.");
  });
  const named = (/** @type {string} */ ending) => bench.path.replace(/^.*\/|\.\w+$/g, "") + ending;

  async function followLink() {
    try {
      const text = await linkedText();
      isLinked = true;
      if (text !== null) bench.open({ path: "shared.mech", text });
    } catch {
      notify("This link is cut short, damaged or too long, so its text is not shown.");
    }
    isLinked = false;
  }

  /** @param {string} path */
  async function openRobot(path) {
    const robot = await errands.ask({ ask: "import", path });
    if (robot?.text) bench.open({ path: path.replace(/\.\w+$/, ".mech"), text: robot.text });
    if (robot) notify(robot.notes);
  }

  async function solve() {
    if (isSolving) return errands.stop();
    const button = byId("solve");
    [isSolving, button.textContent] = [true, "Stop"];
    notify("Solving…");
    const solution = await errands.ask({ ...bench.source, ask: "solve" }, (done) => notify(`Solving, ${done}%`));
    [isSolving, button.textContent] = [false, "Solve"];
    if (solution?.text) bench.write(solution.text);
    if (solution) notify(solution.notes);
    else if (byId("notes").textContent?.startsWith("Solving")) notify("");
  }

  /** @param {SaveKind} kind */
  async function save(kind) {
    const name = named(ENDINGS[kind]);
    notify(`Making ${name}…`);
    const file = await errands.ask({ ...bench.source, ask: "save", kind });
    if (file) notify(file.notes);
    if (file?.text) download(name, file.text);
  }

  async function share() {
    const link = await linkTo(bench.source.text);
    if (!link) return notify("This text is too long for a link. Save it as a file.");
    history.replaceState(null, "", link);
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    const caveat = shelf.files.size > 0 ? " It does not carry the dropped files." : "";
    notify(`${isCopied ? "The link is copied." : "The link is in the address bar."}${caveat}`);
  }

  /** A source or a robot is opened, unless a source names it. @param {File[]} files */
  async function take(files) {
    notify((await shelf.add(files)).join("\n"));
    const kept = files.flatMap(({ name }) => (/\.(mech|urdf|xml)$/i.test(name) && shelf.files.has(name) ? [name] : []));
    const textOf = (/** @type {string} */ name) => decode(shelf.files.get(name) ?? new Uint8Array());
    const naming = [bench.source.text, ...kept.map(textOf)];
    const isNamed = (/** @type {string} */ name) =>
      naming.some((it) => it.includes(`"${name}"`) || it.includes(`/${name}"`));
    const main = kept.find((name) => !isNamed(name));
    if (main === undefined) return;
    if (/\.mech$/i.test(main)) bench.open({ path: main, text: textOf(main) });
    else await openRobot(main);
    await shelf.remove(main);
  }

  fillGallery(byId("cards"), examples, (path) => {
    byId("gallery").hidePopover();
    if (path.endsWith(".mech")) bench.open({ path, text: examples[path] });
    else openRobot(path);
  });
  for (const item of byId("saves").querySelectorAll("button")) {
    item.addEventListener("click", () => {
      byId("saves").hidePopover();
      if (item.value === "source") download(named(".mech"), bench.source.text);
      else save(/** @type {SaveKind} */ (item.value));
    });
  }
  acceptFiles(take);
  byId("solve").addEventListener("click", solve);
  byId("share").addEventListener("click", share);
  byId("dismiss").addEventListener("click", () => {
    if (errands.isBusy) errands.stop();
    notify("");
  });
  byId("tools").inert = false;
  addEventListener("hashchange", followLink);
  await followLink();
}

start().catch((error) => showStatus("bad", `cannot load the checker: ${error.message}`));
