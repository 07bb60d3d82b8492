-- One transaction's share of the sweep. Returns whether it found any work.
create function ledger_private.sweep_step() returns boolean
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.require_operator(), ledger_private.require_read_committed();
  return ledger_private.sweep_schedules();
end;
$$;
