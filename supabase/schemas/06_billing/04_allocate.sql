-- Late fees that the sweep has yet to post come first, so that no write depends on when it last ran.
create function ledger_private.new_step(book ledger_private.books, payer_id bigint) returns ledger_private.step
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.lock_payers(book, payer_id);
  perform ledger_private.finish_step(row(book, payer_id, nextval('ledger_private.ids'))::ledger_private.step)
  where ledger_private.now() >= (
    select min(i.next_fee_at) filter (where i.late_fee is not null) from ledger_private.invoices i
    where i.book_id = book.id and i.payer_id = new_step.payer_id);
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

-- The first day from which a head never owes less than an amount.
create function ledger_private.owed_since(invoice ledger_private.invoices, of_head integer, wanted numeric) returns date
language plpgsql stable set search_path = '' as $$
begin
  return (
    select max(h.date) from (
      select d.date, sum(sum(d.amount)) over (order by d.date) - sum(d.amount) as owed_before
      from ledger_private.dues_of(invoice) d where d.head = of_head group by d.date) h
    where h.owed_before < wanted);
end;
$$;

-- The first day from which a credit never has less than an amount unused.
create function ledger_private.unused_since(credit ledger_private.credits, wanted numeric) returns date
language plpgsql stable set search_path = '' as $$
begin
  return (
    select max(c.date) from (
      select m.date, sum(sum(m.amount)) over (order by m.date) - sum(m.amount) as unused_before
      from (
        select credit.date, credit.amount union all
        select d.date, d.amount from ledger_private.dues d
        where d.book_id = credit.book_id and d.credit_id = credit.id union all
        select r.date, -r.amount from ledger_private.returns r
        where r.book_id = credit.book_id and r.credit_id = credit.id) m (date, amount)
      group by m.date) c
    where c.unused_before < wanted);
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
  day date := ledger_private.unused_since(credit, total);
  paid_on date;
begin
  select array_agg(h.head order by h.head), array_agg(h.owed order by h.head), least(total, coalesce(sum(h.owed), 0))
  into heads, owed, on_heads
  from (select d.head, sum(d.amount) as owed from ledger_private.dues_of(invoice) d where d.head > 0 group by 1) h
  where h.owed > 0;

  -- For late fees it has been paid all along, unless it was taken back and restored.
  select greatest(credit.true_date, max(d.true_date)) into paid_on
  from ledger_private.dues d
  where d.book_id = credit.book_id and d.credit_id = credit.id and d.amount > 0 and exists (
    select from ledger_private.returns r where r.book_id = credit.book_id and r.credit_id = credit.id and r.amount < 0);

  -- Dated so that no day shows the credit spent twice, or a head met before it was owed.
  perform ledger_private.add_due(step, invoice.id, part.head, 'allocation', -part.share,
    greatest(day, ledger_private.owed_since(invoice, part.head, part.share)), paid_on, credit.id)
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
    unused := ledger_private.unused_of(credit);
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

-- Frees what was paid on a head that this step shrank (a void, a waiver, a smaller late fee), latest payment first.
-- Day by day: a payment that was refunded later was still too much in between.
create function ledger_private.release_excess(step ledger_private.step) returns void
language plpgsql set search_path = '' as $$
declare
  freed record;
begin
  for freed in
    with own as materialized (
      select * from ledger_private.dues d where d.book_id = (step.book).id and d.payer_id = step.payer_id
    ), shrunk as materialized (
      select * from own where (invoice_id, head) in (
        select invoice_id, head from own where step_id = step.id and cause <> 'allocation' and amount < 0)
    ), holdings as (
      select invoice_id, head, d.credit_id, days.date, max(d.true_date) filter (where d.amount < 0) as paid_on,
        coalesce(-sum(d.amount) filter (where d.date <= days.date), 0) as held
      from shrunk d join (select distinct invoice_id, head, date from shrunk) days using (invoice_id, head)
      group by invoice_id, head, d.credit_id, days.date
    ), excess as (
      -- The charges have no credit. They sort first, and count as held below zero.
      select h.*, greatest(0, least(h.held, sum(h.held) over (
        partition by invoice_id, head, date order by credit_id is not null, paid_on, credit_id))) as amount
      from holdings h
    )
    select e.*, e.amount - lag(e.amount, 1, 0::numeric) over by_day as change,
      lead(e.date) over by_day is null as is_last
    from excess e where e.credit_id is not null
    window by_day as (partition by invoice_id, head, credit_id order by date)
  loop
    perform ledger_private.add_due(step, freed.invoice_id, freed.head, 'allocation', freed.change,
      freed.date, freed.paid_on, freed.credit_id);
    continue when not freed.is_last or freed.amount = 0;
    -- A write-off never becomes the payer's money, nor does a credit note outlive the invoice that it was for.
    insert into ledger_private.returns (book_id, credit_id, step_id, kind, amount, date)
    select c.book_id, c.id, step.id, 'unused', freed.amount, ledger_private.open_day(step.book, freed.date)
    from ledger_private.credits c join ledger_private.invoices i on i.book_id = c.book_id and i.id = freed.invoice_id
    where c.book_id = (step.book).id and c.id = freed.credit_id and (c.kind = 'write_off'
      or (c.kind = 'credit_note' and i.id = any (c.invoices) and i.void_reason is not null));
  end loop;
end;
$$;

-- A backdated return can leave a credit overspent for some days. This lifts its allocations for just those days.
create function ledger_private.cover_past_days(step ledger_private.step, credit ledger_private.credits) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.add_due(step, c.invoice_id, c.head, 'allocation', c.change, c.date, c.paid_on, credit.id)
  from (
    with spent as materialized (
      select * from ledger_private.dues d where d.book_id = credit.book_id and d.credit_id = credit.id
    ), standing as (
      select m.date, credit.amount - sum(sum(m.amount)) over (order by m.date) as amount
      from (
        select s.date, 0 as amount from spent s union all
        select r.date, r.amount from ledger_private.returns r
        where r.book_id = credit.book_id and r.credit_id = credit.id) m
      group by m.date
    ), holdings as (
      select d.invoice_id, d.head, s.date, s.amount as standing, min(d.id) as first_id,
        max(d.true_date) filter (where d.amount < 0) as paid_on,
        coalesce(-sum(d.amount) filter (where d.date <= s.date), 0) as held
      from spent d, standing s group by d.invoice_id, d.head, s.date, s.amount
    ), excess as (
      select h.*,
        greatest(0, least(h.held, sum(h.held) over (partition by date order by first_id) - h.standing)) as amount
      from holdings h
    )
    select e.*, e.amount - lag(e.amount, 1, 0::numeric) over (partition by invoice_id, head order by date) as change
    from excess e) c
  where c.change <> 0;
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
  perform ledger_private.cover_past_days(step, credit);
end;
$$;
