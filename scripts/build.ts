// Builds dist/, which is all that the package holds beside the CLI's launcher. Nothing in a checkout reads it.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { readFiles, writeFiles } from "../apps/cli/install/files.ts";
import { readConsole, readPayload } from "./payload.ts";
import { projectRoot } from "./sql/sources.ts";

const dist = join(projectRoot, "dist");

async function buildModule(entry: string, file: string, platform: "neutral" | "node"): Promise<void> {
  await build({
    absWorkingDir: projectRoot,
    entryPoints: [entry],
    outfile: join(dist, file),
    bundle: true,
    packages: "external",
    conditions: ["onceledger-packed"],
    format: "esm",
    target: "es2023",
    platform,
  });
}

function buildTypes(): void {
  const folder = join(dist, "types");
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--project", "scripts/tsconfig.types.json"], {
    cwd: projectRoot,
    stdio: ["ignore", 2, 2],
  });
  // tsc leaves the sources' ".ts" in the declarations' imports.
  const rename = (text: string) => text.replace(/("\.\.?\/[^"]+)\.ts"/g, '$1.js"');
  writeFiles(folder, new Map([...readFiles(folder)].map(([path, text]) => [path, rename(text)])));
}

rmSync(dist, { recursive: true, force: true });
await buildModule("shared/index.ts", "index.js", "neutral");
await buildModule("apps/cli/main.ts", "cli.js", "node");
buildTypes();
writeFiles(join(dist, "supabase"), await readPayload());
writeFiles(join(dist, "console"), await readConsole());
