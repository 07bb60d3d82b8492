import type { Mutation } from "../mutation.ts";

const edit = (file: string, find: string, replace = "") => ({ file: `supabase/schemas/${file}`, find, replace });
const by = (name: string): Mutation["caughtBy"] => ["test/operations/freeze.test.ts", name];
const frozen = by("a frozen book refuses every write, answers every read, and no job changes a row until its release");
const claimRace = by("a freeze waits for a claim and then for its message's outcome, and nothing more is claimed");
const unfrozenCopy = by("the copy of a book that was not frozen sends no message that its original may have sent");
const moves = "90_maintenance/11_moves.sql";

export default [
  {
    bug: "a frozen book takes a gateway's webhook",
    edits: [edit("20_books/07_locks.sql", "if book.frozen_at is not null then", "if false then")],
    caughtBy: frozen,
  },
  {
    bug: "a read catches a frozen book up",
    edits: [edit("60_schedules/12_run.sql", "if book.frozen_at is not null then", "if false then")],
    caughtBy: frozen,
  },
  {
    bug: "a frozen book's schedules are reported as late",
    edits: [edit("60_schedules/96_health.sql", "ledger_private.frozen_books()", "'{}'::bigint[]")],
    caughtBy: frozen,
  },
  {
    bug: "a turn that was planned before a freeze posts after it",
    edits: [edit("90_maintenance/05_sweep.sql", " where ledger_private.try_lock_background(id)")],
    caughtBy: by("a turn that the sweep had taken before the freeze does nothing"),
  },
  {
    bug: "a freeze returns while a writer is under way",
    edits: [edit(moves, "operator_exclusive_write", "operator_write")],
    caughtBy: by("a freeze waits for a writer, and the writer behind it is refused"),
  },
  {
    bug: "a freeze does not wait for a message in flight",
    edits: [edit(moves, "perform ledger_private.await_messages_in_flight(book.id);")],
    caughtBy: claimRace,
  },
  {
    bug: "a message that was in flight at the freeze is sent again by the copy",
    edits: [edit(moves, "case when t.repeatable then", "case when true then")],
    caughtBy: by("a message whose worker never reports is in doubt, and no copy sends it again"),
  },
  {
    bug: "the SDK says that a frozen book refused a write which it had posted",
    edits: [{ file: "shared/sdk/rpc.ts", find: ' || error.code === "PT423"', replace: "" }],
    caughtBy: by("a write whose answer was lost before the freeze is not reported as refused"),
  },
  {
    bug: "a restored book sends before its release",
    edits: [edit("30_tasks/01_tasks.sql", " or book.restored_at is not null")],
    caughtBy: by("a restored book posts, and keeps what it has to send until its release"),
  },
  {
    bug: "a copy sends the messages that its running original had queued",
    edits: [edit(moves, "perform ledger_private.doubt_copied_messages(book);")],
    caughtBy: unfrozenCopy,
  },
  {
    bug: "a copy's schedules repeat the messages of its running original",
    edits: [edit("35_messaging/02_delivery.sql", "due_on <= book.original_ran_through", "false")],
    caughtBy: unfrozenCopy,
  },
  {
    bug: "a restored book asks its gateway about an order before its release",
    edits: [edit("70_gateways/28_checkout.sql", "payer.book_id <> all (ledger_private.moving_books())", "true")],
    caughtBy: ["test/restore/move.test.ts", "sends each message, webhook and refund once, and loses no payment"],
  },
  {
    bug: "a copy that waits for its release is frozen",
    edits: [edit(moves, "if book.restored_at is not null then", "if false then")],
    caughtBy: by("a copy that waits for its release cannot be frozen, since undoing that would release it"),
  },
  {
    bug: "a wallet's former holder is named as lacking again",
    edits: [edit("45_wallets/01_wallets.sql", "if changes ? 'user_id' then", "if false then")],
    caughtBy: by("a book lacks a user until they are given their place again, or are removed"),
  },
] satisfies Mutation[];
