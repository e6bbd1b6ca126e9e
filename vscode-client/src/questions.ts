/** Asking the user. Dismissing a question throws a CancellationError. */
import * as vscode from "vscode";
import { withoutIcons } from "./messages";

export async function answered<Answer>(question: Thenable<Answer | undefined>): Promise<Answer> {
  const answer = await question;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export async function choose<Item>(placeHolder: string, items: Item[], name: (item: Item) => string): Promise<Item> {
  const options = items.map((item) => ({ label: withoutIcons(name(item)), item }));
  return (await answered(vscode.window.showQuickPick(options, { placeHolder, ignoreFocusOut: true }))).item;
}
