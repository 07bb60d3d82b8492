import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

export const isRoot = process.getuid?.() === 0;

const isSet = (name: string) => !["", "0", "false"].includes(process.env[name] ?? "");
export const isCi = isSet("CI");

/** Behave as on a machine that has nothing but Node.js, so that CI can check that path too. */
export const nodeOnly = isSet("NODE_ONLY");

/** Only as root or in CI. A failure shows in apt's own output, and afterwards as a program that is still missing. */
export function installPackages(packages: string[]): void {
  if (packages.length === 0 || nodeOnly || !(isRoot || isCi) || !existsSync("/usr/bin/apt-get")) return;
  console.error(`Installing ${packages.join(", ")}.`);
  aptGet(["update"]);
  aptGet(["install", "--yes", "--no-install-recommends", ...packages]);
}

function aptGet(args: string[]): void {
  const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", ...args];
  if (isRoot) spawnSync("env", command, { stdio: "inherit" });
  else spawnSync("sudo", ["--non-interactive", "env", ...command], { stdio: "inherit" });
}
