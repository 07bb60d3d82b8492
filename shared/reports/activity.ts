import { dateCells, dateHeadings, keepsBikramSambat, monthName } from "../calendar/both-dates.ts";
import { compare } from "../compare.ts";
import { sum } from "../money/arithmetic.ts";
import type { MonthlyTotals, StatementLine } from "../sdk/types.generated.ts";
import { asTree, heading, type Line, type ReportTable, tableOf, totals } from "./layout.ts";
import { dated, ReportError, type ReportedBook, type ReportOptions, span } from "./options.ts";

/** Unmarked, the reversal of a payment would read as money received. */
function markedMemo({ memo, reverses, voided_by }: StatementLine): string | null {
  if (reverses) return `Reversal: ${memo}`;
  return voided_by ? `Voided: ${memo ?? "no memo"}` : memo;
}

export async function statement(book: ReportedBook, { account, from, to }: ReportOptions): Promise<ReportTable> {
  if (!account) throw new ReportError("statement needs `account`.");
  const list = (last_entry_id?: string) => book.reports.statement(account, { from, to, last_entry_id, limit: 1000 });
  const { items, next } = await list().page();
  const lines = next === null ? items : await list(await book.entries.cut()).toArray();
  const { type, balance, ...standing } = await book.accounts.balance(account, lines.at(-1)?.date ?? from ?? to);
  const currency = standing.value === undefined ? undefined : standing.currency;
  const debits = sum(lines.map(({ debit }) => debit));
  const credits = sum(lines.map(({ credit }) => credit));
  const closing = lines.at(-1)?.balance ?? balance;
  const moved = type === "asset" || type === "expense" ? debits - credits : credits - debits;
  const layout = {
    texts: [...dateHeadings(book.details), "Entry", "Memo"],
    amounts: ["Debit", "Credit", "Balance"],
    values: ["Balance"],
  };
  return tableOf(book, { title: `Statement of ${account}${span(book, { from, to })}`, ...layout }, [
    {
      labels: [...dateCells(from, book.details), null, "Opening balance"],
      amounts: [null, null, closing - moved],
      currency,
    },
    ...lines.map((it) => ({
      labels: [...dateCells(it.date, book.details), it.entry_id, markedMemo(it)],
      amounts: [it.debit || null, it.credit || null, it.balance],
      values: [null, null, it.value ?? null],
      currency,
    })),
    {
      labels: [...dateCells(to, book.details), null, "Closing balance"],
      amounts: [debits, credits, closing],
      currency,
      emphasis: "total",
    },
  ]);
}

const TYPES = { income: "Income", expense: "Expenses", asset: "Assets", liability: "Liabilities", equity: "Equity" };

type Move = MonthlyTotals["rows"][number];

/** The moves that share a key, by the order of the keys. Each group is also its first move. */
function grouped(moves: Move[], keyOf: (move: Move) => string) {
  const groups = new Map<string, Move & { moves: Move[] }>();
  for (const move of moves) {
    const group = groups.get(keyOf(move)) ?? { ...move, moves: [] };
    group.moves.push(move);
    groups.set(keyOf(move), group);
  }
  return [...groups].sort(([one], [other]) => compare(one, other)).map(([, group]) => group);
}

export async function monthly(book: ReportedBook, { from, to, by_segment }: ReportOptions): Promise<ReportTable> {
  const { rows, rollups = [], unpriced, ...days } = await book.reports.monthlyTotals({ from, to, by_segment });
  const months = [...new Set(rows.map(({ month }) => month))];
  const across = (moves: Move[], of = (move: Move): bigint | null | undefined => move.amount) => {
    const amounts = months.map((month) => sum(moves.filter((it) => it.month === month).map(of)));
    return [...amounts, sum(amounts)];
  };
  const worth = (move: Move) => (move.currency ? move.value : move.amount);

  const lines = Object.entries(TYPES).flatMap(([type, label]): Line[] => {
    const ofType = (moves: Move[]) => moves.filter((move) => move.type === type);
    const byAccount = (moves: Move[]) =>
      grouped(ofType(moves), (it) => [it.account, it.segment, it.currency].join("\n"));
    const own = ofType(rows);
    if (own.length === 0) return [];
    const each = grouped(own, (it) => it.currency ?? "").map((it) => ({
      currency: it.currency,
      amounts: across(it.moves),
    }));
    const lacking = unpriced?.filter((code) => own.some((it) => it.currency === code && it.value === null));
    return [
      heading(label),
      ...asTree(byAccount(rows), byAccount(rollups), ({ name, account, segment, currency, moves }) => ({
        labels: [name, account, segment],
        amounts: across(moves),
        values: moves.some(({ value }) => value === null) ? [] : across(moves, worth),
        currency,
      })),
      ...totals(`Total ${label.toLowerCase()}`, across(own, worth), unpriced && each, lacking),
    ];
  });
  const texts = by_segment ? ["Account", "Code", "Segment"] : ["Account", "Code"];
  const amounts = [...months.map((month) => monthName(month, book.details)), "Total"];
  const layout = { title: `Monthly totals${span(book, days)}`, texts, amounts, values: ["Total"] };
  return tableOf(book, layout, lines);
}

export async function forecast(book: ReportedBook, { through }: ReportOptions): Promise<ReportTable> {
  if (!through) throw new ReportError("forecast needs `through`.");
  const { rows } = await book.reports.forecast(through);
  const amounts = ["Change", "Balance"];
  const hasDays = keepsBikramSambat(book.details);
  const texts = ["Month", ...(hasDays ? ["First day", "Last day"] : []), "Account", "Code"];
  return tableOf(
    book,
    {
      title: `Forecast${dated(book, "through", through)}`,
      texts,
      amounts,
      values: amounts,
    },
    rows.map(({ month, name, account, currency, amount, value = null, ...row }) => ({
      labels: [
        monthName(month, book.details),
        ...(hasDays ? [row.first_day ?? null, row.last_day ?? null] : []),
        name,
        account,
      ],
      amounts: [amount, row.year_to_date ?? row.balance],
      ...(currency && { currency, values: [value, row.year_to_date_value ?? row.balance_value ?? null] }),
    })),
  );
}
