// Answers questions in order, away from the page.

import { checker } from "./checker.js";

/** @type {ReturnType<typeof checker>} */
let ask;
const tell = (/** @type {FromWorker} */ message) => postMessage(message);

addEventListener("message", (/** @type {MessageEvent<ToWorker>} */ { data }) => {
  try {
    if ("module" in data) ask = checker(data.module, data.files, (progress) => tell({ progress }));
    else tell({ answer: ask(data.question) });
  } catch (error) {
    tell({ failure: error instanceof Error ? error.message : String(error) });
  }
});
