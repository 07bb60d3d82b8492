import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import pg from "pg";
import { beforeAll, describe, expect, test } from "vitest";
import { backUp } from "../../apps/cli/backup/back-up.ts";
import { restore } from "../../apps/cli/backup/restore.ts";
import { withEncryption } from "../../apps/cli/database.ts";
import manifest from "../../package.json" with { type: "json" };
import { furnishedBook, type Names } from "../isolation/furnished-book.ts";
import { validCalls } from "../isolation/valid-calls.ts";
import { addMember, balanceOf, fee, freshBook, ledgerFor, setDay } from "../support/books.ts";
import { cliBundle, runCli } from "../support/cli.ts";
import { realPostgres, type TestDatabase, useDatabase } from "../support/database.ts";
import { connectedSchool, eventOf, fact } from "../support/facts.ts";
import { rowsOf, useFiles } from "./files.ts";

const STORED = "test/restore/stored";

describe.skipIf(!realPostgres)("a book's backup", () => {
  const [source, target] = [useDatabase(), useDatabase()];
  const { folder, newPath, saved, forged } = useFiles();
  const inTarget = (id: string) => ledgerFor(target).book(id);
  const lastId = async (db: TestDatabase) =>
    (await db.query("select last_value from ledger_private.ids"))[0].last_value;
  const shareUser = (id: string) => target.superuser("insert into auth.users (id) values ($1)", [id]);

  async function backupOf(book: string, db = source): Promise<string> {
    const out = newPath();
    await backUp(db.url, { book, out });
    return out;
  }

  async function onceledger(db: TestDatabase, ...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await runCli(args, { DATABASE_URL: db.url });
    return `exit ${code}\n${stdout}${stderr}`;
  }

  let names: Names;
  let neighbour: typeof names;
  let file: string;
  const MEMO = 'a\ttab, a\nline, \\N, \u2028, "\'; drop table x; --", नमस्ते 🙂';

  beforeAll(async () => {
    // Two new projects that do the same give their rows the same ids.
    [{ names }, { names: neighbour }] = await Promise.all([furnishedBook(source, "a"), furnishedBook(target, "b")]);
    await source.query("select setval('ledger_private.ids', 5000000)");
    await ledgerFor(source)
      .book(names.book)
      .entries.post(fee("odd", 1n, { memo: MEMO, metadata: { none: null } }));
    await source.query("select ledger_private.mark_growth($1, 5000001)", [names.book]);
    file = await backupOf(names.book);
    if (process.env.STORE_BACKUP) copyFileSync(file, `${STORED}/${manifest.version}.backup`);
  });

  describe("is refused, and leaves nothing,", () => {
    async function expectRefusals(cases: [path: string, message: RegExp][]) {
      const before = [await target.snapshot(), await lastId(target)];
      for (const [path, message] of cases) await expect(restore(target.url, path)).rejects.toThrow(message);
      expect([await target.snapshot(), await lastId(target)]).toEqual(before);
    }

    test("if it is cut, added to, or has a byte changed", async () => {
      const bytes = readFileSync(file);
      const lastLine = bytes.lastIndexOf("\n", -2) + 1;
      const spread = Array.from({ length: 60 }, (_, n) => Math.floor((bytes.length * n) / 60));
      const places = [...spread, 21, 30, lastLine - 1, lastLine, lastLine + 20, bytes.length - 1];
      const flipped = (at: number) => Buffer.from(bytes.map((byte, index) => (index === at ? byte ^ 1 : byte)));
      const damaged = [...places.flatMap((at) => [bytes.subarray(0, at), flipped(at)]), Buffer.concat([bytes, bytes])];
      await expectRefusals(damaged.map((content) => [saved(content), /cut short or altered|is not one that/]));
    });

    test("if it is no backup, or is of a later release", () =>
      expectRefusals([
        [saved("Date,Amount\n"), /is not one that `onceledger backup` wrote/],
        [folder, /a folder or a pipe/],
        [newPath(), /there is no such file/],
        [forged(file, (text) => text.replace(/"release":"[^"]+"/, '"release":"0.100.0"')), /of release 0.100.0/],
      ]));

    test("with the cause, if it was saved again in another form", () => {
      const text = readFileSync(file, "utf8");
      return expectRefusals([
        [saved(text.replaceAll("\n", "\r\n")), /with CRLF line ends/],
        [saved(`\ufeff${text}`), /with a byte order mark/],
        [saved(Buffer.from(`\ufeff${text}`, "utf16le")), /as UTF-16/],
      ]);
    });

    test("if it was made up, and is unsound or reaches outside its book", () => {
      const plus = (...lines: unknown[]) =>
        forged(file, (text) => `${text}${lines.map((line) => `${JSON.stringify(line)}\n`).join("")}`);
      const unit = ["GEMS", "Gems", "0"];
      return expectRefusals([
        [forged(file, (text) => text.replace('"700","2026-03-05"', '"701","2026-03-05"')), /lines net to 1/],
        [forged(file, (text) => text.replace('"manual","march"', '"manual","marsh"')), /seal.*do not match it/],
        [
          forged(file, (text) => text.replace(/(\{"table":"fee_structures".*\n)(\[.*\n)+/, "$1")),
          /fee_structures that/,
        ],
        [forged(file, (text) => text.replace(/"last_id":"\d+"/, '"last_id":"999999999999999999"')), /use up/],
        [forged(file, (text) => text.replace('"Asia/Kolkata"', '"Asia/Nowhere"')), /time zone "Asia.Nowhere"/],
        [plus({ table: "settings", columns: ["hold_tasks"] }, ["true"]), /"settings.hold_tasks", which is no part/],
        [
          plus({ table: "units", columns: ["code", "name", "exponent", "book_id"] }, [...unit, neighbour.book]),
          /"units.book_id", which is no part/,
        ],
        [plus({ table: "messaging", columns: ["secret_id"] }, [null]), /"messaging.secret_id", which is no part/],
        [plus({ table: "units", columns: ["code) select 1; --"] }, ["x"]), /which is no part/],
        [plus({ table: "units", columns: ["code", "name"] }, unit), /too few or too many/],
      ]);
    });
  });

  describe("in a project whose own book has the same row ids", () => {
    let neighbours: object;
    beforeAll(async () => {
      neighbours = await rowsOf(target, neighbour.book);
      for (const { id } of await source.query("select id from auth.users")) await shareUser(id);
      await restore(target.url, file);
    });

    test("has every row as it was", async () => {
      const rows = await rowsOf(source, names.book);
      expect(Object.keys(rows).filter((table) => rows[table].length === 0)).toEqual([]);
      expect(await rowsOf(target, names.book)).toEqual(rows);
      expect(neighbour.invoice).toBe(names.invoice);
    });

    test("answers every read as the original does", async () => {
      // These tell of secrets, or say where the book stands in its move.
      const differ = /^(get_book|get_lacks|get_messaging|list_connections|\w+_credentials)$/;
      const reads = (await validCalls(source, names)).filter(
        ({ name, writes, args }) => !writes && "book_id" in args && !("with_books" in args) && !differ.test(name),
      );
      expect(reads.length).toBeGreaterThan(60);
      // Each project signs its own links.
      const answer = async (db: TestDatabase, name: string, args: object) =>
        JSON.stringify(await db.rpc("operator", name, args)).replace(/(\.\d{10})\.[0-9a-f]{32}/g, "$1");
      for (const { name, args } of reads) {
        expect.soft(await answer(target, name, args), name).toBe(await answer(source, name, args));
      }
    });

    test("holds no secret, and names those that it lacks", async () => {
      const secrets = await source.superuser("select id::text from vault.secrets");
      const text = readFileSync(file, "utf8");
      for (const secret of ["full-book-secret", "whsec_", ...secrets.map(({ id }) => id)]) {
        expect(text).not.toContain(secret);
      }
      const { secrets: lacking } = await inTarget(names.book).move.lacks();
      expect(new Set(lacking.map(({ kind }) => kind))).toEqual(new Set(["connection", "endpoint", "messaging"]));
    });

    test("is not restored twice", async () => {
      const before = await rowsOf(target, names.book);
      await expect(restore(target.url, file)).rejects.toThrow(/already in this project.*loses.*erase_book/);
      expect(await rowsOf(target, names.book)).toEqual(before);
    });

    test("replays what it has done, and goes on from its ids, numbers and watermarks", async () => {
      const [original, book] = [ledgerFor(source).book(names.book), inTarget(names.book)];
      const again = await book.entries.post(fee("odd", 1n, { memo: MEMO, metadata: { none: null } }));
      expect(again).toMatchObject({ status: "replayed", entry: { id: "5000001", memo: MEMO } });
      const cash = { key: "cash", payer: "P1", amount: 100n, account: "cash" };
      expect((await book.billing.payments.record(cash)).status).toBe("replayed");
      const event = eventOf([fact("payment", "pay_1", 1000, { order: "order_1" })]);
      await target.rpc("operator", "receive_gateway_event", { connection_id: names.connection, event });
      expect(await rowsOf(target, neighbour.book)).toEqual(neighbours);

      const goOn = async (db: TestDatabase, copy: typeof book) => {
        await setDay(db, "2026-06-10");
        const { entry } = await copy.entries.post(fee("after"));
        expect(Number(entry.id)).toBeGreaterThan(5_000_001);
        await copy.billing.payments.record({ ...cash, key: "after" });
        await db.runJob("onceledger_sweep");
        const receipts = await copy.receipts.list().toArray();
        const entries = await copy.entries.list({ source: "schedule" }).toArray();
        return [
          receipts.map(({ number }) => number),
          entries.map(({ key }) => key),
          await copy.accounts.balances().toArray(),
        ];
      };
      expect(await goOn(target, book)).toEqual(await goOn(source, original));
      expect((await book.verify()).problems).toEqual([]);
    });

    test("lists both of a user's wallets and employments that share an id", async () => {
      const user = await target.createUser();
      await target.query("update ledger_private.wallets set user_id = $1 where code = 'spare'", [user]);
      await target.query("update ledger_private.employees set user_id = $1 where code = 'E1'", [user]);
      const { wallets, employments } = ledgerFor(target, user);
      for (const list of [wallets, employments]) {
        const [first, second] = await list.mine({ limit: 1 }).toArray();
        expect([second?.id, [first.book_id, second?.book_id].sort()]).toEqual([
          first.id,
          [names.book, neighbour.book].sort(),
        ]);
      }
    });
  });

  test("moves by the command line, to a project that lacks some users and has its key and its merchant", async () => {
    const twin = (db: TestDatabase) => connectedSchool(db, { merchant_id: "shared" }, { key: "main" });
    const [{ book, connection_id }, other] = [await twin(source), await twin(target)];
    const [owner, auditor] = [await addMember(source, book, "owner"), await addMember(source, book, "auditor")];
    await shareUser(auditor.user);
    await book.accounts.create({ code: "wallets", type: "liability" });
    await book.wallets.create({ code: "W1", account: "wallets", user_id: owner.user });
    await book.payroll.employees.create({ code: "E1", name: "Employee", user_id: owner.user });
    await owner.book.entries.post(fee("march", 700n, { date: "2026-03-05" }));
    await book.periods.close("2026-03-31");
    await source.query("select ledger_private.sweep_seals($1)", [book.id]);

    const out = newPath();
    expect(await onceledger(source, "backup", "--book", book.id, "--out", out, "--freeze")).toMatch(
      /^exit 0\nFroze.*Entries: 1.*is frozen/s,
    );
    expect(statSync(out).mode & 0o777).toBe(0o600);
    await expect(book.entries.post(fee("late"))).rejects.toMatchObject({ code: "book_frozen" });

    const said = await onceledger(target, "restore", out);
    expect(said).toMatch(/^exit 0\nRestored.*verifies.*was frozen.*same key.*is now disconnected.*onceledger release/s);
    for (const lack of [connection_id, owner.user, "set_member", "E1", "W1"]) expect(said).toContain(lack);
    expect(said).not.toContain(auditor.user);

    const moved = inTarget(book.id);
    expect(await moved.members.list().toArray()).toMatchObject([{ user_id: auditor.user }]);
    expect(await moved.entries.list().toArray()).toMatchObject([{ recorded_by: owner.user }]);
    expect(await moved.wallets.list().toArray()).toMatchObject([{ user_id: null }]);
    expect(await moved.gateways.list().toArray()).toMatchObject([{ connected: false }]);
    expect(await other.book.gateways.list().toArray()).toMatchObject([{ connected: true }]);
    await moved.entries.post(fee("late", 5n, { date: "2026-04-01" }));

    // And back, over its frozen old copy.
    const back = await backupOf(book.id, target);
    await book.erase.book("Test book");
    await restore(source.url, back);
    expect(await balanceOf(book, "bank")).toBe(705n);
  });

  test("says so when the frozen original is released, and not its copy", async () => {
    const book = await freshBook(source);
    await book.move.freeze();
    await restore(target.url, await backupOf(book.id));
    expect(await onceledger(target, "release", "--book", book.id)).toMatch(/is released.\nIt lacks/);
    expect(await onceledger(source, "release", "--book", book.id)).toMatch(/frozen original.*onceledger freeze/);
  });

  test("names the role that it needs", async () => {
    const { id } = await freshBook(source);
    const url = `${source.url}&options=-c%20role%3Dservice_role`;
    await expect(backUp(url, { book: id, out: newPath() })).rejects.toThrow(/denied.*the role that installed/);
  });

  test.each(readdirSync(STORED))("that is stored as %s still restores, and replays", async (name) => {
    const { book_id, entries } = await restore(target.url, `${STORED}/${name}`);
    const book = inTarget(book_id);
    expect(await book.entries.list({ include_voided: true }).toArray()).toHaveLength(entries);
    expect(await book.entries.post(fee("march", 700n, { date: "2026-03-05" }))).toMatchObject({ status: "replayed" });
    expect(await balanceOf(book, "bank", "2026-03-05")).toBe(700n);
    expect((await book.entries.post(fee("today"))).status).toBe("posted");
  });

  test("is of one moment, and holds up no writer", async () => {
    const book = await freshBook(source);
    await book.entries.post(fee("before", 1n));
    // It stops the backup after the entries and before their lines.
    const lock = await source.begin();
    await lock.query("lock table ledger_private.invitations");
    const backup = backupOf(book.id);
    await source.waitUntilBlocked();
    await book.entries.post(fee("during", 2n));
    await lock.rollback();

    expect(await restore(target.url, await backup)).toMatchObject({ entries: 1, frozen: false });
    expect(await balanceOf(inTarget(book.id), "bank")).toBe(1n);
  });

  test("never moves the ids back, and outlasts the role's timeout", async () => {
    const path = await backupOf((await freshBook(source)).id);
    await target.query("select setval('ledger_private.ids', 900000000)");
    const lock = await target.begin();
    await lock.query("lock table ledger_private.keys");
    const restoring = restore(`${target.url}&options=-c%20statement_timeout%3D300`, path);
    await target.waitUntilBlocked();
    await inTarget(neighbour.book).entries.post(fee("meanwhile"));
    await lock.query("select pg_sleep(0.4)");
    await lock.rollback();
    await restoring;
    expect(Number(await lastId(target))).toBeGreaterThanOrEqual(900_000_000);
  });

  test("leaves nothing if its connection is lost midway, and waits for an erasure to finish", async () => {
    const { id } = await freshBook(source);
    const path = await backupOf(id);
    const lock = await target.begin();
    await lock.query("lock table ledger_private.keys");
    const refused = expect(restore(target.url, path)).rejects.toThrow(/terminating connection/);
    await target.waitUntilBlocked();
    await target.query(
      "select pg_terminate_backend(pid) from pg_stat_activity where $1 = any (pg_blocking_pids(pid))",
      [lock.pid],
    );
    await refused;
    await lock.rollback();
    expect(Object.values(await rowsOf(target, id)).flat()).toEqual([]);

    await source.query("select ledger_private.put_out_of_reach(ledger_private.find_book($1))", [id]);
    await expect(backupOf(id)).rejects.toThrow(/no such book/);
    await expect(restore(source.url, path)).rejects.toThrow(/still being erased/);
  });

  test("of a book that does not verify is restored only when asked", async () => {
    const book = await freshBook(source);
    await book.entries.post(fee("one", 700n));
    const path = forged(await backupOf(book.id), (text) => text.replace('"700"', '"701"'));
    await expect(restore(target.url, path)).rejects.toThrow(/--despite-problems/);
    expect((await restore(target.url, path, { despiteProblems: true })).problems).toMatchObject([{ kind: "entry" }]);
  });

  test("that fails or is interrupted leaves no file, and replaces none", async () => {
    const before = [readdirSync(folder), readFileSync(file)];
    await expect(backUp(source.url, { book: names.book, out: file })).rejects.toThrow(/exists already/);
    await expect(backUp(source.url, { book: names.book, out: `${newPath()}/x` })).rejects.toThrow(/no such folder/);
    await expect(backupOf("123")).rejects.toThrow(/123/);
    await expect(backUp(source.url.replace(/\w+\?/, "template1?"), { book: "1", out: newPath() })).rejects.toThrow(
      /has no ledger/,
    );

    const lock = await source.begin();
    await lock.query("lock table ledger_private.wallets");
    const args = [await cliBundle(), "backup", "--book", names.book, "--out", newPath()];
    const child = spawn(process.execPath, args, { env: { DATABASE_URL: source.url } });
    await expect.poll(() => readdirSync(folder).join(), { timeout: 60_000 }).toContain(".partial");
    await source.waitUntilBlocked();
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
    expect([readdirSync(folder), readFileSync(file)]).toEqual(before);
  });
});

test("a database on another machine is reached over TLS, unless its URL says otherwise", () => {
  const isEncrypted = (rest: string) => Boolean(new pg.Client(withEncryption(`postgresql://postgres@${rest}`)).ssl);
  const urls = ["db.example/postgres", "db.example/postgres?sslmode=disable", "127.0.0.1/postgres", "/a?host=/tmp"];
  expect(urls.map(isEncrypted)).toEqual([true, false, false, false]);
});
