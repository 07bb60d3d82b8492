create type ledger_private.written as (entry ledger_private.entries, replayed boolean);

create function ledger_private.entry_by_key(book_id uuid, source text, key text) returns ledger_private.entries
language plpgsql stable set search_path = '' set enable_seqscan = off as $$
begin
  return (
    select e from ledger_private.entries e
    where e.book_id = entry_by_key.book_id and e.source = entry_by_key.source and e.key = entry_by_key.key);
end;
$$;

-- The entry that holds a draft's key, provided that it has the draft's content.
create function ledger_private.replay(draft ledger_private.draft) returns ledger_private.entries
language plpgsql stable set search_path = '' as $$
declare
  entry ledger_private.entries := ledger_private.entry_by_key(draft.book_id, draft.source, draft.key);
  first_date date := coalesce(entry.true_date, entry.date);
begin
  if draft.source = 'void' and draft.memo <> entry.memo then
    perform ledger_private.fail('already_voided', 'reason',
      format('Entry %s is already void, for the reason %s.', draft.reverses, to_jsonb(entry.memo)));
  end if;
  -- A defaulted date is not content: a retry after midnight is still a retry.
  perform ledger_private.require_same(draft.key,
    jsonb_build_object('date', coalesce(draft.true_date, draft.date, first_date), 'memo', draft.memo,
      'metadata', draft.metadata, 'lines', draft.lines, 'replaces', draft.replaces::text),
    jsonb_build_object('date', first_date, 'memo', entry.memo,
      'metadata', entry.metadata, 'lines', ledger_private.lines_json(entry), 'replaces', entry.replaces::text),
    draft.path);
  return entry;
end;
$$;

-- Checks a draft, unless its key is taken, and gives the row that it would become.
create function ledger_private.prepare_entry(book ledger_private.books, draft ledger_private.draft)
returns ledger_private.entries
language plpgsql set search_path = '' as $$
declare
  wanted_on date := coalesce(draft.date, ledger_private.today(book));
  lands_on date := greatest(wanted_on, book.closed_through + 1);
begin
  -- The key comes before the rules: a retry must replay even if its period has closed since.
  if (ledger_private.entry_by_key(book.id, draft.source, draft.key)).id is null then
    perform ledger_private.check_draft(book, draft);
  end if;
  return row(
    book.id, nextval('ledger_private.ids'), ledger_private.now(), lands_on, jsonb_array_length(draft.lines),
    draft.source, draft.key, draft.memo, draft.metadata,
    nullif(coalesce(draft.true_date, wanted_on), lands_on),
    draft.recorded_by, draft.source_id, draft.reverses, draft.replaces)::ledger_private.entries;
end;
$$;

create function ledger_private.announce_entry(book ledger_private.books, entry ledger_private.entries) returns void
language plpgsql set search_path = '' as $$
declare
  event text := case entry.source when 'void' then 'entry.voided' else 'entry.posted' end;
begin
  if ledger_private.is_heard(book, event) then
    perform ledger_private.announce(book, event, entry.id::text,
      jsonb_build_object('entry', ledger_private.entry_json(entry)));
  end if;
end;
$$;

-- The one writer. The caller holds the lock of each draft's book. Results are in the order of the drafts.
-- Without enable_seqscan = off, plans cached while the tables were empty made posting up to 15 times slower.
create function ledger_private.write_entries(drafts ledger_private.draft[]) returns ledger_private.written[]
language plpgsql set search_path = '' set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan
as $$
declare
  book ledger_private.books;
  prepared ledger_private.entries[];
  inserted boolean[];
  subscribers ledger_private.books[];
  results ledger_private.written[] := array[]::ledger_private.written[];
begin
  for i in 1 .. cardinality(drafts) loop
    if book.id is distinct from drafts[i].book_id then
      select * into book from ledger_private.books b where b.id = drafts[i].book_id;
    end if;
    prepared[i] := ledger_private.prepare_entry(book, drafts[i]);
    if book.subscribed <> '{}' then
      subscribers[i] := book;
    end if;
  end loop;

  with new_entries as (
    -- In key order, so that two batches that share keys cannot deadlock.
    insert into ledger_private.entries select * from unnest(prepared) e order by e.book_id, e.source, e.key, e.id
    on conflict on constraint entries_once do nothing
    returning id
  ), outcomes as materialized (
    select pair.entry, pair.draft, (pair.entry).id in (select n.id from new_entries n) as is_new
    from (select unnest(prepared) as entry, unnest(drafts) as draft) pair
  ), new_lines as (
    insert into ledger_private.lines (book_id, entry_id, date, number, account, amount, segment, payer_id)
    select (o.entry).book_id, (o.entry).id, (o.entry).date, l.number, l.line ->> 'account',
      ledger_private.signed_amount(l.line), l.line ->> 'segment', (l.line ->> 'payer_id')::bigint
    from outcomes o, jsonb_array_elements((o.draft).lines) with ordinality l (line, number)
    where o.is_new
  )
  select array_agg(o.is_new order by (o.entry).id) into inserted from outcomes o;

  for i in 1 .. cardinality(drafts) loop
    results[i] := row(case when inserted[i] then prepared[i] else ledger_private.replay(drafts[i]) end,
      not inserted[i]);
    if inserted[i] and subscribers[i].id is not null then
      perform ledger_private.announce_entry(subscribers[i], prepared[i]);
    end if;
  end loop;
  return results;
end;
$$;

create function ledger_private.write_entry(draft ledger_private.draft) returns ledger_private.written
language plpgsql set search_path = '' as $$
begin
  return (ledger_private.write_entries(array[draft]))[1];
end;
$$;

-- For a module's entry, whose lines may have netted to nothing. Returns its id, or null.
create function ledger_private.write_unless_empty(draft ledger_private.draft) returns bigint
language plpgsql set search_path = '' as $$
begin
  return case when draft.lines <> '[]' then ((ledger_private.write_entry(draft)).entry).id end;
end;
$$;

create function ledger_private.written_json(written ledger_private.written) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('status', ledger_private.status(written.replayed, 'posted'),
    'entry', ledger_private.entry_json(written.entry));
end;
$$;
