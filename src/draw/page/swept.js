// Paints the region that each moving planar body covers, by stamping its outline all along the motion.

import { html } from "./dom.js";
import { compose, emphasis, frameOf } from "./motion.js";
import { poseAt, valueAt } from "./stills.js";

/** For all the bodies together. A single axis gets stamps between its stills while they last. */
const MOST_STAMPS = 12_000;
const OPACITY = 0.2;

/**
 * The figures that sweep a region.
 * @param {Scene} scene
 */
export function sweepers({ figures, parts, axes }) {
  return figures.filter(
    ({ part, look, path }) => path && look === "material" && !parts[part].isFixed && axes.length > 0,
  );
}

/**
 * @param {Scene} scene
 * @param {number} bodies
 * @returns {Blend[]}
 */
function stampPoses(scene, bodies) {
  const { axes, stills } = scene;
  if (axes.length !== 1) return Array.from({ length: stills }, (_, still) => [[still, 1]]);
  const count = Math.max(Math.min(Math.floor(MOST_STAMPS / bodies), 4 * stills), stills, 2);
  return Array.from({ length: count }, (_, step) => poseAt(scene, [0], 0, valueAt(axes[0], count, step), true).blend);
}

/**
 * @param {Scene} scene
 * @param {HTMLElement} stage
 * @returns {Painter}
 */
export function sweptPainter(scene, stage) {
  const canvas = stage.appendChild(html("canvas", { id: "swept" }));
  // Each region is stamped opaque on this one first, so that overlapping stamps do not darken it.
  const draft = html("canvas");
  const figures = sweepers(scene);
  let paintedFor = "";

  return (state, _frames, projection) => {
    canvas.hidden = !state.shows.swept;
    const shown = figures.filter(({ part }) => !state.hidden.has(part) && emphasis(state, part) !== "faded");
    const key = JSON.stringify([projection, shown.map(({ part }) => part)]);
    if (canvas.hidden || key === paintedFor) return;
    paintedFor = key;
    const size = { width: Math.max(projection.width, 1), height: Math.max(projection.height, 1) };
    const [context, stamper] = [canvas, draft].map((it) => Object.assign(it, size).getContext("2d"));
    if (!context || !stamper) return;
    context.globalAlpha = OPACITY;
    const poses = stampPoses(scene, figures.length);
    for (const { part, path } of shown) {
      const outline = new Path2D(path);
      stamper.reset();
      stamper.fillStyle = scene.parts[part].colour;
      for (const frame of poses.map((blend) => frameOf(scene, part, blend)).filter((it) => it !== null)) {
        const [origin, x, y] = compose(projection.frame, frame);
        stamper.setTransform(x[0], x[1], y[0], y[1], origin[0], origin[1]);
        stamper.fill(outline);
      }
      context.drawImage(draft, 0, 0);
    }
  };
}
