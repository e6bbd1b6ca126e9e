import * as vscode from "vscode";

export const REQUIREMENT_FILES = "**/*.req";

export async function requirementFiles(): Promise<vscode.Uri[]> {
  const found = await vscode.workspace.findFiles(REQUIREMENT_FILES, "**/{node_modules,.*}/**");
  return found.sort((a, b) => a.path.localeCompare(b.path));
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
