import { readFile } from "node:fs/promises";
import { Option } from "commander";
import { Mistake } from "./exit.ts";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "you may not read it",
};

export function readGivenFile(path: string): Promise<Buffer> {
  return readFile(path).catch(({ code = "", message }: NodeJS.ErrnoException) => {
    throw new Mistake(`Cannot read ${JSON.stringify(path)}: ${REASONS[code] ?? message}.`);
  });
}

/** The table reader's options, for every command that takes a CSV or XLSX file. */
export function tableOptions(): Option[] {
  return [
    new Option("--decimal <mark>", "the decimal mark, if the amounts leave it open").choices([".", ","]),
    new Option("--date-order <order>", "how to read 01/02/2026").choices(["day-first", "month-first"]),
    new Option("--sheet <name>", "the sheet to read, if several have the header"),
    new Option("--ignore <column>", "a heading or column letter to leave unread; may be repeated").argParser(
      (column: string, earlier: string[] = []) => [...earlier, column],
    ),
  ];
}

/** The table reader names its options as a program passes them. Here they are flags. */
export function withFlags(message: string): string {
  return message
    .replace(/\b(set|letter in|it in) (decimal|sheet|ignore|date)\b/gi, "$1 --$2")
    .replace(/\bset dateOrder\b/g, "set --date-order");
}
