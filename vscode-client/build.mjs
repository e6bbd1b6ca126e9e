// Bundles the extension and its plot view into dist/, beside the files that they share with the rest of the project.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, minify: true, metafile: true, outdir: "dist", target: "es2022" };
const bundles = await Promise.all([
  build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
  build({ ...common, entryPoints: ["view/view.ts", "view/view.css"] }),
]);
for (const grammar of ["stlsmith", "stlsmith-stl"]) {
  cpSync(`../grammars/${grammar}.tmLanguage.json`, `dist/${grammar}.tmLanguage.json`);
}
cpSync("../examples", "dist/examples", { recursive: true });
for (const name of ["LICENSE", "NOTICE"]) cpSync(`../${name}`, `dist/${name}`);
writeFileSync("dist/NOTICE-javascript", notices(bundles.flatMap((bundle) => Object.keys(bundle.metafile.inputs))));

/** The licence of every package that a bundled file came from. */
function notices(inputs) {
  const packages = new Set(inputs.flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const sections = [...packages].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
  });
  return sections.join(`\n${"-".repeat(80)}\n`);
}
