import type { AccountType } from "../../sdk/accounts.ts";
import { nameKey } from "../../tables/columns.ts";
import { agrees, distinct, findSheet, type Job, readSheet } from "./sheet.ts";
import { type Stage, stage } from "./stage.ts";

const COLUMNS = [
  {
    name: "Code",
    aliases: ["Account code", "Account no", "Account number"],
    otherwise: ["Account"],
    kind: "text",
    required: true,
  },
  { name: "Type", aliases: ["Account type"], kind: "text", required: true },
  { name: "Name", aliases: ["Account name"], otherwise: ["Description"], kind: "text" },
] as const;

const TYPES: [AccountType, RegExp][] = [
  ["asset", /^((non)?current|fixed|other)?assets?$|^(bank|cash)$/],
  ["liability", /^((non)?current|longterm|other)?liabilit(y|ies)$/],
  ["equity", /^(equity|capital)$/],
  ["income", /^((in)?direct|other)?(incomes?|revenues?|sales)$/],
  ["expense", /^((in)?direct|other)?(expenses?|expenditure)$/],
];

export async function planAccounts(job: Job): Promise<Stage[]> {
  const { accounts } = job.book;
  const { rows, report } = readSheet(job, await findSheet(job, COLUMNS), COLUMNS);
  const all = await accounts.list({ include_archived: true, limit: 1000 }).toArray();
  const known = new Map(all.map((account) => [account.code, account]));

  const read = rows.flatMap(({ row, values, isBad }) => {
    if (isBad) return [];
    const [type] = TYPES.find(([, spellings]) => spellings.test(nameKey(values.Type))) ?? [];
    if (type) return [{ row, code: values.Code, account: { code: values.Code, type, name: values.Name } }];
    report(row, "Type", `${JSON.stringify(values.Type)} is not asset, liability, equity, income or expense.`);
    return [];
  });
  return [
    stage("accounts", distinct(job, read, known.keys()), {
      isThere: ({ code, account }) => agrees(account, known.get(code)),
      send: async ([{ account }], options) => [await accounts.create(account, options)],
    }),
  ];
}
