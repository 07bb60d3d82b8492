-- The database's own checks, behind the writer's. They are triggers because Postgres plans a check constraint anew
-- for each statement (20 µs for the one on reversals), and a foreign key locks the row that it finds (37 µs for two
-- accounts). No lock is needed: entries and accounts are never deleted.

-- A reversal's key is its original's id, so that entries_once also allows only one void.
create function ledger_private.require_whole_entries() returns trigger
language plpgsql set search_path = '' as $$
begin
  perform from new_entries e
  where case e.source when 'void' then e.key is distinct from e.reverses::text else e.reverses is not null end
    or (select l.number from ledger_private.lines l
        where l.book_id = e.book_id and l.entry_id = e.id and l.number = 1) is null;
  if found then
    perform ledger_private.fail('unbalanced', 'lines',
      'An entry must be written in one statement with its lines, and a reversal under its original''s id.');
  end if;
  return null;
end;
$$;

-- Lines added later fail this too, since they cannot be numbered 1 to line_count again.
create function ledger_private.require_balance() returns trigger
language plpgsql set search_path = '' as $$
begin
  perform from new_lines l group by l.book_id, l.entry_id, l.date
  having sum(l.amount) <> 0 or max(l.number) <> count(*)
    or count((select true from ledger_private.accounts a where a.book_id = l.book_id and a.code = l.account)) < count(*)
    or count(*) is distinct from (
      select e.line_count from ledger_private.entries e
      where e.book_id = l.book_id and e.id = l.entry_id and e.date - l.date = 0);
  if found then
    perform ledger_private.fail('unbalanced', 'lines',
      'An entry''s lines must arrive at once, on its date and on accounts of its book, and net to zero.');
  end if;
  return null;
end;
$$;

create trigger whole after insert on ledger_private.entries referencing new table as new_entries
for each statement execute function ledger_private.require_whole_entries();
alter table ledger_private.entries enable always trigger whole;

create trigger balanced after insert on ledger_private.lines referencing new table as new_lines
for each statement execute function ledger_private.require_balance();
alter table ledger_private.lines enable always trigger balanced;

create trigger permanent before update of book_id, code or delete or truncate on ledger_private.accounts
for each statement execute function ledger_private.refuse_change();
alter table ledger_private.accounts enable always trigger permanent;
