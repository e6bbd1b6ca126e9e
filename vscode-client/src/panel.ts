/** The one webview, beside the editor, that shows every plot. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { reportingErrors } from "./messages";
import type { Page, ViewMessage } from "./page";
import type { PlotQuery } from "./protocol";

/** What currently fills the panel. */
export interface Content extends Partial<vscode.Disposable> {
  title: string;
  /** Called once the view can draw, with its width in pixels. */
  open(post: (page: Page) => void, width: number): void;
  query?(query: PlotQuery): void;
  /** What each button does, in the page's order. */
  buttons?: (() => unknown)[];
}

export class PlotPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private content: Content | undefined;
  private readonly assets: vscode.Uri;

  constructor(extension: vscode.Uri) {
    this.assets = vscode.Uri.joinPath(extension, "dist");
  }

  show(content: Content): void {
    this.content?.dispose?.();
    this.content = content;
    this.panel ??= this.create();
    this.panel.title = content.title;
    // Each page gets a new nonce, so the view reloads and nothing of the last one lingers.
    this.panel.webview.html = this.html(this.panel.webview);
    this.panel.reveal(undefined, true);
  }

  showPage(title: string, page: Page, buttons: (() => unknown)[]): void {
    this.show({ title, buttons, open: (post) => post(page) });
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "stlsmith.plot",
      "stlsmith",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, retainContextWhenHidden: true, localResourceRoots: [this.assets] },
    );
    panel.webview.onDidReceiveMessage(reportingErrors((message: ViewMessage) => this.receive(message)));
    panel.onDidDispose(() => {
      this.content?.dispose?.();
      this.panel = this.content = undefined;
    });
    return panel;
  }

  private receive(message: ViewMessage): unknown {
    const content = this.content;
    switch (message.type) {
      case "ready":
        return content?.open((page) => {
          if (content === this.content) void this.panel?.webview.postMessage(page);
        }, message.width);
      case "query":
        return content?.query?.(message.query);
      case "press":
        return content?.buttons?.[message.button]?.();
    }
  }

  /** Holds nothing of the user's: that arrives by message and is only ever set as text. */
  private html(webview: vscode.Webview): string {
    const nonce = randomUUID();
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.assets, name));
    const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}`;
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${asset("view.css")}">
        </head>
        <body><script nonce="${nonce}" src="${asset("view.js")}"></script></body>
      </html>`;
  }
}
