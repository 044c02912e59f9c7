// An assertion's margin, or a report's value, along the active axis.

import { assign, html, polyline, prose, quantity, svg } from "./dom.js";
import { heldValues } from "./motion.js";
import { areAligned, lineNear } from "./stills.js";

/** The plot's own coordinates, which stretch to fit. */
const SIDE = 1000;
/** A finger goes this many pixels sideways before it moves the mechanism. */
const SLOP = 10;

/**
 * Calls `seek` with the share of the way across, for a click or a drag. A finger that scrolls the page does neither.
 * @param {SVGSVGElement} chart
 * @param {(share: number) => void} seek
 */
function scrub(chart, seek) {
  /** @type {PointerEvent | null} */
  let pressed = null;
  let isDragged = false;
  const seekTo = (/** @type {MouseEvent} */ event) => {
    const box = chart.getBoundingClientRect();
    seek(Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1));
  };
  chart.addEventListener("pointerdown", (event) => {
    [pressed, isDragged] = [event.button === 0 ? event : null, event.pointerType === "mouse"];
    chart.setPointerCapture(event.pointerId);
  });
  chart.addEventListener("pointermove", (event) => {
    if (pressed?.pointerId !== event.pointerId) return;
    const [across, down] = [event.clientX - pressed.clientX, event.clientY - pressed.clientY].map(Math.abs);
    isDragged ||= across > SLOP && across > 2 * down;
    if (isDragged) seekTo(event);
  });
  chart.addEventListener("lostpointercapture", () => {
    pressed = null;
  });
  chart.addEventListener("click", (event) => {
    // The card round a plot would go to its own pose.
    event.stopPropagation();
    seekTo(event);
  });
}

/**
 * Path data for a band along a line, broken wherever it has no value.
 * @param {Plot} plot
 * @param {Line} line
 * @param {(step: number, value: number) => number[]} point
 */
function bandOutline({ band }, { first, stride, steps }, point) {
  /** @type {number[][][][]} */
  const runs = [[]];
  for (const [still, low, high] of band.filter(([it]) => stride === 1 && it >= first && it < first + steps)) {
    if (low === null || high === null) runs.push([]);
    else runs[runs.length - 1].push([point(still - first, low), point(still - first, high)]);
  }
  const outline = (/** @type {number[][][]} */ run) => [...run.map(([a]) => a), ...run.map(([, b]) => b).reverse()];
  return runs.map((run) => (run.length > 0 ? `${polyline(outline(run))}Z` : "")).join("");
}

/**
 * @param {Scene} scene
 * @param {Plot} plot
 * @param {boolean} isMargin
 * @param {(value: number) => void} seek Moves the active axis.
 */
export function buildPlot(scene, plot, isMargin, seek) {
  const [low, high] = plot.ends;
  const height = (/** @type {number} */ value) => (SIDE * (high - value)) / (high - low);
  const rules = plot.ticks.map(([value]) =>
    svg("path", { class: value === 0 ? "zero" : "rule", d: `M0 ${height(value)}H${SIDE}` }),
  );
  const ticks = plot.ticks.map(([value, text]) =>
    html("span", { style: `top: ${(100 * height(value)) / SIDE}%` }, text),
  );
  const [curves, cursor] = [svg("g"), svg("path", { class: "cursor" })];
  const chart = svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none" }, ...rules, curves, cursor);
  const [first, reading, last] = [html("span"), html("span", { class: "reading" }), html("span")];
  const aside = html("p", { class: "note" }, "The curve passes near this pose, and not through it.");
  const widest = Math.max(6, ...plot.ticks.map(([, text]) => text.length));
  const element = html(
    "div",
    { class: "plot" },
    html("div", { class: "scale", style: `width: ${widest + 1}ch` }, ...ticks),
    chart,
    html("div", { class: "legend" }, first, reading, last),
    ...(plot.caption ? [html("p", { class: "note caption" }, ...prose(plot.caption))] : []),
    aside,
  );
  let axis = scene.axes[0];
  let drawnFor = "";
  const across = (/** @type {number} */ value) => (SIDE * (value - axis.from)) / (axis.to - axis.from) || 0;
  scrub(chart, (share) => seek(axis.from + (axis.to - axis.from) * share));
  const bandAt = new Map(plot.band.map(([still, ...ends]) => [still, ends]));

  const draw = (/** @type {State} */ state) => {
    const line = lineNear(scene, state.at, state.axis);
    /** @type {(step: number, value: number) => number[]} */
    const point = (step, value) => [(SIDE * step) / Math.max(line.steps - 1, 1), height(value)];
    const values = Array.from({ length: line.steps }, (_, step) => plot.values[line.first + step * line.stride]);
    const fails = plot.failsOver[state.axis].map(
      ([from, to]) => `M${across(from)} 0H${across(to)}V${SIDE}H${across(from)}Z`,
    );
    const dots = plot.dots.map(({ at, value }) => {
      const place = at[state.axis];
      return place === null ? "" : `M${across(place)} ${height(value)}h0`;
    });
    curves.replaceChildren(
      svg("path", { class: "band", d: fails.join("") }),
      svg("path", { class: "builds", d: bandOutline(plot, line, point) }),
      svg("path", { class: "curve", d: polyline(values.map((it, step) => (it === null ? null : point(step, it)))) }),
      svg("path", { class: "worst", d: dots.join("") }),
    );
    aside.hidden = areAligned(scene, line.at, state.at, state.axis);
    [first.textContent, last.textContent] = [axis.from, axis.to].map((end) =>
      quantity(end, axis.unit, axis.to - axis.from),
    );
  };

  const read = (/** @type {State} */ { sample }) => {
    if (!sample) return "not computed at this pose";
    if (plot.rough.includes(sample.still)) return `overlaps a mesh${sample.place}`;
    const value = plot.values[sample.still];
    if (value === null) return (isMargin ? "no margin" : "no value") + (sample.place || " here");
    const size = Math.min(high - low, Math.max(Math.abs(value), 0.01 * (high - low)));
    const ends = bandAt.get(sample.still)?.map((end) => quantity(end ?? value, "", size));
    const builds = ends ? ` (${ends.join(" .. ")})` : "";
    return (isMargin ? "margin " : "") + quantity(value, plot.unit, size) + builds + sample.place;
  };

  const follow = (/** @type {State} */ state) => {
    axis = scene.axes[state.axis];
    if (drawnFor !== heldValues(state)) draw(state);
    drawnFor = heldValues(state);
    reading.textContent = read(state);
    assign(cursor, { d: `M${across(state.at[state.axis])} 0V${SIDE}` });
  };
  return { element, follow };
}
