import * as vscode from "vscode";
import { REQUIREMENTS } from "./languages";

export const REQUIREMENT_FILES = "**/*.req";

export async function requirementFiles(): Promise<vscode.Uri[]> {
  const found = await vscode.workspace.findFiles(REQUIREMENT_FILES, "**/{node_modules,.*}/**");
  return found.sort((a, b) => a.path.localeCompare(b.path));
}

/** The .req file that the user is likeliest to mean: the active one, else one on show, else one in a tab. */
export function openRequirements(): vscode.TextDocument | undefined {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  const inTabs = new Set(inputs.map((input) => input instanceof vscode.TabInputText && input.uri.toString()));
  const shown = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].map((editor) => editor?.document);
  const others = vscode.workspace.textDocuments.filter(({ uri }) => inTabs.has(uri.toString()));
  return [...shown, ...others].find((document) => document?.languageId === REQUIREMENTS);
}

export function exists(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );
}

/** Where the file is on show already, and never over the panel beside it. */
export function showSource(uri: vscode.Uri, options?: vscode.TextDocumentShowOptions): Thenable<vscode.TextEditor> {
  const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  const viewColumn = shown?.viewColumn ?? vscode.ViewColumn.One;
  return vscode.window.showTextDocument(uri, { viewColumn, preview: false, ...options });
}
