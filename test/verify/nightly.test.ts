import { expect, test } from "vitest";
import type { Book } from "../../shared/index.ts";
import { fee, freshBook, setDay } from "../support/books.ts";
import { useDatabase } from "../support/database.ts";
import { tamper } from "./tamper.ts";

const db = useDatabase();

async function night(book: Book, day: number) {
  await setDay(db, `2026-04-${day}`);
  await db.runJob("onceledger_nightly");
  return (await db.query("select problems from ledger_private.verifications where book_id = $1", [book.id]))[0]
    .problems;
}

const post = async (book: Book, key: string) => (await book.entries.post(fee(key))).entry.id;
const shift = (id: string, by: number) =>
  tamper(db, `update lines set amount = amount + ${by} where number = 1 and entry_id = ${id}`);

test("a night checks new rows and a stretch of old ones, and comes round to the rest", async () => {
  await setDay(db, "2026-04-10");
  const book = await freshBook(db);
  const oldest = await post(book, "a");
  await post(book, "b");
  expect(await night(book, 10)).toEqual([]);

  // As in a book too large for one night, whose round has passed its oldest entry.
  await db.query("update ledger_private.verifications set old_after = $2 where book_id = $1", [book.id, oldest]);
  await shift(oldest, 1);
  expect(await night(book, 11)).toEqual([]);
  expect(await night(book, 11)).toEqual([]);
  expect(await night(book, 12)).toMatchObject([{ kind: "entry", subject: oldest }]);
});

test("a new row's problem is reported every night until it is mended", async () => {
  await setDay(db, "2026-04-13");
  const book = await freshBook(db);
  const id = await post(book, "a");
  await shift(id, 1);
  for (const day of [13, 14]) expect(await night(book, day)).toMatchObject([{ subject: id }]);
  await shift(id, -1);
  expect(await night(book, 15)).toEqual([]);
});

test.each(["57014", "22P02"])(
  "a check that fails with %s quotes nothing, and other books get their turn",
  async (code) => {
    const [failing, other] = [await freshBook(db), await freshBook(db)];
    await db.query(`create or replace function ledger_private.check_numbers(book ledger_private.books)
    returns setof ledger_private.finding language plpgsql stable as $$ begin
      if book.id = '${failing.id}' then raise 'A paycheck of 4242' using errcode = '${code}'; end if; end $$`);
    expect(await night(failing, 16)).toEqual([
      { kind: "error", subject: null, message: `The check itself failed with SQLSTATE ${code}. See the Postgres log.` },
    ]);
    expect(
      await db.query(
        "select problems from ledger_private.verifications where book_id = $1 and checked_at is not null",
        [other.id],
      ),
    ).toEqual([{ problems: [] }]);
  },
);
