-- Slow or outside work. A task is written in the transaction that causes it, and the worker does it after the commit.
create table ledger_private.tasks (
  book_id bigint not null references ledger_private.books,
  id bigint not null default nextval('ledger_private.ids'),
  kind text collate "C" not null,
  key text collate "C" not null,
  -- Where the work goes. Only a few tasks of one lane run at once, so a slow destination holds up only itself.
  lane text not null,
  payload jsonb not null,
  -- False if the receiver cannot tell a repeat: then a lost lease is never retried unasked.
  repeatable boolean not null,
  state text not null default 'pending'
    check (state in ('pending', 'running', 'done', 'failed', 'delivery_unknown', 'cancelled')),
  -- While running, when the lease ends; once finished, when that was.
  run_at timestamptz not null default ledger_private.now(),
  -- Also the lease's token: a worker that comes back late finds that the number has moved on.
  attempts integer not null default 0,
  failures integer not null default 0,
  error text,
  result jsonb,
  primary key (book_id, id),
  unique (book_id, kind, key)
);
create index on ledger_private.tasks (run_at) where state = 'pending';
create index on ledger_private.tasks (run_at) where state = 'running';
create index on ledger_private.tasks (run_at) where state in ('done', 'cancelled');
call ledger_private.show_to_members('ledger_private.tasks');

-- Made in the database, so that it is in no migration and no log.
create function ledger_private.worker_token() returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select s.decrypted_secret from vault.decrypted_secrets s where s.name = 'onceledger:worker');
end;
$$;

-- Only a nudge, sent after the commit: pg_net forgets its queue in a crash, and pg_cron then nudges again.
create function ledger_private.wake_worker() returns void
language plpgsql set search_path = '' as $$
begin
  if current_setting('ledger.worker_woken', true) is distinct from 'yes' then
    perform net.http_post(ledger_private.function_url('worker'), headers => jsonb_build_object(
      'Content-Type', 'application/json', 'X-Worker-Token', ledger_private.worker_token()))
    from ledger_private.settings s where s.functions_url is not null and not s.hold_tasks;
    perform set_config('ledger.worker_woken', 'yes', true);
  end if;
end;
$$;

-- Adds a task, unless its key has had one before.
create function ledger_private.add_task(
  book_id bigint, kind text, key text, lane text, payload jsonb, repeatable boolean default true,
  wait interval default '0'
) returns void
language plpgsql set search_path = '' as $$
begin
  insert into ledger_private.tasks (book_id, kind, key, lane, payload, repeatable, run_at)
  select book_id, kind, key, lane, payload, repeatable, ledger_private.now() + wait
  where repeatable or not exists (
    select from ledger_private.keys k
    where k.book_id = add_task.book_id and k.scope = 'task:' || kind and k.key = add_task.key)
  on conflict do nothing;
  if found and wait = '0' then
    perform ledger_private.wake_worker();
  end if;
end;
$$;
