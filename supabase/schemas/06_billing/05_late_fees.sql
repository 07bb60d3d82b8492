create function ledger_private.late_fee_shape() returns jsonb
language sql immutable set search_path = ''
return '{"late_fee?": {"account": "code", "flat?": "amount", "basis_points?": "1..10000",
  "every?": "day|week|month", "grace_days?": "0..365", "compound?": "boolean", "cap?": "amount"}}'::jsonb;

create function ledger_private.check_late_fee(book ledger_private.books, terms jsonb, path text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if (terms ? 'flat') = (terms ? 'basis_points') then
    perform ledger_private.fail('invalid', path, path || ' must have either flat or basis_points.');
  end if;
  perform ledger_private.require_account(book, terms ->> 'account', path || '.account');
end;
$$;

-- The day of an invoice's nth late fee, or null if it has none: without `every` there is one, and never over 1,000.
create function ledger_private.late_fee_day(invoice ledger_private.invoices, period integer) returns date
language plpgsql immutable set search_path = '' as $$
declare
  first_day date := invoice.due_on + coalesce((invoice.late_fee -> 'grace_days')::integer, 0) + 1;
begin
  return case when period = 1 then first_day when period <= 1000 then (first_day + (period - 1) *
    case invoice.late_fee ->> 'every' when 'day' then interval '1 day' when 'week' then interval '7 days'
      when 'month' then interval '1 month' end)::date end;
end;
$$;

-- One period's fee on what is outstanding, before any cap.
create function ledger_private.late_fee_on(terms jsonb, outstanding numeric) returns numeric
language plpgsql immutable set search_path = '' as $$
begin
  return case when outstanding <= 0 then 0 else coalesce((terms ->> 'flat')::numeric,
    ledger_private.divide_half_even(outstanding * (terms -> 'basis_points')::integer, 10000)) end;
end;
$$;

create function ledger_private.post_late_fee(
  step ledger_private.step, invoice ledger_private.invoices, period integer, cause text, amount numeric, day date,
  memo text
) returns void
language plpgsql set search_path = '' as $$
declare
  -- A fee that a close pushed to a later day is not taken off before that day, even once the period is reopened.
  lands_on date := greatest(day, (
    select max(d.date) from ledger_private.dues_of(invoice) d where d.period = post_late_fee.period));
begin
  perform ledger_private.add_due(step, invoice.id, 0, cause, amount, lands_on, day, period => period);
  perform ledger_private.write_entry(ledger_private.new_draft(invoice.book_id, 'late_fee', jsonb_build_object(
    'key', nextval('ledger_private.ids')::text, 'source_id', invoice.id, 'date', lands_on, 'true_date', day,
    'movable', true, 'memo', left(concat_ws(', ', coalesce(invoice.number, 'Opening dues'), memo), 1000),
    'lines', jsonb_build_array(
      ledger_private.payer_line(step, 'receivable', amount),
      ledger_private.line(invoice.late_fee ->> 'account', -amount, invoice.segment)))));
end;
$$;

-- Works out every period so far from what was outstanding as its day began, and posts only what differs from the
-- journal. So it does not matter how often this runs, or how late a payment is heard of. Returns whether it posted.
create function ledger_private.assess_late_fees(step ledger_private.step, invoice ledger_private.invoices)
returns boolean
language plpgsql set search_path = '' as $$
declare
  terms jsonb := invoice.late_fee;
  today date := ledger_private.today(step.book);
  -- Without a cap of its own, compounding still stops short of overflowing an amount.
  room numeric := coalesce((terms ->> 'cap')::numeric, 1e17);
  earlier_fees numeric := 0;
  past record;
  fee numeric;
  next_day date;
  changed boolean := false;
begin
  for past in
    with known as materialized (select * from ledger_private.dues_of(invoice)),
    allocations as materialized (select * from known where cause = 'allocation')
    select n.period, d.day, coalesce(fees.posted, 0) as posted, fees.waived,
      (select coalesce(-sum(a.amount), 0) from allocations a where a.true_date < d.day) as paid
    from generate_series(1, case when terms ? 'every' then least(1000, today - invoice.due_on + 1) else 1 end)
      n (period)
    cross join ledger_private.late_fee_day(invoice, n.period) d (day)
    left join (
      select k.period, sum(k.amount) as posted, -sum(k.amount) filter (where k.cause = 'waiver') as waived
      from known k where k.period is not null group by k.period) fees using (period)
    where d.day <= today or fees.period is not null order by n.period
  loop
    -- Opening dues accrue only from their cut-over.
    fee := case when past.waived is not null or invoice.void_reason is not null or past.day < invoice.date
        or past.day > (terms ->> 'stopped_on')::date then 0
      else least(room, ledger_private.late_fee_on(terms,
        invoice.total - past.paid + case when terms @> '{"compound": true}' then earlier_fees else 0 end)) end;
    earlier_fees := earlier_fees + fee;
    -- A waived fee still uses up its part of the cap, or it would come back as the next period's.
    room := greatest(0, room - coalesce(past.waived, fee));
    if fee <> past.posted then
      perform ledger_private.post_late_fee(step, invoice, past.period, 'late_fee', fee - past.posted, past.day,
        format('late fee %s%s', past.period, case when past.posted <> 0 then ' recomputed' end));
      changed := true;
    end if;
  end loop;

  next_day := ledger_private.late_fee_day(invoice, coalesce(past.period, 0) + 1);
  update ledger_private.invoices i
  set next_fee_at = case when room > 0 and not terms ? 'stopped_on' and i.void_reason is null and exists (
      select from ledger_private.dues_of(invoice) d having sum(d.amount) > 0 or max(d.true_date) >= next_day)
    then ledger_private.midnight(step.book, next_day) end
  where i.book_id = invoice.book_id and i.id = invoice.id;
  return changed;
end;
$$;

-- A payment heard of late goes ahead of payments made after it, post-dated ones too, as if they had come in order.
create function ledger_private.make_room_for(step ledger_private.step, credit ledger_private.credits) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.add_due(step, h.invoice_id, h.head, 'allocation', h.held, h.date, h.paid_on, h.credit_id)
  from (
    select d.invoice_id, d.head, d.credit_id, -sum(d.amount) as held, max(d.date) as date,
      max(d.true_date) filter (where d.amount < 0) as paid_on
    from ledger_private.dues d
    join ledger_private.credits c on c.book_id = d.book_id and c.id = d.credit_id
    where d.book_id = credit.book_id and d.payer_id = credit.payer_id
      and c.kind = 'payment' and c.true_date > credit.true_date
    group by d.invoice_id, d.head, d.credit_id) h;
end;
$$;
