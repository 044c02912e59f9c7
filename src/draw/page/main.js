// Holds the state, and paints the page whenever it changes.

import { Camera } from "./camera.js";
import { buildControls, player } from "./controls.js";
import { byId } from "./dom.js";
import { flatPainter } from "./flat.js";
import { cornersOf, frameOf } from "./motion.js";
import { overlayPainter } from "./overlay.js";
import { buildPanel, jumpTo } from "./panel.js";
import { DARK, solidPainter } from "./solid.js";
import { markedPose } from "./stills.js";
import { sweptPainter } from "./swept.js";

/** A tab that was hidden must not jump ahead when it returns. */
const LONGEST_FRAME_SECONDS = 0.1;

/** @param {Scene} scene */
function start(scene) {
  /** @type {State} */
  const state = {
    ...markedPose(scene, 0),
    axis: 0,
    selected: null,
    hidden: new Set(),
    shows: { names: true, traces: true, swept: false },
    isPlaying: false,
    spins: new Map(),
  };
  let isFrameDue = false;
  /** @type {number | null} */
  let playedAt = null;

  const requestFrame = () => {
    if (!isFrameDue) requestAnimationFrame(paint);
    isFrameDue = true;
  };
  /** @type {Update} */
  const update = (changes) => {
    Object.assign(state, changes);
    if (!state.isPlaying) state.spins.clear();
    for (const follow of followers) follow();
    requestFrame();
  };
  const paint = (/** @type {number} */ now) => {
    isFrameDue = false;
    if (state.isPlaying) {
      advance(Math.min((now - (playedAt ?? now)) / 1000, LONGEST_FRAME_SECONDS));
      update();
    }
    playedAt = state.isPlaying ? now : null;
    const [frames, projection] = [scene.parts.map((_, part) => frameOf(scene, part, state.blend)), camera.projection()];
    for (const painter of painters) painter(state, frames, projection);
  };

  const stage = byId("stage");
  const advance = player(scene, state);
  const camera = new Camera(scene, stage, requestFrame);
  const layers = [...(scene.isSpatial ? [solidPainter] : [sweptPainter, flatPainter]), overlayPainter];
  const painters = layers.map((layer) => layer(scene, stage));
  const bringIntoView = (/** @type {number[]} */ parts) => camera.show(cornersOf(scene, parts, state.blend));
  const followers = [
    buildPanel(scene, state, update, bringIntoView),
    buildControls(scene, state, update, () => camera.reset()),
  ];

  DARK.addEventListener("change", requestFrame);

  // A mechanism that cannot move as asked opens on its fault.
  const fault =
    scene.axes.length === 0 || scene.isCutShort ? scene.findings.find(({ tone }) => tone === "bad") : undefined;
  update(fault && jumpTo(scene, state, fault));
}

start(JSON.parse(byId("data").textContent ?? ""));
