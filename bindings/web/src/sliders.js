// A slider for each `param`.

import { html } from "./dom.js";
import { decade, handles, rewrite } from "./numerals.js";

/** @typedef {import("@codemirror/view").EditorView} EditorView */

/**
 * Its `range`, or else from zero to twice its value.
 * @param {Slider} param
 */
function scaleOf({ range, value, mayCount }) {
  const [low, high] = range ?? (value === 0 ? [-1, 1] : [Math.min(0, 2 * value), Math.max(0, 2 * value)]);
  const step = Math.max(decade((high - low) / 50), mayCount && !range ? 1 : 0);
  const [min, max] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)].map((steps) => steps * step);
  return { min: min.toPrecision(12), max: max.toPrecision(12), step: String(step) };
}

/**
 * @param {EditorView} view
 * @param {string} name
 */
function slider(view, name) {
  const [input, output] = [html("input", { type: "range", name, "aria-label": name }), html("output")];
  /** The scale stays while the value is the slider's own doing. */
  let [own, ownRange] = [Number.NaN, ""];
  input.addEventListener("input", () => {
    const param = view.state.field(handles)?.params.find((it) => it.name === name);
    own = input.valueAsNumber;
    if (param) rewrite(view, [[param, own]]);
  });
  const follow = (/** @type {Slider} */ param) => {
    if (param.value !== own || String(param.range) !== ownRange) Object.assign(input, scaleOf(param));
    [own, ownRange] = [param.value, String(param.range)];
    input.valueAsNumber = param.value;
    output.textContent = `${param.value} ${param.unit}`.trim();
  };
  return { name, row: html("label", {}, html("span", {}, name), input, output), follow };
}

/**
 * Gives a function that brings the sliders up to date.
 * @param {HTMLElement} parent
 */
export function sliders(parent) {
  /** @type {ReturnType<typeof slider>[]} */
  let rows = [];
  return (/** @type {EditorView} */ view) => {
    const params = view.state.field(handles)?.params;
    if (!params) return;
    if (params.length !== rows.length || params.some(({ name }, index) => name !== rows[index].name)) {
      rows = params.map(({ name }) => slider(view, name));
      parent.replaceChildren(...rows.map(({ row }) => row));
    }
    for (const [index, param] of params.entries()) rows[index].follow(param);
  };
}
