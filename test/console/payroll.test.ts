import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import type { Book } from "../../shared/index.ts";
import { balancesOf, stackBook } from "../support/books.ts";
import { hasBrowser, useBrowser } from "../support/browser.ts";
import { addPayroll, paycheck, payRun } from "../support/payroll.ts";
import { useStack } from "../support/stack.ts";
import { fill, follow, look, press, see } from "./steps.ts";

const stack = useStack();
const { newPage } = useBrowser();

const emptyBook = () => stackBook(stack, { template: "employer", tax_year_start: "04-01" });

async function open(book: Book, path: string, role = "payroll"): Promise<Page> {
  const { id, client } = await stack.signUp();
  await book.members.set(id, role);
  const { session } = (await client.auth.getSession()).data;
  const page = await newPage();
  await page.goto(`${stack.url}/console/config.json`);
  await page.evaluate((text) => localStorage.setItem("sb-127-auth-token", text), JSON.stringify(session));
  await page.goto(`${stack.url}/console/#/${book.id}/${path}`);
  return page;
}

const choose = (page: Page, csv: string) =>
  page.getByLabel("spreadsheet").setInputFiles({ name: "pay.csv", mimeType: "text/csv", buffer: Buffer.from(csv) });

async function save(page: Page, action: string, outcome: string) {
  await press(page, action);
  await see(page, outcome);
}

async function confirm(page: Page, action: string, outcome: string) {
  await save(page, action, "Nothing is saved yet");
  await save(page, action, outcome);
}

const MAY = { "Period from": "2025-05-01", "Period to": "2025-05-31", "Pay date": "2025-05-31" };
const SHEET = "Salaries\n\nEmployee,Basic pay,TDS,CTC\nE1,50000,5000,9\nE2,40000.50,0,9\n";

