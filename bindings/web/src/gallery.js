// The examples, as cards.

import { button, html } from "./dom.js";

/**
 * @param {HTMLElement} parent
 * @param {Record<string, string>} examples
 * @param {(path: string) => void} choose
 */
export function fillGallery(parent, examples, choose) {
  const paths = Object.keys(examples).filter((path) => /^[^/]*\.mech$|\.urdf$/.test(path));
  const card = (/** @type {string} */ path) => {
    const title = path.replace(/^.*\/|\.\w+$/g, "").replaceAll("_", " ");
    const comment = examples[path].match(/^(\/\/.*\n)+/)?.[0].replace(/^\/+/gm, "") ?? "A robot, imported from URDF.";
    return button({ "data-path": path }, () => choose(path), html("strong", {}, title), html("span", {}, comment));
  };
  parent.replaceChildren(...paths.map(card));
}
