create function ledger_private.event_json(event ledger_private.gateway_events) returns jsonb
language sql stable set search_path = ''
return ledger_private.row_json(event) - '{digest,body}'::text[];

create function ledger_private.apply_event(book ledger_private.books, event ledger_private.gateway_events)
returns ledger_private.gateway_events
language plpgsql set search_path = '' as $$
begin
  begin
    perform ledger_private.apply_facts(book, c, event.facts)
    from ledger_private.connections c where c.book_id = book.id and c.id = event.connection_id;
    event.error := null;
  exception when others then
    -- Only a refusal is the event's own. Any other error fails the call, so that the gateway sends it again.
    if sqlstate not like 'PT%' then
      raise;
    end if;
    event.error := sqlerrm;
  end;
  update ledger_private.gateway_events e
  set state = case when event.error is null then 'applied' else 'failed' end, error = event.error
  where e.book_id = book.id and e.id = event.id returning * into event;
  return event;
end;
$$;

create function ledger_private.receive_gateway_event(connection_id text, event jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  connection ledger_private.connections := ledger_private.operator_connection(connection_id);
  book ledger_private.books := ledger_private.lock_book(connection.book_id::text, 'manage');
  given jsonb := ledger_private.parse(event,
    '{"type": "name", "body": "body", "error?": "reason", "facts": ["metadata", 0, 10]}');
  bytes bytea := decode(given ->> 'body', 'base64');
  stored ledger_private.gateway_events;
  replayed boolean;
begin
  insert into ledger_private.gateway_events (book_id, connection_id, digest, type, body, facts, state, error)
  values (book.id, connection.id, sha256(bytes), given ->> 'type', bytes, given -> 'facts',
    case when given ? 'error' then 'failed' else 'ignored' end, given ->> 'error')
  on conflict do nothing;
  replayed := not found;

  select * into stored from ledger_private.gateway_events e
  where e.book_id = book.id and e.connection_id = connection.id and e.digest = sha256(bytes) for no key update;
  if stored.state <> 'applied' and stored.facts <> '[]' then
    stored := ledger_private.apply_event(book, stored);
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'),
    'event', ledger_private.event_json(stored));
end;
$$;
call ledger_private.publish('receive_gateway_event', 'Stores a verified webhook and posts its facts. Operator only.');

create function ledger_private.list_gateway_events(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"state?": "applied|ignored|failed"}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.event_json(e) from ledger_private.gateway_events e
    where e.book_id = book.id and e.id < ledger_private.id_cursor(given)
      and (not given ? 'state' or e.state = given ->> 'state')
    order by e.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_gateway_events', 'Lists the webhooks received, newest first, with any failure.');
