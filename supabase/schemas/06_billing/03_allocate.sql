-- A step is one call's work on one payer, whose lock the caller holds.
create type ledger_private.step as (book ledger_private.books, payer_id bigint, id bigint);

create function ledger_private.new_step(book ledger_private.books, payer_id bigint) returns ledger_private.step
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.lock_payers(book, payer_id);
  return row(book, payer_id, nextval('ledger_private.ids'))::ledger_private.step;
end;
$$;

create function ledger_private.open_day(book ledger_private.books, day date) returns date
language plpgsql immutable set search_path = '' as $$
begin
  return greatest(day, book.closed_through + 1);
end;
$$;

create function ledger_private.add_due(
  step ledger_private.step, invoice_id bigint, head integer, cause text, amount numeric, day date,
  true_date date default null, credit_id bigint default null, period integer default null
) returns void
language plpgsql set search_path = '' as $$
begin
  insert into ledger_private.dues
    (book_id, payer_id, invoice_id, step_id, head, cause, amount, date, true_date, credit_id, period)
  select (step.book).id, step.payer_id, invoice_id, step.id, head, cause, amount,
    ledger_private.open_day(step.book, day), coalesce(true_date, day), credit_id, period
  where amount <> 0;
end;
$$;

create function ledger_private.dues_of(invoice ledger_private.invoices) returns setof ledger_private.dues
language plpgsql stable set search_path = '' as $$
begin
  return query select * from ledger_private.dues d
  where d.book_id = invoice.book_id and d.payer_id = invoice.payer_id and d.invoice_id = invoice.id;
end;
$$;

create function ledger_private.owed_on(invoice ledger_private.invoices) returns numeric
language plpgsql stable set search_path = '' as $$
begin
  return (select coalesce(sum(d.amount), 0) from ledger_private.dues_of(invoice) d);
end;
$$;

create function ledger_private.returned_of(credit ledger_private.credits) returns numeric
language plpgsql stable set search_path = '' as $$
begin
  return (select coalesce(sum(r.amount), 0) from ledger_private.returns r
          where r.book_id = credit.book_id and r.credit_id = credit.id);
end;
$$;

create function ledger_private.unused_of(credit ledger_private.credits) returns numeric
language plpgsql stable set search_path = '' as $$
begin
  return credit.amount - ledger_private.returned_of(credit) + (
    select coalesce(sum(d.amount), 0) from ledger_private.dues d
    where d.book_id = credit.book_id and d.credit_id = credit.id);
end;
$$;

-- Meets part of an invoice from a credit: pro rata over its fee heads, and its late fees last.
create function ledger_private.allocate(
  step ledger_private.step, credit ledger_private.credits, invoice ledger_private.invoices, total numeric
) returns void
language plpgsql set search_path = '' as $$
declare
  heads smallint[];
  owed numeric[];
  on_heads numeric;
  day date;
  paid_on date;
begin
  select array_agg(h.head order by h.head), array_agg(h.owed order by h.head), least(total, coalesce(sum(h.owed), 0))
  into heads, owed, on_heads
  from (select d.head, sum(d.amount) as owed from ledger_private.dues_of(invoice) d where d.head > 0 group by 1) h
  where h.owed > 0;

  -- No earlier than whatever last freed this credit, so that no past day shows it spent twice.
  select greatest(credit.date, max(d.date), (
      select max(r.date) from ledger_private.returns r
      where r.book_id = credit.book_id and r.credit_id = credit.id and r.amount < 0)),
    greatest(credit.true_date, max(d.true_date))
  into day, paid_on
  from ledger_private.dues d where d.book_id = credit.book_id and d.credit_id = credit.id and d.amount > 0;

  -- Nor before the debt arose.
  perform ledger_private.add_due(step, invoice.id, part.head, 'allocation', -part.share, greatest(day, (
      select max(d.date) from ledger_private.dues_of(invoice) d where d.head = part.head and d.amount > 0)),
    paid_on, credit.id)
  from unnest(heads || 0::smallint, ledger_private.split(on_heads, coalesce(owed, '{}')) || (total - on_heads))
    part (head, share);
end;
$$;

-- Spends the payer's unused credits, oldest first: on the invoices that each names, then on the oldest due.
create function ledger_private.spend_credits(step ledger_private.step) returns void
language plpgsql set search_path = '' as $$
declare
  credit ledger_private.credits;
  invoice ledger_private.invoices;
  unused numeric;
  share numeric;
