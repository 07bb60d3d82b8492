// Puts each known bug back into a copy of the tree, and fails unless the test named for it fails.
// `npm run mutate -- WORD` runs only the bugs whose list or description holds that word.
import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Mutation } from "./mutation.ts";

const word = process.argv[2] ?? "";
const copy = copyTree();
const counts = { caught: 0, missed: 0 };
try {
  for (const list of readdirSync(new URL("bugs", import.meta.url))) {
    const mutations: Mutation[] = (await import(`./bugs/${list}`)).default;
    for (const mutation of mutations.filter(({ bug }) => `${list} ${bug}`.includes(word))) {
      const problem = tryMutation(mutation);
      console.log(problem ? `MISSED ${mutation.bug}: ${problem}` : `caught ${mutation.bug}`);
      counts[problem ? "missed" : "caught"]++;
    }
  }
} finally {
  rmSync(copy, { recursive: true });
}
console.log(`${counts.caught} caught, ${counts.missed} missed`);
process.exitCode = counts.missed > 0 || counts.caught === 0 ? 1 : 0;

function copyTree(): string {
  const folder = mkdtempSync(join(tmpdir(), "onceledger-mutant-"));
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    encoding: "utf8",
  });
  for (const file of [...files.split("\0"), "functions/receipts/fonts.generated.js"]) {
    if (existsSync(file) && file !== "node_modules") cpSync(file, join(folder, file));
  }
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  return folder;
}

/** Returns what went wrong, or nothing if the bug was caught. */
function tryMutation({ edits, caughtBy }: Mutation): string | undefined {
  const originals = edits.map(({ file }) => [join(copy, file), readFileSync(join(copy, file), "utf8")] as const);
  try {
    for (const { file, find, replace } of edits) {
      const parts = readFileSync(join(copy, file), "utf8").split(find);
      if (parts.length !== 2) return `its text occurs ${parts.length - 1} times in ${file}`;
      writeFileSync(join(copy, file), parts.join(replace));
    }
    const status = runTest(...caughtBy);
    return status === "failed" ? undefined : `"${caughtBy[1]}" ${status}`;
  } finally {
    for (const [path, text] of originals) writeFileSync(path, text);
  }
}

/** A schema that does not load, or a setup that throws, is not a failure of the test itself. */
function runTest(file: string, name: string): string {
  const report = join(copy, "report.json");
  rmSync(report, { force: true });
  const pattern = `${name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}$`;
  const args = ["vitest", "run", file, "-t", pattern, "--reporter=json", `--outputFile=${report}`];
  spawnSync("npx", args, { cwd: copy, env: { ...process.env, CI: "" } });

  if (!existsSync(report)) return "did not run";
  const tests = JSON.parse(readFileSync(report, "utf8")).testResults.flatMap((result) => result.assertionResults);
  return tests.find((test) => test.title === name)?.status ?? "did not run";
}
