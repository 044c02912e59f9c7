// Making elements, and writing numbers. Strings only ever become text.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
export function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = assign(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = assign(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

/**
 * A message, with what it has between backticks as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Path data through the points, broken wherever one is missing.
 * @param {(number[] | null)[]} points
 */
export function polyline(points) {
  return points
    .map((at, i) => (at ? `${points[i - 1] ? "L" : "M"}${at[0].toFixed(1)} ${at[1].toFixed(1)}` : ""))
    .join("");
}

/**
 * A value with its unit, to about a thousandth of `size`.
 * @param {number} value
 * @param {string} unit
 * @param {number} size
 */
export function quantity(value, unit, size) {
  const decimals = size > 0 ? Math.min(12, Math.max(0, 3 - Math.floor(Math.log10(size)))) : 0;
  const number = Number(value.toFixed(decimals)).toFixed(decimals).replace("-", "−");
  return unit === "°" || unit === "" ? number + unit : `${number} ${unit}`;
}
