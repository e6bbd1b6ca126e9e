import * as vscode from "vscode";

const STATES = {
  starting: { text: "$(sync~spin) stlsmith: starting", tooltip: "Show the log", command: "stlsmith.showLog" },
  ready: { text: "$(check) stlsmith: ready", tooltip: "Show the log", command: "stlsmith.showLog" },
  absent: { text: "$(cloud-download) stlsmith: set up", tooltip: "Install the server", command: "stlsmith.restart" },
  stopped: { text: "$(error) stlsmith: stopped", tooltip: "Restart the server", command: "stlsmith.restart" },
};

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("server", vscode.StatusBarAlignment.Right);

  show(state: keyof typeof STATES): void {
    Object.assign(this.item, { name: "stlsmith", ...STATES[state] });
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
