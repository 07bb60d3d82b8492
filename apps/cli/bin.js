#!/usr/bin/env -S node --
// Runs the CLI: the built one in the package, and in a checkout its sources, with perhaps nothing installed yet.
// The "--" above keeps Node from taking --env-file as its own.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

if (existsSync(fromRoot("apps/cli/main.ts"))) await runSources();
else await import("../../dist/cli.js");

async function runSources() {
  if (!existsSync(fromRoot("node_modules/.package-lock.json"))) {
    // npm's output goes to stderr: stdout is for the result alone.
    spawnSync(process.execPath, [fromRoot("scripts/ensure-dependencies.js")], { stdio: ["ignore", 2, 2] });
  }
  try {
    const { register } = await import("tsx/esm/api");
    register({ tsconfig: false });
    await import("./main.ts");
  } catch (error) {
    console.error(`onceledger could not start. Run \`npm install\` in its checkout.\n${error.message}`);
    process.exitCode = 2;
  }
}
