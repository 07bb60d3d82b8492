-- Brings a payer to rest: nothing overpaid, no credit beside an open invoice, and every late fee right.
-- Each billing write adds its own rows and leaves the consequences to this.
create function ledger_private.settle(step ledger_private.step) returns void
language plpgsql set search_path = '' as $$
declare
  changed boolean;
begin
  for round in 1 .. 100 loop
    perform ledger_private.release_excess(step);
    perform ledger_private.spend_credits(step);
    select bool_or(ledger_private.assess_late_fees(step, i)) into changed
    from ledger_private.invoices i
    where i.book_id = (step.book).id and i.payer_id = step.payer_id and i.late_fee is not null
      and (i.next_fee_at <= ledger_private.now()
        or exists (select from ledger_private.dues_of(i) d where d.step_id = step.id));
    if changed is not true then
      return;
    end if;
  end loop;
  raise exception 'The late fees of payer % did not settle.', step.payer_id;
end;
$$;

create function ledger_private.payer_line(step ledger_private.step, purpose text, amount numeric) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.line(ledger_private.billing_account((step.book).id, purpose), amount, null, step.payer_id);
end;
$$;

-- The journal's side of the allocations and returns that a step wrote, day by day.
create function ledger_private.step_lines(step ledger_private.step) returns table (day date, line jsonb)
language plpgsql stable set search_path = '' as $$
begin
  return query
  select moved.date, ledger_private.payer_line(step, side.purpose, side.sign * moved.amount)
  from (
    select d.date, sum(d.amount) as amount from ledger_private.dues d
    where d.book_id = (step.book).id and d.payer_id = step.payer_id and d.step_id = step.id and d.cause = 'allocation'
    group by d.date) moved,
    (values ('receivable', 1), ('payer_credit', -1)) side (purpose, sign)
  union all
  select r.date, unnest(array[
    ledger_private.payer_line(step, 'payer_credit', r.amount), ledger_private.line(c.account, -r.amount)])
  from ledger_private.credits c join ledger_private.returns r on r.book_id = c.book_id and r.credit_id = c.id
  where c.book_id = (step.book).id and c.payer_id = step.payer_id and r.step_id = step.id and r.kind = 'unused';
end;
$$;

-- Settles the payer and posts what that moved. A draft's lines are the step's other side (the bank, say);
-- `to_credit` is what they give the payer. What moved on the draft's own day joins its entry, whose id is returned.
create function ledger_private.finish_step(
  step ledger_private.step, draft ledger_private.draft default null, to_credit numeric default 0
) returns bigint
language plpgsql set search_path = '' as $$
declare
  own_day date := case when draft.date is not null then ledger_private.open_day(step.book, draft.date) end;
  own_lines jsonb[];
  entry_id bigint;
begin
  perform ledger_private.settle(step);

  if own_day is not null then
    own_lines := array(select s.line from ledger_private.step_lines(step) s where s.day = own_day);
    draft.lines := draft.lines
      || ledger_private.net_lines(own_lines || ledger_private.payer_line(step, 'payer_credit', -to_credit));
    entry_id := ledger_private.write_unless_empty(draft);
  end if;

  perform ledger_private.write_entry(ledger_private.new_draft((step.book).id, 'billing', jsonb_build_object(
    'key', step.id || ':' || ledger_private.iso(other.day), 'date', other.day, 'lines', other.lines,
    'memo', 'Payer credit applied or released')))
  from (
    select s.day, ledger_private.net_lines(array_agg(s.line)) as lines from ledger_private.step_lines(step) s
    where s.day is distinct from own_day group by s.day order by s.day) other
  where other.lines <> '[]';
  return entry_id;
end;
$$;

-- One batch of the sweep: beginning a step posts a payer's late fees. Returns whether it found any work.
create function ledger_private.sweep_late_fees() returns boolean
language plpgsql set search_path = '' set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  due record;
  served integer := 0;
begin
  for due in
    select p.book_id, p.id from ledger_private.invoices i, lateral (
      select p.book_id, p.id from ledger_private.payers p
      where p.book_id = i.book_id and p.id = i.payer_id for no key update skip locked) p
    where i.next_fee_at <= ledger_private.now() order by i.next_fee_at
  loop
    continue when not ledger_private.try_lock_book(due.book_id);
    begin
      perform ledger_private.new_step(b, due.id) from ledger_private.books b where b.id = due.book_id;
    exception when others then
      raise warning 'The late fees of payer % wait an hour: %', due.id, sqlerrm;
      update ledger_private.invoices i set next_fee_at = ledger_private.now() + interval '1 hour'
      where i.book_id = due.book_id and i.payer_id = due.id and i.next_fee_at <= ledger_private.now();
    end;
    served := served + 1;
    -- Under the 64 subtransactions that a session can track cheaply.
    exit when served = 50;
  end loop;
  return served > 0;
end;
$$;
