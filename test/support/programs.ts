import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { aptGet, isCi, isRoot } from "./postgres/binaries.ts";

/** The programs that read our output in tests, and the Debian package of each. */
const PACKAGES = { chromium: "chromium", hledger: "hledger", pdftotext: "poppler-utils" };
type Program = keyof typeof PACKAGES;

export function findProgram(program: Program): string | undefined {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
  return paths.find((path) => existsSync(path));
}

export function isInstalled(program: Program): boolean {
  return findProgram(program) !== undefined;
}

export function missingPackages(): string[] {
  return (Object.keys(PACKAGES) as Program[]).filter((name) => !isInstalled(name)).map((name) => PACKAGES[name]);
}

/** Only as root or in CI. */
export function installPrograms(): void {
  const missing = missingPackages();
  if (missing.length === 0 || !(isRoot || isCi) || !existsSync("/usr/bin/apt-get")) return;
  console.error(`Installing ${missing.join(", ")}.`);
  aptGet(["update"]);
  aptGet(["install", "--yes", "--no-install-recommends", ...missing]);
}
