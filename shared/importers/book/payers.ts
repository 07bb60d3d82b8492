import type { NewPayer } from "../../sdk/billing.ts";
import { holdsAmount } from "../pay-sheet.ts";
import { withKeys } from "./keys.ts";
import { isInCurrency } from "./postings.ts";
import { agrees, CUT_OVER, cutOver, distinct, findSheet, type Job, looseCode, readSheet } from "./sheet.ts";
import { type Stage, stage } from "./stage.ts";

const COLUMNS = [
  {
    name: "Code",
    aliases: ["Payer code", "Payer ID", "Customer code", "Customer ID"],
    otherwise: ["Payer", "ID"],
    kind: "text",
    required: true,
  },
  { name: "Name", aliases: ["Payer name", "Customer name", "Parent name"], kind: "text", required: true },
  { name: "Phone", aliases: ["Phone no", "Phone number", "Mobile", "Mobile no", "Mobile number"], kind: "text" },
  { name: "Email", aliases: ["Email address", "Email ID"], kind: "text" },
  { name: "Subject", aliases: ["Student", "Student name"], kind: "text" },
  {
    name: "Dues",
    aliases: ["Opening dues", "Amount due", "Outstanding", "Arrears"],
    otherwise: ["Due", "Balance", "Opening balance", "Amount"],
    kind: "money",
  },
  { name: "Advance", aliases: ["Paid in advance"], kind: "money" },
  { name: "Due on", aliases: ["Due date"], kind: "date" },
  { name: "Currency", kind: "text" },
  CUT_OVER,
] as const;

/** A payer may have several rows: one for each child, say, or each unpaid bill. */
export async function planPayers(job: Job): Promise<Stage[]> {
  const { billing } = job.book;
  const table = await findSheet(job, COLUMNS);
  const { rows, report } = readSheet(job, table, COLUMNS);
  for (const { heading, index } of table.places.has("Dues") ? [] : table.others) {
    if (!table.rows.some(({ cells }) => holdsAmount(cells[index], job.details))) continue;
    const message = 'It may hold amounts. Head it "Dues", or list it in ignore.';
    job.problems.push({ row: table.headerRow, column: heading, message });
  }
  const known = new Map((await billing.payers.list({ limit: 1000 }).toArray()).map((payer) => [payer.code, payer]));

  const payers = new Map<string, { row: number; code: string; payer: NewPayer }>();
  const dues = [];
  for (const { row, values, isBad } of rows) {
    if (isBad || !isInCurrency(job, row, values.Currency)) continue;
    const { Code: code, Subject: subject, Dues = 0n, Advance = 0n } = values;
    const first = payers.get(code);
    const phone = values.Phone?.replace(/^'|[\s\p{Pd}\p{Cf}().]/gu, "") || first?.payer.phone;
    const payer = { code, name: values.Name, phone, email: values.Email ?? first?.payer.email };
    if (first && !agrees(first.payer, payer)) report(row, "Code", `Row ${first.row} gives this payer other details.`);
    else payers.set(code, { row: first?.row ?? row, code, payer });

    if (Dues === Advance) continue;
    const content = {
      payer: code,
      subject,
      due_on: values["Due on"],
      date: cutOver(job, values.Date),
      amount: Dues - Advance,
    };
    dues.push({ row, content, identity: ["dues", code, looseCode(subject ?? "")] });
  }

  return [
    stage("payers", distinct(job, [...payers.values()], known.keys()), {
      isThere: ({ code, payer }) => agrees(payer, known.get(code)),
      send: async ([{ payer }], options) => [await billing.payers.create(payer, options)],
    }),
    stage("dues", await withKeys(job, dues), {
      send: async ([{ key, content }], options) => [await billing.recordOpeningDues({ key, ...content }, options)],
      explain({ code }, { row, content: { payer, date } }) {
        if (code !== "not_found" || known.has(payer)) return undefined;
        // The dry run stopped at a payer who is yet to be added, before it came to the date.
        const closed = job.details.closed_through ?? "";
        const message = `The date is ${date}, but the book is closed through ${closed}.`;
        return date <= closed ? [{ row, column: null, message }] : [];
      },
    }),
  ];
}
