/** Installs the libraries of an optional extra, once a message from the server asks for it and the user agrees. */
import * as vscode from "vscode";
import { reason } from "../messages";
import { run, succeeds } from "./process";
import { install, type Python } from "./python";

const INSTALLED = "extras";
const PURPOSES = new Map([["logs", "recorded logs"]]);
// The libraries are named one by one, so that no installer looks for stlsmith itself in a registry.
const LIST_LIBRARIES = `
import importlib.metadata, sys
for line in importlib.metadata.requires("stlsmith"):
    library, _, condition = line.partition(";")
    if f'extra == "{sys.argv[1]}"' in condition:
        print(library.strip())`;

export function missingExtra(message: string): string | undefined {
  const extra = /pip install "\.\[(\w+)\]"/.exec(message)?.[1];
  return extra && PURPOSES.has(extra) ? extra : undefined;
}

/** Those that the private environment must have again when an update rebuilds it. */
export function installedExtras(context: vscode.ExtensionContext): string[] {
  return context.globalState.get<string[]>(INSTALLED, []);
}

/** True once it is installed. */
export async function offerExtra(
  extra: string,
  python: Python,
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Promise<boolean> {
  const isPrivate = python.path.startsWith(context.globalStorageUri.fsPath);
  const where = isPrivate ? "its private environment" : "the Python that stlsmith.pythonPath names";
  const question = `stlsmith needs more libraries to read ${PURPOSES.get(extra)}. Download them into ${where}?`;
  if ((await vscode.window.showInformationMessage(question, "Install", "Not now")) !== "Install") return false;

  const title = `Installing the libraries for ${PURPOSES.get(extra)}`;
  const progress = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  await vscode.window.withProgress(progress, async (_, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    const options = { signal: abort.signal, log };
    try {
      const listed = await run(python.path, ["-P", "-c", LIST_LIBRARIES, extra], { env: python.env });
      const libraries = listed.trim().split(/\r?\n/);
      // An environment that uv made has no pip.
      await install(python, libraries, !(await succeeds(python.path, ["-m", "pip", "--version"], python.env)), options);
    } catch (error) {
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      throw new Error(`The libraries could not be installed. The installer said: ${reason(error)}`);
    }
  });
  if (isPrivate) await context.globalState.update(INSTALLED, [...new Set([...installedExtras(context), extra])]);
  return true;
}
