// The playground's agent inside the page of `mech view`.

/**
 * Takes over from the picture before, and tells the playground how this one stands.
 * It is sent as text and runs before the page's own script, so it can use nothing outside itself.
 * @param {Carried} carried
 */
export function bridge({ drives, isPlaying, frame }) {
  const data = /** @type {HTMLElement} */ (document.getElementById("data"));
  const stage = /** @type {HTMLElement} */ (document.getElementById("stage"));
  /** @type {{ unit: { size: number }, extent: number[], parts: { name: string, isFixed: boolean, isBody: boolean, track: number[] }[] }} */
  const scene = JSON.parse(data.textContent ?? "");
  if (frame?.unit === scene.unit.size) {
    data.textContent = JSON.stringify(Object.assign(scene, { centre: frame.centre, extent: frame.extent }));
  }
  const tracks = new Map(scene.parts.filter((it) => it.isFixed && !it.isBody).map((it) => [it.name, it.track]));
  const sliders = () => [
    .../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input[type=range]")),
  ];
  const play = () => document.getElementById("play");
  /** @type {Pick<Sighting, "frame" | "pins" | "scale">} */
  const seen = { frame, pins: [], scale: 1 };
  let [zoom, lastScale, lastSize, told, isReady] = [1, 0, "", "", false];

  /** Right after a painting, and at no other time, the pins are placed for the size that the stage has. */
  function look() {
    const [box, { clientWidth: width, clientHeight: height }] = [stage.getBoundingClientRect(), stage];
    if (width === 0 || height === 0) return;
    seen.pins = [];
    for (const path of /** @type {NodeListOf<SVGPathElement>} */ (stage.querySelectorAll("path.pin[transform]"))) {
      const name = path.dataset.part ?? "";
      const track = tracks.get(name);
      if (!track || path.getAttribute("display") === "none") continue;
      const { a: scale, e: x, f: y } = path.transform.baseVal.getItem(0).matrix;
      if (scale === 0) continue;
      // The scale follows both the zoom and the size of the stage.
      const size = `${width} ${height}`;
      if (size === lastSize) zoom *= scale / lastScale;
      [lastScale, lastSize] = [scale, size];
      const centre = [track[0] + (width / 2 - x) / scale, track[1] - (height / 2 - y) / scale, 0];
      seen.frame = { centre, extent: scene.extent.map((side) => side / zoom), unit: scene.unit.size };
      seen.scale = scale * scene.unit.size;
      if (x > 0 && x < width && y > 0 && y < height) seen.pins.push({ name, x: box.x + x, y: box.y + y });
    }
  }

  function tell() {
    /** @type {Sighting} */
    const sighting = {
      drives: sliders().map((input) => [input.name, input.valueAsNumber]),
      isPlaying: sliders().length > 0 ? play()?.getAttribute("aria-pressed") === "true" : isPlaying,
      ...seen,
    };
    const message = JSON.stringify(sighting);
    if (message !== told) parent.postMessage(sighting, "*");
    told = message;
  }

  new MutationObserver(() => {
    look();
    if (isReady) tell();
  }).observe(stage, { subtree: true, childList: true, attributes: true });
  addEventListener("dragenter", () => parent.postMessage("dragenter", "*"));
  addEventListener("DOMContentLoaded", () => {
    for (const input of sliders()) {
      const value = drives.find(([name]) => name === input.name)?.[1];
      if (value === undefined || value === input.valueAsNumber) continue;
      input.valueAsNumber = value;
      input.dispatchEvent(new Event("input"));
    }
    if (isPlaying && sliders().length > 0) play()?.click();
    // This follows the page's first painting, and the observer each later one.
    requestAnimationFrame(() => {
      isReady = true;
      tell();
    });
  });
}
