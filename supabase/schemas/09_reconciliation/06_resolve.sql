create function ledger_private.resolve_discrepancy(book_id text, resolution jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(resolution, '{"discrepancy_id": "name", "note": "reason",
    "correction?": {"account": "code", "amount": "signed_amount", "date?": "date"}}');
  wanted bigint := ledger_private.as_id(given ->> 'discrepancy_id');
  discrepancy ledger_private.discrepancies :=
    (select d from ledger_private.discrepancies d where d.book_id = book.id and d.id = wanted);
  correction jsonb := given -> 'correction';
  to_clearing numeric := coalesce((correction ->> 'amount')::numeric, 0);
  replayed boolean;
  posted_as bigint;
begin
  if discrepancy.id is null then
    perform ledger_private.refuse_unknown('discrepancy_id', given ->> 'discrepancy_id', 'discrepancy');
  end if;
  perform ledger_private.lock_reports(ledger_private.find_connection(book, discrepancy.connection_id::text));
  replayed := (ledger_private.claim_key(book, 'resolution', discrepancy.id::text, given)).replayed;

  if not replayed then
    if exists (select from ledger_private.resolutions r where r.book_id = book.id and r.discrepancy_id = wanted) then
      perform ledger_private.fail('key_conflict', 'discrepancy_id', 'This has settled since, and needs nothing more.');
    elsif to_clearing <> 0 then
      perform ledger_private.require_account(book, correction ->> 'account', 'correction.account');
      posted_as := ledger_private.write_unless_empty(ledger_private.new_draft(book.id, 'reconciliation',
        jsonb_build_object('key', wanted::text, 'source_id', wanted, 'date', correction -> 'date', 'path', 'correction',
        'memo', left(discrepancy.reference || ': ' || (given ->> 'note'), 1000),
        'lines', ledger_private.gateway_lines(ledger_private.find_connection(book, discrepancy.connection_id::text),
          '{clearing}', array[to_clearing]) || ledger_private.line(correction ->> 'account', -to_clearing))));
    end if;
    insert into ledger_private.resolutions (book_id, discrepancy_id, note, to_clearing, entry_id, recorded_by)
    values (book.id, wanted, given ->> 'note', to_clearing, posted_as, ledger_private.caller());
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'),
    'discrepancy', ledger_private.discrepancy_json(discrepancy));
end;
$$;
call ledger_private.publish('resolve_discrepancy',
  'Closes a discrepancy with a note and, if money must move, an entry.');
