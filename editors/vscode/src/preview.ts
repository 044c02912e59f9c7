import { basename } from "node:path";
import * as vscode from "vscode";

import { renderPage } from "./page";

interface Preview {
  panel: vscode.WebviewPanel;
  rendering?: AbortController;
}

/** The open previews, at most one for each file. */
export class Previews implements vscode.Disposable {
  private readonly byPath = new Map<string, Preview>();

  constructor(private readonly program: () => string) {}

  async open(document: vscode.TextDocument | undefined): Promise<void> {
    if (document?.languageId !== "mech" || document.isUntitled) {
      void vscode.window.showInformationMessage("Save the mechanism as a .mech file to preview it.");
      return;
    }
    const preview = this.byPath.get(document.fileName) ?? this.create(document.fileName);
    preview.panel.reveal(undefined, true);
    await this.render(document.fileName, preview);
  }

  /** Redraws them all, since any of them may name the file that was saved. */
  async refresh(): Promise<void> {
    await Promise.all([...this.byPath].map(([path, preview]) => this.render(path, preview)));
  }

  dispose(): void {
    this.byPath.forEach((preview) => preview.panel.dispose());
  }

  private create(path: string): Preview {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true };
    const preview: Preview = { panel: vscode.window.createWebviewPanel("mech.preview", `Preview ${basename(path)}`, place, options) };
    preview.panel.onDidDispose(() => {
      preview.rendering?.abort();
      this.byPath.delete(path);
    });
    this.byPath.set(path, preview);
    return preview;
  }

  private async render(path: string, preview: Preview): Promise<void> {
    preview.rendering?.abort();
    const { signal } = (preview.rendering = new AbortController());
    const page = await renderPage(this.program(), path, signal);
    if (!signal.aborted) {
      preview.panel.webview.html = page;
    }
  }
}
