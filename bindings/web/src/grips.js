// A grip over each fixed pin. They lie outside the picture, which is replaced many times during one drag.

import { html } from "./dom.js";
import { decade, handles, rewrite } from "./numerals.js";

/** @typedef {import("@codemirror/view").EditorView} EditorView */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** A number gets no more digits than a move of so many pixels can choose. */
const GRAIN_PIXELS = 3;

/**
 * @param {EditorView} view
 * @param {string} name
 */
function grip(view, name) {
  const element = html("button", { type: "button", class: "grip", "aria-label": `Move pin ${name}` });
  const coordinates = () => view.state.field(handles)?.pins.find((pin) => pin.name === name)?.coordinates ?? [];
  let [seen, scale] = [{ x: 0, y: 0 }, 1];
  /** @type {{ event: PointerEvent, seen: typeof seen, scale: number, values: number[] } | null} */
  let start = null;
  const put = (/** @type {number} */ x, /** @type {number} */ y) => {
    element.style.translate = `${x}px ${y}px`;
  };
  /** @param {(numeral: Coordinate, axis: number) => number} value */
  const write = (value) =>
    rewrite(
      view,
      coordinates().flatMap((it, axis) => (it ? [/** @type {[Numeral, number]} */ ([it, value(it, axis)])] : [])),
    );

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || coordinates().length === 0) return;
    element.setPointerCapture(event.pointerId);
    start = { event, seen, scale, values: coordinates().map((it) => it?.value ?? 0) };
  });
  element.addEventListener("pointermove", (event) => {
    if (!start) return;
    const { event: first, seen, scale, values } = start;
    const moves = [event.clientX - first.clientX, first.clientY - event.clientY];
    const [right, up] = moves.map((pixels, axis) => (coordinates()[axis] ? pixels : 0));
    put(seen.x + right, seen.y - up);
    write(({ size }, axis) => {
      const grain = decade(GRAIN_PIXELS / scale / size);
      const value = Math.round((values[axis] + moves[axis] / scale / size) / grain) * grain;
      return moves[axis] === 0 ? values[axis] : value;
    });
  });
  element.addEventListener("lostpointercapture", () => {
    start = null;
  });
  element.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(ARROWS, event.key)) return;
    event.preventDefault();
    const steps = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 10 : 1));
    write(({ value, size }, axis) => value + steps[axis] * decade(GRAIN_PIXELS / scale / size));
  });

  /** @param {Sighting | null} sighting */
  const follow = (sighting) => {
    if (start) return;
    const pin = sighting?.pins.find((it) => it.name === name);
    element.hidden = !pin;
    if (!sighting || !pin) return;
    [seen, scale] = [pin, sighting.scale];
    put(pin.x, pin.y);
  };
  return { name, element, follow };
}

/**
 * Gives a function that brings the grips up to date.
 * @param {HTMLElement} parent
 */
export function grips(parent) {
  /** @type {ReturnType<typeof grip>[]} */
  let all = [];
  return (/** @type {EditorView} */ view, /** @type {Sighting | null} */ sighting) => {
    const pins = view.state.field(handles)?.pins;
    if (pins && (pins.length !== all.length || pins.some(({ name }, index) => name !== all[index].name))) {
      all = pins.map(({ name }) => grip(view, name));
      parent.replaceChildren(...all.map(({ element }) => element));
    }
    for (const { follow } of all) follow(sighting);
  };
}
