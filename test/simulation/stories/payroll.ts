import type { Story } from "../story.ts";

interface Run {
  id: string;
  state: string;
  gross: string;
  deductions: string;
}

export const payRun: Story = async (scene) => {
  const { book, random } = scene;
  const date = scene.recentDay();
  const isRegular = book.lastRegularRun < date;
  if (isRegular) book.lastRegularRun = date;
  const employees = random.shuffle(book.employees).slice(random.between(0, 1));
  const paychecks = employees.map((employee) => ({
    employee,
    date,
    gross: scene.amount(),
    tax: random.between(1, 999),
  }));
  const total = (figure: "gross" | "tax") => paychecks.reduce((sum, paycheck) => sum + paycheck[figure], 0);
  const count = (sign: number) => {
    book.paychecks.push(...paychecks.map((paid) => ({ ...paid, gross: sign * paid.gross, tax: sign * paid.tax })));
    book.move(sign * total("gross"), "wages", "net_pay_payable");
    book.move(sign * total("tax"), "net_pay_payable", "tax_payable");
  };

  const run = {
    ...(isRegular ? {} : { kind: "off_cycle", key: scene.key }),
    period_start: date,
    period_end: date,
    pay_date: date,
    net_account: "net_pay_payable",
    paychecks: paychecks.map(({ employee, gross, tax }) => ({
      employee,
      lines: [
        { component: "basic", amount: String(gross) },
        { component: "tax", amount: String(tax) },
      ],
    })),
  };
  const look = async () => {
    const runs = await scene.list<Run>("list_pay_runs", { from: date, to: date });
    const found = runs.find(({ gross, deductions }) => +gross === total("gross") && +deductions === total("tax"));
    return found && { run: found };
  };
  const posted = await scene.writeOn(date, "post_pay_run", { run }, { look });
  if (!posted) return;
  count(1);

  if (random.chance(0.3)) {
    const run_id = posted.run.id;
    const isVoid = async () =>
      (await scene.ask<{ run: Run }>("get_pay_run", { run_id })).run.state === "voided" || undefined;
    if (await scene.write("void_pay_run", { run_id, reason: "Mistake" }, { look: isVoid })) count(-1);
  }
};
