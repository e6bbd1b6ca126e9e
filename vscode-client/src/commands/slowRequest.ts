import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { CancellationToken, type LanguageClient, WorkDoneProgress } from "vscode-languageclient/node";
import { plain } from "../messages";

/** A request with a progress notification, whose Cancel button cancels it or, if given, calls `onCancel` instead. */
export async function slowRequest<Result>(
  client: LanguageClient,
  title: string,
  method: string,
  params: object,
  onCancel?: () => unknown,
): Promise<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const workDoneToken = randomUUID();
    const reports = client.onProgress(WorkDoneProgress.type, workDoneToken, ({ message }) => {
      if (message) progress.report({ message: plain(message) });
    });
    if (onCancel) token.onCancellationRequested(onCancel);
    const cancellation = onCancel ? CancellationToken.None : token;
    try {
      return await client.sendRequest<Result>(method, { ...params, workDoneToken }, cancellation);
    } catch (error) {
      throw cancellation.isCancellationRequested ? new vscode.CancellationError() : error;
    } finally {
      reports.dispose();
    }
  });
}
