// Lets `npm start` and `npm test` work in a fresh clone. Plain Node, because nothing is installed yet.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const root = new URL("../", import.meta.url);
const modifiedAt = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes this file last, so an interrupted install counts as none.
if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json")) {
  console.error("Installing dependencies with `npm ci`.");
  const { status } = spawnSync("npm ci --include=dev --no-audit --no-fund", {
    cwd: root,
    shell: true,
    stdio: "inherit",
  });
  process.exitCode = status ?? 1;
}

if (!process.exitCode) await import("./embed-fonts.js");
