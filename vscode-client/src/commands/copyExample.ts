import * as vscode from "vscode";
import { exists } from "../files";

/** Copies the bundled example to where the user can edit it. An earlier copy is opened as it is. */
export async function copyExample(extension: vscode.Uri): Promise<void> {
  const [parent] =
    (await vscode.window.showOpenDialog({
      canSelectFiles: false,
      canSelectFolders: true,
      defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
      openLabel: "Copy here",
    })) ?? [];
  if (!parent) return;
  const copy = vscode.Uri.joinPath(parent, "stlsmith-example");
  if (!(await exists(copy)))
    await vscode.workspace.fs.copy(vscode.Uri.joinPath(extension, "dist", "examples"), copy, { overwrite: false });
  await vscode.window.showTextDocument(vscode.Uri.joinPath(copy, "cruise.req"), { preview: false });
}
