// Bundles the extension and its plot view into dist/, beside the files that they share with the rest of the project.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, minify: true, outdir: "dist", target: "es2022" };
await Promise.all([
  build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
  build({ ...common, entryPoints: ["view/view.ts", "view/view.css"] }),
]);
for (const grammar of ["stlsmith", "stlsmith-stl"]) {
  cpSync(`../grammars/${grammar}.tmLanguage.json`, `dist/${grammar}.tmLanguage.json`);
}
cpSync("../examples", "dist/examples", { recursive: true });
for (const name of ["LICENSE", "NOTICE"]) cpSync(`../${name}`, `dist/${name}`);
writeFileSync("dist/NOTICE-javascript", notices());

/** Goes by the lock file and not by esbuild's inputs, since some packages come with their dependencies built in. */
function notices() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const sections = Object.entries(packages)
    .filter(([folder, { dev }]) => folder && !dev)
    .map(([folder, { version }]) => {
      const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      return `${folder.split("node_modules/").at(-1)} ${version}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
    });
  return sections.join(`\n${"-".repeat(80)}\n`);
}
