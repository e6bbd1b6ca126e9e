/** The language server's life: started on first need, restarted on request. */
import * as vscode from "vscode";
import { CancellationToken, type LanguageClient, State } from "vscode-languageclient/node";
import { createClient, sendSettings } from "./client";
import { plain, reason, reportingErrors } from "./messages";
import { editPythonSetting } from "./settings";
import { missingExtra, offerExtra } from "./setup/extras";
import { chooseInterpreter } from "./setup/interpreter";
import type { Python } from "./setup/python";
import { Status } from "./status";

export class Server {
  readonly log = vscode.window.createOutputChannel("stlsmith", { log: true });
  private readonly status = new Status();
  private readonly plotChanged = new vscode.EventEmitter<string>();
  readonly onPlotChanged = this.plotChanged.event;
  private readonly runningChanged = new vscode.EventEmitter<boolean>();
  readonly onRunning = this.runningChanged.event;
  private client: LanguageClient | undefined;
  private latest: { done: Promise<void>; superseded: AbortController } | undefined;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.log, this.status, this.plotChanged, this.runningChanged);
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

  updateSettings(): void {
    if (this.client?.isRunning()) void sendSettings(this.client);
  }

  async request<Result>(method: string, params: object, token = CancellationToken.None): Promise<Result> {
    return (await this.running()).sendRequest<Result>(method, params, token);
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

  private async launch(askAgain: boolean, superseded: AbortSignal): Promise<void> {
    if (superseded.aborted) return;
    await this.stop();
    this.status.show("starting");
    try {
      const onAsking = (isAsking: boolean) => this.status.show(isAsking ? "absent" : "starting");
      const python = await chooseInterpreter(this.context, this.log, askAgain, superseded, onAsking);
      if (!python) return this.status.show("absent");
      this.log.info(`Starting the server with ${python.path}`);
      this.client = createClient(python, this.log, this.offeringExtras(python));
      this.listenTo(this.client);
      await this.client.start();
    } catch (error) {
      this.status.show("stopped");
      void this.explainFailure(reason(error));
    }
  }

  /** Each is offered once in the life of a server, since its message comes again with every edit. */
  private offeringExtras(python: Python): (message: string) => void {
    const offered = new Set<string>();
    const offer = reportingErrors(async (extra: string) => {
      if (await offerExtra(extra, python, this.context, this.log)) await this.restart({ askAgain: false });
    });
    return (message) => {
      const extra = missingExtra(message);
      if (!extra || offered.has(extra)) return;
      offered.add(extra);
      void offer(extra);
    };
  }

  private listenTo(client: LanguageClient): void {
    client.onNotification("stlsmith/plotChanged", ({ uri }: { uri: string }) => this.plotChanged.fire(uri));
    client.onDidChangeState(({ newState }) => {
      this.status.show(newState === State.Running ? "ready" : newState === State.Starting ? "starting" : "stopped");
      this.runningChanged.fire(newState === State.Running);
    });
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
