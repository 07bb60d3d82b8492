import { type Denomination, toDecimal } from "../money.ts";
import { type Cell, FORMULA_ERROR, isBlank, textOf } from "../tables/cell.ts";
import { type Column, headingKey, nameKey, splitCalendar, type TableOptions } from "../tables/columns.ts";
import { CellError, type Problem, quoted, refuseFile, TableError } from "../tables/error.ts";
import { findTable, type Table } from "../tables/find.ts";
import { riskyColumns, riskyTitles } from "../tables/guard.ts";
import { A_TOTAL, type Plan, planOf } from "../tables/plan.ts";
import { readCells, type TableRow } from "../tables/read.ts";
import { employeeFinder, type NamedEmployee } from "./pay-sheet-employees.ts";

type Kind = "earning" | "deduction" | "employer";

export interface PaySheetOptions extends Omit<TableOptions, "dateOrder"> {
  /** With `kind` on each, the sheet's gross and net columns are checked. */
  components: readonly { code: string; name: string; kind?: Kind }[];
  /** With these, a row may give a name in place of a code, and a name beside a code is checked. */
  employees?: readonly NamedEmployee[];
}

export interface PaySheet {
  paychecks: { employee: string; lines: { component: string; amount: bigint }[] }[];
  /** The file's row number of each paycheck. */
  rows: number[];
}

export const EMPLOYEE: Column = {
  name: "Employee code",
  aliases: ["Employee ID", "Employee no", "Employee number", "Emp code", "Emp ID", "Emp no", "Staff code", "Staff ID"],
  otherwise: ["Employee", "Code", "ID"],
  kind: "text",
  required: true,
};

const NAME: Column = {
  name: "Employee name",
  aliases: ["Emp name", "Staff name", "Full name", "Name of employee", "Name of the employee", "Name of staff"],
  otherwise: ["Name"],
  kind: "text",
};

/** Columns that restate a row's lines, and the sign with which each kind counts in them. */
const SUMS: { name: string; aliases: string[]; signs: Partial<Record<Kind, bigint>> }[] = [
  { name: "Gross pay", aliases: ["Gross", "Gross salary", "Gross earnings", "Total earnings"], signs: { earning: 1n } },
  { name: "Total deductions", aliases: ["Total deduction", "Gross deductions"], signs: { deduction: 1n } },
  {
    name: "Net pay",
    aliases: [
      "Net",
      "Net salary",
      "Net amount",
      "Net payable",
      "Take home",
      "Take home pay",
      "Take home salary",
      "In hand",
      "In hand salary",
      "In hand pay",
      "Salary in hand",
    ],
    signs: { earning: 1n, deduction: -1n },
  },
];

const PERIOD = /^(pay|payment|salary)?(month|year|period|date)$|^paidon$/;

