import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { fullBook } from "../support/full-book.ts";

const db = useDatabase();

test("a full book verifies", async () => {
  const { book } = await fullBook(db);
  expect(await book.verify()).toEqual({ ok: true, problems: [] });
  await db.runJob("onceledger_nightly");
  expect(await db.query("select problems from ledger_private.verifications")).toEqual([{ problems: [] }]);
});
