import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The editor adds styles in its theme's colours, which may be unreadable on the page's own. */
const UNSTYLE = '<script>document.getElementById("_defaultStyles")?.remove()</script>';

/** The page that `mech view` writes for a file, or else a page that says why there is none. */
export async function renderPage(program: string, path: string, signal: AbortSignal): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "mech-preview-"));
  const output = join(folder, "preview.html");
  try {
    // A failing mechanism still gets its page, so the exit code decides nothing.
    const complaint = await new Promise<string>((resolve) => {
      execFile(program, ["view", path, "-o", output], { signal }, (error, stdout, stderr) =>
        resolve(stdout + stderr || `Could not run "${program} view". Install mech, or set mech.path to where it is.\n${error}`),
      );
    });
    return await readFile(output, "utf8").then(
      (page) => page + UNSTYLE,
      () => `<!doctype html><pre>${escape(complaint)}</pre>`,
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
