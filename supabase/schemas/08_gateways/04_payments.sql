-- What a fact adds to clearing, for each unit of its amount.
create function ledger_private.clearing_sign(kind text) returns integer
language plpgsql immutable set search_path = '' as $$
begin
  return case when kind = 'payment' or kind ~ '_(failure|reversal|debit)$' then 1 else -1 end;
end;
$$;

-- Where a payment's money stands: with its payer (or unapplied), as surcharge, or lost beyond the payment itself.
create type ledger_private.standing as (held numeric, surcharge numeric, lost numeric);

-- A function of the total gone back, so that refunds and disputes end the same in whatever order they arrive.
create function ledger_private.standing_of(payment ledger_private.facts) returns ledger_private.standing
language plpgsql stable set search_path = '' as $$
declare
  gone numeric := (
    select coalesce(-sum(f.amount * ledger_private.clearing_sign(f.kind)), 0) from ledger_private.facts f
    where f.book_id = payment.book_id and f.payment_id = payment.id and f.state = 'posted'
      and f.kind not like 'gateway_fee%');
  remaining numeric := payment.amount - least(greatest(gone, 0), payment.amount);
begin
  return row(greatest(remaining - payment.surcharge, 0), least(remaining, payment.surcharge),
    gone - (payment.amount - remaining))::ledger_private.standing;
end;
$$;

-- Lines from pairs of an account's purpose and a signed amount.
create function ledger_private.gateway_lines(connection ledger_private.connections, purposes text[], amounts numeric[])
returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return to_jsonb(array(
    select ledger_private.line(connection.accounts ->> l.purpose, l.amount)
    from unnest(purposes, amounts) l (purpose, amount) where l.amount <> 0));
end;
$$;

create function ledger_private.gateway_draft(
  connection ledger_private.connections, fact ledger_private.facts, what text, lines jsonb
) returns ledger_private.draft
language plpgsql set search_path = '' as $$
begin
  -- The fact's own key has already settled that this happens once.
  return ledger_private.new_draft(fact.book_id, 'gateway', jsonb_build_object(
    'key', nextval('ledger_private.ids')::text, 'source_id', fact.id, 'date', fact.happened_on, 'movable', true,
    'memo', concat_ws(' ', ledger_private.gateway_name(connection.gateway), replace(what, '_', ' '), fact.reference),
    'lines', lines));
end;
$$;

create function ledger_private.order_of(payment ledger_private.facts) returns ledger_private.orders
language plpgsql stable set search_path = '' as $$
begin
  return (
    select o from ledger_private.orders o
    where o.book_id = payment.book_id and o.connection_id = payment.connection_id
      and o.reference = payment.order_reference);
end;
$$;

-- Makes a payment a payer's credit, and posts the draft, whose lines say where the money comes from.
-- Whatever was paid beyond our order's amount is the surcharge that the payer bore. Returns the entry's id.
create function ledger_private.credit_payer(
  book ledger_private.books, connection ledger_private.connections, payment ledger_private.facts,
  payer_id bigint, invoices jsonb, draft ledger_private.draft
) returns bigint
language plpgsql set search_path = '' as $$
declare
  step ledger_private.step := ledger_private.new_step(book, payer_id);
  earlier ledger_private.standing := ledger_private.standing_of(payment);
  standing ledger_private.standing;
  credit ledger_private.credits;
  entry_id bigint;
begin
  if payment.charged_currency is null then
    payment.surcharge := greatest(payment.amount - (select (ledger_private.order_of(payment)).amount), 0);
  end if;
  standing := ledger_private.standing_of(payment);
  credit := ledger_private.add_credit(step, jsonb_build_object('id', nextval('ledger_private.ids'), 'kind', 'payment',
    'amount', payment.amount - payment.surcharge, 'date', payment.happened_on, 'method', 'gateway',
    'account', connection.accounts -> 'clearing', 'reference', payment.reference, 'invoices', invoices));
  perform ledger_private.take_back(step, credit, 'refund', credit.amount - standing.held, credit.date, null)
  where credit.amount > standing.held;
  update ledger_private.facts f set credit_id = credit.id, surcharge = payment.surcharge
  where f.book_id = book.id and f.id = payment.id;

  draft.lines := draft.lines
    || ledger_private.gateway_lines(connection, '{surcharges}', array[earlier.surcharge - standing.surcharge]);
  entry_id := ledger_private.finish_step(step, draft, standing.held);
  perform ledger_private.acknowledge(step, credit);
  return entry_id;
end;
$$;

-- Moves a posted payment out of unapplied money, on its own day.
create function ledger_private.assign(
  book ledger_private.books, connection ledger_private.connections, payment ledger_private.facts,
  payer_id bigint, invoices jsonb
) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.credit_payer(book, connection, payment, payer_id, invoices,
    ledger_private.gateway_draft(connection, payment, 'assignment of',
      ledger_private.gateway_lines(connection, '{unapplied}', array[(ledger_private.standing_of(payment)).held])));
end;
$$;

-- Posts a draft whose other side is a change in where a payment's money stands. Returns the entry's id.
create function ledger_private.move_payment(
  book ledger_private.books, connection ledger_private.connections, payment ledger_private.facts,
  earlier ledger_private.standing, kind text, draft ledger_private.draft
) returns bigint
language plpgsql set search_path = '' as $$
declare
  standing ledger_private.standing := ledger_private.standing_of(payment);
  taken numeric := earlier.held - standing.held;
  credit ledger_private.credits;
  step ledger_private.step;
begin
  draft.lines := draft.lines || ledger_private.gateway_lines(connection, '{surcharges,gateway_fees,unapplied}', array[
    earlier.surcharge - standing.surcharge, standing.lost - earlier.lost,
    case when payment.credit_id is null then taken else 0 end]);
  if payment.credit_id is null or taken = 0 then
    return ledger_private.write_unless_empty(draft);
  end if;

  credit := ledger_private.find_credit(book, payment.credit_id::text, 'payment');
  step := ledger_private.new_step(book, credit.payer_id);
  draft.date := greatest(draft.date, credit.date);
  perform ledger_private.take_back(step, credit, kind, taken, draft.date, draft.memo);
  return ledger_private.finish_step(step, draft, -taken);
end;
$$;
