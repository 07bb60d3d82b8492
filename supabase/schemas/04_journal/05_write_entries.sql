create type ledger_private.written as (entry ledger_private.entries, lines jsonb, replayed boolean);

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

-- The row that a draft would become.
create function ledger_private.prepare_entry(book ledger_private.books, draft ledger_private.draft)
returns ledger_private.entries
language plpgsql set search_path = '' as $$
declare
  wanted_on date := coalesce(draft.date, ledger_private.today(book));
  lands_on date := greatest(wanted_on, book.closed_through + 1);
begin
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

-- The one writer. The caller holds the lock of each draft's book, and passes the book if it has it at hand, else null.
-- Results are in the order of the drafts.
-- Without enable_seqscan = off, plans cached while the tables were empty made posting up to 15 times slower.
create function ledger_private.write_entries(drafts ledger_private.draft[], book ledger_private.books)
returns ledger_private.written[]
language plpgsql set search_path = '' set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan
as $$
declare
  draft ledger_private.draft;
  entry ledger_private.entries;
  line jsonb;
  entry_rows ledger_private.entries[];
  line_rows ledger_private.lines[];
  subscribers ledger_private.books[];
  inserted bigint[];
  new_count integer := 0;
  results ledger_private.written[] := array[]::ledger_private.written[];
begin
  for i in 1 .. cardinality(drafts) loop
    draft := drafts[i];
    if book.id is distinct from draft.book_id then
      select * into book from ledger_private.books b where b.id = draft.book_id;
    end if;
    perform ledger_private.check_draft(book, draft);
    entry := ledger_private.prepare_entry(book, draft);
    entry_rows[i] := entry;
    for number in 1 .. entry.line_count loop
      line := draft.lines -> (number - 1);
      line_rows := array_append(line_rows, row(book.id, entry.id,
        coalesce((line ->> 'debit')::bigint, -(line ->> 'credit')::bigint), entry.date, number,
        line ->> 'account', line ->> 'segment', (line ->> 'payer_id')::bigint)::ledger_private.lines);
    end loop;
    if book.subscribed <> '{}' then
      subscribers[i] := book;
    end if;
  end loop;

  with new_entries as (
    -- In key order, so that two batches that share keys cannot deadlock.
    insert into ledger_private.entries select * from unnest(entry_rows) e order by e.book_id, e.source, e.key, e.id
    on conflict on constraint entries_once do nothing
    returning id
  ), new_lines as (
    -- `is true` makes this a hashed lookup; as a join, it could be planned for ten rows and get 20,000.
    insert into ledger_private.lines select * from unnest(line_rows) l
    where (l.entry_id in (select n.id from new_entries n)) is true
  )
  select array(select n.id from new_entries n order by n.id) into inserted;

  -- Both lists are in order of id.
  for i in 1 .. cardinality(drafts) loop
    if entry_rows[i].id = inserted[new_count + 1] then
      new_count := new_count + 1;
      results[i] := row(entry_rows[i], drafts[i].lines, false)::ledger_private.written;
      if subscribers[i].id is not null then
        perform ledger_private.announce_entry(subscribers[i], entry_rows[i]);
      end if;
    else
      results[i] := row(ledger_private.replay(drafts[i]), drafts[i].lines, true)::ledger_private.written;
    end if;
  end loop;
  return results;
end;
$$;

create function ledger_private.write_entry(draft ledger_private.draft) returns ledger_private.written
language plpgsql set search_path = '' as $$
begin
  return (ledger_private.write_entries(array[draft], null))[1];
end;
$$;

-- For a module's entry, whose lines may have netted to nothing. Returns its id, or null.
create function ledger_private.write_unless_empty(draft ledger_private.draft) returns bigint
language plpgsql set search_path = '' as $$
begin
  return case when draft.lines <> '[]' then ((ledger_private.write_entry(draft)).entry).id end;
end;
$$;

-- A new entry is shown as it was just written; reading it back took a twelfth of a post.
create function ledger_private.written_json(written ledger_private.written) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  if written.replayed then
    return jsonb_build_object('status', 'replayed', 'entry', ledger_private.entry_json(written.entry));
  end if;
  return jsonb_build_object('status', 'posted',
    'entry', ledger_private.shape_entry(written.entry, written.lines, null));
end;
$$;
