import * as vscode from "vscode";
import { REQUIREMENTS } from "../languages";
import { withoutIcons } from "../messages";
import type { Signals } from "../protocol";
import { answered } from "../questions";
import type { Server } from "../server";

/** In a formula, inserts the chosen signal's name. Elsewhere, declares the chosen signals. */
export async function pickSignal(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== REQUIREMENTS) throw new Error("Open a .req file to choose from its signals.");
  const { document, selection } = editor;
  const [{ version }, { line, character }] = [document, selection.active];
  const params = { uri: document.uri.toString(), line, character };
  const { declares, position, signals } = await server.request<Signals>("stlsmith/signals", params);

  const items = signals.map(({ name, about, text }) => ({
    label: withoutIcons(name),
    description: withoutIcons(about),
    text,
  }));
  const placeHolder = `Search ${items.length} signals to ${declares ? "declare" : "insert"}`;
  const options = { placeHolder, matchOnDescription: true };
  const chosen = declares
    ? await answered(vscode.window.showQuickPick(items, { ...options, canPickMany: true }))
    : [await answered(vscode.window.showQuickPick(items, options))];
  if (document.version !== version) throw new Error("The file changed in the meantime. Choose again.");
  const text = chosen.map((item) => item.text).join("");
  await editor.edit((edit) => edit.insert(new vscode.Position(position.line, position.character), text));
}
