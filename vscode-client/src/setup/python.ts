import { spawn } from "node:child_process";
import type { LogOutputChannel } from "vscode";

const OLDEST = { major: 3, minor: 11 };
const NEEDED = `stlsmith needs Python ${OLDEST.major}.${OLDEST.minor} or newer`;
const USUAL_NAMES =
  process.platform === "win32"
    ? ["py", "python", "python3"]
    : ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const DESCRIBE = "import json, sys; print(json.dumps([sys.executable, sys.version_info[0], sys.version_info[1]]))";

export interface Python {
  path: string;
  env?: NodeJS.ProcessEnv;
}

/** The real path of the configured interpreter, or else of the first on PATH that is new enough. */
export async function findPython(configured: string): Promise<string> {
  let tooOld: string | undefined;
  for (const name of configured ? [configured] : USUAL_NAMES) {
    const found = await run(name, ["-c", DESCRIBE])
      .then((output): [string, number, number] => JSON.parse(output))
      .catch(() => undefined);
    if (!found) continue;
    const [path, major, minor] = found;
    if (major === OLDEST.major && minor >= OLDEST.minor) return path;
    tooOld ??= `${path} is Python ${major}.${minor}`;
  }
  const missing = configured ? `"${configured}" does not run as Python` : "none was found on PATH";
  const remedy = configured ? "Correct or clear" : "Install it from python.org, or name an interpreter in";
  throw new Error(`${NEEDED}, but ${tooOld ?? missing}. ${remedy} the setting stlsmith.pythonPath.`);
}

export function hasStlsmith({ path, env }: Python): Promise<boolean> {
  return succeeds(path, ["-P", "-c", "import stlsmith"], env);
}

export function succeeds(program: string, args: string[], env?: NodeJS.ProcessEnv): Promise<boolean> {
  return run(program, args, { env }).then(
    () => true,
    () => false,
  );
}

/** Runs a program with no shell and returns what it printed; on failure, throws its last words. */
export function run(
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
