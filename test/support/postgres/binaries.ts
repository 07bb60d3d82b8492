import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { installPackages, nodeOnly } from "../machine.ts";

export type Extension = "pg_cron" | "plpgsql_check";

const debianRoot = "/usr/lib/postgresql";
const debianPackages: Record<Extension, string> = {
  pg_cron: "postgresql-15-cron",
  plpgsql_check: "postgresql-15-plpgsql-check",
};

/** The bin folder of a Postgres server that has these extensions. POSTGRES_BIN, if set, is the only one tried. */
function findPostgres(extensions: Extension[]): string | undefined {
  if (nodeOnly) return undefined;
  const { POSTGRES_BIN, PATH = "" } = process.env;
  const debianVersions = existsSync(debianRoot) ? readdirSync(debianRoot).sort().reverse() : [];
  const candidates = POSTGRES_BIN
    ? [POSTGRES_BIN]
    : [...debianVersions.map((version) => join(debianRoot, version, "bin")), ...PATH.split(delimiter)];
  return candidates.find((bin) => hasServerWith(bin, extensions));
}

/** Like findPostgres, but as root or in CI it installs Debian's packages first if need be. */
export function findOrInstallPostgres(extensions: Extension[]): string | undefined {
  if (!process.env.POSTGRES_BIN && !findPostgres(extensions)) installPackages(packagesFor(extensions));
  return findPostgres(extensions);
}

export function requirePostgres(extensions: Extension[]): string {
  const bin = findOrInstallPostgres(extensions);
  if (bin) return bin;
  const wanted = ["Postgres server", ...extensions].join(" with ");
  if (process.env.POSTGRES_BIN)
    throw new Error(`POSTGRES_BIN is ${process.env.POSTGRES_BIN}, which holds no ${wanted}.`);
  throw new Error(`No ${wanted} was found. ${howToInstall(extensions)}`);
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
