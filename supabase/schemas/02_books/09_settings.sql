-- Only the operator sets a URL that the server calls, and it is HTTPS unless this is a local stack.
create function ledger_private.check_outbound_url(url text, field text) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.require_operator();
  if url not like 'https://%' and not (url ~ '^http://(127\.0\.0\.1|localhost)(:[0-9]+)?(/|$)' and exists (
    select from ledger_private.settings s where s.functions_url like 'http://127.0.0.1:%')) then
    perform ledger_private.refuse_value(to_jsonb(url), field, 'an https:// URL');
  end if;
end;
$$;

-- The token goes in the fragment, which browsers keep out of logs and Referer headers.
create function ledger_private.payer_page_url(token text) returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select s.payer_page_url || '#' || token from ledger_private.settings s);
end;
$$;

create function ledger_private.configure(settings jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  wanted ledger_private.settings;
begin
  perform ledger_private.require_operator();
  select * into wanted from ledger_private.settings for update;
  wanted := jsonb_populate_record(wanted, ledger_private.parse_changes(settings, '{"users_create_books?": "boolean",
    "functions_url?": "url", "payer_page_url?": "url", "hold_tasks?": "boolean"}', 'functions_url', 'payer_page_url'));
  wanted.functions_url := rtrim(wanted.functions_url, '/');
  -- The last two are how the database reaches the functions under `supabase start`.
  if wanted.functions_url !~ '^(https://|http://(127\.0\.0\.1|localhost|kong|host\.docker\.internal)[:/])' then
    perform ledger_private.refuse_value(settings -> 'functions_url', 'functions_url', 'an https:// URL');
  end if;
  update ledger_private.settings s
  set users_create_books = wanted.users_create_books, functions_url = wanted.functions_url,
    payer_page_url = wanted.payer_page_url, hold_tasks = wanted.hold_tasks
  where s.only_row and s <> wanted;
  return jsonb_build_object('status', ledger_private.status(not found, 'updated'),
    'settings', to_jsonb(wanted) - '{only_row,link_secret}'::text[]);
end;
$$;
call ledger_private.publish('configure', 'Changes the settings of the whole project. Operator only.');
