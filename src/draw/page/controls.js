// Play, a slider for each axis, and the switches over the stage.

import { assign, byId, html, quantity } from "./dom.js";
import { lineNear, poseAt } from "./stills.js";
import { sweepers } from "./swept.js";

const SECONDS_PER_SWEEP = 5;
/** In turns for each second of play. Even in the longest frame, a slower hand goes less than half way round. */
const FASTEST_HAND = 3;
/** @type {Record<string, number>} */
const ARROW_STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/**
 * The dials that turn too fast to follow, each with its way round.
 * @param {Scene} scene
 * @param {State} state
 * @param {number} speed The sweeps of the active axis in a second, with their sign.
 */
function spinsOf(scene, state, speed) {
  const [{ first, stride, steps }, { from, to }] = [lineNear(scene, state.at, state.axis), scene.axes[state.axis]];
  const step = Math.min(Math.floor(((state.at[state.axis] - from) / (to - from) || 0) * (steps - 1)), steps - 2);
  /** @type {State["spins"]} */
  const spins = new Map();
  scene.parts.forEach(({ angles }, part) => {
    const [before, after] = [step, step + 1].map((it) => angles?.[first + it * stride] ?? 0);
    const turns = ((after - before) * (steps - 1) * speed) / (2 * Math.PI);
    if (Math.abs(turns) > FASTEST_HAND) spins.set(part, Math.sign(turns));
  });
  return spins;
}

/**
 * Plays the active axis: round and round if the motion closes or is in time, and otherwise to and fro.
 * @param {Scene} scene
 * @param {State} state
 */
export function player(scene, state) {
  let [direction, share] = [1, 0];
  // A pose may snap to a still, so the share is kept for as long as nothing else moves the mechanism.
  let played = { at: [Number.NaN], axis: -1 };
  return (/** @type {number} */ seconds) => {
    const { from, to, isTime } = scene.axes[state.axis];
    const duration = isTime ? Math.min(Math.max(to - from, 2), 30) : SECONDS_PER_SWEEP;
    const repeats = isTime || (scene.isCyclic && scene.axes.length === 1);
    if (played.at !== state.at || played.axis !== state.axis) share = (state.at[state.axis] - from) / (to - from) || 0;
    share += (direction * seconds) / duration;
    if (repeats) {
      share %= 1;
    } else if (share > 1 || share < 0) {
      direction = -direction;
      share = Math.min(Math.max(share, 0), 1);
    }
    Object.assign(state, poseAt(scene, state.at, state.axis, from + share * (to - from), true));
    state.spins = spinsOf(scene, state, direction / duration);
    played = { at: state.at, axis: state.axis };
  };
}

/**
 * @param {Scene} scene
 * @param {number} axis
 * @param {State} state
 * @param {Update} update
 */
function slider(scene, axis, state, update) {
  const { name, unit, from, to } = scene.axes[axis];
  const input = html("input", { type: "range", min: from, max: to, step: "any", name });
  const field = html("input", { type: "number", step: "any", "aria-label": `The value of ${name}` });
  /** @type {(value: number, mayBlend: boolean) => void} */
  const move = (value, mayBlend) =>
    update({ ...poseAt(scene, state.at, axis, value, mayBlend), axis, isPlaying: false });
  let written = "";
  const write = () => {
    written = quantity(state.at[axis], "", to - from).replace("−", "-");
    field.value = written;
  };
  input.addEventListener("input", () => move(input.valueAsNumber, false));
  input.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(ARROW_STEPS, event.key)) return;
    event.preventDefault();
    move(state.at[axis] + (ARROW_STEPS[event.key] * (to - from)) / (lineNear(scene, state.at, axis).steps - 1), false);
  });
  input.addEventListener("focus", () => update({ axis }));
  field.addEventListener("focus", () => update({ axis, isPlaying: false }));
  field.addEventListener("change", () => {
    if (Number.isFinite(field.valueAsNumber)) move(field.valueAsNumber, true);
    write();
  });
  const value = html("span", { class: "value" }, field, unit);
  const row = byId("sliders").appendChild(html("label", {}, html("span", {}, name), input, value));
  return () => {
    input.valueAsNumber = state.at[axis];
    // What is being typed stays.
    if (field.value === written || document.activeElement !== field) write();
    row.classList.toggle("active", state.axis === axis);
  };
}

/**
 * @param {string} text
 * @param {() => void} act
 */
function toggle(text, act) {
  const button = byId("toggles").appendChild(html("button", { type: "button", class: "chip" }, text));
  button.addEventListener("click", act);
  return button;
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Update} update
 * @param {() => void} resetView
 */
export function buildControls(scene, state, update, resetView) {
  const play = byId("play");
  play.addEventListener("click", () => update({ isPlaying: !state.isPlaying }));
  byId("transport").hidden = scene.axes.length === 0;
  const followers = scene.axes.map((_, axis) => slider(scene, axis, state, update));
  if (scene.isCutShort)
    byId("sliders").append(html("p", { class: "note" }, "It locks, so this is only what it can reach."));

  /** @type {[keyof State["shows"], string, boolean][]} */
  const switches = [
    ["names", "Names", scene.labels.length > 0 || scene.figures.some(({ namePlace }) => namePlace)],
    ["traces", "Paths", scene.traces.length > 0 && scene.axes.length > 0],
    ["swept", "Swept", sweepers(scene).length > 0],
  ];
  for (const [key, text] of switches.filter(([, , isOffered]) => isOffered)) {
    const button = toggle(text, () => update({ shows: { ...state.shows, [key]: !state.shows[key] } }));
    followers.push(() => assign(button, { "aria-pressed": String(state.shows[key]) }));
  }
  toggle("Reset", () => {
    resetView();
    update({ selected: null, hidden: new Set() });
  });
  addEventListener("keydown", (event) => event.key === "Escape" && update({ selected: null }));

  return () => {
    assign(play, { "aria-pressed": String(state.isPlaying) });
    for (const follow of followers) follow();
  };
}
