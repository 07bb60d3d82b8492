-- A sum over lines, positive on the account's normal side. No row holds it, so a busy account is no lock.
create function ledger_private.balance_json(book ledger_private.books, account ledger_private.accounts, day date)
returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  net_debits numeric := (
    select coalesce(sum(l.amount), 0) from ledger_private.lines l
    where l.book_id = book.id and l.account = (balance_json.account).code and l.date <= day);
begin
  return jsonb_build_object('account', account.code, 'type', account.type, 'as_of', day, 'currency', book.currency,
    'balance', (case when account.type in ('asset', 'expense') then net_debits else -net_debits end)::text);
end;
$$;

create function ledger_private.balance(book_id text, account text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
begin
  return ledger_private.balance_json(book, ledger_private.find_account(book, account, 'account'),
    ledger_private.as_of_day(book, as_of));
end;
$$;
call ledger_private.publish('balance', 'An account''s balance as of a date, by default the book''s today.');

create function ledger_private.list_balances(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"as_of?": "date"}', 'code');
  day date := ledger_private.as_of_day(book, given ->> 'as_of');
begin
  return ledger_private.page(array(
    select ledger_private.balance_json(book, a, day) from ledger_private.accounts a
    where a.book_id = book.id and a.code > coalesce(given ->> 'cursor', '')
    order by a.code limit ledger_private.fetch_size(given)), given, 'account');
end;
$$;
call ledger_private.publish('list_balances', 'Lists every account''s balance as of a date.');