begin
  for credit in
    select * from ledger_private.credits c
    where c.book_id = (step.book).id and c.payer_id = step.payer_id and ledger_private.unused_of(c) > 0
    order by c.true_date, c.id
  loop
    unused := (select ledger_private.unused_of(credit));
    for invoice in
      select * from ledger_private.invoices i
      where i.book_id = credit.book_id and i.payer_id = credit.payer_id and ledger_private.owed_on(i) > 0
      order by array_position(credit.invoices, i.id), i.due_on, i.id
    loop
      exit when unused = 0;
      share := least(unused, (select ledger_private.owed_on(invoice)));
      perform ledger_private.allocate(step, credit, invoice, share);
      unused := unused - share;
    end loop;
  end loop;
end;
$$;

-- Frees what was paid on a head that has since shrunk (a void, a waiver, a smaller late fee), latest payment first.
create function ledger_private.release_excess(step ledger_private.step) returns void
language plpgsql set search_path = '' as $$
declare
  freed record;
begin
  for freed in
    select a.*, least(a.held, a.excess - a.held_by_later) as amount
    from (
      select d.invoice_id, d.head, d.credit_id, -sum(d.amount) as held, max(d.date) as date,
        max(d.true_date) filter (where d.amount < 0) as true_date,
        -sum(sum(d.amount)) over (partition by d.invoice_id, d.head) as excess,
        coalesce(-sum(sum(d.amount)) filter (where d.credit_id is not null) over (
          partition by d.invoice_id, d.head order by max(d.true_date) desc, d.credit_id desc
          rows between unbounded preceding and 1 preceding), 0) as held_by_later
      from ledger_private.dues d where d.book_id = (step.book).id and d.payer_id = step.payer_id
      group by d.invoice_id, d.head, d.credit_id
    ) a
    where a.credit_id is not null and a.held > 0 and a.excess > a.held_by_later
  loop
    perform ledger_private.add_due(step, freed.invoice_id, freed.head, 'allocation', freed.amount,
      freed.date, freed.true_date, freed.credit_id);
    -- A write-off never becomes the payer's money, nor does a credit note outlive the invoice that it was for.
    insert into ledger_private.returns (book_id, credit_id, step_id, kind, amount, date)
    select c.book_id, c.id, step.id, 'unused', freed.amount, ledger_private.open_day(step.book, freed.date)
    from ledger_private.credits c join ledger_private.invoices i on i.book_id = c.book_id and i.id = freed.invoice_id
    where c.book_id = (step.book).id and c.id = freed.credit_id and (c.kind = 'write_off'
      or (c.kind = 'credit_note' and i.id = any (c.invoices) and i.void_reason is not null));
  end loop;
end;
$$;

-- Takes back part of a credit: what is unused first, and then its allocations, newest first. A negative amount
-- restores it. A bounce or a void means that it was never paid, so late fees see it gone from its first day.
create function ledger_private.take_back(
  step ledger_private.step, credit ledger_private.credits, kind text, amount numeric, day date, reason text
) returns void
language plpgsql set search_path = '' as $$
declare
  to_undo numeric := amount - (select ledger_private.unused_of(credit));
  held record;
  share numeric;
begin
  insert into ledger_private.returns (book_id, credit_id, step_id, kind, amount, date, reason)
  values (credit.book_id, credit.id, step.id, kind, amount, ledger_private.open_day(step.book, day), reason);

  for held in
    select h.invoice_id, array_agg(h.head order by h.head) as heads, array_agg(h.amount order by h.head) as amounts,
      sum(h.amount) as total, max(h.date) as date, max(h.paid_on) as paid_on
    from (
      select d.invoice_id, d.head, -sum(d.amount) as amount, max(d.date) as date,
        max(d.true_date) filter (where d.amount < 0) as paid_on, max(d.id) filter (where d.amount < 0) as newest
      from ledger_private.dues d where d.book_id = credit.book_id and d.credit_id = credit.id
      group by d.invoice_id, d.head having sum(d.amount) < 0) h
    group by h.invoice_id, h.head = 0 order by max(h.newest) desc
  loop
    exit when to_undo <= 0;
    share := least(to_undo, held.total);
    perform ledger_private.add_due(step, held.invoice_id, part.head, 'allocation', part.share, greatest(day, held.date),
      case when kind in ('bounce', 'void') then held.paid_on else greatest(day, held.paid_on) end, credit.id)
    from unnest(held.heads, ledger_private.split(share, held.amounts)) part (head, share);
    to_undo := to_undo - share;
  end loop;
end;
$$;
