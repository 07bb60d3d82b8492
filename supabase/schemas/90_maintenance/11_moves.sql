-- A move: freeze the book, back it up, restore it in another project, and release the copy.

-- Twilio most often answers within a second, and only the worker that waits for it can say whether a message went out.
create function ledger_private.await_messages_in_flight(book_id bigint) returns void
language plpgsql set search_path = '' as $$
begin
  for look in 1 .. 40 loop
    exit when not exists (
      select from ledger_private.tasks t
      where t.book_id = await_messages_in_flight.book_id and t.state = 'running' and not t.repeatable
        and t.run_at > ledger_private.now());
    perform pg_sleep(0.05);
  end loop;
end;
$$;

-- No worker can report to a frozen book. What is safe to repeat waits for the release, and the rest for a person.
create function ledger_private.end_leases(book ledger_private.books) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.end_attempt(t, case when t.repeatable then '{"state": "continue"}'::jsonb
    else '{"state": "delivery_unknown", "error": "The book was frozen while this was being sent."}'::jsonb end)
  from ledger_private.tasks t where t.book_id = book.id and t.state = 'running';
end;
$$;

create function ledger_private.move_result(book_id bigint, replayed boolean) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('status', ledger_private.status(replayed, 'updated'),
    'book', ledger_private.book_json(ledger_private.book_by_id(book_id), null),
    'delivery_unknown', (
      select count(*) from ledger_private.tasks t
      where t.book_id = move_result.book_id and t.state = 'delivery_unknown' and abs(t.id) > 0));
end;
$$;

-- It takes the book's lock itself, and last, since the workers that it waits for need that lock to report.
create function ledger_private.freeze_book(book ledger_private.books) returns jsonb
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.stop_background(book.id);
  perform ledger_private.await_messages_in_flight(book.id);
  book := ledger_private.operator_exclusive_write(book.id::text);
  -- Undoing such a freeze would release the copy, perhaps beside a live original.
  if book.restored_at is not null then
    perform ledger_private.fail('book_not_released', null, format('Book %s here is a restored copy that sends nothing '
      'yet, so it cannot be frozen. If you meant the original, freeze that in its own project. To move this copy on, '
      'release it first.', book.id));
  elsif book.frozen_at is null then
    perform ledger_private.end_leases(book);
    -- Its work stays due, and the first round after a release finds it again.
    delete from ledger_private.turns t where t.book_id = book.id;
    update ledger_private.books b set frozen_at = ledger_private.now() where b.id = book.id;
  end if;
  return ledger_private.move_result(book.id, book.frozen_at is not null);
end;
$$;

-- The last step of a restore, on the rows as they were in the original.
create function ledger_private.mark_restored(book_id bigint) returns void
language plpgsql set search_path = '' as $$
begin
  update ledger_private.books b
  set original_ran_through = 'infinity',
    last_copied_task = (select max(t.id) from ledger_private.tasks t where t.book_id = b.id)
  where b.id = book_id and b.frozen_at is null;
  update ledger_private.books b set frozen_at = null, restored_at = ledger_private.now() where b.id = book_id;
end;
$$;

-- Only messages are in doubt. An app knows a webhook again by its id, and the worker asks for a refund before making it.
create function ledger_private.doubt_copied_messages(book ledger_private.books) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.doubt_message(t) from ledger_private.tasks t
  where t.book_id = book.id and t.state = 'pending' and not t.repeatable and t.id <= book.last_copied_task;
end;
$$;

create function ledger_private.release_book(book ledger_private.books) returns jsonb
language plpgsql set search_path = '' as $$
declare
  replayed boolean := book.frozen_at is null and book.restored_at is null;
begin
  if not replayed then
    perform ledger_private.doubt_copied_messages(book);
    update ledger_private.books b
    set frozen_at = null, restored_at = null, last_copied_task = null, original_ran_through =
      case b.original_ran_through when 'infinity' then ledger_private.today(book) else b.original_ran_through end
    where b.id = book.id;
    perform ledger_private.wake_worker();
  end if;
  return ledger_private.move_result(book.id, replayed)
    || jsonb_build_object('lacks', ledger_private.book_lacks(book.id));
end;
$$;

-- Members come first, and a thousand users at most are named, so that mending them brings the next into view.
create function ledger_private.book_lacks(book_id bigint) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object(
    'secrets', array(
      select jsonb_build_object('kind', l.kind, 'id', l.id, 'mend_with', l.mend_with)
      from ledger_private.lost_secrets(book_lacks.book_id) l order by l.kind, l.id),
    'users', array(
      select jsonb_build_object('kind', u.kind, 'user_id', u.user_id, 'name', u.name, 'mend_with',
        case u.kind when 'member' then 'set_member' when 'employee' then 'update_employee' else 'update_wallet' end)
      from ledger_private.missing_users u where u.book_id = book_lacks.book_id
      order by u.kind <> 'member', u.kind, u.name, u.user_id limit 1000),
    'user_count', (select count(*) from ledger_private.missing_users u where u.book_id = book_lacks.book_id));
end;
$$;

create function ledger_private.get_lacks(book ledger_private.books) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.book_lacks(book.id);
end;
$$;

create function ledger_private.restored_books_health() returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.health_check('restored_books', (
    select ledger_private.trouble(count(*), 'Restored books that send nothing yet', min(b.id::text))
    from ledger_private.books b where b.restored_at is not null),
    'Unless it is only a copy to look at, give it what get_lacks names, and run `onceledger release --book ID`.');
end;
$$;
