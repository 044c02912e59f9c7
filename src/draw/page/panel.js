// The verdicts, the reports, the studies and the list of parts.

import { assign, byId, html, prose } from "./dom.js";
import { buildPlot } from "./plot.js";
import { markedPose, poseAt } from "./stills.js";

/** With more bodies than this, only their layers are listed. */
const MOST_LISTED = 40;
const ORDERS = ["lift", "speed", "acceleration", "jerk"];

/** @typedef {{ element: HTMLElement, follow: (state: State) => void }} Widget */

/**
 * The changes that show a finding at its own pose, with its parts.
 * @param {Scene} scene
 * @param {State} state
 * @param {Finding} finding
 * @returns {Partial<State>}
 */
export function jumpTo(scene, state, finding) {
  const hidden = new Set([...state.hidden].filter((part) => !finding.parts.includes(part)));
  const pose = finding.marked === null ? {} : { ...markedPose(scene, finding.marked), isPlaying: false };
  return { selected: finding, hidden, ...pose };
}

/**
 * Moves the active axis.
 * @param {Scene} scene
 * @param {State} state
 * @param {Update} update
 */
function seeker(scene, state, update) {
  return (/** @type {number} */ value) =>
    update({ ...poseAt(scene, state.at, state.axis, value, false), isPlaying: false });
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Update} update
 * @param {Finding} finding
 * @param {(parts: number[]) => void} bringIntoView
 * @returns {Widget}
 */
function findingCard(scene, state, update, finding, bringIntoView) {
  const plot = finding.plot && buildPlot(scene, finding.plot, true, seeker(scene, state, update));
  const heading = html("span", { class: "heading" }, html("b", {}, finding.word), html("span", {}, finding.place));
  const button = html("button", { type: "button", title: finding.pose && `Go to ${finding.pose}` }, heading);
  if (finding.code) button.append(html("code", { class: "claim" }, finding.code));
  if (finding.message) button.append(html("span", { class: "message" }, ...prose(finding.message)));
  button.append(...finding.notes.map((note) => html("span", { class: "note" }, ...prose(note))));

  const element = html("li", { class: `finding ${finding.tone}` }, button);
  if (plot) element.append(plot.element);
  if (finding.help) element.append(html("p", { class: "help" }, ...prose(finding.help)));
  element.addEventListener("click", () => {
    update(jumpTo(scene, state, finding));
    bringIntoView(finding.parts);
  });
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
    const { element, follow } = buildPlot(scene, values, false, seek);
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
 * An event of the study that is played is a button that goes to its time.
 * @param {Study} study
 * @param {(value: number) => void} seek
 */
function eventRows({ events, leftOut }, seek) {
  const rows = events.flatMap(({ text, when, time }) => {
    const button = html("button", { type: "button", class: "event" }, text);
    if (time !== null) button.addEventListener("click", () => seek(time));
    return [html("dt", {}, when), html("dd", {}, time === null ? text : button)];
  });
  return leftOut > 0 ? [...rows, html("dd", { class: "wide note" }, `and ${leftOut} more`)] : rows;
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
 * @param {(parts: number[]) => void} bringIntoView
 */
export function buildPanel(scene, state, update, bringIntoView) {
  byId("title").textContent = scene.title;
  assign(byId("summary"), { class: scene.hasPassed ? "good" : "bad" }).textContent = scene.summary;

  /** @type {(title: string, tag: "ul" | "dl" | "div", children: HTMLElement[]) => void} */
  const section = (title, tag, children) => {
    if (children.length > 0)
      byId("panel").append(html("section", {}, html("h2", {}, title), html(tag, {}, ...children)));
  };
  const elements = (/** @type {Widget[]} */ widgets) => widgets.map(({ element }) => element);
  const cards = scene.findings.map((finding) => findingCard(scene, state, update, finding, bringIntoView));
  const more = scene.leftOut > 0 ? [html("li", { class: "note" }, `and ${scene.leftOut} more`)] : [];
  const { bodies, layers } = partChips(scene, state, update);
  section("Checks", "ul", [...elements(cards), ...more]);
  const plots = scene.reports.map(({ plot }) => plot && buildPlot(scene, plot, false, seeker(scene, state, update)));
  const reports = scene.reports.flatMap(({ name, text }, index) => {
    const plot = plots[index] ? [html("dd", { class: "wide" }, plots[index].element)] : [];
    return [html("dt", {}, name), html("dd", {}, text), ...plot];
  });
  section("Reports", "dl", reports);
  for (const study of scene.studies) {
    section(`Events of ${study.name}`, "dl", eventRows(study, seeker(scene, state, update)));
    const rows = study.rows.flatMap(([word, text]) => [html("dt", {}, word), html("dd", {}, ...prose(text))]);
    section(`${study.rows.some(([word]) => word === "heat") ? "Energy" : "Result"} of ${study.name}`, "dl", rows);
  }
  const { timing, ownPlots } = lawPlots(scene, seeker(scene, state, update));
  section("Timing", "div", elements(timing));
  section("Laws", "div", elements(ownPlots));
  section("Parts", "div", elements(bodies));
  section("Layers", "div", elements(layers));

  return () => {
    for (const widget of [...cards, ...plots, ...timing, ...ownPlots, ...bodies, ...layers]) widget?.follow(state);
  };
}
