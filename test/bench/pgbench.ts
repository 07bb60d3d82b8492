import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { requirePostgres } from "../support/postgres/binaries.ts";
import { median } from "./support.ts";

export interface Load {
  url: string;
  /** A pgbench script. */
  script: string;
  /** An API role, or a signed-in user's id. Default: whoever the URL names. */
  caller?: string;
  /** In a busy race. Default 20. */
  clients?: number;
}

const ROUNDS = 5;

/** A client in Node would take a good part of the cores. */
export function pgbench({ url, script, caller }: Load, flags: string[]) {
  const session = !caller
    ? ""
    : caller === "service_role"
      ? "-c role=service_role"
      : `-c role=authenticated -c request.jwt.claims={"sub":"${caller}"}`;
  const args = ["--no-vacuum", "--protocol=prepared", "--file=-", ...flags, url];
  const run = promisify(execFile)(join(requirePostgres([]), "pgbench"), args, {
    env: { ...process.env, PGOPTIONS: session },
  });
  run.child.stdin.end(script);
  return run;
}

/** Transactions a second. */
export async function rate(load: Load, flags: string[]): Promise<number> {
  return Number(/^tps = ([\d.]+)/m.exec((await pgbench(load, flags)).stdout)[1]);
}

/** Runs the loads in turn, round after round, so that all meet the same noise. */
export async function race<Name extends string>(loads: Partial<Record<Name, () => Promise<number>>>) {
  const rounds: Record<Name, number>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push({} as Record<Name, number>);
    for (const [name, load] of Object.entries<() => Promise<number>>(loads)) rounds[round][name] = await load();
  }
  return {
    of: (name: Name) => median(rounds.map((round) => round[name])),
    /** The median of each round's own ratio. */
    ratio: (name: Name, to: Name) => median(rounds.map((round) => round[name] / round[to])),
  };
}