describe.skipIf(!hasBrowser)("payroll in the console", { timeout: 240_000 }, () => {
  test("an empty book is set up, and a sheet is posted once, paid in two parts and sent to the bank", async () => {
    const book = await emptyBook();
    const page = await open(book, "payroll");
    await follow(page, "what pay is made of");
    for (const [Name, Kind] of Object.entries({ "Basic pay": "earning", "Income tax": "deduction" })) {
      await follow(page, "Add a component");
      await fill(page, Kind === "earning" ? { Name } : { Name, Kind });
      await page.locator("dialog option:checked", { hasText: /wages|withheld/ }).waitFor({ state: "attached" });
      await save(page, "Add the component", `${Name} saved`);
    }
    await follow(page, "Employees");
    for (const [Code, Name] of Object.entries({ E1: "<b>Clerk</b>", E2: "Driver" })) {
      await follow(page, "Add an employee");
      await fill(page, { Name, Code, "Bank account number": `007${Code[1]}`, "Bank code": "BANK1" });
      await save(page, "Add the employee", `${Name} saved`);
    }
    await follow(page, "<b>Clerk</b>");
    await fill(page, { "As of": "2025-06-01" });
    await page.locator("a[href*=as_of][href*=opening]").click();
    await fill(page, { "Paid through": "2025-04-30", "Basic pay": "48,000" });
    await save(page, "Save the opening figures", "are saved");
    await follow(page, "Opening figures");
    await save(page, "Save the opening figures", "Nothing was changed");
    await look(page, "payroll-employee");

    const readSheet = async (csv: string) => {
      await fill(page, MAY);
      await choose(page, csv);
      await fill(page, { "Read TDS as": "Income tax", "Read CTC as": "Leave it out" });
      await see(page, "2 paychecks read");
    };
    await follow(page, "Pay runs");
    await follow(page, "New pay run");
    const dates = () =>
      Promise.all(["Period to", "Pay date"].map((label) => page.getByLabel(label, { exact: true }).inputValue()));
    await fill(page, { "Period from": "2025-02-01" });
    expect(await dates()).toEqual(["2025-02-28", "2025-02-28"]);
    await fill(page, { "Pay date": "2025-04-05", "Period from": "2025-01-01" });
    expect(await dates()).toEqual(["2025-02-28", "2025-04-05"]);
    await readSheet(SHEET.replace("5000,", "50150,").replace("E2", "E9"));
    await save(page, "Post the run", "Row 4: <b>Clerk</b> has a net of -₹150.00.");
    await see(page, "Row 5: E9 is no employee.");
    await page.reload();
    await readSheet(SHEET);
    await save(page, "Post the run", "Nothing is saved yet");
    await look(page, "payroll-new-run");
    expect(await balancesOf(book)).toEqual({});

    // The run is posted, and the page reloads before the answer comes.
    const posted = new Promise((resolve) => {
      page.route("**/post_pay_run", async (route) => resolve(await route.fetch()), { times: 1 });
    });
    await press(page, "Post the run");
    await posted;
    await page.reload();
    await save(page, "Send it again", "This had already been posted.");
    expect((await book.payroll.yearToDate("E1", "2025-06-01")).gross).toBe(9_800_000n);

    await follow(page, "Pay");
    await fill(page, { "Who is paid": "some", "Pay Driver": true });
    await confirm(page, "Record the payment", "The payment of ₹40,000.50 is recorded");
    await follow(page, "Its bank file");
    await fill(page, { Format: "csv", "A row of headings": false });
    const download = page.waitForEvent("download");
    await press(page, "Download the file");
    expect((await readFile(await (await download).path(), "utf8")).trim()).toBe("E2,Driver,0072,BANK1,40000.50");
    await look(page, "payroll-run");
    await follow(page, "Pay");
    await confirm(page, "Record the payment", "The payment of ₹45,000.00 is recorded");
    expect(await balancesOf(book)).toEqual({ wages: 9_000_050n, tax_payable: 500_000n, bank: -8_500_050n });

    await follow(page, "Pay runs");
    await follow(page, "New pay run");
    await readSheet(SHEET);
    await save(page, "Post the run", "Pay run, 1 May 2025 – 31 May 2025 is already posted");
    const [may] = await book.payroll.runs.list().toArray();
    await book.payroll.runs.void(may.id, "Wrong");
    await save(page, "Post the run", "was posted and then voided");
    await press(page, "Replace it with these figures");
    await confirm(page, "Replace the run", "Stands in for");
    expect(await book.payroll.runs.list().toArray()).toMatchObject([
      { replaces: may.id, paid: may.net },
      { id: may.id },
    ]);
  });

  test("the next run is drafted from the last, which is replaced, corrected and paid by hand", async () => {
    const book = await addPayroll(await emptyBook(), 3);
    const { runs, drafts, net, employees } = book.payroll;
    const paychecks = ["E1", "E2", "E3"].map((code) => paycheck(code, { basic: 100_000n }));
    const { run: may } = await runs.post(
      payRun("2025-05", { period_end: "2025-05-31", pay_date: "2025-05-31", paychecks }),
    );
    const page = await open(book, "payroll/employees?search=yee+3", "owner");
    await follow(page, "Employee 3");
    await follow(page, "Record leaving");
    await fill(page, { "Last day": "2025-05-31" });
    await save(page, "Save the last day", "is saved");
    await follow(page, "Erase");
    await save(page, "Erase for good", "personal details are erased");
    expect((await employees.list().toArray())[2]).toMatchObject({ name: "Erased", left_on: "2025-05-31" });

    await follow(page, "Pay runs");
    await follow(page, "New pay run");
    await press(page, "Start from the last run");
    await fill(page, { "tax for Employee 2": "100", "Keep it as a draft, to post later": true });
    await save(page, "Save the draft", "Draft saved");
    await look(page, "payroll-runs");
    await follow(page, "Pay run, 1 Jun 2025 – 30 Jun 2025");
    await fill(page, { "tax for Employee 2": "150" });
    await confirm(page, "Post the run", "Pay run posted");
    const [june] = await runs.list().toArray();
    expect(june).toMatchObject({ pay_date: "2025-06-30", paycheck_count: 2, net: 185_000n });
    expect(await drafts.list().toArray()).toEqual([]);

    const visit = (run) => page.goto(page.url().replace(/\?.*/, `?run=${run.id}`));
    await visit(may);
    await page.locator(`a[href*="run=${may.id}&replace"]`).click();
    await fill(page, { "basic for Employee 1": "1,100" });
    await confirm(page, "Replace the run", "Pay run posted. The figures to date on the payslips of 1 later run");
    await see(page, "Stands in for");
    await follow(page, "Pay run, 1 May 2025 – 31 May 2025");
    await see(page, "Replaced by");
    await visit(june);
    await see(page, "Figures to date outdated");

    await net.pay({ key: "may", run_id: (await runs.get(may.id)).replaced_by, account: "bank", date: "2025-05-31" });
    const lines = [
      { account: "net_pay_payable", debit: 185_000n },
      { account: "bank", credit: 185_000n },
    ];
    const { entry } = await book.entries.post({ key: "by hand", date: "2025-06-30", lines });
    await follow(page, "Paid by hand");
    await fill(page, { Entry: entry.id });
    await save(page, "Record it", "The payment of ₹1,850.00 is recorded");
    await follow(page, "Undo");
    await fill(page, { Reason: "That was May's" });
    await save(page, "Void it", "It is voided");
    await see(page, "may have paid this run");
    await follow(page, "Confirm unpaid");
    await save(page, "Confirm it", "The run can be paid");
    expect(await net.get(june.id)).toMatchObject({ unpaid: 185_000n, doubt: null });

    await follow(page, "Correct");
    await fill(page, { "Add or find an employee": "yee 2" });
    await press(page, "Employee 2 (E2)");
    await fill(page, { "Pay date": "2025-07-01", "basic for Employee 2": "-50" });
    await confirm(page, "Post the run", "Corrects");
    expect((await runs.list().toArray())[0]).toMatchObject({ corrects: june.id, net: -5000n });
    await follow(page, "Void");
    await fill(page, { Reason: "Not owed" });
    await save(page, "Void the run", "Pay run voided");

    await follow(page, "Pay runs");
    await follow(page, "Bonus or late pay");
    await press(page, "Type amounts for everyone");
    await fill(page, { Name: "Festival", "bonus for Employee 1": "10", "Keep it as a draft, to post later": true });
    await save(page, "Save the draft", "Drafts");
    await page.getByRole("link", { name: "Festival" }).click();
    await follow(page, "Discard");
    await save(page, "Discard the draft", "Draft discarded");
    expect(await drafts.list().toArray()).toEqual([]);

    await follow(page, "Register");
    await fill(page, { "Paid from": "2025-04-01" });
    await page.getByRole("row", { name: /Employee 1.*₹2,100.00/ }).waitFor();
    await look(page, "payroll-register");
    await fill(page, { "Pay group": "nights" });
    await page.keyboard.press("Enter");
    await see(page, "Nobody was paid on these days.");
    expect(await page.getByRole("link", { name: "Print or download" }).getAttribute("href")).toContain(
      "pay_group=nights",
    );
    await follow(page, "Year statements");
    await fill(page, { "Any day of the tax year": "2025-04-01" });
    await page.getByRole("row", { name: /Employee 2.*₹1,850.00/ }).waitFor();
    expect((await book.verify()).problems).toEqual([]);
  });
});
