-- The database's own check, behind the writer's: an entry and all its lines arrive in one statement and net to zero.
-- Lines added later fail it too, since they cannot be numbered 1 to line_count again.

create function ledger_private.require_lines() returns trigger
language plpgsql set search_path = '' as $$
begin
  if exists (
    select from new_entries e
    where (select l.number from ledger_private.lines l
           where l.book_id = e.book_id and l.entry_id = e.id and l.number = 1) is null
  ) then
    perform ledger_private.fail('unbalanced', 'lines', 'An entry must be written in one statement with its lines.');
  end if;
  return null;
end;
$$;

create function ledger_private.require_balance() returns trigger
language plpgsql set search_path = '' as $$
begin
  if exists (
    select from new_lines l group by l.book_id, l.entry_id, l.date
    having sum(l.amount) <> 0 or count(*) <> max(l.number) or count(*) is distinct from (
      select e.line_count from ledger_private.entries e
      where e.book_id = l.book_id and e.id = l.entry_id and e.date - l.date = 0)
  ) then
    perform ledger_private.fail('unbalanced', 'lines', 'An entry''s lines must arrive at once, on its date, and net to zero.');
  end if;
  return null;
end;
$$;

create trigger has_lines after insert on ledger_private.entries referencing new table as new_entries
for each statement execute function ledger_private.require_lines();
alter table ledger_private.entries enable always trigger has_lines;

create trigger balanced after insert on ledger_private.lines referencing new table as new_lines
for each statement execute function ledger_private.require_balance();
alter table ledger_private.lines enable always trigger balanced;
