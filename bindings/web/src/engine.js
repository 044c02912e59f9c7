// A checker in a worker. A busy worker hears nothing, so it is cancelled by being replaced.

/** @typedef {{ script: string, module: WebAssembly.Module, files: Map<string, Uint8Array> }} Kit */

/** A browser lets a cancelled worker run on for a while. So in a burst of edits, the next one waits for such a lull. */
const LULL_MILLISECONDS = 250;

export class Engine {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {{ settle: (answer: any) => void, onProgress?: (hundredths: number) => void }[]} */
  #waiting = [];

  /**
   * @param {Kit} kit
   * @param {(reason: string) => void} onFailure
   */
  constructor(kit, onFailure) {
    this.kit = kit;
    this.onFailure = onFailure;
  }

  get isBusy() {
    return this.#waiting.length > 0;
  }

  /**
   * The answer is `undefined` if the checker was stopped first, or failed.
   * @template {keyof Answers} Ask
   * @param {Question<Ask>} question
   * @param {(hundredths: number) => void} [onProgress]
   * @returns {Promise<Answers[Ask] | undefined>}
   */
  ask(question, onProgress) {
    this.#worker ??= this.#start();
    this.#worker.postMessage({ question });
    return new Promise((settle) => this.#waiting.push({ settle, onProgress }));
  }

  /** Drops all questions. The next one sees the files as they then are. */
  stop() {
    this.#worker?.terminate();
    this.#worker = null;
    for (const { settle } of this.#waiting.splice(0)) settle(undefined);
  }

  #start() {
    const { script, module, files } = this.kit;
    const worker = new Worker(script);
    const hear = (/** @type {FromWorker} */ message) => {
      if (worker !== this.#worker) return;
      if ("progress" in message) this.#waiting[0]?.onProgress?.(message.progress);
      else if ("answer" in message) this.#waiting.shift()?.settle(message.answer);
      else {
        this.stop();
        this.onFailure(message.failure);
      }
    };
    worker.addEventListener("message", ({ data }) => hear(data));
    worker.addEventListener("error", ({ message }) => hear({ failure: message ?? "its worker did not start" }));
    worker.postMessage({ module, files });
    return worker;
  }
}

/**
 * Gives a function that has `job` run again. A run that is in the way is stopped once it is `patience` ms old:
 * a short one ends sooner than a new worker starts, and keeps the picture moving during a drag.
 * @param {Engine} engine
 * @param {number} patience
 * @param {() => Promise<void>} job
 */
export function rerun(engine, patience, job) {
  let [isDue, isRunning, wasStopped, askedAt] = [false, false, false, 0];
  /** @type {number | null} */
  let startedAt = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const stop = () => {
    wasStopped = true;
    engine.stop();
  };
  return async () => {
    [isDue, askedAt] = [true, performance.now()];
    if (startedAt !== null) timer ??= setTimeout(stop, startedAt + patience - askedAt);
    if (isRunning) return;
    isRunning = true;
    while (isDue) {
      while (wasStopped && performance.now() < askedAt + LULL_MILLISECONDS) {
        await new Promise((done) => setTimeout(done, askedAt + LULL_MILLISECONDS - performance.now()));
      }
      [isDue, wasStopped, startedAt] = [false, false, performance.now()];
      await job().catch(reportError);
      clearTimeout(timer);
      [timer, startedAt] = [undefined, null];
    }
    isRunning = false;
  };
}
