/** The private Python environment, built from the wheel inside the extension. */
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import type * as vscode from "vscode";
import { installedExtras } from "./extras";
import { run, succeeds } from "./process";
import { hasStlsmith, install, type Python } from "./python";

/** Written last, so an interrupted build is never taken for a finished one. */
interface Receipt {
  folder: string;
  wheelHash: string;
}

export class Environment {
  private readonly storage: string;
  private readonly receiptPath: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.receiptPath = join(this.storage, "environment.json");
  }

  /** Its interpreter, if it was built from this version's wheel and still works. */
  async current(): Promise<Python | undefined> {
    const receipt = await this.receipt();
    if (!receipt || receipt.wheelHash !== (await this.wheel()).hash) return undefined;
    const python = interpreter(join(this.storage, receipt.folder));
    return (await hasStlsmith(python)) ? python : undefined;
  }

  async build(base: string, report: (step: string) => void, signal: AbortSignal): Promise<Python> {
    const [wheel, previous] = [await this.wheel(), await this.receipt()];
    await fs.mkdir(this.storage, { recursive: true });
    // A folder of its own, since another window may be building at the same time.
    const folder = `python-${Date.now().toString(36)}`;
    const root = join(this.storage, folder);
    const python = interpreter(root);
    const options = { env: python.env, signal, log: this.log };
    const extras = installedExtras(this.context);
    const wanted = extras.length ? `${wheel.path}[${extras}]` : wheel.path;
    try {
      const uv = await succeeds("uv", ["--version"]);
      report("creating a Python environment");
      await (uv ? run("uv", ["venv", "--python", base, root], options) : run(base, ["-m", "venv", root], options));
      report(`installing libraries with ${uv ? "uv" : "pip"}`);
      await install(python, [wanted], uv, options);
    } catch (error) {
      await this.discard(folder);
      throw error;
    }
    await fs.writeFile(this.receiptPath, JSON.stringify({ folder, wheelHash: wheel.hash } satisfies Receipt));
    if (previous) await this.discard(previous.folder);
    return python;
  }

  private async wheel(): Promise<{ path: string; hash: string }> {
    const folder = this.context.asAbsolutePath("wheel");
    const [name] = await fs.readdir(folder);
    if (!name) throw new Error("The extension is missing its Python package. Reinstall it.");
    const path = join(folder, name);
    const bytes = await fs.readFile(path);
    return { path, hash: createHash("sha256").update(bytes).digest("hex") };
  }

  private receipt(): Promise<Receipt | undefined> {
    return fs
      .readFile(this.receiptPath, "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
  }

  /** Windows refuses while another window's server runs from the folder, which is no reason to fail. */
  private discard(folder: string): Promise<void> {
    return fs
      .rm(join(this.storage, folder), { recursive: true, force: true, maxRetries: 3 })
      .catch((error) => this.log.warn(String(error)));
  }
}

function interpreter(root: string): Python {
  const path = process.platform === "win32" ? join(root, "Scripts", "python.exe") : join(root, "bin", "python");
  // ROS and similar tools set these, and their libraries would shadow ours.
  return { path, env: { ...process.env, PYTHONPATH: undefined, PYTHONHOME: undefined } };
}
