import type { Command } from "commander";
import { EXIT } from "../exit.ts";
import { describeProblems } from "../problems.ts";
import { openLedger, type ProjectOptions } from "../project.ts";
import { json } from "../terminal.ts";

interface Options extends ProjectOptions {
  book: string;
  json?: boolean;
}

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description("recompute a book's invariants, and name what is wrong")
    .requiredOption("--book <id>", "the book to check")
    .option("--json", "print the result as JSON")
    .action((_, command: Command) => verify(command.optsWithGlobals<Options>()));
}

async function verify(options: Options): Promise<void> {
  const ledger = await openLedger(options);
  const result = await ledger.book(options.book).verify((stretches) => {
    if (stretches % 20 === 0) console.error(`Checked ${stretches} stretches.`);
  });
  console.log(options.json ? json(result) : describeProblems(result.problems));
  process.exitCode = result.ok ? EXIT.well : EXIT.findings;
}
