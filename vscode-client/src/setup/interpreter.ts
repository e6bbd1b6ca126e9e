/** Chooses the Python that runs the server, asking before anything is installed. */
import { once } from "node:events";
import * as vscode from "vscode";
import { reason } from "../messages";
import { editPythonSetting, pythonSetting } from "../settings";
import { Environment } from "./environment";
import { findPython, hasStlsmith, type Python } from "./python";

const CONSENT = "installConsent";

/** Undefined if the user said no. An earlier no stands unless `askAgain`. */
export async function chooseInterpreter(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  askAgain: boolean,
  superseded: AbortSignal,
  onAsking: (isAsking: boolean) => void,
): Promise<Python | undefined> {
  const setting = pythonSetting();
  const configured = setting && (await findPython(setting));
  if (configured && (await hasStlsmith({ path: configured }))) return { path: configured };

  const environment = new Environment(context, log);
  const built = await environment.current();
  if (built) return built;

  let consent = context.globalState.get<boolean>(CONSENT);
  if (consent === false && !askAgain) return undefined;
  const base = configured || (await findPython());
  // The question may sit unanswered for ever, and must not hold up a later launch.
  if (!consent && !superseded.aborted) {
    onAsking(true);
    consent = await Promise.race([askToInstall(), once(superseded, "abort").then(() => undefined)]);
    onAsking(false);
  }
  if (superseded.aborted) return undefined;
  await context.globalState.update(CONSENT, consent);
  return consent ? install(environment, base) : undefined;
}

async function askToInstall(): Promise<boolean> {
  const answer = await vscode.window.showInformationMessage(
    "stlsmith needs a private Python environment. Build it now? This downloads its libraries once.",
    "Install",
    "Use my own Python",
    "Not now",
  );
  if (answer === "Use my own Python") editPythonSetting();
  return answer === "Install";
}

function install(environment: Environment, base: string): Thenable<Python | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Setting up stlsmith", cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    try {
      return await environment.build(base, (message) => progress.report({ message }), abort.signal);
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      const offline = "With no network, set stlsmith.pythonPath to a Python that already has stlsmith.";
      throw new Error(`stlsmith could not be installed. ${offline} The installer said: ${reason(error)}`);
    }
  });
}
