/** A plot with an address, since all that a click in the Testing view can do is to open one. */
import * as vscode from "vscode";
import { type PlotTarget, showPlot } from "../commands/plot";
import { PlotPanel } from "../panel";
import type { Server } from "../server";

export function plotAddress(target: PlotTarget): vscode.Uri {
  // Not ending like the log's name, which another extension's editor may claim.
  const name = `${target.id} on ${target.trace?.split("/").at(-1)} (plot)`.replace(/[\\/]/g, " ");
  return vscode.Uri.from({ scheme: "stlsmith-plot", path: `/${name}`, query: JSON.stringify(target) });
}

export function registerPlotEditor(server: Server, extension: vscode.Uri): vscode.Disposable {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    resolveCustomEditor: ({ uri }, panel) => showPlot(server, new PlotPanel(extension, panel), JSON.parse(uri.query)),
  };
  const options = { webviewOptions: { retainContextWhenHidden: true } };
  return vscode.window.registerCustomEditorProvider("stlsmith.plotEditor", provider, options);
}
