insert into ledger_private.settings default values on conflict do nothing;

do $$
begin
  if to_regnamespace('cron') is null then
    create extension pg_cron;
  end if;
  if to_regnamespace('net') is null then
    create extension pg_net with schema extensions;
  end if;
  perform vault.create_secret(encode(extensions.gen_random_bytes(32), 'hex'), 'onceledger:worker')
  where ledger_private.worker_token() is null;
end;
$$;

-- Every 15 minutes, since every zone's midnight falls on a quarter hour. The loop is a bare block because a
-- procedure that commits cannot set its search path. It stops short of the platform's 120-second statement timeout.
select cron.schedule('onceledger_sweep', '*/15 * * * *', $job$
do $$
declare
  stop_at timestamptz := clock_timestamp() + interval '100 seconds';
begin
  while clock_timestamp() < stop_at and ledger_private.sweep_step() loop
    commit;
  end loop;
end;
$$
$job$);

select cron.schedule('onceledger_worker', '* * * * *', 'select ledger_private.tend_tasks()');

-- Hourly, since each book's night comes at its own hour.
select cron.schedule('onceledger_nightly', '7 * * * *', $job$
do $$
declare
  stop_at timestamptz := clock_timestamp() + interval '80 seconds';
begin
  while clock_timestamp() < stop_at and ledger_private.verify_step() loop
    commit;
  end loop;
end;
$$
$job$);
