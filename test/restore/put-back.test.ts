import { describe, expect, test } from "vitest";
import { backUp } from "../../apps/cli/backup/back-up.ts";
import { restore } from "../../apps/cli/backup/restore.ts";
import type { Book } from "../../shared/index.ts";
import { refusal } from "../base/refusal.ts";
import { billingBook, payment } from "../support/billing.ts";
import { addMember, ledgerFor, setDay } from "../support/books.ts";
import { runCli } from "../support/cli.ts";
import { realPostgres, useDatabase } from "../support/database.ts";
import { addPayroll } from "../support/payroll.ts";
import { rowsOf, useFiles } from "./files.ts";

describe.skipIf(!realPostgres)("a book that is put back", () => {
  const [db, elsewhere] = [useDatabase(), useDatabase()];
  const { newPath } = useFiles();

  async function school(): Promise<Book> {
    await setDay(db, "2026-04-30");
    return addPayroll(await billingBook(db));
  }

  async function backupOf(book: Book, from = db): Promise<string> {
    const out = newPath();
    await backUp(from.url, { book: book.id, out });
    return out;
  }

  /** Gives what the command says. */
  async function putBack(book: Book, file: string): Promise<string> {
    await book.erase.book("Test book");
    const { code, stdout, stderr } = await runCli(["restore", file], { DATABASE_URL: db.url });
    expect([code, stderr]).toEqual([0, ""]);
    return stdout;
  }

  test("opens no earlier link, and leaves other books' links alone", async () => {
    const [book, other] = [await school(), await school()];
    const linkOf = async ({ billing }: Book) => (await billing.payerLink("P1")).token;
    const open = (tokens: string[]) =>
      Promise.all(tokens.map((token) => refusal(db.rpc("operator", "payer_page", { token }))));
    const file = await backupOf(book);
    const [others, revoked] = [await linkOf(other), [] as string[]];

    for (const _ of [1, 2]) {
      revoked.push(await linkOf(book));
      await book.billing.payers.revokeLinks("P1");
      expect(await putBack(book, file)).toMatch(/links .* are revoked/);
      expect(await open(revoked)).toEqual(revoked.map(() => "PT403 link_expired token"));
      expect(await open([others, await linkOf(book)])).toEqual(["accepted", "accepted"]);
    }
  });

  test("erases again whoever was erased since, even after a backup that never had them", async () => {
    const book = await school();
    const before = await backupOf(book);
    await book.billing.payers.create({ code: "F9", name: "Secret Family", email: "secret@example.com" });
    await book.billing.payments.record(payment("cash", 100n, { payer: "F9" }));
    const invoice = { payer: "F9", due_days: 5, lines: [{ account: "tuition", amount: 30n }] };
    await book.schedules.create({ key: "fees", start: "2026-04-30", rrule: "FREQ=MONTHLY", invoice });
    await book.payroll.employees.create({ code: "E9", name: "Secret Employee" });
    const file = await backupOf(book);
    await book.erase.payer("F9");
    await book.erase.employee("E9");
    const erased = await backupOf(book);

    expect(await putBack(book, before)).not.toContain("erased again");
    await setDay(db, "2026-05-30");
    const said = await putBack(book, file);
    expect(said.match(/\w+ \w+(?= was erased since)/g)).toEqual(["employee E9", "payer F9"]);
    expect(JSON.stringify(await rowsOf(db, book.id))).not.toMatch(/secret[ @]/i);
    await setDay(db, "2026-08-01");
    await book.catchUp();
    expect((await book.billing.payers.balance("F9")).credit).toBe(40n);
    expect((await book.verify()).problems).toEqual([]);
    expect(await putBack(book, erased)).not.toContain("erased again");
  });

  test("lets in nobody whose access has ended or changed since, and takes no earlier invitation", async () => {
    const book = await school();
    const member = (role) => addMember(db, book, role);
    const [kept, removed, demoted] = [await member("owner"), await member("auditor"), await member("payroll")];
    await book.accounts.create({ code: "wallets", type: "liability" });
    for (const code of ["W1", "W2"]) await book.wallets.create({ code, account: "wallets", user_id: removed.user });
    await book.payroll.employees.update("E1", { user_id: removed.user });
    await book.invitations.create({ key: "colleague", role: "auditor" });
    const file = await backupOf(book);
    await setDay(db, "2026-05-01");
    await book.members.remove(removed.user);
    await book.members.set(demoted.user, "auditor");
    await book.wallets.update("W1", { user_id: null });
    await book.payroll.employees.update("E1", { user_id: kept.user });

    for (const _ of [1, 2]) {
      expect(await putBack(book, file)).toMatch(/ran in this project.*now revoked: 1\..*since the backup: 4\./s);
      expect(await book.members.list().toArray()).toMatchObject([{ user_id: kept.user }]);
      const { users } = await book.move.lacks();
      expect(users.map(({ name }) => name)).toEqual(["auditor", "payroll", "E1", "W1"]);
      expect(await book.wallets.list().toArray()).toMatchObject([{ user_id: null }, { user_id: removed.user }]);
      expect(await db.query("select from ledger_private.employees where user_id = $1", [removed.user])).toEqual([]);
      const invitations = await book.invitations.list().toArray();
      expect(invitations.filter(({ state }) => state === "open")).toEqual([]);
    }
  });

  test("knows that it ran since a frozen backup", async () => {
    const book = await school();
    await book.move.freeze();
    const file = await backupOf(book);
    await setDay(db, "2026-05-01");
    // Neither the frozen book nor a copy that was never released has run.
    for (const _ of [1, 2]) expect(await putBack(book, file)).toContain("has all that it held");
    await book.move.release();
    expect(await putBack(book, file)).toContain("ran in this project");
    expect(
      await db.query("select from ledger_private.books where original_ran_through = 'infinity' and id = $1", [book.id]),
    ).toHaveLength(1);
  });

  test("keeps what it gained in another project", async () => {
    const book = await school();
    await book.erase.payer("P1");
    await book.move.freeze();
    await setDay(elsewhere, "2026-05-01");
    await restore(elsewhere.url, await backupOf(book));
    const moved = ledgerFor(elsewhere).book(book.id);
    await moved.billing.payers.update("P1", { name: "Back again" });
    await moved.invitations.create({ key: "colleague", role: "auditor" });
    const { user } = await addMember(elsewhere, moved, "owner");
    await db.superuser("insert into auth.users (id) values ($1)", [user]);
    await moved.move.release();
    await moved.move.freeze();

    await setDay(db, "2026-05-02");
    await putBack(book, await backupOf(moved, elsewhere));
    expect(await book.members.list().toArray()).toMatchObject([{ user_id: user }]);
    expect(await book.invitations.list().toArray()).toMatchObject([{ state: "open" }]);
    expect((await book.billing.payers.list().toArray())[0].name).toBe("Back again");
  });
});
