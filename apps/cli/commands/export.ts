import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { type ExportFormat, exportBook, FORMATS } from "../../../shared/exporters/book.ts";
import { openLedger, type ProjectOptions } from "../project.ts";

interface Options extends ProjectOptions {
  book: string;
  format: ExportFormat;
}

const HELP = `
Entries come oldest first, voided pairs included. Unless it exits 0, the output is incomplete.

Examples:
  onceledger export --book ID > journal.csv
  onceledger export --book ID --format hledger | hledger -f - balance`;

export function addExport(program: Command): void {
  program
    .command("export")
    .description("write a book's journal to standard output")
    .requiredOption("--book <id>", "the book")
    .addOption(new Option("--format <format>", "the form to write").choices(Object.keys(FORMATS)).default("csv"))
    .addHelpText("after", HELP)
    .action((_, command: Command) => run(command.optsWithGlobals<Options>()));
}

async function run(options: Options): Promise<void> {
  const book = (await openLedger(options)).book(options.book);
  await pipeline(exportBook(book, options.format), process.stdout, { end: false }).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    },
  );
}
