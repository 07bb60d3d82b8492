-- The checks on these two tables, and their links to entries and accounts, are triggers, in 03_balanced.sql.
-- The indexes that grow at their end are packed to 95%, not 90%, which saves 16 bytes an entry.
create table ledger_private.entries (
  book_id bigint not null,
  id bigint not null,
  recorded_at timestamptz not null default ledger_private.now(),
  date date not null,
  line_count smallint not null,
  -- Keys are namespaced by source, so that a caller cannot take a schedule's or a gateway's.
  source text collate "C" not null,
  key text collate "C" not null,
  memo text,
  metadata jsonb,
  -- The day of the event, when a shift or a closed period put the entry on another.
  true_date date,
  -- No foreign key: history outlives the user.
  recorded_by uuid,
  source_id bigint,
  reverses bigint,
  replaces bigint,
  primary key (book_id, id) with (fillfactor = 95),
  constraint entries_once unique (book_id, source, key)
);
create index on ledger_private.entries (book_id, date, id) with (fillfactor = 95);
create index on ledger_private.entries (book_id, reverses) where reverses is not null;
create index on ledger_private.entries (book_id, source_id) where source_id is not null;

create table ledger_private.lines (
  book_id bigint not null,
  entry_id bigint not null,
  -- Debits are positive, credits negative.
  amount bigint not null,
  date date not null,
  number smallint not null,
  account text collate "C" not null,
  segment text collate "C",
  payer_id bigint,
  primary key (book_id, entry_id, number) with (fillfactor = 95)
);
create index on ledger_private.lines (book_id, account, date, entry_id) include (amount);

call ledger_private.make_append_only('ledger_private.entries');
call ledger_private.make_append_only('ledger_private.lines');
call ledger_private.show_to_members('ledger_private.entries');
call ledger_private.show_to_members('ledger_private.lines');
