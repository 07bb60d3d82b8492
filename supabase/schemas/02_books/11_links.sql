-- A signed link lets someone without a login read one thing until it expires: BOOK.SUBJECT.EXPIRY.SIGNATURE.

create function ledger_private.link_signature(purpose text, body text) returns text
language plpgsql stable set search_path = '' as $$
begin
  return encode(extensions.hmac(convert_to(purpose || '.' || body, 'UTF8'),
    (select s.link_secret from ledger_private.settings s), 'sha256'), 'hex');
end;
$$;

create function ledger_private.sign_link(book_id bigint, purpose text, subject text, days integer) returns text
language plpgsql stable set search_path = '' as $$
declare
  body text := concat_ws('.', book_id, subject,
    extract(epoch from ledger_private.now())::bigint + days * 86400);
begin
  return body || '.' || left(ledger_private.link_signature(purpose, body), 32);
end;
$$;

-- For the Edge Functions, which call as the operator on behalf of whoever holds the link.
create function ledger_private.open_link(token text, purpose text, out book_id bigint, out subject text)
language plpgsql stable set search_path = '' as $$
declare
  parts text[];
begin
  perform ledger_private.require_operator();
  parts := regexp_match(left(token, 200), '^(([0-9]{1,18})\.([0-9-]+)\.([0-9]{1,12}))\.([0-9a-f]{32})$');
  -- Digests, so that the time taken to compare tells nothing.
  if (md5(parts[5]) = md5(left(ledger_private.link_signature(purpose, parts[1]), 32))) is not true then
    perform ledger_private.fail('bad_token', 'token', 'This link is not valid. Check that it was copied whole.');
  elsif to_timestamp(parts[4]::bigint) <= ledger_private.now() then
    perform ledger_private.fail('link_expired', 'token', 'This link has expired. Ask for a new one.');
  end if;
  book_id := parts[2]::bigint;
  subject := parts[3];
end;
$$;
