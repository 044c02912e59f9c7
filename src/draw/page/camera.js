// The view of the stage, and the gestures that pan, zoom and orbit it.

import { place } from "./motion.js";

const RADIANS_PER_PIXEL = 0.008;
const PADDING = 36;
/** Parts that are brought into view keep some of their surroundings. */
const CLOSEST_VIEW = 2;

export class Camera {
  /**
   * @param {Scene} scene
   * @param {HTMLElement} stage
   * @param {() => void} onChange
   */
  constructor(scene, stage, onChange) {
    this.scene = scene;
    this.stage = stage;
    this.onChange = onChange;
    this.zoom = 1;
    this.shift = [0, 0];
    this.view = scene.view;
    /** @type {Map<number, number[]>} */
    this.pointers = new Map();

    stage.addEventListener("pointerdown", (event) => {
      stage.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, this.fromCentre(event));
    });
    stage.addEventListener("pointermove", (event) => this.drag(event));
    stage.addEventListener("lostpointercapture", (event) => this.pointers.delete(event.pointerId));
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomAbout(this.fromCentre(event), Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)));
    });
    stage.addEventListener("keydown", (event) => this.press(event));
    stage.addEventListener("dblclick", () => this.reset());
    new ResizeObserver(onChange).observe(stage);
  }

  reset() {
    this.zoom = 1;
    this.shift = [0, 0];
    this.view = this.scene.view;
    this.onChange();
  }

  /**
   * Pans and zooms so that these points fill the stage.
   * @param {Vector[]} points
   */
  show(points) {
    if (points.length === 0) return;
    [this.zoom, this.shift] = [1, [0, 0]];
    const { width, height, frame } = this.projection();
    const seen = points.map((point) => place(frame, point));
    const spans = [width, height].map((side, k) => {
      const [low, high] = [Math.min, Math.max].map((pick) => seen.reduce((most, it) => pick(most, it[k]), seen[0][k]));
      return { fit: Math.max(side - 2 * PADDING, 1) / (high - low), offset: (side - low - high) / 2 };
    });
    this.zoom = Math.min(CLOSEST_VIEW, ...spans.map(({ fit }) => fit));
    this.shift = spans.map(({ offset }) => offset * this.zoom);
    this.onChange();
  }

  /** @returns {Projection} */
  projection() {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const { extent } = this.scene;
    const fit = Math.min((width - 2 * PADDING) / extent[0], (height - 2 * PADDING) / extent[1]);
    const scale = Math.max(fit, 1e-9) * this.zoom;
    const frame = this.turn(scale);
    const centre = place(frame, this.scene.centre);
    frame[0] = [width / 2 + this.shift[0] - centre[0], height / 2 + this.shift[1] - centre[1], -centre[2]];
    return { width, height, scale, frame };
  }

  /**
   * @param {number} scale
   * @returns {Frame}
   */
  turn(scale) {
    const { azimuth, elevation } = this.scene.isSpatial ? this.view : { azimuth: -Math.PI / 2, elevation: Math.PI / 2 };
    const [sin, cos] = [scale * Math.sin(azimuth), scale * Math.cos(azimuth)];
    const [up, level] = [Math.sin(elevation), Math.cos(elevation)];
    return [
      [0, 0, 0],
      [-sin, up * cos, level * cos],
      [cos, up * sin, level * sin],
      [0, -scale * level, scale * up],
    ];
  }

  /** @param {MouseEvent} event */
  fromCentre(event) {
    const box = this.stage.getBoundingClientRect();
    return [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = this.fromCentre(event);
    this.pointers.set(event.pointerId, now);
    const other = [...this.pointers.values()].find((pointer) => pointer !== now);
    const [dx, dy] = [now[0] - before[0], now[1] - before[1]];
    if (other) {
      const spread = (/** @type {number[]} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      this.move(dx / 2, dy / 2, true);
      this.zoomAbout([(now[0] + other[0]) / 2, (now[1] + other[1]) / 2], spread(now) / spread(before));
    } else {
      this.move(dx, dy, event.shiftKey || event.buttons > 1);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.move(-24, 0, event.shiftKey),
      ArrowRight: () => this.move(24, 0, event.shiftKey),
      ArrowUp: () => this.move(0, -24, event.shiftKey),
      ArrowDown: () => this.move(0, 24, event.shiftKey),
      "+": () => this.zoomAbout([0, 0], 1.25),
      "-": () => this.zoomAbout([0, 0], 0.8),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * @param {number} dx
   * @param {number} dy
   * @param {boolean} pans Whether a spatial view pans in place of orbiting.
   */
  move(dx, dy, pans) {
    if (pans || !this.scene.isSpatial) {
      this.shift = [this.shift[0] + dx, this.shift[1] + dy];
    } else {
      const elevation = Math.min(Math.max(this.view.elevation + dy * RADIANS_PER_PIXEL, -Math.PI / 2), Math.PI / 2);
      this.view = { azimuth: this.view.azimuth - dx * RADIANS_PER_PIXEL, elevation };
    }
    this.onChange();
  }

  /**
   * @param {number[]} pivot
   * @param {number} factor
   */
  zoomAbout(pivot, factor) {
    const zoom = Math.min(Math.max(this.zoom * factor, 0.2), 2000);
    this.shift = this.shift.map((shift, k) => pivot[k] + ((shift - pivot[k]) * zoom) / this.zoom);
    this.zoom = zoom;
    this.onChange();
  }
}
