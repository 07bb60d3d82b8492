import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startStack } from "../../supabase/local/stack.ts";
import { fee, ledgerOver, newBook } from "../support/books.ts";
import { connect } from "../support/stack.ts";
import { addReceiver, tasksOf } from "./school.ts";

test("the stack of npm start wakes the worker by itself", { timeout: 120_000 }, async () => {
  const dataDir = await mkdtemp(join(tmpdir(), "onceledger-wake-"));
  onTestFinished(() => rm(dataDir, { recursive: true }));
  const stack = await startStack({ dataDir, port: 0, offline: true });
  onTestFinished(() => stack.stop());
  const ledger = ledgerOver(connect(stack.url, stack.secretKey));
  const book = ledger.book((await ledger.books.create(newBook())).book.id);
  const app = await addReceiver(book, ["entry.posted"]);

  await book.entries.post(fee("april"));

  await vi.waitFor(async () => expect(await tasksOf(book)).toMatchObject([{ state: "done" }]), {
    timeout: 20_000,
    interval: 250,
  });
  expect(app.received).toHaveLength(1);
});
