import { type NewPayComponent, type NewPayRun, transferEntry } from "../../../shared/index.ts";
import { about, dayOfMonth, MONTHS_AGO, rupees, type Story } from "./story.ts";

const COMPONENTS: NewPayComponent[] = [
  { code: "basic", name: "Basic pay", kind: "earning", expense_account: "wages" },
  { code: "housing", name: "Housing allowance", kind: "earning", expense_account: "wages" },
  { code: "tax", name: "Income tax", kind: "deduction", liability_account: "tax_payable" },
  { code: "fund", name: "Provident fund", kind: "deduction", liability_account: "contributions_payable" },
  {
    code: "employer_fund",
    name: "Employer's provident fund",
    kind: "employer",
    expense_account: "employer_contributions",
    liability_account: "contributions_payable",
  },
];

const STAFF = [
  { code: "E1", name: "Office manager", segment: "office", basic: 62_000 },
  { code: "E2", name: "Workshop lead", segment: "workshop", basic: 48_000 },
  { code: "E3", name: "बढ़ई", segment: "workshop", basic: 36_000 },
  { code: "E4", name: "Finisher", segment: "workshop", basic: 34_000 },
  { code: "E5", name: "Accounts clerk", segment: "office", basic: 29_000 },
];

function payRun(today: string, month: number): NewPayRun {
  const end = dayOfMonth(today, month - 1, 0);
  const paychecks = STAFF.map(({ code, basic }) => {
    const percents = { basic: 100, housing: 40, tax: 9, fund: 12, employer_fund: 12 };
    const lines = Object.entries(percents).map(([component, percent]) => ({
      component,
      amount: rupees((basic * percent) / 100),
    }));
    return { employee: code, lines };
  });
  const period = { period_start: dayOfMonth(today, month, 1), period_end: end, pay_date: end };
  return { ...period, net_account: "net_pay_payable", paychecks };
}

export async function employer({ book, today }: Story): Promise<void> {
  const { payroll } = book;
  for (const component of COMPONENTS) await payroll.components.create(component);
  for (const { code, name, segment } of STAFF) await payroll.employees.create({ code, name, segment });

  const transfers = MONTHS_AGO.flatMap((month) => {
    const on = (day: number) => dayOfMonth(today, month, day);
    return [
      { date: on(1), memo: "Workshop rent", from: "bank", to: "rent", amount: rupees(55_000) },
      { date: on(8), memo: "Trade orders", from: "sales", to: "bank", amount: about(340_000, month) },
      { date: on(15), memo: "Power", from: "bank", to: "utilities", amount: about(21_000, month) },
      { date: on(21), memo: "Showroom sales", from: "sales", to: "bank", amount: about(150_000, month) },
    ];
  });
  for (const month of MONTHS_AGO.slice(0, -1)) {
    const { run } = await payroll.runs.post(payRun(today, month));
    transfers.push({ date: run.pay_date, memo: "Salaries paid", from: "bank", to: "net_pay_payable", amount: run.net });
  }
  const past = transfers.filter(({ date }) => date <= today);
  await book.entries.postBatch(past.map((transfer) => transferEntry({ ...transfer, key: `bank:${transfer.date}` })));
  await payroll.drafts.save(today.slice(0, 7), payRun(today, 0));
}
