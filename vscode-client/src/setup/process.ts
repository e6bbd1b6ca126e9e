import { spawn } from "node:child_process";
import type { LogOutputChannel } from "vscode";

/** Runs a program with no shell and returns what it printed; on failure, throws its last words. */
export async function run(
  program: string,
  args: string[],
  { env, signal, log }: { env?: NodeJS.ProcessEnv; signal?: AbortSignal; log?: LogOutputChannel } = {},
): Promise<string> {
  log?.info([program, ...args].join(" "));
  // Never in the workspace, whose files could stand in for the program or configure it.
  const child = spawn(program, args, {
    cwd: __dirname,
    env,
    signal,
    windowsHide: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      printed[stream] += text;
      log?.info(text.trimEnd());
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (status) => {
      if (status === 0) return resolve(printed.stdout);
      const lastWords = (printed.stderr.trim() || printed.stdout.trim()).slice(-400);
      reject(new Error(lastWords || `${program} ended with status ${status}.`));
    });
  });
}

export function succeeds(program: string, args: string[], env?: NodeJS.ProcessEnv): Promise<boolean> {
  return run(program, args, { env }).then(
    () => true,
    () => false,
  );
}
