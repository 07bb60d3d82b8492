-- The only reader of the clock. Tests replace this function; a setting would let any role move time.
create function ledger_private.now() returns timestamptz
language plpgsql stable set search_path = '' as $$
begin
  return transaction_timestamp();
end;
$$;

-- A date as keys and messages spell it, whatever the session's DateStyle.
create function ledger_private.iso(day date) returns text
language plpgsql stable set search_path = '' as $$
begin
  return to_char(day::timestamp, 'YYYY-MM-DD');
end;
$$;
