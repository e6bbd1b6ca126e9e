import * as vscode from "vscode";

export const REQUIREMENTS = "stlsmith";
const DIALECT = "stlsmith-stl";
export const LANGUAGES = [REQUIREMENTS, DIALECT];

const claimed = new WeakSet<vscode.TextDocument>();

/** `.stl` also names 3D meshes, so a file is claimed by its content, and only once: the user may switch it back. */
export function claimIfSpecification(document: vscode.TextDocument): void {
  if (document.languageId !== "plaintext" || !/\.stl$/i.test(document.uri.path) || claimed.has(document)) return;
  claimed.add(document);
  const opening = document.getText(new vscode.Range(0, 0, 20, 0));
  const isMesh = opening.includes("\0") || /^\s*(facet\s+normal|endsolid)\b/im.test(opening);
  if (!isMesh) void vscode.languages.setTextDocumentLanguage(document, DIALECT);
}
