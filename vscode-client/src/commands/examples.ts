/** Generated traces: examples of one requirement, and one that tells two readings apart. */
import * as vscode from "vscode";
import type { WorkspaceEdit } from "vscode-languageclient/node";
import type { Button } from "../page";
import type { Action, PlotPanel } from "../panel";
import type { Comparison, Examples, RequirementParams } from "../protocol";
import type { Server } from "../server";
import { slowRequest } from "./slowRequest";

export async function showExamples(server: Server, panel: PlotPanel, requirement: RequirementParams): Promise<void> {
  const client = await server.running();
  const { examples, note } = await slowRequest<Examples>(client, "Finding examples", "stlsmith/examples", requirement);
  const cards = examples.map(({ label, plot, csv, fileName }) => ({
    text: label,
    plot,
    button: saveButton(requirement, fileName, csv),
  }));
  panel.showPage(`Examples: ${requirement.id}`, { heading: `Examples of ${requirement.id}`, note, cards });
}

export async function compare(server: Server, panel: PlotPanel, requirement: RequirementParams): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(requirement.uri));
  const original = document.getText();
  const client = await server.running();
  const { question, plot, csv, fileName, choices } = await slowRequest<Comparison<WorkspaceEdit>>(
    client,
    "Comparing the readings",
    "stlsmith/compare",
    requirement,
  );

  let isChosen = false;
  async function choose(edit: WorkspaceEdit): Promise<void> {
    if (isChosen) return; // the second half of a double click
    // The edit is by position, so in a changed file it would overwrite something else.
    if (document.isClosed || document.getText() !== original) {
      throw new Error("The file has changed since these readings were compared. Compare them again.");
    }
    isChosen = true;
    isChosen = await vscode.workspace.applyEdit(await client.protocol2CodeConverter.asWorkspaceEdit(edit));
    if (isChosen) panel.dispose();
  }

  const cards = choices.map(({ formula, english, verdict, edit }) => ({
    formula,
    text: english,
    facts: `On the trace below: ${verdict}`,
    button: { label: "I mean this", action: () => choose(edit) },
  }));
  const button = saveButton(requirement, fileName, csv);
  panel.showPage(`Compare: ${requirement.id}`, { heading: question, cards, plot, button });
}

function saveButton({ uri }: RequirementParams, fileName: string, csv: string): Button<Action> {
  const file = vscode.Uri.parse(uri);
  const defaultUri = file.scheme === "file" ? vscode.Uri.joinPath(file, "..", fileName) : undefined;
  return {
    label: "Save as CSV",
    async action() {
      const target = await vscode.window.showSaveDialog({ defaultUri, filters: { CSV: ["csv"] } });
      if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(csv));
    },
  };
}
