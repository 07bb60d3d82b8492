-- What `onceledger restore` asks of the database, in one transaction and in replica mode, so that no trigger takes an old
-- row for news. The file's text is only ever a value: names are looked up in the catalogue, and the book's id is ours to
-- put in each row.

-- `rows` is a list of lists of text. A column that the file lacks takes its default.
create function ledger_private.restore_rows(book_id bigint, table_name text, columns text[], rows jsonb) returns void
language plpgsql set search_path = '' as $$
declare
  book_column text := (select t.book_column from ledger_private.backup_tables() t where t.name = table_name);
  names text;
  casts text;
  unknown text;
begin
  select string_agg(quote_ident(c.name), ', '), string_agg(format('(r ->> %s)::%s', given.place - 1, c.type), ', '),
    min(given.name) filter (where c.name is null)
  into names, casts, unknown
  from unnest(columns) with ordinality given (name, place)
  left join ledger_private.backup_columns(table_name, book_column) c on c.name = given.name;
  if book_column is null or unknown is not null then
    perform ledger_private.fail('invalid', null, format('The file has %s, which is no part of a book in release %s.',
      ledger_private.shown(to_jsonb(concat_ws('.', table_name, unknown))), ledger_private.version()));
  elsif exists (select from jsonb_array_elements(rows) r where jsonb_array_length(r) <> cardinality(columns)) then
    perform ledger_private.fail('invalid', null, format('A row of %s has too few or too many values.', table_name));
  end if;

  -- An id that Vault does not have makes it a lost secret, which can be given again.
  if exists (
    select from pg_catalog.pg_attribute a
    where a.attrelid = format('ledger_private.%I', table_name)::regclass and a.attname = 'secret_id'
  ) then
    names := names || ', secret_id';
    casts := casts || ', gen_random_uuid()';
  end if;
  execute format('insert into ledger_private.%I (%I, %s) select $1, %s from jsonb_array_elements($2) r',
    table_name, book_column, names, casts) using book_id, rows;
end;
$$;

-- Writes the book's own row, and says whether another book here has its key. The key then stays that book's.
create function ledger_private.begin_restore(book_id bigint, columns text[], book_row jsonb) returns boolean
language plpgsql set search_path = '' as $$
declare
  owner_place integer := array_position(columns, 'key_owner') - 1;
  present ledger_private.books;
  is_key_taken boolean;
begin
  perform pg_advisory_xact_lock(hashtextextended('restore:' || book_id, 0));
  select * into present from ledger_private.books b where b.id = book_id;
  if present.erasing then
    perform ledger_private.fail('key_conflict', 'book_id', format(
      'Book %s is still being erased in this project. Call erase_book until it has finished, and restore again.', book_id));
  elsif found then
    perform ledger_private.fail('key_conflict', 'book_id', format(
      'Book %s is already in this project, as %s. The file is whole. Putting the book back to it loses all that the book '
      'has gained since that backup. To do so, back the book up as it is now, erase it with erase_book, and restore again.',
      book_id, to_jsonb(present.name)));
  end if;

  is_key_taken := exists (
    select from ledger_private.books b
    where b.key_owner = (book_row ->> owner_place)::uuid and b.key = book_row ->> (array_position(columns, 'key') - 1));
  if is_key_taken then
    book_row := jsonb_set(book_row, array[owner_place::text], to_jsonb(gen_random_uuid()));
  end if;
  perform ledger_private.restore_rows(book_id, 'books', columns, jsonb_build_array(book_row));
  return is_key_taken;
end;
$$;

-- Replica mode silences foreign keys, so each is checked here. The statistics know nothing of these rows, so it is by
-- sorting both sides, which cannot go badly wrong.
create function ledger_private.require_parents(book ledger_private.books) returns void
language plpgsql set search_path = '' set enable_hashagg = off set jit = off as $$
declare
  link record;
  has_orphan boolean;
begin
  for link in
    select k.conrelid::regclass as child, ledger_private.column_list(k.conrelid, k.conkey) as child_columns,
      k.confrelid::regclass as parent, ledger_private.column_list(k.confrelid, k.confkey) as parent_columns
    from pg_catalog.pg_constraint k
    where k.contype = 'f' and k.conrelid in (select ledger_private.tables_children_first())
      and k.confrelid in (select ledger_private.tables_children_first())
  loop
    execute format('select exists (select %2$s from %1$s where book_id = $1 and (%2$s) is not null
      except select %4$s from %3$s where book_id = $1)', link.child, link.child_columns, link.parent, link.parent_columns)
    into has_orphan using book.id;
    if has_orphan then
      perform ledger_private.fail('invalid', null,
        format('A row of %s points at a row of %s that the file lacks.', link.child, link.parent));
    end if;
  end loop;
end;
$$;

