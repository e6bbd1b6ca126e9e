/** Finds an interpreter that is new enough, and installs into one. */
import type { LogOutputChannel } from "vscode";
import { run, succeeds } from "./process";

const OLDEST = { major: 3, minor: 11 };
const NEEDED = `stlsmith needs Python ${OLDEST.major}.${OLDEST.minor} or newer`;
// On Windows `py` goes first, since `python` may be only the Microsoft Store's stub, which fails and is passed over.
const USUAL_NAMES =
  process.platform === "win32"
    ? ["py", "python", "python3"]
    : ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const DESCRIBE = "import json, sys; print(json.dumps([sys.executable, sys.version_info[0], sys.version_info[1]]))";

export interface Python {
  path: string;
  env?: NodeJS.ProcessEnv;
}

/** The full path of the configured interpreter, or else of the first on PATH that is new enough. */
export async function findPython(configured?: string): Promise<string> {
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

export function install(
  { path, env }: Python,
  packages: string[],
  withUv: boolean,
  options: { signal: AbortSignal; log: LogOutputChannel },
): Promise<string> {
  return withUv
    ? run("uv", ["pip", "install", "--compile-bytecode", "--python", path, ...packages], { ...options, env })
    : run(path, ["-m", "pip", "install", "--disable-pip-version-check", ...packages], { ...options, env });
}

export function hasStlsmith({ path, env }: Python): Promise<boolean> {
  return succeeds(path, ["-P", "-c", "import stlsmith"], env);
}
