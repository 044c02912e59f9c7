import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { Previews } from "./preview";

let client: LanguageClient | undefined;

function program(): string {
  return vscode.workspace.getConfiguration("mech").get<string>("path") || "mech";
}

/** Whether a mechanism can be made from this: a source, a table, a drawing or a mesh that is text. */
function canBeNamed(document: vscode.TextDocument): boolean {
  return document.languageId === "mech" || /\.(csv|dxf|svg|stl|obj|dae|gltf)$/i.test(document.fileName);
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const previews = new Previews(program);
  context.subscriptions.push(
    previews,
    vscode.commands.registerCommand("mech.preview", () => previews.open(vscode.window.activeTextEditor?.document)),
    vscode.commands.registerCommand("mech.restart", restart),
    vscode.workspace.onDidSaveTextDocument((document) => (canBeNamed(document) ? previews.refresh() : undefined)),
    vscode.workspace.onDidChangeConfiguration((change) => (change.affectsConfiguration("mech.path") ? restart() : undefined)),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  await running?.dispose();
}

async function restart(): Promise<void> {
  await deactivate();
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "mech" }));
  const starting = new LanguageClient("mech", "Mech", { command: program(), args: ["lsp"] }, { documentSelector });
  try {
    await starting.start();
    client = starting;
  } catch {
    void vscode.window.showErrorMessage(`Could not run "${program()} lsp". Install mech, or set mech.path to where it is.`);
  }
}
