/** The `stlsmith` settings. An untrusted workspace has no say in which interpreter or model is loaded. */
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/** An absolute path, a bare name to be found on PATH, or empty. */
export function pythonSetting(): string {
  const python = trustedSetting("pythonPath");
  return path.basename(python) === python ? python : absolute(python);
}

/** Over SSH or in WSL, the setting belongs to the remote machine and is not among the user's. */
export function editPythonSetting(): void {
  const command = vscode.env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings";
  void vscode.commands.executeCommand(command, { query: "stlsmith.pythonPath" });
}

/** The model's path goes out absolute, since the server would start it at the workspace, trusted or not. */
export function serverSettings(): object {
  const settings = vscode.workspace.getConfiguration("stlsmith");
  const model = trustedSetting("modelPath");
  return {
    modelPath: model && absolute(model),
    ghostText: settings.get("ghostText"),
    learn: { timeout: settings.get("learn.timeout") },
  };
}

/** Where the server runs, and where relative paths in settings start. */
export function workingFolder(): string {
  return (vscode.workspace.isTrusted && vscode.workspace.workspaceFolders?.[0]?.uri.fsPath) || homedir();
}

/** `restrictedConfigurations` is not enough: VS Code lets the nested form, `"stlsmith": {"pythonPath": …}`, through. */
function trustedSetting(key: "pythonPath" | "modelPath"): string {
  const settings = vscode.workspace.getConfiguration("stlsmith");
  const value = vscode.workspace.isTrusted ? settings.get<string>(key) : settings.inspect<string>(key)?.globalValue;
  return value?.trim() ?? "";
}

function absolute(setting: string): string {
  return path.resolve(workingFolder(), setting.replace(/^~(?=[\\/]|$)/, homedir));
}
