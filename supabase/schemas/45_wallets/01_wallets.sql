create function ledger_private.wallet_balance_json(book ledger_private.books, wallet ledger_private.wallets)
returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  held numeric := ledger_private.held(wallet);
  currency text := (ledger_private.find_account(book, wallet.account, 'account')).currency;
begin
  return jsonb_build_object('wallet', wallet.code, 'currency', coalesce(currency, book.currency),
    'balance', wallet.balance::text, 'held', held::text, 'available', (wallet.balance - held)::text,
    'floor', wallet.floor::text);
end;
$$;

create function ledger_private.wallet_json(book ledger_private.books, wallet ledger_private.wallets) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.wallet_balance_json(book, wallet) - 'wallet'
    || jsonb_build_object('code', wallet.code, 'account', wallet.account, 'user_id', wallet.user_id);
end;
$$;

create function ledger_private.require_no_lines(book ledger_private.books, code text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if exists (select from ledger_private.lines l where l.book_id = book.id and l.account = code) then
    perform ledger_private.fail('account_in_use', 'account', format(
      'account is %s, which already has entries. A control account must start empty: name another.', to_jsonb(code)));
  end if;
end;
$$;

-- An account becomes a control account with its first wallet. Sign-ups that race for that wait on the account's row,
-- since the book's lock, which they share, cannot be made exclusive without a deadlock. The winner then waits for the
-- posts that are under way, unless it is bound to be refused.
create function ledger_private.provide_control_account(book ledger_private.books, code text)
returns ledger_private.accounts
language plpgsql set search_path = '' set lock_timeout = '5s' as $$
declare
  account ledger_private.accounts := ledger_private.find_account(book, code, 'account');
begin
  if account.managed_as is distinct from 'wallets' then
    perform ledger_private.require_usable(account, code, 'account');
    perform from ledger_private.accounts a
    where a.book_id = book.id and a.code = account.code and a.managed_as is null for no key update;
    if found then
      perform ledger_private.require_no_lines(book, code);
      perform pg_advisory_xact_lock(hashtextextended('lines:' || book.id::text, 0));
      update ledger_private.accounts a set managed_as = 'wallets' where a.book_id = book.id and a.code = account.code;
      perform ledger_private.require_no_lines(book, code);
    end if;
  end if;
  return account;
end;
$$;

create function ledger_private.create_wallet(book ledger_private.books, wallet jsonb) returns jsonb
language plpgsql set search_path = '' as $$
declare
  account ledger_private.accounts := ledger_private.provide_control_account(book, wallet ->> 'account');
  holder uuid := (wallet ->> 'user_id')::uuid;
  terms jsonb := '{"floor": "0"}' || wallet || jsonb_build_object('user_id', holder);
  claim record := ledger_private.claim_key(book, 'wallet', wallet ->> 'code', terms - 'code');
begin
  if not claim.replayed then
    insert into ledger_private.wallets (book_id, id, code, account, normal_side, user_id, floor)
    values (book.id, claim.id, wallet ->> 'code', account.code, ledger_private.on_normal_side(account.type, 1), holder,
      (terms ->> 'floor')::bigint);
  end if;
  return jsonb_build_object('status', ledger_private.status(claim.replayed, 'created'),
    'wallet', ledger_private.wallet_json(book, ledger_private.wallet_by_id(book.id, claim.id)));
exception when foreign_key_violation then
  perform ledger_private.refuse_unknown_user('user_id', holder);
  return null;
end;
$$;

-- A wallet for a member or its holder. Anyone else is answered as if the book did not exist.
create function ledger_private.find_own_wallet(book ledger_private.books, outsider uuid, code text)
returns ledger_private.wallets
language plpgsql stable set search_path = '' as $$
begin
  if outsider is not null and (ledger_private.wallet_by_code(book.id, code)).user_id is distinct from outsider then
    perform ledger_private.refuse_user(book.id::text, outsider, 'read');
  end if;
  return ledger_private.find_wallet(book, code, 'wallet');
end;
$$;

create function ledger_private.wallet_balance(book ledger_private.books, outsider uuid, wallet text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.wallet_balance_json(book, ledger_private.find_own_wallet(book, outsider, wallet));
end;
$$;

-- Spends read the floor under the wallet's lock, so none is judged by a floor that has since changed.
create function ledger_private.update_wallet(book ledger_private.books, wallet text, changes jsonb) returns jsonb
language plpgsql set search_path = '' as $$
declare
  earlier ledger_private.wallets :=
    ledger_private.lock_wallet(book.id, (ledger_private.find_wallet(book, wallet, 'wallet')).id);
  wanted ledger_private.wallets := jsonb_populate_record(earlier, changes);
begin
  update ledger_private.wallets w set floor = wanted.floor, user_id = wanted.user_id
  where w.book_id = book.id and w.id = wanted.id;
  if changes ? 'user_id' then
    perform ledger_private.forget_missing_user(book, 'holder', wanted.code);
  end if;
  return jsonb_build_object('status', ledger_private.status(wanted = earlier, 'updated'),
    'wallet', ledger_private.wallet_json(book, wanted));
exception when foreign_key_violation then
  perform ledger_private.refuse_unknown_user('user_id', (changes ->> 'user_id')::uuid);
  return null;
end;
$$;
