/** The language server's life: started on first need, restarted on request. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { CancellationToken, LanguageClient, State, WorkDoneProgress } from "vscode-languageclient/node";
import { LANGUAGES } from "./languages";
import { plain, reason } from "./messages";
import { chooseInterpreter, editPythonSetting, settingsFolder } from "./setup/interpreter";
import type { Python } from "./setup/python";
import { Status } from "./status";

export class Server {
  readonly log = vscode.window.createOutputChannel("stlsmith", { log: true });
  private readonly status = new Status();
  private readonly plotChanged = new vscode.EventEmitter<string>();
  readonly onPlotChanged = this.plotChanged.event;
  private client: LanguageClient | undefined;
  private latest: { done: Promise<void>; superseded: AbortController } | undefined;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.log, this.status, this.plotChanged);
  }

  /** Starts the server unless that has been tried already. */
  start(): Promise<void> {
    return this.latest?.done ?? this.restart({ askAgain: false });
  }

  /** Launches run one after another, so two servers never run at once. */
  restart({ askAgain }: { askAgain: boolean }): Promise<void> {
    const previous = this.latest;
    previous?.superseded.abort();
    const superseded = new AbortController();
    const done = Promise.resolve(previous?.done).then(() => this.launch(askAgain, superseded.signal));
    this.latest = { done, superseded };
    return done;
  }

  /** Takes up a change of interpreter or trust, if the server was ever wanted. */
  reconfigure(): void {
    if (this.latest) void this.restart({ askAgain: false });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(reason(error)));
  }

  async running(): Promise<LanguageClient> {
    await this.start();
    if (this.client?.needsStop()) return this.client;
    throw new Error("stlsmith is not running. Click it in the status bar to start it.");
  }

  /** A request with a progress notification, whose Cancel button cancels it or, if given, calls `onCancel` instead. */
  async slowRequest<Result>(
    title: string,
    method: string,
    params: object,
    onCancel?: (client: LanguageClient) => unknown,
  ): Promise<Result> {
    const client = await this.running();
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, async (progress, token) => {
      const workDoneToken = randomUUID();
      const reports = client.onProgress(WorkDoneProgress.type, workDoneToken, ({ message }) => {
        if (message) progress.report({ message: plain(message) });
      });
      token.onCancellationRequested(() => onCancel?.(client));
      try {
        return await client.sendRequest<Result>(
          method,
          { ...params, workDoneToken },
          onCancel ? CancellationToken.None : token,
        );
      } catch (error) {
        throw token.isCancellationRequested && !onCancel ? new vscode.CancellationError() : error;
      } finally {
        reports.dispose();
      }
    });
  }

  private async launch(askAgain: boolean, superseded: AbortSignal): Promise<void> {
    if (superseded.aborted) return;
    await this.stop();
    this.status.show("starting");
    try {
      const python = await chooseInterpreter(this.context, this.log, askAgain, superseded);
      if (!python) return this.status.show("absent");
      this.client = this.createClient(python);
      await this.client.start();
    } catch (error) {
      this.status.show("stopped");
      void this.explainFailure(reason(error));
    }
  }

  private createClient({ path, env }: Python): LanguageClient {
    this.log.info(`Starting the server with ${path}`);
    const client = new LanguageClient(
      "stlsmith",
      "stlsmith",
      // -P keeps the workspace's own Python files off the import path.
      { command: path, args: ["-P", "-m", "stlsmith", "serve"], options: { cwd: settingsFolder(), env } },
      {
        documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
        outputChannel: this.log,
        initializationOptions: () => ({
          ...vscode.workspace.getConfiguration().get("stlsmith", {}),
          clientCommands: true,
        }),
        synchronize: { configurationSection: "stlsmith" },
      },
    );
    client.onNotification("stlsmith/plotChanged", ({ uri }: { uri: string }) => this.plotChanged.fire(uri));
    client.onDidChangeState(({ newState }) => {
      this.status.show(newState === State.Running ? "ready" : newState === State.Starting ? "starting" : "stopped");
    });
    return client;
  }

  private async explainFailure(message: string): Promise<void> {
    this.log.error(message);
    const answer = await vscode.window.showErrorMessage(
      plain(message),
      "Try again",
      "Open the setting",
      "Show the log",
    );
    if (answer === "Try again") await this.restart({ askAgain: true });
    if (answer === "Open the setting") editPythonSetting();
    if (answer === "Show the log") this.log.show();
  }
}
