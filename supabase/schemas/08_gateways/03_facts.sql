create function ledger_private.fact_lines(accounts jsonb, fact jsonb) returns setof jsonb
language sql stable set search_path = ''
begin atomic
  select ledger_private.line(accounts ->> l.purpose, l.amount)
  from jsonb_to_record(fact) f (kind text, amount numeric, tax numeric), lateral (values
    ('payment', 'clearing', f.amount),
    ('payment', 'unapplied', -f.amount),
    ('gateway_fee', 'gateway_fees', f.amount - coalesce(f.tax, 0)),
    ('gateway_fee', 'tax', f.tax),
    ('gateway_fee', 'clearing', -f.amount)
  ) l (kind, purpose, amount)
  where l.kind = f.kind and l.amount <> 0;
end;

-- Records the facts that are new. They are about one payment, and what is learnt together posts as one entry.
create function ledger_private.apply_facts(book ledger_private.books, connection ledger_private.connections, facts jsonb)
returns void
language plpgsql set search_path = '' as $$
declare
  fact jsonb;
  claim record;
  fresh ledger_private.facts[];
  lines jsonb[] := array[]::jsonb[];
  day date;
  posted_as bigint;
begin
  facts := ledger_private.parse(facts, '[{"kind": "payment|gateway_fee", "reference": "code",
    "amount": "amount_or_zero", "tax?": "amount_or_zero", "currency": "name", "at": "amount"}, 1, 10]', 'facts');
  for fact in select f from jsonb_array_elements(facts) f order by f ->> 'kind' desc loop
    claim := ledger_private.claim_key(book, 'fact:' || connection.id, concat(fact ->> 'kind', ':', fact ->> 'reference'),
      jsonb_build_object('amount', fact -> 'amount', 'currency', fact -> 'currency'));
    continue when claim.replayed;
    if fact ->> 'currency' <> book.currency then
      perform ledger_private.fail('wrong_currency', 'currency', format('%s %s is in %s, but the book is in %s.',
        fact ->> 'kind', fact ->> 'reference', fact ->> 'currency', book.currency));
    end if;
    day := (to_timestamp((fact ->> 'at')::bigint) at time zone book.time_zone)::date;
    fresh := fresh || row(book.id, connection.id, fact ->> 'kind', fact ->> 'reference', claim.id,
      (fact ->> 'amount')::bigint, day, null)::ledger_private.facts;
    lines := lines || array(select ledger_private.fact_lines(connection.accounts, fact));
  end loop;

  if cardinality(lines) > 0 and day >= connection.starts_on then
    posted_as := ((ledger_private.write_entry(ledger_private.new_draft(book.id, 'gateway', jsonb_build_object(
      'key', concat_ws(':', connection.id, fresh[1].kind, fresh[1].reference), 'source_id', fresh[1].id,
      'date', day, 'movable', true, 'lines', lines,
      'memo', concat_ws(' ', initcap(connection.gateway), replace(fresh[1].kind, '_', ' '), fresh[1].reference)
    )))).entry).id;
  end if;
  insert into ledger_private.facts
  select f.book_id, f.connection_id, f.kind, f.reference, f.id, f.amount, f.happened_on, posted_as from unnest(fresh) f;
end;
$$;
