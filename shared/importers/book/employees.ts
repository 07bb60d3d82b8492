import { compare } from "../../compare.ts";
import type { PayComponent } from "../../sdk/types.generated.ts";
import { isBlank } from "../../tables/cell.ts";
import { type Column, columnLetter } from "../../tables/columns.ts";
import { quoted, TableError } from "../../tables/error.ts";
import type { Table } from "../../tables/find.ts";
import { riskyTitles } from "../../tables/guard.ts";
import { EMPLOYEE, readPaySheet, sumColumns, unknownAmounts } from "../pay-sheet.ts";
import { codeReader } from "./codes.ts";
import { CONFIDENTIAL, readConfidential } from "./employee-details.ts";
import { withKeys, yearOf } from "./keys.ts";
import { agrees, cutOver, distinct, findSheet, type Job, looseCode, readSheet } from "./sheet.ts";
import { inFileTerms, oneOfBatch, type Stage, stage, standIns } from "./stage.ts";

const COLUMNS = [
  { ...EMPLOYEE, name: "Employee code", kind: "text", required: true },
  { name: "Name", aliases: ["Employee name", "Emp name", "Staff name", "Full name"], kind: "text", required: true },
  { name: "Pay group", kind: "text" },
  { name: "Segment", aliases: ["Cost centre", "Cost center"], kind: "text" },
  ...CONFIDENTIAL,
] as const;

/** A pay sheet with names, whose amounts are the tax year's so far. */
export async function planEmployees(job: Job): Promise<Stage[]> {
  const { payroll } = job.book;
  const components = await payroll.components.list({ limit: 1000 }).toArray();
  const pay = components.map(({ code, name }): Column => ({ name: code, aliases: [name], kind: "money" }));
  const table = await findSheet(job, [...COLUMNS, ...pay, ...sumColumns({ components })]);
  const all = await payroll.employees.list({ limit: 1000 }).toArray();
  const known = new Map(all.map((employee) => [employee.code, employee]));

  const { rows, report } = readSheet(job, table, COLUMNS);
  const codes = rows.map(({ values }) => values["Employee code"]);
  const readCode = codeReader(codes, known);
  const twinOf = twinFinder(all.flatMap(({ pay_group }) => pay_group ?? []));

  const employees = rows.flatMap(({ row, values, isBad }) => {
    if (isBad) return [];
    const { Name: name, "Pay group": pay_group, Segment: segment } = values;
    const code = readCode(values["Employee code"]);
    const twin = pay_group && twinOf(pay_group);
    if (twin)
      report(row, "Pay group", `${quoted([pay_group])} would be a group beside ${quoted([twin])}. Write them alike.`);
    const details = readConfidential(values, (column, message) => report(row, column, message));
    return [{ row, code, details, employee: { code, name, pay_group, segment, ...details } }];
  });
  const staff = distinct(job, employees, known.keys());
  // A file may supply details that the book lacks, but never changes where someone's pay goes.
  const toComplete = new Set(
    staff.filter(({ code, details, employee }) => {
      const stored = known.get(code);
      const supplied = Object.entries(details).filter(([field]) => stored?.[field as keyof typeof details] === null);
      return supplied.length > 0 && agrees(employee, { ...stored, ...Object.fromEntries(supplied) });
    }),
  );
  const completion = stage("bank details and tax ids", [...toComplete], {
    share: () => 1,
    send: async ([{ code, details }], options) => [await payroll.employees.update(code, details, options)],
  });
  const figures = (await readFigures(job, table, components)).map(({ row, employee: written, lines }) => {
    const employee = readCode(written);
    const date = cutOver(job);
    const content = { date, employees: [{ employee, lines: lines.sort((a, b) => compare(a.component, b.component)) }] };
    const year = yearOf(date, job.details.tax_year_start, job.details.calendar);
    return { row, content, identity: ["figures", employee, year] };
  });

  return [
    stage("employees", staff, {
      isThere: (item) => toComplete.has(item) || agrees(item.employee, known.get(item.code)),
      share: oneOfBatch,
      async send(batch, options) {
        const employees = batch.map(({ employee }) => employee);
        return (await payroll.employees.createBatch(employees, options)).results;
      },
    }),
    ...(toComplete.size > 0 ? [completion] : []),
    stage("opening figures", await withKeys(job, figures), {
      share: oneOfBatch,
      async send(batch, options) {
        const openings = batch.map(({ key, content }) => ({ key, ...content }));
        const codes = openings.flatMap(({ employees }) => employees.map(({ employee }) => employee));
        const employees = standIns(codes, known, options);
        return (await payroll.importOpeningFigures({ openings, employees }, options)).results;
      },
      explain: ({ problems }, { row }) =>
        problems
          ?.filter(({ code }) => code !== "unknown_employee")
          .map((problem) => ({ row, column: null, message: inFileTerms(problem) })),
    }),
  ];
}

/** Gives the earlier spelling of a pay group that is written anew. A run for one would leave out the other's staff. */
function twinFinder(groups: string[]): (group: string) => string | undefined {
  const exact = new Set(groups);
  const spellings = new Map(groups.map((group) => [looseCode(group), group]));
  return (group) => {
    const first = spellings.get(looseCode(group)) ?? group;
    spellings.set(looseCode(group), first);
    return first === group || exact.has(group) ? undefined : first;
  };
}

async function readFigures(job: Job, table: Table, components: PayComponent[]) {
  // The pay sheet's reader guards the amounts.
  job.stakes = ["count", "side", "currency"];
  const sums = sumColumns({ components });
  // The review reports these.
  if (riskyTitles(table, sums, job.details).length > 0) return [];
  const places = components.flatMap(({ code }) => table.places.get(code) ?? []);
  if (table.rows.every(({ cells }) => places.every(({ index }) => isBlank(cells[index])))) {
    const others = [...table.others, ...sums.flatMap(({ name }) => table.places.get(name) ?? [])];
    job.problems.push(...unknownAmounts({ ...table, others }, job.details));
    return [];
  }
  const details = COLUMNS.slice(1).flatMap(({ name }) => table.places.get(name)?.heading ?? []);
  const ignore = [...(job.options.ignore ?? []), ...details];
  const fields = [EMPLOYEE.name, ...components.map(({ code }) => code), ...sums.map(({ name }) => name)];
  const mapped = Object.keys(job.options.map ?? {}).length > 0 ? fields : [];
  const map = Object.fromEntries(
    [...table.places].flatMap(([field, { index }]) => (mapped.includes(field) ? [[field, columnLetter(index)]] : [])),
  );
  try {
    const sheet = await readPaySheet(job.bytes, { ...job.options, ignore, map, denomination: job.details, components });
    return sheet.paychecks.map((paycheck, index) => ({ ...paycheck, row: sheet.rows[index] ?? table.headerRow }));
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    job.problems = job.problems.concat(error.problems);
    return [];
  }
}
