/** The connection to one server process. */
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  MessageType,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import { LANGUAGES } from "./languages";
import { plain, reason } from "./messages";
import { serverSettings, workingFolder } from "./settings";
import type { Python } from "./setup/python";

/** `onProblem` hears the message of each diagnostic and failed request. */
export function createClient(
  { path, env }: Python,
  log: vscode.LogOutputChannel,
  onProblem: (message: string) => void,
): LanguageClient {
  const client = new LanguageClient(
    "stlsmith",
    "stlsmith",
    // -P keeps the workspace's own Python files off the import path.
    { command: path, args: ["-P", "-m", "stlsmith", "serve"], options: { cwd: workingFolder(), env } },
    {
      documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
      outputChannel: log,
      initializationOptions: () => ({ ...serverSettings(), clientCommands: true }),
      middleware: {
        handleDiagnostics(uri, diagnostics, next) {
          for (const { message } of diagnostics) onProblem(message);
          next(uri, diagnostics);
        },
        sendRequest: (type, params, token, next) =>
          next(type, params, token).catch((error) => {
            onProblem(reason(error));
            throw error;
          }),
      },
    },
  );
  // The library's own handler would let a file's name become a link.
  client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
    const show = type === MessageType.Error ? vscode.window.showErrorMessage : vscode.window.showInformationMessage;
    void show(plain(message));
  });
  return client;
}

export function sendSettings(client: LanguageClient): Promise<void> {
  return client.sendNotification(DidChangeConfigurationNotification.type, { settings: { stlsmith: serverSettings() } });
}
