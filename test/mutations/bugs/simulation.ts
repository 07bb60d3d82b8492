import type { Mutation } from "../mutation.ts";

const caughtBy: Mutation["caughtBy"] = [
  "test/simulation/simulation.test.ts",
  "races, lost answers and crashes neither lose nor double anything, seed 1",
];

const caughtByFailover: Mutation["caughtBy"] = [
  "test/simulation/simulation.test.ts",
  "a failover to a synchronous standby that lags neither loses nor doubles anything",
];

export default [
  {
    bug: "a late correction moves the dues of a closed day",
    edits: [
      {
        file: "supabase/schemas/55_billing/29_aged_dues.sql",
        find: "d.invoice_id = i.id and d.date <= day",
        replace: "d.invoice_id = i.id and d.true_date <= day",
      },
    ],
    caughtBy,
  },
  {
    bug: "the sweep swallows an error, and a later try hides it",
    edits: [
      {
        file: "supabase/schemas/55_billing/16_sweep.sql",
        find: "perform ledger_private.restate(b, payer, null) from",
        replace: "perform 1 / (random() < 0.7)::integer; perform ledger_private.restate(b, payer, null) from",
      },
    ],
    caughtBy,
  },
  {
    bug: "a message sent again after its worker died",
    edits: [
      {
        file: "supabase/schemas/35_messaging/02_delivery.sql",
        find: "repeatable => false",
        replace: "repeatable => true",
      },
    ],
    caughtBy,
  },
  {
    bug: "two amendments that race both stand",
    edits: [
      {
        file: "supabase/schemas/40_journal/15_void.sql",
        find: "reversal.status = 'replayed' and replacement.status = 'posted'",
        replace: "false",
      },
    ],
    caughtBy,
  },
  {
    bug: "commits acknowledged before they are on disk",
    edits: [
      {
        file: "test/support/postgres/cluster.ts",
        find: "durable ? {} :",
        replace: 'durable ? { synchronous_commit: "off", wal_writer_delay: "10s" } :',
      },
    ],
    caughtBy,
  },
  {
    bug: "a payment meets the newest invoice first, while every balance stays right",
    edits: [
      {
        file: "supabase/schemas/55_billing/06_allocate.sql",
        find: "coalesce(named[turn], turn - cardinality(named))",
        replace: "coalesce(named[turn], cardinality(invoices) + 1 - turn + cardinality(named))",
      },
    ],
    caughtBy,
  },
  {
    bug: "a reminder that is days late is still queued, while every balance stays right",
    edits: [
      {
        file: "supabase/schemas/55_billing/36_reminders.sql",
        find: "greatest(today - 2, invoice.date + 1) and (latest.days > 0 or today <= u.due_on)",
        replace: "invoice.date + 1",
      },
      {
        file: "supabase/schemas/55_billing/36_reminders.sql",
        find: "generate_series(0, 2) late",
        replace: "generate_series(0, 20) late",
      },
    ],
    caughtBy,
  },
  {
    bug: "a failover to a standby that commits do not wait for",
    edits: [{ file: "test/simulation/site.ts", find: "{ synchronous: true }", replace: "{ synchronous: false }" }],
    caughtBy: caughtByFailover,
  },
  {
    bug: "a replay vouches for a commit that the standby lacks",
    edits: [
      {
        file: "supabase/schemas/10_base/08_publish.sql",
        find: "current_setting('synchronous_standby_names') <> ''",
        replace: "false",
      },
    ],
    caughtBy: [
      "test/journal/synchronous-standby.test.ts",
      "a replay is not acknowledged until a synchronous standby has the first write",
    ],
  },
  {
    bug: "a call that waited for an upgrade goes on, with the snapshot from before it",
    edits: [
      {
        file: "scripts/sql/upgrade.template.sql",
        find: "perform pg_cancel_backend(waiting);",
        replace: "null;",
      },
    ],
    caughtBy: [
      "test/package/upgrade.test.ts",
      "calls that an upgrade holds up are cancelled, and neither lost nor doubled",
    ],
  },
] satisfies Mutation[];
