create function ledger_private.payslip_document(token text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  link record := ledger_private.open_link(token, 'payslip');
  book ledger_private.books := ledger_private.authorize(link.book_id::text, 'operate');
  run ledger_private.pay_runs := ledger_private.find_pay_run(book, split_part(link.subject, '-', 1), 'token');
begin
  return (
    select ledger_private.payslip_json(p, run) || ledger_private.denomination(book) || jsonb_build_object(
      'institution', book.name, 'address', book.address, 'mode', book.mode, 'component_details', array(
        select jsonb_build_object('code', c.code, 'name', c.name, 'kind', c.kind) from ledger_private.pay_components c
        where c.book_id = book.id order by c.code))
    from ledger_private.paychecks p
    where p.book_id = book.id and p.run_id = run.id and p.employee_id = split_part(link.subject, '-', 2)::bigint);
end;
$$;
call ledger_private.publish('payslip_document', 'What a signed link''s payslip says. Operator only.');
