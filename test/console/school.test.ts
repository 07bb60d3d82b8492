import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { billMissing } from "../../apps/console/screens/fees/terms-billing.ts";
import { ledgerOver, stackBook } from "../support/books.ts";
import { hasBrowser, useBrowser } from "../support/browser.ts";
import { useStack } from "../support/stack.ts";
import { fill, follow, look, press, see } from "./steps.ts";

const stack = useStack();
const { newPage } = useBrowser();

const numbers = Array.from({ length: 35 }, (_, index) => index + 1);
const yesIf = (is: boolean) => (is ? "yes" : "");
const FAMILIES = ["Code,Name", ...numbers.slice(0, 30).map((n) => `F${n},Family ${n}`)];
// The first ten take the bus, and the last five are siblings of the first five.
const CHILDREN = [
  "Student\tPayer\tBus\tSibling",
  ...numbers.map((n) =>
    [`Child ${n}`, n > 30 ? `Family ${n - 30}` : `F${n}`, yesIf(n <= 10), yesIf(n > 30)].join("\t"),
  ),
];
// 35 × 10,000 + 10 × 3,000 − 5 × 1,000.
const WHOLE_CLASS = "35 invoices, for ₹3,75,000.00";

const csv = (lines: string[]) => ({ name: "list.csv", mimeType: "text/csv", buffer: Buffer.from(lines.join("\r\n")) });

async function save(page: Page, action: string, outcome: string): Promise<void> {
  await press(page, action);
  await see(page, outcome);
}

async function voidTerm(page: Page, reason: string): Promise<void> {
  await follow(page, "Void the term");
  await fill(page, { Reason: reason });
  await save(page, "Void the invoices", `This voids ${WHOLE_CLASS}`);
  await save(page, "Void the invoices", `voided: ${reason}`);
}

