-- What the operator has decided for the whole project: one row.
create table ledger_private.settings (
  only_row boolean primary key default true check (only_row),
  users_create_books boolean not null default false,
  -- Where the worker is woken, and where a payer's link leads.
  functions_url text,
  function_prefix text not null default '',
  payer_page_url text,
  -- Stops the worker, and with it everything that reaches the outside world.
  hold_tasks boolean not null default false,
  installed_at timestamptz not null default transaction_timestamp(),
  link_secret bytea not null default extensions.gen_random_bytes(32)
);
alter table ledger_private.settings enable row level security;
-- When tasks were last tended, in seconds since 1970, and on which storage. Sequences, so that noting it takes no lock.
create sequence ledger_private.last_run_at minvalue 0;
create sequence ledger_private.last_run_on minvalue -9223372036854775808;

create table ledger_private.books (
  -- Random, so that it cannot be guessed or match a book of another project. A UUID would add 120 bytes to each entry.
  id bigint primary key
    default 100000000000000000 + ('x' || encode(extensions.gen_random_bytes(8), 'hex'))::bit(59)::bigint,
  -- A book's key is unique per first owner; the nil UUID stands for none.
  key_owner uuid not null,
  key text not null,
  name text not null,
  address text,
  currency text not null,
  -- Stored, so that a revision of ISO 4217 cannot change what recorded amounts mean.
  exponent smallint not null,
  locale text,
  time_zone text not null,
  fiscal_year_start text not null,
  tax_year_start text not null,
  weekend_days text[] not null,
  holidays date[] not null default '{}',
  closed_through date,
  sealed_through date not null default '-infinity',
  -- Set by its first gateway connection.
  mode text check (mode in ('live', 'test')),
  -- The events that some endpoint wants, kept here because every writer has this row already.
  subscribed text[] not null default '{}',
  created_at timestamptz not null default ledger_private.now(),
  -- Null in a Gregorian book.
  calendar text check (calendar = 'bikram-sambat'),
  -- Where each month with a closed day began at the close, and where the next did. Null in a Gregorian book.
  closed_month_starts date[],
  -- Nothing reaches such a book, whose rows are being deleted in stretches.
  erasing boolean not null default false,
  -- While this is set, no row of the book changes.
  frozen_at timestamptz,
  -- Set from a restore until the release, during which the book sends nothing.
  restored_at timestamptz,
  -- In the copy of a book that was not frozen: the last task that came with it, and the last day on which the original
  -- may still have been sending, which is infinity until the release.
  last_copied_task bigint,
  original_ran_through date,
  -- False only in a snapshot from before an upgrade, which lacks the rows that the upgrade moved.
  is_current boolean not null default true,
  unique (key_owner, key)
);
-- Callers name a book by text. This finds it without parsing that into an id.
create index on ledger_private.books ((id::text) collate "C");
create index on ledger_private.books (id) where closed_through > sealed_through;
create index books_erasing on ledger_private.books (id) where erasing;
create index books_moving on ledger_private.books (id) where frozen_at is not null or restored_at is not null;

create table ledger_private.members (
  book_id bigint not null references ledger_private.books,
  user_id uuid not null references auth.users on delete cascade,
  role text not null check (role in ('owner', 'accountant', 'payroll', 'auditor')),
  -- Names this membership in the links that it makes. A user who is added again gets a new one.
  id bigint not null default nextval('ledger_private.ids'),
  -- False if an owner added them by their id. Otherwise anyone with a book could turn a user's id into their address.
  shows_email boolean not null default true,
  primary key (book_id, user_id)
);
create index on ledger_private.members (user_id);

-- The books that have a backup. A row outlasts its book, so that the backup cannot bring back what was withdrawn. It
-- names nobody, and its last three columns are null until the book is erased.
create table ledger_private.backed_up_books (
  id bigint primary key,
  -- How often it has been put back.
  restores integer not null default 0,
  -- When it last ran here, and a hash of each user's access at that time.
  ran_until timestamptz,
  access bigint[],
  -- The id of each payer and employee who had been erased, with the generation of their links.
  erased_people jsonb
);
alter table ledger_private.backed_up_books enable row level security;

-- The users whom a restored book named, and this project did not have.
create table ledger_private.missing_users (
  book_id bigint not null references ledger_private.books,
  user_id uuid not null,
  kind text not null check (kind in ('member', 'employee', 'holder')),
  -- The member's role, or the code of the employee or the wallet.
  name text collate "C" not null,
  primary key (book_id, kind, name, user_id)
);
alter table ledger_private.missing_users enable row level security;

create table ledger_private.accounts (
  book_id bigint not null references ledger_private.books,
  code text collate "C" not null,
  type text not null check (type in ('asset', 'liability', 'equity', 'income', 'expense')),
  name text not null,
  -- Set when a module explains this account item by item, so that manual lines would break it.
  managed_as text check (managed_as in ('receivable', 'payer_credit', 'clearing', 'unapplied', 'wallets')),
  archived boolean not null default false,
  -- Null for the book's.
  currency text,
  parent text collate "C",
  metadata jsonb,
  -- The least that its balance may be, on its normal side.
  floor bigint,
  primary key (book_id, code)
);
create index on ledger_private.accounts (book_id, currency) where currency is not null;

-- Each currency that a book uses besides its own, and each unit that it has declared, such as credits.
create table ledger_private.units (
  book_id bigint not null references ledger_private.books,
  code text not null,
  name text not null,
  exponent smallint not null,
  primary key (book_id, code)
);

-- The segments that have been given a name. Any other code is a segment too, with the book's letterhead and numbers.
create table ledger_private.segments (
  book_id bigint not null references ledger_private.books,
  code text collate "C" not null,
  name text not null,
  address text,
  -- What its invoice and receipt numbers begin with. If null, it shares the book's numbers.
  series text,
  primary key (book_id, code)
);
create unique index on ledger_private.segments (book_id, upper(series));

-- What each key was first used for. Entries keep theirs on their own row, which halves their size.
create table ledger_private.keys (
  book_id bigint not null references ledger_private.books,
  scope text collate "C" not null,
  key text collate "C" not null,
  id bigint not null default nextval('ledger_private.ids'),
  content jsonb not null,
  primary key (book_id, scope, key)
);
alter table ledger_private.keys enable row level security;
