// What lies over the parts: traced paths, names, the forces of contacts, spinning dials, the marked gap and the scale.

import { polyline, quantity, svg } from "./dom.js";
import { frameOf, heldValues, place, shownGap } from "./motion.js";
import { route } from "./stills.js";

const RING = 16;
const LONGEST_SCALE_BAR = 110;
const LONGEST_ARROW = 90;

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Projection} projection
 */
function tracePaths(scene, state, projection) {
  const blends = route(scene, state);
  const shown = scene.traces.filter(({ part }) => !state.hidden.has(part));
  return shown.map(({ part, point }) => {
    const frames = blends.map((blend) => frameOf(scene, part, blend));
    return svg("path", {
      class: "trace",
      d: polyline(frames.map((it) => it && place(projection.frame, place(it, point)))),
    });
  });
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {(Frame | null)[]} frames
 * @param {Projection} projection
 */
function nameTags(scene, state, frames, projection) {
  return scene.labels.flatMap(({ part, point, name }) => {
    const frame = frames[part];
    if (!frame || state.hidden.has(part)) return [];
    const [x, y] = place(projection.frame, place(frame, point));
    return [svg("text", { x: x + 10, y: y - 10, class: "spot" }, name)];
  });
}

/**
 * Path data through the points, with a head at the last.
 * @param {number[][]} points
 */
function arrowThrough(points) {
  const [from, to] = points.slice(-2);
  const angle = Math.atan2(from[1] - to[1], from[0] - to[0]);
  const [left, right] = [-0.4, 0.4].map((by) => [to[0] + 8 * Math.cos(angle + by), to[1] + 8 * Math.sin(angle + by)]);
  return polyline([...points, null, left, to, right]);
}

/**
 * A round arrow on each dial that turns too fast to follow, which shows the way that it goes.
 * @param {Scene} scene
 * @param {State} state
 * @param {(Frame | null)[]} frames
 * @param {Projection} projection
 */
function spinArrows(scene, state, frames, projection) {
  return [...state.spins].flatMap(([part, way]) => {
    const [frame, { box, name }] = [frames[part], scene.parts[part]];
    if (!frame || !box || state.hidden.has(part)) return [];
    const [[x, y, z], radius] = [frame[0], 0.68 * box[1][0]];
    const angles = Array.from({ length: 21 }, (_, step) => -Math.PI / 2 + way * 0.25 * (step + 2.5));
    const arc = angles.map((it) => place(projection.frame, [x + radius * Math.cos(it), y + radius * Math.sin(it), z]));
    return [svg("path", { class: "spin", "data-part": name, d: arrowThrough(arc) })];
  });
}

/**
 * An arrow for each contact that pushes, in the nearest pose that was computed. Its length goes with the root of the force.
 * @param {Scene} scene
 * @param {State} state
 * @param {Projection} projection
 * @param {number} greatest
 */
function contactArrows(scene, state, projection, greatest) {
  const pose = state.sample?.still ?? 0;
  return scene.contacts.flatMap((track) => {
    const [at, force] = [0, 3].map((first) => track.slice(6 * pose + first, 6 * pose + first + 3));
    const size = Math.hypot(...force);
    if (!(size > 0)) return [];
    const length = (LONGEST_ARROW * Math.sqrt(size / greatest)) / projection.scale;
    const far = at.map((value, k) => value + (length * force[k]) / size);
    const [from, to] = [at, far].map((point) => place(projection.frame, point));
    const arrow = svg("path", { d: arrowThrough([from, to]) });
    const text = svg("text", { x: to[0] + 6, y: to[1] - 6 }, quantity(size, "N", size));
    return [svg("g", { class: "contact" }, svg("circle", { cx: from[0], cy: from[1], r: 2.5 }), arrow, text)];
  });
}

/**
 * @param {State} state
 * @param {Projection} projection
 */
function gapMark(state, projection) {
  const [{ selected }, gap] = [state, shownGap(state)];
  if (!selected || !gap) return [];
  const ends = gap.points.map((point) => place(projection.frame, point));
  const [x, y] = [0, 1].map((k) => (ends[0][k] + ends[1][k]) / 2);
  const isFine = Math.hypot(ends[0][0] - ends[1][0], ends[0][1] - ends[1][1]) < RING;
  const side = x < projection.width * 0.7 ? 1 : -1;
  const text = { x: x + side * (RING + 4), y: y + RING + 8, "text-anchor": side > 0 ? "start" : "end" };
  return [
    svg(
      "g",
      { id: "gap", class: selected.tone },
      ...(isFine ? [svg("circle", { cx: x, cy: y, r: RING, class: "ring" })] : []),
      svg("path", { d: polyline(ends) }),
      ...ends.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5 })),
      svg("text", text, gap.text.replace(/^-/, "−")),
    ),
  ];
}

/**
 * @param {Scene} scene
 * @param {Projection} projection
 */
function scaleBar({ unit }, { width, height, scale }) {
  const most = LONGEST_SCALE_BAR / scale / unit.size;
  const decade = 10 ** Math.floor(Math.log10(most));
  const length = Number(([5, 2].map((step) => step * decade).find((it) => it <= most) ?? decade).toPrecision(1));
  const [left, right, y] = [width - 16 - length * unit.size * scale, width - 16, height - 14];
  const bar = svg("path", { d: `M${left} ${y - 5}V${y}H${right}V${y - 5}` });
  return svg("g", { id: "scale" }, bar, svg("text", { x: left - 7, y }, `${length} ${unit.name}`));
}

/**
 * The world's axes, as the viewer sees them.
 * @param {Projection} projection
 */
function triad({ frame, height, scale }) {
  const along = (/** @type {Vector} */ axis, /** @type {number} */ length) => [
    44 + (axis[0] * length) / scale,
    height - 40 + (axis[1] * length) / scale,
  ];
  const arms = frame.slice(1).flatMap((axis, index) => {
    const [x, y] = along(axis, 30);
    return [svg("path", { d: polyline([along(axis, 0), along(axis, 21)]) }), svg("text", { x, y }, "xyz"[index])];
  });
  return svg("g", { id: "triad" }, ...arms);
}

/**
 * @param {Scene} scene
 * @param {HTMLElement} stage
 * @returns {Painter}
 */
export function overlayPainter(scene, stage) {
  const overlay = stage.appendChild(svg("svg", { id: "overlay" }));
  const traces = svg("g");
  const forces = scene.contacts.flatMap((track) => track.filter((_, index) => index % 6 >= 3));
  const greatestForce = forces.reduce((most, force) => Math.max(most, Math.abs(force)), 0);
  let tracedFor = "";
  return (state, frames, projection) => {
    // Playing changes none of these, so the paths are not traced again on every frame.
    const key = JSON.stringify([projection, heldValues(state), [...state.hidden]]);
    if (key !== tracedFor) traces.replaceChildren(...tracePaths(scene, state, projection));
    tracedFor = key;
    overlay.replaceChildren(
      ...(state.shows.traces ? [traces] : []),
      ...spinArrows(scene, state, frames, projection),
      ...(state.shows.names ? nameTags(scene, state, frames, projection) : []),
      ...contactArrows(scene, state, projection, greatestForce),
      ...gapMark(state, projection),
      ...(scene.isSpatial ? [triad(projection)] : []),
      ...(scene.isToScale ? [scaleBar(scene, projection)] : []),
    );
  };
}
