// The editor and the picture, kept in step with the checker.

import { isolateHistory } from "@codemirror/commands";
import { EditorView } from "@codemirror/view";
import { byId } from "./dom.js";
import { createEditor, showColours, showHints, showSquiggles } from "./editor.js";
import { Engine, rerun } from "./engine.js";
import { grips } from "./grips.js";
import { dragged, handles, setHandles } from "./numerals.js";
import { Picture } from "./picture.js";
import { sliders } from "./sliders.js";

/** In milliseconds: how old a proof, or a reading of the text, may get before an edit cancels it. */
const [PROOF_PATIENCE, READING_PATIENCE] = [150, 2000];
/** Most proofs end sooner, so their squiggles need not vanish meanwhile. */
const SQUIGGLE_DELAY = 150;

/**
 * @param {"busy" | "good" | "bad"} tone
 * @param {string} text
 */
export function showStatus(tone, text) {
  document.body.dataset.tone = tone;
  byId("status").textContent = text;
}

export class Bench {
  /** Counts the changes to the text and its files. An answer about an earlier one is stale. */
  #version = 0;
  #judged = -1;
  /** The version at which another mechanism was opened. */
  #opened = 0;
  #followSliders = sliders(byId("sliders"));
  #followGrips = grips(byId("grips"));

  /**
   * @param {import("./engine.js").Kit} kit
   * @param {Source} source
   * @param {() => void} onEdit
   */
  constructor(kit, { path, text }, onEdit) {
    const onFailure = (/** @type {string} */ reason) => {
      showStatus("bad", "the checker has crashed");
      showHints(this.view, []);
      this.#cover(`The checker has crashed on this text: ${reason}`);
    };
    // Two workers, so that colours and completions never wait for a proof.
    this.reader = new Engine(kit, onFailure);
    this.prover = new Engine(kit, onFailure);
    this.jobs = [
      rerun(this.prover, PROOF_PATIENCE, () => this.#prove()),
      rerun(this.reader, READING_PATIENCE, () => this.#read()),
    ];
    this.path = path;
    this.picture = new Picture(
      byId("frames"),
      () => this.#followGrips(this.view, this.picture.sighting),
      () => byId("veil").removeAttribute("hidden"),
    );
    /** @type {import("./editor.js").Query} */
    const query = (ask, at) => {
      // Only the prover knows the verdicts that a hover shows.
      const engine = ask === "hover" && !this.prover.isBusy ? this.prover : this.reader;
      return engine.ask({ ...this.source, ask, at });
    };
    const listener = EditorView.updateListener.of(({ view, docChanged, transactions, startState, state }) => {
      if (startState.field(handles) !== state.field(handles)) {
        this.#followSliders(view);
        if (!docChanged) this.#followGrips(view, this.picture.sighting);
      }
      if (!docChanged) return;
      this.picture.holdsView = transactions.every((it) => it.annotation(dragged));
      this.#refresh();
      onEdit();
    });
    this.view = createEditor(byId("editor"), text, query, [handles, listener]);
    this.#refresh();
  }

  /** @returns {Source} */
  get source() {
    return { path: this.path, text: this.view.state.doc.toString() };
  }

  /**
   * Replaces the text, as one step that can be undone.
   * @param {string} text
   */
  write(text) {
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  /** @param {Source} source */
  open({ path, text }) {
    [this.path, this.#opened] = [path, this.#version + 1];
    this.picture.clear();
    this.#cover("");
    this.write(text);
    showHints(this.view, []);
    this.view.dispatch({ selection: { anchor: 0 }, scrollIntoView: true });
  }

  /** Starts afresh, since the files have changed. */
  restart() {
    this.reader.stop();
    this.prover.stop();
    this.#refresh();
  }

  #refresh() {
    this.#version += 1;
    byId("name").textContent = this.path;
    showStatus("busy", "checking");
    for (const job of this.jobs) job();
  }

  /** @param {string} notes Why the picture is not of this text. */
  #cover(notes) {
    byId("mistakes").textContent = notes;
  }

  async #read() {
    const version = this.#version;
    const reading = await this.reader.ask({ ...this.source, ask: "read" });
    if (!reading || version !== this.#version) return;
    showColours(this.view, reading.colours);
    this.view.dispatch({ effects: setHandles.of(reading.handles) });
    setTimeout(() => {
      if (version === this.#version && version !== this.#judged) showSquiggles(this.view, reading.squiggles);
    }, SQUIGGLE_DELAY);
  }

  async #prove() {
    const [version, source] = [this.#version, this.source];
    const verdicts = await this.prover.ask({ ...source, ask: "check" }, (hundredths) => {
      if (version === this.#version) showStatus("busy", `checking, ${hundredths}%`);
    });
    if (!verdicts) return;
    if (version === this.#version) {
      this.#judged = version;
      showSquiggles(this.view, verdicts.squiggles);
      showHints(this.view, verdicts.hints);
      showStatus(verdicts.hasPassed ? "good" : "bad", verdicts.summary);
    } else if (!this.picture.holdsView) {
      // Only a drag is worth a picture that is a step behind.
      return;
    }
    const page = await this.prover.ask({ ...source, ask: "view" });
    if (!page || version < this.#opened) return;
    this.#cover(page.notes);
    if (page.text !== null) this.picture.show(page.text);
  }
}
