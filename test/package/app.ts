import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { writeFiles } from "../../apps/cli/install/files.ts";

/** A folder with these files, until the test ends. */
export function tempFolder(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "onceledger-app-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, new Map(Object.entries(files)));
  return folder;
}

/** Runs a program as from a new shell, without the variables of the npm that runs the tests. */
export function run(cwd: string, [program, ...args]: string[], variables: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name));
  const quiet = { SUPABASE_NO_UPDATE_NOTIFIER: "1", DENO_NO_UPDATE_CHECK: "1", npm_config_update_notifier: "false" };
  const env = { ...Object.fromEntries(inherited), ...quiet, ...variables };
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(program, args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin?.end();
  });
}
