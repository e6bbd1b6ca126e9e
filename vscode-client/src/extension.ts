import * as vscode from "vscode";
import { copyExample } from "./commands/copyExample";
import { compare, showExamples } from "./commands/examples";
import { importDocument } from "./commands/importDocument";
import { learn } from "./commands/learn";
import { pickSignal } from "./commands/pickSignal";
import { type PlotTarget, showPlot } from "./commands/plot";
import { review } from "./commands/review";
import { claimIfSpecification, LANGUAGES } from "./languages";
import { reportingErrors } from "./messages";
import { closeRestoredPanels, PlotPanel } from "./panel";
import { Marks } from "./results/marks";
import { registerPlotEditor } from "./results/plotEditor";
import { ResultStore } from "./results/store";
import { TestingView } from "./results/testing";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  const panel = new PlotPanel(context.extensionUri);
  const results = new ResultStore(server);
  const testing = new TestingView(results);
  running = server;

  const commands = {
    showPlot: (given: PlotTarget | vscode.TestItem) => {
      const target = testing.targetOf<PlotTarget>(given);
      if (!target || target instanceof vscode.Uri) throw new Error("Choose a requirement or a log to plot.");
      showPlot(server, panel, target);
    },
    review: (given?: vscode.Uri | vscode.TestItem) =>
      review(server, panel, testing.targetOf<vscode.Uri | undefined>(given)),
    import: importDocument.bind(null, server),
    pickSignal: pickSignal.bind(null, server),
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
    results,
    testing,
    new Marks(results, context.extensionUri),
    registerPlotEditor(server, context.extensionUri),
    closeRestoredPanels(),
    ...Object.entries<(...args: never[]) => unknown>(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`stlsmith.${name}`, reportingErrors(command)),
    ),
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.reconfigure()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("stlsmith.pythonPath")) server.reconfigure();
      else if (change.affectsConfiguration("stlsmith")) server.updateSettings();
    }),
  );
  vscode.workspace.textDocuments.forEach(opened);
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
