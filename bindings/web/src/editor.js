// The editor. All that it knows of the language comes from the checker.

import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip, keymap, lineNumbers, WidgetType } from "@codemirror/view";
import markdownIt from "markdown-it";
import { html } from "./dom.js";

/** @typedef {import("@codemirror/view").DecorationSet} DecorationSet */
/** @typedef {<Ask extends "hover" | "complete">(ask: Ask, at: number) => Promise<Answers[Ask] | undefined>} Query */

// A shared text writes its own doc comments, so they get no HTML, no links and no images.
const markdown = markdownIt({ html: false }).disable(["link", "image", "autolink", "reference"]);

/** @type {Record<string, string>} */
const ICONS = { keyword: "keyword", kind: "class", property: "property", function: "function", constant: "constant" };

/** @param {string} doc */
function rendered(doc) {
  return Object.assign(html("div", { class: "doc" }), { innerHTML: markdown.render(doc) });
}

/** Decorations that move with edits, until the checker replaces them. */
function layer() {
  /** @type {import("@codemirror/state").StateEffectType<DecorationSet>} */
  const replace = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (set, { effects, changes }) => effects.find((it) => it.is(replace))?.value ?? set.map(changes),
    provide: (it) => EditorView.decorations.from(it),
  });
  return { replace, field };
}
const [colours, hints] = [layer(), layer()];

class Hint extends WidgetType {
  /** @param {Verdicts["hints"][number]} hint */
  constructor({ label, details }) {
    super();
    this.label = label;
    this.title = details.join("\n");
  }

  /** @param {Hint} other */
  eq(other) {
    return other.label === this.label && other.title === this.title;
  }

  toDOM() {
    // The style sheet shows the label, so that no browser can take it for part of the source.
    const { label, title } = this;
    return html("span", { class: "hint", title, "data-label": label, "data-word": label.split(/[: ]/)[0] });
  }
}

/** Left to itself, a browser keeps scraps of the hints in a selection that is typed over. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    const { from, to } = view.state.selection.main;
    if (inputType !== "insertText" || !data || !cancelable || from === to) return false;
    const insert = () => view.state.update(view.state.replaceSelection(data), { userEvent: "input.type" });
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
    return true;
  },
});

/**
 * @param {HTMLElement} parent
 * @param {string} doc
 * @param {Query} query
 * @param {import("@codemirror/state").Extension} more
 */
export function createEditor(parent, doc, query, more) {
  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  const complete = async (context) => {
    const found = (context.explicit || context.matchBefore(/[\p{L}_.]\d*/u)) && (await query("complete", context.pos));
    if (!found) return null;
    const options = found.items.map(({ label, category, doc }, rank) => ({
      label,
      type: ICONS[category] ?? "variable",
      sortText: String(rank).padStart(6, "0"),
      info: doc === null ? undefined : () => rendered(doc),
    }));
    return { from: found.span[0], to: found.span[1], options };
  };
  const hover = hoverTooltip(
    async (_, at) => {
      const found = await query("hover", at);
      return found ? { pos: found.span[0], end: found.span[1], create: () => ({ dom: rendered(found.doc) }) } : null;
    },
    { hideOnChange: true },
  );
  const keys = [closeBracketsKeymap, defaultKeymap, historyKeymap, searchKeymap, lintKeymap].flat();
  const extensions = [
    [lineNumbers(), history(), closeBrackets(), autocompletion({ override: [complete] }), hover],
    keymap.of([{ key: "Tab", run: acceptCompletion }, ...keys]),
    EditorState.languageData.of(() => [{ commentTokens: { line: "//" }, closeBrackets: { brackets: [...'([{"'] } }]),
    [EditorView.lineWrapping, EditorView.contentAttributes.of({ "aria-label": "The source" })],
    [colours.field, hints.field, typingOver, more],
  ];
  return new EditorView({ parent, doc, extensions });
}

/**
 * @param {EditorView} view
 * @param {Reading["colours"]} found
 */
export function showColours(view, found) {
  const marks = found.map(([span, category]) => Decoration.mark({ class: `is-${category}` }).range(...span));
  view.dispatch({ effects: colours.replace.of(Decoration.set(marks, true)) });
}

/**
 * @param {EditorView} view
 * @param {Verdicts["hints"]} found
 */
export function showHints(view, found) {
  const widgets = found.map((hint) => Decoration.widget({ widget: new Hint(hint), side: 1 }).range(hint.at));
  view.dispatch({ effects: hints.replace.of(Decoration.set(widgets, true)) });
}

/**
 * @param {EditorView} view
 * @param {Squiggle[]} found
 */
export function showSquiggles(view, found) {
  const { doc } = view.state;
  const action = (/** @type {Squiggle["fixes"][number]} */ { title, edits }) => ({
    name: title,
    apply() {
      if (view.state.doc === doc)
        view.dispatch({ changes: edits.map(([[from, to], insert]) => ({ from, to, insert })) });
    },
  });
  const diagnostics = found.map(({ span: [from, to], severity, code, message, fixes }) => {
    return { from, to, severity, message, source: code, actions: fixes.map(action) };
  });
  view.dispatch(setDiagnostics(view.state, diagnostics));
}
