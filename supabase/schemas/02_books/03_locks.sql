-- Writers share a book's lock. Whatever changes the rules that they apply (a close, the calendar, an archived
-- account, the members) takes it alone, so no writer acts on rules that have since changed.
-- The lock's key is the book's id, which is random, and so stays clear of an app's own advisory locks.

create function ledger_private.require_read_committed() returns void
language plpgsql stable set search_path = '' as $$
begin
  -- At a stricter level, a writer that waited for a lock would still see the book as it was before.
  if current_setting('transaction_isolation') <> 'read committed' then
    perform ledger_private.fail('isolation_level', null,
      format('This transaction is %s; the ledger writes only at read committed.',
        current_setting('transaction_isolation')));
  end if;
end;
$$;

-- The first step of every write: checks the caller, locks, and returns the book as it is after any wait.
create function ledger_private.lock_book(book_id text, duty text) returns ledger_private.books
language plpgsql set search_path = '' as $$
begin
  -- A stranger never waits for the lock, and loses it with the refusal. Trying first saves one check of two.
  if current_setting('transaction_isolation') <> 'read committed'
    or not pg_try_advisory_xact_lock_shared(ledger_private.as_id(book_id)) then
    perform ledger_private.require_read_committed(), pg_advisory_xact_lock_shared(book.id)
    from ledger_private.authorize(book_id, duty) book;
  end if;
  return ledger_private.authorize(book_id, duty);
end;
$$;

-- New writers queue behind this while it waits, hence the short timeout.
create function ledger_private.lock_book_alone(book_id text, duty text) returns ledger_private.books
language plpgsql set search_path = '' set lock_timeout = '2s' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, duty);
begin
  perform ledger_private.require_read_committed(), pg_advisory_xact_lock(book.id);
  return ledger_private.authorize(book_id, duty);
end;
$$;
