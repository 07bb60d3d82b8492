-- One transaction's share of the sweep. Returns whether it found any work.
create function ledger_private.sweep_step() returns boolean
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.require_operator(), ledger_private.require_read_committed();
  -- One kind of work a transaction, most urgent first, so that their locks never mix.
  if ledger_private.sweep_schedules() then
    return true;
  elsif ledger_private.sweep_late_fees() then
    return true;
  elsif ledger_private.sweep_nights() then
    return true;
  elsif ledger_private.sweep_seals() then
    return true;
  elsif ledger_private.prune_tasks() then
    return true;
  end if;
  return ledger_private.expire_bodies();
end;
$$;
