import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { type Command, Option } from "commander";
import { BANK_FILE_FIELDS } from "../../../shared/exporters/bank-file.ts";
import { type BankFileColumn, BankFileError, bankFile, formatMoney } from "../../../shared/index.ts";
import { Mistake } from "../exit.ts";
import { refuseToWrite } from "../files.ts";
import { openLedger, type ProjectOptions } from "../project.ts";

interface Options extends ProjectOptions {
  book: string;
  out: string;
  run?: string;
  payment?: string;
  columns?: string;
  header: boolean;
}

const HELP = `
It writes nothing to the book. Open the XLSX to check it; a spreadsheet that saves the CSV spoils its account numbers.
A column is a field, Heading=field, or Heading:text for the same text in every row.
The fields are ${BANK_FILE_FIELDS.join(", ")}.

Examples:
  onceledger bank-file --book ID --run ID --out june.xlsx
  onceledger bank-file --book ID --payment ID --out june.csv --columns "Mode:NEFT,IFSC=bank_code,bank_account,amount"`;

export function addBankFile(program: Command): void {
  program
    .command("bank-file")
    .description("write a file that tells a bank what to pay each employee")
    .requiredOption("--book <id>", "the book")
    .requiredOption("--out <file>", "a new file, ending in .xlsx or .csv")
    .option("--run <id>", "list what is unpaid of this pay run")
    .addOption(new Option("--payment <id>", "list what this payment paid").conflicts("run"))
    .option("--columns <list>", "the columns in order, with commas between")
    .option("--no-header", "leave out the row of headings")
    .addHelpText("after", HELP)
    .action((_, command: Command) => save(command.optsWithGlobals<Options>()));
}

/** `bankFile` refuses a field that it does not know. */
function parseColumn(given: string): BankFileColumn {
  const [, heading = "", mark, value = ""] = /^([^=:]*)([=:]?)(.*)$/s.exec(given.trim()) ?? [];
  return (mark === ":" ? { heading, text: value } : { heading, field: mark ? value : heading }) as BankFileColumn;
}

async function save({ out, run: run_id, payment: payment_id, header, ...options }: Options): Promise<void> {
  const format = extname(out).slice(1).toLowerCase();
  if (format !== "xlsx" && format !== "csv") throw new Mistake("--out must end in .xlsx or .csv.");
  if (!run_id && !payment_id) throw new Mistake("Pass --run or --payment.");
  const book = (await openLedger(options)).book(options.book);
  const columns = options.columns?.split(",").map(parseColumn);
  const file = await bankFile(book, { run_id, payment_id, format, header, columns }).catch((error: unknown) => {
    throw error instanceof BankFileError ? new Mistake(error.message) : error;
  });
  const denomination = await book.get();
  for (const { employee, amount } of file.overpaid) {
    console.error(
      `${employee} has been overpaid by ${formatMoney(amount, denomination)}. The file does not recover it.`,
    );
  }
  if (file.count === 0) throw new Mistake("Nobody is to be paid, so no file was written.");
  await writeFile(out, file.bytes, { flag: "wx", mode: 0o600 }).catch((error) => refuseToWrite(out, error));
  console.log(`Wrote ${out}, which pays ${formatMoney(file.total, denomination)} to ${file.count} of the employees.`);
}
