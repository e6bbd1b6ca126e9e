import * as vscode from "vscode";
import { copyExample } from "./commands/copyExample";
import { compare, showExamples } from "./commands/examples";
import { learn } from "./commands/learn";
import { showPlot } from "./commands/plot";
import { claimIfSpecification, LANGUAGES } from "./languages";
import { reportingErrors } from "./messages";
import { PlotPanel } from "./panel";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  const panel = new PlotPanel(context.extensionUri);
  running = server;

  const commands = {
    showPlot: showPlot.bind(null, server, panel),
    learn: learn.bind(null, server, panel),
    showExamples: showExamples.bind(null, server, panel),
    compare: compare.bind(null, server, panel),
    openExample: () => copyExample(context.extensionUri),
    restart: () => void server.restart({ askAgain: true }),
    showLog: () => server.log.show(),
  };
  const opened = (document: vscode.TextDocument) => {
    claimIfSpecification(document);
    if (LANGUAGES.includes(document.languageId)) void server.start();
  };
  context.subscriptions.push(
    panel,
    ...Object.entries<(...args: never[]) => unknown>(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`stlsmith.${name}`, reportingErrors(command)),
    ),
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.reconfigure()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("stlsmith.pythonPath")) server.reconfigure();
    }),
  );
  vscode.workspace.textDocuments.forEach(opened);
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
