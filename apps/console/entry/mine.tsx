// What someone sees of a book without being a member: their pay, and the wallets that they hold.

import { type Book, type Employment, formatMoney, type Ledger, type OwnWallet } from "../../../shared/index.ts";
import { Card, Facts } from "../ui/layout.tsx";
import { Loaded, useLoad } from "../ui/load.tsx";
import { PagedTable, Table } from "../ui/table.tsx";
import { formatDay } from "../ui/text.tsx";

export async function loadOwn(ledger: Ledger) {
  const [employments, wallets] = await Promise.all([
    ledger.employments.mine().toArray(),
    ledger.wallets.mine().toArray(),
  ]);
  return { employments, wallets };
}
export type Own = Awaited<ReturnType<typeof loadOwn>>;

export function Mine({ ledger, url, own }: { ledger: Ledger; url: string; own: Own }) {
  return (
    <>
      {own.employments.map((employment) => (
        <Pay
          key={`${employment.book_id}/${employment.id}`}
          book={ledger.book(employment.book_id)}
          url={url}
          employment={employment}
        />
      ))}
      {own.wallets.map((wallet) => (
        <Wallet key={`${wallet.book_id}/${wallet.id}`} book={ledger.book(wallet.book_id)} wallet={wallet} />
      ))}
    </>
  );
}

/** Writes amounts and days in the manner of the book that they are from. */
function mannerOf(source: Employment | OwnWallet) {
  const denomination = { ...source, locale: source.locale ?? undefined };
  return {
    money: (amount: bigint) => <span class="money">{formatMoney(amount, denomination)}</span>,
    day: (day: string) => formatDay(day, denomination),
  };
}

async function loadPay(book: Book, employee: string) {
  const payslips = await book.payroll.payslips({ employee }).toArray();
  payslips.sort((a, b) => b.pay_date.localeCompare(a.pay_date));
  // This year's, which may have only opening figures, and that of every other year with a payslip.
  const years = await book.payroll.yearStatements({ employee }).toArray();
  for (const { pay_date } of payslips) {
    if (years.some(({ year_start, year_end }) => year_start <= pay_date && pay_date <= year_end)) continue;
    years.push(...(await book.payroll.yearStatements({ employee, year_of: pay_date }).toArray()));
  }
  return { payslips, years };
}

function Pay({ book, url, employment }: { book: Book; url: string; employment: Employment }) {
  const { book_name, name, employee } = employment;
  const { money, day } = mannerOf(employment);
  const pdf = (path: string, text: string) => (
    <a href={url + path} target="_blank" rel="noreferrer">
      {text}
    </a>
  );
  return (
    <Card title={`${name} at ${book_name}`}>
      <Loaded from={useLoad(() => loadPay(book, employee))}>
        {({ payslips, years }) => (
          <>
            <h3>Payslips</h3>
            <Table
              label={`Payslips of ${name} at ${book_name}`}
              rows={payslips}
              empty="You have no payslip yet."
              columns={[
                { heading: "Paid on", cell: ({ path, pay_date }) => pdf(path, day(pay_date)) },
                {
                  heading: "For",
                  cell: (slip) => slip.run_name ?? `${day(slip.period_start)} to ${day(slip.period_end)}`,
                },
                { heading: "Gross", numeric: true, cell: ({ gross }) => money(gross) },
                { heading: "Net pay", numeric: true, cell: ({ net }) => money(net) },
              ]}
            />
            <h3>Year statements</h3>
            <Table
              label={`Year statements of ${name} at ${book_name}`}
              rows={years}
              empty="A statement comes with your first pay."
              columns={[
                { heading: "Year", cell: (year) => pdf(year.path, `${day(year.year_start)} to ${day(year.year_end)}`) },
                { heading: "Gross", numeric: true, cell: ({ gross }) => money(gross) },
                { heading: "Net pay", numeric: true, cell: ({ net }) => money(net) },
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Wallet({ book, wallet }: { book: Book; wallet: OwnWallet }) {
  const { money, day } = mannerOf(wallet);
  const title = `Wallet ${wallet.wallet} at ${wallet.book_name}`;
  return (
    <Card title={title}>
      <Facts
        of={{ Available: money(wallet.available), "On hold": money(wallet.held), Balance: money(wallet.balance) }}
      />
      <PagedTable
        label={title}
        list={(paging) => book.wallets.statement(wallet.wallet, paging)}
        empty="Nothing has moved yet."
        columns={[
          { heading: "Date", cell: ({ date }) => day(date) },
          {
            heading: "What",
            cell: ({ memo, reverses, amount }) =>
              reverses ? "An earlier entry was undone" : (memo ?? (amount > 0n ? "Added" : "Taken out")),
          },
          { heading: "Amount", numeric: true, cell: ({ amount }) => money(amount) },
          { heading: "Balance", numeric: true, cell: ({ balance }) => money(balance) },
        ]}
      />
    </Card>
  );
}
