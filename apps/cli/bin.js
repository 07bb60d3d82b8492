#!/usr/bin/env -S node --
// Runs the CLI from a checkout's sources. Plain Node, because nothing may be installed yet.
// The "--" above keeps Node from taking --env-file as its own.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

if (!existsSync(inCheckout("node_modules/.package-lock.json"))) {
  // npm's output goes to stderr: stdout is for the result alone.
  spawnSync(process.execPath, [inCheckout("scripts/ensure-dependencies.js")], { stdio: ["ignore", 2, 2] });
}

try {
  const { register } = await import("tsx/esm/api");
  register({ tsconfig: false });
  await import("./main.ts");
} catch (error) {
  console.error(`onceledger could not start. Run \`npm install\` in its checkout.\n${error.message}`);
  process.exitCode = 2;
}
