import { sep } from "node:path";
import * as vscode from "vscode";
import { openRequirements, showSource } from "../files";
import { REQUIREMENTS } from "../languages";
import type { Card, Field } from "../page";
import type { Action, PlotPanel } from "../panel";
import type { Alternative, Learned, LearnParams } from "../protocol";
import type { Server } from "../server";
import { chooseLogs, labelLogs } from "./chooseLogs";
import { slowRequest } from "./slowRequest";

/** A code action passes parameters, the explorer passes the clicked and the selected files, and the palette nothing. */
export async function learn(
  server: Server,
  panel: PlotPanel,
  source?: LearnParams | vscode.Uri,
  selected?: vscode.Uri[],
): Promise<void> {
  const requirements = openRequirements();
  const logs =
    source instanceof vscode.Uri ? await labelLogs(selected ?? [source]) : (source ?? (await chooseLogs(requirements)));
  const params = { uri: requirements?.uri.toString(), ...logs };

  const client = await server.running();
  const { alternatives, note, tree } = await slowRequest<Learned>(
    client,
    "Learning (Cancel keeps the best so far)",
    "stlsmith/learn",
    params,
    () => client.sendRequest("stlsmith/stopLearning", {}),
  );

  let target = params.uri ? vscode.Uri.parse(params.uri) : undefined;
  async function insert(text: string): Promise<void> {
    target ??= (await vscode.workspace.openTextDocument({ language: REQUIREMENTS, content: await traceLines(logs) }))
      .uri;
    await append(target, text);
  }
  const heading = alternatives.length ? "Learned formulas" : "No formula was found";
  const cards = alternatives.map((alternative) => card(alternative, () => insert(alternative.insertText)));
  const fields: Field[] | undefined = tree ? [{ label: "Tree", text: tree, style: "formula" }] : undefined;
  panel.showPage("Learned formulas", { heading, note, cards, fields });
}

/** For a new file, so that what was learned is at once checked against the same logs. */
async function traceLines({ good = [], bad = [] }: LearnParams): Promise<string> {
  const line = async (path: string, label: string) => {
    const { type } = await vscode.workspace.fs.stat(vscode.Uri.file(path));
    const pattern = type & vscode.FileType.Directory ? `${path}/*` : path;
    return `trace ${JSON.stringify(pattern.replaceAll(sep, "/"))}${label}\n`;
  };
  // Logs that were chosen alone may be a set with labels of its own.
  const lines = [
    ...good.map((path) => line(path, bad.length ? " good" : "")),
    ...bad.map((path) => line(path, " bad")),
  ];
  return (await Promise.all(lines)).join("");
}

function card(alternative: Alternative, insert: Action): Card<Action> {
  const { formula, english, size, loss, errors, minimal, misclassified, plot } = alternative;
  const wrong = errors ? `${errors} misclassified (${(100 * loss).toPrecision(2)}%)` : "none misclassified";
  const facts = `Size ${size}${minimal ? ", proved minimal" : ""} · ${wrong}`;
  const button = { label: "Insert", action: insert };
  return { formula, text: english, facts, details: misclassified.join(", "), plot, button };
}

async function append(uri: vscode.Uri, requirement: string): Promise<void> {
  const editor = await showSource(uri);
  const { document } = editor;
  const text = document.getText();
  const gap = !text.trim() || /\n\s*\n$/.test(text.slice(-80)) ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const end = document.positionAt(text.length);
  await editor.edit((edit) => edit.insert(end, `${gap}${requirement.trim()}\n`));
  editor.revealRange(new vscode.Range(end.line, 0, document.lineCount, 0));
}