/** Headings, as keys, whose digits are never pay. */
const INFORMATIONAL = [
  /^(employee|emp|staff|full|first|last)?name$|^(employee|code|id)$/,
  /^(#|no|(s|sl|sr|serial)(no|number)|serial|sn|sl|sr)$/,
  /^(department|dept|designation|grade|location|branch|costcent(er|re))(code|name|id)?$/,
  /^(bank|(bank)?(account|acct?|ac)|ifsc|iban|swift|sort|routing|pan|uan|aadhaa?r|phone|mobile)(no|number|code|name)?$/,
  /^(age|contact(no|number)?|(pin|zip|post|postal)code)$/,
  /^(pf|epf|esic?)(account|ac)?(no|number)$/,
  /^(noof|total)?(paid|pay|payable|working|worked|present|absent|leave|lop|lwp|ot|overtime)?(days|hours)(paid|worked|present|absent)?$/,
  /^(do[bjl]|dateof(joining|birth|leaving|exit)|(joining|birth|leaving|exit)date|(joined|left)(on)?)$/,
  /^(remarks?|notes?|comments?)$/,
  PERIOD,
];

const TOTAL_LABEL = /^(grand|sub)?[ -]?totals?(\s|:|$)/i;
const DOTTED_DATE = /^\p{Nd}{1,2}\.\p{Nd}{1,2}\.\p{Nd}{4}$|^\p{Nd}{4}\.\p{Nd}{1,2}\.\p{Nd}{1,2}$/u;
const LIKE_AMOUNT = /^[-+( ]*(\p{Sc}|\p{L}{1,3}\p{Sc}|rs\.?|[a-z]{3} )?[-( ]*[.,]?\p{Nd}[\p{Nd}\s.,'’]*\P{Nd}{0,6}$/iu;

/** The paychecks in a CSV or XLSX file with a row per employee and a column per component. */
export async function readPaySheet(bytes: Uint8Array | ArrayBuffer, options: PaySheetOptions): Promise<PaySheet> {
  return (await readSheet(bytes, options)).sheet;
}

/** How `readPaySheet` reads the file. It refuses the same files. */
export async function planPaySheet(bytes: Uint8Array | ArrayBuffer, options: PaySheetOptions): Promise<Plan> {
  const { sheet, table, columns, totalRows } = await readSheet(bytes, options);
  const paid = new Set(sheet.rows);
  const leftOut = table.rows
    .filter(({ row }) => !paid.has(row))
    .map(({ row }) => ({ row, reason: totalRows.has(row) ? A_TOTAL : "nothing to pay" }));
  return planOf(table, columns, options, leftOut);
}

async function readSheet(bytes: Uint8Array | ArrayBuffer, options: PaySheetOptions) {
  const { components, denomination } = options;
  const pay = components.map(({ code, name }): Column => ({ name: code, aliases: [name], kind: "money" }));
  const amounts = [...pay, ...sumColumns(options)];
  // A totals row has no employee, so the rows that need one are told apart below.
  const who = [{ ...EMPLOYEE, required: false }, ...(options.employees ? [NAME] : [])];
  const table = await findTable(bytes, [...(options.employees ? who : [EMPLOYEE]), ...amounts], options);
  if (!who.some(({ name }) => table.places.has(name))) {
    refuseFile(`No column says who is paid. Head one "${EMPLOYEE.name}" or "${NAME.name}".`, table.headerRow);
  }
  const { rows, problems } = readCells(table, [...who, ...amounts], options);
  const findEmployee = employeeFinder(options.employees ?? []);
  const names = new Set(options.employees?.map(({ name }) => nameKey(name)));
  const unreadRows = new Set(problems.map(({ row }) => row));

  const sheet: PaySheet = { paychecks: [], rows: [] };
  const firstRows = new Map<string, number>();
  const paid: TableRow[] = [];
  const totalRows = new Set<number>();
  let sectionStart = 0;
  const report = (row: number, name: string, message: string) =>
    problems.push({ row, column: table.places.get(name)?.heading ?? name, message });

  for (const [index, { row, values }] of rows.entries()) {
    const [code = "", called = ""] = who
      .map(({ name }) => String(values[name] ?? ""))
      .map((text) => (isBlank(text) ? "" : text));
    let employee = code;
    // Beside a code or an employee's name, a remark such as "Total 26 days" labels nothing.
    const labels = code || (called && names.has(nameKey(called))) ? [code] : (table.rows[index]?.cells ?? []);
    if (labels.some((cell) => TOTAL_LABEL.test(textOf(cell)))) {
      for (const { name } of unreadRows.size === 0 ? amounts : []) {
        const stated = values[name];
        if (typeof stated !== "bigint") continue;
        const section = total(paid.slice(sectionStart), name);
        if (stated === section || stated === total(paid, name)) continue;
        report(row, name, mismatch(stated, "the rows above", section, denomination));
      }
      totalRows.add(row);
      sectionStart = paid.length;
      continue;
    }

    const lines = components.flatMap(({ code }) => {
      const amount = values[code];
      return typeof amount === "bigint" && amount !== 0n ? [{ component: code, amount }] : [];
    });
    for (const { name, signs } of unreadRows.has(row) ? [] : SUMS) {
      const stated = values[name];
      if (typeof stated !== "bigint" || pay.some((column) => column.name === name)) continue;
      const sum = signedSum(values, signs, components);
      if (sum !== undefined && sum !== stated) report(row, name, mismatch(stated, "the lines", sum, denomination));
    }
    if (lines.length === 0) continue;

    try {
      employee = findEmployee(code, called);
    } catch (error) {
      if (!(error instanceof CellError)) throw error;
      report(row, called ? NAME.name : EMPLOYEE.name, error.message);
      employee = code || called;
    }
    const first = firstRows.get(employee);
    if (!employee) report(row, EMPLOYEE.name, 'The row has amounts but no employee. Give the code, or write "Total".');
    else if (first) report(row, EMPLOYEE.name, `${JSON.stringify(employee)} is also in row ${first}. Keep one row.`);
    else firstRows.set(employee, row);
    paid.push({ row, values });
    sheet.paychecks.push({ employee, lines });
    sheet.rows.push(row);
  }

  const paidRows = new Set(sheet.rows);
  const paying = { ...table, rows: table.rows.filter(({ row }) => paidRows.has(row)) };
  const risky = [
    ...riskyTitles(table, amounts, denomination),
    ...riskyColumns(paying, [], denomination, ["count", "side", "currency"]),
    ...mixedPeriods(paying),
    ...hiddenPay(paying),
  ];
  const all = [...unknownAmounts(table, denomination), ...risky, ...problems];
  if (all.length > 0) throw new TableError(all);
  if (paid.length === 0) refuseFile("No row under the header has an amount to pay.", table.headerRow);
  return { sheet, table, columns: [...who, ...amounts], totalRows };
}

/** A component keeps its heading, even when it is called "Gross salary". */
export function sumColumns({ components }: Pick<PaySheetOptions, "components">): Column[] {
  const taken = new Set(components.flatMap(({ code, name }) => [nameKey(code), nameKey(name)]));
  return SUMS.filter(({ name }) => !taken.has(nameKey(name))).map(({ name, aliases }) => ({
    name,
    aliases: aliases.filter((alias) => !taken.has(nameKey(alias))),
    kind: "money",
  }));
}

/** Undefined when a line's kind is not known. */
function signedSum(
  values: TableRow["values"],
  signs: Partial<Record<Kind, bigint>>,
  components: PaySheetOptions["components"],
): bigint | undefined {
  let sum = 0n;
  for (const { code, kind } of components) {
    const amount = values[code];
    if (typeof amount !== "bigint") continue;
    if (!kind) return undefined;
    sum += amount * (signs[kind] ?? 0n);
  }
  return sum;
}

function total(rows: TableRow[], name: string): bigint {
  return rows.reduce((sum, { values }) => sum + BigInt(values[name] ?? 0n), 0n);
}

function mismatch(stated: bigint, parts: string, sum: bigint, { exponent }: Denomination): string {
  return `It says ${toDecimal(stated, exponent)}, but ${parts} come to ${toDecimal(sum, exponent)}.`;
}

/** All of a sheet's rows are posted for one period and on one day. */
function mixedPeriods({ headerRow, others, rows }: Table): Problem[] {
  return others.flatMap(({ heading, index }) => {
    if (!PERIOD.test(splitCalendar(nameKey(heading)).key)) return [];
    const stated = rows.map(({ cells }) => textOf(cells[index])).filter((text) => !isBlank(text));
    const [first = ""] = stated;
    const other = stated.find((text) => nameKey(text) !== nameKey(first));
    if (other === undefined) return [];
    const message =
      `Its rows differ (${quoted([first.slice(0, 40), other.slice(0, 40)])}), but all would be posted together. ` +
      `Make a sheet for each. To leave it unread, list it in ignore: ${JSON.stringify([heading])}.`;
    return [{ row: headerRow, column: heading, message }];
  });
}

/** People hide the row of someone who has left, and also filter a sheet that is all to be paid. */
function hiddenPay({ rows, hiddenRows }: Table): Problem[] {
  const message =
    "The row is hidden, but has amounts to pay. Unhide it or clear the filter to pay it, or else delete it.";
  return rows.filter(({ row }) => hiddenRows?.has(row)).map(({ row }) => ({ row, column: null, message }));
}

/** To drop such a column would underpay someone. */
export function unknownAmounts({ headerRow, others, rows }: Table, denomination: Denomination): Problem[] {
  return others
    .filter(({ heading }) => !isInformational(headingKey(heading, denomination)))
    .filter(({ index }) => rows.some(({ cells }) => holdsAmount(cells[index], denomination)))
    .map(({ heading }) => ({
      row: headerRow,
      column: heading,
      message:
        `It holds amounts but is no pay component. To read it, set map: ${JSON.stringify({ COMPONENT: heading })}. ` +
        `To leave it unread, list it in ignore: ${JSON.stringify([heading])}.`,
    }));
}

function isInformational(key: string): boolean {
  const { key: unmarked } = splitCalendar(key);
  const isDate = /date|month|year|^do[bjl]$/.test(unmarked);
  return INFORMATIONAL.some((known) => known.test(isDate ? unmarked : key));
}

export function holdsAmount(cell: Cell | undefined, { currency }: Denomination): boolean {
  const text = textOf(cell).replace(currency, "");
  if (FORMULA_ERROR.test(text)) return true;
  return text.length <= 100 && LIKE_AMOUNT.test(text) && !DOTTED_DATE.test(text) && /[^\P{Nd}0]/u.test(text);
}
