// Shows the page of `mech view`, in a frame that can reach nothing of the playground's.

import { bridge } from "./bridge.js";
import { html } from "./dom.js";

const STILLNESS = matchMedia("(prefers-reduced-motion: reduce)");
/** The playground has its own heading. In a small frame the findings make way, as the editor shows them too. */
const STYLE = `
  body > header { display: none }
  @media (max-width: 900px) {
    body { grid-template: "main" minmax(0, 7fr) "panel" minmax(0, 3fr) / minmax(0, 1fr) }
    body > aside { border-left: 0; border-top: 1px solid var(--rule) }
  }
  @media (max-height: 480px) {
    body { grid-template: "main" minmax(0, 1fr) / minmax(0, 1fr) }
    body > aside { display: none }
  }`;

export class Picture {
  /** @type {Sighting | null} */
  sighting = null;
  /** Whether the next page keeps the view, so that a pin stays under the pointer. */
  holdsView = false;
  /** @type {HTMLIFrameElement | null} */
  #shown = null;
  /** It loads beneath the one that is shown, so nothing flickers. @type {HTMLIFrameElement | null} */
  #loading = null;
  /** @type {string | null} */
  #next = null;

  /**
   * @param {HTMLElement} parent
   * @param {() => void} onChange
   * @param {() => void} onDragEnter
   */
  constructor(parent, onChange, onDragEnter) {
    this.parent = parent;
    addEventListener("message", ({ source, data }) => {
      if (!source || ![this.#shown, this.#loading].some((frame) => frame?.contentWindow === source)) return;
      if (data === "dragenter") return onDragEnter();
      this.sighting = data;
      if (source === this.#loading?.contentWindow) {
        this.#shown?.remove();
        [this.#shown, this.#loading] = [this.#loading, null];
        this.#load();
      }
      onChange();
    });
  }

  /** @param {string} page */
  show(page) {
    this.#next = page;
    if (!this.#loading) this.#load();
  }

  /** Forgets the mechanism, and how it stood. */
  clear() {
    this.parent.replaceChildren();
    this.sighting = this.#shown = this.#loading = this.#next = null;
  }

  #load() {
    if (this.#next === null) return;
    const { drives = [], isPlaying = !STILLNESS.matches, frame = null } = this.sighting ?? {};
    const carried = JSON.stringify({ drives, isPlaying, frame: this.holdsView ? frame : null });
    const agent = `<style>${STYLE}</style><script>(${bridge})(${carried.replaceAll("<", "\\u003c")})</script>`;
    const end = this.#next.lastIndexOf("</body>");
    const srcdoc = this.#next.slice(0, end) + agent + this.#next.slice(end);
    this.#loading = html("iframe", { sandbox: "allow-scripts", title: "The mechanism", srcdoc });
    this.parent.prepend(this.#loading);
    this.#next = null;
  }
}
