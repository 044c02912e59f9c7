// Where a text lasts: in this browser, and in a link.

import { del, entries, set } from "idb-keyval";

const DRAFT = "mech-playground";
const LINK = "#text=";
/** A short link can unpack to any length. */
const LONGEST_SHARED = 1 << 20;

/** @returns {Source | null} */
export function loadDraft() {
  try {
    const { path, text } = JSON.parse(localStorage.getItem(DRAFT) ?? "");
    return typeof path === "string" && typeof text === "string" ? { path, text } : null;
  } catch {
    return null;
  }
}

/**
 * Says whether the browser has taken it.
 * @param {Source} source
 */
export function saveDraft(source) {
  try {
    localStorage.setItem(DRAFT, JSON.stringify(source));
    return true;
  } catch {
    return false;
  }
}

/** @returns {Promise<[string, Uint8Array][]>} */
export const loadFiles = () => /** @type {Promise<[string, Uint8Array][]>} */ (attempt(entries)).catch(() => []);

/**
 * Says whether the browser has taken it. Without bytes, the file is forgotten.
 * @param {string} name
 * @param {Uint8Array} [bytes]
 */
export function saveFile(name, bytes) {
  return attempt(() => (bytes ? set(name, bytes) : del(name))).then(
    () => true,
    () => false,
  );
}

/**
 * A browser that allows no storage throws before there is a promise.
 * @template T
 * @param {() => Promise<T>} work
 */
async function attempt(work) {
  return work();
}

/**
 * The text goes after the `#`, which a browser sends to no server.
 * @param {string} text
 */
export async function linkTo(text) {
  if (new Blob([text]).size > LONGEST_SHARED) return null;
  const packed = new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate")));
  const letters = Array.from(new Uint8Array(await packed.arrayBuffer()), (byte) => String.fromCharCode(byte));
  const code = btoa(letters.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(LINK + code, location.href).href;
}

/** The text in the page's address, if it has one. It throws if the link is broken. */
export async function linkedText() {
  if (!location.hash.startsWith(LINK)) return null;
  const letters = atob(location.hash.slice(LINK.length).replaceAll("-", "+").replaceAll("_", "/"));
  let length = 0;
  const limit = new TransformStream({
    transform(chunk, out) {
      length += chunk.length;
      if (length > LONGEST_SHARED) throw new RangeError("too long");
      out.enqueue(chunk);
    },
  });
  const packed = new Blob([Uint8Array.from(letters, (letter) => letter.charCodeAt(0))]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
}

export function forgetLink() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}
