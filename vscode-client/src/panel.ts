/** The webview that shows plots and results: the one beside the editor, or that of a plot opened by its address. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { reportingErrors } from "./messages";
import type { Button, Page, ViewMessage } from "./page";
import type { PlotQuery } from "./protocol";

export type Action = () => unknown;

const VIEW_TYPE = "stlsmith.plot";

/** What currently fills the panel. */
interface Content extends Partial<vscode.Disposable> {
  title: string;
  takesFocus?: boolean;
  /** Called once the view can draw, with its width in pixels. */
  open(post: (page: Page<Action>) => void, width: number): void;
  query?(query: PlotQuery): void;
}

/** What a panel showed is gone once the window has reloaded, so it closes. */
export function closeRestoredPanels(): vscode.Disposable {
  return vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    deserializeWebviewPanel: async (panel) => void panel.dispose(),
  });
}

export class PlotPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private content: Content | undefined;
  private actions: Action[] = [];
  private readonly assets: vscode.Uri;

  /** `given` is an editor's own panel, whose title and place are VS Code's to choose. */
  constructor(
    extension: vscode.Uri,
    private readonly given?: vscode.WebviewPanel,
  ) {
    this.assets = vscode.Uri.joinPath(extension, "dist");
  }

  show(content: Content): void {
    this.content?.dispose?.();
    [this.content, this.actions] = [content, []];
    this.panel ??= this.create();
    // Each page gets a new nonce, so the view reloads and nothing of the last one lingers.
    this.panel.webview.html = this.html(this.panel.webview);
    if (this.given) return;
    this.panel.title = content.title;
    this.panel.reveal(undefined, !content.takesFocus);
  }

  /** Shows a page that does not change. */
  showPage(title: string, page: Page<Action>): void {
    this.show({ title, open: (post) => post(page) });
  }

  focus(): void {
    this.panel?.reveal();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const options = { enableScripts: true, enableForms: false, localResourceRoots: [this.assets] };
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (this.given) this.given.webview.options = options;
    const panel =
      this.given ??
      vscode.window.createWebviewPanel(VIEW_TYPE, "stlsmith", place, { ...options, retainContextWhenHidden: true });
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
          if (content === this.content) void this.panel?.webview.postMessage(this.numbered(page));
        }, message.width);
      case "query":
        return content?.query?.(message.query);
      case "press":
        return this.actions[message.action]?.();
    }
  }

  private numbered({ cards, button, keys, ...rest }: Page<Action>): Page {
    const number = (own: Button<Action>): Button => ({ ...own, action: this.actions.push(own.action) - 1 });
    return {
      ...rest,
      cards: cards?.map((card) => ({ ...card, button: number(card.button) })),
      button: button && number(button),
      keys: keys?.map(number),
    };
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
