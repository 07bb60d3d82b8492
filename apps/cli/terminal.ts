/** Control codes, and the marks that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Text that cannot drive a terminal: each control code is spelled out, as JSON would. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}

export interface TableColumn<Row> {
  heading: string;
  cell: (row: Row) => string;
  align?: "right";
}

export function table<Row>(rows: Row[], columns: TableColumn<Row>[]): string {
  const padded = columns.map(({ heading, cell, align }) => {
    const texts = [heading, ...rows.map(cell)].map(printable);
    const width = texts.reduce((widest, text) => Math.max(widest, text.length), 0);
    return texts.map((text) => (align === "right" ? text.padStart(width) : text.padEnd(width)));
  });
  const line = (index: number) => padded.map((texts) => texts[index]).join("  ");
  return Array.from({ length: rows.length + 1 }, (_, index) => line(index).trimEnd()).join("\n");
}

/** Amounts are strings of minor units, as in the API. */
export function json(value: unknown): string {
  return printableLines(JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item), 2));
}

/** On stderr: one line that a terminal redraws, or a line for each tenth in a log. */
export function progress(label: string, total: number): (done: number) => void {
  let tenthsShown = 0;
  return (done) => {
    const text = `${label}: ${done} of ${total}`;
    const tenths = Math.floor((done * 10) / total);
    if (process.stderr.isTTY) process.stderr.write(`${text}${done < total ? "\r" : "\n"}`);
    else if (tenths > tenthsShown) console.error(text);
    tenthsShown = tenths;
  };
}
