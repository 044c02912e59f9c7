// Paints a planar mechanism, with its exact outlines.

import { assign, svg } from "./dom.js";
import { compose, emphasis, isPainted, place } from "./motion.js";

/**
 * @param {Scene} scene
 * @param {HTMLElement} stage
 * @returns {Painter}
 */
export function flatPainter(scene, stage) {
  const layer = stage.appendChild(svg("svg", { id: "figures" }));
  const elements = scene.figures.map(({ part, path, namePlace }) => {
    const { name, colour } = scene.parts[part];
    const outline = layer.appendChild(
      svg("path", { d: path ?? "", fill: colour, "data-part": name }, svg("title", {}, name)),
    );
    return { outline, tag: namePlace && layer.appendChild(svg("text", {}, name)) };
  });

  return (state, frames, projection) => {
    scene.figures.forEach(({ part, look, namePlace }, index) => {
      const { outline, tag } = elements[index];
      const frame = isPainted(state, scene.figures[index]) ? frames[part] : null;
      assign(outline, { class: `${look} ${emphasis(state, part)}`, display: frame ? "inline" : "none" });
      if (tag)
        assign(tag, {
          class: `name ${emphasis(state, part)}`,
          display: frame && state.shows.names ? "inline" : "none",
        });
      if (!frame) return;
      const seen = compose(projection.frame, frame);
      const [origin, x, y] = seen;
      assign(outline, { transform: `matrix(${x[0]} ${x[1]} ${y[0]} ${y[1]} ${origin[0]} ${origin[1]})` });
      if (!tag || !namePlace) return;
      // The name lies along the body, the right way up.
      const [left, top] = place(seen, namePlace);
      assign(tag, { transform: `translate(${left} ${top}) rotate(${(Math.atan(x[1] / x[0]) * 180) / Math.PI})` });
    });
  };
}