-- Everyone who may sign in to some part of a book.
create function ledger_private.users_of(book_id bigint) returns setof ledger_private.missing_users
language sql stable set search_path = '' as $$
  select m.book_id, m.user_id, 'member', m.role collate "C" from ledger_private.members m where m.book_id = $1
  union all
  select e.book_id, e.user_id, 'employee', e.code from ledger_private.employees e
  where e.book_id = $1 and e.user_id is not null
  union all
  select w.book_id, w.user_id, 'holder', w.code from ledger_private.wallets w
  where w.book_id = $1 and w.user_id is not null;
$$;

-- Takes a user's access away, and notes what it was. History keeps their id.
create function ledger_private.set_aside_user(named ledger_private.missing_users) returns void
language plpgsql set search_path = '' set enable_seqscan = off as $$
begin
  insert into ledger_private.missing_users select named.* on conflict do nothing;
  case named.kind
    when 'member' then delete from ledger_private.members m where m.book_id = named.book_id and m.user_id = named.user_id;
    when 'employee' then
      update ledger_private.employees e set user_id = null where e.book_id = named.book_id and e.code = named.name;
    when 'holder' then
      update ledger_private.wallets w set user_id = null where w.book_id = named.book_id and w.code = named.name;
  end case;
end;
$$;

-- No row may point at a user whom this project lacks.
create function ledger_private.set_aside_missing_users(book ledger_private.books) returns void
language plpgsql set search_path = '' set enable_seqscan = off as $$
declare
  named ledger_private.missing_users;
begin
  for named in select * from ledger_private.users_of(book.id) loop
    -- Locked as a foreign key would, so that a user who is here stays until the commit.
    perform from auth.users u where u.id = named.user_id for key share;
    continue when found;
    perform ledger_private.set_aside_user(named);
  end loop;
end;
$$;

-- A merchant that another book here has claimed stays that book's. Returns the connections that are switched off for it.
create function ledger_private.yield_claimed_merchants(book ledger_private.books) returns setof uuid
language plpgsql set search_path = '' as $$
declare
  connection ledger_private.connections;
begin
  for connection in
    select * from ledger_private.connections c where c.book_id = book.id and c.connected order by c.gateway, c.merchant_id
  loop
    begin
      perform ledger_private.check_merchant_claim(connection, connection.claimed_by);
    exception when sqlstate 'PT409' then
      update ledger_private.connections c set connected = false where c.book_id = book.id and c.id = connection.id;
      return next connection.id;
    end;
  end loop;
end;
$$;

-- The highest id in a book's rows. Others stand inside keys and JSON, which is why the file also states its last.
create function ledger_private.highest_id(book ledger_private.books) returns bigint
language plpgsql stable set search_path = '' as $$
declare
  query text;
  of_table bigint;
  highest bigint;
begin
  for query in
    select format('select max(greatest(%s)) from ledger_private.%I where book_id = $1',
      string_agg(quote_ident(c.name), ', '), t.name)
    from ledger_private.backup_tables() t, ledger_private.backup_columns(t.name, t.book_column) c
    where c.type = 'bigint' and c.name ~ '(^|_)id$' group by t.name
  loop
    execute query into of_table using book.id;
    highest := greatest(highest, of_table);
  end loop;
  return highest;
end;
$$;

-- Ids must go on rising within the book. No rollback undoes this, so it comes after every check.
create function ledger_private.pass_ids(last_id bigint) returns void
language plpgsql set search_path = '' as $$
begin
  if last_id > 1e15 and last_id > (select s.last_value from ledger_private.ids s) then
    perform ledger_private.fail('invalid', null, 'The file has ids that would use up those of the whole project.');
  end if;
  perform pg_advisory_xact_lock(hashtextextended('onceledger_ids', 0));
  -- Other books draw ids between the look and the move. The margin keeps the move from going back behind them.
  perform setval('ledger_private.ids', last_id + 10000000) where nextval('ledger_private.ids') <= last_id;
end;
$$;

-- Checks the rows that have arrived, and returns what `verify` finds in them.
create function ledger_private.check_restored(book_id bigint) returns jsonb
language plpgsql set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.find_book(book_id::text);
begin
  -- The jobs work out the days of many books in one query, which a made-up zone would fail for all.
  perform ledger_private.today(book);
  perform ledger_private.require_parents(book);
  return ledger_private.verify(book, '{}') -> 'problems';
end;
$$;

-- Returns the connections that it disconnected.
create function ledger_private.finish_restore(book_id bigint, last_id bigint) returns jsonb
language plpgsql set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.find_book(book_id::text);
  disconnected uuid[] := array(select ledger_private.yield_claimed_merchants(book));
begin
  perform ledger_private.set_aside_missing_users(book);
  insert into ledger_private.verifications (book_id) values (book.id) on conflict do nothing;
  perform ledger_private.mark_loaded_lines(book.id);
  perform ledger_private.pass_ids(greatest(last_id, ledger_private.highest_id(book)));
  perform ledger_private.mark_restored(book.id);
  return to_jsonb(disconnected);
end;
$$;
