/** Generated traces: examples of one requirement, and one that tells two readings apart. */
import * as vscode from "vscode";
import type { WorkspaceEdit } from "vscode-languageclient/node";
import type { PlotPanel } from "../panel";
import type { Comparison, Examples, RequirementParams } from "../protocol";
import type { Server } from "../server";

export async function showExamples(server: Server, panel: PlotPanel, requirement: RequirementParams): Promise<void> {
  const { examples, note } = await server.slowRequest<Examples>("Finding examples", "stlsmith/examples", requirement);
  const cards = examples.map(({ label, plot }) => ({ text: label, plot, button: "Save as CSV" }));
  panel.showPage(
    `Examples: ${requirement.id}`,
    { heading: `Examples of ${requirement.id}`, note, cards },
    examples.map(
      ({ label, csv }) =>
        () =>
          saveCsv(requirement, label, csv),
    ),
  );
}

export async function compare(server: Server, panel: PlotPanel, requirement: RequirementParams): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(requirement.uri));
  const original = document.getText();
  const { question, plot, csv, choices } = await server.slowRequest<Comparison<WorkspaceEdit>>(
    "Comparing the readings",
    "stlsmith/compare",
    requirement,
  );

  async function choose(edit: WorkspaceEdit): Promise<void> {
    // The edit is by position, so in a changed file it would overwrite something else.
    if (document.isClosed || document.getText() !== original) {
      throw new Error("The file has changed since these readings were compared. Compare them again.");
    }
    const client = await server.running();
    if (await vscode.workspace.applyEdit(await client.protocol2CodeConverter.asWorkspaceEdit(edit))) panel.dispose();
  }

  const cards = choices.map(({ formula, english, verdict }) => ({
    formula,
    text: english,
    facts: `On the trace below: ${verdict}`,
    button: "I mean this",
  }));
  panel.showPage(`Compare: ${requirement.id}`, { heading: question, cards, plot, button: "Save as CSV" }, [
    ...choices.map(
      ({ edit }) =>
        () =>
          choose(edit),
    ),
    () => saveCsv(requirement, "difference", csv),
  ]);
}

async function saveCsv({ uri, id }: RequirementParams, label: string, csv: string): Promise<void> {
  const file = vscode.Uri.parse(uri);
  const name = `${id} ${label}`.replace(/[^\p{L}\p{N}]+/gu, "-");
  const target = await vscode.window.showSaveDialog({
    defaultUri: file.scheme === "file" ? vscode.Uri.joinPath(file, "..", `${name}.csv`) : undefined,
    filters: { CSV: ["csv"] },
  });
  if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(csv));
}
