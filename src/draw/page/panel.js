// The verdicts, the reports and the list of parts.

import { assign, byId, html } from "./dom.js";
import { marginPlot } from "./plot.js";

/** With more bodies than this, only their layers are listed. */
const MOST_LISTED = 40;
const ORDERS = ["lift", "speed", "acceleration", "jerk"];

/** @typedef {{ element: HTMLElement, follow: (state: State) => void }} Widget */

/**
 * A message, with what it has between backticks as code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}

/**
 * The changes that show a finding at its own pose.
 * @param {Scene} scene
 * @param {State} state
 * @param {Finding} finding
 * @returns {Partial<State>}
 */
export function jumpTo(scene, state, finding) {
  const { marked } = finding;
  if (marked === null) return { selected: finding };
  const at = state.at.map((value, axis) => scene.marked[marked][axis] ?? value);
  return { selected: finding, marked, at, isPlaying: false };
}

/**
 * Moves the active axis.
 * @param {State} state
 * @param {Update} update
 */
function seeker(state, update) {
  return (/** @type {number} */ value) =>
    update({ at: state.at.with(state.axis, value), marked: null, isPlaying: false });
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Update} update
 * @param {Finding} finding
 * @returns {Widget}
 */
function findingCard(scene, state, update, finding) {
  const plot = finding.plot && marginPlot(scene, finding, finding.plot, seeker(state, update));
  const heading = html("span", { class: "heading" }, html("b", {}, finding.word), html("span", {}, finding.place));
  const button = html("button", { type: "button", title: finding.pose && `Go to ${finding.pose}` }, heading);
  if (finding.code) button.append(html("code", { class: "claim" }, finding.code));
  if (finding.message) button.append(html("span", { class: "message" }, ...prose(finding.message)));
  button.append(...finding.notes.map((note) => html("span", { class: "note" }, ...prose(note))));

  const element = html("li", { class: `finding ${finding.tone}` }, button);
  if (plot) element.append(plot.element);
  if (finding.help) element.append(html("p", { class: "help" }, ...prose(finding.help)));
  element.addEventListener("click", () => update(jumpTo(scene, state, finding)));
  const follow = () => {
    assign(button, { "aria-current": String(state.selected === finding) });
    plot?.follow(state);
  };
  return { element, follow };
}

/**
 * A chart with a lane for each law, and each law's own four plots.
 * @param {Scene} scene
 * @param {(value: number) => void} seek
 */
function lawPlots(scene, seek) {
  /** @type {(name: string, values: Plot) => Widget} */
  const lane = (name, values) => {
    const { element, follow } = marginPlot(scene, null, values, seek);
    return { element: html("div", { class: "lane" }, html("span", {}, name), element), follow };
  };
  const ownPlots = scene.laws.map(({ name, plots }, index) => {
    const lanes = plots.map((plot, order) => lane(ORDERS[order], plot));
    const content = [html("summary", {}, name), ...lanes.map(({ element }) => element)];
    const follow = (/** @type {State} */ state) => {
      for (const widget of lanes) widget.follow(state);
    };
    return { element: html("details", index === 0 ? { open: "" } : {}, ...content), follow };
  });
  return { timing: scene.laws.length > 1 ? scene.laws.map(({ name, plots }) => lane(name, plots[0])) : [], ownPlots };
}

/**
 * A button that hides some parts, or shows them again.
 * @param {State} state
 * @param {Update} update
 * @param {number[]} parts
 * @param {(Node | string)[]} content
 * @returns {Widget}
 */
function partChip(state, update, parts, ...content) {
  const element = html("button", { type: "button", class: "chip" }, ...content);
  const isShown = () => parts.some((part) => !state.hidden.has(part));
  element.addEventListener("click", () => {
    const others = [...state.hidden].filter((part) => !parts.includes(part));
    update({ hidden: new Set(isShown() ? [...others, ...parts] : others) });
  });
  return { element, follow: () => assign(element, { "aria-pressed": String(isShown()) }) };
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Update} update
 */
function partChips(scene, state, update) {
  const drawn = new Set(
    scene.figures.filter(({ look }) => look === "material" || look === "guide").map(({ part }) => part),
  );
  const bodies = [...drawn].sort((a, b) => a - b);
  const layers = [...new Set(bodies.flatMap((part) => scene.parts[part].layers))].sort((a, b) => a - b);
  const inLayer = (/** @type {number} */ layer) => bodies.filter((part) => scene.parts[part].layers.includes(layer));
  const bodyChip = (/** @type {number} */ part) => {
    const { name, colour } = scene.parts[part];
    return partChip(state, update, [part], html("i", { style: `background: ${colour}` }), name);
  };
  return {
    bodies: bodies.length <= MOST_LISTED ? bodies.map(bodyChip) : [],
    layers: layers.map((layer) => partChip(state, update, inLayer(layer), String(layer))),
  };
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Update} update
 */
export function buildPanel(scene, state, update) {
  byId("title").textContent = scene.title;
  assign(byId("summary"), { class: scene.hasPassed ? "good" : "bad" }).textContent = scene.summary;

  /** @type {(title: string, tag: "ul" | "dl" | "div", children: HTMLElement[]) => void} */
  const section = (title, tag, children) => {
    if (children.length > 0)
      byId("panel").append(html("section", {}, html("h2", {}, title), html(tag, {}, ...children)));
  };
  const elements = (/** @type {Widget[]} */ widgets) => widgets.map(({ element }) => element);
  const cards = scene.findings.map((finding) => findingCard(scene, state, update, finding));
  const more = scene.leftOut > 0 ? [html("li", { class: "note" }, `and ${scene.leftOut} more`)] : [];
  const { bodies, layers } = partChips(scene, state, update);
  section("Checks", "ul", [...elements(cards), ...more]);
  const plots = scene.reports.map(({ plot }) => plot && marginPlot(scene, null, plot, seeker(state, update)));
  const reports = scene.reports.flatMap(({ name, text }, index) => {
    const plot = plots[index] ? [html("dd", { class: "wide" }, plots[index].element)] : [];
    return [html("dt", {}, name), html("dd", {}, text), ...plot];
  });
  section("Reports", "dl", reports);
  const { timing, ownPlots } = lawPlots(scene, seeker(state, update));
  section("Timing", "div", elements(timing));
  section("Laws", "div", elements(ownPlots));
  section("Parts", "div", elements(bodies));
  section("Layers", "div", elements(layers));

  return () => {
    for (const widget of [...cards, ...plots, ...timing, ...ownPlots, ...bodies, ...layers]) widget?.follow(state);
  };
}
