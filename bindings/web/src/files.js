// Files that are dropped on the page, and files that are saved from it.

import { button, byId, html } from "./dom.js";
import { saveFile } from "./storage.js";

/** As for the command. */
const LARGEST_FILE = 64 << 20;

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Uint8Array} bytes */
export function decode(bytes) {
  const mark = String(bytes.subarray(0, 2));
  return new TextDecoder(mark === "255,254" ? "utf-16le" : mark === "254,255" ? "utf-16be" : "utf-8").decode(bytes);
}

/** The dropped files, and their list on the page. */
export class Shelf {
  /**
   * @param {[string, Uint8Array][]} files
   * @param {() => void} onChange
   */
  constructor(files, onChange) {
    this.files = new Map(files);
    this.onChange = onChange;
    this.#list();
  }

  /**
   * Gives a line for the user about each.
   * @param {File[]} files
   */
  async add(files) {
    const lines = [];
    for (const file of files) {
      const buffer = file.size <= LARGEST_FILE && (await file.arrayBuffer().catch(() => null));
      if (!buffer) {
        lines.push(`"${file.name}" ${buffer === null ? "cannot be read" : "is larger than 64 MiB"}.`);
        continue;
      }
      this.files.set(file.name, new Uint8Array(buffer));
      const lasts = await saveFile(file.name, new Uint8Array(buffer));
      lines.push(`The text can now name "${file.name}"${lasts ? "" : ", until the page is closed"}.`);
    }
    this.#list();
    this.onChange();
    return lines;
  }

  /** @param {string} name */
  async remove(name) {
    this.files.delete(name);
    await saveFile(name);
    this.#list();
    this.onChange();
  }

  #list() {
    const remover = (/** @type {string} */ name) =>
      button({ "aria-label": `Remove ${name}` }, () => this.remove(name), "×");
    byId("files").replaceChildren(...[...this.files.keys()].map((name) => html("li", {}, name, remover(name))));
  }
}

/**
 * Hands on the files that are dropped anywhere, or chosen with the button.
 * @param {(files: File[]) => void} take
 */
export function acceptFiles(take) {
  // It covers the editor and the picture, which would each take a drop for itself.
  const veil = byId("veil");
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragenter", (event) => hasFiles(event) && veil.removeAttribute("hidden"));
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  for (const end of ["dragleave", "drop", "pointermove"])
    veil.addEventListener(end, () => veil.toggleAttribute("hidden", true));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    take([...(event.dataTransfer?.files ?? [])]);
  });

  const chooser = /** @type {HTMLInputElement} */ (byId("chooser"));
  byId("open").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    take([...(chooser.files ?? [])]);
    chooser.value = "";
  });
}
