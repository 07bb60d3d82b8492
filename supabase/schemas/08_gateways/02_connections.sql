create function ledger_private.connection_json(connection ledger_private.connections) returns jsonb
language sql stable set search_path = ''
return to_jsonb(connection) - '{book_id,secret_id}'::text[]
  || jsonb_build_object('webhook_path', format('/functions/v1/webhooks/%s/%s', (connection).gateway, (connection).id));

create function ledger_private.secrets_of(connection ledger_private.connections) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (select s.decrypted_secret::jsonb from vault.decrypted_secrets s where s.id = connection.secret_id);
end;
$$;

create function ledger_private.provide_gateway_accounts(book ledger_private.books, accounts jsonb, gateway text)
returns void
language plpgsql set search_path = '' as $$
begin
  -- Managed accounts first, so that the others are refused if they name the same code.
  perform ledger_private.provide_account(book, accounts ->> a.purpose, a.types::text[], a.name,
    case when a.managed then a.purpose end, 'accounts.' || a.purpose)
  from (values
    ('clearing', '{asset}', initcap(gateway) || ' clearing', true),
    ('unapplied', '{liability}', 'Unapplied money', true),
    ('gateway_fees', '{expense}', 'Gateway fees', false),
    ('tax', '{expense,asset}', 'Tax on gateway fees', false),
    ('bank', '{asset}', 'Bank', false)
  ) a (purpose, types, name, managed);
end;
$$;

create function ledger_private.connect_gateway(book_id text, connection jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  given jsonb := ledger_private.parse(connection, '{
    "gateway": "razorpay", "mode": "live|test", "merchant_id": "code", "starts_on?": "date",
    "accounts?": {"clearing?": "code", "unapplied?": "code", "gateway_fees?": "code", "tax?": "code", "bank?": "code"},
    "secrets": {"webhook_secret?": "secret", "key_id?": "secret", "key_secret?": "secret"}}');
  wanted ledger_private.connections := jsonb_populate_record(null::ledger_private.connections, given);
  replayed boolean;
begin
  wanted.accounts := jsonb_build_object('clearing', wanted.gateway || '_clearing', 'unapplied', 'unapplied',
    'gateway_fees', 'gateway_fees', 'tax', 'gateway_tax', 'bank', 'bank') || coalesce(wanted.accounts, '{}');
  replayed := (ledger_private.claim_key(book, 'connection', wanted.gateway || ':' || wanted.merchant_id,
    given - 'secrets' || jsonb_build_object('accounts', wanted.accounts))).replayed;

  if not replayed then
    if exists (select from ledger_private.connections c where c.book_id = book.id and c.mode <> wanted.mode) then
      perform ledger_private.fail('mixed_modes', 'mode',
        format('mode is %s, but this book has a connection that is not. Keep test and live in two books.', wanted.mode));
    end if;
    perform ledger_private.provide_gateway_accounts(book, wanted.accounts, wanted.gateway);
    insert into ledger_private.connections (book_id, gateway, mode, merchant_id, starts_on, accounts, secret_id)
    values (book.id, wanted.gateway, wanted.mode, wanted.merchant_id,
      coalesce(wanted.starts_on, ledger_private.today(book)), wanted.accounts,
      vault.create_secret(given ->> 'secrets', 'onceledger:' || gen_random_uuid()))
    on conflict on constraint merchant_in_one_book do nothing;
  end if;

  select * into wanted from ledger_private.connections c
  where c.book_id = book.id and c.gateway = wanted.gateway and c.merchant_id = wanted.merchant_id;
  if not found then
    perform ledger_private.fail('already_connected', 'merchant_id', format(
      'merchant_id %s is connected to another book. A group that shares it keeps one book, with segments.',
      given -> 'merchant_id'));
  elsif ledger_private.secrets_of(wanted) <> given -> 'secrets' then
    perform ledger_private.fail('key_conflict', 'secrets', 'This merchant is already connected, with other secrets.');
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'),
    'connection', ledger_private.connection_json(wanted));
end;
$$;
call ledger_private.publish('connect_gateway', 'Connects a merchant account to a book. Its secrets go to Vault.');

create function ledger_private.list_connections(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'uuid');
begin
  return ledger_private.page(array(
    select ledger_private.connection_json(c) from ledger_private.connections c
    where c.book_id = book.id and (c.id > (given ->> 'cursor')::uuid) is not false
    order by c.id limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_connections', 'Lists a book''s gateway connections, without their secrets.');

-- For the Edge Functions, which know a connection but not its book.
create function ledger_private.operator_connection(connection_id text) returns ledger_private.connections
language plpgsql stable set search_path = '' as $$
declare
  wanted uuid := ledger_private.as_uuid(connection_id);
  connection ledger_private.connections;
begin
  perform ledger_private.require_operator();
  select * into connection from ledger_private.connections c where c.id = wanted;
  if not found then
    perform ledger_private.fail('not_found', 'connection_id', 'There is no such connection.');
  end if;
  return connection;
end;
$$;

create function ledger_private.gateway_credentials(connection_id text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  connection ledger_private.connections := ledger_private.operator_connection(connection_id);
begin
  return ledger_private.connection_json(connection) || jsonb_build_object('secrets', ledger_private.secrets_of(connection));
end;
$$;
call ledger_private.publish('gateway_credentials', 'Gives the Edge Functions a connection''s secrets. Operator only.');
