// The checker's WebAssembly module, as a function. `src/playground/abi.rs` is its other side.

/**
 * @param {WebAssembly.Module} module
 * @param {Map<string, Uint8Array>} files Those that a text may name.
 * @param {(hundredths: number) => void} progress
 */
export function checker(module, files, progress = () => {}) {
  let [answer, failure] = ["", ""];
  /** @type {(start: number, length: number) => Uint8Array} */
  const bytesAt = (start, length) => new Uint8Array(memory.buffer, start >>> 0, length >>> 0);
  /** @type {Record<string, (start: number, length: number) => unknown>} */
  const host = {
    answer(start, length) {
      answer = new TextDecoder().decode(bytesAt(start, length));
    },
    fail(start, length) {
      failure = new TextDecoder().decode(bytesAt(start, length));
    },
    progress,
    now: () => performance.now(),
  };
  // The DXF writer asks for the date and for random ids, and the export then discards both. So all else is zero.
  /** @type {WebAssembly.Imports} */
  const imports = { host };
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    if (from !== "host") imports[from] = { ...imports[from], [name]: () => 0 };
  }
  const { memory, mech_reserve, mech_ask } =
    /** @type {{ memory: WebAssembly.Memory, mech_reserve(length: number): number, mech_ask(): void }} */ (
      /** @type {unknown} */ (new WebAssembly.Instance(module, imports).exports)
    );

  /**
   * After it has thrown, the checker is of no more use.
   * @template {keyof Answers} Ask
   * @param {Question<Ask>} question
   * @param {Uint8Array} file
   * @returns {Answers[Ask]}
   */
  function ask(question, file = new Uint8Array()) {
    const sound = { ...question, path: question.path.toWellFormed(), text: question.text?.toWellFormed() };
    const line = new TextEncoder().encode(`${JSON.stringify(sound)}\n`);
    const length = line.length + file.length;
    const room = bytesAt(mech_reserve(length), length);
    room.set(line);
    room.set(file, line.length);
    try {
      mech_ask();
    } catch (trap) {
      failure ||= String(trap);
    }
    if (failure) throw new Error(failure);
    return JSON.parse(answer);
  }

  for (const [path, bytes] of files) ask({ ask: "keep", path }, bytes);
  return ask;
}
