import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { aptGet, isCi, isRoot } from "./postgres/binaries.ts";

/** The programs that read our output in tests, and the Debian package of each. */
const PACKAGES = { hledger: "hledger", pdftotext: "poppler-utils" };
type Program = keyof typeof PACKAGES;

export function isInstalled(program: Program): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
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
