alter table ledger_private.books add column frozen_at timestamptz, add column restored_at timestamptz,
  add column last_copied_task bigint, add column original_ran_through date;
create index books_moving on ledger_private.books (id) where frozen_at is not null or restored_at is not null;

create table ledger_private.missing_users (
  book_id bigint not null references ledger_private.books,
  user_id uuid not null,
  kind text not null check (kind in ('member', 'employee', 'holder')),
  name text collate "C" not null,
  primary key (book_id, kind, name, user_id)
);
alter table ledger_private.missing_users enable row level security;

create table ledger_private.backed_up_books (
  id bigint primary key,
  restores integer not null default 0,
  ran_until timestamptz,
  access bigint[],
  erased_people jsonb
);
alter table ledger_private.backed_up_books enable row level security;
