// Where the parts are in a blend of stills.

/**
 * @param {Frame} frame
 * @param {number[]} point
 * @returns {Vector}
 */
export function place([origin, x, y, z], [u, v, w]) {
  const along = (/** @type {number} */ k) => origin[k] + u * x[k] + v * y[k] + w * z[k];
  return [along(0), along(1), along(2)];
}

/**
 * @param {number[]} a
 * @param {number[]} b
 * @returns {Vector}
 */
export function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/**
 * `inner`, which is given in `outer`, in the frame that `outer` is given in.
 * @param {Frame} outer
 * @param {Frame} inner
 * @returns {Frame}
 */
export function compose(outer, inner) {
  /** @type {Frame} */
  const turn = [[0, 0, 0], outer[1], outer[2], outer[3]];
  return [place(outer, inner[0]), place(turn, inner[1]), place(turn, inner[2]), place(turn, inner[3])];
}

/**
 * The blend of one entry of each pose; NaN if a pose lacks it.
 * @param {(number | null)[]} values
 * @param {Blend} blend
 */
export function mix(values, blend, stride = 1, entry = 0) {
  if (values.length === stride) return values[entry] ?? Number.NaN;
  return blend.reduce((sum, [index, weight]) => sum + weight * (values[index * stride + entry] ?? Number.NaN), 0);
}

/**
 * Entries blend linearly, which keeps joined parts together. A dial blends its angle, as it may turn far.
 * @param {Scene} scene
 * @param {number} part
 * @param {Blend} blend
 * @returns {Frame | null}
 */
export function frameOf(scene, part, blend) {
  const stride = scene.isSpatial ? 9 : 4;
  const entries = Array.from({ length: stride }, (_, entry) => mix(scene.parts[part].track, blend, stride, entry));
  if (!entries.every(Number.isFinite)) return null;
  const vector = (/** @type {number} */ start) => /** @type {Vector} */ (entries.slice(start, start + 3));
  const { angles } = scene.parts[part];
  if (scene.isSpatial && !angles) return [vector(0), vector(3), vector(6), cross(vector(3), vector(6))];
  const angle = angles ? mix(angles, blend) : 0;
  const [cos, sin] = angles ? [Math.cos(angle), Math.sin(angle)] : entries.slice(2);
  return [
    [entries[0], entries[1], scene.isSpatial ? entries[2] : 0],
    [cos, sin, 0],
    [-sin, cos, 0],
    [0, 0, 1],
  ];
}

/**
 * Whether a figure is painted. The hand of a dial that spins is not, as it would seem to turn any way.
 * @param {State} state
 * @param {Figure} figure
 */
export function isPainted({ hidden, spins }, { part, look }) {
  return !hidden.has(part) && !(look === "point" && spins.has(part));
}

/**
 * The corners of the boxes round some parts.
 * @param {Scene} scene
 * @param {number[]} parts
 * @param {Blend} blend
 */
export function cornersOf(scene, parts, blend) {
  return parts.flatMap((part) => {
    const [frame, { box }] = [frameOf(scene, part, blend), scene.parts[part]];
    if (!frame || !box) return [];
    return Array.from({ length: 8 }, (_, corner) =>
      place(
        frame,
        [0, 1, 2].map((k) => box[(corner >> k) & 1][k]),
      ),
    );
  });
}

/**
 * How a part is shown while a finding is selected.
 * @param {State} state
 * @param {number} part
 */
export function emphasis({ selected }, part) {
  if (!selected || selected.parts.length === 0) return "plain";
  if (!selected.parts.includes(part)) return "faded";
  return selected.tone === "bad" ? "blamed" : "plain";
}

/**
 * The gap of the selected finding, while the mechanism is in its pose.
 * @param {State} state
 */
export function shownGap({ selected, marked }) {
  return selected && marked === (selected.marked ?? 0) ? selected.gap : null;
}

/**
 * All that a route depends on: the value on each axis but the active one.
 * @param {State} state
 */
export function heldValues({ at, axis }) {
  return at.map((value, index) => (index === axis ? "active" : value)).join();
}
