-- An employee has one opening per tax year, so new figures first take back any earlier ones.
create function ledger_private.set_opening_figures(book_id text, opening jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  given jsonb := ledger_private.parse(opening,
    '{"key": "key", "date": "date"}' || jsonb_build_object('employees', ledger_private.paychecks_shape()));
  day date := (given ->> 'date')::date;
  tax_year daterange := ledger_private.year_holding(day, book.tax_year_start);
  amounts jsonb := ledger_private.amounts_by_employee(given -> 'employees');
  claim record;
begin
  perform ledger_private.check_paychecks(book, given -> 'employees', 'employees', signed => false);
  claim := ledger_private.claim_key(book, 'opening_figures', given ->> 'key',
    jsonb_build_object('date', day, 'employees', amounts));

  if not claim.replayed then
    insert into ledger_private.year_to_date_rows (book_id, employee_id, source_id, pay_date, sign, opening, amounts)
    select book.id, e.id, r.source_id, r.pay_date, r.sign, true, r.amounts
    from jsonb_each(amounts) opened, ledger_private.find_employee(book, opened.key) e, lateral (
      (select y.source_id, y.pay_date, -1 as sign, y.amounts from ledger_private.year_to_date_rows y
       where y.book_id = book.id and y.employee_id = e.id and y.opening and y.pay_date <@ tax_year
       order by y.source_id desc limit 1)
      union all
      select claim.id, day, 1, opened.value
    ) r;
  end if;
  return jsonb_build_object('status', ledger_private.status(claim.replayed, 'created'));
end;
$$;
call ledger_private.publish('set_opening_figures',
  'Sets or corrects what employees were paid in a tax year before the ledger. Posts no entry.');
