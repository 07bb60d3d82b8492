-- Secrets live in Vault, as one JSON object for each thing that has some. Only a definer can read them.

create function ledger_private.store_secrets(secrets jsonb) returns uuid
language plpgsql set search_path = '' as $$
begin
  return vault.create_secret(jsonb_build_object('secrets', secrets)::text, 'onceledger:' || gen_random_uuid());
end;
$$;

-- {secrets, previous_secrets}; the latter only while a rotation overlaps.
create function ledger_private.read_secrets(secret_id uuid) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  stored jsonb := (select s.decrypted_secret::jsonb from vault.decrypted_secrets s where s.id = secret_id);
begin
  return jsonb_build_object('secrets', stored -> 'secrets', 'previous_secrets',
    case when (stored ->> 'until')::timestamptz > ledger_private.now() then stored -> 'previous' end);
end;
$$;

-- The old ones overlap for three days by default, which is as long as any gateway retries a webhook that they signed.
create function ledger_private.rotate_secrets(secret_id uuid, changes jsonb, overlap_hours integer) returns jsonb
language plpgsql set search_path = '' as $$
declare
  old jsonb := (select ledger_private.read_secrets(secret_id)) -> 'secrets';
  replayed boolean := old @> changes;
begin
  perform vault.update_secret(secret_id, jsonb_build_object('secrets', old || changes, 'previous', old,
    'until', ledger_private.now() + interval '1 hour' * coalesce(overlap_hours, 72))::text)
  where not replayed;
  return jsonb_build_object('status', ledger_private.status(replayed, 'updated'));
end;
$$;
