// Paints a spatial mechanism. It fills its own depth buffer, so it works without a graphics card.

import { html } from "./dom.js";
import { compose, cross, emphasis, isPainted, place, shownGap } from "./motion.js";

/** Towards the lamp: right, down and out of the screen. */
const LIGHT = [-0.37, -0.56, 0.74];
/** The cosine of the least angle between two faces at which their edge stays sharp. */
const CREASE = 0.85;
/** Where two figures' surfaces are within this many pixels, the first shows, so that they do not speckle. */
const TIE = 1.5;
/** Within so many pixels of a marked gap, other parts are cut away if they stand in front of it. */
const CUTAWAY = 70;
const OUTLINE = [39, 48, 59];
const PALE = [221, 227, 234];
const ALARM = [229, 56, 63];
export const DARK = matchMedia("(prefers-color-scheme: dark)");
/** A moving picture has fewer pixels; once it has rested this long, it is painted finely. */
const REST_MS = 120;
const MOST_PIXELS = { moving: 700_000, resting: 5_000_000 };

/** @typedef {{ part: number, vertices: number[][], triangles: number[], normals: number[][] }} Mesh */
/** @typedef {{ colour: number[], outline: number[] }} Finish */

/**
 * @param {number[]} a
 * @param {number[]} b
 */
function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {number[]} vector */
function normalised(vector) {
  const length = Math.hypot(...vector) || 1;
  return vector.map((entry) => entry / length);
}

/**
 * Gives each corner of each triangle the mean normal of the smooth surface round it.
 * @param {Figure} figure
 * @returns {Mesh}
 */
function meshOf({ part, vertices: flat = [], triangles = [] }) {
  const vertices = Array.from({ length: flat.length / 3 }, (_, index) => flat.slice(3 * index, 3 * index + 3));
  /** @type {{ normal: number[], angle: number }[][]} */
  const fans = vertices.map(() => []);
  const own = triangles.map((vertex, corner) => {
    const next = (/** @type {number} */ step) => vertices[triangles[corner - (corner % 3) + ((corner + step) % 3)]];
    const [a, b] = [1, 2].map((step) => next(step).map((entry, k) => entry - vertices[vertex][k]));
    const square = cross(a, b);
    const normal = normalised(square);
    fans[vertex].push({ normal, angle: Math.atan2(Math.hypot(...square), dot(a, b)) });
    return normal;
  });
  const normals = own.map((normal, corner) => {
    const smooth = fans[triangles[corner]].filter((face) => dot(face.normal, normal) > CREASE);
    return normalised([0, 1, 2].map((k) => smooth.reduce((sum, face) => sum + face.angle * face.normal[k], 0)));
  });
  return { part, vertices, triangles, normals };
}

/**
 * @param {Part} part
 * @param {Figure["look"]} look
 * @param {string} stress
 * @returns {Finish}
 */
function finishOf(part, look, stress) {
  // A spring is so thin that it is nearly all outline.
  if (look === "point" && DARK.matches) return { colour: PALE, outline: stress === "blamed" ? ALARM : PALE };
  const own = [1, 3, 5].map((at) => Number.parseInt(part.colour.slice(at, at + 2), 16));
  const paling = stress === "faded" ? 0.7 : part.isFixed ? 0.45 : 0;
  const special = { pin: [214, 219, 225], support: [214, 219, 225], point: [70, 80, 92], guide: null, material: null };
  const paper = DARK.matches ? 60 : 225;
  const colour = special[look] ?? own.map((channel) => channel + paling * (paper - channel));
  return { colour, outline: stress === "blamed" ? ALARM : OUTLINE };
}

