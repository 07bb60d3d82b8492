create table ledger_private.schedules (
  book_id bigint not null references ledger_private.books,
  id bigint not null,
  key text not null,
  name text,
  -- The watermark: the last day generated through, in unshifted dates. No run looks at or before it again.
  last_run_on date not null,
  paused_from date,
  ends_on date,
  next_on date,
  next_post_on date,
  -- When the sweep should next come: the book's midnight on next_post_on or, after a failure, the next try.
  due_at timestamptz,
  failures integer not null default 0,
  error text,
  primary key (book_id, id)
);
create index on ledger_private.schedules (due_at) where due_at is not null;

-- A version holds only what it changes, so a rise agreed for June survives a change of day made in March.
create table ledger_private.schedule_versions (
  book_id bigint not null,
  schedule_id bigint not null,
  effective_on date not null,
  id bigint not null,
  rrule text,
  rule ledger_private.rule,
  shift text check (shift in ('none', 'previous', 'next')),
  posts jsonb, -- {entry} or {invoice}
  recorded_by uuid default ledger_private.caller(),
  recorded_at timestamptz not null default ledger_private.now(),
  primary key (book_id, schedule_id, effective_on, id),
  foreign key (book_id, schedule_id) references ledger_private.schedules
);

-- What became of each occurrence. The primary key settles every race over one.
create table ledger_private.occurrences (
  book_id bigint not null,
  schedule_id bigint not null,
  occurs_on date not null,
  -- Dropped: it fell in a pause, or before a schedule that was created without backfill.
  outcome text not null check (outcome in ('posted', 'skipped', 'dropped')),
  primary key (book_id, schedule_id, occurs_on),
  foreign key (book_id, schedule_id) references ledger_private.schedules
);

call ledger_private.make_append_only('ledger_private.schedule_versions');
call ledger_private.make_append_only('ledger_private.occurrences');
call ledger_private.show_to_members('ledger_private.schedules');
call ledger_private.show_to_members('ledger_private.schedule_versions');
call ledger_private.show_to_members('ledger_private.occurrences');
