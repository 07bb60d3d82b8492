import type { Command } from "commander";
import { type Restored, restore } from "../backup/restore.ts";
import { findDatabaseUrl } from "../database.ts";
import { EXIT, Mistake } from "../exit.ts";
import { describeLacks } from "../lacks.ts";
import { describeProblems } from "../problems.ts";
import type { ProjectOptions } from "../project.ts";
import { printable } from "../terminal.ts";

interface Options extends ProjectOptions {
  despiteProblems?: boolean;
  ranSince?: boolean;
}

const HELP = `
It connects with DATABASE_URL, and restores all of the book or nothing.
The book can then post, but it sends nothing until \`onceledger release\`.

Example:
  onceledger restore school.backup`;

export function addRestore(program: Command): void {
  program
    .command("restore")
    .description("bring a book from its backup into this project")
    .argument("<file>", "a file that `onceledger backup` wrote")
    .option("--despite-problems", "restore a book that does not verify")
    .option("--ran-since", "the book was frozen for this backup, but it or a copy has been released since")
    .addHelpText("after", HELP)
    .action((path: string, _, command: Command) => run(path, command.optsWithGlobals<Options>()));
}

async function run(path: string, options: Options): Promise<void> {
  const restored = await restore(await findDatabaseUrl(options), path, options).catch((error: unknown) => {
    throw error instanceof Mistake ? new Mistake(`Cannot restore ${JSON.stringify(path)}. ${error.message}`) : error;
  });
  const { book_id, name, taken_at, entries, problems, lacks } = restored;
  console.log(
    printable(`Restored ${JSON.stringify(name)} as of ${taken_at}, as book ${book_id}. Entries: ${entries}.`),
  );
  console.log(describeProblems(problems));
  console.log(describeOriginal(restored));
  for (const note of notesOn(restored)) console.log(note);
  console.log(describeLacks(lacks));
  console.log(`It sends nothing until you run \`onceledger release --book ${book_id}\`.`);
  process.exitCode = problems.length > 0 ? EXIT.findings : EXIT.well;
}

function describeOriginal({ frozen, putBack }: Restored): string {
  if (putBack?.ran_since) {
    return "The book ran in this project after its backup, and that is undone. Do not release it while another copy runs.";
  }
  return frozen
    ? "The original was frozen, so this copy has all that it held. " +
        "If it or a copy was released since, erase this one and restore again with --ran-since."
    : "The original may have gone on since this backup. Do not release this copy while the original still runs.";
}

function* notesOn({ putBack, erased, isKeyTaken, disconnected }: Restored): Generator<string> {
  if (putBack) yield "Its earlier links to receipts, payslips and payers' pages are revoked, so send new ones.";
  if (putBack?.invitations) yield `Open invitations that are now revoked: ${putBack.invitations}.`;
  if (putBack?.users) {
    yield `Users who are left out, because their access was ended or changed since the backup: ${putBack.users}.`;
  }
  for (const { kind, code } of erased) yield printable(`The ${kind} ${code} was erased since, and is erased again.`);
  if (isKeyTaken) {
    yield "Another book here has the same key, and create_book with that key still gives that one. Find this one by its id.";
  }
  for (const id of disconnected) {
    yield `Connection ${id} is now disconnected, because another book here is connected to its merchant.`;
  }
}
