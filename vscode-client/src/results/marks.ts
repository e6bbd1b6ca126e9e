/** Failures in the gutter and in Problems, and their count in the status bar. */
import * as vscode from "vscode";
import type { RequirementResult, Verdict } from "../protocol";
import { type ResultStore, rangeOf } from "./store";

const { Error: ERROR, Warning: WARNING } = vscode.DiagnosticSeverity;
/** The server reports each `error` itself, where its cause is. */
const SEVERITIES: Partial<Record<Verdict, vscode.DiagnosticSeverity>> = { fail: ERROR, inconclusive: WARNING };
const COUNTED: [Verdict, string][] = [
  ["fail", "$(error)"],
  ["error", "$(warning)"],
  ["inconclusive", "$(question)"],
  ["untriggered", "$(circle-large-outline)"],
  ["pass", "$(pass)"],
];

export class Marks implements vscode.Disposable {
  private readonly problems = vscode.languages.createDiagnosticCollection("stlsmith results");
  private readonly verdicts = vscode.window.createStatusBarItem("verdicts", vscode.StatusBarAlignment.Left, 2);
  private readonly reviews = vscode.window.createStatusBarItem("reviews", vscode.StatusBarAlignment.Left, 1);
  private readonly gutter: vscode.TextEditorDecorationType;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly store: ResultStore,
    extension: vscode.Uri,
  ) {
    this.gutter = vscode.window.createTextEditorDecorationType({
      gutterIconPath: vscode.Uri.joinPath(extension, "icons", "fail.svg"),
      gutterIconSize: "75%",
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    });
    Object.assign(this.verdicts, { name: "stlsmith verdicts", command: "workbench.view.testing.focus" });
    Object.assign(this.reviews, { name: "stlsmith reviews", command: "stlsmith.review", tooltip: "Review them" });
    this.subscriptions = [
      store.onChanged((uri) => {
        this.problems.set(vscode.Uri.parse(uri), this.of(uri).flatMap(problem));
        this.drawGutters(vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri));
        this.count();
      }),
      vscode.window.onDidChangeVisibleTextEditors((editors) => {
        this.drawGutters(editors);
        this.count();
      }),
    ];
  }

  dispose(): void {
    for (const each of [this.problems, this.verdicts, this.reviews, this.gutter, ...this.subscriptions]) each.dispose();
  }

  private of(uri: string): RequirementResult[] {
    return this.store.files.get(uri)?.requirements ?? [];
  }

  private drawGutters(editors: readonly vscode.TextEditor[]): void {
    for (const editor of editors) {
      const failures = this.of(editor.document.uri.toString()).filter(({ verdict }) => verdict === "fail");
      editor.setDecorations(
        this.gutter,
        failures.map(rangeOf).map(({ start }) => new vscode.Range(start, start)),
      );
    }
  }

  private count(): void {
    const { files } = this.store;
    const all = [...files.values()].flatMap(({ requirements }) => requirements);
    const counts = COUNTED.flatMap(([verdict, icon]) => {
      const count = all.filter((each) => each.verdict === verdict).length;
      return count ? [`${icon} ${count} ${verdict}`] : [];
    });
    this.verdicts.tooltip = `Requirements in ${files.size} file${files.size === 1 ? "" : "s"}. Click to list them all.`;
    const isFailing = all.some(({ verdict }) => verdict === "fail");
    this.verdicts.backgroundColor = isFailing ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    show(this.verdicts, counts.join("  "));

    const shown = new Set(vscode.window.visibleTextEditors.map(({ document }) => document.uri.toString()));
    const waiting = [...shown].flatMap((uri) => this.of(uri)).filter(({ awaitsReview }) => awaitsReview).length;
    show(this.reviews, waiting ? `$(checklist) ${waiting} to review` : "");
  }
}

function show(item: vscode.StatusBarItem, text: string): void {
  item.text = text;
  if (text) item.show();
  else item.hide();
}

function problem(requirement: RequirementResult): vscode.Diagnostic[] {
  const { id, verdict, problem } = requirement;
  const severity = verdict && SEVERITIES[verdict];
  if (severity === undefined) return [];
  const message = `${id} ${verdict === "fail" ? "fails" : `is ${verdict}`} on ${problem}`;
  const diagnostic = new vscode.Diagnostic(rangeOf(requirement), message, severity);
  return [Object.assign(diagnostic, { source: "stlsmith", code: verdict })];
}
