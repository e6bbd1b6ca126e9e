/** Asks which logs to learn from. Dismissing any question throws a CancellationError. */
import { dirname } from "node:path";
import * as vscode from "vscode";
import type { LearnParams } from "../protocol";
import { answered } from "../questions";

const EXTENSIONS = "csv tsv parquet trace ulg bag db3 mcap mf4 mdf asc blf mat xlsx".split(" ");

type Option<Answer> = vscode.QuickPickItem & { answer: () => Answer | Promise<Answer> };

export async function chooseLogs(requirements: vscode.TextDocument | undefined): Promise<LearnParams> {
  const question = "Which logs should be learned from?";
  const elsewhere = async () => labelLogs(await pickLogs(question, []));
  if (!requirements || !/^trace\s+"/m.test(requirements.getText())) return elsewhere();
  return ask(question, [
    { label: "The trace lines of this file", answer: () => ({}) },
    { label: "Other logs…", answer: elsewhere },
  ]);
}

export function labelLogs(logs: vscode.Uri[]): Promise<LearnParams> {
  const paths = (uris: vscode.Uri[]) => uris.map((uri) => uri.fsPath);
  const others = async (label: string) => paths(await pickLogs(`Which are the ${label} runs?`, logs));
  const alone = () => ({ good: paths(logs), bad: [] });
  const labelled = {
    label: "A labelled set",
    description: "a .trace file, or trace,label,time columns",
    answer: alone,
  };
  return ask<LearnParams>(logs.length === 1 ? "What is this log?" : `What are these ${logs.length} logs?`, [
    {
      label: "Good runs",
      description: "choose the bad ones next",
      answer: async () => ({ good: paths(logs), bad: await others("bad") }),
    },
    {
      label: "Bad runs",
      description: "choose the good ones next",
      answer: async () => ({ good: await others("good"), bad: paths(logs) }),
    },
    { label: "Good runs only", description: "find what holds on all of them", answer: alone },
    ...(logs.length === 1 ? [labelled] : []),
  ]);
}

/** Offers the logs of each folder in the workspace, less those already `taken`, and a file dialog. */
async function pickLogs(question: string, taken: vscode.Uri[]): Promise<vscode.Uri[]> {
  const found = await vscode.workspace.findFiles(`**/*.{${EXTENSIONS}}`, "**/{node_modules,.*}/**");
  const excluded = new Set(taken.map((uri) => uri.fsPath));
  const folders = new Map<string, vscode.Uri[]>();
  for (const uri of found.sort((a, b) => a.path.localeCompare(b.path))) {
    if (excluded.has(uri.fsPath)) continue;
    const folder = dirname(vscode.workspace.asRelativePath(uri, true));
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder)?.push(uri);
  }
  const browse = () => answered(vscode.window.showOpenDialog({ canSelectMany: true, filters: { Logs: EXTENSIONS } }));
  return ask(question, [
    ...[...folders].map(([folder, logs]) => ({
      label: folder.replaceAll("$(", "\\$("), // or VS Code would draw it as an icon
      description: logs.length === 1 ? "1 log" : `${logs.length} logs`,
      answer: () => logs,
    })),
    { label: "Browse…", answer: browse },
  ]);
}

async function ask<Answer>(placeHolder: string, options: Option<Answer>[]): Promise<Answer> {
  return (await answered(vscode.window.showQuickPick(options, { placeHolder, ignoreFocusOut: true }))).answer();
}
