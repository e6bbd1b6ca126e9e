/** The latest results of each file: those that are open, and all of the workspace's once the Testing view asks. */
import * as vscode from "vscode";
import { exists, REQUIREMENT_FILES, requirementFiles } from "../files";
import { reason } from "../messages";
import type { FileResults, RequirementResult } from "../protocol";
import type { Server } from "../server";

const REST_MS = 300;

/** With `error`, the file could not be checked at all. */
export interface Results {
  requirements: RequirementResult[];
  error?: string;
}

export class ResultStore implements vscode.Disposable {
  readonly files = new Map<string, Results>();
  private readonly changed = new vscode.EventEmitter<string>();
  readonly onChanged = this.changed.event;
  private readonly pending = new Map<string, vscode.CancellationTokenSource>();
  private readonly subscriptions: vscode.Disposable[];
  private coversWorkspace = false;

  constructor(private readonly server: Server) {
    const watcher = vscode.workspace.createFileSystemWatcher(REQUIREMENT_FILES, false, true, true);
    this.subscriptions = [
      this.changed,
      watcher,
      watcher.onDidCreate(async (created) => {
        if (this.coversWorkspace && (await requirementFiles()).some(({ path }) => path === created.path)) {
          await this.refresh(created.toString());
        }
      }),
      server.onPlotChanged((uri) => this.refresh(uri, REST_MS)),
      server.onRunning((isRunning) => {
        if (!isRunning) for (const uri of [...this.files.keys()]) this.set(uri, undefined);
        else if (this.coversWorkspace) void this.discover();
      }),
    ];
  }

  /** One file after another, so that the open file's own checks are not crowded out. */
  async discover(): Promise<void> {
    this.coversWorkspace = true;
    for (const uri of await requirementFiles()) await this.refresh(uri.toString());
  }

  async refresh(uri: string, delay = 0): Promise<void> {
    this.pending.get(uri)?.cancel();
    const source = new vscode.CancellationTokenSource();
    this.pending.set(uri, source);
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (source.token.isCancellationRequested) return;
    const open = () => vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
    const file = vscode.Uri.parse(uri);
    const isListed = this.coversWorkspace && /\.req$/i.test(file.path) && vscode.workspace.getWorkspaceFolder(file);
    if (!open() && !(isListed && (await exists(file)))) return this.set(uri, undefined);
    const results = await this.server
      .request<FileResults>("stlsmith/results", { uri }, source.token)
      .catch((error) => ({ version: null, requirements: [], error: reason(error) }));
    // After an edit, the server tells of the new text's results in its turn.
    const isOutdated = results.version !== null && results.version !== open()?.version;
    if (!source.token.isCancellationRequested && !isOutdated) this.set(uri, results);
  }

  dispose(): void {
    for (const source of this.pending.values()) source.cancel();
    for (const each of this.subscriptions) each.dispose();
  }

  private set(uri: string, results: Results | undefined): void {
    if (results) this.files.set(uri, results);
    else this.files.delete(uri);
    this.changed.fire(uri);
  }
}

export function rangeOf({ range: { start, end } }: RequirementResult): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
