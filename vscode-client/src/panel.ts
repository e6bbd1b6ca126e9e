/** The one webview, beside the editor, that shows every plot. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { reportingErrors } from "./messages";
import type { Button, Page, ViewMessage } from "./page";
import type { PlotQuery } from "./protocol";

export type Action = () => unknown;

/** What currently fills the panel. */
interface Content extends Partial<vscode.Disposable> {
  title: string;
  /** Called once the view can draw, with its width in pixels. */
  open(post: (page: Page) => void, width: number): void;
  query?(query: PlotQuery): void;
  actions?: Action[];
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

  /** Shows a page that does not change. */
  showPage(title: string, { cards, button, ...rest }: Page<Action>): void {
    const actions: Action[] = [];
    const numbered = ({ label, action }: Button<Action>): Button => ({ label, action: actions.push(action) - 1 });
    const page: Page = {
      ...rest,
      cards: cards?.map((card) => ({ ...card, button: numbered(card.button) })),
      button: button && numbered(button),
    };
    this.show({ title, actions, open: (post) => post(page) });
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
        return content?.actions?.[message.action]?.();
    }
  }

  /** Holds nothing of the user's: that arrives by message and is only ever set as text. */
  private html(webview: vscode.Webview): string {
    const nonce = randomUUID();
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.assets, name));
    const ours = `'nonce-${nonce}'`;
    const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src ${ours}; style-src ${ours}`;
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" nonce="${nonce}" href="${asset("view.css")}">
        </head>
        <body><script nonce="${nonce}" src="${asset("view.js")}"></script></body>
      </html>`;
  }
}
