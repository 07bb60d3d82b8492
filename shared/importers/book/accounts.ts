import { findChart } from "./account-lists.ts";
import { accountTypeOf } from "./account-types.ts";
import { codeFromName, codeReader } from "./codes.ts";
import { agrees, chartOf, distinct, type Job, looseCode, readSheet } from "./sheet.ts";
import { oneOfBatch, type Stage, stage } from "./stage.ts";

const COLUMNS = [
  {
    name: "Code",
    aliases: ["Account code", "Account no", "Account number"],
    otherwise: ["Account #", "Number", "GL code", "Ledger code", "Accnt #"],
    kind: "text",
  },
  {
    name: "Type",
    aliases: ["Account type"],
    otherwise: ["Under", "Group", "Group name", "Parent"],
    kind: "text",
    required: true,
  },
  { name: "Name", aliases: ["Account name"], otherwise: ["Ledger", "Ledger name", "Particulars"], kind: "text" },
  { name: "Full name", aliases: ["Full account name"], kind: "text" },
  { name: "Account", kind: "text" },
  { name: "Description", kind: "text" },
  {
    // A chart posts nothing, so its figures change nothing.
    name: "Balance",
    aliases: `Total balance, Balance total, Opening balance, Closing balance, QuickBooks balance, Bank balance, YTD,
      Dr/Cr, Debit or credit, Currency, Tax code, Tax rate, Tax info, Detail type, Account ID, Account status, Status,
      Parent account, Dashboard, Expense claims, Enable payments, Hidden, Placeholder, Symbol, Namespace, Mileage rate,
      Mileage unit, IsMileage`.split(/,\s+/),
    kind: "unread",
  },
] as const;

export async function planAccounts(job: Job): Promise<Stage[]> {
  const { accounts } = job.book;
  const table = await findChart(job, COLUMNS);
  const { rows, report } = readSheet(job, table, COLUMNS);
  const all = await chartOf(job);
  const known = new Map(all.map((account) => [account.code, account]));
  const named = new Map(all.flatMap((account) => [account.name, account.code].map((as) => [looseCode(as), account])));
  const codes = rows.map(({ values }) => values.Code ?? values.Account);
  const hasNames = table.places.has("Name");
  const readCode = codeReader(codes, known);

  const read = rows.flatMap(({ row, values, isBad }) => {
    if (isBad) return [];
    const type = accountTypeOf(values.Type);
    const label = values["Full name"] ?? values.Name;
    const title = values.Account ?? label;
    const code = values.Code ?? (title && codeFromName(title));
    const name = label ?? (title === code ? undefined : title) ?? (hasNames ? undefined : values.Description);
    if (!type)
      report(row, "Type", `${JSON.stringify(values.Type)} is not asset, liability, equity, income or expense.`);
    if (!code) report(row, "Code", "The account needs a code or a name.");
    if (!type || !code) return [];

    // Without a code, "Cash" is the cash account that the book already has.
    const twin = values.Code || known.has(code) ? undefined : named.get(looseCode(title ?? ""));
    const account = twin?.type === type ? { code: twin.code, type } : { code: readCode(code), type, name };
    return [{ row, code: account.code, account }];
  });
  return [
    stage("accounts", distinct(job, read, known.keys()), {
      isThere: ({ code, account }) => agrees(account, known.get(code)),
      share: oneOfBatch,
      async send(batch, options) {
        const given = batch.map(({ account }) => account);
        return (await accounts.createBatch(given, options)).results;
      },
    }),
  ];
}
