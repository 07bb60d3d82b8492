import { refuseFile } from "../../tables/error.ts";
import { ACCOUNT, accountFinder, isInCurrency, LINE_COLUMNS, type Posting, postingStage } from "./postings.ts";
import { CUT_OVER, cutOver, findSheet, type Job, readSheet } from "./sheet.ts";
import type { Stage } from "./stage.ts";

const COLUMNS = [
  { ...ACCOUNT, required: true },
  ...LINE_COLUMNS,
  { name: "Balance", aliases: ["Opening balance"], otherwise: ["Amount"], kind: "money" },
  CUT_OVER,
] as const;

/** A trial balance, as one entry that a book takes once. */
export async function planBalances(job: Job): Promise<Stage[]> {
  const table = await findSheet(job, COLUMNS);
  const hasSides = table.places.has("Debit") || table.places.has("Credit");
  if (hasSides === table.places.has("Balance")) {
    refuseFile('Give either "Debit" and "Credit" columns or a "Balance" column.', table.headerRow);
  }
  const { rows, report } = readSheet(job, table, COLUMNS);
  const findAccount = await accountFinder(job);
  const date = cutOver(job, rows.find(({ values }) => values.Date)?.values.Date);

  const postings = rows.flatMap(({ row, values, isBad }): Posting[] => {
    const { Debit = 0n, Credit = 0n, Balance = 0n } = values;
    if (isBad || (Debit === Credit && Balance === 0n) || !isInCurrency(job, row, values.Currency)) return [];
    if ((values.Date ?? date) !== date)
      report(row, "Date", `Opening balances have one date, and the first is ${date}.`);
    const account = findAccount(row, values.Account);
    if (!account) return [];
    const normalSide = account.type === "asset" || account.type === "expense" ? 1n : -1n;
    return [{ row, account, amount: Debit - Credit + Balance * normalSide, segment: values.Segment }];
  });
  const [first] = postings;
  if (!first || job.problems.length > 0) return [];

  const draft = { row: first.row, identity: ["balances"], date, memo: "Opening balances", postings };
  return [
    await postingStage(job, "opening entries", [draft], "Add a row that takes the difference to an equity account."),
  ];
}
