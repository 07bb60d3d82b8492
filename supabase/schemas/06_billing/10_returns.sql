-- Money going back is a new entry on its own day. `given` has a reason, and perhaps an amount, a date and an account.
create function ledger_private.record_return(book ledger_private.books, kind text, key text, given jsonb, field text)
returns jsonb
language plpgsql set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  credit ledger_private.credits := ledger_private.find_credit(book, given ->> field, field);
  step ledger_private.step := ledger_private.new_step(book, credit.payer_id);
  claim record := ledger_private.claim_key(book, kind, key, given);
  remaining numeric := credit.amount - (select ledger_private.returned_of(credit));
  amount numeric := coalesce((given ->> 'amount')::numeric, remaining);
  account text := coalesce(given ->> 'account', credit.account);
  day date := coalesce((given ->> 'date')::date,
    case kind when 'void' then ledger_private.open_day(book, credit.date) else ledger_private.today(book) end);
begin
  if not claim.replayed then
    if credit.method = 'gateway' then
      perform ledger_private.fail('not_voidable', field,
        'This payment came through a gateway. Refund it there, and the ledger will follow.');
    elsif (kind = 'bounce' and credit.kind <> 'payment') or (kind = 'refund' and credit.kind = 'write_off') then
      perform ledger_private.fail('not_voidable', field, format('%s is no payment. Void it instead.', field));
    elsif amount > remaining or amount = 0 then
      perform ledger_private.fail('amount_too_large', 'amount',
        format('%s of the %s remains to be taken back.', remaining, credit.amount));
    elsif day < credit.date then
      perform ledger_private.refuse_value(to_jsonb(day), 'date', 'on or after ' || ledger_private.iso(credit.date));
    elsif kind = 'refund' and credit.kind <> 'payment' and not given ? 'account' then
      perform ledger_private.fail('missing', 'account', 'account is required: say where this credit is paid out from.');
    end if;
    perform ledger_private.require_open(book, day, 'date');
    perform ledger_private.require_account(book, account, 'account') where kind = 'refund';

    perform ledger_private.take_back(step, credit, kind, amount, day, given ->> 'reason');
    perform ledger_private.finish_step(step, ledger_private.new_draft(book.id, 'billing', jsonb_build_object(
      'key', claim.id::text, 'source_id', credit.id, 'date', day,
      'lines', jsonb_build_array(ledger_private.line(account, -amount)),
      'memo', left(case kind when 'refund' then 'Refund' when 'bounce' then 'Bounced' else 'Void' end
        || ': ' || (given ->> 'reason'), 1000))), -amount);
  end if;
  return ledger_private.credit_result(book, replace(field, '_id', ''), credit.id, claim.replayed);
end;
$$;

create function ledger_private.refund_payment(book_id text, refund jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(refund,
    '{"key": "key", "payment_id": "name", "amount": "amount", "reason": "reason",
      "date?": "date", "account?": "code"}');
begin
  return ledger_private.record_return(book, 'refund', given ->> 'key', given, 'payment_id');
end;
$$;
call ledger_private.publish('refund_payment', 'Pays back part or all of a payment: its unused credit first.');

create function ledger_private.bounce_payment(book_id text, bounce jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(bounce, '{"payment_id": "name", "reason": "reason", "date?": "date"}');
begin
  return ledger_private.record_return(book, 'bounce', given ->> 'payment_id', given, 'payment_id');
end;
$$;
call ledger_private.publish('bounce_payment', 'Records that a cheque bounced, once. Late fees count it as never paid.');

create function ledger_private.void_credit(book_id text, credit_id text, reason text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  return ledger_private.record_return(book, 'void', credit_id, jsonb_build_object(
    'credit_id', credit_id, 'reason', ledger_private.parse_argument('reason', reason, 'reason')), 'credit_id');
end;
$$;
call ledger_private.publish('void_credit', 'Undoes a payment, credit note or write-off that was recorded by mistake.');
