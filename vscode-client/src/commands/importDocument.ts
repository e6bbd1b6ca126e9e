/** Creates or updates a .req file from a requirements document. The change is left unsaved, and can be undone. */
import { parse } from "node:path";
import * as vscode from "vscode";
import { exists, requirementFiles, showSource } from "../files";
import { plain } from "../messages";
import type { Imported } from "../protocol";
import { answered, choose } from "../questions";
import type { Server } from "../server";
import { slowRequest } from "./slowRequest";

const EXTENSIONS = ["xlsx", "csv", "reqif", "reqifz", "md"];

/** The explorer passes the document, and the palette nothing. */
export async function importDocument(server: Server, clicked?: vscode.Uri): Promise<void> {
  const source = clicked ?? (await chooseDocument());
  const target = await chooseTarget(source);
  const client = await server.running();
  const isNew = !(await exists(target));
  if (isNew) await vscode.workspace.fs.writeFile(target, new Uint8Array());
  const { document } = await showSource(target);
  try {
    let params = { uri: target.toString(), document: source.fsPath };
    for (;;) {
      const { summary, notes, question } = await slowRequest<Imported>(client, "Importing", "stlsmith/import", params);
      if (!question) return void offerReview(target, [summary, ...notes].join(" "));
      params = { ...params, [question.option]: await choose(question.text, question.columns, String) };
    }
  } finally {
    if (isNew) await (document.getText() ? document.save() : vscode.workspace.fs.delete(target));
  }
}

async function chooseDocument(): Promise<vscode.Uri> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const options = { defaultUri, openLabel: "Import", filters: { "Requirements documents": EXTENSIONS } };
  return answered(vscode.window.showOpenDialog(options).then((chosen) => chosen?.[0]));
}

/** The likeliest comes first: a file named like the document, then the open one, then a new one. */
async function chooseTarget(source: vscode.Uri): Promise<vscode.Uri> {
  const namesake = vscode.Uri.joinPath(source, "..", `${parse(source.fsPath).name}.req`);
  const active = vscode.window.activeTextEditor?.document.uri.toString();
  const known = await requirementFiles();
  const others = known.filter((uri) => uri.toString() !== namesake.toString());
  const open = others.filter((uri) => uri.toString() === active);
  const isNew = !(await exists(namesake));
  const likeliest = isNew ? [...open, namesake] : [namesake, ...open];
  const name = (uri?: vscode.Uri) =>
    uri ? `${uri === namesake && isNew ? "Create" : "Update"} ${vscode.workspace.asRelativePath(uri)}` : "Elsewhere…";
  const choices = [...new Set([...likeliest, ...others]), undefined];
  const elsewhere = () => vscode.window.showSaveDialog({ defaultUri: namesake, filters: { Requirements: ["req"] } });
  const target = (await choose("Import into which file?", choices, name)) ?? (await answered(elsewhere()));
  if (!/\.req$/i.test(target.path)) throw new Error("Import into a file whose name ends in .req.");
  return target;
}

async function offerReview(target: vscode.Uri, message: string): Promise<void> {
  if (await vscode.window.showInformationMessage(plain(message), "Review")) {
    await vscode.commands.executeCommand("stlsmith.review", target);
  }
}
