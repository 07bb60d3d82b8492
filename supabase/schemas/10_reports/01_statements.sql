-- Each account's net debits between two days, if not zero. A null first day is the beginning.
create function ledger_private.account_totals(book ledger_private.books, first_day date, last_day date, of_segment text)
returns table (account text, name text, type text, net_debits numeric)
language plpgsql stable set search_path = '' as $$
declare
  seal ledger_private.seals := ledger_private.last_seal(book, last_day);
  since date := coalesce(first_day, '-infinity');
begin
  return query
  select * from (
    select a.code::text, a.name, a.type, case
      when first_day is null and of_segment is null then ledger_private.net_debits(book.id, a.code, seal, last_day)
      else (
        select sum(l.amount) from ledger_private.lines l
        where l.book_id = book.id and l.account = a.code and (of_segment is null or l.segment = of_segment)
          and l.date between since and last_day) end as total
    from ledger_private.accounts a where a.book_id = book.id order by a.code offset 0) t
  where t.total <> 0;
end;
$$;

create function ledger_private.trial_balance(book_id text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  day date := ledger_private.as_of_day(book, as_of);
begin
  return (
    select jsonb_build_object('as_of', day,
      'debits', coalesce(sum(greatest(t.net_debits, 0)), 0)::text,
      'credits', coalesce(sum(greatest(-t.net_debits, 0)), 0)::text,
      'rows', coalesce(jsonb_agg(jsonb_build_object('account', t.account, 'name', t.name, 'type', t.type,
        'debit', greatest(t.net_debits, 0)::text, 'credit', greatest(-t.net_debits, 0)::text)
        order by t.account collate "C"), '[]'))
    from ledger_private.account_totals(book, null, day, null) t);
end;
$$;
call ledger_private.publish('trial_balance', 'Every account''s balance as a debit or a credit, as of a day.');

-- {type: {rows, total}} for each type asked for, on its normal side.
create function ledger_private.sections(
  book ledger_private.books, first_day date, last_day date, of_segment text, types text[]
) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (
    with totals as materialized (select * from ledger_private.account_totals(book, first_day, last_day, of_segment))
    select jsonb_object_agg(wanted, (
      select jsonb_build_object('total', coalesce(sum(amount), 0)::text, 'rows', coalesce(jsonb_agg(
        jsonb_build_object('account', t.account, 'name', t.name, 'amount', amount::text)
        order by t.account collate "C"), '[]'))
      from totals t, ledger_private.on_normal_side(t.type, t.net_debits) amount where t.type = wanted))
    from unnest(types) wanted);
end;
$$;

create function ledger_private.profit_in(sections jsonb) returns numeric
language sql immutable set search_path = ''
return (sections #>> '{income,total}')::numeric - (sections #>> '{expense,total}')::numeric;

-- A report's days: by default the fiscal year so far.
create function ledger_private.report_days(
  book ledger_private.books, given jsonb, out first_day date, out last_day date
) language plpgsql stable set search_path = '' as $$
begin
  last_day := coalesce((given ->> 'to')::date, greatest(ledger_private.today(book), (given ->> 'from')::date));
  first_day := coalesce(lower(ledger_private.days_of(given)),
    lower(ledger_private.year_holding(last_day, book.fiscal_year_start)));
end;
$$;

create function ledger_private.profit_and_loss(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse(coalesce(filter, '{}'), '{"from?": "date", "to?": "date", "segment?": "code"}');
  days record := ledger_private.report_days(book, given);
  result jsonb := ledger_private.sections(book, days.first_day, days.last_day, given ->> 'segment', '{income,expense}');
begin
  return result || jsonb_build_object('from', days.first_day, 'to', days.last_day,
    'profit', ledger_private.profit_in(result)::text);
end;
$$;
call ledger_private.publish('profit_and_loss', 'Income less expenses between two days.');

-- No closing entry is ever posted: earnings are worked out from income and expenses.
create function ledger_private.balance_sheet(book_id text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  day date := ledger_private.as_of_day(book, as_of);
  whole jsonb := ledger_private.sections(book, null, day, null, '{asset,liability,equity,income,expense}');
  retained numeric := ledger_private.profit_in(ledger_private.sections(book, null,
    lower(ledger_private.year_holding(day, book.fiscal_year_start)) - 1, null, '{income,expense}'));
begin
  return whole - '{income,expense}'::text[] || jsonb_build_object('as_of', day, 'retained_earnings', retained::text,
    'current_earnings', (ledger_private.profit_in(whole) - retained)::text);
end;
$$;
call ledger_private.publish('balance_sheet', 'Assets, liabilities and equity as of a day, with earnings worked out.');
