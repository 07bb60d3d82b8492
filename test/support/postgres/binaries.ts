import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

export type Extension = "pg_cron" | "plpgsql_check";

const debianRoot = "/usr/lib/postgresql";
const debianPackages: Record<Extension, string> = {
  pg_cron: "postgresql-15-cron",
  plpgsql_check: "postgresql-15-plpgsql-check",
};

export const isRoot = process.getuid?.() === 0;
export const isCi = !["", "0", "false"].includes(process.env.CI ?? "");

/** The bin folder of a Postgres server that has these extensions. POSTGRES_BIN, if set, is the only one tried. */
export function findPostgres(extensions: Extension[]): string | undefined {
  const { POSTGRES_BIN, PATH = "" } = process.env;
  const debianVersions = existsSync(debianRoot) ? readdirSync(debianRoot).sort().reverse() : [];
  const candidates = POSTGRES_BIN
    ? [POSTGRES_BIN]
    : [...debianVersions.map((version) => join(debianRoot, version, "bin")), ...PATH.split(delimiter)];
  return candidates.find((bin) => hasServerWith(bin, extensions));
}

/** Like findPostgres, but as root or in CI it installs Debian's packages first if need be. */
export function findOrInstallPostgres(extensions: Extension[]): string | undefined {
  const found = findPostgres(extensions);
  const mayInstall = (isRoot || isCi) && !process.env.POSTGRES_BIN && existsSync("/usr/bin/apt-get");
  if (found || !mayInstall) return found;

  console.error(`Installing ${packagesFor(extensions).join(", ")}.`);
  aptGet(["update"]);
  aptGet(["install", "--yes", "--no-install-recommends", ...packagesFor(extensions)]);
  return findPostgres(extensions);
}

export function requirePostgres(extensions: Extension[]): string {
  const bin = findOrInstallPostgres(extensions);
  if (!bin) throw new Error(`No Postgres with ${extensions.join(" and ")} was found. ${howToInstall(extensions)}`);
  return bin;
}

export function howToInstall(extensions: Extension[]): string {
  return (
    `On Debian 12, run \`sudo apt-get install ${packagesFor(extensions).join(" ")}\`. ` +
    `Elsewhere, install Postgres 15 or later with ${extensions.join(" and ")}, and set POSTGRES_BIN to its bin folder.`
  );
}

function packagesFor(extensions: Extension[]): string[] {
  return ["postgresql-15", ...extensions.map((extension) => debianPackages[extension])];
}

export function hasServerWith(bin: string, extensions: Extension[]): boolean {
  if (!["initdb", "pg_ctl", "pg_config"].every((program) => existsSync(join(bin, program)))) return false;
  const share = execFileSync(join(bin, "pg_config"), ["--sharedir"], { encoding: "utf8" }).trim();
  return extensions.every((extension) => existsSync(join(share, "extension", `${extension}.control`)));
}

/** A failure shows in apt's own output, and afterwards as a program that is still missing. */
export function aptGet(args: string[]): void {
  const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", ...args];
  if (isRoot) spawnSync("env", command, { stdio: "inherit" });
  else spawnSync("sudo", ["--non-interactive", "env", ...command], { stdio: "inherit" });
}
