create function ledger_private.employee_json(employee ledger_private.employees) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('id', employee.id::text, 'code', employee.code, 'name', employee.name,
    'pay_group', employee.pay_group, 'segment', employee.segment, 'user_id', employee.user_id,
    'tax_id', employee.tax_id, 'bank_account', employee.bank_account, 'bank_code', employee.bank_code,
    'bank_account_name', employee.bank_account_name, 'left_on', employee.left_on);
end;
$$;

-- All null if there is none.
create function ledger_private.employee_by_code(book ledger_private.books, code text) returns ledger_private.employees
language plpgsql stable set search_path = '' set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
  return (select e from ledger_private.employees e where e.book_id = book.id and e.code = employee_by_code.code);
end;
$$;

create function ledger_private.find_employee(book ledger_private.books, code text) returns ledger_private.employees
language plpgsql stable set search_path = '' as $$
declare
  employee ledger_private.employees := ledger_private.employee_by_code(book, code);
begin
  if employee.id is null then
    perform ledger_private.refuse_unknown('employee', code, 'employee');
  end if;
  return employee;
end;
$$;

create function ledger_private.save_employee(employee ledger_private.employees) returns void
language plpgsql set search_path = '' as $$
begin
  if employee.left_on is not null then
    perform ledger_private.require_converted(b.calendar, employee.left_on, 'left_on')
    from ledger_private.books b where b.id = employee.book_id;
  end if;
  insert into ledger_private.employees (book_id, id, code, name, pay_group, segment, user_id, tax_id, bank_account,
    bank_code, bank_account_name, left_on)
  values (employee.book_id, employee.id, employee.code, employee.name, employee.pay_group, employee.segment,
    employee.user_id, employee.tax_id, employee.bank_account, employee.bank_code, employee.bank_account_name,
    employee.left_on)
  on conflict (book_id, id) do update
  set name = excluded.name, pay_group = excluded.pay_group, segment = excluded.segment, user_id = excluded.user_id,
    tax_id = excluded.tax_id, bank_account = excluded.bank_account, bank_code = excluded.bank_code,
    bank_account_name = excluded.bank_account_name, left_on = excluded.left_on;
exception when foreign_key_violation then
  perform ledger_private.refuse_unknown_user('user_id', employee.user_id);
end;
$$;

create function ledger_private.confidential_fields() returns text[]
language sql immutable set search_path = ''
return array['tax_id', 'bank_account', 'bank_code', 'bank_account_name'];

-- Comes before claim_key, whose refusal would show both values.
create function ledger_private.require_same_confidential(book ledger_private.books, employee jsonb) returns void
language plpgsql stable set search_path = '' set enable_seqscan = off as $$
begin
  perform ledger_private.fail('key_conflict', field, format(
    'Employee %s was first added with another %s. To change it, use update_employee.', employee -> 'code', field))
  from ledger_private.keys k, unnest(ledger_private.confidential_fields()) field
  where k.book_id = book.id and k.scope = 'employee' and k.key = employee ->> 'code'
    and k.content -> field is distinct from employee -> field;
end;
$$;

create function ledger_private.create_employee(book ledger_private.books, employee jsonb) returns jsonb
language plpgsql set search_path = '' as $$
declare
  claim record;
begin
  perform ledger_private.lock_payroll(book);
  perform ledger_private.require_same_confidential(book, employee);
  claim := ledger_private.claim_key(book, 'employee', employee ->> 'code', employee);
  if not claim.replayed then
    perform ledger_private.save_employee(jsonb_populate_record(null::ledger_private.employees,
      employee || jsonb_build_object('book_id', book.id, 'id', claim.id)));
  end if;
  return jsonb_build_object('status', ledger_private.status(claim.replayed, 'created'),
    'employee', ledger_private.employee_json(ledger_private.find_employee(book, employee ->> 'code')));
end;
$$;

create function ledger_private.create_employees(book ledger_private.books, employees jsonb) returns jsonb
language plpgsql set search_path = '' as $$
begin
  return ledger_private.batch_json(to_jsonb(array(
    select ledger_private.create_employee(book, item) from jsonb_array_elements(employees) item)), 'created');
end;
$$;

-- News of a leaver may come after a run has paid them. That is no reason to refuse it.
create function ledger_private.runs_after_leaving(employee ledger_private.employees) returns text[]
language plpgsql stable set search_path = '' as $$
begin
  return array(
    select r.id::text from ledger_private.paychecks p
    join ledger_private.pay_runs r on r.book_id = p.book_id and r.id = p.run_id
    where p.book_id = employee.book_id and p.employee_id = employee.id and r.state = 'posted' and r.kind = 'regular'
      and r.period_start > employee.left_on
    order by r.period_start);
end;
$$;

create function ledger_private.update_employee(book ledger_private.books, employee text, changes jsonb) returns jsonb
language plpgsql set search_path = '' as $$
declare
  earlier ledger_private.employees;
  wanted ledger_private.employees;
begin
  perform ledger_private.lock_payroll(book);
  earlier := ledger_private.find_employee(book, employee);
  wanted := jsonb_populate_record(earlier, changes);
  perform ledger_private.save_employee(wanted);
  if changes ? 'user_id' then
    perform ledger_private.forget_missing_user(book, 'employee', wanted.code);
  end if;
  return jsonb_build_object('status', ledger_private.status(wanted = earlier, 'updated'),
    'employee', ledger_private.employee_json(wanted), 'paid_after_leaving', ledger_private.runs_after_leaving(wanted));
end;
$$;

create function ledger_private.list_employees(book ledger_private.books, filter jsonb) returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
  patterns text[] := ledger_private.search_patterns(filter);
begin
  return ledger_private.page(array(
    select ledger_private.employee_json(e) from ledger_private.employees e
    where e.book_id = book.id and e.code > ledger_private.code_cursor(filter)
      and (not filter ? 'pay_group' or e.pay_group = filter ->> 'pay_group')
      and (not filter ? 'employee' or e.code = filter ->> 'employee')
      and (patterns is null or replace(lower(e.name || ' ' || e.code collate "default"), 'ς', 'σ') like all (patterns))
    order by e.code limit ledger_private.fetch_size(filter)), filter, 'code');
end;
$$;
