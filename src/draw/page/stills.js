// Which stills make up a pose. A picture may blend them, but a number is only ever read from one.

import { quantity } from "./dom.js";

/**
 * Whether two places are the same on every axis but one.
 * @param {Scene} scene
 * @param {number[]} one
 * @param {number[]} other
 * @param {number} axis
 */
export function areAligned({ axes }, one, other, axis) {
  return axes.every(({ from, to }, k) => k === axis || Math.abs(one[k] - other[k]) <= 1e-7 * (to - from) + 1e-12);
}

/**
 * The step for a value: between two stills, unless it `snaps`.
 * @param {Axis} axis
 * @param {number} steps
 * @param {number} value
 * @param {boolean} snaps
 */
function stepOf({ from, to }, steps, value, snaps) {
  const step = Math.min(Math.max((value - from) / (to - from) || 0, 0), 1) * (steps - 1);
  return snaps || Math.abs(step - Math.round(step)) < 1e-6 ? Math.round(step) : step;
}

/**
 * @param {Axis} axis
 * @param {number} steps
 * @param {number} step
 */
export function valueAt({ from, to }, steps, step) {
  return from + ((to - from) * step) / Math.max(steps - 1, 1);
}

/**
 * The one or two whole steps round a step, each with its share.
 * @param {number} step
 * @returns {Blend}
 */
function neighbours(step) {
  const before = Math.floor(step);
  if (before === step) return [[step, 1]];
  return [
    [before, before + 1 - step],
    [before + 1, step - before],
  ];
}

/**
 * The line along an axis that passes through a place, or else near it.
 * @param {Scene} scene
 * @param {number[]} at
 * @param {number} axis
 * @returns {Line}
 */
export function lineNear(scene, at, axis) {
  const { axes } = scene;
  const lines = scene.lines.filter((line) => line.axis === axis);
  const through = lines.find((line) => areAligned(scene, line.at, at, axis));
  if (through) return through;
  if (axes[axis].steps === 0) {
    const shares = (/** @type {Line} */ line) =>
      axes.map(({ from, to }, k) => (k === axis ? 0 : (line.at[k] - at[k]) / (to - from) || 0));
    return lines.reduce((best, line) => (Math.hypot(...shares(line)) < Math.hypot(...shares(best)) ? line : best));
  }
  const held = axes.map((own, k) => (k === axis ? 0 : stepOf(own, own.steps, at[k], true)));
  return {
    ...axes[axis],
    axis,
    at: axes.map((own, k) => valueAt(own, own.steps, held[k])),
    first: held.reduce((index, step, k) => index * axes[k].steps + step, 0),
    stride: axes.slice(axis + 1).reduce((stride, { steps }) => stride * steps, 1),
  };
}

/**
 * A pose within the grid, where nothing was computed unless it lies on a still.
 * @param {Scene} scene
 * @param {number[]} at
 * @returns {Pose}
 */
function poseInGrid({ axes }, at) {
  const steps = axes.map((axis, k) => stepOf(axis, axis.steps, at[k], axis.isCoarse));
  /** @type {Blend} */
  let blend = [[0, 1]];
  axes.forEach((axis, k) => {
    blend = blend.flatMap(([index, weight]) =>
      neighbours(steps[k]).map(
        ([step, share]) => /** @type {Blend[0]} */ ([index * axis.steps + step, weight * share]),
      ),
    );
  });
  const sample = blend.length === 1 ? { still: blend[0][0], place: "" } : null;
  return { at: axes.map((axis, k) => valueAt(axis, axis.steps, steps[k])), blend, sample, marked: null };
}

/**
 * The pose in which one axis has gone to a value. With several axes it lies on a still, unless it `mayBlend`.
 * @param {Scene} scene
 * @param {number[]} at
 * @param {number} axis
 * @param {number} value
 * @param {boolean} mayBlend
 * @returns {Pose}
 */
export function poseAt(scene, at, axis, value, mayBlend) {
  const [own, line, isAlone] = [scene.axes[axis], lineNear(scene, at, axis), scene.axes.length === 1];
  if (mayBlend && own.steps > 0 && !areAligned(scene, line.at, at, axis))
    return poseInGrid(scene, at.with(axis, value));
  const step = stepOf(own, line.steps, value, line.isCoarse || !(mayBlend || isAlone));
  const nearest = Math.round(step);
  const there = quantity(valueAt(own, line.steps, nearest), own.unit, own.to - own.from);
  return {
    at: line.at.with(axis, valueAt(own, line.steps, step)),
    blend: neighbours(step).map(([index, share]) => [line.first + index * line.stride, share]),
    sample: {
      still: line.first + nearest * line.stride,
      place: step === nearest ? "" : ` at ${isAlone ? "" : `${own.name} = `}${there}`,
    },
    marked: null,
  };
}

/**
 * @param {Scene} scene
 * @param {number} marked
 * @returns {Pose}
 */
export function markedPose(scene, marked) {
  const still = scene.stills + marked;
  const at = scene.axes.map(({ from }, axis) => scene.marked[marked][axis] ?? from);
  return { at, blend: [[still, 1]], sample: { still, place: "" }, marked };
}

/**
 * Each step of the active axis, with the others held.
 * @param {Scene} scene
 * @param {State} state
 */
export function route(scene, { at, axis }) {
  if (scene.axes.length === 0) return [];
  const { steps } = lineNear(scene, at, axis);
  const value = (/** @type {number} */ step) => valueAt(scene.axes[axis], steps, step);
  return Array.from({ length: steps }, (_, step) => poseAt(scene, at, axis, value(step), true).blend);
}
