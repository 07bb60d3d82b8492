-- A schema that only reports what the local stack did to it, so that the stack is tested apart from the ledger.
create extension if not exists btree_gist with schema extensions;
create schema ledger;
grant usage on schema ledger to anon, authenticated, service_role;

create table ledger.ticks (transaction_id text not null default pg_current_xact_id(), role text default current_user);
alter table ledger.ticks enable row level security;

create function ledger.echo(doc jsonb default '"unset"', label text default 'unset', dry_run boolean default false)
returns jsonb language sql
as $$ select jsonb_build_object('doc', doc, 'type', jsonb_typeof(doc), 'label', label, 'dry_run', dry_run) $$;

create function ledger.caller() returns jsonb language sql
as $$ select jsonb_build_object('role', current_user, 'claimed', auth.role(), 'id', auth.uid()) $$;

create function ledger.refuse(code text) returns jsonb language plpgsql
as $$ begin raise exception 'No.' using errcode = code, detail = '{"field": "key"}'; end $$;

create function ledger.is_read_only() returns jsonb language sql stable
as $$ select to_jsonb(current_setting('transaction_read_only')::boolean) $$;

select cron.schedule('tick', '0 0 1 1 *', $$
  do 'begin insert into ledger.ticks default values; commit; insert into ledger.ticks default values; end'
$$);

-- The stack tells the ledger where its functions are.
create function ledger.configure(settings jsonb) returns jsonb language sql return settings;
revoke all on function ledger.configure from public;
create schema if not exists ledger_private;
create table ledger_private.settings as select null::text as payer_page_url;