/** For each pixel: how near the surface there is, which figure it belongs to (from 1), and how bright it is. */
class Raster {
  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.image = new ImageData(width, height);
    this.depth = new Float32Array(width * height);
    this.owner = new Uint32Array(width * height);
    this.light = new Float32Array(width * height);
    /** @type {number[] | null} A point and a radius: nothing is filled in front of that disc. */
    this.cutaway = null;
  }

  /**
   * @param {Mesh} mesh
   * @param {Frame} frame From the mesh to pixels.
   * @param {number} owner
   */
  add({ vertices, triangles, normals }, frame, owner) {
    const points = vertices.map((vertex) => place(frame, vertex));
    const lamp = normalised(frame.slice(1).map((axis) => dot(axis, LIGHT)));
    for (let corner = 0; corner < triangles.length; corner += 3) {
      const [a, b, c] = [points[triangles[corner]], points[triangles[corner + 1]], points[triangles[corner + 2]]];
      // With y downward, a triangle that faces the viewer has a negative area.
      const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
      if (area > -1e-9) continue;
      /** @type {(p: number, q: number, r: number) => number[]} The plane through a value at each corner. */
      const plane = (p, q, r) => {
        const perX = ((q - p) * (c[1] - a[1]) - (r - p) * (b[1] - a[1])) / area;
        const perY = ((r - p) * (b[0] - a[0]) - (q - p) * (c[0] - a[0])) / area;
        return [perX, perY, p - perX * a[0] - perY * a[1]];
      };
      const light = plane(dot(normals[corner], lamp), dot(normals[corner + 1], lamp), dot(normals[corner + 2], lamp));
      this.fill(
        [a, b, c].sort((p, q) => p[1] - q[1]),
        plane(a[2], b[2], c[2]),
        light,
        owner,
      );
    }
  }

  /**
   * @param {Vector[]} corners From top to bottom.
   * @param {number[]} depth
   * @param {number[]} light
   * @param {number} owner
   */
  fill([top, middle, bottom], depth, light, owner) {
    const [{ width, height }, hole] = [this.image, this.cutaway];
    /** @type {(from: Vector, to: Vector, y: number) => number} */
    const edge = (from, to, y) => from[0] + ((to[0] - from[0]) * (y - from[1])) / (to[1] - from[1]);
    for (let y = Math.max(Math.ceil(top[1]), 0); y < Math.min(bottom[1], height); y++) {
      const [one, other] = [edge(top, bottom, y), y < middle[1] ? edge(top, middle, y) : edge(middle, bottom, y)];
      const end = Math.min(Math.max(one, other), width);
      for (let x = Math.max(Math.ceil(Math.min(one, other)), 0); x < end; x++) {
        const pixel = y * width + x;
        const near = depth[0] * x + depth[1] * y + depth[2];
        if (hole && near > hole[2] && Math.hypot(x - hole[0], y - hole[1]) < hole[3]) continue;
        const rival = this.owner[pixel];
        if (rival !== 0 && near <= this.depth[pixel] + (rival === owner ? 0 : TIE)) continue;
        this.depth[pixel] = near;
        this.owner[pixel] = owner;
        this.light[pixel] = light[0] * x + light[1] * y + light[2];
      }
    }
  }

  /**
   * Whether the surface ends or steps back between a pixel and its neighbours on one line.
   * @param {number} pixel
   * @param {number} step
   */
  isEdge(pixel, step) {
    const { owner, depth } = this;
    const [before, after] = [pixel - step, pixel + step];
    if (before < 0 || after >= owner.length) return false;
    if (owner[before] !== owner[pixel] || owner[after] !== owner[pixel]) {
      return this.overhangs(pixel, before) || this.overhangs(pixel, after);
    }
    return 2 * depth[pixel] - depth[before] - depth[after] > 12;
  }

  /**
   * @param {number} pixel
   * @param {number} other
   */
  overhangs(pixel, other) {
    const { owner, depth } = this;
    return owner[other] === 0 || (owner[other] !== owner[pixel] && depth[other] <= depth[pixel]);
  }

  /**
   * @param {Finish[]} finishes
   * @param {number} line The width of an outline, in pixels.
   */
  develop(finishes, line) {
    const { data, width } = this.image;
    data.fill(0);
    for (let pixel = 0; pixel < this.owner.length; pixel++) {
      if (this.owner[pixel] === 0) continue;
      const { colour, outline } = finishes[this.owner[pixel] - 1];
      const reach = outline === ALARM ? 2 * line : line;
      const isEdge = this.isEdge(pixel, reach) || this.isEdge(pixel, reach * width);
      const brightness = 0.74 + 0.34 * this.light[pixel];
      for (let k = 0; k < 3; k++) data[4 * pixel + k] = isEdge ? outline[k] : colour[k] * brightness;
      data[4 * pixel + 3] = 255;
    }
    return this.image;
  }
}

/**
 * @param {Scene} scene
 * @param {HTMLElement} stage
 * @returns {Painter}
 */
export function solidPainter(scene, stage) {
  const canvas = stage.appendChild(html("canvas"));
  const meshes = scene.figures.map(meshOf);
  let raster = new Raster(1, 1);
  let restTimer = 0;

  /** @type {(state: State, frames: (Frame | null)[], projection: Projection, density: number) => void} */
  const paint = (state, frames, projection, density) => {
    const [width, height] = [projection.width, projection.height].map((side) =>
      Math.max(Math.round(side * density), 1),
    );
    if (raster.image.width !== width || raster.image.height !== height) {
      raster = new Raster(width, height);
      Object.assign(canvas, { width, height });
    }
    raster.owner.fill(0);
    const toPixels = compose(
      [
        [0, 0, 0],
        [density, 0, 0],
        [0, density, 0],
        [0, 0, density],
      ],
      projection.frame,
    );
    const gap = shownGap(state);
    const cutaway = gap && [...place(toPixels, gap.points[0]), CUTAWAY * density];
    meshes.forEach((mesh, index) => {
      const frame = isPainted(state, scene.figures[index]) ? frames[mesh.part] : null;
      raster.cutaway = emphasis(state, mesh.part) === "faded" ? cutaway : null;
      if (frame) raster.add(mesh, compose(toPixels, frame), index + 1);
    });
    const finishes = scene.figures.map(({ part, look }) => finishOf(scene.parts[part], look, emphasis(state, part)));
    canvas.getContext("2d")?.putImageData(raster.develop(finishes, Math.max(Math.round(density), 1)), 0, 0);
  };

  return (state, frames, projection) => {
    const within = (/** @type {number} */ pixels) =>
      Math.sqrt(pixels / Math.max(projection.width * projection.height, 1));
    paint(state, frames, projection, Math.min(devicePixelRatio, within(MOST_PIXELS.moving)));
    clearTimeout(restTimer);
    const fine = Math.min(Math.max(devicePixelRatio, 2), within(MOST_PIXELS.resting));
    if (!state.isPlaying) restTimer = window.setTimeout(() => paint(state, frames, projection, fine), REST_MS);
  };
}
