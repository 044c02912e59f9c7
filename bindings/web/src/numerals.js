// Keeps track of the numbers that can be dragged, and rewrites them.

import { Annotation, StateEffect, StateField } from "@codemirror/state";

/** @typedef {import("@codemirror/view").EditorView} EditorView */

/** @type {import("@codemirror/state").StateEffectType<Handles>} */
export const setHandles = StateEffect.define();

/** @type {import("@codemirror/state").AnnotationType<boolean>} */
export const dragged = Annotation.define();

/** A drag outruns the checker, so it moves the spans itself. After any other edit they are unknown, and it is `null`. */
export const handles = StateField.define({
  create: () => /** @type {Handles | null} */ (null),
  update(known, transaction) {
    const { effects, changes, docChanged, newDoc } = transaction;
    if (!docChanged) return effects.find((it) => it.is(setHandles))?.value ?? known;
    if (!known || !transaction.annotation(dragged)) return null;
    /** @type {<T extends Numeral>(numeral: T) => T} */
    const moved = (numeral) => {
      const [from, to] = [changes.mapPos(numeral.span[0], -1), changes.mapPos(numeral.span[1], 1)];
      const value = changes.touchesRange(...numeral.span) ? Number(newDoc.sliceString(from, to)) : numeral.value;
      return { ...numeral, span: [from, to], value };
    };
    const pins = known.pins.map((pin) => ({ ...pin, coordinates: pin.coordinates.map((it) => it && moved(it)) }));
    return { params: known.params.map(moved), pins };
  },
});

/**
 * The greatest power of ten that is no more than `size`.
 * @param {number} size
 */
export function decade(size) {
  return Number(`1e${Math.floor(Math.log10(size))}`);
}

/**
 * @param {EditorView} view
 * @param {[Numeral, number][]} values
 */
export function rewrite(view, values) {
  const changes = values
    .map(([numeral, value]) => ({ numeral, value: Number(value.toPrecision(12)) }))
    .filter(({ numeral, value }) => Number.isFinite(value) && value !== numeral.value)
    .map(({ numeral: { span }, value }) => ({ from: span[0], to: span[1], insert: String(value) }));
  if (changes.length > 0) view.dispatch({ changes, annotations: dragged.of(true) });
}