describe.skipIf(!hasBrowser)("a school's term", () => {
  test("a new bursar bills a class, mends its date, takes a payment and reads the dues", async () => {
    const ledger = ledgerOver(stack.operator);
    await ledger.configure({ users_create_books: true });
    const page = await newPage();
    await page.goto(`${stack.url}/console/`);
    await follow(page, "Sign up");
    await page.getByRole("heading", { name: "Sign up" }).waitFor();
    await fill(page, { Email: "bursar@example.com", Password: "a long password" });
    await press(page, "Sign up");
    await fill(page, { Name: "Hill School", "It is for": "school", "Time zone": "Asia/Kolkata" });
    await save(page, "Create the book", "Add the families who pay fees");

    await follow(page, "Add the families who pay fees");
    await page.locator("main a[href*='kind=payers']").first().click();
    await page.getByLabel("File", { exact: true }).setInputFiles(csv(FAMILIES));
    await save(page, "Import", "See what was imported");

    await follow(page, "Fees");
    await follow(page, "Terms");
    await follow(page, "Bill a term");
    await follow(page, "add a fee structure");
    await fill(page, { Class: "Class V", "Amount 1": "10,000" });
    await press(page, "Add a fee");
    await fill(page, { "Description 2": "Bus", "Amount 2": "3000", "Fee 2 is optional": true });
    await press(page, "Add a concession");
    await fill(page, { "Concession 1": "Sibling", "Amount or % off 1": "10%", "Taken off 1": "tuition" });
    await save(page, "Add the fee structure", "Class V saved.");

    await follow(page, "Bill this class");
    await fill(page, { Term: "Summer 2025", "Issued on": "2025-01-04", "Due on": "2025-01-10" });
    await fill(page, { "From a pasted list": "Child 1, Family 99" });
    await save(page, "Add the list", "No payer has the code or name “Family 99”");
    await fill(page, { "From a pasted list": CHILDREN.join("\n") });
    await save(page, "Add the list", "35 added.");
    await look(page, "school-class");
    await save(page, "Bill the term", WHOLE_CLASS);
    await look(page, "school-preview");
    await save(page, "Bill the term", "35 invoices issued");

    await follow(page, "Open the term");
    await voidTerm(page, "A slip");
    await follow(page, "Restore");
    await fill(page, { Reason: "Voided by mistake" });
    await save(page, "Restore the invoices", "35 invoices restored.");
    await voidTerm(page, "The date was wrong");
    await look(page, "school-void");
    await follow(page, "Bill again");
    await fill(page, { "Issued on": "2025-04-01", "Due on": "2025-04-10" });
    await save(page, "Bill the term", WHOLE_CLASS);
    await press(page, "Bill the term");

    await follow(page, "Add children");
    await fill(page, { "Issued on": "2025-05-01", "Due on": "2025-05-10" });
    await fill(page, { "From a pasted list": CHILDREN.join("\n") });
    await save(page, "Add the list", "35 added.");
    await save(page, "Bill the term", "There is nobody to bill. 35 children have an invoice for this term already");
    await fill(page, { "From the payers": "Family 30" });
    await press(page, "Family 30 (F30)");
    await fill(page, { "Child 36": "Late joiner", "Bus for Late joiner": true });
    await save(page, "Bill the term", "1 invoice, for ₹13,000.00");
    await save(page, "Bill the term", "1 invoice issued, for ₹13,000.00. 35 children have an invoice");

    await follow(page, "Class V");
    await follow(page, "Late joiner");
    await page.getByRole("dialog").getByText("₹13,000.00").first().waitFor();
    // The term behind the invoice has a void and a restore of its own, which must stay shut.
    for (const [step, outcome] of Object.entries({ Void: "Invoice voided.", Restore: "Invoice restored." })) {
      await page.getByRole("dialog").getByRole("link", { name: step, exact: true }).click();
      await page.getByRole("button", { name: `${step} the invoice`, exact: true }).waitFor();
      expect(await page.locator("dialog h2").allTextContents()).not.toContain(`${step} Summer 2025`);
      await fill(page, { Reason: "A slip" });
      await save(page, `${step} the invoice`, outcome);
    }
    await press(page, "Close");

    await follow(page, "Record a payment");
    await fill(page, { Payer: "Family 17" });
    await page.getByRole("button", { name: "Family 17" }).click();
    await fill(page, { Amount: "4000", "Paid on": "2025-04-05" });
    await save(page, "Record the payment", "Payment of ₹4,000.00 recorded.");
    await follow(page, "Dues");
    await see(page, "₹3,84,000.00");
    await look(page, "school-dues");

    const [school] = await ledger.books.list().toArray();
    const { billing } = ledger.book(school.id);
    expect(await billing.duesByAge("2025-03-31")).toMatchObject({ due: 0n });
    expect(await billing.duesByAge("2025-04-05")).toMatchObject({ due: 371_000_00n, not_yet_due: 371_000_00n });
    expect(await billing.payers.balance("F1")).toMatchObject({ due: 22_000_00n });

    await follow(page, "Terms");
    await follow(page, "Bill a term");
    await fill(page, { Term: "Monsoon 2025", "Issued on": "2025-08-01", "Due on": "2025-08-10" });
    await fill(page, { "From an earlier term": "Summer 2025 · Class V" });
    await save(page, "Add that class", "36 added.");
    await page.getByLabel("From a file").setInputFiles(csv(["Child,Payer,Class", "Child 37,F7,V", "Child 38,F8,VI"]));
    await see(page, "1 added. Left out as of other classes: 1.");
    await save(page, "Bill the term", "37 invoices, for ₹3,98,000.00");
  }, 120_000);

  test("a child who left stays void when the term is billed again, and a namesake is not passed over", async () => {
    const book = await stackBook(stack, { template: "school" });
    const { payers, structures, invoices, terms } = book.billing;
    for (const code of ["A", "B"]) await payers.create({ code, name: code });
    await structures.set({ code: "V", heads: [{ code: "tuition", account: "tuition", amount: 100n }] });
    const children = ["Stays", "Left"].map((subject) => ({ subject, payer: "A", structure: "V" }));
    const term = { term: "T1", date: "2025-04-01", due_on: "2025-04-10" };
    const first = await billMissing(book, term, children, false);
    await invoices.void(first.invoices[1].id, "Left the school");
    await terms.void({ key: "late", term: "T1", reason: "Wrong date" });

    const mended = { ...term, due_on: "2025-04-20" };
    expect(await billMissing(book, mended, children, false)).toMatchObject({ total: 0n, leftVoid: 2 });
    expect(await billMissing(book, { ...mended, rebill: "late" }, children, false)).toMatchObject({
      invoices: [{ subject: "Stays", due_on: "2025-04-20" }],
      alreadyBilled: 0,
      leftVoid: 1,
    });
    await expect(billMissing(book, mended, [{ ...children[0], payer: "B" }], false)).rejects.toThrow(
      "Stays: a child of this name was billed",
    );
  });
});
