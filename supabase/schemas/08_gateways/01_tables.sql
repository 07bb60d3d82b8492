create table ledger_private.connections (
  book_id uuid not null references ledger_private.books,
  -- Random and unique on its own: it is all that a webhook's URL carries.
  id uuid not null unique default gen_random_uuid(),
  gateway text not null,
  mode text not null check (mode in ('live', 'test')),
  merchant_id text not null,
  starts_on date not null,
  -- Account codes by purpose: clearing, unapplied, gateway_fees, tax, bank.
  accounts jsonb not null,
  secret_id uuid not null,
  primary key (book_id, id),
  constraint merchant_in_one_book unique (gateway, mode, merchant_id)
);

create table ledger_private.gateway_events (
  book_id uuid not null,
  id bigint not null default nextval('ledger_private.ids'),
  connection_id uuid not null,
  -- Of the body. It only saves storing a redelivery: money is keyed by its facts, never by the event.
  digest bytea not null,
  type text not null,
  body bytea,
  facts jsonb not null,
  state text not null check (state in ('applied', 'ignored', 'failed')),
  error text,
  received_at timestamptz not null default ledger_private.now(),
  primary key (book_id, id),
  unique (book_id, connection_id, digest),
  foreign key (book_id, connection_id) references ledger_private.connections
);

-- What a gateway says happened, once for each of its ids, however many events repeat it.
create table ledger_private.facts (
  book_id uuid not null,
  connection_id uuid not null,
  kind text not null check (kind in ('payment', 'gateway_fee')),
  reference text collate "C" not null,
  id bigint not null,
  amount bigint not null,
  happened_on date not null,
  -- Null when it happened before the connection's starts_on, or moves no money.
  entry_id bigint,
  primary key (book_id, connection_id, kind, reference),
  foreign key (book_id, connection_id) references ledger_private.connections,
  foreign key (book_id, entry_id) references ledger_private.entries
);

call ledger_private.make_append_only('ledger_private.facts');
call ledger_private.show_to_members('ledger_private.connections');
call ledger_private.show_to_members('ledger_private.gateway_events');
call ledger_private.show_to_members('ledger_private.facts');
