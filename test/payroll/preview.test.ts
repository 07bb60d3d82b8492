import { expect, test } from "vitest";
import { stackBook } from "../support/books.ts";
import { addPayroll, asJson, paycheck, payRun } from "../support/payroll.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack();

test("POST /preview/pay-run shows a run or its faults to the payroll role only, and writes nothing", async () => {
  const book = await addPayroll(await stackBook(stack));
  const user = await stack.signUp();
  async function preview(run = payRun()) {
    const reply = await fetch(`${stack.url}/functions/v1/preview/pay-run`, {
      method: "POST",
      headers: { apikey: stack.publishableKey, authorization: `Bearer ${user.token}` },
      body: JSON.stringify({ book_id: book.id, run: asJson(run) }),
    });
    return { status: reply.status, body: await reply.json() };
  }

  await book.members.set(user.id, "payroll");
  expect((await preview()).body).toMatchObject({
    dry_run: true,
    entry: { date: "2026-04-28" },
    paychecks: [{ net: "900", to_date: { gross: "1000" } }, { net: "1800" }],
  });
  const refused = await preview(payRun("2026-04", { paychecks: [paycheck("nobody", { basic: 1n })] }));
  expect(refused.status).toBe(422);
  expect(JSON.stringify(refused.body)).toContain("unknown_employee");
  await book.members.set(user.id, "accountant");
  expect((await preview()).status).toBe(403);
  expect(await book.payroll.runs.list().toArray()).toEqual([]);
});
