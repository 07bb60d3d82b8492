-- A draft's run, less the notes on one employee's lines.
create function ledger_private.without_notes_of(run jsonb, employee text) returns jsonb
language sql stable set search_path = ''
return jsonb_set(run, '{paychecks}', to_jsonb(array(
  select case when p ->> 'employee' = employee
    then jsonb_set(p, '{lines}', to_jsonb(array(select l - 'note' from jsonb_array_elements(p -> 'lines') l)))
    else p end
  from jsonb_array_elements(run -> 'paychecks') p)));

-- A note may give a personal reason, such as an illness.
create function ledger_private.erase_notes(book ledger_private.books, erased ledger_private.employees) returns void
language plpgsql set search_path = '' as $$
declare
  has_notes jsonpath := format('$.paychecks[*] ? (@.employee == %s).lines[*].note', to_jsonb(erased.code))::jsonpath;
begin
  with cleared as (
    update ledger_private.paychecks p set notes = null
    where p.book_id = book.id and p.employee_id = erased.id and p.notes is not null returning p.run_id
  )
  update ledger_private.keys k set content = k.content #- array['notes', erased.code]
  where k.book_id = book.id and k.scope = 'pay_run' and k.id in (select c.run_id from cleared c);
  update ledger_private.keys k set content = ledger_private.without_notes_of(k.content, erased.code)
  where k.book_id = book.id and k.scope = 'pay_draft' and k.content @? has_notes;
  update ledger_private.pay_drafts d set run = ledger_private.without_notes_of(d.run, erased.code)
  where d.book_id = book.id and d.run @? has_notes;
end;
$$;

create function ledger_private.erase_employee_in_payroll(book ledger_private.books, erased ledger_private.employees)
returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.lock_payroll(book);
  update ledger_private.employees e set name = 'Erased', user_id = null, link_generation = e.link_generation + 1,
    tax_id = null, bank_account = null, bank_code = null, bank_account_name = null
  where e.book_id = book.id and e.id = erased.id;
  update ledger_private.keys k set content = k.content - '{name,user_id}'::text[] - ledger_private.confidential_fields()
  where k.book_id = book.id and k.scope = 'employee' and k.key = erased.code;
  perform ledger_private.forget_missing_user(book, 'employee', erased.code);
  perform ledger_private.erase_notes(book, erased);
end;
$$;
