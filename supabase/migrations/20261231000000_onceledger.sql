-- Generated from supabase/schemas/ by `npm run migration`. Do not edit.

-- supabase/schemas/01_base/01_schemas.sql

create schema ledger;
comment on schema ledger is 'The onceledger API. Expose this schema.';

create schema ledger_private;
comment on schema ledger_private is 'The tables and logic of onceledger. Never expose this schema.';

create extension if not exists pgcrypto with schema extensions;

-- One sequence for every row, so that an id of one kind never finds a row of another.
create sequence ledger_private.ids;

-- supabase/schemas/01_base/02_errors.sql

-- The catalogue of refusals. PostgREST answers SQLSTATE PTnnn with HTTP status nnn.
create function ledger_private.error_statuses() returns jsonb
language sql immutable set search_path = ''
return '{
  "invalid": 400, "missing": 400, "unknown_field": 400, "invalid_rule": 400, "unsupported_rule": 400,
  "forbidden": 403, "bad_token": 403, "link_expired": 403,
  "not_found": 404,
  "key_conflict": 409, "already_voided": 409, "already_posted": 409, "already_skipped": 409,
  "already_connected": 409, "period_overlaps": 409, "already_replaced": 409, "draft_closed": 409,
  "already_assigned": 409, "task_state": 409,
  "over_limit": 413,
  "unbalanced": 422, "period_closed": 422, "future_close": 422, "account_archived": 422, "account_managed": 422,
  "account_type": 422, "not_voidable": 422, "last_owner": 422, "isolation_level": 422, "append_only": 422,
  "rule_never_lands": 422, "backfill_undecided": 422, "behind_watermark": 422, "not_an_occurrence": 422,
  "schedule_ended": 422, "mixed_modes": 422, "wrong_currency": 422, "bad_rows": 422,
  "amount_too_large": 422, "nothing_to_waive": 422, "nothing_due": 422
}'::jsonb;

-- Stable, not immutable: the planner would run an immutable call while planning a branch that is never taken.
create function ledger_private.fail(code text, field text, message text, extra jsonb default '{}') returns void
language plpgsql stable set search_path = '' as $$
begin
  raise exception using
    errcode = 'PT' || (ledger_private.error_statuses() ->> code),
    message = message,
    detail = jsonb_build_object('code', code, 'field', field) || extra;
end;
$$;

-- A value as a message quotes it.
create function ledger_private.shown(value jsonb) returns text
language sql immutable set search_path = ''
return case
  when value is null then 'absent'
  when length(value::text) > 80 then left(value::text, 77) || '...'
  else value::text
end;

create type ledger_private.problem as (field text, code text, message text);

-- Refuses a call of many rows for all of its faults at once. The message has the first 20, and the detail has all.
create function ledger_private.refuse_rows(field text, problems ledger_private.problem[]) returns void
language plpgsql stable set search_path = '' as $$
begin
  if cardinality(problems) > 0 then
    perform ledger_private.fail('bad_rows', field, concat('Nothing was written. Mend these and send it again: ',
      (select string_agg(p.field || ': ' || p.message, '; ') from unnest(problems[:20]) p),
      '; and ' || nullif(greatest(cardinality(problems) - 20, 0), 0) || ' more', '.'),
      jsonb_build_object('problems', problems));
  end if;
end;
$$;

-- supabase/schemas/01_base/03_clock.sql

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

-- The fiscal or tax year that holds a day, for a year that starts on MM-DD.
create function ledger_private.year_holding(day date, starts text) returns daterange
language plpgsql immutable set search_path = '' as $$
declare
  first_day date := make_date(extract(year from day)::integer, left(starts, 2)::integer, right(starts, 2)::integer);
begin
  if first_day > day then
    first_day := (first_day - interval '1 year')::date;
  end if;
  return daterange(first_day, (first_day + interval '1 year')::date);
end;
$$;

-- supabase/schemas/01_base/04_currencies.sql

-- Decimal places by ISO 4217; null for a code that is not a current currency.
create function ledger_private.currency_exponent(currency text) returns integer
language sql immutable set search_path = ''
return case
  when currency !~ '^[A-Z]{3}$' then null
  when strpos('BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF', currency) > 0 then 0
  when strpos('BHD IQD JOD KWD LYD OMR TND', currency) > 0 then 3
  when strpos('CLF UYW', currency) > 0 then 4
  when strpos('
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CNY COP
    CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR
    JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN
    NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP
    SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD UYU UZS VED VES WST XCD XCG YER ZAR ZMW ZWG', currency) > 0 then 2
end;

-- supabase/schemas/01_base/05_parse_scalar.sql

-- Input is matched against patterns before any cast: a cast would take 'tomorrow', '01/02/2026', 'of' and 1.5.

create function ledger_private.refuse_value(value jsonb, path text, expected text) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail('invalid', path,
    format('%s is %s, but must be %s.', path, ledger_private.shown(value), expected));
end;
$$;

create function ledger_private.check_size(path text, size bigint, most bigint, unit text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if size > most then
    perform ledger_private.fail('over_limit', path, format('%s has %s %s; the limit is %s.', path, size, unit, most));
  end if;
end;
$$;

create function ledger_private.is_date(value text) returns boolean
language plpgsql immutable set search_path = '' as $$
begin
  if value !~ '^(19|20|21)[0-9]{2}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])$' then
    return false;
  end if;
  return right(value, 2)::integer <= extract(day from
    make_date(left(value, 4)::integer, substr(value, 6, 2)::integer, 1) + interval '1 month - 1 day');
end;
$$;

create function ledger_private.is_time_zone(value text) returns boolean
language plpgsql stable set search_path = '' as $$
begin
  -- Area/City only: Postgres reads 'IST' as Israel and inverts the sign of 'UTC+5:45'.
  return value ~ '^(UTC|[A-Z][A-Za-z]+(/[A-Z][A-Za-z_-]+){1,2})$'
    and (timestamptz 'epoch' at time zone value) is not null;
exception when invalid_parameter_value then
  return false;
end;
$$;

-- Minor units, as text. `amount` is above zero, `amount_or_zero` is not below it, `signed_amount` is any.
create function ledger_private.parse_amount(value jsonb, kind text, path text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  digits text := value #>> '{}';
begin
  if digits !~ '^(0|-?[1-9][0-9]*)$' then
    perform ledger_private.refuse_value(value, path, 'a whole number of minor units, such as "1500050" for 15,000.50');
  elsif kind = 'amount' and left(digits, 1) in ('0', '-') then
    perform ledger_private.refuse_value(value, path, 'above zero');
  elsif kind = 'amount_or_zero' and left(digits, 1) = '-' then
    perform ledger_private.refuse_value(value, path, 'zero or more');
  elsif length(digits) > 15 then
    if length(digits) > 20 or abs(left(digits, 20)::numeric) > 9223372036854775807 then
      perform ledger_private.fail('over_limit', path,
        format('%s is %s; the largest amount is 9223372036854775807.', path, ledger_private.shown(value)));
    elsif jsonb_typeof(value) = 'number' and abs(digits::numeric) > 9007199254740991 then
      perform ledger_private.refuse_value(value, path, 'a string: JavaScript rounds a number this large');
    end if;
  end if;
  return to_jsonb(digits);
end;
$$;

-- What a string of this kind should have been, or null if it is right.
create function ledger_private.unmet_by_text(value text, kind text) returns text
language plpgsql stable set search_path = '' as $$
begin
  -- The commonest kinds stand apart: Postgres sets up a whole expression anew in each transaction.
  if kind = 'code' then
    return case when value = '' or value ~ '[[:space:][:cntrl:]]' then 'a code without spaces' end;
  elsif kind in ('key', 'name') then
    return case when value !~ '\S' or value ~ '[[:cntrl:]]' then 'one line of text' end;
  end if;
  return case
    when kind = 'date' then case when not ledger_private.is_date(value)
      then 'a real date from 1900 to 2199, written YYYY-MM-DD' end
    when kind = 'memo' then null
    when kind = 'body' then case when value !~ '^[A-Za-z0-9+/]*={0,2}$' or length(value) % 4 <> 0 then 'base64' end
    when kind in ('reason', 'rrule') then case when value !~ '\S' then 'text that is not blank' end
    when kind = 'id' then case when ledger_private.as_id(value) is null then 'an id that the ledger gave' end
    when kind = 'uuid' then case when ledger_private.as_uuid(value) is null then 'a UUID' end
    when kind = 'dated_cursor' then case
      when not ledger_private.is_date(left(value, 10)) or substr(value, 11) !~ '^/[0-9]{1,18}$'
      then 'the "next" of the page before' end
    when kind = 'id_pair' then case when value !~ '^[0-9]{1,18}/[0-9]{1,18}$'
      then 'an id or a "next" as it was given' end
    when kind = 'phone' then case when value !~ '^\+[1-9][0-9]{6,14}$'
      then 'a phone number with its country code and no spaces, such as "+919800000000"' end
    when kind = 'email' then case when value !~ '^[^@[:space:]]+@[^@[:space:]]+$' then 'an email address' end
    when kind = 'url' then case when value !~ '^https?://[^/?#@[:space:]]+(/[^#[:space:]]*)?$'
      then 'an http or https URL, without a login or a fragment' end
    when kind = 'month_day' then case when not ledger_private.is_date('2001-' || value)
      then 'a day of every year, written MM-DD' end
    when kind = 'currency' then case when ledger_private.currency_exponent(value) is null
      then 'an ISO 4217 code in capitals, such as "INR"' end
    when kind = 'time_zone' then case when not ledger_private.is_time_zone(value)
      then 'an IANA time zone, such as "Asia/Kolkata", not an offset or an abbreviation' end
    when kind = 'locale' then case when value !~ '^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2})?$'
      then 'a language tag, such as "en-IN"' end
    when value <> all (string_to_array(kind, '|')) then 'one of ' || replace(kind, '|', ', ')
  end;
end;
$$;

-- A kind is one named here or in unmet_by_text, a choice such as 'live|test', or a range such as '1..1000'.
create function ledger_private.parse_scalar(value jsonb, kind text, path text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  json_type text := jsonb_typeof(value);
  content text := value #>> '{}';
  expected text;
begin
  if kind in ('amount', 'amount_or_zero', 'signed_amount') then
    return ledger_private.parse_amount(value, kind, path);
  elsif kind = 'boolean' then
    expected := case when json_type <> 'boolean' then 'true or false, without quotes' end;
  elsif kind = 'unix_time' then
    expected := case when content !~ '^[1-6]?[0-9]{1,9}$' then 'a time in seconds since 1970' end;
  elsif kind = 'metadata' then
    perform ledger_private.check_size(path, octet_length(content), 8192, 'bytes');
    expected := case when json_type <> 'object' then 'an object' end;
  elsif kind = 'secret' then
    if json_type <> 'string' or content !~ '^\S(.*\S)?$' or length(content) > 500 then
      perform ledger_private.fail('invalid', path, path || ' must be 1 to 500 characters with no space at either end.');
    end if;
  elsif kind like '%..%' then
    if json_type <> 'number' or content !~ '^[0-9]{1,9}$'
      or value not between split_part(kind, '..', 1)::jsonb and split_part(kind, '..', 2)::jsonb then
      expected := 'a whole number from ' || replace(kind, '..', ' to ');
    end if;
  elsif json_type <> 'string' then
    expected := 'a string';
  else
    if length(content) > 64 then
      perform ledger_private.check_size(path, length(content), case kind
        when 'code' then 64 when 'rrule' then 500 when 'url' then 500 when 'memo' then 1000
        when 'reason' then 1000 when 'body' then 1398104 else 200 end, 'characters');
    end if;
    expected := ledger_private.unmet_by_text(content, kind);
  end if;

  if expected is not null then
    perform ledger_private.refuse_value(value, path, expected);
  end if;
  return value;
end;
$$;

-- supabase/schemas/01_base/06_parse.sql

create function ledger_private.field_path(path text, name text) returns text
language plpgsql immutable set search_path = '' as $$
begin
  return case when path <> '' then path || '.' || name else name end;
end;
$$;

-- The one parser. A shape mirrors its input:
--   "date"                            a scalar of that kind (see parse_scalar)
--   {"key": "key", "memo?": "memo"}   an object with those fields and no others; ? marks the optional ones
--   [shape, 2, 1000]                  an array of 2 to 1,000 such items
-- Returns the input in one spelling (amounts as strings, null fields dropped), so that equal content compares equal.
create function ledger_private.parse(value jsonb, shape jsonb, path text default '') returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  if jsonb_typeof(shape) = 'object' then
    return ledger_private.parse_object(value, shape, array(select jsonb_object_keys(shape)), path);
  elsif jsonb_typeof(shape) = 'array' then
    return ledger_private.parse_array(value, shape, path);
  end if;
  return ledger_private.parse_scalar(value, shape #>> '{}', path);
end;
$$;

-- Only the type is shown: the value may hold a secret.
create function ledger_private.refuse_type(value jsonb, expected text, path text) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail('invalid', nullif(path, ''), format('%s must be a JSON %s, not %s.',
    coalesce(nullif(path, ''), 'The input'), expected, coalesce(jsonb_typeof(value), 'null')));
end;
$$;

create function ledger_private.parse_array(value jsonb, shape jsonb, path text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  size integer := case jsonb_typeof(value) when 'array' then jsonb_array_length(value) end;
  item_shape jsonb := shape -> 0;
  labels text[];
  item jsonb;
  item_path text;
  items jsonb[] := array[]::jsonb[];
begin
  if size is null then
    perform ledger_private.refuse_type(value, 'array', path);
  elsif size not between (shape -> 1)::integer and (shape -> 2)::integer then
    perform ledger_private.check_size(path, size, (shape -> 2)::integer, 'items');
    perform ledger_private.fail('invalid', path, format('%s needs at least %s, but has %s.', path, shape -> 1, size));
  elsif jsonb_typeof(item_shape) = 'object' then
    labels := array(select jsonb_object_keys(item_shape));
  end if;

  for i in 0 .. size - 1 loop
    item := value -> i;
    item_path := path || '[' || i || ']';
    if item = 'null' then
      perform ledger_private.fail('missing', item_path, item_path || ' is null.');
    elsif labels is null then
      items[i + 1] := ledger_private.parse(item, item_shape, item_path);
    else
      items[i + 1] := ledger_private.parse_object(item, item_shape, labels, item_path);
    end if;
  end loop;
  return to_jsonb(items);
end;
$$;

-- `labels` are the shape's keys, which an array reads once for all of its items.
create function ledger_private.parse_object(value jsonb, shape jsonb, labels text[], path text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  prefix text := case path when '' then '' else path || '.' end;
  names text[] := string_to_array(replace(array_to_string(labels, ' '), '?', ''), ' ');
  given jsonb;
  parsed jsonb;
  unknown text;
begin
  if jsonb_typeof(value) is distinct from 'object' then
    perform ledger_private.refuse_type(value, 'object', path);
  elsif value - names <> '{}' then
    unknown := prefix || (select left(min(name), 80) from jsonb_object_keys(value - names) name);
    perform ledger_private.fail('unknown_field', unknown,
      format('%s is not a known field. The fields are: %s.', unknown, array_to_string(names, ', ')));
  end if;

  for i in 1 .. cardinality(names) loop
    given := value -> names[i];
    if given <> 'null' then
      if jsonb_typeof(shape -> labels[i]) = 'string' then
        parsed := ledger_private.parse_scalar(given, shape ->> labels[i], prefix || names[i]);
      else
        parsed := ledger_private.parse(given, shape -> labels[i], prefix || names[i]);
      end if;
      if parsed <> given then
        value := value || jsonb_build_object(names[i], parsed);
      end if;
    elsif names[i] = labels[i] then
      perform ledger_private.fail('missing', prefix || names[i], prefix || names[i] || ' is required.');
    elsif given is not null then
      value := value - names[i];
    end if;
  end loop;
  return value;
end;
$$;

-- The same parser for a plain argument: parse_argument('as_of?', as_of, 'date').
create function ledger_private.parse_argument(label text, value text, kind text) returns text
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.parse(jsonb_build_object(rtrim(label, '?'), value), jsonb_build_object(label, kind))
    ->> rtrim(label, '?');
end;
$$;

-- The same parser for an update, in which null clears the fields named.
create function ledger_private.parse_changes(changes jsonb, shape jsonb, variadic clearable text[]) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.parse(changes, shape) || (
    select coalesce(jsonb_object_agg(field, 'null'::jsonb), '{}')
      from unnest(clearable) field where changes -> field = 'null');
end;
$$;

-- Ids are opaque to callers, so a malformed one is simply an id that finds nothing.
create function ledger_private.as_id(value text) returns bigint
language plpgsql stable set search_path = '' as $$
begin
  return case when ltrim(value, '0123456789') = '' and value not like '0%' and length(value) between 1 and 18
    then value::bigint end;
end;
$$;

create function ledger_private.as_uuid(value text) returns uuid
language plpgsql stable set search_path = '' as $$
begin
  return case translate(value, '123456789abcdefABCDEF', '000000000000000000000')
    when '00000000-0000-0000-0000-000000000000' then value::uuid end;
end;
$$;

create function ledger_private.refuse_unknown(field text, value text, noun text) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail('not_found', field,
    format('%s is %s, but this book has no such %s.', field, ledger_private.shown(to_jsonb(value)), noun));
end;
$$;

-- supabase/schemas/01_base/07_pages.sql

-- A list's filter: its own fields, plus the page size and a cursor of the given kind.
create function ledger_private.parse_filter(filter jsonb, shape jsonb, cursor_kind text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return '{"limit": 100}' || ledger_private.parse(coalesce(nullif(filter, 'null'), '{}'),
    shape || jsonb_build_object('limit?', '1..1000', 'cursor?', cursor_kind));
end;
$$;

-- Lists fetch one item more than the page holds, which tells whether there is a next page.
create function ledger_private.fetch_size(filter jsonb) returns integer
language sql immutable set search_path = ''
return (filter -> 'limit')::integer + 1;

-- A list with optional filters forces custom plans. What shapes its items sets plan_cache_mode back to auto, or it too
-- would be planned anew for each item: a page of entries took 44 ms, not 12.
create function ledger_private.page(items jsonb[], filter jsonb, variadic cursor_fields text[]) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  size integer := (filter -> 'limit')::integer;
begin
  return jsonb_build_object(
    'items', to_jsonb(items[:size]),
    'next', (select string_agg(items[size] ->> field, '/') from unnest(cursor_fields) field
             where cardinality(items) > size));
end;
$$;

-- Where a newest-first list resumes: it shows the ids below this one.
create function ledger_private.id_cursor(filter jsonb) returns bigint
language sql immutable set search_path = ''
return coalesce(split_part(filter ->> 'cursor', '/', -1)::bigint, 9223372036854775807);

-- Where a list by code resumes. Under row security, a `coalesce` in the query itself would not bound the index scan.
create function ledger_private.code_cursor(filter jsonb) returns text
language sql immutable set search_path = ''
return coalesce(filter ->> 'cursor', '');

-- A table's row as the API shows it: without its book, and with ids and amounts as text, which JavaScript cannot round.
create function ledger_private.row_json(source anyelement, variadic text_fields text[] default '{id}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  result jsonb := to_jsonb(source) - 'book_id';
  field text;
begin
  foreach field in array text_fields loop
    result := result || jsonb_build_object(field, result ->> field);
  end loop;
  return result;
end;
$$;

-- The days that a filter's `from` and `to` admit.
create function ledger_private.days_of(filter jsonb) returns daterange
language plpgsql stable set search_path = '' as $$
begin
  if filter ->> 'to' < filter ->> 'from' then
    perform ledger_private.refuse_value(filter -> 'to', 'to', 'on or after from');
  end if;
  return daterange((filter ->> 'from')::date, (filter ->> 'to')::date, '[]');
end;
$$;

-- supabase/schemas/01_base/08_publish.sql

-- A dry run's rows never existed, so neither did their ids. The caller's own names are left as they came.
create function ledger_private.without_ids(value jsonb) returns jsonb
language plpgsql immutable set search_path = '' as $$
begin
  if not value @? 'strict $.** ? (exists (@.id) || exists (@.entry_id))' then
    return value;
  elsif jsonb_typeof(value) = 'array' then
    return (select jsonb_agg(ledger_private.without_ids(item)) from jsonb_array_elements(value) item);
  end if;
  return (
    select jsonb_object_agg(f.key,
      case when f.key in ('metadata', 'components') then f.value else ledger_private.without_ids(f.value) end)
    from jsonb_each(value - '{id,entry_id,source_id}'::text[]) f);
end;
$$;

-- Makes a private function part of the API, as a `security invoker` function of the same name and arguments in
-- schema ledger. A write also gains `dry_run`. The private function never learns of it, so a dry run cannot drift
-- from the real path.
create procedure ledger_private.publish(name text, description text)
language plpgsql set search_path = '' as $$
declare
  target pg_catalog.pg_proc := (select p from pg_catalog.pg_proc p where p.oid = ('ledger_private.' || name)::regproc);
  arguments text := pg_catalog.pg_get_function_arguments(target.oid);
  invocation text := format('ledger_private.%I(%s)', name,
    (select string_agg(quote_ident(argument), ', ') from unnest(target.proargnames) argument));
begin
  if target.provolatile <> 'v' then
    execute format($read$
      create or replace function ledger.%I(%s) returns jsonb
      language plpgsql stable set search_path = '' as $body$
      begin
        return %s;
      end;
      $body$ $read$, name, arguments, invocation);
  else
    execute format($write$
      create or replace function ledger.%1$I(%2$s, dry_run boolean default false) returns jsonb
      language plpgsql set search_path = '' as $body$
      declare
        result jsonb;
      begin
        if dry_run is not true then
          return %3$s;
        end if;
        begin
          result := %3$s;
          raise sqlstate 'DRYOK' using message = 'DRY_RUN_OK';
        exception when sqlstate 'DRYOK' then
          return ledger_private.without_ids(result) || '{"dry_run": true}';
        end;
      end;
      $body$ $write$, name, arguments, invocation);
  end if;
  execute format('comment on function ledger.%I is %L', name, description);
end;
$$;

-- supabase/schemas/01_base/09_append_only.sql

-- The transactions that are erasing a book or a person, which is the one way to change history.
create table ledger_private.erasures (transaction_id xid8 primary key);
alter table ledger_private.erasures enable row level security;

create function ledger_private.refuse_change() returns trigger
language plpgsql set search_path = '' as $$
begin
  if exists (select from ledger_private.erasures e where e.transaction_id = pg_current_xact_id()) then
    return null;
  end if;
  perform ledger_private.fail('append_only', null,
    format('%s is append-only: %s is not allowed. Reverse a mistake instead.', tg_table_name, tg_op));
  return null;
end;
$$;

create procedure ledger_private.make_append_only(target regclass)
language plpgsql set search_path = '' as $$
begin
  execute format('create trigger append_only before update or delete or truncate on %s
    for each statement execute function ledger_private.refuse_change()', target);
  -- Always: replica mode would silence an ordinary trigger.
  execute format('alter table %s enable always trigger append_only', target);
end;
$$;

-- supabase/schemas/01_base/10_rounding.sql

-- The only function that rounds: the nearest whole number, and on a tie the even one. Exact at any size.
create function ledger_private.divide_half_even(numerator numeric, denominator numeric) returns numeric
language plpgsql immutable strict set search_path = '' as $$
declare
  quotient numeric := div(numerator, denominator);
  past_half numeric := 2 * abs(mod(numerator, denominator)) - abs(denominator);
begin
  if past_half > 0 or (past_half = 0 and mod(quotient, 2) <> 0) then
    return quotient + sign(numerator) * sign(denominator);
  end if;
  return quotient;
end;
$$;

-- Shares in proportion to weights. It is the running total that is rounded, so the shares add up to the amount.
create function ledger_private.split(amount numeric, weights numeric[]) returns numeric[]
language plpgsql immutable set search_path = '' as $$
declare
  total numeric := (select sum(weight) from unnest(weights) weight);
  weight_so_far numeric := 0;
  given_so_far numeric := 0;
  shares numeric[];
begin
  for i in 1 .. cardinality(weights) loop
    weight_so_far := weight_so_far + weights[i];
    shares[i] := ledger_private.divide_half_even(amount * weight_so_far, total) - given_so_far;
    given_so_far := given_so_far + shares[i];
  end loop;
  return shares;
end;
$$;

-- supabase/schemas/01_base/11_plain_form.sql

-- A shape as a jsonpath that matches only input which `parse` would return unchanged. It refuses nothing: whatever
-- does not match goes to `parse`. Given a constant shape it is worked out once, when its statement is planned, and
-- then checks an entry for 7% of a post's cost, where `parse` would take 130 µs, about a quarter.

-- The commonest spellings of a kind, which are fewer than `parse` accepts. Null if it has no pattern here.
-- Lengths are bounded by looking ahead: counting, as in `{1,64}`, would cost a post 5%.
create function ledger_private.plain_pattern(kind text) returns text
language sql immutable set search_path = ''
return case
  when kind in ('amount', 'amount_or_zero', 'signed_amount') then '^(?!.{16})[1-9][0-9]*$'
  when kind = 'code' then '^(?!.{65})[!-~]+$'
  when kind = 'key' then '^(?!.{201})[!-~]+$'
  when kind = 'memo' then '^(?!.{251})'
  when kind = 'date' then '^20[0-9][0-9]-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])$'
end;

-- Each test of a value first tests its type, so that none can be unknown and slip through a negation.
create function ledger_private.plain_condition(shape jsonb, item text) returns text
language plpgsql immutable set search_path = '' as $$
begin
  if jsonb_typeof(shape) = 'array' then
    return format(
      '%1$s.type() == "array" && %1$s.size() >= %2$s && %1$s.size() <= %3$s && !exists(%1$s[*] ? (!(%4$s)))',
      item, shape ->> 1, shape ->> 2, ledger_private.plain_condition(shape -> 0, '@'));
  elsif jsonb_typeof(shape) = 'object' then
    return (
      select format('%1$s.type() == "object" && !exists(%1$s.keyvalue() ? (!(%2$s)))', item, string_agg(
          format('(@.key == "%s" && %s)', rtrim(f.key, '?'), ledger_private.plain_condition(f.value, '@.value')),
          ' || '))
        || coalesce(string_agg(format(' && !((exists(%s."%s")) is unknown)', item, f.key), '')
          filter (where f.key not like '%?'), '')
      from jsonb_each(shape) f);
  end if;
  return coalesce(item || '.type() == "string" && ' || item || ' like_regex "'
    || ledger_private.plain_pattern(shape #>> '{}') || '" flag "s"', '0 == 1');
end;
$$;

create function ledger_private.plain_form(shape jsonb) returns jsonpath
language plpgsql immutable set search_path = '' as $$
begin
  return ('strict ' || ledger_private.plain_condition(shape, '$'))::jsonpath;
end;
$$;

-- supabase/schemas/02_books/01_tables.sql

-- What the operator has decided for the whole project: one row.
create table ledger_private.settings (
  only_row boolean primary key default true check (only_row),
  users_create_books boolean not null default false,
  -- Where the worker is woken, and where a payer's link leads.
  functions_url text,
  function_prefix text not null default '',
  payer_page_url text,
  -- Stops the worker, and with it everything that reaches the outside world.
  hold_tasks boolean not null default false,
  installed_at timestamptz not null default transaction_timestamp(),
  link_secret bytea not null default extensions.gen_random_bytes(32)
);
alter table ledger_private.settings enable row level security;

create table ledger_private.books (
  -- Random, so that it cannot be guessed or match a book of another project. A UUID would add 120 bytes to each entry.
  id bigint primary key
    default 100000000000000000 + ('x' || encode(extensions.gen_random_bytes(8), 'hex'))::bit(59)::bigint,
  -- A book's key is unique per first owner; the nil UUID stands for none.
  key_owner uuid not null,
  key text not null,
  name text not null,
  address text,
  currency text not null,
  -- Stored, so that a revision of ISO 4217 cannot change what recorded amounts mean.
  exponent smallint not null,
  locale text,
  time_zone text not null,
  fiscal_year_start text not null,
  tax_year_start text not null,
  weekend_days text[] not null,
  holidays date[] not null default '{}',
  closed_through date,
  sealed_through date not null default '-infinity',
  -- Set by its first gateway connection.
  mode text check (mode in ('live', 'test')),
  -- The events that some endpoint wants, kept here because every writer has this row already.
  subscribed text[] not null default '{}',
  created_at timestamptz not null default ledger_private.now(),
  unique (key_owner, key)
);
-- Callers name a book by text. Parsing that into an id first would cost a post 3%.
create index on ledger_private.books ((id::text) collate "C");
create index on ledger_private.books (id) where closed_through > sealed_through;

create table ledger_private.members (
  book_id bigint not null references ledger_private.books,
  user_id uuid not null references auth.users on delete cascade,
  role text not null check (role in ('owner', 'accountant', 'payroll', 'auditor')),
  primary key (book_id, user_id)
);
create index on ledger_private.members (user_id);

create table ledger_private.accounts (
  book_id bigint not null references ledger_private.books,
  code text collate "C" not null,
  type text not null check (type in ('asset', 'liability', 'equity', 'income', 'expense')),
  name text not null,
  -- Set when a module explains this account item by item, so that manual lines would break it.
  managed_as text check (managed_as in ('receivable', 'payer_credit', 'clearing', 'unapplied')),
  archived boolean not null default false,
  primary key (book_id, code)
);

-- What each key was first used for. Entries keep theirs on their own row, which halves their size.
create table ledger_private.keys (
  book_id bigint not null references ledger_private.books,
  scope text collate "C" not null,
  key text collate "C" not null,
  id bigint not null default nextval('ledger_private.ids'),
  content jsonb not null,
  primary key (book_id, scope, key)
);
alter table ledger_private.keys enable row level security;

create function ledger_private.today(book ledger_private.books) returns date
language plpgsql stable set search_path = '' as $$
begin
  return (ledger_private.now() at time zone book.time_zone)::date;
end;
$$;

-- When a day begins in the book. Where the clocks make midnight come twice, Postgres would take the second.
create function ledger_private.midnight(book ledger_private.books, day date) returns timestamptz
language plpgsql stable set search_path = '' as $$
begin
  return least(day::timestamp at time zone book.time_zone,
    (day - interval '1 second') at time zone book.time_zone + interval '1 second');
end;
$$;

create function ledger_private.as_of_day(book ledger_private.books, as_of text) returns date
language plpgsql stable set search_path = '' as $$
begin
  return coalesce(ledger_private.parse_argument('as_of?', as_of, 'date')::date, ledger_private.today(book));
end;
$$;

-- What it takes to write a book's amounts as money.
create function ledger_private.denomination(book ledger_private.books) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('currency', (book).currency, 'exponent', (book).exponent, 'locale', (book).locale);
end;
$$;

-- supabase/schemas/02_books/02_callers.sql

-- The signed-in user, or null for the operator. Anyone else is refused.
create function ledger_private.caller() returns uuid
language plpgsql stable security definer set search_path = '' as $$
declare
  -- current_user is always the owner here, and authenticator is a member of service_role: neither tells who calls.
  caller_role text := coalesce(nullif(current_setting('role'), 'none'), session_user);
  user_id uuid;
begin
  if caller_role = 'service_role' then
    return null;
  elsif caller_role = 'authenticated' then
    user_id := auth.uid();
    if user_id is not null then
      return user_id;
    end if;
  elsif pg_has_role(caller_role, current_user, 'usage') then
    return null;
  end if;
  perform ledger_private.fail('forbidden', null, 'Sign in, or use the secret key.');
  return null;
end;
$$;

create function ledger_private.require_operator() returns void
language plpgsql stable set search_path = '' as $$
begin
  if ledger_private.caller() is not null then
    perform ledger_private.fail('forbidden', null, 'Only the operator may do this. Use the secret key.');
  end if;
end;
$$;

create function ledger_private.roles_for(duty text) returns text[]
language plpgsql immutable set search_path = '' as $$
begin
  return case duty
    when 'read' then array['owner', 'accountant', 'payroll', 'auditor']
    when 'post' then array['owner', 'accountant']
    when 'payroll' then array['owner', 'payroll']
    when 'manage' then array['owner']
    else array[]::text[] -- operate: no member may
  end;
end;
$$;

-- The first step of every call on a book. To a stranger, a book looks as if it did not exist.
create function ledger_private.authorize(book_id text, duty text) returns ledger_private.books
language plpgsql stable security definer set search_path = '' set enable_seqscan = off as $$
declare
  caller uuid := ledger_private.caller();
  book ledger_private.books;
  held text;
begin
  select * into book from ledger_private.books b where b.id::text = book_id collate "C";
  if found and caller is null then
    return book;
  end if;

  -- A book that does not exist has no members.
  select m.role into held from ledger_private.members m where m.book_id = book.id and m.user_id = caller;
  if not found then
    perform ledger_private.fail('not_found', 'book_id',
      format('book_id is %s, but you have no such book.', ledger_private.shown(to_jsonb(book_id))));
  elsif held <> all (ledger_private.roles_for(duty)) then
    perform ledger_private.fail('forbidden', 'book_id', format('Your role in this book is %s; this needs %s.',
      held, coalesce(nullif(array_to_string(ledger_private.roles_for(duty), ' or '), ''), 'the secret key')));
  end if;
  perform set_config('ledger.book', book_id, true);
  return book;
end;
$$;

create function ledger_private.my_books(duty text) returns bigint[]
language plpgsql stable security definer set search_path = '' as $$
begin
  return array(
    select m.book_id from ledger_private.members m
    where m.user_id = auth.uid() and m.role = any (ledger_private.roles_for(duty)));
end;
$$;

-- The book that authorize last met in this transaction, if the user has the duty in it. Any role may change a setting,
-- so it only names the book.
create function ledger_private.book_in_hand(duty text) returns bigint
language plpgsql stable security definer set search_path = '' as $$
declare
  wanted bigint := nullif(current_setting('ledger.book', true), '')::bigint;
begin
  return (
    select m.book_id from ledger_private.members m
    where m.book_id = wanted and m.user_id = auth.uid() and m.role = any (ledger_private.roles_for(duty)));
end;
$$;

-- Reads run as their caller, so row security stands behind authorize. Postgres merges this equality with the query's
-- own and tests it once. Given `= any (my_books)`, it counted the book's rarity twice, and among 1,500 books chose
-- indexes that read a whole book for one row; a test on each row made a sum half as slow again.
create procedure ledger_private.show_to_members(target regclass, duty text default 'read')
language plpgsql set search_path = '' as $$
begin
  execute format('alter table %s enable row level security', target);
  execute format('create policy members_read on %s for select to authenticated
    using (book_id = (select ledger_private.book_in_hand(%L)))', target, duty);
end;
$$;
call ledger_private.show_to_members('ledger_private.accounts');

-- These two are read across books, to list them.
alter table ledger_private.books enable row level security;
create policy members_read on ledger_private.books for select to authenticated
using (id = any ((select ledger_private.my_books('read'))::bigint[]));
alter table ledger_private.members enable row level security;
create policy members_read on ledger_private.members for select to authenticated
using (book_id = any ((select ledger_private.my_books('read'))::bigint[]));

-- supabase/schemas/02_books/03_locks.sql

-- Writers share a book's lock. Whatever changes the rules that they apply (a close, the calendar, an archived
-- account, the members) takes it alone, so no writer acts on rules that have since changed.
-- The lock's key is a hash of the book's id, which has one spelling, so that no id from a caller can name one of the
-- app's own advisory locks. Each function here spells the hash out, because calling one more would cost a post 1%.

create function ledger_private.require_read_committed() returns void
language plpgsql stable set search_path = '' as $$
begin
  -- At a stricter level, a writer that waited for a lock would still see the book as it was before.
  if current_setting('transaction_isolation') <> 'read committed' then
    perform ledger_private.fail('isolation_level', null,
      format('This transaction is %s; the ledger writes only at read committed.',
        current_setting('transaction_isolation')));
  end if;
end;
$$;

-- The first step of every write: checks the caller, locks, and returns the book as it is after any wait.
create function ledger_private.lock_book(book_id text, duty text) returns ledger_private.books
language plpgsql set search_path = '' as $$
begin
  -- A stranger never waits for the lock, and loses it with the refusal. Trying first saves one check of two.
  if current_setting('transaction_isolation') <> 'read committed'
    or not pg_try_advisory_xact_lock_shared(hashtextextended(book_id, 0)) then
    perform ledger_private.authorize(book_id, duty);
    perform ledger_private.require_read_committed(), pg_advisory_xact_lock_shared(hashtextextended(book_id, 0));
  end if;
  return ledger_private.authorize(book_id, duty);
end;
$$;

-- New writers queue behind this while it waits, hence the short timeout.
create function ledger_private.lock_book_alone(book_id text, duty text) returns ledger_private.books
language plpgsql set search_path = '' set lock_timeout = '2s' as $$
begin
  perform ledger_private.authorize(book_id, duty);
  perform ledger_private.require_read_committed(), pg_advisory_xact_lock(hashtextextended(book_id, 0));
  return ledger_private.authorize(book_id, duty);
end;
$$;

-- For the sweep, which passes over a book that is held alone.
create function ledger_private.try_lock_book(book_id bigint) returns boolean
language plpgsql set search_path = '' as $$
begin
  return pg_try_advisory_xact_lock_shared(hashtextextended(book_id::text, 0));
end;
$$;

-- supabase/schemas/02_books/04_keys.sql

-- Returns if a key comes back with the content that it first had; else names the first field that differs.
create function ledger_private.require_same(key text, given jsonb, stored jsonb, path text default '') returns void
language plpgsql stable set search_path = '' as $$
declare
  name text;
begin
  if given is not distinct from stored then
    return;
  elsif jsonb_typeof(given) = 'object' and jsonb_typeof(stored) = 'object' then
    for name in select jsonb_object_keys(given || stored) loop
      perform ledger_private.require_same(key, given -> name, stored -> name, ledger_private.field_path(path, name));
    end loop;
  elsif jsonb_typeof(given) = 'array' and jsonb_typeof(stored) = 'array' then
    for i in 0 .. greatest(jsonb_array_length(given), jsonb_array_length(stored)) - 1 loop
      perform ledger_private.require_same(key, given -> i, stored -> i, format('%s[%s]', path, i));
    end loop;
  end if;
  perform ledger_private.fail('key_conflict', path, format(
    '%s is %s, but key %s was first used with %s. To retry, resend the original values; anything new needs a new key.',
    path, ledger_private.shown(given), to_jsonb(key), ledger_private.shown(stored)));
end;
$$;

-- Takes a key for ever and gives the id of the row to write, or finds the key taken by the same content.
-- A refusal later in the transaction gives the key back.
create function ledger_private.claim_key(
  book ledger_private.books, scope text, key text, content jsonb, path text default '',
  out id bigint, out replayed boolean
) language plpgsql set search_path = '' as $$
declare
  first_content jsonb;
begin
  insert into ledger_private.keys as k (book_id, scope, key, content) values (book.id, scope, key, content)
  on conflict on constraint keys_pkey do nothing returning k.id into id;
  replayed := not found;

  if replayed then
    -- A new statement: the insert's own snapshot cannot see a winner that it waited for.
    select k.id, k.content into id, first_content from ledger_private.keys k
    where k.book_id = book.id and k.scope = claim_key.scope and k.key = claim_key.key;
    perform ledger_private.require_same(key, content, first_content, path);
  end if;
end;
$$;

create function ledger_private.status(replayed boolean, first_time text) returns text
language plpgsql immutable set search_path = '' as $$
begin
  return case when replayed then 'replayed' else first_time end;
end;
$$;

-- supabase/schemas/02_books/05_accounts.sql

create function ledger_private.account_json(account ledger_private.accounts) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return to_jsonb(account) - 'book_id';
end;
$$;

create function ledger_private.find_account(book ledger_private.books, code text, field text)
returns ledger_private.accounts
language plpgsql stable set search_path = '' as $$
declare
  account ledger_private.accounts;
begin
  select * into account from ledger_private.accounts a where a.book_id = book.id and a.code = find_account.code;
  if not found then
    perform ledger_private.refuse_unknown(field, code, 'account');
  end if;
  return account;
end;
$$;

-- Returns whether the account was there already.
create function ledger_private.add_account(book ledger_private.books, code text, type text, name text) returns boolean
language plpgsql set search_path = '' as $$
begin
  if (ledger_private.claim_key(book, 'account', code, jsonb_build_object('type', type, 'name', name))).replayed then
    return true;
  end if;
  insert into ledger_private.accounts (book_id, code, type, name) values (book.id, code, type, name);
  return false;
end;
$$;

create function ledger_private.create_account(book_id text, account jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(account,
    '{"code": "code", "type": "asset|liability|equity|income|expense", "name?": "name"}');
  code text := given ->> 'code';
  replayed boolean := ledger_private.add_account(book, code, given ->> 'type', coalesce(given ->> 'name', code));
begin
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'),
    'account', ledger_private.account_json(ledger_private.find_account(book, code, 'code')));
end;
$$;
call ledger_private.publish('create_account', 'Adds an account. Its code is its key, and never changes.');

create function ledger_private.update_account(book_id text, account text, changes jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'post');
  earlier ledger_private.accounts := ledger_private.find_account(book, account, 'account');
  wanted ledger_private.accounts := jsonb_populate_record(earlier,
    ledger_private.parse(changes, '{"name?": "name", "archived?": "boolean"}'));
begin
  if wanted.archived and wanted.managed_as is not null then
    perform ledger_private.fail('account_managed', 'archived',
      format('%s is the %s account, which the ledger posts to by itself; it cannot be archived.',
        to_jsonb(account), wanted.managed_as));
  end if;
  update ledger_private.accounts a set name = wanted.name, archived = wanted.archived
  where a.book_id = book.id and a.code = wanted.code;
  return jsonb_build_object('status', ledger_private.status(wanted = earlier, 'updated'),
    'account', ledger_private.account_json(wanted));
end;
$$;
call ledger_private.publish('update_account', 'Renames, archives or restores an account.');

create function ledger_private.list_accounts(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"include_archived?": "boolean"}', 'code');
begin
  return ledger_private.page(array(
    select ledger_private.account_json(a) from ledger_private.accounts a
    where a.book_id = book.id and a.code > ledger_private.code_cursor(given)
      and (not a.archived or given @> '{"include_archived": true}')
    order by a.code limit ledger_private.fetch_size(given)), given, 'code');
end;
$$;
call ledger_private.publish('list_accounts', 'Lists accounts by code.');

-- supabase/schemas/02_books/06_templates.sql

create function ledger_private.template_accounts(template text) returns table (code text, type text, name text)
language sql immutable set search_path = ''
begin atomic
  select t.code, t.type, t.name from (values
    ('personal school employer', 'bank', 'asset', 'Bank'),
    ('personal school employer', 'cash', 'asset', 'Cash'),
    ('personal school employer', 'opening_equity', 'equity', 'Opening balances'),
    ('personal school employer', 'other_income', 'income', 'Other income'),
    ('personal school employer', 'rent', 'expense', 'Rent'),
    ('personal school employer', 'utilities', 'expense', 'Utilities'),
    ('personal school employer', 'other_expenses', 'expense', 'Other expenses'),
    ('personal', 'savings', 'asset', 'Savings'),
    ('personal', 'credit_card', 'liability', 'Credit card'),
    ('personal', 'loans', 'liability', 'Loans'),
    ('personal', 'salary', 'income', 'Salary'),
    ('personal', 'groceries', 'expense', 'Groceries'),
    ('personal', 'transport', 'expense', 'Transport'),
    ('personal', 'health', 'expense', 'Health'),
    ('personal', 'education', 'expense', 'Education'),
    ('personal', 'leisure', 'expense', 'Leisure'),
    ('school', 'deposits', 'liability', 'Refundable deposits'),
    ('school', 'tuition', 'income', 'Tuition fees'),
    ('school', 'admission_fees', 'income', 'Admission fees'),
    ('school', 'transport_fees', 'income', 'Transport fees'),
    ('school', 'exam_fees', 'income', 'Examination fees'),
    ('school', 'late_fees', 'income', 'Late fees'),
    ('school', 'concessions', 'expense', 'Concessions'),
    ('school', 'bad_debts', 'expense', 'Bad debts'),
    ('school employer', 'wages', 'expense', 'Salaries and wages'),
    ('school employer', 'employer_contributions', 'expense', 'Employer contributions'),
    ('school employer', 'net_pay_payable', 'liability', 'Net pay payable'),
    ('school employer', 'tax_payable', 'liability', 'Tax withheld'),
    ('school employer', 'contributions_payable', 'liability', 'Contributions payable'),
    ('employer', 'sales', 'income', 'Sales')
  ) t (templates, code, type, name)
  where template = any (string_to_array(t.templates, ' '));
end;

-- supabase/schemas/02_books/07_members.sql

-- Gives a user a role, or none. Returns whether they had it already.
create function ledger_private.assign_role(book ledger_private.books, member uuid, new_role text, field text)
returns boolean
language plpgsql set search_path = '' as $$
declare
  old_role text := (select m.role from ledger_private.members m where m.book_id = book.id and m.user_id = member);
begin
  if new_role is null then
    delete from ledger_private.members m where m.book_id = book.id and m.user_id = member;
  else
    insert into ledger_private.members (book_id, user_id, role) values (book.id, member, new_role)
    on conflict (book_id, user_id) do update set role = excluded.role;
  end if;

  if old_role = 'owner'
    and not exists (select from ledger_private.members m where m.book_id = book.id and m.role = 'owner') then
    perform ledger_private.fail('last_owner', field, 'This user is the book''s only owner. Make another owner first.');
  end if;
  return new_role is not distinct from old_role;
exception when foreign_key_violation then
  perform ledger_private.fail('not_found', field, format('%s is "%s", but there is no such user.', field, member));
  return null;
end;
$$;

create function ledger_private.set_member(book_id text, user_id text, role text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  member uuid := ledger_private.parse_argument('user_id', user_id, 'uuid')::uuid;
  replayed boolean := ledger_private.assign_role(book, member,
    ledger_private.parse_argument('role', role, 'owner|accountant|payroll|auditor'), 'user_id');
begin
  return jsonb_build_object('status', ledger_private.status(replayed, 'updated'),
    'member', jsonb_build_object('user_id', member, 'role', role));
end;
$$;
call ledger_private.publish('set_member', 'Adds a user to a book, or changes their role.');

create function ledger_private.remove_member(book_id text, user_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  member uuid := ledger_private.parse_argument('user_id', user_id, 'uuid')::uuid;
begin
  return jsonb_build_object('status',
    ledger_private.status(ledger_private.assign_role(book, member, null, 'user_id'), 'updated'));
end;
$$;
call ledger_private.publish('remove_member', 'Takes a user off a book. What they recorded stays.');

create function ledger_private.list_members(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'uuid');
begin
  return ledger_private.page(array(
    select to_jsonb(m) - 'book_id' from ledger_private.members m
    where m.book_id = book.id and (m.user_id > (given ->> 'cursor')::uuid) is not false
    order by m.user_id limit ledger_private.fetch_size(given)), given, 'user_id');
end;
$$;
call ledger_private.publish('list_members', 'Lists a book''s members and their roles.');

-- supabase/schemas/02_books/08_books.sql

create function ledger_private.book_json(book ledger_private.books) returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = auto as $$
begin
  return to_jsonb(book) - '{key_owner,subscribed,sealed_through}'::text[] || jsonb_build_object(
    'id', book.id::text, 'today', ledger_private.today(book),
    'role', (select m.role from ledger_private.members m
             where m.book_id = (book).id and m.user_id = ledger_private.caller()));
end;
$$;

-- Six at most, so that a shifted date always finds a working day.
create function ledger_private.weekend_shape() returns jsonb
language sql immutable set search_path = ''
return '{"weekend_days?": ["MO|TU|WE|TH|FR|SA|SU", 0, 6]}'::jsonb;

create function ledger_private.create_book(book jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  caller uuid := ledger_private.caller();
  given jsonb;
  first_owner uuid;
  created ledger_private.books;
  replayed boolean;
begin
  if caller is not null and not exists (select from ledger_private.settings s where s.users_create_books) then
    perform ledger_private.fail('forbidden', null,
      'Only the operator creates books, until it calls configure with users_create_books.');
  end if;
  perform ledger_private.require_read_committed();

  given := '{"fiscal_year_start": "01-01", "tax_year_start": "01-01", "weekend_days": ["SA", "SU"]}'
    || ledger_private.parse(book, ledger_private.weekend_shape() || '{
      "key": "key", "name": "name", "currency": "currency", "time_zone": "time_zone", "locale?": "locale",
      "fiscal_year_start?": "month_day", "tax_year_start?": "month_day",
      "owner?": "uuid", "template?": "personal|school|employer"}');
  first_owner := coalesce((given ->> 'owner')::uuid, caller);
  if first_owner <> caller then
    perform ledger_private.fail('forbidden', 'owner', 'owner must be yourself. Add other members afterwards.');
  end if;

  created := jsonb_populate_record(created, given);
  created.key_owner := coalesce(first_owner, '00000000-0000-0000-0000-000000000000');
  insert into ledger_private.books
    (key_owner, key, name, currency, exponent, locale, time_zone, fiscal_year_start, tax_year_start, weekend_days)
  values (created.key_owner, created.key, created.name, created.currency,
    ledger_private.currency_exponent(created.currency), created.locale, created.time_zone,
    created.fiscal_year_start, created.tax_year_start, created.weekend_days)
  on conflict (key_owner, key) do nothing;
  select * into created from ledger_private.books b where b.key_owner = created.key_owner and b.key = created.key;

  replayed := (ledger_private.claim_key(created, 'book', created.key, given - 'owner')).replayed;
  if not replayed then
    perform ledger_private.assign_role(created, first_owner, 'owner', 'owner') where first_owner is not null;
    perform ledger_private.add_account(created, t.code, t.type, t.name)
    from ledger_private.template_accounts(given ->> 'template') t;
  end if;
  -- Through get_book: a founder who has since been removed learns nothing from a replay.
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'))
    || (select ledger_private.get_book(created.id::text));
end;
$$;
call ledger_private.publish('create_book', 'Creates a book: one tenant, with one currency and one time zone.');

create function ledger_private.update_book(book_id text, changes jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  given jsonb := ledger_private.parse(changes, ledger_private.weekend_shape() || '{
    "name?": "name", "address?": "memo", "locale?": "locale", "time_zone?": "time_zone",
    "add_holidays?": ["date", 0, 1000], "remove_holidays?": ["date", 0, 1000]}');
  wanted ledger_private.books := jsonb_populate_record(book, given);
begin
  wanted.holidays := array(
    select unnest(book.holidays)
    union select jsonb_array_elements_text(given -> 'add_holidays')::date
    except select jsonb_array_elements_text(given -> 'remove_holidays')::date
    order by 1);
  perform ledger_private.check_size('holidays', cardinality(wanted.holidays), 1000, 'dates');

  update ledger_private.books b
  set name = wanted.name, address = wanted.address, locale = wanted.locale, time_zone = wanted.time_zone,
    weekend_days = wanted.weekend_days, holidays = wanted.holidays
  where b.id = book.id;
  return jsonb_build_object('status', ledger_private.status(wanted = book, 'updated'),
    'book', ledger_private.book_json(wanted));
end;
$$;
call ledger_private.publish('update_book', 'Changes a book''s name, address, locale, time zone, weekend or holidays.');

create function ledger_private.get_book(book_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('book', ledger_private.book_json(ledger_private.authorize(book_id, 'read')),
    'preview_path', ledger_private.function_path('preview'));
end;
$$;
call ledger_private.publish('get_book', 'Reads a book, with its today and the caller''s role.');

create function ledger_private.list_books(filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  visible bigint[] := case when ledger_private.caller() is not null then ledger_private.my_books('read') end;
  given jsonb := ledger_private.parse_filter(filter, '{}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.book_json(b) from ledger_private.books b
    where (visible is null or b.id = any (visible)) and (not given ? 'cursor' or b.id > (given ->> 'cursor')::bigint)
    order by b.id limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_books', 'Lists the caller''s books; for the operator, all of them.');

-- supabase/schemas/02_books/09_settings.sql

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

-- An Edge Function as it was installed: /functions/v1/receipts, say. A definer, since members cannot read settings.
create function ledger_private.function_path(name text) returns text
language plpgsql stable security definer set search_path = '' as $$
begin
  return '/functions/v1/' || (select s.function_prefix from ledger_private.settings s) || name;
end;
$$;

create function ledger_private.function_url(name text) returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select s.functions_url || '/' || s.function_prefix || name from ledger_private.settings s);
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
  earlier ledger_private.settings;
  wanted ledger_private.settings;
begin
  perform ledger_private.require_operator();
  select * into earlier from ledger_private.settings for update;
  wanted := jsonb_populate_record(earlier, ledger_private.parse_changes(settings, '{"users_create_books?": "boolean",
    "functions_url?": "url", "payer_page_url?": "url", "hold_tasks?": "boolean", "function_prefix?": "memo"}',
    'functions_url', 'payer_page_url'));
  wanted.functions_url := rtrim(wanted.functions_url, '/');
  -- The last two are how the database reaches the functions under `supabase start`.
  if wanted.functions_url !~ '^(https://|http://(127\.0\.0\.1|localhost|kong|host\.docker\.internal)[:/])' then
    perform ledger_private.refuse_value(settings -> 'functions_url', 'functions_url', 'an https:// URL');
  elsif wanted.function_prefix !~ '^([a-z][a-z0-9_-]{0,29})?$' then
    perform ledger_private.refuse_value(settings -> 'function_prefix', 'function_prefix', 'like "ledger-", or empty');
  end if;
  -- A hosted project that is given another URL is most likely a restored copy, which must not message real people.
  if earlier.functions_url like 'https://%' and wanted.functions_url is distinct from earlier.functions_url
    and not settings @> '{"hold_tasks": false}' then
    wanted.hold_tasks := true;
  end if;
  update ledger_private.settings s
  set users_create_books = wanted.users_create_books, functions_url = wanted.functions_url,
    payer_page_url = wanted.payer_page_url, hold_tasks = wanted.hold_tasks, function_prefix = wanted.function_prefix
  where s.only_row and s <> wanted;
  return jsonb_build_object('status', ledger_private.status(not found, 'updated'),
    'settings', to_jsonb(wanted) - '{only_row,link_secret}'::text[]);
end;
$$;
call ledger_private.publish('configure', 'Changes the settings of the whole project. Operator only.');

-- supabase/schemas/02_books/10_secrets.sql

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

-- supabase/schemas/02_books/11_links.sql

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

-- supabase/schemas/03_tasks/01_tasks.sql

-- Slow or outside work. A task is written in the transaction that causes it, and the worker does it after the commit.
create table ledger_private.tasks (
  book_id bigint not null references ledger_private.books,
  id bigint not null default nextval('ledger_private.ids'),
  kind text collate "C" not null,
  key text collate "C" not null,
  -- Where the work goes. Only a few tasks of one lane run at once, so a slow destination holds up only itself.
  lane text not null,
  payload jsonb not null,
  -- False if the receiver cannot tell a repeat: then a lost lease is never retried unasked.
  repeatable boolean not null,
  state text not null default 'pending'
    check (state in ('pending', 'running', 'done', 'failed', 'delivery_unknown', 'cancelled')),
  -- While running, when the lease ends; once finished, when that was.
  run_at timestamptz not null default ledger_private.now(),
  -- Also the lease's token: a worker that comes back late finds that the number has moved on.
  attempts integer not null default 0,
  failures integer not null default 0,
  error text,
  result jsonb,
  primary key (book_id, id),
  unique (book_id, kind, key)
);
create index on ledger_private.tasks (run_at) where state = 'pending';
create index on ledger_private.tasks (run_at) where state = 'running';
create index on ledger_private.tasks (run_at) where state in ('done', 'cancelled');
call ledger_private.show_to_members('ledger_private.tasks');

-- Made in the database, so that it is in no migration and no log.
create function ledger_private.worker_token() returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select s.decrypted_secret from vault.decrypted_secrets s where s.name = 'onceledger:worker');
end;
$$;

-- Only a nudge, sent after the commit: pg_net forgets its queue in a crash, and pg_cron then nudges again.
create function ledger_private.wake_worker() returns void
language plpgsql set search_path = '' as $$
begin
  if current_setting('ledger.worker_woken', true) is distinct from 'yes' then
    perform net.http_post(ledger_private.function_url('worker'), headers => jsonb_build_object(
      'Content-Type', 'application/json', 'X-Worker-Token', ledger_private.worker_token()))
    from ledger_private.settings s where s.functions_url is not null and not s.hold_tasks;
    perform set_config('ledger.worker_woken', 'yes', true);
  end if;
end;
$$;

-- Adds a task, unless its key has had one before.
create function ledger_private.add_task(
  book_id bigint, kind text, key text, lane text, payload jsonb, repeatable boolean default true,
  wait interval default '0'
) returns void
language plpgsql set search_path = '' as $$
begin
  insert into ledger_private.tasks (book_id, kind, key, lane, payload, repeatable, run_at)
  select book_id, kind, key, lane, payload, repeatable, ledger_private.now() + wait
  where repeatable or not exists (
    select from ledger_private.keys k
    where k.book_id = add_task.book_id and k.scope = 'task:' || kind and k.key = add_task.key)
  on conflict do nothing;
  if found and wait = '0' then
    perform ledger_private.wake_worker();
  end if;
end;
$$;

-- supabase/schemas/03_tasks/02_lease.sql

-- The wait after the nth failure, or null once it is time to give up: about three days in all.
create function ledger_private.backoff(failures integer) returns interval
language sql immutable set search_path = ''
return ('{5 s, 1 min, 5 min, 30 min, 2 h, 5 h, 10 h, 14 h, 20 h, 24 h}'::interval[])[failures];

-- Records how an attempt ended: done, retry, continue (more to do, and no failure), failed or delivery_unknown.
create function ledger_private.end_attempt(task ledger_private.tasks, outcome jsonb) returns void
language plpgsql set search_path = '' as $$
declare
  ended text := outcome ->> 'state';
  wait interval := case ended
    when 'continue' then interval '0'
    when 'retry' then ledger_private.backoff(task.failures + 1) * (1 + random() / 10) end;
begin
  update ledger_private.tasks t
  set state = case when wait is not null then 'pending' when ended = 'retry' then 'failed' else ended end,
    run_at = ledger_private.now() + greatest(wait, interval '1 second' * (outcome ->> 'wait_seconds')::integer, '0'),
    failures = case ended when 'retry' then t.failures + 1 when 'continue' then 0 else t.failures end,
    error = outcome ->> 'error', result = coalesce(outcome -> 'result', '{}') || coalesce(t.result, '{}')
  where t.book_id = task.book_id and t.id = task.id;
end;
$$;

create function ledger_private.expire_leases() returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.end_attempt(lost.task, jsonb_build_object(
    'state', case when (lost.task).repeatable then 'retry' else 'delivery_unknown' end,
    'error', 'The worker stopped before it reported back.'))
  from (
    select t as task from ledger_private.tasks t
    where t.state = 'running' and t.run_at <= ledger_private.now() for no key update skip locked) lost;
end;
$$;

-- Leases tasks that are due. Books take turns, and so do a book's lanes; a lane has at most four running.
create function ledger_private.claim_tasks(request jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  given jsonb;
  claimed jsonb;
begin
  perform ledger_private.require_operator(), ledger_private.require_read_committed();
  given := ledger_private.parse(request, '{"token": "secret", "limit": "1..100", "lease_seconds": "1..900"}');
  -- Digests, so that the time taken to compare tells nothing.
  if sha256(convert_to(given ->> 'token', 'UTF8'))
    is distinct from sha256(convert_to(ledger_private.worker_token(), 'UTF8')) then
    perform ledger_private.fail('bad_token', 'token', 'That is not the worker''s token.');
  end if;
  perform ledger_private.expire_leases();

  with waiting as (
    select t.book_id, t.id, t.state, t.run_at,
      row_number() over (partition by t.book_id, t.lane order by t.state desc, t.run_at, t.id) as place_in_lane
    from ledger_private.tasks t
    where (t.state = 'running' or (t.state = 'pending' and t.run_at <= ledger_private.now()))
      and not exists (select from ledger_private.settings s where s.hold_tasks)
  ), chosen as (
    select w.book_id, w.id from (
      select *, row_number() over (partition by book_id order by place_in_lane, run_at, id) as place_in_book
      from waiting where place_in_lane <= 4) w
    where w.state = 'pending' order by w.place_in_book, w.run_at limit (given -> 'limit')::integer
  ), locked as materialized (
    select t.book_id, t.id from ledger_private.tasks t
    where (t.book_id, t.id) in (select * from chosen) and t.state = 'pending' and t.run_at <= ledger_private.now()
    for no key update skip locked
  ), leased as (
    update ledger_private.tasks t
    set state = 'running', attempts = t.attempts + 1,
      run_at = ledger_private.now() + interval '1 second' * (given -> 'lease_seconds')::integer
    from locked l where t.book_id = l.book_id and t.id = l.id returning t.*
  )
  select coalesce(jsonb_agg(jsonb_build_object('book_id', l.book_id::text, 'id', l.id::text, 'attempt', l.attempts,
    'kind', l.kind, 'payload', l.payload)), '[]') into claimed from leased l;
  return jsonb_build_object('tasks', claimed);
end;
$$;
call ledger_private.publish('claim_tasks', 'Leases due tasks to the worker. Operator only, with the worker''s token.');

create function ledger_private.lock_task(book ledger_private.books, task_id text) returns ledger_private.tasks
language plpgsql set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(task_id);
  task ledger_private.tasks;
begin
  select * into task from ledger_private.tasks t where t.book_id = book.id and t.id = wanted for no key update;
  if not found then
    perform ledger_private.refuse_unknown('task_id', task_id, 'task');
  end if;
  return task;
end;
$$;

create function ledger_private.finish_task(book_id text, task_id text, outcome jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  task ledger_private.tasks := ledger_private.lock_task(ledger_private.lock_book(book_id, 'operate'), task_id);
  given jsonb := ledger_private.parse(outcome, '{"attempt": "1..999999999",
    "state": "done|retry|continue|failed|delivery_unknown", "error?": "memo", "wait_seconds?": "0..86400",
    "result?": "metadata"}');
  -- A worker that outlived its lease may still say what it knows, as long as nobody has tried again.
  is_current boolean := task.attempts = (given -> 'attempt')::integer and task.state in ('running', 'delivery_unknown');
begin
  perform ledger_private.end_attempt(task, given) where is_current;
  return jsonb_build_object('status', ledger_private.status(not is_current, 'updated'));
end;
$$;
call ledger_private.publish('finish_task', 'Records how the worker''s attempt at a task ended. Operator only.');

-- pg_cron's share, every minute.
create function ledger_private.tend_tasks() returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.expire_leases();
  perform ledger_private.wake_worker()
  where exists (select from ledger_private.tasks t where t.state = 'pending' and t.run_at <= ledger_private.now());
end;
$$;

-- supabase/schemas/03_tasks/03_manage.sql

create function ledger_private.task_json(task ledger_private.tasks) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.row_json(task) - '{lane,repeatable,failures,payload}'::text[];
end;
$$;

create function ledger_private.list_tasks(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter,
    '{"kind?": "code", "state?": "pending|running|done|failed|delivery_unknown|cancelled"}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.task_json(t) from ledger_private.tasks t
    where t.book_id = book.id and t.id < ledger_private.id_cursor(given)
      and (not given ? 'kind' or t.kind = given ->> 'kind') and (not given ? 'state' or t.state = given ->> 'state')
    order by t.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_tasks', 'Lists the worker''s tasks, newest first.');

create function ledger_private.restate_task(task ledger_private.tasks, new_state text) returns jsonb
language plpgsql set search_path = '' as $$
begin
  if task.state in ('running', 'done') then
    perform ledger_private.fail('task_state', 'task_id', format('Task %s is %s.', task.id, task.state));
  end if;
  update ledger_private.tasks t set state = new_state, run_at = ledger_private.now(), failures = 0, result = null
  where t.book_id = task.book_id and t.id = task.id returning * into task;
  return jsonb_build_object('status', 'updated', 'task', ledger_private.task_json(task));
end;
$$;

-- `attempts` is the count that the caller saw. It is this call's key: a repeat cannot send a message yet again.
create function ledger_private.retry_task(book_id text, task_id text, attempts integer) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  task ledger_private.tasks := ledger_private.lock_task(ledger_private.lock_book(book_id, 'post'), task_id);
begin
  perform ledger_private.parse(jsonb_build_object('attempts', attempts),
    jsonb_build_object('attempts', '0..' || task.attempts));
  if task.attempts > attempts then
    return jsonb_build_object('status', 'replayed', 'task', ledger_private.task_json(task));
  end if;
  perform ledger_private.wake_worker();
  return ledger_private.restate_task(task, 'pending');
end;
$$;
call ledger_private.publish('retry_task', 'Runs a task again now, even a message whose delivery is unknown.');

create function ledger_private.cancel_task(book_id text, task_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  task ledger_private.tasks := ledger_private.lock_task(ledger_private.lock_book(book_id, 'post'), task_id);
begin
  if task.state = 'cancelled' then
    return jsonb_build_object('status', 'replayed', 'task', ledger_private.task_json(task));
  end if;
  return ledger_private.restate_task(task, 'cancelled');
end;
$$;
call ledger_private.publish('cancel_task', 'Gives up a task that is neither running nor done.');

-- supabase/schemas/03_tasks/04_app_webhooks.sql

create table ledger_private.endpoints (
  book_id bigint not null references ledger_private.books,
  id bigint not null,
  url text not null,
  events text[] not null,
  active boolean not null default true,
  secret_id uuid not null,
  primary key (book_id, id)
);
call ledger_private.show_to_members('ledger_private.endpoints', 'manage');

-- An import brings in what has already happened, so nobody is told of it. Lasts until the transaction ends.
create function ledger_private.hush(quiet boolean) returns void
language plpgsql set search_path = '' as $$
begin
  perform set_config('ledger.quiet', quiet::text, true);
end;
$$;

-- Reads only the book's row, which a writer already has, so a book without subscribers pays nothing.
create function ledger_private.is_heard(book ledger_private.books, event text) returns boolean
language plpgsql stable set search_path = '' as $$
begin
  return event = any (book.subscribed) and current_setting('ledger.quiet', true) is distinct from 'true';
end;
$$;

-- Tells each endpoint that subscribes, once for the subject. Callers ask is_heard before they build the data.
-- The body is text, as JavaScript would round a long number in an entry's metadata.
create function ledger_private.announce(book ledger_private.books, event text, subject text, data jsonb) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.add_task(book.id, 'app_webhook', concat_ws(':', event, subject, e.id), e.id::text,
    jsonb_build_object('endpoint_id', e.id::text, 'body', jsonb_build_object(
      'type', event, 'timestamp', ledger_private.now(),
      'data', data || jsonb_build_object('book_id', book.id::text))::text))
  from ledger_private.endpoints e where e.book_id = book.id and e.active and event = any (e.events);
end;
$$;

create function ledger_private.find_endpoint(book ledger_private.books, endpoint_id text)
returns ledger_private.endpoints
language plpgsql stable set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(endpoint_id);
  endpoint ledger_private.endpoints;
begin
  select * into endpoint from ledger_private.endpoints e where e.book_id = book.id and e.id = wanted;
  if not found then
    perform ledger_private.refuse_unknown('endpoint_id', endpoint_id, 'endpoint');
  end if;
  return endpoint;
end;
$$;

create function ledger_private.refresh_subscribed(book ledger_private.books) returns void
language plpgsql set search_path = '' as $$
begin
  update ledger_private.books b
  set subscribed = array(
    select distinct unnest(e.events) from ledger_private.endpoints e where e.book_id = book.id and e.active)
  where b.id = book.id;
end;
$$;

create function ledger_private.signing_secret(secret text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  if (secret ~ '^whsec_[A-Za-z0-9+/]{32,86}={0,2}$' and length(secret) % 4 = 2) is not true then
    perform ledger_private.fail('invalid', 'secret', 'secret must be whsec_ and then 24 to 64 random bytes in base64.');
  end if;
  return jsonb_build_object('secret', secret);
end;
$$;

create function ledger_private.register_endpoint(book_id text, endpoint jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'operate');
  given jsonb := ledger_private.parse(endpoint, '{"key": "key", "url": "url", "secret": "secret"}' ||
    jsonb_build_object('events', jsonb_build_array('entry.posted|entry.voided|schedule.failed|pay_run.posted'
      '|invoice.issued|payment.received|discrepancy.opened', 1, 7)));
  secrets jsonb := ledger_private.signing_secret(given ->> 'secret');
  claim record := ledger_private.claim_key(book, 'endpoint', given ->> 'key', given - 'secret');
begin
  if not claim.replayed then
    perform ledger_private.check_outbound_url(given ->> 'url', 'url');
    insert into ledger_private.endpoints (book_id, id, url, events, secret_id)
    values (book.id, claim.id, given ->> 'url', array(select jsonb_array_elements_text(given -> 'events')),
      ledger_private.store_secrets(secrets));
    perform ledger_private.refresh_subscribed(book);
  elsif ledger_private.read_secrets((ledger_private.find_endpoint(book, claim.id::text)).secret_id) -> 'secrets'
    <> secrets then
    perform ledger_private.fail('key_conflict', 'secret', 'This endpoint has another secret. To change it, rotate it.');
  end if;
  return jsonb_build_object('status', ledger_private.status(claim.replayed, 'created'),
    'endpoint', ledger_private.row_json(ledger_private.find_endpoint(book, claim.id::text)) - 'secret_id');
end;
$$;
call ledger_private.publish('register_endpoint', 'Subscribes a URL of yours to a book''s events. Operator only.');

create function ledger_private.rotate_endpoint_secret(book_id text, endpoint_id text, rotation jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  endpoint ledger_private.endpoints :=
    ledger_private.find_endpoint(ledger_private.lock_book_alone(book_id, 'operate'), endpoint_id);
  given jsonb := ledger_private.parse(rotation, '{"secret": "secret", "overlap_hours?": "0..720"}');
begin
  return ledger_private.rotate_secrets(endpoint.secret_id, ledger_private.signing_secret(given ->> 'secret'),
    (given -> 'overlap_hours')::integer);
end;
$$;
call ledger_private.publish('rotate_endpoint_secret', 'Changes an endpoint''s secret. Both sign for a while.');

create function ledger_private.disable_endpoint(book_id text, endpoint_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'operate');
  endpoint ledger_private.endpoints := ledger_private.find_endpoint(book, endpoint_id);
begin
  update ledger_private.endpoints e set active = false where e.book_id = book.id and e.id = endpoint.id;
  update ledger_private.tasks t set state = 'cancelled', run_at = ledger_private.now()
  where t.book_id = book.id and t.kind = 'app_webhook' and t.lane = endpoint.id::text and t.state = 'pending';
  perform ledger_private.refresh_subscribed(book);
  return jsonb_build_object('status', ledger_private.status(not endpoint.active, 'updated'));
end;
$$;
call ledger_private.publish('disable_endpoint', 'Stops sending to an endpoint, for good. Operator only.');

create function ledger_private.list_endpoints(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'manage');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.row_json(e) - 'secret_id' from ledger_private.endpoints e
    where e.book_id = book.id and e.id < ledger_private.id_cursor(given)
    order by e.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_endpoints', 'Lists a book''s endpoints, without their secrets.');

create function ledger_private.endpoint_credentials(book_id text, endpoint_id text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  endpoint ledger_private.endpoints :=
    ledger_private.find_endpoint(ledger_private.authorize(book_id, 'operate'), endpoint_id);
begin
  return jsonb_build_object('url', endpoint.url, 'active', endpoint.active)
    || ledger_private.read_secrets(endpoint.secret_id);
end;
$$;
call ledger_private.publish('endpoint_credentials', 'Gives the worker an endpoint''s URL and secrets. Operator only.');

-- supabase/schemas/03_tasks/05_prune.sql

-- Deletes tasks that finished 30 days ago; one that needs a person stays. What must not repeat leaves its key behind.
create function ledger_private.prune_tasks() returns boolean
language plpgsql set search_path = '' as $$
declare
  pruned integer;
begin
  with gone as (
    delete from ledger_private.tasks t
    where (t.book_id, t.id) in (
      select o.book_id, o.id from ledger_private.tasks o
      where o.state in ('done', 'cancelled') and o.run_at < ledger_private.now() - interval '30 days'
      order by o.run_at limit 1000 for update skip locked)
    returning t.book_id, t.id, t.kind, t.key, t.repeatable
  ), kept as (
    insert into ledger_private.keys (book_id, scope, key, id, content)
    select g.book_id, 'task:' || g.kind, g.key, g.id, '{}' from gone g where not g.repeatable
  )
  select count(*) into pruned from gone;
  return pruned > 0;
end;
$$;

-- supabase/schemas/04_journal/01_tables.sql

-- The checks on these two tables, and their links to entries and accounts, are triggers, in 03_balanced.sql.
-- The indexes that grow at their end are packed to 95%, not 90%, which saves 16 bytes an entry.
create table ledger_private.entries (
  book_id bigint not null,
  id bigint not null,
  recorded_at timestamptz not null default ledger_private.now(),
  date date not null,
  line_count smallint not null,
  -- Keys are namespaced by source, so that a caller cannot take a schedule's or a gateway's.
  source text collate "C" not null,
  key text collate "C" not null,
  memo text,
  metadata jsonb,
  -- The day of the event, when a shift or a closed period put the entry on another.
  true_date date,
  -- No foreign key: history outlives the user.
  recorded_by uuid,
  source_id bigint,
  reverses bigint,
  replaces bigint,
  primary key (book_id, id) with (fillfactor = 95),
  constraint entries_once unique (book_id, source, key)
);
create index on ledger_private.entries (book_id, date, id) with (fillfactor = 95);
create index on ledger_private.entries (book_id, reverses) where reverses is not null;
create index on ledger_private.entries (book_id, source_id) where source_id is not null;

create table ledger_private.lines (
  book_id bigint not null,
  entry_id bigint not null,
  -- Debits are positive, credits negative.
  amount bigint not null,
  date date not null,
  number smallint not null,
  account text collate "C" not null,
  segment text collate "C",
  payer_id bigint,
  primary key (book_id, entry_id, number) with (fillfactor = 95)
);
create index on ledger_private.lines (book_id, account, date, entry_id) include (amount);

call ledger_private.make_append_only('ledger_private.entries');
call ledger_private.make_append_only('ledger_private.lines');
call ledger_private.show_to_members('ledger_private.entries');
call ledger_private.show_to_members('ledger_private.lines');

-- supabase/schemas/04_journal/02_find.sql

-- While the statistics show a book with one entry, any index that starts with book_id seems as good as the right one,
-- and a lookup may read the whole book. A range with an order, here and on lines, leaves the planner only one.

create function ledger_private.entry_by_id(book_id bigint, id bigint) returns ledger_private.entries
language plpgsql stable set search_path = '' set enable_seqscan = off as $$
begin
  return (
    select e from ledger_private.entries e
    where e.book_id = entry_by_id.book_id and e.id between entry_by_id.id and entry_by_id.id order by e.id limit 1);
end;
$$;

create function ledger_private.entry_by_key(book_id bigint, source text, key text) returns ledger_private.entries
language plpgsql stable set search_path = '' set enable_seqscan = off as $$
begin
  return (
    select e from ledger_private.entries e
    where e.book_id = entry_by_key.book_id and e.source = entry_by_key.source
      and e.key between entry_by_key.key and entry_by_key.key order by e.key limit 1);
end;
$$;

create function ledger_private.find_entry(book_id bigint, entry_id text) returns ledger_private.entries
language plpgsql stable set search_path = '' as $$
declare
  entry ledger_private.entries := ledger_private.entry_by_id(book_id, ledger_private.as_id(entry_id));
begin
  if entry.id is null then
    perform ledger_private.refuse_unknown('entry_id', entry_id, 'entry');
  end if;
  return entry;
end;
$$;

-- supabase/schemas/04_journal/03_balanced.sql

-- The database's own checks, behind the writer's. They are triggers because Postgres plans a check constraint anew
-- for each statement (1% of a post each), and a foreign key locks the row that it finds (37 µs for two accounts).
-- No lock is needed: entries and accounts are never deleted.

-- What an entry reverses or replaces is in its own book. A reversal's key is its original's id, so that entries_once
-- also allows only one void.
create function ledger_private.require_originals(entry ledger_private.entries) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform from unnest(array[entry.reverses, entry.replaces]) original (id)
  where original.id is not null and (ledger_private.entry_by_id(entry.book_id, original.id)).id is null;
  if found or entry.reverses::text is distinct from (case entry.source when 'void' then entry.key end) then
    perform ledger_private.fail('unbalanced', 'lines',
      'An entry can reverse or replace only one of its own book, and a reversal''s key is its original''s id.');
  end if;
end;
$$;

-- An entry has all of its lines, and they net to zero. As none is zero, there are two or more.
create function ledger_private.require_balance() returns trigger
language plpgsql set search_path = '' as $$
begin
  perform from (
    select l.amount from ledger_private.lines l where l.book_id = new.book_id and l.entry_id = new.id order by l.number
  ) l having count(*) = new.line_count and sum(l.amount) = 0;
  if not found then
    -- Logical replication brings an entry before its lines, from a database that has checked them.
    perform ledger_private.fail('unbalanced', 'lines',
      'An entry must be written in one statement with all of its lines, and they must net to zero.')
    where not exists (select from pg_catalog.pg_stat_subscription s where s.pid = pg_backend_pid());
  elsif new.source = 'void' or new.reverses is not null or new.replaces is not null then
    perform ledger_private.require_originals(new);
  end if;
  return null;
end;
$$;

-- A line has an amount, an account of its book, and a number among its entry's. That also refuses lines added later,
-- since every such number is taken.
create function ledger_private.require_sound_lines() returns trigger
language plpgsql set search_path = '' as $$
begin
  perform from new_lines l
  where l.amount = 0
    or (select true from ledger_private.accounts a where a.book_id = l.book_id and a.code = l.account) is null
    or (select l.number between 1 and e.line_count from ledger_private.entries e
        where e.book_id = l.book_id and e.date = l.date and e.id = l.entry_id) is not true;
  if found then
    perform ledger_private.fail('unbalanced', 'lines',
      'A line must arrive with its entry, on its date, with an amount and on an account of its book.');
  end if;
  return null;
end;
$$;

create trigger balanced after insert on ledger_private.entries
for each row execute function ledger_private.require_balance();
alter table ledger_private.entries enable always trigger balanced;

create trigger sound after insert on ledger_private.lines referencing new table as new_lines
for each statement execute function ledger_private.require_sound_lines();
alter table ledger_private.lines enable always trigger sound;

create trigger permanent before update of book_id, code or delete or truncate on ledger_private.accounts
for each statement execute function ledger_private.refuse_change();
alter table ledger_private.accounts enable always trigger permanent;

-- supabase/schemas/04_journal/04_json.sql

-- A line as callers and drafts spell it, from its signed amount.
create function ledger_private.line(
  account text, amount numeric, segment text default null, payer_id bigint default null
) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_strip_nulls(jsonb_build_object(
    'account', account, case when amount < 0 then 'credit' else 'debit' end, abs(amount)::text,
    'segment', segment, 'payer_id', payer_id::text));
end;
$$;

create function ledger_private.signed_amount(line jsonb) returns bigint
language plpgsql immutable set search_path = '' as $$
begin
  return coalesce((line ->> 'debit')::bigint, -(line ->> 'credit')::bigint);
end;
$$;

-- An entry's lines; with sign -1, their mirror.
create function ledger_private.lines_json(entry ledger_private.entries, sign integer default 1) returns jsonb
language plpgsql stable set search_path = '' set enable_seqscan = off as $$
begin
  return to_jsonb(nullif(array(
    select ledger_private.line(l.account, sign * l.amount, l.segment, l.payer_id)
    from ledger_private.lines l where l.book_id = entry.book_id and l.entry_id = entry.id order by l.number), '{}'));
end;
$$;

-- An entry as the API shows it. It is a row, because jsonb_build_object would cost a post 2%.
create type ledger_private.shown_entry as (
  id text, key text, date date, true_date date,
  memo text, metadata jsonb, lines jsonb, source text, source_id text,
  recorded_at timestamptz, recorded_by uuid, reverses text, replaces text, voided_by text
);

create function ledger_private.show_entry(entry ledger_private.entries) returns ledger_private.shown_entry
language plpgsql stable set search_path = '' set enable_seqscan = off set plan_cache_mode = auto as $$
declare
  voided_by bigint := (
    select r.id from ledger_private.entries r where r.book_id = entry.book_id and r.reverses = entry.id);
begin
  return row(
    entry.id, entry.key, entry.date, coalesce(entry.true_date, entry.date),
    entry.memo, entry.metadata, ledger_private.lines_json(entry), entry.source, entry.source_id,
    entry.recorded_at, entry.recorded_by, entry.reverses, entry.replaces, voided_by)::ledger_private.shown_entry;
end;
$$;

-- supabase/schemas/04_journal/05_drafts.sql

-- An entry on its way to the writer.
create type ledger_private.draft as (
  book_id bigint,
  source text,
  key text,
  source_id bigint,
  date date, -- null for the book's today
  true_date date,
  movable boolean, -- in a closed period: lands on the first open day, instead of being refused
  memo text,
  metadata jsonb,
  lines jsonb,
  reverses bigint,
  replaces bigint,
  recorded_by uuid,
  path text -- where the caller's input held it, for errors
);

create function ledger_private.new_draft(book_id bigint, source text, fields jsonb) returns ledger_private.draft
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_populate_record(null::ledger_private.draft, jsonb_build_object(
    'book_id', book_id, 'source', source, 'movable', false, 'recorded_by', ledger_private.caller(), 'path', ''
  ) || fields);
end;
$$;

-- What an entry says, apart from its key and date. A schedule holds one.
create function ledger_private.entry_shape() returns jsonb
language sql immutable set search_path = ''
return '{"memo?": "memo", "metadata?": "metadata",
  "lines": [{"account": "code", "debit?": "amount", "credit?": "amount", "segment?": "code"}, 2, 1000]}'::jsonb;

create function ledger_private.check_sides(lines jsonb, path text) returns void
language plpgsql stable set search_path = '' as $$
begin
  for i in 0 .. coalesce(jsonb_array_length(lines), 0) - 1 loop
    if (lines -> i ? 'debit') = (lines -> i ? 'credit') then
      perform ledger_private.fail('invalid', format('%s[%s]', path, i),
        format('%s[%s] must have either a debit or a credit.', path, i));
    end if;
  end loop;
end;
$$;

create function ledger_private.require_open(book ledger_private.books, day date, field text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if day <= book.closed_through then
    perform ledger_private.fail('period_closed', field, format(
      '%s is %s, but the book is closed through %s. Use a later date, or reopen the period.',
      field, ledger_private.iso(day), ledger_private.iso(book.closed_through)));
  end if;
end;
$$;

-- Refuses an account that is unknown, archived, or closed to people's own lines.
create function ledger_private.require_usable(account ledger_private.accounts, code text, field text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if account.code is null then
    perform ledger_private.refuse_unknown(field, code, 'account');
  elsif account.archived then
    perform ledger_private.fail('account_archived', field,
      format('%s is %s, which is archived. Restore it, or use another account.', field, to_jsonb(code)));
  elsif account.managed_as is not null then
    perform ledger_private.fail('account_managed', field, format(
      '%s is %s, the %s account, which only the ledger posts to. Use another account.',
      field, to_jsonb(code), account.managed_as));
  end if;
end;
$$;

create function ledger_private.require_account(book ledger_private.books, code text, field text) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.require_usable(ledger_private.find_account(book, code, field), code, field);
end;
$$;

-- A module's lines as an entry takes them: one for each account, segment and payer, debits first, and none of zero.
create function ledger_private.net_lines(lines jsonb[]) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  netted jsonb := (
    select coalesce(jsonb_agg(ledger_private.line(n.account, n.amount, n.segment, n.payer_id)
      order by n.amount < 0, n.account, n.segment), '[]')
    from (
      select l ->> 'account' as account, l ->> 'segment' as segment, (l ->> 'payer_id')::bigint as payer_id,
        sum(coalesce((l ->> 'debit')::numeric, -(l ->> 'credit')::numeric)) as amount
      from unnest(lines) l group by 1, 2, 3) n
    where n.amount <> 0);
begin
  perform ledger_private.check_size('The entry', jsonb_array_length(netted), 1000, 'lines');
  perform ledger_private.parse_amount(coalesce(l -> 'debit', l -> 'credit'), 'amount',
    'The total of ' || (l ->> 'account'))
  from jsonb_array_elements(netted) l;
  return netted;
end;
$$;

-- The rules that a new entry must meet. A retry must replay even if its period has closed since, so a key that is
-- taken is excused.
create function ledger_private.check_draft(book ledger_private.books, draft ledger_private.draft) returns void
language plpgsql stable set search_path = '' as $$
declare
  field text := ledger_private.field_path(draft.path, 'lines');
  line jsonb;
  debits numeric := 0;
  credits numeric := 0;
  barred boolean;
begin
  perform ledger_private.check_sides(draft.lines, field);
  if (ledger_private.entry_by_key(draft.book_id, draft.source, draft.key)).id is not null then
    return;
  elsif not draft.movable then
    perform ledger_private.require_open(book, coalesce(draft.date, ledger_private.today(book)),
      ledger_private.field_path(draft.path, 'date'));
  end if;

  for i in 0 .. jsonb_array_length(draft.lines) - 1 loop
    line := draft.lines -> i;
    debits := debits + coalesce((line ->> 'debit')::numeric, 0);
    credits := credits + coalesce((line ->> 'credit')::numeric, 0);
    -- Undoing, and what follows from a payment, must always be possible. Modules post to the accounts they manage.
    select (a.archived and draft.source not in ('void', 'billing', 'late_fee'))
      or (a.managed_as is not null and draft.source in ('manual', 'schedule'))
    into barred from ledger_private.accounts a where a.book_id = book.id and a.code = line ->> 'account';
    if barred is not false then
      perform ledger_private.require_account(book, line ->> 'account', format('%s[%s].account', field, i));
    end if;
  end loop;

  if debits <> credits then
    perform ledger_private.fail('unbalanced', field,
      format('%s has debits of %s and credits of %s. They must be equal.', field, debits, credits));
  end if;
end;
$$;

-- supabase/schemas/04_journal/06_write_entries.sql

-- What the API answers for one draft. The status is 'posted' or 'replayed'.
create type ledger_private.written as (status text, entry ledger_private.shown_entry);

-- Returns if a draft has the content of the entry that holds its key.
create function ledger_private.require_replay(draft ledger_private.draft, entry ledger_private.entries) returns void
language plpgsql stable set search_path = '' as $$
declare
  first_date date := coalesce(entry.true_date, entry.date);
begin
  if draft.source = 'void' and draft.memo <> entry.memo then
    perform ledger_private.fail('already_voided', 'reason',
      format('Entry %s is already void, for the reason %s.', draft.reverses, to_jsonb(entry.memo)));
  end if;
  -- A defaulted date is not content: a retry after midnight is still a retry.
  perform ledger_private.require_same(draft.key,
    jsonb_build_object('date', coalesce(draft.true_date, draft.date, first_date), 'memo', draft.memo,
      'metadata', draft.metadata, 'lines', draft.lines, 'replaces', draft.replaces::text),
    jsonb_build_object('date', first_date, 'memo', entry.memo,
      'metadata', entry.metadata, 'lines', ledger_private.lines_json(entry), 'replaces', entry.replaces::text),
    draft.path);
end;
$$;

-- What became of a draft that was offered as a new entry: it was replayed, or it is new and its subscribers are told.
create function ledger_private.follow_up(draft ledger_private.draft, offered ledger_private.written)
returns ledger_private.written
language plpgsql set search_path = '' as $$
declare
  entry ledger_private.entries := ledger_private.entry_by_key(draft.book_id, draft.source, draft.key);
  book ledger_private.books := (select b from ledger_private.books b where b.id = draft.book_id);
  event text := case entry.source when 'void' then 'entry.voided' else 'entry.posted' end;
begin
  if entry.id::text <> (offered.entry).id then
    perform ledger_private.require_replay(draft, entry);
    return row('replayed', ledger_private.show_entry(entry))::ledger_private.written;
  elsif ledger_private.is_heard(book, event) then
    perform ledger_private.announce(book, event, entry.id::text,
      jsonb_build_object('entry', ledger_private.show_entry(entry)));
  end if;
  return offered;
end;
$$;

-- The one writer. The caller holds the lock of each draft's book, and passes the book if it has it at hand, else null.
-- Results are in the order of the drafts.
-- Without enable_seqscan = off, plans cached while the tables were empty made posting up to 15 times slower.
create function ledger_private.write_entries(drafts ledger_private.draft[], book ledger_private.books)
returns ledger_private.written[]
language plpgsql set search_path = '' set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan
as $$
declare
  recorded_at timestamptz := ledger_private.now();
  draft ledger_private.draft;
  wanted_on date;
  lands_on date;
  entry ledger_private.entries;
  line jsonb;
  amount bigint;
  net numeric;
  ordinary boolean;
  entry_rows ledger_private.entries[];
  line_rows ledger_private.lines[];
  lines_written integer;
  subscribed boolean;
  results ledger_private.written[];
begin
  foreach draft in array drafts loop
    if book.id is distinct from draft.book_id then
      select * into book from ledger_private.books b where b.id = draft.book_id;
    end if;
    -- The book's today, spelt out: calling `today` would cost a post 2%.
    wanted_on := coalesce(draft.date, (recorded_at at time zone book.time_zone)::date);
    lands_on := greatest(wanted_on, book.closed_through + 1);
    entry := row(book.id, nextval('ledger_private.ids'), recorded_at, lands_on,
      jsonb_array_length(draft.lines), draft.source, draft.key, draft.memo, draft.metadata,
      nullif(coalesce(draft.true_date, wanted_on), lands_on),
      draft.recorded_by, draft.source_id, draft.reverses, draft.replaces)::ledger_private.entries;

    -- A balanced entry on an open day and on ordinary accounts can break no rule, and is spared 50 µs of checks.
    ordinary := lands_on = wanted_on;
    net := 0;
    for number in 1 .. jsonb_array_length(draft.lines) loop
      line := draft.lines -> (number - 1);
      amount := coalesce((line ->> 'debit')::bigint, -(line ->> 'credit')::bigint);
      line_rows := array_append(line_rows, row(book.id, entry.id, amount, lands_on, number,
        line ->> 'account', line ->> 'segment', (line ->> 'payer_id')::bigint)::ledger_private.lines);
      perform from ledger_private.accounts a
      where a.book_id = book.id and a.code = line ->> 'account' and not a.archived and a.managed_as is null;
      ordinary := ordinary and found and (line ? 'debit') <> (line ? 'credit');
      net := net + amount;
    end loop;
    if not ordinary or net <> 0 then
      perform ledger_private.check_draft(book, draft);
    end if;

    entry_rows := array_append(entry_rows, entry);
    -- What show_entry would read back, which took a twelfth of a post's time.
    results := array_append(results, row('posted', row(
      entry.id, draft.key, lands_on, coalesce(entry.true_date, lands_on),
      draft.memo, draft.metadata, draft.lines, draft.source, draft.source_id,
      recorded_at, draft.recorded_by, draft.reverses, draft.replaces, null))::ledger_private.written);
    subscribed := subscribed or book.subscribed <> '{}';
  end loop;

  -- In key order, so that two batches that share keys cannot deadlock. Sorting one row would cost a post 1%.
  if cardinality(drafts) > 1 then
    entry_rows := array(select e from unnest(entry_rows) e order by e.book_id, e.source, e.key, e.id);
  end if;
  with new_entries as (
    insert into ledger_private.entries select * from unnest(entry_rows)
    on conflict on constraint entries_once do nothing
    returning id
  )
  -- Usually all are new, and no line needs looking up. Building a hash table for that would cost a post 1%.
  insert into ledger_private.lines select * from unnest(line_rows) l
  where cardinality(array(select n.id from new_entries n)) = cardinality(drafts)
    or l.entry_id = any (array(select n.id from new_entries n));
  get diagnostics lines_written = row_count;

  if lines_written < cardinality(line_rows) or subscribed then
    for i in 1 .. cardinality(drafts) loop
      results[i] := ledger_private.follow_up(drafts[i], results[i]);
    end loop;
  end if;
  return results;
end;
$$;

create function ledger_private.write_entry(draft ledger_private.draft) returns ledger_private.written
language plpgsql set search_path = '' as $$
begin
  return (ledger_private.write_entries(array[draft], null))[1];
end;
$$;

-- For a module's entry, whose lines may have netted to nothing. Returns its id, or null.
create function ledger_private.write_unless_empty(draft ledger_private.draft) returns bigint
language plpgsql set search_path = '' as $$
begin
  return case when draft.lines <> '[]' then ((ledger_private.write_entry(draft)).entry).id::bigint end;
end;
$$;

-- supabase/schemas/04_journal/07_post.sql

create function ledger_private.manual_shape() returns jsonb
language sql immutable set search_path = ''
return ledger_private.entry_shape() || '{"key": "key", "date?": "date"}';

create function ledger_private.manual_draft(book_id bigint, entry jsonb, path text)
returns ledger_private.draft
language plpgsql stable set search_path = '' as $$
begin
  if (entry @@ ledger_private.plain_form(ledger_private.manual_shape())) is not true then
    entry := ledger_private.parse(entry, ledger_private.manual_shape(), path);
  end if;
  -- Spelt out, because new_draft would take 25 µs more.
  return row(book_id, 'manual', entry ->> 'key', null, (entry ->> 'date')::date, null, false, entry ->> 'memo',
    entry -> 'metadata', entry -> 'lines', null, null, ledger_private.caller(), path)::ledger_private.draft;
end;
$$;

create function ledger_private.post_entry(book_id text, entry jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  return to_jsonb((ledger_private.write_entries(array[ledger_private.manual_draft(book.id, entry, '')], book))[1]);
end;
$$;
call ledger_private.publish('post_entry', 'Posts one balanced entry, once for its key.');

-- Refuses what is not a batch of a size that fits one request, before any item is parsed.
create function ledger_private.check_batch(items jsonb, field text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if jsonb_typeof(items) is distinct from 'array' or items = '[]' then
    perform ledger_private.refuse_value(items, field, 'an array of one item or more');
  end if;
  perform ledger_private.check_size(field, jsonb_array_length(items), 1000, 'items');
  perform ledger_private.check_size(field, jsonb_array_length(jsonb_path_query_array(items, '$[*].lines[*].type()')),
    20000, 'lines');
end;
$$;

-- A batch is a replay only if all of it is.
create function ledger_private.batch_json(results jsonb) returns jsonb
language sql stable set search_path = ''
return jsonb_build_object('results', results,
  'status', ledger_private.status(not results @> '[{"status": "posted"}]', 'posted'));

create function ledger_private.post_entries(book_id text, entries jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  perform ledger_private.check_batch(entries, 'entries');
  return ledger_private.batch_json(to_jsonb(ledger_private.write_entries(array(
    select ledger_private.manual_draft(book.id, e.entry, format('entries[%s]', e.number - 1))
    from jsonb_array_elements(entries) with ordinality e (entry, number)), book)));
end;
$$;
call ledger_private.publish('post_entries', 'Posts a batch of entries: all of them, or none.');

create function ledger_private.import_entries(book_id text, entries jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  result jsonb;
begin
  perform ledger_private.hush(true);
  result := ledger_private.post_entries(book_id, entries);
  perform ledger_private.hush(false);
  return result;
end;
$$;
call ledger_private.publish('import_entries', 'Posts a batch of entries from the past, and tells no endpoint of them.');

-- supabase/schemas/04_journal/08_void.sql

-- Posts an entry's mirror, once: on the original day if that is open, else on the first open day.
create function ledger_private.reverse(entry ledger_private.entries, reason text) returns ledger_private.written
language plpgsql set search_path = '' as $$
begin
  return ledger_private.write_entry(ledger_private.new_draft(entry.book_id, 'void', jsonb_build_object(
    'key', entry.id::text, 'reverses', entry.id, 'date', entry.date, 'movable', true,
    'memo', ledger_private.parse_argument('reason', reason, 'reason'),
    'lines', ledger_private.lines_json(entry, -1))));
end;
$$;

create function ledger_private.find_voidable(book ledger_private.books, entry_id text) returns ledger_private.entries
language plpgsql stable set search_path = '' as $$
declare
  entry ledger_private.entries := ledger_private.find_entry(book.id, entry_id);
begin
  if entry.source not in ('manual', 'schedule') then
    perform ledger_private.fail('not_voidable', 'entry_id', case entry.source
      when 'void' then format('Entry %s is a reversal. To undo a void, post the entry again with a new key.', entry.id)
      else format('Entry %s has the source %s, which keeps records of its own. Undo it there.', entry.id, entry.source)
    end);
  end if;
  return entry;
end;
$$;

create function ledger_private.void_entry(book_id text, entry_id text, reason text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  return to_jsonb(ledger_private.reverse(ledger_private.find_voidable(book, entry_id), reason));
end;
$$;
call ledger_private.publish('void_entry', 'Reverses a manual or scheduled entry, once, and returns the reversal.');

create function ledger_private.amend_entry(book_id text, entry_id text, entry jsonb, reason text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  original ledger_private.entries := ledger_private.find_voidable(book, entry_id);
  draft ledger_private.draft := ledger_private.manual_draft(book.id, entry, '');
  reversal ledger_private.written;
  replacement ledger_private.written;
begin
  draft.replaces := original.id;
  if draft.date is null then
    draft.date := original.date;
    draft.true_date := original.true_date;
    draft.movable := true;
  end if;

  reversal := ledger_private.reverse(original, reason);
  replacement := ledger_private.write_entry(draft);
  -- Otherwise two amendments of one entry would share its void and both stand.
  if reversal.status = 'replayed' and replacement.status = 'posted' then
    perform ledger_private.fail('already_voided', 'entry_id',
      format('Entry %s is already void or amended. Amend its replacement, or post a new entry.', original.id));
  end if;
  return to_jsonb(replacement) || jsonb_build_object('reversal', reversal.entry);
end;
$$;
call ledger_private.publish('amend_entry', 'Voids an entry and posts its replacement, in one transaction.');

-- supabase/schemas/04_journal/09_periods.sql

create table ledger_private.period_events (
  book_id bigint not null references ledger_private.books,
  id bigint not null default nextval('ledger_private.ids'),
  action text not null check (action in ('close', 'reopen')),
  -- The last closed day once this had happened.
  closed_through date not null,
  reason text,
  recorded_by uuid default ledger_private.caller(),
  recorded_at timestamptz not null default ledger_private.now(),
  primary key (book_id, id)
);
call ledger_private.make_append_only('ledger_private.period_events');
call ledger_private.show_to_members('ledger_private.period_events');

create function ledger_private.move_close(book ledger_private.books, action text, last_day date, reason text)
returns jsonb
language plpgsql set search_path = '' as $$
begin
  update ledger_private.seals s set reopened_at = ledger_private.now()
  where s.book_id = book.id and s.reopened_at is null and s.through > last_day;
  update ledger_private.books b
  set closed_through = last_day,
    sealed_through = coalesce((ledger_private.last_seal(book, last_day)).through, '-infinity')
  where b.id = book.id;
  insert into ledger_private.period_events (book_id, action, closed_through, reason)
  values (book.id, action, last_day, reason);
  return jsonb_build_object('status', 'created', 'closed_through', last_day);
end;
$$;

create function ledger_private.close_period(book_id text, through text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'post');
  last_day date := ledger_private.parse_argument('through', through, 'date')::date;
begin
  if last_day <= book.closed_through then
    return jsonb_build_object('status', 'replayed', 'closed_through', book.closed_through);
  elsif last_day > ledger_private.today(book) then
    perform ledger_private.fail('future_close', 'through', format(
      'through is %s, but today is %s in this book. Close only days that have begun.',
      through, ledger_private.iso(ledger_private.today(book))));
  end if;
  return ledger_private.move_close(book, 'close', last_day, null);
end;
$$;
call ledger_private.publish('close_period', 'Closes the book through a date.');

create function ledger_private.reopen_period(book_id text, since text, reason text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  first_day date := ledger_private.parse_argument('since', since, 'date')::date;
begin
  perform ledger_private.parse_argument('reason', reason, 'reason');
  if first_day <= book.closed_through then
    return ledger_private.move_close(book, 'reopen', first_day - 1, reason);
  end if;
  return jsonb_build_object('status', 'replayed', 'closed_through', book.closed_through);
end;
$$;
call ledger_private.publish('reopen_period', 'Opens the book again from a date on, and logs who did and why.');

create function ledger_private.list_period_events(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.row_json(p) from ledger_private.period_events p
    where p.book_id = book.id and p.id < ledger_private.id_cursor(given)
    order by p.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_period_events', 'Lists closes and reopenings, newest first.');

-- supabase/schemas/04_journal/10_seals.sql

-- After a close, the sweep fixes the period's totals and a hash that is chained to the period before.
create table ledger_private.seals (
  book_id bigint not null references ledger_private.books,
  id bigint not null default nextval('ledger_private.ids'),
  previous_id bigint,
  through date not null,
  entry_count bigint not null,
  hash bytea not null,
  sealed_at timestamptz not null default ledger_private.now(),
  -- Set if the period was opened again. The seal stays, as a record of what it then held.
  reopened_at timestamptz,
  primary key (book_id, id),
  foreign key (book_id, previous_id) references ledger_private.seals
);
create unique index on ledger_private.seals (book_id, through) where reopened_at is null;

-- Each account's net debits from the beginning through the seal, so that a balance need not read closed history.
create table ledger_private.sealed_totals (
  book_id bigint not null,
  seal_id bigint not null,
  account text collate "C" not null,
  net_debits numeric not null,
  primary key (book_id, seal_id, account),
  foreign key (book_id, seal_id) references ledger_private.seals
);

call ledger_private.make_append_only('ledger_private.sealed_totals');
call ledger_private.show_to_members('ledger_private.seals');
call ledger_private.show_to_members('ledger_private.sealed_totals');

create function ledger_private.last_seal(book ledger_private.books, day date) returns ledger_private.seals
language plpgsql stable set search_path = '' as $$
begin
  return (
    select s from ledger_private.seals s where s.book_id = book.id and s.reopened_at is null and s.through <= day
    order by s.through desc limit 1);
end;
$$;

-- An account's net debits through a day, from a seal no later than that (or none) and the lines since.
-- One plan suits every account, and planning anew took three quarters of a closed book's trial balance.
create function ledger_private.net_debits(book_id bigint, code text, seal ledger_private.seals, day date)
returns numeric
language plpgsql stable set search_path = '' set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  -- Not in the query: under row security, a `coalesce` there would not bound the index scan.
  sealed_through date := coalesce(seal.through, '-infinity');
begin
  return coalesce((
    select t.net_debits from ledger_private.sealed_totals t
    where t.book_id = net_debits.book_id and t.seal_id = seal.id and t.account = code), 0
  ) + coalesce((
    select sum(l.amount) from ledger_private.lines l
    where l.book_id = net_debits.book_id and l.account = code and l.date > sealed_through and l.date <= day), 0);
end;
$$;

create function ledger_private.list_seals(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.row_json(s, 'id', 'previous_id') || jsonb_build_object(
      'hash', encode(s.hash, 'hex'), 'totals', (
        select coalesce(jsonb_object_agg(t.account, t.net_debits::text), '{}') from ledger_private.sealed_totals t
        where t.book_id = book.id and t.seal_id = s.id))
    from ledger_private.seals s where s.book_id = book.id and s.id < ledger_private.id_cursor(given)
    order by s.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_seals', 'Lists the seals of closed periods, for an auditor to keep elsewhere.');

-- supabase/schemas/04_journal/11_balances.sql

create function ledger_private.on_normal_side(type text, net_debits numeric) returns numeric
language plpgsql immutable set search_path = '' as $$
begin
  return case when type in ('asset', 'expense') then net_debits else -net_debits end;
end;
$$;

-- A sum over lines. No row that a writer touches holds it, so a busy account is no lock.
create function ledger_private.balance_json(
  book ledger_private.books, account ledger_private.accounts, day date, seal ledger_private.seals
) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('account', account.code, 'type', account.type, 'as_of', day, 'currency', book.currency,
    'balance', ledger_private.on_normal_side(account.type,
      ledger_private.net_debits(book.id, account.code, seal, day))::text);
end;
$$;

create function ledger_private.balance(book_id text, account text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  day date := ledger_private.as_of_day(book, as_of);
begin
  return ledger_private.balance_json(book, ledger_private.find_account(book, account, 'account'),
    day, ledger_private.last_seal(book, day));
end;
$$;
call ledger_private.publish('balance', 'An account''s balance as of a date, by default the book''s today.');

create function ledger_private.list_balances(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"as_of?": "date"}', 'code');
  day date := ledger_private.as_of_day(book, given ->> 'as_of');
  seal ledger_private.seals := ledger_private.last_seal(book, day);
begin
  return ledger_private.page(array(
    select ledger_private.balance_json(book, a, day, seal) from ledger_private.accounts a
    where a.book_id = book.id and a.code > ledger_private.code_cursor(given)
    order by a.code limit ledger_private.fetch_size(given)), given, 'account');
end;
$$;
call ledger_private.publish('list_balances', 'Lists every account''s balance as of a date.');

-- supabase/schemas/04_journal/12_list_entries.sql

create function ledger_private.get_entry(book_id text, entry_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
begin
  return jsonb_build_object('entry', ledger_private.show_entry(ledger_private.find_entry(book.id, entry_id)));
end;
$$;
call ledger_private.publish('get_entry', 'Reads one entry, voided or not.');

-- Planned afresh for each call, so that the filters not given fall away and the rest choose the index.
-- The branches are planned as if read to the end: given the choice, Postgres read and sorted 1,094 rows for 5.
-- Their bounds are inclusive, because it estimates them by date alone.
create function ledger_private.list_entries(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan set jit = off
set enable_seqscan = off set enable_bitmapscan = off as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{
    "from?": "date", "to?": "date", "account?": "code", "segment?": "code", "search?": "name", "key?": "key",
    "source?": "manual|schedule|payroll|billing|late_fee|gateway|reconciliation|void", "source_id?": "id",
    "include_voided?": "boolean", "order?": "newest|oldest"}', 'dated_cursor');
  oldest boolean := given @> '{"order": "oldest"}';
  cursor_day date := left(given ->> 'cursor', 10)::date;
  first_day date := greatest(coalesce(given ->> 'from', '-infinity')::date, case when oldest then cursor_day end);
  last_day date := least(coalesce(given ->> 'to', 'infinity')::date, case when not oldest then cursor_day end);
  after_id bigint := case when first_day = cursor_day then ledger_private.id_cursor(given) else 0 end;
  before_id bigint := ledger_private.id_cursor(case when last_day = cursor_day then given end);
begin
  perform ledger_private.find_account(book, given ->> 'account', 'account') where given ? 'account';

  return ledger_private.page(array(
    select to_jsonb(ledger_private.show_entry(e))
    from (
      (select e.date, e.id from ledger_private.entries e
       where not oldest and not given ? 'account' and e.book_id = book.id
         and e.date >= first_day and (e.date, e.id) <= (last_day, before_id - 1)
       order by 1 desc, 2 desc)
      union all
      -- Through the account's own index, so that a quiet account in a busy book is found quickly.
      (select distinct l.date, l.entry_id from ledger_private.lines l
       where not oldest and l.book_id = book.id and l.account = given ->> 'account'
         and l.date >= first_day and (l.date, l.entry_id) <= (last_day, before_id - 1)
       order by 1 desc, 2 desc)
      union all
      (select e.date, e.id from ledger_private.entries e
       where oldest and not given ? 'account' and e.book_id = book.id
         and e.date <= last_day and (e.date, e.id) >= (first_day, after_id + 1)
       order by 1, 2)
      union all
      (select distinct l.date, l.entry_id from ledger_private.lines l
       where oldest and l.book_id = book.id and l.account = given ->> 'account'
         and l.date <= last_day and (l.date, l.entry_id) >= (first_day, after_id + 1)
       order by 1, 2)
    ) candidate
    join ledger_private.entries e on e.book_id = book.id and e.id = candidate.id
    where (not given ? 'key' or (e.source = 'manual' and e.key = given ->> 'key'))
      and (not given ? 'source' or e.source = given ->> 'source')
      and (not given ? 'source_id' or e.source_id = (given ->> 'source_id')::bigint)
      and (not given ? 'search' or strpos(lower(e.memo), lower(given ->> 'search')) > 0)
      and (not given ? 'segment' or given ->> 'segment' in (
        select l.segment from ledger_private.lines l where l.book_id = book.id and l.entry_id = e.id))
      -- Not `is null`, which Postgres takes to keep one row in 200, and so expects no page to fill early.
      and (given @> '{"include_voided": true}' or given @> '{"source": "void"}' or (e.reverses is null and coalesce((
        select false from ledger_private.entries r where r.book_id = book.id and r.reverses = e.id), true)))
    order by case when oldest then candidate.date end, case when oldest then candidate.id end,
      candidate.date desc, candidate.id desc
    limit ledger_private.fetch_size(given)), given, 'date', 'id');
end;
$$;
call ledger_private.publish('list_entries',
  'Lists entries, newest first by default. Voided pairs are hidden unless asked for.');

-- supabase/schemas/04_journal/13_module_accounts.sql

-- Gives a module an account to post to: created if absent, and otherwise only if it suits.
-- The caller holds the book alone, so that no manual line slips into an account as it becomes managed.
create function ledger_private.provide_account(
  book ledger_private.books, code text, types text[], name text, purpose text, field text
) returns void
language plpgsql set search_path = '' as $$
declare
  account ledger_private.accounts;
begin
  perform ledger_private.add_account(book, code, types[1], name)
  where not exists (select from ledger_private.accounts a where a.book_id = book.id and a.code = provide_account.code);
  account := ledger_private.find_account(book, code, field);

  if account.type <> all (types) then
    perform ledger_private.fail('account_type', field, format('%s is %s, of type %s, but must be of type %s.',
      field, to_jsonb(code), account.type, array_to_string(types, ' or ')));
  elsif account.managed_as = purpose then
    return;
  end if;
  perform ledger_private.require_usable(account, code, field);

  if purpose is not null then
    if exists (select from ledger_private.lines l where l.book_id = book.id and l.account = code) then
      perform ledger_private.fail('account_managed', field, format(
        '%s is %s, which already has entries. The %s account must start empty: name another.',
        field, to_jsonb(code), purpose));
    end if;
    update ledger_private.accounts a set managed_as = purpose where a.book_id = book.id and a.code = account.code;
  end if;
end;
$$;

-- supabase/schemas/05_payroll/01_tables.sql

create extension if not exists btree_gist with schema extensions;

create table ledger_private.employees (
  book_id bigint not null references ledger_private.books,
  id bigint not null,
  code text collate "C" not null,
  name text not null,
  pay_group text,
  segment text,
  -- Lets that user read this employee's payslips, without being a member of the book.
  user_id uuid references auth.users on delete set null,
  primary key (book_id, id),
  unique (book_id, code)
);
create index on ledger_private.employees (user_id) where user_id is not null;

create table ledger_private.pay_components (
  book_id bigint not null,
  code text collate "C" not null,
  kind text not null check (kind in ('earning', 'deduction', 'employer')),
  name text not null,
  expense_account text collate "C" check ((expense_account is null) = (kind = 'deduction')),
  liability_account text collate "C" check ((liability_account is null) = (kind = 'earning')),
  primary key (book_id, code),
  foreign key (book_id, expense_account) references ledger_private.accounts,
  foreign key (book_id, liability_account) references ledger_private.accounts
);

create table ledger_private.pay_runs (
  book_id bigint not null references ledger_private.books,
  id bigint not null,
  key text not null,
  state text not null check (state in ('posted', 'voided')),
  kind text not null check (kind in ('regular', 'off_cycle', 'correction')),
  pay_group text not null,
  period_start date not null,
  period_end date not null check (period_end >= period_start),
  pay_date date not null,
  net_account text not null,
  -- {component: [debited, credited]} as it stood, so that the entry can be worked out again.
  accounts jsonb not null,
  replaces bigint,
  paycheck_count integer not null,
  gross numeric not null,
  deductions numeric not null,
  employer numeric not null,
  net numeric not null check (net = gross - deductions),
  recorded_by uuid,
  recorded_at timestamptz not null,
  void_reason text check ((void_reason is null) = (state = 'posted')),
  voided_by uuid,
  voided_at timestamptz,
  primary key (book_id, id),
  foreign key (book_id, replaces) references ledger_private.pay_runs,
  constraint regular_runs_never_overlap
    exclude using gist (book_id with =, pay_group with =, daterange(period_start, period_end, '[]') with &&)
    where (state = 'posted' and kind = 'regular')
);
create unique index one_posted_run_a_period on ledger_private.pay_runs (book_id, pay_group, period_start, period_end)
where state = 'posted' and kind = 'regular';
create unique index one_replacement_a_period
on ledger_private.pay_runs (book_id, replaces, pay_group, period_start, period_end) where replaces is not null;

create table ledger_private.paychecks (
  book_id bigint not null,
  run_id bigint not null,
  employee_id bigint not null,
  segment text,
  gross numeric not null,
  deductions numeric not null,
  employer numeric not null,
  net numeric not null check (net = gross - deductions),
  -- The figures to date that the payslip showed. Never read back as the year-to-date: a backdated run would miss them.
  to_date jsonb not null,
  primary key (book_id, run_id, employee_id),
  foreign key (book_id, run_id) references ledger_private.pay_runs,
  foreign key (book_id, employee_id) references ledger_private.employees
);
create index on ledger_private.paychecks (book_id, employee_id, run_id);

create table ledger_private.paycheck_lines (
  book_id bigint not null,
  run_id bigint not null,
  employee_id bigint not null,
  amount bigint not null check (amount <> 0),
  component text collate "C" not null,
  primary key (book_id, run_id, employee_id, component),
  foreign key (book_id, run_id, employee_id) references ledger_private.paychecks,
  foreign key (book_id, component) references ledger_private.pay_components
);

-- Year-to-date is the sum of these signed rows. A void or a corrected opening appends the opposite row.
create table ledger_private.year_to_date_rows (
  book_id bigint not null,
  employee_id bigint not null,
  -- The pay run's id, or the opening's.
  source_id bigint not null,
  pay_date date not null,
  sign smallint not null check (sign in (1, -1)),
  opening boolean not null,
  amounts jsonb not null, -- by component code
  primary key (book_id, employee_id, pay_date, source_id, sign),
  foreign key (book_id, employee_id) references ledger_private.employees
);

create table ledger_private.pay_drafts (
  book_id bigint not null references ledger_private.books,
  id bigint not null,
  key text not null,
  state text not null default 'draft' check (state in ('draft', 'posted', 'discarded')),
  run jsonb not null,
  run_id bigint check ((run_id is not null) = (state = 'posted')),
  primary key (book_id, id),
  foreign key (book_id, run_id) references ledger_private.pay_runs
);

call ledger_private.make_append_only('ledger_private.paychecks');
call ledger_private.make_append_only('ledger_private.paycheck_lines');
call ledger_private.make_append_only('ledger_private.year_to_date_rows');
-- A run's totals are in the journal anyway. Who was paid what is not.
call ledger_private.show_to_members('ledger_private.pay_runs');
call ledger_private.show_to_members('ledger_private.pay_components');
call ledger_private.show_to_members('ledger_private.employees', 'payroll');
call ledger_private.show_to_members('ledger_private.paychecks', 'payroll');
call ledger_private.show_to_members('ledger_private.paycheck_lines', 'payroll');
call ledger_private.show_to_members('ledger_private.year_to_date_rows', 'payroll');
call ledger_private.show_to_members('ledger_private.pay_drafts', 'payroll');

-- The first step of every payroll write. One at a time per book: figures to date depend on the runs before.
create function ledger_private.lock_payroll(book_id text) returns ledger_private.books
language plpgsql set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'payroll');
begin
  perform pg_advisory_xact_lock(hashtextextended('payroll' || book.id, 0));
  return book;
end;
$$;

-- supabase/schemas/05_payroll/02_employees.sql

create function ledger_private.find_employee(book ledger_private.books, code text) returns ledger_private.employees
language plpgsql stable set search_path = '' as $$
declare
  employee ledger_private.employees;
begin
  select * into employee from ledger_private.employees e where e.book_id = book.id and e.code = find_employee.code;
  if not found then
    perform ledger_private.refuse_unknown('employee', code, 'employee');
  end if;
  return employee;
end;
$$;

create function ledger_private.save_employee(employee ledger_private.employees) returns void
language plpgsql set search_path = '' as $$
begin
  insert into ledger_private.employees values (employee.*)
  on conflict (book_id, id) do update
  set name = excluded.name, pay_group = excluded.pay_group, segment = excluded.segment, user_id = excluded.user_id;
exception when foreign_key_violation then
  perform ledger_private.fail('not_found', 'user_id',
    format('user_id is "%s", but there is no such user.', employee.user_id));
end;
$$;

create function ledger_private.create_employee(book_id text, employee jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  given jsonb := ledger_private.parse(employee,
    '{"code": "code", "name": "name", "pay_group?": "code", "segment?": "code", "user_id?": "uuid"}');
  claim record := ledger_private.claim_key(book, 'employee', given ->> 'code', given);
begin
  if not claim.replayed then
    perform ledger_private.save_employee(jsonb_populate_record(null::ledger_private.employees,
      given || jsonb_build_object('book_id', book.id, 'id', claim.id)));
  end if;
  return jsonb_build_object('status', ledger_private.status(claim.replayed, 'created'),
    'employee', ledger_private.row_json(ledger_private.find_employee(book, given ->> 'code')));
end;
$$;
call ledger_private.publish('create_employee', 'Adds an employee. The code is the key, and never changes.');

create function ledger_private.update_employee(book_id text, employee text, changes jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  earlier ledger_private.employees := ledger_private.find_employee(book, employee);
  wanted ledger_private.employees := jsonb_populate_record(earlier, ledger_private.parse_changes(changes,
    '{"name?": "name", "pay_group?": "code", "segment?": "code", "user_id?": "uuid"}',
    'pay_group', 'segment', 'user_id'));
begin
  perform ledger_private.save_employee(wanted);
  return jsonb_build_object('status', ledger_private.status(wanted = earlier, 'updated'),
    'employee', ledger_private.row_json(wanted));
end;
$$;
call ledger_private.publish('update_employee', 'Changes an employee''s name, pay group, segment or user. Null clears.');

create function ledger_private.list_employees(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'payroll');
  given jsonb := ledger_private.parse_filter(filter, '{"pay_group?": "code"}', 'code');
begin
  return ledger_private.page(array(
    select ledger_private.row_json(e) from ledger_private.employees e
    where e.book_id = book.id and e.code > ledger_private.code_cursor(given)
      and (not given ? 'pay_group' or e.pay_group = given ->> 'pay_group')
    order by e.code limit ledger_private.fetch_size(given)), given, 'code');
end;
$$;
call ledger_private.publish('list_employees', 'Lists employees by code.');

-- supabase/schemas/05_payroll/03_components.sql

create function ledger_private.find_pay_component(book ledger_private.books, code text)
returns ledger_private.pay_components
language plpgsql stable set search_path = '' as $$
declare
  component ledger_private.pay_components;
begin
  select * into component from ledger_private.pay_components c
  where c.book_id = book.id and c.code = find_pay_component.code;
  if not found then
    perform ledger_private.refuse_unknown('component', code, 'pay component');
  end if;
  return component;
end;
$$;

-- An earning debits an account, a deduction credits one, and an employer's contribution does both.
create function ledger_private.save_pay_component(book ledger_private.books, component ledger_private.pay_components)
returns void
language plpgsql set search_path = '' as $$
declare
  side record;
begin
  for side in select * from (values
    ('expense_account', component.expense_account, component.kind <> 'deduction'),
    ('liability_account', component.liability_account, component.kind <> 'earning')
  ) s (field, account, needed) loop
    if side.needed and side.account is null then
      perform ledger_private.fail('missing', side.field,
        format('%s is required when kind is %s.', side.field, component.kind));
    elsif side.needed then
      perform ledger_private.require_account(book, side.account, side.field);
    elsif side.account is not null then
      perform ledger_private.refuse_value(to_jsonb(side.account), side.field,
        'left out when kind is ' || component.kind);
    end if;
  end loop;

  insert into ledger_private.pay_components values (component.*)
  on conflict (book_id, code) do update
  set name = excluded.name, expense_account = excluded.expense_account, liability_account = excluded.liability_account;
end;
$$;

create function ledger_private.create_pay_component(book_id text, component jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  given jsonb := ledger_private.parse(component, '{"code": "code", "kind": "earning|deduction|employer",
    "name?": "name", "expense_account?": "code", "liability_account?": "code"}');
  replayed boolean := (ledger_private.claim_key(book, 'pay_component', given ->> 'code', given)).replayed;
begin
  if not replayed then
    perform ledger_private.save_pay_component(book, jsonb_populate_record(null::ledger_private.pay_components,
      jsonb_build_object('book_id', book.id, 'name', given -> 'code') || given));
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'),
    'component', to_jsonb(ledger_private.find_pay_component(book, given ->> 'code')) - 'book_id');
end;
$$;
call ledger_private.publish('create_pay_component', 'Adds an earning, a deduction or an employer''s contribution.');

create function ledger_private.update_pay_component(book_id text, component text, changes jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  earlier ledger_private.pay_components := ledger_private.find_pay_component(book, component);
  wanted ledger_private.pay_components := jsonb_populate_record(earlier,
    ledger_private.parse(changes, '{"name?": "name", "expense_account?": "code", "liability_account?": "code"}'));
begin
  perform ledger_private.save_pay_component(book, wanted);
  return jsonb_build_object('status', ledger_private.status(wanted = earlier, 'updated'),
    'component', to_jsonb(wanted) - 'book_id');
end;
$$;
call ledger_private.publish('update_pay_component', 'Renames a component, or gives it other accounts for later runs.');

create function ledger_private.list_pay_components(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'code');
begin
  return ledger_private.page(array(
    select to_jsonb(c) - 'book_id' from ledger_private.pay_components c
    where c.book_id = book.id and c.code > ledger_private.code_cursor(given)
    order by c.code limit ledger_private.fetch_size(given)), given, 'code');
end;
$$;
call ledger_private.publish('list_pay_components', 'Lists pay components by code.');

-- supabase/schemas/05_payroll/04_figures.sql

-- Figures are amounts by component code, with their totals: {gross, deductions, employer, net, components}.

create function ledger_private.component_kinds(book ledger_private.books) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (select jsonb_object_agg(c.code, c.kind) from ledger_private.pay_components c where c.book_id = book.id);
end;
$$;

create function ledger_private.figures(amounts jsonb, kinds jsonb) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (
    select jsonb_build_object('gross', t.gross::text, 'deductions', t.deductions::text, 'employer', t.employer::text,
      'net', (t.gross - t.deductions)::text, 'components', coalesce(amounts, '{}'))
    from (
      select coalesce(sum(a.value::numeric) filter (where kinds ->> a.key = 'earning'), 0) as gross,
        coalesce(sum(a.value::numeric) filter (where kinds ->> a.key = 'deduction'), 0) as deductions,
        coalesce(sum(a.value::numeric) filter (where kinds ->> a.key = 'employer'), 0) as employer
      from jsonb_each_text(amounts) a) t);
end;
$$;

-- An employee's amounts from the start of the tax year through a day, plus those of a paycheck about to be written.
create function ledger_private.amounts_to_date(
  book ledger_private.books, employee bigint, day date, paycheck jsonb default null
) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  first_day date := lower(ledger_private.year_holding(day, book.tax_year_start));
begin
  return (
    select jsonb_object_agg(t.component, t.total::text)
    from (
      select a.key as component, sum(r.sign * a.value::numeric) as total
      from (
        select y.sign, y.amounts from ledger_private.year_to_date_rows y
        where y.book_id = book.id and y.employee_id = employee and y.pay_date between first_day and day
        union all select 1, paycheck
      ) r, jsonb_each_text(r.amounts) a
      group by a.key) t
    where t.total <> 0);
end;
$$;

-- supabase/schemas/05_payroll/05_check_rows.sql

create function ledger_private.paychecks_shape() returns jsonb
language sql immutable set search_path = ''
return '[{"employee": "code", "lines": [{"component": "code", "amount": "signed_amount"}, 1, 100]}, 1, 5000]'::jsonb;

-- Paychecks as {employee: {component: amount}}, without zeros: the same figures in any order are the same content.
create function ledger_private.amounts_by_employee(paychecks jsonb) returns jsonb
language sql stable set search_path = ''
return (
  select jsonb_object_agg(p ->> 'employee', coalesce((
    select jsonb_object_agg(l ->> 'component', l -> 'amount')
    from jsonb_array_elements(p -> 'lines') l where l ->> 'amount' <> '0'), '{}'))
  from jsonb_array_elements(paychecks) p);

-- What is wrong with one paycheck's lines. Only a correction may take money back.
create function ledger_private.line_problems(paycheck jsonb, path text, kinds jsonb, signed boolean)
returns setof ledger_private.problem
language plpgsql stable set search_path = '' as $$
declare
  who jsonb := paycheck -> 'employee';
  lines jsonb := paycheck -> 'lines';
  component text;
  amount numeric;
  seen text[];
  net numeric := 0;
begin
  for i in 0 .. jsonb_array_length(lines) - 1 loop
    component := lines -> i ->> 'component';
    amount := (lines -> i ->> 'amount')::numeric;
    if kinds -> component is null then
      return next row(format('%s.lines[%s].component', path, i), 'unknown_component',
        format('%s has %s, which is no pay component', who, to_jsonb(component)))::ledger_private.problem;
    elsif component = any (seen) then
      return next row(format('%s.lines[%s].component', path, i), 'repeated_component',
        format('%s has %s twice', who, to_jsonb(component)))::ledger_private.problem;
    elsif amount < 0 and not signed then
      return next row(format('%s.lines[%s].amount', path, i), 'negative_amount',
        format('%s has %s of %s; only a correction may be negative', who, to_jsonb(component), amount))
        ::ledger_private.problem;
    end if;
    seen := array_append(seen, component);
    net := net + amount * case kinds ->> component
      when 'earning' then 1 when 'deduction' then -1 when 'employer' then 0 end;
  end loop;

  -- Null, and so not reported, if a component was unknown.
  if net < 0 and not signed then
    return next row(path, 'negative_net', format('%s has a net of %s', who, net))::ledger_private.problem;
  end if;
end;
$$;

-- Refuses, naming every row at fault. None of this can change once it has passed, so it may precede the key.
create function ledger_private.check_paychecks(book ledger_private.books, paychecks jsonb, field text, signed boolean)
returns void
language plpgsql stable set search_path = '' as $$
declare
  kinds jsonb := ledger_private.component_kinds(book);
begin
  perform ledger_private.refuse_rows(field, array(
    select problem
    from (
      select p.paycheck, p.number, format('%s[%s]', field, p.number - 1) as path,
        min(p.number) over (partition by p.paycheck ->> 'employee') as first_number,
        (select e.id from ledger_private.employees e where e.book_id = book.id and e.code = p.paycheck ->> 'employee')
      from jsonb_array_elements(paychecks) with ordinality p (paycheck, number)
    ) r, lateral (
      select row(r.path || '.employee', 'unknown_employee',
        format('%s is no employee', r.paycheck -> 'employee'))::ledger_private.problem
      where r.id is null
      union all
      select row(r.path || '.employee', 'repeated_employee',
        format('%s is also in %s[%s]', r.paycheck -> 'employee', field, r.first_number - 1))::ledger_private.problem
      where r.number > r.first_number
      union all
      select l from ledger_private.line_problems(r.paycheck, r.path, kinds, signed) l
    ) found (problem)
    order by r.number));
end;
$$;

-- Without this, a mistyped pay group would pay everyone a second time.
create function ledger_private.check_pay_group(run ledger_private.pay_runs, paychecks jsonb) returns void
language plpgsql stable set search_path = '' as $$
declare
  overlapping bigint[] := array(
    select r.id from ledger_private.pay_runs r
    where r.book_id = run.book_id and r.state = 'posted' and r.kind = 'regular' and r.pay_group <> run.pay_group
      and r.period_start <= run.period_end and r.period_end >= run.period_start);
begin
  perform ledger_private.refuse_rows('paychecks', array(
    select row(format('paychecks[%s].employee', p.number - 1), 'other_pay_group', format('%s %s', to_jsonb(e.code),
      coalesce('was paid for these days by run ' || e.paid_by, 'is in pay group ' || to_jsonb(e.pay_group)::text)
    ))::ledger_private.problem
    from jsonb_array_elements(paychecks) with ordinality p (paycheck, number), lateral (
      select e.code, e.pay_group, (
        select min(c.run_id) from ledger_private.paychecks c
        where c.book_id = e.book_id and c.employee_id = e.id and c.run_id = any (overlapping)) as paid_by
      from ledger_private.employees e where e.book_id = run.book_id and e.code = p.paycheck ->> 'employee' limit 1
    ) e
    where e.pay_group <> run.pay_group or e.paid_by is not null
    order by p.number));
end;
$$;

create function ledger_private.parse_pay_run(book ledger_private.books, run jsonb) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  terms constant jsonb := '{
    "period_start": "date", "period_end": "date", "pay_date": "date", "net_account": "code", "pay_group?": "code",
    "kind?": "regular|off_cycle|correction", "key?": "key", "replaces?": "name"}'::jsonb;
  given jsonb;
begin
  perform ledger_private.check_size('paychecks',
    jsonb_array_length(jsonb_path_query_array(run, '$.paychecks[*].lines[*].type()')), 60000, 'lines');
  -- One at a time: a jsonpath frees no memory until it ends, and over all 5,000 it took 270 ms more.
  if (
    select count(*) <= (ledger_private.paychecks_shape() -> 2)::integer
      and bool_and((p @@ ledger_private.plain_form(ledger_private.paychecks_shape() -> 0)) is true)
    from jsonb_path_query(run, 'strict $.paychecks[*]', silent => true) p
  ) then
    given := ledger_private.parse(run - 'paychecks', terms) || jsonb_build_object('paychecks', run -> 'paychecks');
  else
    given := ledger_private.parse(run, terms || jsonb_build_object('paychecks', ledger_private.paychecks_shape()));
  end if;
  given := '{"kind": "regular", "pay_group": "default"}' || given;

  if given ->> 'period_end' < given ->> 'period_start' then
    perform ledger_private.refuse_value(given -> 'period_end', 'period_end',
      'on or after period_start, ' || (given ->> 'period_start'));
  elsif given ->> 'kind' <> 'regular' and not given ? 'key' then
    perform ledger_private.fail('missing', 'key', 'key is required: only a regular run is known by its period.');
  end if;
  perform ledger_private.check_paychecks(book, given -> 'paychecks', 'paychecks', given ->> 'kind' = 'correction');
  return given;
end;
$$;

-- supabase/schemas/05_payroll/06_json.sql

create function ledger_private.find_pay_run(book ledger_private.books, run_id text, field text default 'run_id')
returns ledger_private.pay_runs
language plpgsql stable set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(run_id);
  run ledger_private.pay_runs;
begin
  select * into run from ledger_private.pay_runs r where r.book_id = book.id and r.id = wanted;
  if not found then
    perform ledger_private.refuse_unknown(field, run_id, 'pay run');
  end if;
  return run;
end;
$$;

-- Null for a run that moves nothing between accounts, such as a correction between two employees.
create function ledger_private.pay_run_entry(run ledger_private.pay_runs) returns ledger_private.entries
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.entry_by_key((run).book_id, 'payroll', (run).id::text);
end;
$$;

create function ledger_private.pay_run_json(run ledger_private.pay_runs) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.row_json(run, 'id', 'replaces', 'gross', 'deductions', 'employer', 'net')
    - '{key,accounts}'::text[]
    || jsonb_build_object('entry_id', (ledger_private.pay_run_entry(run)).id::text);
end;
$$;

create function ledger_private.paycheck_json(paycheck ledger_private.paychecks) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (
    select jsonb_build_object('employee', e.code, 'name', e.name, 'segment', paycheck.segment,
      'gross', paycheck.gross::text, 'deductions', paycheck.deductions::text, 'employer', paycheck.employer::text,
      'net', paycheck.net::text, 'to_date', paycheck.to_date, 'components', (
        select coalesce(jsonb_object_agg(l.component, l.amount::text), '{}') from ledger_private.paycheck_lines l
        where l.book_id = e.book_id and l.run_id = paycheck.run_id and l.employee_id = e.id))
    from ledger_private.employees e where e.book_id = paycheck.book_id and e.id = paycheck.employee_id);
end;
$$;

-- Posted runs whose payslips show figures to date that these runs, by posting or by their void, have changed.
create function ledger_private.later_runs(
  book ledger_private.books, run_ids bigint[], posted_before bigint default null
) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (
    select coalesce(jsonb_agg(jsonb_build_object('run_id', later.id::text, 'pay_date', later.pay_date)
      order by later.pay_date, later.id), '[]')
    from ledger_private.pay_runs later
    where later.book_id = book.id and later.state = 'posted' and (later.id >= posted_before) is not true and exists (
      select from ledger_private.pay_runs changed
      join ledger_private.paychecks c on c.book_id = book.id and c.run_id = changed.id
      where changed.book_id = book.id and changed.id = any (run_ids)
        and (later.pay_date, later.id) > (changed.pay_date, changed.id)
        and later.pay_date <@ ledger_private.year_holding(changed.pay_date, book.tax_year_start)
        and (select true from ledger_private.paychecks l
             where l.book_id = book.id and l.run_id = later.id and l.employee_id = c.employee_id)));
end;
$$;

create function ledger_private.pay_run_result(book ledger_private.books, run_id bigint, replayed boolean) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  run ledger_private.pay_runs := ledger_private.find_pay_run(book, run_id::text);
  entry ledger_private.entries := ledger_private.pay_run_entry(run);
begin
  return jsonb_build_object(
    'status', ledger_private.status(replayed, 'posted'), 'run', ledger_private.pay_run_json(run),
    'entry', case when entry.id is not null then ledger_private.show_entry(entry) end,
    'later_runs', ledger_private.later_runs(book, array[run.id, run.replaces], posted_before => run.id),
    'paychecks', array(
      select paycheck from ledger_private.paychecks p, ledger_private.paycheck_json(p) paycheck
      where p.book_id = book.id and p.run_id = run.id order by paycheck ->> 'employee' collate "C"));
end;
$$;

-- supabase/schemas/05_payroll/07_void.sql

-- Marks the run, appends the opposite year-to-date rows on the original pay date, and reverses the entry.
create function ledger_private.undo_pay_run(run ledger_private.pay_runs, reason text) returns void
language plpgsql set search_path = '' as $$
declare
  entry ledger_private.entries := ledger_private.pay_run_entry(run);
begin
  update ledger_private.pay_runs r
  set state = 'voided', void_reason = reason, voided_by = ledger_private.caller(), voided_at = ledger_private.now()
  where r.book_id = run.book_id and r.id = run.id;

  insert into ledger_private.year_to_date_rows (book_id, employee_id, source_id, pay_date, sign, opening, amounts)
  select run.book_id, p.employee_id, run.id, run.pay_date, -1, false, (
    select y.amounts from ledger_private.year_to_date_rows y
    where y.book_id = run.book_id and y.employee_id = p.employee_id
      and y.pay_date = run.pay_date and y.source_id = run.id)
  from ledger_private.paychecks p where p.book_id = run.book_id and p.run_id = run.id;

  perform ledger_private.reverse(entry, reason) where entry.id is not null;
end;
$$;

create function ledger_private.void_pay_run(book_id text, run_id text, reason text) returns jsonb
language plpgsql security definer set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  run ledger_private.pay_runs := ledger_private.find_pay_run(book, run_id);
  replayed boolean := run.state = 'voided';
  reversal ledger_private.entries;
begin
  perform ledger_private.parse_argument('reason', reason, 'reason');
  if not replayed then
    perform ledger_private.undo_pay_run(run, reason);
  elsif run.void_reason <> reason then
    perform ledger_private.fail('already_voided', 'reason',
      format('Pay run %s is already void, for the reason %s.', run.id, to_jsonb(run.void_reason)));
  end if;

  run := ledger_private.find_pay_run(book, run_id);
  reversal := ledger_private.entry_by_key(book.id, 'void', (ledger_private.pay_run_entry(run)).id::text);
  return jsonb_build_object('status', ledger_private.status(replayed, 'posted'),
    'run', ledger_private.pay_run_json(run),
    'entry', case when reversal.id is not null then ledger_private.show_entry(reversal) end,
    'later_runs', ledger_private.later_runs(book, array[run.id]));
end;
$$;
call ledger_private.publish('void_pay_run', 'Reverses a pay run''s entry and its year-to-date figures, once.');

-- supabase/schemas/05_payroll/08_post.sql

-- A regular run is known by its pay group, its period and what it replaces, so every caller derives the same key.
create function ledger_private.claim_pay_run(
  book ledger_private.books, given jsonb, amounts jsonb, out id bigint, out replayed boolean, out run_key text
) language plpgsql set search_path = '' as $$
declare
  detail text;
  holder ledger_private.pay_runs;
begin
  run_key := case given ->> 'kind'
    when 'regular' then concat_ws(' ', 'regular', given ->> 'pay_group', given ->> 'period_start',
      given ->> 'period_end', given ->> 'replaces')
    else 'special ' || (given ->> 'key') end;
  select c.id, c.replayed into id, replayed
  from ledger_private.claim_key(book, 'pay_run', run_key, given - 'key' || jsonb_build_object('paychecks', amounts)) c;
exception when sqlstate 'PT409' then
  get stacked diagnostics detail = pg_exception_detail;
  select * into holder from ledger_private.pay_runs r where r.book_id = book.id and r.key = run_key;
  perform ledger_private.fail('key_conflict', detail::jsonb ->> 'field', format(
    'Pay run %s (%s) has this %s, with another %s. '
    'To retry, resend its figures; to change them, pass replaces: "%1$s".',
    holder.id, holder.state, case holder.kind when 'regular' then 'period' else 'key' end, detail::jsonb ->> 'field'),
    jsonb_build_object('run_id', holder.id::text));
end;
$$;

create function ledger_private.require_period_free(run ledger_private.pay_runs) returns void
language plpgsql stable set search_path = '' as $$
declare
  other ledger_private.pay_runs;
begin
  select * into other from ledger_private.pay_runs r
  where r.book_id = run.book_id and r.state = 'posted' and r.kind = 'regular' and r.pay_group = run.pay_group
    and r.period_start <= run.period_end and r.period_end >= run.period_start
  order by r.period_start limit 1;
  if found then
    perform ledger_private.fail('period_overlaps', 'period_start', format(
      'Pay run %s already covers %s to %s for this pay group. Replace it, or post an off_cycle run or a correction.',
      other.id, ledger_private.iso(other.period_start), ledger_private.iso(other.period_end)),
      jsonb_build_object('run_id', other.id::text));
  end if;
end;
$$;

-- Net pay is owed or paid out. Credited to an expense, it would silently cancel the wages.
create function ledger_private.require_net_account(book ledger_private.books, code text) returns void
language plpgsql stable set search_path = '' as $$
declare
  account ledger_private.accounts := ledger_private.find_account(book, code, 'net_account');
begin
  perform ledger_private.require_usable(account, code, 'net_account');
  if account.type not in ('liability', 'asset') then
    perform ledger_private.fail('account_type', 'net_account',
      format('net_account is %s, of type %s, but must be of type liability or asset.', to_jsonb(code), account.type));
  end if;
end;
$$;

-- Voids the run that a new one replaces, if need be, and returns its id.
create function ledger_private.make_way(book ledger_private.books, run ledger_private.pay_runs, replaces text)
returns bigint
language plpgsql set search_path = '' as $$
declare
  replaced ledger_private.pay_runs := ledger_private.find_pay_run(book, replaces, 'replaces');
  successor bigint := (
    select max(r.id) from ledger_private.pay_runs r where r.book_id = book.id and r.replaces = replaced.id);
  -- A successor for other days must not keep the run's own period from ever being paid.
  retakes_period boolean := run.kind = 'regular' and (run.pay_group, run.period_start, run.period_end)
    = (replaced.pay_group, replaced.period_start, replaced.period_end);
begin
  if replaced.kind <> run.kind then
    -- Else a correction that named the run it corrects would void everyone's pay.
    perform ledger_private.refuse_value(to_jsonb(replaces), 'replaces',
      format('a run of the same kind, %s: it would be voided whole', run.kind));
  elsif successor is not null and not retakes_period then
    perform ledger_private.fail('already_replaced', 'replaces',
      format('Pay run %s was already replaced by run %s. Replace that one.', replaced.id, successor),
      jsonb_build_object('run_id', successor::text));
  end if;
  perform ledger_private.undo_pay_run(replaced, 'Replaced by a new pay run') where replaced.state = 'posted';
  return replaced.id;
end;
$$;

-- Works out each paycheck, with its figures to date as they stand now.
create function ledger_private.work_out_paychecks(book ledger_private.books, run ledger_private.pay_runs, amounts jsonb)
returns ledger_private.paychecks[]
language plpgsql stable set search_path = '' as $$
declare
  kinds jsonb := ledger_private.component_kinds(book);
  paid record;
  employee ledger_private.employees;
  result ledger_private.paychecks[];
begin
  for paid in select * from jsonb_each(amounts) loop
    employee := ledger_private.find_employee(book, paid.key);
    result := array_append(result, jsonb_populate_record(null::ledger_private.paychecks,
      ledger_private.figures(paid.value, kinds) || jsonb_build_object(
        'book_id', book.id, 'run_id', run.id, 'employee_id', employee.id, 'segment', employee.segment, 'to_date',
        ledger_private.figures(ledger_private.amounts_to_date(book, employee.id, run.pay_date, paid.value), kinds))));
  end loop;
  return result;
end;
$$;

-- Summed by account and segment, so that the journal does not show who earns what.
create function ledger_private.pay_entry_lines(run ledger_private.pay_runs) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.net_lines(array(
    select ledger_private.line(run.accounts -> t.component ->> side.place, side.sign * t.amount, t.segment)
    from (
      select p.segment, l.component, sum(l.amount) as amount
      from ledger_private.paychecks p, lateral (
        select l.component, l.amount from ledger_private.paycheck_lines l
        where l.book_id = run.book_id and l.run_id = run.id and l.employee_id = p.employee_id offset 0) l
      where p.book_id = run.book_id and p.run_id = run.id group by p.segment, l.component
    ) t, (values (0, 1), (1, -1)) side (place, sign)));
end;
$$;

create function ledger_private.post_pay_entry(book ledger_private.books, run ledger_private.pay_runs) returns void
language plpgsql set search_path = '' as $$
declare
  lines jsonb := ledger_private.pay_entry_lines(run);
begin
  if lines <> '[]' then
    perform ledger_private.require_account(book, l ->> 'account', 'A component''s account')
    from jsonb_array_elements(lines) l;
    perform ledger_private.write_entry(ledger_private.new_draft(book.id, 'payroll', jsonb_build_object(
      'key', run.id::text, 'source_id', run.id, 'date', run.pay_date, 'lines', lines,
      'memo', format('%s, %s to %s',
        case run.kind when 'regular' then 'Pay run' when 'off_cycle' then 'Off-cycle pay' else 'Pay correction' end,
        ledger_private.iso(run.period_start), ledger_private.iso(run.period_end)))));
  end if;
end;
$$;

-- The five writes: the run, its paychecks, their lines, the year-to-date rows and the entry.
create function ledger_private.write_pay_run(book ledger_private.books, run ledger_private.pay_runs, amounts jsonb)
returns void
language plpgsql set search_path = '' as $$
declare
  checks ledger_private.paychecks[] := ledger_private.work_out_paychecks(book, run, amounts);
begin
  select count(*), sum(p.gross), sum(p.deductions), sum(p.employer), sum(p.net)
  into run.paycheck_count, run.gross, run.deductions, run.employer, run.net from unnest(checks) p;
  select jsonb_object_agg(c.code,
    array[coalesce(c.expense_account, run.net_account), coalesce(c.liability_account, run.net_account)])
  into run.accounts from ledger_private.pay_components c where c.book_id = book.id;
  insert into ledger_private.pay_runs values (run.*);

  insert into ledger_private.paychecks select * from unnest(checks);

  insert into ledger_private.paycheck_lines (book_id, run_id, employee_id, component, amount)
  select book.id, run.id, e.id, line.key, line.value::bigint
  from jsonb_each(amounts) paid, ledger_private.find_employee(book, paid.key) e, jsonb_each_text(paid.value) line;

  insert into ledger_private.year_to_date_rows (book_id, employee_id, source_id, pay_date, sign, opening, amounts)
  select book.id, e.id, run.id, run.pay_date, 1, false, paid.value
  from jsonb_each(amounts) paid, ledger_private.find_employee(book, paid.key) e;

  perform ledger_private.post_pay_entry(book, run);
end;
$$;

create function ledger_private.post_pay_run(book_id text, run jsonb) returns jsonb
language plpgsql security definer set search_path = ''
set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  given jsonb := ledger_private.parse_pay_run(book, run);
  amounts jsonb := ledger_private.amounts_by_employee(given -> 'paychecks');
  claim record := ledger_private.claim_pay_run(book, given, amounts);
  posted ledger_private.pay_runs;
begin
  if claim.replayed then
    return ledger_private.pay_run_result(book, claim.id, true);
  end if;

  posted := jsonb_populate_record(posted, given - 'replaces' || jsonb_build_object(
    'book_id', book.id, 'id', claim.id, 'key', claim.run_key, 'state', 'posted',
    'recorded_by', ledger_private.caller(), 'recorded_at', ledger_private.now()));
  perform ledger_private.require_open(book, posted.pay_date, 'pay_date');
  perform ledger_private.require_net_account(book, posted.net_account);
  if given ? 'replaces' then
    posted.replaces := ledger_private.make_way(book, posted, given ->> 'replaces');
  end if;
  if posted.kind = 'regular' then
    perform ledger_private.require_period_free(posted);
    perform ledger_private.check_pay_group(posted, given -> 'paychecks');
  end if;

  perform ledger_private.write_pay_run(book, posted, amounts);
  if ledger_private.is_heard(book, 'pay_run.posted') then
    perform ledger_private.announce(book, 'pay_run.posted', posted.id::text,
      ledger_private.get_pay_run(book_id, posted.id::text));
  end if;
  return ledger_private.pay_run_result(book, posted.id, false);
end;
$$;
call ledger_private.publish('post_pay_run', 'Posts a whole pay run in one transaction, once.');

-- supabase/schemas/05_payroll/09_drafts.sql

-- A draft is only the input of post_pay_run, kept for later. Figures to date are worked out when it posts.

create function ledger_private.find_pay_draft(book ledger_private.books, draft_id text)
returns ledger_private.pay_drafts
language plpgsql stable set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(draft_id);
  draft ledger_private.pay_drafts;
begin
  select * into draft from ledger_private.pay_drafts d where d.book_id = book.id and d.id = wanted;
  if not found then
    perform ledger_private.refuse_unknown('draft_id', draft_id, 'draft');
  end if;
  return draft;
end;
$$;

create function ledger_private.pay_draft_json(draft ledger_private.pay_drafts) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('id', (draft).id::text, 'key', (draft).key, 'state', (draft).state,
    'run_id', (draft).run_id::text, 'run', (draft).run - 'paychecks');
end;
$$;

create function ledger_private.pay_draft_result(book ledger_private.books, draft_id text, status text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('status', status,
    'draft', ledger_private.pay_draft_json(ledger_private.find_pay_draft(book, draft_id)));
end;
$$;

create function ledger_private.require_still_draft(draft ledger_private.pay_drafts) returns void
language plpgsql stable set search_path = '' as $$
begin
  if draft.state <> 'draft' then
    perform ledger_private.fail('draft_closed', 'draft_id',
      format('Draft %s was %s. Save a new one.', draft.id, draft.state));
  end if;
end;
$$;

create function ledger_private.save_pay_draft(book_id text, key text, run jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  given jsonb := ledger_private.parse_pay_run(book, run);
  claim record := ledger_private.claim_key(book, 'pay_draft', ledger_private.parse_argument('key', key, 'key'), given);
begin
  if not claim.replayed then
    insert into ledger_private.pay_drafts (book_id, id, key, run) values (book.id, claim.id, key, given);
  end if;
  return ledger_private.pay_draft_result(book, claim.id::text, ledger_private.status(claim.replayed, 'created'));
end;
$$;
call ledger_private.publish('save_pay_draft', 'Checks a pay run and keeps it, unposted.');

create function ledger_private.change_pay_draft(book_id text, draft_id text, run jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  draft ledger_private.pay_drafts := ledger_private.find_pay_draft(book, draft_id);
  given jsonb := ledger_private.parse_pay_run(book, run);
begin
  if given <> draft.run then
    perform ledger_private.require_still_draft(draft);
    update ledger_private.pay_drafts d set run = given where d.book_id = book.id and d.id = draft.id;
  end if;
  return ledger_private.pay_draft_result(book, draft_id, ledger_private.status(given = draft.run, 'updated'));
end;
$$;
call ledger_private.publish('change_pay_draft', 'Replaces the run that a draft holds.');

create function ledger_private.discard_pay_draft(book_id text, draft_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  draft ledger_private.pay_drafts := ledger_private.find_pay_draft(book, draft_id);
begin
  if draft.state <> 'discarded' then
    perform ledger_private.require_still_draft(draft);
    update ledger_private.pay_drafts d set state = 'discarded' where d.book_id = book.id and d.id = draft.id;
  end if;
  return ledger_private.pay_draft_result(book, draft_id, ledger_private.status(draft.state = 'discarded', 'updated'));
end;
$$;
call ledger_private.publish('discard_pay_draft', 'Discards a draft, so that it can never post.');

create function ledger_private.post_pay_draft(book_id text, draft_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_payroll(book_id);
  draft ledger_private.pay_drafts := ledger_private.find_pay_draft(book, draft_id);
  result jsonb;
begin
  perform ledger_private.require_still_draft(draft) where draft.state <> 'posted';
  result := ledger_private.post_pay_run(book_id, draft.run);
  update ledger_private.pay_drafts d set state = 'posted', run_id = (result #>> '{run,id}')::bigint
  where d.book_id = book.id and d.id = draft.id and d.state = 'draft';
  return result;
end;
$$;
call ledger_private.publish('post_pay_draft', 'Posts the run that a draft holds.');

create function ledger_private.get_pay_draft(book_id text, draft_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  draft ledger_private.pay_drafts :=
    ledger_private.find_pay_draft(ledger_private.authorize(book_id, 'payroll'), draft_id);
begin
  return jsonb_build_object('draft', ledger_private.pay_draft_json(draft) || jsonb_build_object('run', draft.run));
end;
$$;
call ledger_private.publish('get_pay_draft', 'Reads a draft with its paychecks.');

create function ledger_private.list_pay_drafts(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'payroll');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.pay_draft_json(d) from ledger_private.pay_drafts d
    where d.book_id = book.id and d.id < ledger_private.id_cursor(given) and d.state = 'draft'
    order by d.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_pay_drafts', 'Lists the drafts that are neither posted nor discarded.');

-- supabase/schemas/05_payroll/10_opening.sql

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

-- supabase/schemas/05_payroll/11_read.sql

-- The payroll role reads everyone's pay, and a linked user their own. `only_own` is null for the former.
create function ledger_private.pay_reader(book_id text, employee text, out book bigint, out only_own bigint[])
language plpgsql stable set search_path = '' as $$
declare
  caller uuid := ledger_private.caller();
begin
  book := ledger_private.as_id(book_id);
  if book <> all (ledger_private.my_books('payroll')) then
    select array_agg(e.id) into only_own from ledger_private.employees e
    where e.user_id = caller and e.book_id = book and (employee is null or e.code = employee);
  end if;
  perform ledger_private.authorize(book_id, 'payroll') where only_own is null;
end;
$$;

-- A definer, like list_payslips: an employee is no member, so row security would show them nothing.
create function ledger_private.year_to_date(book_id text, employee text, as_of text default null) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  reader record := ledger_private.pay_reader(book_id, employee);
  book ledger_private.books := (select b from ledger_private.books b where b.id = reader.book);
  day date := ledger_private.as_of_day(book, as_of);
begin
  return jsonb_build_object('as_of', day, 'since', lower(ledger_private.year_holding(day, book.tax_year_start)))
    || ledger_private.figures(
      ledger_private.amounts_to_date(book, (ledger_private.find_employee(book, employee)).id, day),
      ledger_private.component_kinds(book));
end;
$$;
call ledger_private.publish('year_to_date', 'An employee''s figures for the tax year, by pay date, as of a day.');

create function ledger_private.payslip_json(paycheck ledger_private.paychecks, run ledger_private.pay_runs)
returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = auto as $$
begin
  return ledger_private.paycheck_json(paycheck) || jsonb_build_object(
    'id', run.id || '/' || paycheck.employee_id, 'run_id', run.id::text, 'state', run.state, 'kind', run.kind,
    'period_start', run.period_start, 'period_end', run.period_end, 'pay_date', run.pay_date,
    'path', ledger_private.function_path('receipts/payslip/')
      || ledger_private.sign_link(run.book_id, 'payslip', run.id || '-' || paycheck.employee_id, 1));
end;
$$;

create function ledger_private.list_payslips(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable security definer set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  reader record := ledger_private.pay_reader(book_id, filter ->> 'employee');
  book ledger_private.books := (select b from ledger_private.books b where b.id = reader.book);
  given jsonb := ledger_private.parse_filter(filter,
    '{"employee?": "code", "run_id?": "name", "from?": "date", "to?": "date",
      "include_voided?": "boolean"}', 'id_pair');
  of_employees bigint[] := case when given ? 'employee'
    then array[(ledger_private.find_employee(book, given ->> 'employee')).id] else reader.only_own end;
  of_run bigint := case when given ? 'run_id' then (ledger_private.find_pay_run(book, given ->> 'run_id')).id end;
begin
  return ledger_private.page(array(
    select ledger_private.payslip_json(p, r)
    from ledger_private.paychecks p join ledger_private.pay_runs r on r.book_id = p.book_id and r.id = p.run_id
    where p.book_id = book.id and (of_employees is null or p.employee_id = any (of_employees))
      and (of_run is null or p.run_id = of_run)
      and (r.state = 'posted' or of_run is not null or given @> '{"include_voided": true}')
      and r.pay_date <@ ledger_private.days_of(given)
      and (not given ? 'cursor' or (p.run_id, p.employee_id)
        < (split_part(given ->> 'cursor', '/', 1)::bigint, ledger_private.id_cursor(given)))
    order by p.run_id desc, p.employee_id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_payslips', 'Lists payslips, each with the figures to date that it showed.');

create function ledger_private.get_pay_run(book_id text, run_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('run',
    ledger_private.pay_run_json(ledger_private.find_pay_run(ledger_private.authorize(book_id, 'read'), run_id)));
end;
$$;
call ledger_private.publish('get_pay_run', 'Reads a pay run''s totals.');

create function ledger_private.list_pay_runs(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter,
    '{"from?": "date", "to?": "date", "pay_group?": "code", "state?": "posted|voided"}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.pay_run_json(r) from ledger_private.pay_runs r
    where r.book_id = book.id and r.id < ledger_private.id_cursor(given) and r.pay_date <@ ledger_private.days_of(given)
      and (not given ? 'pay_group' or r.pay_group = given ->> 'pay_group')
      and (not given ? 'state' or r.state = given ->> 'state')
    order by r.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_pay_runs', 'Lists pay runs with their totals, newest first.');

create function ledger_private.payroll_register(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'payroll');
  given jsonb := ledger_private.parse_filter(filter, '{"from?": "date", "to?": "date", "pay_group?": "code"}', 'code');
  kinds jsonb := ledger_private.component_kinds(book);
  runs bigint[] := array(
    select r.id from ledger_private.pay_runs r
    where r.book_id = book.id and r.state = 'posted' and r.pay_date <@ ledger_private.days_of(given)
      and (not given ? 'pay_group' or r.pay_group = given ->> 'pay_group'));
begin
  return ledger_private.page(array(
    select jsonb_build_object('employee', e.code, 'name', e.name) || ledger_private.figures(paid.amounts, kinds)
    from ledger_private.employees e, lateral (
      select jsonb_object_agg(t.component, t.total::text) as amounts from (
        select l.component, sum(l.amount) as total from ledger_private.paycheck_lines l
        where l.book_id = book.id and l.run_id = any (runs) and l.employee_id = e.id group by l.component) t
    ) paid
    where e.book_id = book.id and e.code > ledger_private.code_cursor(given) and paid.amounts is not null
    order by e.code limit ledger_private.fetch_size(given)), given, 'employee');
end;
$$;
call ledger_private.publish('payroll_register',
  'Lists what each employee was paid between two pay dates, by component.');

-- supabase/schemas/05_payroll/12_payslip_document.sql

create function ledger_private.payslip_document(token text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  link record := ledger_private.open_link(token, 'payslip');
  book ledger_private.books := ledger_private.authorize(link.book_id::text, 'operate');
  run ledger_private.pay_runs := ledger_private.find_pay_run(book, split_part(link.subject, '-', 1), 'token');
begin
  return (
    select ledger_private.payslip_json(p, run) || ledger_private.denomination(book) || jsonb_build_object(
      'institution', book.name, 'address', book.address, 'mode', book.mode, 'component_details', array(
        select jsonb_build_object('code', c.code, 'name', c.name, 'kind', c.kind) from ledger_private.pay_components c
        where c.book_id = book.id order by c.code))
    from ledger_private.paychecks p
    where p.book_id = book.id and p.run_id = run.id and p.employee_id = split_part(link.subject, '-', 2)::bigint);
end;
$$;
call ledger_private.publish('payslip_document', 'What a signed link''s payslip says. Operator only.');

-- supabase/schemas/06_billing/01_tables.sql

create table ledger_private.payers (
  book_id bigint not null references ledger_private.books,
  id bigint not null,
  code text collate "C" not null,
  name text not null,
  phone text,
  email text,
  primary key (book_id, id),
  unique (book_id, code)
);

alter table ledger_private.lines add foreign key (book_id, payer_id) references ledger_private.payers;
create index on ledger_private.lines (book_id, payer_id, date, entry_id) where payer_id is not null;
create index on ledger_private.accounts (book_id, managed_as) where managed_as is not null;

create table ledger_private.invoices (
  book_id bigint not null,
  id bigint not null,
  payer_id bigint not null,
  key text not null,
  -- Null for opening dues, which were invoiced elsewhere.
  number text,
  subject text,
  segment text,
  memo text,
  date date not null,
  due_on date not null,
  -- As given: fee heads are positive and concessions negative. A head is known by its place in this list, from 1.
  lines jsonb not null,
  total bigint not null check (total >= 0),
  late_fee jsonb,
  -- When the sweep should next look at its late fees.
  next_fee_at timestamptz,
  void_reason text,
  primary key (book_id, id),
  unique (book_id, number),
  foreign key (book_id, payer_id) references ledger_private.payers
);
create index on ledger_private.invoices (book_id, payer_id, id);
create index on ledger_private.invoices (next_fee_at) where next_fee_at is not null;

-- Whatever can meet an invoice.
create table ledger_private.credits (
  book_id bigint not null,
  id bigint not null,
  payer_id bigint not null,
  kind text not null check (kind in ('payment', 'credit_note', 'write_off', 'opening')),
  amount bigint not null check (amount > 0),
  -- Here and below, `date` is the journal's. `true_date` is when it happened, which is what late fees go by.
  date date not null,
  true_date date not null,
  account text collate "C" not null,
  method text,
  reference text,
  memo text,
  -- The invoices to meet first.
  invoices bigint[] not null,
  primary key (book_id, id),
  foreign key (book_id, payer_id) references ledger_private.payers,
  foreign key (book_id, account) references ledger_private.accounts
);
create index on ledger_private.credits (book_id, payer_id, id);

-- Part of a credit taken back or, if negative, restored (a refund that failed, a dispute won).
create table ledger_private.returns (
  book_id bigint not null,
  credit_id bigint not null,
  id bigint not null default nextval('ledger_private.ids'),
  step_id bigint not null,
  -- Unused: the part of a write-off or credit note whose invoice no longer needs it.
  kind text not null check (kind in ('refund', 'chargeback', 'bounce', 'void', 'unused')),
  amount bigint not null check (amount <> 0),
  date date not null,
  reason text,
  primary key (book_id, credit_id, id),
  foreign key (book_id, credit_id) references ledger_private.credits
);

-- Every change in what is owed on an invoice. Their sum as of any day is the receivable account's balance.
create table ledger_private.dues (
  book_id bigint not null,
  payer_id bigint not null,
  invoice_id bigint not null,
  id bigint not null default nextval('ledger_private.ids'),
  -- The call that wrote the row, so that it can post what it moved.
  step_id bigint not null,
  amount bigint not null check (amount <> 0),
  date date not null,
  true_date date not null,
  head smallint not null, -- 0 holds the late fees
  cause text not null check (cause in ('charge', 'late_fee', 'waiver', 'allocation')),
  credit_id bigint check ((credit_id is not null) = (cause = 'allocation')),
  period integer check ((period is not null) = (cause in ('late_fee', 'waiver'))),
  primary key (book_id, payer_id, invoice_id, id),
  foreign key (book_id, invoice_id) references ledger_private.invoices,
  foreign key (book_id, credit_id) references ledger_private.credits
);
create index on ledger_private.dues (book_id, credit_id) where credit_id is not null;

-- A row, not a sequence: a rollback must give its number back.
create table ledger_private.counters (
  book_id bigint not null references ledger_private.books,
  prefix text collate "C" not null,
  last_number integer not null,
  primary key (book_id, prefix)
);
alter table ledger_private.counters enable row level security;

call ledger_private.make_append_only('ledger_private.credits');
call ledger_private.make_append_only('ledger_private.returns');
call ledger_private.make_append_only('ledger_private.dues');
call ledger_private.show_to_members('ledger_private.payers');
call ledger_private.show_to_members('ledger_private.invoices');
call ledger_private.show_to_members('ledger_private.credits');
call ledger_private.show_to_members('ledger_private.returns');
call ledger_private.show_to_members('ledger_private.dues');

-- A step is one call's work on one payer, whose lock the caller holds.
create type ledger_private.step as (book ledger_private.books, payer_id bigint, id bigint);

-- The next number of a series in a day's fiscal year, such as INV/2026-27/00001. Holds the counter until the commit.
create function ledger_private.next_number(book ledger_private.books, series text, day date) returns text
language plpgsql set search_path = '' as $$
declare
  year integer := extract(year from lower(ledger_private.year_holding(day, book.fiscal_year_start)));
  label text := concat(series, '/', year,
    case when book.fiscal_year_start <> '01-01' then '-' || right((year + 1)::text, 2) end, '/');
  taken text;
begin
  insert into ledger_private.counters as c (book_id, prefix, last_number) values (book.id, label, 1)
  on conflict (book_id, prefix) do update set last_number = c.last_number + 1
  returning c.last_number::text into taken;
  return label || lpad(taken, greatest(5, length(taken)), '0');
end;
$$;

-- supabase/schemas/06_billing/02_payers.sql

create function ledger_private.billing_account(book_id bigint, purpose text) returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select a.code from ledger_private.accounts a
          where a.book_id = billing_account.book_id and a.managed_as = purpose);
end;
$$;

-- A book gets these with its first payer. An account of the user's own that has the usual code is left alone.
create function ledger_private.provide_billing_accounts(book ledger_private.books) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.provide_account(book,
    case when exists (select from ledger_private.accounts a where a.book_id = book.id and a.code = wanted.purpose)
      then 'billing_' else '' end || wanted.purpose,
    array[wanted.type], wanted.name, wanted.purpose, 'The account')
  from (values ('receivable', 'asset', 'Fees receivable'), ('payer_credit', 'liability', 'Paid in advance'))
    wanted (purpose, type, name)
  where ledger_private.billing_account(book.id, wanted.purpose) is null;
end;
$$;

create function ledger_private.find_payer(book ledger_private.books, code text, field text default 'payer')
returns ledger_private.payers
language plpgsql stable set search_path = '' as $$
declare
  payer ledger_private.payers;
begin
  select * into payer from ledger_private.payers p where p.book_id = book.id and p.code = find_payer.code;
  if not found then
    perform ledger_private.refuse_unknown(field, code, 'payer');
  end if;
  return payer;
end;
$$;

-- Every billing write does this before it reads what a payer owes. `for update` would deadlock with foreign keys.
create function ledger_private.lock_payers(book ledger_private.books, variadic payer_ids bigint[]) returns void
language plpgsql set search_path = '' as $$
begin
  perform from ledger_private.payers p where p.book_id = book.id and p.id = any (payer_ids)
  order by p.id for no key update;
end;
$$;

create function ledger_private.payer_code(book_id bigint, payer_id bigint) returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select p.code from ledger_private.payers p where p.book_id = payer_code.book_id and p.id = payer_id);
end;
$$;

create function ledger_private.create_payer(book_id text, payer jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(payer, '{"code": "code", "name": "name", "phone?": "phone", "email?": "email"}');
  claim record;
begin
  perform ledger_private.provide_billing_accounts(book);
  claim := ledger_private.claim_key(book, 'payer', given ->> 'code', given);
  if not claim.replayed then
    insert into ledger_private.payers (book_id, id, code, name, phone, email)
    values (book.id, claim.id, given ->> 'code', given ->> 'name', given ->> 'phone', given ->> 'email');
  end if;
  return jsonb_build_object('status', ledger_private.status(claim.replayed, 'created'),
    'payer', ledger_private.row_json(ledger_private.find_payer(book, given ->> 'code')));
end;
$$;
call ledger_private.publish('create_payer', 'Adds someone who pays invoices. The code is the key, and never changes.');

create function ledger_private.update_payer(book_id text, payer text, changes jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse_changes(changes,
    '{"name?": "name", "phone?": "phone", "email?": "email"}', 'phone', 'email');
  earlier ledger_private.payers;
  wanted ledger_private.payers;
begin
  perform ledger_private.lock_payers(book, (ledger_private.find_payer(book, payer)).id);
  earlier := ledger_private.find_payer(book, payer);
  wanted := jsonb_populate_record(earlier, given);
  update ledger_private.payers p set name = wanted.name, phone = wanted.phone, email = wanted.email
  where p.book_id = book.id and p.id = wanted.id;
  return jsonb_build_object('status', ledger_private.status(wanted = earlier, 'updated'),
    'payer', ledger_private.row_json(wanted));
end;
$$;
call ledger_private.publish('update_payer', 'Changes a payer''s name, phone or email. Null clears.');

create function ledger_private.list_payers(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"search?": "name"}', 'code');
begin
  return ledger_private.page(array(
    select ledger_private.row_json(p) from ledger_private.payers p
    where p.book_id = book.id and p.code > ledger_private.code_cursor(given)
      and (not given ? 'search' or strpos(lower(concat_ws(' ', p.name, p.code collate "default", p.phone)),
        lower(given ->> 'search')) > 0)
    order by p.code limit ledger_private.fetch_size(given)), given, 'code');
end;
$$;
call ledger_private.publish('list_payers', 'Lists payers by code.');

-- supabase/schemas/06_billing/03_messages.sql

-- A book sends nothing until it has a row here.
create table ledger_private.messaging (
  book_id bigint primary key references ledger_private.books,
  -- {enabled, account_sid, sms_from, whatsapp_from, api_url, templates}
  settings jsonb not null,
  secret_id uuid not null
);
call ledger_private.show_to_members('ledger_private.messaging', 'manage');

create function ledger_private.check_templates(settings jsonb) returns void
language plpgsql stable set search_path = '' as $$
declare
  known constant text[] := array['institution', 'payer', 'subject', 'amount', 'number', 'date', 'link'];
  template record;
  unknown text;
begin
  for template in
    select format('templates.%s.%s', e.key, c.key) as field, c.key as channel, c.value as content
    from jsonb_each(settings -> 'templates') e, jsonb_each(e.value) c
  loop
    select min(name) into unknown from (
      select (regexp_matches(template.content #>> '{}', '\{([^{}]*)\}', 'g'))[1] where template.channel = 'sms'
      union all select jsonb_array_elements_text(template.content -> 'variables')) used (name)
    where name <> all (known);
    if unknown is not null then
      perform ledger_private.fail('invalid', template.field, format('%s uses %s. The variables are: %s.',
        template.field, to_jsonb(unknown), array_to_string(known, ', ')));
    elsif not settings ? (template.channel || '_from') then
      perform ledger_private.fail('missing', template.channel || '_from',
        format('%s_from is required by %s.', template.channel, template.field));
    end if;
  end loop;
end;
$$;

create function ledger_private.set_messaging(book_id text, messaging jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  channels constant jsonb :=
    '{"sms?": "reason", "whatsapp?": {"content_sid": "code", "variables": ["code", 0, 20]}}'::jsonb;
  given jsonb := ledger_private.parse(messaging, '{"enabled": "boolean", "account_sid": "code", "auth_token?": "secret",
    "sms_from?": "code", "whatsapp_from?": "phone", "api_url?": "url"}'
    || jsonb_build_object('templates', jsonb_build_object('invoice_issued?', channels, 'payment_received?', channels)));
  secrets jsonb := jsonb_strip_nulls(jsonb_build_object('auth_token', given -> 'auth_token'));
  earlier ledger_private.messaging := (select m from ledger_private.messaging m where m.book_id = book.id);
  same_token boolean := false;
begin
  perform ledger_private.check_templates(given);
  perform ledger_private.check_outbound_url(given ->> 'api_url', 'api_url')
  where given ->> 'api_url' is distinct from earlier.settings ->> 'api_url' and given ? 'api_url';
  if given ->> 'account_sid' !~ '^AC[0-9a-f]{32}$' then
    perform ledger_private.refuse_value(given -> 'account_sid', 'account_sid', 'Twilio''s: AC and 32 hex digits');
  elsif earlier.book_id is not null then
    same_token := ledger_private.rotate_secrets(earlier.secret_id, secrets, null) ->> 'status' = 'replayed';
  elsif secrets = '{}' then
    perform ledger_private.fail('missing', 'auth_token', 'auth_token is required the first time.');
  end if;

  insert into ledger_private.messaging (book_id, settings, secret_id)
  values (book.id, given - 'auth_token', coalesce(earlier.secret_id, ledger_private.store_secrets(secrets)))
  on conflict on constraint messaging_pkey do update set settings = excluded.settings;
  return jsonb_build_object('messaging', given - 'auth_token',
    'status', ledger_private.status(same_token and earlier.settings = given - 'auth_token', 'updated'));
end;
$$;
call ledger_private.publish('set_messaging',
  'Sets a book''s Twilio account and templates, and turns messages on or off.');

create function ledger_private.get_messaging(book_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'manage');
begin
  return jsonb_build_object('messaging', (select m.settings from ledger_private.messaging m where m.book_id = book.id));
end;
$$;
call ledger_private.publish('get_messaging', 'Reads a book''s messaging settings, without the token.');

-- The channels on which a book tells payers of an event. A test-mode book has none.
create function ledger_private.channels_for(book ledger_private.books, event text) returns setof text
language plpgsql stable set search_path = '' as $$
begin
  return query select jsonb_object_keys(m.settings -> 'templates' -> event) from ledger_private.messaging m
  where m.book_id = book.id and m.settings @> '{"enabled": true}' and book.mode is distinct from 'test';
end;
$$;

-- The task holds ids alone; names and the number are read when it is sent.
create function ledger_private.message_payer(step ledger_private.step, event text, subject_id bigint) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.add_task((step.book).id, 'message', concat_ws(':', event, subject_id, channel), channel,
    jsonb_build_object('event', event, 'channel', channel, 'payer_id', step.payer_id::text,
      'subject_id', subject_id::text),
    repeatable => false)
  from ledger_private.channels_for(step.book, event) channel
  where current_setting('ledger.quiet', true) is distinct from 'true' and exists (
    select from ledger_private.payers p
      where p.book_id = (step.book).id and p.id = step.payer_id and p.phone is not null);
end;
$$;

-- supabase/schemas/06_billing/04_allocate.sql

-- Late fees that the sweep has yet to post come first, so that no write depends on when it last ran.
create function ledger_private.new_step(book ledger_private.books, payer_id bigint) returns ledger_private.step
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.lock_payers(book, payer_id);
  perform ledger_private.finish_step(row(book, payer_id, nextval('ledger_private.ids'))::ledger_private.step)
  where ledger_private.now() >= (
    select min(i.next_fee_at) filter (where i.late_fee is not null) from ledger_private.invoices i
    where i.book_id = book.id and i.payer_id = new_step.payer_id);
  return row(book, payer_id, nextval('ledger_private.ids'))::ledger_private.step;
end;
$$;

create function ledger_private.open_day(book ledger_private.books, day date) returns date
language plpgsql immutable set search_path = '' as $$
begin
  return greatest(day, book.closed_through + 1);
end;
$$;

create function ledger_private.add_due(
  step ledger_private.step, invoice_id bigint, head integer, cause text, amount numeric, day date,
  true_date date default null, credit_id bigint default null, period integer default null
) returns void
language plpgsql set search_path = '' as $$
begin
  insert into ledger_private.dues
    (book_id, payer_id, invoice_id, step_id, head, cause, amount, date, true_date, credit_id, period)
  select (step.book).id, step.payer_id, invoice_id, step.id, head, cause, amount,
    ledger_private.open_day(step.book, day), coalesce(true_date, day), credit_id, period
  where amount <> 0;
end;
$$;

create function ledger_private.dues_of(invoice ledger_private.invoices) returns setof ledger_private.dues
language plpgsql stable set search_path = '' as $$
begin
  return query select * from ledger_private.dues d
  where d.book_id = invoice.book_id and d.payer_id = invoice.payer_id and d.invoice_id = invoice.id;
end;
$$;

create function ledger_private.owed_on(invoice ledger_private.invoices) returns numeric
language plpgsql stable set search_path = '' as $$
begin
  return (select coalesce(sum(d.amount), 0) from ledger_private.dues_of(invoice) d);
end;
$$;

create function ledger_private.returned_of(credit ledger_private.credits) returns numeric
language plpgsql stable set search_path = '' as $$
begin
  return (select coalesce(sum(r.amount), 0) from ledger_private.returns r
          where r.book_id = credit.book_id and r.credit_id = credit.id);
end;
$$;

create function ledger_private.unused_of(credit ledger_private.credits) returns numeric
language plpgsql stable set search_path = '' as $$
begin
  return credit.amount - ledger_private.returned_of(credit) + (
    select coalesce(sum(d.amount), 0) from ledger_private.dues d
    where d.book_id = credit.book_id and d.credit_id = credit.id);
end;
$$;

-- The first day from which a head never owes less than an amount.
create function ledger_private.owed_since(invoice ledger_private.invoices, of_head integer, wanted numeric) returns date
language plpgsql stable set search_path = '' as $$
begin
  return (
    select max(h.date) from (
      select d.date, sum(sum(d.amount)) over (order by d.date) - sum(d.amount) as owed_before
      from ledger_private.dues_of(invoice) d where d.head = of_head group by d.date) h
    where h.owed_before < wanted);
end;
$$;

-- The first day from which a credit never has less than an amount unused.
create function ledger_private.unused_since(credit ledger_private.credits, wanted numeric) returns date
language plpgsql stable set search_path = '' as $$
begin
  return (
    select max(c.date) from (
      select m.date, sum(sum(m.amount)) over (order by m.date) - sum(m.amount) as unused_before
      from (
        select credit.date, credit.amount union all
        select d.date, d.amount from ledger_private.dues d
        where d.book_id = credit.book_id and d.credit_id = credit.id union all
        select r.date, -r.amount from ledger_private.returns r
        where r.book_id = credit.book_id and r.credit_id = credit.id) m (date, amount)
      group by m.date) c
    where c.unused_before < wanted);
end;
$$;

-- Meets part of an invoice from a credit: pro rata over its fee heads, and its late fees last.
create function ledger_private.allocate(
  step ledger_private.step, credit ledger_private.credits, invoice ledger_private.invoices, total numeric
) returns void
language plpgsql set search_path = '' as $$
declare
  heads smallint[];
  owed numeric[];
  on_heads numeric;
  day date := ledger_private.unused_since(credit, total);
  paid_on date;
begin
  select array_agg(h.head order by h.head), array_agg(h.owed order by h.head), least(total, coalesce(sum(h.owed), 0))
  into heads, owed, on_heads
  from (select d.head, sum(d.amount) as owed from ledger_private.dues_of(invoice) d where d.head > 0 group by 1) h
  where h.owed > 0;

  -- For late fees it has been paid all along, unless it was taken back and restored.
  select greatest(credit.true_date, max(d.true_date)) into paid_on
  from ledger_private.dues d
  where d.book_id = credit.book_id and d.credit_id = credit.id and d.amount > 0 and exists (
    select from ledger_private.returns r where r.book_id = credit.book_id and r.credit_id = credit.id and r.amount < 0);

  -- Dated so that no day shows the credit spent twice, or a head met before it was owed.
  perform ledger_private.add_due(step, invoice.id, part.head, 'allocation', -part.share,
    greatest(day, ledger_private.owed_since(invoice, part.head, part.share)), paid_on, credit.id)
  from unnest(heads || 0::smallint, ledger_private.split(on_heads, coalesce(owed, '{}')) || (total - on_heads))
    part (head, share);
end;
$$;

-- Spends the payer's unused credits, oldest first: on the invoices that each names, then on the oldest due.
create function ledger_private.spend_credits(step ledger_private.step) returns void
language plpgsql set search_path = '' as $$
declare
  credit ledger_private.credits;
  invoice ledger_private.invoices;
  unused numeric;
  share numeric;
begin
  for credit in
    select * from ledger_private.credits c
    where c.book_id = (step.book).id and c.payer_id = step.payer_id and ledger_private.unused_of(c) > 0
    order by c.true_date, c.id
  loop
    unused := ledger_private.unused_of(credit);
    for invoice in
      select * from ledger_private.invoices i
      where i.book_id = credit.book_id and i.payer_id = credit.payer_id and ledger_private.owed_on(i) > 0
      order by array_position(credit.invoices, i.id), i.due_on, i.id
    loop
      exit when unused = 0;
      share := least(unused, (select ledger_private.owed_on(invoice)));
      perform ledger_private.allocate(step, credit, invoice, share);
      unused := unused - share;
    end loop;
  end loop;
end;
$$;

-- Frees what was paid on a head that this step shrank (a void, a waiver, a smaller late fee), latest payment first.
-- Day by day: a payment that was refunded later was still too much in between.
create function ledger_private.release_excess(step ledger_private.step) returns void
language plpgsql set search_path = '' as $$
declare
  freed record;
begin
  for freed in
    with own as materialized (
      select * from ledger_private.dues d where d.book_id = (step.book).id and d.payer_id = step.payer_id
    ), shrunk as materialized (
      select * from own where (invoice_id, head) in (
        select invoice_id, head from own where step_id = step.id and cause <> 'allocation' and amount < 0)
    ), holdings as (
      select invoice_id, head, d.credit_id, days.date, max(d.true_date) filter (where d.amount < 0) as paid_on,
        coalesce(-sum(d.amount) filter (where d.date <= days.date), 0) as held
      from shrunk d join (select distinct invoice_id, head, date from shrunk) days using (invoice_id, head)
      group by invoice_id, head, d.credit_id, days.date
    ), excess as (
      -- The charges have no credit. They sort first, and count as held below zero.
      select h.*, greatest(0, least(h.held, sum(h.held) over (
        partition by invoice_id, head, date order by credit_id is not null, paid_on, credit_id))) as amount
      from holdings h
    )
    select e.*, e.amount - lag(e.amount, 1, 0::numeric) over by_day as change,
      lead(e.date) over by_day is null as is_last
    from excess e where e.credit_id is not null
    window by_day as (partition by invoice_id, head, credit_id order by date)
  loop
    perform ledger_private.add_due(step, freed.invoice_id, freed.head, 'allocation', freed.change,
      freed.date, freed.paid_on, freed.credit_id);
    continue when not freed.is_last or freed.amount = 0;
    -- A write-off never becomes the payer's money, nor does a credit note outlive the invoice that it was for.
    insert into ledger_private.returns (book_id, credit_id, step_id, kind, amount, date)
    select c.book_id, c.id, step.id, 'unused', freed.amount, ledger_private.open_day(step.book, freed.date)
    from ledger_private.credits c join ledger_private.invoices i on i.book_id = c.book_id and i.id = freed.invoice_id
    where c.book_id = (step.book).id and c.id = freed.credit_id and (c.kind = 'write_off'
      or (c.kind = 'credit_note' and i.id = any (c.invoices) and i.void_reason is not null));
  end loop;
end;
$$;

-- A backdated return can leave a credit overspent for some days. This lifts its allocations for just those days.
create function ledger_private.cover_past_days(step ledger_private.step, credit ledger_private.credits) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.add_due(step, c.invoice_id, c.head, 'allocation', c.change, c.date, c.paid_on, credit.id)
  from (
    with spent as materialized (
      select * from ledger_private.dues d where d.book_id = credit.book_id and d.credit_id = credit.id
    ), standing as (
      select m.date, credit.amount - sum(sum(m.amount)) over (order by m.date) as amount
      from (
        select s.date, 0 as amount from spent s union all
        select r.date, r.amount from ledger_private.returns r
        where r.book_id = credit.book_id and r.credit_id = credit.id) m
      group by m.date
    ), holdings as (
      select d.invoice_id, d.head, s.date, s.amount as standing, min(d.id) as first_id,
        max(d.true_date) filter (where d.amount < 0) as paid_on,
        coalesce(-sum(d.amount) filter (where d.date <= s.date), 0) as held
      from spent d, standing s group by d.invoice_id, d.head, s.date, s.amount
    ), excess as (
      select h.*,
        greatest(0, least(h.held, sum(h.held) over (partition by date order by first_id) - h.standing)) as amount
      from holdings h
    )
    select e.*, e.amount - lag(e.amount, 1, 0::numeric) over (partition by invoice_id, head order by date) as change
    from excess e) c
  where c.change <> 0;
end;
$$;

-- Takes back part of a credit: what is unused first, and then its allocations, newest first. A negative amount
-- restores it. A bounce or a void means that it was never paid, so late fees see it gone from its first day.
create function ledger_private.take_back(
  step ledger_private.step, credit ledger_private.credits, kind text, amount numeric, day date, reason text
) returns void
language plpgsql set search_path = '' as $$
declare
  to_undo numeric := amount - (select ledger_private.unused_of(credit));
  held record;
  share numeric;
begin
  insert into ledger_private.returns (book_id, credit_id, step_id, kind, amount, date, reason)
  values (credit.book_id, credit.id, step.id, kind, amount, ledger_private.open_day(step.book, day), reason);

  for held in
    select h.invoice_id, array_agg(h.head order by h.head) as heads, array_agg(h.amount order by h.head) as amounts,
      sum(h.amount) as total, max(h.date) as date, max(h.paid_on) as paid_on
    from (
      select d.invoice_id, d.head, -sum(d.amount) as amount, max(d.date) as date,
        max(d.true_date) filter (where d.amount < 0) as paid_on, max(d.id) filter (where d.amount < 0) as newest
      from ledger_private.dues d where d.book_id = credit.book_id and d.credit_id = credit.id
      group by d.invoice_id, d.head having sum(d.amount) < 0) h
    group by h.invoice_id, h.head = 0 order by max(h.newest) desc
  loop
    exit when to_undo <= 0;
    share := least(to_undo, held.total);
    perform ledger_private.add_due(step, held.invoice_id, part.head, 'allocation', part.share, greatest(day, held.date),
      case when kind in ('bounce', 'void') then held.paid_on else greatest(day, held.paid_on) end, credit.id)
    from unnest(held.heads, ledger_private.split(share, held.amounts)) part (head, share);
    to_undo := to_undo - share;
  end loop;
  perform ledger_private.cover_past_days(step, credit);
end;
$$;

-- supabase/schemas/06_billing/05_late_fees.sql

create function ledger_private.late_fee_shape() returns jsonb
language sql immutable set search_path = ''
return '{"late_fee?": {"account": "code", "flat?": "amount", "basis_points?": "1..10000",
  "every?": "day|week|month", "grace_days?": "0..365", "compound?": "boolean", "cap?": "amount"}}'::jsonb;

create function ledger_private.check_late_fee(book ledger_private.books, terms jsonb, path text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if (terms ? 'flat') = (terms ? 'basis_points') then
    perform ledger_private.fail('invalid', path, path || ' must have either flat or basis_points.');
  end if;
  perform ledger_private.require_account(book, terms ->> 'account', path || '.account');
end;
$$;

-- The day of an invoice's nth late fee, or null if it has none: without `every` there is one, and never over 1,000.
create function ledger_private.late_fee_day(invoice ledger_private.invoices, period integer) returns date
language plpgsql immutable set search_path = '' as $$
declare
  first_day date := invoice.due_on + coalesce((invoice.late_fee -> 'grace_days')::integer, 0) + 1;
begin
  return case when period = 1 then first_day when period <= 1000 then (first_day + (period - 1) *
    case invoice.late_fee ->> 'every' when 'day' then interval '1 day' when 'week' then interval '7 days'
      when 'month' then interval '1 month' end)::date end;
end;
$$;

-- One period's fee on what is outstanding, before any cap.
create function ledger_private.late_fee_on(terms jsonb, outstanding numeric) returns numeric
language plpgsql immutable set search_path = '' as $$
begin
  return case when outstanding <= 0 then 0 else coalesce((terms ->> 'flat')::numeric,
    ledger_private.divide_half_even(outstanding * (terms -> 'basis_points')::integer, 10000)) end;
end;
$$;

create function ledger_private.post_late_fee(
  step ledger_private.step, invoice ledger_private.invoices, period integer, cause text, amount numeric, day date,
  memo text
) returns void
language plpgsql set search_path = '' as $$
declare
  -- A fee that a close pushed to a later day is not taken off before that day, even once the period is reopened.
  lands_on date := greatest(day, (
    select max(d.date) from ledger_private.dues_of(invoice) d where d.period = post_late_fee.period));
begin
  perform ledger_private.add_due(step, invoice.id, 0, cause, amount, lands_on, day, period => period);
  perform ledger_private.write_entry(ledger_private.new_draft(invoice.book_id, 'late_fee', jsonb_build_object(
    'key', nextval('ledger_private.ids')::text, 'source_id', invoice.id, 'date', lands_on, 'true_date', day,
    'movable', true, 'memo', left(concat_ws(', ', coalesce(invoice.number, 'Opening dues'), memo), 1000),
    'lines', jsonb_build_array(
      ledger_private.payer_line(step, 'receivable', amount),
      ledger_private.line(invoice.late_fee ->> 'account', -amount, invoice.segment)))));
end;
$$;

-- Works out every period so far from what was outstanding as its day began, and posts only what differs from the
-- journal. So it does not matter how often this runs, or how late a payment is heard of. Returns whether it posted.
create function ledger_private.assess_late_fees(step ledger_private.step, invoice ledger_private.invoices)
returns boolean
language plpgsql set search_path = '' as $$
declare
  terms jsonb := invoice.late_fee;
  today date := ledger_private.today(step.book);
  -- Without a cap of its own, compounding still stops short of overflowing an amount.
  room numeric := coalesce((terms ->> 'cap')::numeric, 1e17);
  earlier_fees numeric := 0;
  past record;
  fee numeric;
  next_day date;
  changed boolean := false;
begin
  for past in
    with known as materialized (select * from ledger_private.dues_of(invoice)),
    allocations as materialized (select * from known where cause = 'allocation')
    select n.period, d.day, coalesce(fees.posted, 0) as posted, fees.waived,
      (select coalesce(-sum(a.amount), 0) from allocations a where a.true_date < d.day) as paid
    from generate_series(1, case when terms ? 'every' then least(1000, today - invoice.due_on + 1) else 1 end)
      n (period)
    cross join ledger_private.late_fee_day(invoice, n.period) d (day)
    left join (
      select k.period, sum(k.amount) as posted, -sum(k.amount) filter (where k.cause = 'waiver') as waived
      from known k where k.period is not null group by k.period) fees using (period)
    where d.day <= today or fees.period is not null order by n.period
  loop
    -- Opening dues accrue only from their cut-over.
    fee := case when past.waived is not null or invoice.void_reason is not null or past.day < invoice.date
        or past.day > (terms ->> 'stopped_on')::date then 0
      else least(room, ledger_private.late_fee_on(terms,
        invoice.total - past.paid + case when terms @> '{"compound": true}' then earlier_fees else 0 end)) end;
    earlier_fees := earlier_fees + fee;
    -- A waived fee still uses up its part of the cap, or it would come back as the next period's.
    room := greatest(0, room - coalesce(past.waived, fee));
    if fee <> past.posted then
      perform ledger_private.post_late_fee(step, invoice, past.period, 'late_fee', fee - past.posted, past.day,
        format('late fee %s%s', past.period, case when past.posted <> 0 then ' recomputed' end));
      changed := true;
    end if;
  end loop;

  next_day := ledger_private.late_fee_day(invoice, coalesce(past.period, 0) + 1);
  update ledger_private.invoices i
  set next_fee_at = case when room > 0 and not terms ? 'stopped_on' and i.void_reason is null and exists (
      select from ledger_private.dues_of(invoice) d having sum(d.amount) > 0 or max(d.true_date) >= next_day)
    then ledger_private.midnight(step.book, next_day) end
  where i.book_id = invoice.book_id and i.id = invoice.id;
  return changed;
end;
$$;

-- A payment heard of late goes ahead of payments made after it, post-dated ones too, as if they had come in order.
create function ledger_private.make_room_for(step ledger_private.step, credit ledger_private.credits) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.add_due(step, h.invoice_id, h.head, 'allocation', h.held, h.date, h.paid_on, h.credit_id)
  from (
    select d.invoice_id, d.head, d.credit_id, -sum(d.amount) as held, max(d.date) as date,
      max(d.true_date) filter (where d.amount < 0) as paid_on
    from ledger_private.dues d
    join ledger_private.credits c on c.book_id = d.book_id and c.id = d.credit_id
    where d.book_id = credit.book_id and d.payer_id = credit.payer_id
      and c.kind = 'payment' and c.true_date > credit.true_date
    group by d.invoice_id, d.head, d.credit_id) h;
end;
$$;

-- supabase/schemas/06_billing/06_settle.sql

-- Brings a payer to rest: nothing overpaid, no credit beside an open invoice, and every late fee right.
-- Each billing write adds its own rows and leaves the consequences to this.
create function ledger_private.settle(step ledger_private.step) returns void
language plpgsql set search_path = '' as $$
declare
  changed boolean;
begin
  for round in 1 .. 100 loop
    perform ledger_private.release_excess(step);
    perform ledger_private.spend_credits(step);
    select bool_or(ledger_private.assess_late_fees(step, i)) into changed
    from ledger_private.invoices i
    where i.book_id = (step.book).id and i.payer_id = step.payer_id and i.late_fee is not null
      and (i.next_fee_at <= ledger_private.now()
        or exists (select from ledger_private.dues_of(i) d where d.step_id = step.id));
    if changed is not true then
      return;
    end if;
  end loop;
  raise exception 'The late fees of payer % did not settle.', step.payer_id;
end;
$$;

create function ledger_private.payer_line(step ledger_private.step, purpose text, amount numeric) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.line(ledger_private.billing_account((step.book).id, purpose), amount, null, step.payer_id);
end;
$$;

-- The journal's side of the allocations and returns that a step wrote, day by day.
create function ledger_private.step_lines(step ledger_private.step) returns table (day date, line jsonb)
language plpgsql stable set search_path = '' as $$
begin
  return query
  select moved.date, ledger_private.payer_line(step, side.purpose, side.sign * moved.amount)
  from (
    select d.date, sum(d.amount) as amount from ledger_private.dues d
    where d.book_id = (step.book).id and d.payer_id = step.payer_id and d.step_id = step.id and d.cause = 'allocation'
    group by d.date) moved,
    (values ('receivable', 1), ('payer_credit', -1)) side (purpose, sign)
  union all
  select r.date, unnest(array[
    ledger_private.payer_line(step, 'payer_credit', r.amount), ledger_private.line(c.account, -r.amount)])
  from ledger_private.credits c join ledger_private.returns r on r.book_id = c.book_id and r.credit_id = c.id
  where c.book_id = (step.book).id and c.payer_id = step.payer_id and r.step_id = step.id and r.kind = 'unused';
end;
$$;

-- Settles the payer and posts what that moved. A draft's lines are the step's other side (the bank, say);
-- `to_credit` is what they give the payer. What moved on the draft's own day joins its entry, whose id is returned.
create function ledger_private.finish_step(
  step ledger_private.step, draft ledger_private.draft default null, to_credit numeric default 0
) returns bigint
language plpgsql set search_path = '' as $$
declare
  own_day date := case when draft.date is not null then ledger_private.open_day(step.book, draft.date) end;
  own_lines jsonb[];
  entry_id bigint;
begin
  perform ledger_private.settle(step);

  if own_day is not null then
    own_lines := array(select s.line from ledger_private.step_lines(step) s where s.day = own_day);
    draft.lines := draft.lines
      || ledger_private.net_lines(own_lines || ledger_private.payer_line(step, 'payer_credit', -to_credit));
    entry_id := ledger_private.write_unless_empty(draft);
  end if;

  perform ledger_private.write_entry(ledger_private.new_draft((step.book).id, 'billing', jsonb_build_object(
    'key', step.id || ':' || ledger_private.iso(other.day), 'date', other.day, 'lines', other.lines,
    'memo', 'Payer credit applied or released')))
  from (
    select s.day, ledger_private.net_lines(array_agg(s.line)) as lines from ledger_private.step_lines(step) s
    where s.day is distinct from own_day group by s.day order by s.day) other
  where other.lines <> '[]';
  return entry_id;
end;
$$;

-- One batch of the sweep: beginning a step posts a payer's late fees. Returns whether it found any work.
create function ledger_private.sweep_late_fees() returns boolean
language plpgsql set search_path = '' set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  due record;
  served integer := 0;
begin
  for due in
    select p.book_id, p.id from ledger_private.invoices i, lateral (
      select p.book_id, p.id from ledger_private.payers p
      where p.book_id = i.book_id and p.id = i.payer_id for no key update skip locked) p
    where i.next_fee_at <= ledger_private.now() order by i.next_fee_at
  loop
    continue when not ledger_private.try_lock_book(due.book_id);
    begin
      perform ledger_private.new_step(b, due.id) from ledger_private.books b where b.id = due.book_id;
    exception when others then
      raise warning 'The late fees of payer % wait an hour: %', due.id, sqlerrm;
      update ledger_private.invoices i set next_fee_at = ledger_private.now() + interval '1 hour'
      where i.book_id = due.book_id and i.payer_id = due.id and i.next_fee_at <= ledger_private.now();
    end;
    served := served + 1;
    -- Under the 64 subtransactions that a session can track cheaply.
    exit when served = 50;
  end loop;
  return served > 0;
end;
$$;

-- supabase/schemas/06_billing/07_invoices.sql

-- What a schedule's invoices share with any other.
create function ledger_private.invoice_shape() returns jsonb
language sql immutable set search_path = ''
return ledger_private.late_fee_shape() || '{"payer": "code", "subject?": "name", "segment?": "code", "memo?": "memo",
  "lines": [{"account": "code", "amount": "signed_amount", "description?": "name"}, 1, 100]}';

create function ledger_private.find_invoice(book ledger_private.books, invoice_id text, field text default 'invoice_id')
returns ledger_private.invoices
language plpgsql stable set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(invoice_id);
  invoice ledger_private.invoices;
begin
  select * into invoice from ledger_private.invoices i where i.book_id = book.id and i.id = wanted;
  if not found then
    perform ledger_private.refuse_unknown(field, invoice_id, 'invoice');
  end if;
  return invoice;
end;
$$;

create function ledger_private.invoice_json(invoice ledger_private.invoices) returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = auto as $$
begin
  return ledger_private.row_json(invoice, 'id', 'total') - '{payer_id,next_fee_at}'::text[] || (
    select jsonb_build_object('payer', ledger_private.payer_code(invoice.book_id, invoice.payer_id),
      'state', case when invoice.void_reason is not null then 'void' when sum(d.amount) > 0 then 'open' else 'paid' end,
      'late_fees', coalesce(sum(d.amount) filter (where d.period is not null), 0)::text,
      'settled', coalesce(-sum(d.amount) filter (where d.cause = 'allocation'), 0)::text,
      'due', coalesce(sum(d.amount), 0)::text)
    from ledger_private.dues_of(invoice) d);
end;
$$;

create function ledger_private.invoice_result(book ledger_private.books, invoice_id bigint, replayed boolean)
returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('status', ledger_private.status(replayed, 'posted'),
    'invoice', ledger_private.invoice_json(ledger_private.find_invoice(book, invoice_id::text)));
end;
$$;

-- The rules for an invoice's payer, lines and late fee. Returns its total.
create function ledger_private.check_invoice(book ledger_private.books, terms jsonb, path text) returns numeric
language plpgsql stable set search_path = '' as $$
declare
  line jsonb;
  field text;
  total numeric := 0;
begin
  perform ledger_private.find_payer(book, terms ->> 'payer', ledger_private.field_path(path, 'payer'));
  for i in 0 .. jsonb_array_length(terms -> 'lines') - 1 loop
    line := terms -> 'lines' -> i;
    field := ledger_private.field_path(path, format('lines[%s]', i));
    perform ledger_private.require_account(book, line ->> 'account', field || '.account');
    if line ->> 'amount' = '0' then
      perform ledger_private.refuse_value(line -> 'amount', field || '.amount',
        'a fee, or below zero for a concession');
    end if;
    total := total + (line ->> 'amount')::numeric;
  end loop;

  if total < 0 then
    perform ledger_private.fail('invalid', ledger_private.field_path(path, 'lines'), format(
      '%s add up to %s: the concessions exceed the fees.', ledger_private.field_path(path, 'lines'), total));
  end if;
  perform ledger_private.parse_amount(to_jsonb(total::text), 'amount_or_zero',
    ledger_private.field_path(path, 'lines'));
  perform ledger_private.check_late_fee(book, terms -> 'late_fee', ledger_private.field_path(path, 'late_fee'))
  where terms ? 'late_fee';
  return total;
end;
$$;

-- Writes a new invoice, with its entry, and meets it from any credit. Concessions reduce the heads pro rata.
create function ledger_private.write_invoice(
  book ledger_private.books, id bigint, terms jsonb, path text, opening boolean
) returns void
language plpgsql set search_path = '' as $$
declare
  total numeric := ledger_private.check_invoice(book, terms, path);
  invoice ledger_private.invoices := jsonb_populate_record(null::ledger_private.invoices, terms);
  step ledger_private.step := ledger_private.new_step(book, (ledger_private.find_payer(book, terms ->> 'payer')).id);
  true_date date := invoice.date;
  lines jsonb;
begin
  invoice.book_id := book.id;
  invoice.id := id;
  invoice.payer_id := step.payer_id;
  invoice.total := total;
  invoice.date := ledger_private.open_day(book, true_date);
  invoice.number := case when not opening then ledger_private.next_number(book, 'INV', invoice.date) end;
  insert into ledger_private.invoices values (invoice.*);

  perform ledger_private.add_due(step, invoice.id, part.head::integer, 'charge', part.share, invoice.date)
  from unnest(ledger_private.split(total, array(
    select greatest((l ->> 'amount')::numeric, 0) from jsonb_array_elements(invoice.lines) l)))
    with ordinality part (share, head);

  lines := ledger_private.net_lines(ledger_private.payer_line(step, 'receivable', total) || array(
    select ledger_private.line(l ->> 'account', -(l ->> 'amount')::numeric, invoice.segment)
    from jsonb_array_elements(invoice.lines) l));
  if lines <> '[]' then
    perform ledger_private.write_entry(ledger_private.new_draft(book.id, 'billing', jsonb_build_object(
      'key', invoice.id::text, 'source_id', invoice.id, 'date', true_date, 'movable', true, 'lines', lines,
      'memo', coalesce('Invoice ' || invoice.number, 'Opening dues'))));
  end if;
  perform ledger_private.finish_step(step);

  perform ledger_private.message_payer(step, 'invoice_issued', invoice.id);
  if ledger_private.is_heard(book, 'invoice.issued') then
    perform ledger_private.announce(book, 'invoice.issued', invoice.id::text,
      jsonb_build_object('invoice', ledger_private.invoice_json(invoice)));
  end if;
end;
$$;

-- Issues parsed invoices, each once for its key: all the payers' locks, then all the keys, and the numbers last.
-- People's invoices are refused in a closed period; a schedule's land on the first open day.
create function ledger_private.issue(book ledger_private.books, scope text, invoices jsonb[], paths text[])
returns table (invoice_id bigint, replayed boolean)
language plpgsql set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  claim record;
  terms jsonb;
begin
  perform ledger_private.lock_payers(book, variadic array(
    select (ledger_private.find_payer(book, i.terms ->> 'payer', ledger_private.field_path(i.path, 'payer'))).id
    from unnest(invoices, paths) i (terms, path)));

  for claim in
    with claimed as materialized (
      select i.place, (ledger_private.claim_key(book, scope, i.terms ->> 'key', i.terms, i.path)) as outcome
      from (select * from unnest(invoices, paths) with ordinality i (terms, path, place)
            order by i.terms ->> 'key' collate "C", i.place) i
    )
    select c.place::integer, (c.outcome).* from claimed c order by c.place
  loop
    terms := invoices[claim.place];
    if not claim.replayed then
      if scope <> 'scheduled_invoice' then
        perform ledger_private.require_open(book, (terms ->> 'date')::date,
          ledger_private.field_path(paths[claim.place], 'date'));
      end if;
      perform ledger_private.write_invoice(book, claim.id, terms, paths[claim.place], opening => scope = 'opening');
    end if;
    invoice_id := claim.id;
    replayed := claim.replayed;
    return next;
  end loop;
end;
$$;

create function ledger_private.parse_invoice(invoice jsonb, path text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  given jsonb := ledger_private.parse(invoice,
    ledger_private.invoice_shape() || '{"key": "key", "date": "date", "due_on": "date"}', path);
begin
  if given ->> 'due_on' < given ->> 'date' then
    perform ledger_private.refuse_value(given -> 'due_on', ledger_private.field_path(path, 'due_on'),
      'on or after the invoice''s date');
  end if;
  return given;
end;
$$;

create function ledger_private.issue_invoice(book_id text, invoice jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  issued record;
begin
  select * into issued
  from ledger_private.issue(book, 'invoice', array[ledger_private.parse_invoice(invoice, '')], '{""}');
  return ledger_private.invoice_result(book, issued.invoice_id, issued.replayed);
end;
$$;
call ledger_private.publish('issue_invoice', 'Bills a payer by fee heads, once for its key.');

create function ledger_private.issue_invoices(book_id text, invoices jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  parsed jsonb[];
  paths text[];
  ids bigint[];
  replays boolean[];
begin
  perform ledger_private.check_batch(invoices, 'invoices');
  select array_agg(ledger_private.parse_invoice(i.invoice, p.path)), array_agg(p.path) into parsed, paths
  from jsonb_array_elements(invoices) with ordinality i (invoice, place), format('invoices[%s]', i.place - 1) p (path);
  select array_agg(i.invoice_id), array_agg(i.replayed) into ids, replays
  from ledger_private.issue(book, 'invoice', parsed, paths) i;
  return ledger_private.batch_json((
    select jsonb_agg(ledger_private.invoice_result(book, i.id, i.replayed))
    from unnest(ids, replays) i (id, replayed)));
end;
$$;
call ledger_private.publish('issue_invoices', 'Issues a batch of invoices: all of them, or none.');

-- supabase/schemas/06_billing/08_undo_invoices.sql

-- Whatever was paid on it becomes payer credit, and its late fees go with it.
create function ledger_private.void_invoice(book_id text, invoice_id text, reason text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  step ledger_private.step := ledger_private.new_step(book, (ledger_private.find_invoice(book, invoice_id)).payer_id);
  invoice ledger_private.invoices := ledger_private.find_invoice(book, invoice_id);
  entry ledger_private.entries := ledger_private.entry_by_key(book.id, 'billing', invoice.id::text);
begin
  perform ledger_private.parse_argument('reason', reason, 'reason');
  if invoice.void_reason <> reason then
    perform ledger_private.fail('already_voided', 'reason',
      format('Invoice %s is already void, for the reason %s.', invoice.id, to_jsonb(invoice.void_reason)));
  elsif invoice.void_reason is null then
    update ledger_private.invoices i set void_reason = reason where i.book_id = book.id and i.id = invoice.id;
    perform ledger_private.add_due(step, invoice.id, d.head, 'charge', -d.amount, invoice.date)
    from ledger_private.dues_of(invoice) d where d.cause = 'charge';
    perform ledger_private.reverse(entry, reason) where entry.id is not null;
    perform ledger_private.finish_step(step);
  end if;
  return ledger_private.invoice_result(book, invoice.id, replayed => invoice.void_reason is not null);
end;
$$;
call ledger_private.publish('void_invoice', 'Reverses an invoice and its late fees. What was paid becomes credit.');

create function ledger_private.waive_late_fees(book_id text, waiver jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(waiver,
    '{"key": "key", "invoice_id": "name", "reason": "reason", "period?": "1..1000", "stop?": "boolean"}');
  invoice ledger_private.invoices := ledger_private.find_invoice(book, given ->> 'invoice_id');
  step ledger_private.step := ledger_private.new_step(book, invoice.payer_id);
  replayed boolean := (ledger_private.claim_key(book, 'waiver', given ->> 'key', given)).replayed;
  today date := ledger_private.today(book);
begin
  if not replayed then
    perform ledger_private.post_late_fee(step, invoice, f.period, 'waiver', -f.fee, today,
      format('late fee %s waived: %s', f.period, given ->> 'reason'))
    from (select d.period, sum(d.amount) as fee from ledger_private.dues_of(invoice) d group by 1 order by 1) f
    where f.fee > 0 and f.period = coalesce((given -> 'period')::integer, f.period);
    if not found and (invoice.late_fee is null or not given @> '{"stop": true}') then
      perform ledger_private.fail('nothing_to_waive', 'invoice_id', 'This invoice has no such late fee to waive.');
    end if;

    update ledger_private.invoices i
    set late_fee = jsonb_build_object('stopped_on', today) || i.late_fee, next_fee_at = null
    where i.book_id = book.id and i.id = invoice.id and given @> '{"stop": true}';
    perform ledger_private.finish_step(step);
  end if;
  return ledger_private.invoice_result(book, invoice.id, replayed);
end;
$$;
call ledger_private.publish('waive_late_fees', 'Waives an invoice''s late fees so far, or one period''s, for good.');

-- supabase/schemas/06_billing/09_credits.sql

create function ledger_private.find_credit(book ledger_private.books, credit_id text, field text)
returns ledger_private.credits
language plpgsql stable set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(credit_id);
  credit ledger_private.credits;
begin
  select * into credit from ledger_private.credits c where c.book_id = book.id and c.id = wanted;
  if not found then
    perform ledger_private.refuse_unknown(field, credit_id, 'payment or credit');
  end if;
  return credit;
end;
$$;

create function ledger_private.credit_state(credit ledger_private.credits) returns text
language plpgsql stable set search_path = '' as $$
begin
  return (
    select case when bool_or(r.kind = 'void') then 'void' when bool_or(r.kind = 'bounce') then 'bounced'
      when sum(r.amount) filter (where r.kind = 'chargeback') > 0 then 'charged_back'
      when sum(r.amount) filter (where r.kind = 'refund') >= credit.amount then 'refunded'
      when sum(r.amount) filter (where r.kind = 'refund') > 0 then 'part_refunded' else 'standing' end
    from ledger_private.returns r where r.book_id = credit.book_id and r.credit_id = credit.id);
end;
$$;

create function ledger_private.credit_json(credit ledger_private.credits) returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = auto as $$
begin
  return ledger_private.row_json(credit, 'id', 'amount') - '{payer_id,invoices}'::text[] || jsonb_build_object(
    'payer', ledger_private.payer_code(credit.book_id, credit.payer_id), 'state', ledger_private.credit_state(credit),
    'returned', ledger_private.returned_of(credit)::text, 'unused', ledger_private.unused_of(credit)::text,
    'allocations', array(
      select jsonb_build_object('invoice_id', d.invoice_id::text, 'amount', (-sum(d.amount))::text)
      from ledger_private.dues d where d.book_id = credit.book_id and d.credit_id = credit.id
      group by d.invoice_id having sum(d.amount) <> 0 order by min(d.id)));
end;
$$;

create function ledger_private.credit_result(book ledger_private.books, label text, credit_id bigint, replayed boolean)
returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('status', ledger_private.status(replayed, 'posted'),
    label, ledger_private.credit_json(ledger_private.find_credit(book, credit_id::text, label)));
end;
$$;

create function ledger_private.named_invoices(book ledger_private.books, payer bigint, ids jsonb) returns bigint[]
language plpgsql stable set search_path = '' as $$
declare
  invoice ledger_private.invoices;
  named bigint[] := array[]::bigint[];
begin
  for i in 0 .. coalesce(jsonb_array_length(ids), 0) - 1 loop
    invoice := ledger_private.find_invoice(book, ids ->> i, format('invoices[%s]', i));
    if invoice.payer_id <> payer then
      perform ledger_private.fail('not_found', format('invoices[%s]', i),
        format('invoices[%s] is %s, which is another payer''s invoice.', i, ids -> i));
    end if;
    named := named || invoice.id;
  end loop;
  return named;
end;
$$;

-- Gives the step's payer a credit, from {id, kind, amount, date, account, method, reference, memo, invoices}.
create function ledger_private.add_credit(step ledger_private.step, fields jsonb) returns ledger_private.credits
language plpgsql set search_path = '' as $$
declare
  credit ledger_private.credits := jsonb_populate_record(null::ledger_private.credits, fields - 'invoices');
begin
  credit.book_id := (step.book).id;
  credit.payer_id := step.payer_id;
  credit.true_date := credit.date;
  credit.date := ledger_private.open_day(step.book, credit.date);
  credit.invoices := ledger_private.named_invoices(step.book, step.payer_id, fields -> 'invoices');
  insert into ledger_private.credits values (credit.*);
  perform ledger_private.make_room_for(step, credit) where credit.kind = 'payment';
  return credit;
end;
$$;

create function ledger_private.require_owed(step ledger_private.step, given jsonb) returns void
language plpgsql stable set search_path = '' as $$
declare
  named bigint[] := ledger_private.named_invoices(step.book, step.payer_id, given -> 'invoices');
  owed numeric := (
    select coalesce(sum(d.amount), 0) from ledger_private.dues d
    where d.book_id = (step.book).id and d.payer_id = step.payer_id and (named = '{}' or d.invoice_id = any (named)));
begin
  if (given ->> 'amount')::numeric > owed then
    perform ledger_private.fail('amount_too_large', 'amount',
      format('amount is %s, but only %s is owed.', given ->> 'amount', owed));
  end if;
end;
$$;

-- A credit that a person records: debits its account and meets the payer's invoices.
create function ledger_private.record_credit(book ledger_private.books, kind text, given jsonb, label text)
returns jsonb
language plpgsql set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  step ledger_private.step := ledger_private.new_step(book, (ledger_private.find_payer(book, given ->> 'payer')).id);
  claim record := ledger_private.claim_key(book, kind, given ->> 'key', given);
  day date := coalesce((given ->> 'date')::date, ledger_private.today(book));
  credit ledger_private.credits;
begin
  if not claim.replayed then
    perform ledger_private.require_open(book, day, 'date'),
      ledger_private.require_account(book, given ->> 'account', 'account');
    perform ledger_private.require_owed(step, given) where kind = 'write_off';
    credit := ledger_private.add_credit(step, given || jsonb_build_object('id', claim.id, 'kind', kind, 'date', day));
    perform ledger_private.finish_step(step, ledger_private.new_draft(book.id, 'billing', jsonb_build_object(
      'key', credit.id::text, 'source_id', credit.id, 'date', day,
      'lines', jsonb_build_array(ledger_private.line(credit.account, credit.amount)),
      'memo', case kind when 'payment' then concat_ws(' by ', 'Payment', credit.method)
        when 'credit_note' then 'Credit note' when 'write_off' then 'Write-off' else 'Opening credit' end
    )), credit.amount);
    perform ledger_private.acknowledge(step, credit) where kind = 'payment';
  end if;
  return ledger_private.credit_result(book, label, claim.id, claim.replayed);
end;
$$;

create function ledger_private.credit_shape() returns jsonb
language sql immutable set search_path = ''
return '{"key": "key", "payer": "code", "date?": "date", "amount": "amount", "account": "code", "memo?": "memo",
  "invoices?": ["name", 0, 100]}'::jsonb;

create function ledger_private.record_payment(book_id text, payment jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  return ledger_private.record_credit(book, 'payment', ledger_private.parse(payment,
    ledger_private.credit_shape() || '{"method?": "cash|cheque|transfer", "reference?": "name"}'), 'payment');
end;
$$;
call ledger_private.publish('record_payment', 'Records cash, a cheque or a transfer, and meets the payer''s invoices.');

create function ledger_private.issue_credit_note(book_id text, credit jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  return ledger_private.record_credit(book, 'credit_note', ledger_private.parse(credit, ledger_private.credit_shape()),
    'credit');
end;
$$;
call ledger_private.publish('issue_credit_note', 'Reduces what a payer owes. Any excess is their credit.');

create function ledger_private.write_off(book_id text, credit jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  return ledger_private.record_credit(book, 'write_off', ledger_private.parse(credit, ledger_private.credit_shape()),
    'credit');
end;
$$;
call ledger_private.publish('write_off', 'Gives up part or all of what a payer owes.');

create function ledger_private.opening_account(book ledger_private.books) returns text
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.provide_account(book, 'opening_equity', '{equity}', 'Opening balances', null, 'The account');
  return 'opening_equity';
end;
$$;

create function ledger_private.record_opening_dues(book_id text, opening jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(opening, ledger_private.late_fee_shape() || '{"key": "key", "payer": "code",
    "date": "date", "amount": "signed_amount", "due_on?": "date", "subject?": "name"}');
  line jsonb := jsonb_build_object('account', ledger_private.opening_account(book),
    'amount', ltrim(given ->> 'amount', '-'));
  issued record;
  result jsonb;
begin
  perform ledger_private.hush(true);
  if given ->> 'amount' like '-%' then
    result := ledger_private.record_credit(book, 'opening', given || line, 'credit');
  else
    select * into issued from ledger_private.issue(book, 'opening', array[jsonb_build_object('due_on', given -> 'date')
      || given || jsonb_build_object('lines', jsonb_build_array(line || '{"description": "Earlier dues"}'))], '{""}');
    result := ledger_private.invoice_result(book, issued.invoice_id, issued.replayed);
  end if;
  perform ledger_private.hush(false);
  return result;
end;
$$;
call ledger_private.publish('record_opening_dues',
  'Records what a payer owed at the cut-over or, if negative, had paid in advance.');

-- supabase/schemas/06_billing/10_returns.sql

-- Money going back is a new entry on its own day. `given` has a reason, and perhaps an amount, a date and an account.
create function ledger_private.record_return(book ledger_private.books, kind text, key text, given jsonb, field text)
returns jsonb
language plpgsql set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  credit ledger_private.credits := ledger_private.find_credit(book, given ->> field, field);
  step ledger_private.step := ledger_private.new_step(book, credit.payer_id);
  claim record := ledger_private.claim_key(book, kind, key, given);
  remaining numeric := credit.amount - (select ledger_private.returned_of(credit));
  amount numeric := coalesce((given ->> 'amount')::numeric, remaining);
  account text := coalesce(given ->> 'account', credit.account);
  day date := coalesce((given ->> 'date')::date,
    case kind when 'void' then ledger_private.open_day(book, credit.date) else ledger_private.today(book) end);
begin
  if not claim.replayed then
    if credit.method = 'gateway' then
      perform ledger_private.fail('not_voidable', field,
        'This payment came through a gateway. Refund it there, and the ledger will follow.');
    elsif (kind = 'bounce' and credit.kind <> 'payment') or (kind = 'refund' and credit.kind = 'write_off') then
      perform ledger_private.fail('not_voidable', field, format('%s is no payment. Void it instead.', field));
    elsif amount > remaining or amount = 0 then
      perform ledger_private.fail('amount_too_large', 'amount',
        format('%s of the %s remains to be taken back.', remaining, credit.amount));
    elsif day < credit.date then
      perform ledger_private.refuse_value(to_jsonb(day), 'date', 'on or after ' || ledger_private.iso(credit.date));
    elsif kind = 'refund' and credit.kind <> 'payment' and not given ? 'account' then
      perform ledger_private.fail('missing', 'account', 'account is required: say where this credit is paid out from.');
    end if;
    perform ledger_private.require_open(book, day, 'date');
    perform ledger_private.require_account(book, account, 'account') where kind = 'refund';

    perform ledger_private.take_back(step, credit, kind, amount, day, given ->> 'reason');
    perform ledger_private.finish_step(step, ledger_private.new_draft(book.id, 'billing', jsonb_build_object(
      'key', claim.id::text, 'source_id', credit.id, 'date', day,
      'lines', jsonb_build_array(ledger_private.line(account, -amount)),
      'memo', left(case kind when 'refund' then 'Refund' when 'bounce' then 'Bounced' else 'Void' end
        || ': ' || (given ->> 'reason'), 1000))), -amount);
  end if;
  return ledger_private.credit_result(book, replace(field, '_id', ''), credit.id, claim.replayed);
end;
$$;

create function ledger_private.refund_payment(book_id text, refund jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(refund,
    '{"key": "key", "payment_id": "name", "amount": "amount", "reason": "reason",
      "date?": "date", "account?": "code"}');
begin
  return ledger_private.record_return(book, 'refund', given ->> 'key', given, 'payment_id');
end;
$$;
call ledger_private.publish('refund_payment', 'Pays back part or all of a payment: its unused credit first.');

create function ledger_private.bounce_payment(book_id text, bounce jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(bounce, '{"payment_id": "name", "reason": "reason", "date?": "date"}');
begin
  return ledger_private.record_return(book, 'bounce', given ->> 'payment_id', given, 'payment_id');
end;
$$;
call ledger_private.publish('bounce_payment', 'Records that a cheque bounced, once. Late fees count it as never paid.');

create function ledger_private.void_credit(book_id text, credit_id text, reason text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
begin
  return ledger_private.record_return(book, 'void', credit_id, jsonb_build_object(
    'credit_id', credit_id, 'reason', ledger_private.parse_argument('reason', reason, 'reason')), 'credit_id');
end;
$$;
call ledger_private.publish('void_credit', 'Undoes a payment, credit note or write-off that was recorded by mistake.');

-- supabase/schemas/06_billing/11_read.sql

create function ledger_private.payer_balance_json(book ledger_private.books, payer bigint, day date) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  receivable text := ledger_private.billing_account(book.id, 'receivable');
begin
  return (
    select jsonb_build_object(
      'due', coalesce(sum(l.amount) filter (where l.account = receivable), 0)::text,
      'credit', coalesce(-sum(l.amount) filter (where l.account <> receivable), 0)::text)
    from ledger_private.lines l where l.book_id = book.id and l.payer_id = payer and l.date <= day);
end;
$$;

create function ledger_private.payer_balance(book_id text, payer text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  day date := ledger_private.as_of_day(book, as_of);
begin
  return ledger_private.payer_balance_json(book, (ledger_private.find_payer(book, payer)).id, day)
    || jsonb_build_object('as_of', day, 'currency', book.currency);
end;
$$;
call ledger_private.publish('payer_balance', 'What a payer owes and has in credit as of a day, from the journal.');

create function ledger_private.payer_statement(book_id text, payer text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"from?": "date", "to?": "date"}', 'dated_cursor');
  of_payer bigint := (ledger_private.find_payer(book, payer)).id;
begin
  return ledger_private.page(array(
    select jsonb_build_object('date', m.date, 'entry_id', e.id::text, 'memo', e.memo, 'source', e.source,
      'amount', m.amount::text, 'balance', m.balance::text)
    from (
      select l.date, l.entry_id, sum(l.amount) as amount,
        sum(sum(l.amount)) over (order by l.date, l.entry_id) as balance
      from ledger_private.lines l where l.book_id = book.id and l.payer_id = of_payer group by l.date, l.entry_id
    ) m, ledger_private.find_entry(book.id, m.entry_id::text) e
    where m.amount <> 0 and m.date <@ ledger_private.days_of(given)
      and ((m.date, m.entry_id) > (left(given ->> 'cursor', 10)::date, ledger_private.id_cursor(given))) is not false
    order by m.date, m.entry_id limit ledger_private.fetch_size(given)), given, 'date', 'entry_id');
end;
$$;
call ledger_private.publish('payer_statement',
  'Lists what changed a payer''s balance, oldest first, with the balance.');

-- What the payers with ids in a range owed on a day, by how long it was overdue.
create function ledger_private.aged_dues(book ledger_private.books, day date, first_payer bigint, last_payer bigint)
returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (
    select jsonb_build_object('due', coalesce(sum(o.owed), 0)::text,
      'not_yet_due', coalesce(sum(o.owed) filter (where o.days <= 0), 0)::text,
      'days_1_30', coalesce(sum(o.owed) filter (where o.days between 1 and 30), 0)::text,
      'days_31_60', coalesce(sum(o.owed) filter (where o.days between 31 and 60), 0)::text,
      'days_61_90', coalesce(sum(o.owed) filter (where o.days between 61 and 90), 0)::text,
      'over_90', coalesce(sum(o.owed) filter (where o.days > 90), 0)::text)
    from (
      select sum(d.amount) as owed,
        day - (select i.due_on from ledger_private.invoices i where i.book_id = book.id and i.id = d.invoice_id) as days
      from ledger_private.dues d
      where d.book_id = book.id and d.payer_id between first_payer and last_payer and d.date <= day
      group by d.payer_id, d.invoice_id having sum(d.amount) <> 0 offset 0) o);
end;
$$;

create function ledger_private.dues_by_age(book_id text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  day date := ledger_private.as_of_day(book, as_of);
begin
  return ledger_private.aged_dues(book, day, 0, 9223372036854775807) || jsonb_build_object('as_of', day);
end;
$$;
call ledger_private.publish('dues_by_age', 'What all payers owed as of a day, by how long it was overdue.');

create function ledger_private.list_dues(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"as_of?": "date"}', 'code');
begin
  return ledger_private.page(array(
    select jsonb_build_object('payer', p.code, 'name', p.name) || aged
    from ledger_private.payers p,
      ledger_private.aged_dues(book, ledger_private.as_of_day(book, given ->> 'as_of'), p.id, p.id) aged
    where p.book_id = book.id and p.code > ledger_private.code_cursor(given) and aged ->> 'due' <> '0'
    order by p.code limit ledger_private.fetch_size(given)), given, 'payer');
end;
$$;
call ledger_private.publish('list_dues', 'Lists the payers who owed something as of a day, with their dues by age.');

create function ledger_private.get_invoice(book_id text, invoice_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  invoice ledger_private.invoices := ledger_private.find_invoice(ledger_private.authorize(book_id, 'read'), invoice_id);
begin
  return jsonb_build_object('invoice', ledger_private.invoice_json(invoice), 'history', array(
    select ledger_private.row_json(d, 'amount', 'credit_id') - '{id,payer_id,invoice_id,step_id}'::text[]
    from ledger_private.dues_of(invoice) d order by d.id));
end;
$$;
call ledger_private.publish('get_invoice', 'Reads an invoice, with every change in what is owed on it.');

create function ledger_private.payer_filter(book ledger_private.books, filter jsonb) returns bigint
language plpgsql stable set search_path = '' as $$
begin
  return case when filter ? 'payer' then (ledger_private.find_payer(book, filter ->> 'payer')).id end;
end;
$$;

create function ledger_private.list_invoices(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter,
    '{"payer?": "code", "subject?": "name", "state?": "open|paid|void", "from?": "date", "to?": "date"}', 'id');
  of_payer bigint := ledger_private.payer_filter(book, given);
begin
  return ledger_private.page(array(
    select ledger_private.invoice_json(i) from ledger_private.invoices i
    where i.book_id = book.id and i.id < ledger_private.id_cursor(given) and i.date <@ ledger_private.days_of(given)
      and (of_payer is null or i.payer_id = of_payer) and (not given ? 'subject' or i.subject = given ->> 'subject')
      and (not given ? 'state' or given ->> 'state' = case when i.void_reason is not null then 'void'
        when ledger_private.owed_on(i) > 0 then 'open' else 'paid' end)
    order by i.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_invoices', 'Lists invoices with what is due on each, newest first.');

create function ledger_private.list_credits(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter,
    '{"payer?": "code", "kind?": "payment|credit_note|write_off|opening", "from?": "date", "to?": "date"}', 'id');
  of_payer bigint := ledger_private.payer_filter(book, given);
begin
  return ledger_private.page(array(
    select ledger_private.credit_json(c) from ledger_private.credits c
    where c.book_id = book.id and c.id < ledger_private.id_cursor(given) and c.date <@ ledger_private.days_of(given)
      and (of_payer is null or c.payer_id = of_payer) and (not given ? 'kind' or c.kind = given ->> 'kind')
    order by c.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_credits', 'Lists payments, credit notes and write-offs, newest first.');

-- supabase/schemas/06_billing/12_receipts.sql

create table ledger_private.receipts (
  book_id bigint not null,
  credit_id bigint not null,
  number text not null,
  -- Fixed with the payment. Only the erasure of a payer's details changes it.
  content jsonb not null,
  primary key (book_id, credit_id),
  unique (book_id, number),
  foreign key (book_id, credit_id) references ledger_private.credits
);
call ledger_private.show_to_members('ledger_private.receipts');

-- What a payment met, head by head.
create function ledger_private.receipt_items(credit ledger_private.credits) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return to_jsonb(array(
    select jsonb_build_object('invoice', i.number, 'subject', i.subject, 'amount', paid.amount::text,
      'description', case paid.head when 0 then 'Late fee' else coalesce(i.lines -> (paid.head - 1) ->> 'description', (
        select a.name from ledger_private.accounts a
        where a.book_id = i.book_id and a.code = i.lines -> (paid.head - 1) ->> 'account')) end)
    from (
      select d.invoice_id, d.head, -sum(d.amount) as amount, min(d.id) as first_id from ledger_private.dues d
      where d.book_id = credit.book_id and d.credit_id = credit.id group by 1, 2 having sum(d.amount) < 0
    ) paid, lateral (
      select * from ledger_private.invoices i where i.book_id = credit.book_id and i.id = paid.invoice_id limit 1) i
    order by paid.first_id));
end;
$$;

-- What follows from a payment, in its own transaction. The number comes last: its counter is held until the commit.
create function ledger_private.acknowledge(step ledger_private.step, credit ledger_private.credits) returns void
language plpgsql set search_path = '' as $$
declare
  book ledger_private.books := step.book;
  content jsonb := jsonb_build_object('institution', book.name, 'address', book.address,
    'amount', credit.amount::text, 'date', credit.true_date, 'method', credit.method, 'reference', credit.reference,
    'items', ledger_private.receipt_items(credit), 'advance', ledger_private.unused_of(credit)::text,
    'returned_before', ledger_private.returned_of(credit)::text,
    'payer', (select p.name from ledger_private.payers p where p.book_id = book.id and p.id = credit.payer_id));
begin
  perform ledger_private.message_payer(step, 'payment_received', credit.id);
  if ledger_private.is_heard(book, 'payment.received') then
    perform ledger_private.announce(book, 'payment.received', credit.id::text,
      jsonb_build_object('payment', ledger_private.credit_json(credit)));
  end if;
  insert into ledger_private.receipts (book_id, credit_id, number, content)
  values (book.id, credit.id, ledger_private.next_number(book, 'RCT', credit.date), content);
end;
$$;

create function ledger_private.receipt_path(book_id bigint, credit_id bigint, days integer) returns text
language sql stable set search_path = ''
return ledger_private.function_path('receipts/') || ledger_private.sign_link(book_id, 'receipt', credit_id::text, days);

create function ledger_private.receipt_json(credit ledger_private.credits) returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = auto as $$
begin
  return (
    select jsonb_build_object('number', r.number, 'payment_id', credit.id::text, 'amount', credit.amount::text,
      'date', credit.true_date, 'payer', ledger_private.payer_code(credit.book_id, credit.payer_id),
      'state', ledger_private.credit_state(credit), 'path', ledger_private.receipt_path(credit.book_id, credit.id, 30))
    from ledger_private.receipts r where r.book_id = credit.book_id and r.credit_id = credit.id);
end;
$$;

-- A definer, because it signs.
create function ledger_private.list_receipts(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable security definer set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter,
    '{"payer?": "code", "payment_id?": "id", "from?": "date", "to?": "date"}', 'id');
  of_payer bigint := ledger_private.payer_filter(book, given);
begin
  return ledger_private.page(array(
    select ledger_private.receipt_json(c) from ledger_private.credits c
    where c.book_id = book.id and c.kind = 'payment' and c.id < ledger_private.id_cursor(given)
      and c.true_date <@ ledger_private.days_of(given) and (of_payer is null or c.payer_id = of_payer)
      and (not given ? 'payment_id' or c.id = (given ->> 'payment_id')::bigint)
    order by c.id desc limit ledger_private.fetch_size(given)), given, 'payment_id');
end;
$$;
call ledger_private.publish('list_receipts', 'Lists receipts, newest first, each with a signed link to its PDF.');

create function ledger_private.receipt_document(token text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  link record := ledger_private.open_link(token, 'receipt');
  book ledger_private.books := ledger_private.authorize(link.book_id::text, 'operate');
  credit ledger_private.credits := ledger_private.find_credit(book, link.subject, 'token');
begin
  return (
    select r.content || ledger_private.denomination(book) || jsonb_build_object('number', r.number,
      'payer_code', ledger_private.payer_code(book.id, credit.payer_id), 'mode', book.mode,
      'state', ledger_private.credit_state(credit), 'returned', ledger_private.returned_of(credit)::text)
    from ledger_private.receipts r where r.book_id = book.id and r.credit_id = credit.id);
end;
$$;
call ledger_private.publish('receipt_document', 'What a signed link''s receipt says. Operator only.');

-- supabase/schemas/06_billing/13_delivery.sql

create function ledger_private.messaging_credentials(book_id text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'operate');
  messaging ledger_private.messaging := (select m from ledger_private.messaging m where m.book_id = book.id);
begin
  if messaging.book_id is null then
    perform ledger_private.fail('not_found', 'book_id', 'This book sends no messages.');
  end if;
  return messaging.settings || ledger_private.read_secrets(messaging.secret_id)
    || jsonb_build_object('webhooks_url', ledger_private.function_url('webhooks'));
end;
$$;
call ledger_private.publish('messaging_credentials',
  'Gives the Edge Functions a book''s Twilio account. Operator only.');

-- What a template's variables stand for; null if what the message was about has since been undone.
create function ledger_private.message_subject(book ledger_private.books, event text, subject_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  invoice ledger_private.invoices;
  credit ledger_private.credits;
begin
  if event = 'invoice_issued' then
    invoice := ledger_private.find_invoice(book, subject_id);
    return case when invoice.void_reason is null then jsonb_build_object('number', invoice.number,
      'amount', invoice.total::text, 'date', invoice.due_on, 'subject', invoice.subject,
      'link', ledger_private.payer_page_url(
        ledger_private.sign_link(book.id, 'payer', invoice.payer_id::text, 120))) end;
  end if;
  credit := ledger_private.find_credit(book, subject_id, 'subject_id');
  return (
    select jsonb_build_object('number', r.number, 'amount', credit.amount::text, 'date', credit.true_date,
      'subject', (select string_agg(distinct item ->> 'subject', ', ')
        from jsonb_array_elements(r.content -> 'items') item),
      'link', ledger_private.function_url('receipts/')
        || ledger_private.sign_link(book.id, 'receipt', credit.id::text, 400))
    from ledger_private.receipts r
    where r.book_id = book.id and r.credit_id = credit.id
      and ledger_private.credit_state(credit) not in ('void', 'bounced'));
end;
$$;

create function ledger_private.message_details(book_id text, payload jsonb) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'operate');
  given jsonb := ledger_private.parse(payload, '{"event": "invoice_issued|payment_received", "channel": "sms|whatsapp",
    "payer_id": "id", "subject_id": "id"}');
  about jsonb := ledger_private.message_subject(book, given ->> 'event', given ->> 'subject_id');
begin
  -- Asked again now, since the task was written: messages may have been turned off, or the number erased.
  return jsonb_build_object('message', (
    select ledger_private.denomination(book) || jsonb_build_object('to', p.phone,
      'variables', about || jsonb_build_object('institution', book.name, 'payer', p.name))
    from ledger_private.payers p
    where p.book_id = book.id and p.id = (given ->> 'payer_id')::bigint and p.phone is not null and about is not null
      and given ->> 'channel' in (select ledger_private.channels_for(book, given ->> 'event'))));
end;
$$;
call ledger_private.publish('message_details', 'Whom a message goes to and what it says, or null. Operator only.');

-- Callbacks arrive in any order, so a status only ever moves forward. One also settles a delivery that was unknown.
create function ledger_private.record_message_status(book_id text, task_id text, report jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  task ledger_private.tasks := ledger_private.lock_task(ledger_private.lock_book(book_id, 'operate'), task_id);
  given jsonb := ledger_private.parse(report,
    '{"attempt": "1..999999999", "sid": "code", "status": "code", "error_code?": "code"}');
  stages constant text[] :=
    array['accepted', 'queued', 'sending', 'sent', 'failed', 'undelivered', 'delivered', 'read'];
  is_news boolean := task.kind = 'message' and task.attempts = (given -> 'attempt')::integer and coalesce(
    array_position(stages, given ->> 'status') > coalesce(array_position(stages, task.result ->> 'status'), 0), false)
    -- Somebody has asked for another send, and only proof of delivery calls that off.
    and (task.state <> 'pending' or given ->> 'status' in ('delivered', 'read'));
  has_failed boolean := given ->> 'status' in ('failed', 'undelivered');
begin
  update ledger_private.tasks t
  set result = given - 'attempt', run_at = ledger_private.now(),
    state = case when has_failed then 'failed' else 'done' end,
    error = case when has_failed
      then concat_ws(', error ', 'Twilio reports ' || (given ->> 'status'), given ->> 'error_code') end
  where t.book_id = task.book_id and t.id = task.id and is_news;
  return jsonb_build_object('status', ledger_private.status(not is_news, 'updated'));
end;
$$;
call ledger_private.publish('record_message_status', 'Records what Twilio says became of a message. Operator only.');

-- supabase/schemas/07_schedules/01_rule.sql

-- A recurrence rule as parse_rule leaves it: nothing in it has to be counted from the start again, so a window costs
-- the same wherever it lies. No field is null, and an empty list filters nothing.
create type ledger_private.rule as (
  start date,           -- nothing lands before this day
  until date,           -- nor after this one: UNTIL, the last of COUNT, or 2199-12-31
  model date,           -- supplied the weekday, day of month and month that the text left out
  frequency text,       -- DAILY, WEEKLY, MONTHLY or YEARLY
  every integer,        -- INTERVAL
  anchor date,          -- the first day of the first day, week, month or year of the rhythm
  months integer[],     -- BYMONTH
  month_days integer[], -- BYMONTHDAY
  weekdays integer[],   -- BYDAY, as ten times the ordinal plus the ISO weekday: MO is 1, 2TU is 22, -1FR is -5
  positions integer[],  -- BYSETPOS
  clamps boolean        -- whether a day that a month lacks lands on that month's last day
);

-- The first day, week, month or year that is on the rule's rhythm and is not over by `day`.
create function ledger_private.rule_period(rule ledger_private.rule, day date) returns daterange
language plpgsql immutable set search_path = '' as $$
declare
  -- 110,000 days already reach from 1900 past 2199, and a longer step could overflow a date.
  step constant integer := least(rule.every, 110000);
  size constant integer := case rule.frequency when 'WEEKLY' then 7 when 'YEARLY' then 12 else 1 end;
  elapsed integer;
begin
  -- `size` and `elapsed` are in days here, and in months below.
  if rule.frequency in ('DAILY', 'WEEKLY') then
    elapsed := ((day - rule.anchor) / size + step - 1) / step * step * size;
    return daterange(rule.anchor + elapsed, rule.anchor + elapsed + size);
  end if;

  elapsed := (12 * (date_part('year', day) - date_part('year', rule.anchor))
    + date_part('month', day) - date_part('month', rule.anchor))::integer;
  elapsed := (elapsed / size + step - 1) / step * step * size;
  return daterange(
    (rule.anchor + make_interval(months => elapsed))::date,
    (rule.anchor + make_interval(months => elapsed + size))::date
  );
end;
$$;

-- The day on which the rule's rhythm next comes round: quarterly from January, April 1 for any day of the first
-- quarter. A period that would open later than 2200-01-01, where nothing lands, is said to open then.
create function ledger_private.next_period_start(rule ledger_private.rule, after date) returns date
language plpgsql immutable set search_path = '' as $$
declare
  period daterange;
begin
  if after < rule.start then
    return rule.start;
  end if;

  period := ledger_private.rule_period(rule, after);
  if period @> after then
    period := ledger_private.rule_period(rule, upper(period));
  end if;
  return least(lower(period), date '2200-01-01');
end;
$$;

-- supabase/schemas/07_schedules/02_expand.sql

-- These functions loop rather than query: the sweep expands every schedule twice, and starting a query costs more than
-- walking through a month.

-- The days of a span that BYMONTH, BYMONTHDAY and BYDAY all admit, in order. Each day is asked about once, so a clamp
-- cannot stick to the next month, and days that clamp to one date are one occurrence.
create function ledger_private.matching_days(rule ledger_private.rule, span daterange) returns date[]
language plpgsql immutable set search_path = '' as $$
declare
  ordinals_span_year constant boolean := rule.frequency = 'YEARLY' and cardinality(rule.months) = 0;
  month_start date := lower(span) - date_part('day', lower(span))::integer + 1;
  month_length integer;
  day date;
  weekday integer;
  days_before integer;
  days_after integer;
  days date[] := '{}'::date[];
begin
  while month_start < upper(span) loop
    month_length := (month_start + interval '1 month')::date - month_start;

    if cardinality(rule.months) = 0 or date_part('month', month_start)::integer = any (rule.months) then
      for n in greatest(lower(span) - month_start + 1, 1) .. least(upper(span) - month_start, month_length) loop
        continue when not (
          cardinality(rule.month_days) = 0
          or n = any (rule.month_days)
          or n - month_length - 1 = any (rule.month_days)
          or (n = month_length and rule.clamps and n < any (rule.month_days))
        );
        day := month_start + n - 1;

        if cardinality(rule.weekdays) > 0 then
          weekday := date_part('isodow', day)::integer;
          days_before := case when ordinals_span_year then day - lower(span) else n - 1 end;
          days_after := case when ordinals_span_year then upper(span) - day - 1 else month_length - n end;
          continue when not (
            weekday = any (rule.weekdays)
            or weekday + 10 * (days_before / 7 + 1) = any (rule.weekdays)
            or weekday - 10 * (days_after / 7 + 1) = any (rule.weekdays)
          );
        end if;
        days := days || day;
      end loop;
    end if;

    month_start := month_start + month_length;
  end loop;
  return days;
end;
$$;

-- The rule's occurrences from first_day through last_day, in order, and no more than max_count of them.
create function ledger_private.expand_rule(rule ledger_private.rule, first_day date, last_day date, max_count integer)
returns setof date
language plpgsql immutable rows 10 set search_path = '' as $$
declare
  earliest date := greatest(first_day, rule.start);
  latest constant date := least(last_day, rule.until);
  remaining integer := max_count;
  span daterange;
  days date[];
begin
  while earliest <= latest and remaining > 0 loop
    span := ledger_private.rule_period(rule, earliest);
    -- A call a day would make long daily rules slow, so they take four weeks at once and keep their rhythm below.
    if rule.frequency = 'DAILY' then
      span := daterange(lower(span), lower(span) + 28);
    end if;
    days := ledger_private.matching_days(rule, span);

    -- BYSETPOS picks from the whole period; the start, the end and the window only cut the result.
    for n in 1 .. cardinality(days) loop
      continue when days[n] not between earliest and latest
        or (rule.frequency = 'DAILY' and (days[n] - rule.anchor) % rule.every <> 0)
        or not (
          cardinality(rule.positions) = 0
          or n = any (rule.positions)
          or n - cardinality(days) - 1 = any (rule.positions)
        );
      return next days[n];
      remaining := remaining - 1;
      exit when remaining = 0;
    end loop;

    earliest := upper(span);
  end loop;
end;
$$;

-- supabase/schemas/07_schedules/03_rule_parts.sql

-- Reading the text of a rule, one part at a time. `parts` is that text as an object: {"FREQ": "MONTHLY", ...}.

create function ledger_private.refuse_rule_part(
  parts jsonb, part text, field text, advice text, code text default 'invalid_rule'
) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail(code, field,
    format('%s has %s. %s', field, ledger_private.shown(to_jsonb(part || '=' || (parts ->> part))), advice));
end;
$$;

create function ledger_private.split_rule(rrule text, field text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  supported constant text[] :=
    array['FREQ', 'INTERVAL', 'COUNT', 'UNTIL', 'BYDAY', 'BYMONTHDAY', 'BYMONTH', 'BYSETPOS', 'WKST', 'SKIP'];
  -- In the C collation, so that no database's language changes what upper case is.
  body constant text := regexp_replace(upper(coalesce(rrule, '') collate "C"), '^RRULE:|;$', '', 'g');
  piece text;
  part text;
  parts jsonb := '{}'::jsonb;
begin
  foreach piece in array string_to_array(body, ';') loop
    if piece !~ '^[^=]+=[^=]*$' then
      perform ledger_private.fail('invalid_rule', field, format(
        '%s has %s where a part should be. Write NAME=VALUE parts with ";" between, as in "FREQ=MONTHLY;BYMONTHDAY=5".',
        field, ledger_private.shown(to_jsonb(piece))));
    end if;

    part := split_part(piece, '=', 1);
    if parts ? part then
      perform ledger_private.refuse_rule_part(parts, part, field,
        format('It gives %s again later. Give each part once; a list takes commas.', part));
    end if;
    parts := parts || jsonb_build_object(part, split_part(piece, '=', 2));

    if part in ('BYYEARDAY', 'BYWEEKNO') then
      perform ledger_private.refuse_rule_part(parts, part, field,
        format('%s is not supported. Name the days with BYMONTH, BYMONTHDAY or BYDAY.', part), 'unsupported_rule');
    elsif part in ('BYHOUR', 'BYMINUTE', 'BYSECOND') then
      perform ledger_private.refuse_rule_part(parts, part, field,
        format('Nothing finer than a day is supported. Remove %s.', part), 'unsupported_rule');
    elsif part <> all (supported) then
      perform ledger_private.refuse_rule_part(parts, part, field,
        format('There is no such part. Use %s.', array_to_string(supported, ', ')));
    end if;
  end loop;
  return parts;
end;
$$;

create function ledger_private.rule_frequency(parts jsonb, field text) returns text
language plpgsql stable set search_path = '' as $$
declare
  frequency constant text := parts ->> 'FREQ';
  advice constant text := 'FREQ must be DAILY, WEEKLY, MONTHLY or YEARLY.';
begin
  if frequency is null then
    perform ledger_private.fail('invalid_rule', field, format('%s has no FREQ. %s', field, advice));
  elsif frequency in ('HOURLY', 'MINUTELY', 'SECONDLY') then
    perform ledger_private.refuse_rule_part(parts, 'FREQ', field,
      'Nothing finer than a day is supported. ' || advice, 'unsupported_rule');
  elsif frequency not in ('DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY') then
    perform ledger_private.refuse_rule_part(parts, 'FREQ', field, advice);
  end if;
  return frequency;
end;
$$;

-- INTERVAL or COUNT; null when absent.
create function ledger_private.rule_number(parts jsonb, part text, field text) returns integer
language plpgsql stable set search_path = '' as $$
begin
  if parts ->> part !~ '^0*[1-9][0-9]{0,8}$' then
    perform ledger_private.refuse_rule_part(parts, part, field,
      format('%s must be a whole number from 1 to 999999999.', part));
  end if;
  return (parts ->> part)::integer;
end;
$$;

-- BYMONTH, BYMONTHDAY or BYSETPOS, sorted and without repeats; empty when absent.
create function ledger_private.rule_numbers(parts jsonb, part text, lowest integer, highest integer, field text)
returns integer[]
language plpgsql stable set search_path = '' as $$
declare
  items constant text[] := regexp_split_to_array(parts ->> part, ',');
begin
  if exists (
    select from unnest(items) item
    where case when item ~ '^[+-]?0*[1-9][0-9]{0,2}$' then item::integer not between lowest and highest else true end
  ) then
    perform ledger_private.refuse_rule_part(parts, part, field, format(
      '%s takes whole numbers from 1 to %s%s, with commas between.',
      part, highest, case when lowest < 0 then format(', or from -1 to %s to count from the end', lowest) end));
  end if;
  return array(select distinct item::integer from unnest(items) item order by 1);
end;
$$;

-- The ISO number of a weekday's code; null for anything else.
create function ledger_private.weekday_number(code text) returns integer
language sql immutable set search_path = ''
return array_position(array['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'], code);

-- BYDAY, in the form that the rule type describes; empty when absent.
create function ledger_private.rule_weekdays(parts jsonb, field text) returns integer[]
language plpgsql stable set search_path = '' as $$
declare
  highest constant integer := case when parts ->> 'FREQ' = 'YEARLY' and not parts ? 'BYMONTH' then 53 else 5 end;
  item text;
  ordinal integer;
  weekdays integer[] := '{}'::integer[];
begin
  foreach item in array coalesce(regexp_split_to_array(parts ->> 'BYDAY', ','), '{}') loop
    if item !~ '^([+-]?[0-9]{1,2})?(MO|TU|WE|TH|FR|SA|SU)$' then
      perform ledger_private.refuse_rule_part(parts, 'BYDAY', field,
        'BYDAY takes MO, TU, WE, TH, FR, SA or SU, with commas between. 2TU is the 2nd Tuesday, -1FR the last Friday.');
    end if;

    ordinal := nullif(left(item, -2), '')::integer;
    if ordinal is not null and parts ->> 'FREQ' in ('DAILY', 'WEEKLY') then
      perform ledger_private.refuse_rule_part(parts, 'BYDAY', field,
        format('A numbered weekday needs FREQ=MONTHLY or FREQ=YEARLY. Change FREQ, or write %s.', right(item, 2)));
    elsif abs(ordinal) not between 1 and highest then
      perform ledger_private.refuse_rule_part(parts, 'BYDAY', field,
        format('Number a weekday from 1 to %s, or from -1 to -%s to count from the end.', highest, highest));
    end if;
    weekdays := weekdays || (10 * coalesce(ordinal, 0) + ledger_private.weekday_number(right(item, 2)));
  end loop;
  return array(select distinct unnest(weekdays) order by 1);
end;
$$;

-- WKST as an ISO weekday.
create function ledger_private.rule_week_start(parts jsonb, field text) returns integer
language plpgsql stable set search_path = '' as $$
declare
  weekday constant integer := ledger_private.weekday_number(coalesce(parts ->> 'WKST', 'MO'));
begin
  if weekday is null then
    perform ledger_private.refuse_rule_part(parts, 'WKST', field, 'WKST must be MO, TU, WE, TH, FR, SA or SU.');
  end if;
  return weekday;
end;
$$;

-- Whether SKIP, FREQ and BYDAY let a day that a month lacks land on that month's last day.
create function ledger_private.rule_clamps(parts jsonb, field text) returns boolean
language plpgsql stable set search_path = '' as $$
declare
  skip constant text := coalesce(parts ->> 'SKIP', 'BACKWARD');
begin
  if skip not in ('BACKWARD', 'OMIT') then
    perform ledger_private.refuse_rule_part(parts, 'SKIP', field,
      'SKIP must be BACKWARD, for the last day of a month that is too short, or OMIT, to leave that month out.',
      case skip when 'FORWARD' then 'unsupported_rule' else 'invalid_rule' end);
  end if;
  return skip = 'BACKWARD' and parts ->> 'FREQ' in ('MONTHLY', 'YEARLY') and not parts ? 'BYDAY';
end;
$$;

-- UNTIL; null when absent.
create function ledger_private.rule_until(parts jsonb, field text) returns date
language plpgsql stable set search_path = '' as $$
declare
  digits constant text := parts ->> 'UNTIL';
  day date;
begin
  if digits ~ '^(?!0000)[0-9]{4}(0[1-9]|1[0-2])[0-9]{2}$' then
    day := make_date(left(digits, 4)::integer, substr(digits, 5, 2)::integer, 1) + (right(digits, 2)::integer - 1);
  end if;
  -- February 30th has rolled into March, and so does not read back the same.
  if to_char(day::timestamp, 'YYYYMMDD') is distinct from digits then
    perform ledger_private.refuse_rule_part(parts, 'UNTIL', field,
      'UNTIL must be a real date, written YYYYMMDD with no time, as in UNTIL=20270331.');
  end if;
  return day;
end;
$$;

-- supabase/schemas/07_schedules/04_parse_rule.sql

-- Refuses the parts that RFC 5545 forbids together.
create function ledger_private.check_rule_combinations(parts jsonb, field text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if parts ?& array['COUNT', 'UNTIL'] then
    perform ledger_private.refuse_rule_part(parts, 'COUNT', field, 'A rule ends by COUNT or by UNTIL. Remove one.');
  elsif parts ? 'BYMONTHDAY' and parts ->> 'FREQ' = 'WEEKLY' then
    perform ledger_private.refuse_rule_part(parts, 'BYMONTHDAY', field,
      'FREQ=WEEKLY takes no days of the month. Use FREQ=MONTHLY, or name weekdays with BYDAY.');
  elsif parts ? 'BYSETPOS' and not parts ?| array['BYDAY', 'BYMONTHDAY', 'BYMONTH'] then
    perform ledger_private.refuse_rule_part(parts, 'BYSETPOS', field,
      'BYSETPOS picks among the days that BYDAY, BYMONTHDAY or BYMONTH name. Add one of them, or remove BYSETPOS.');
  end if;
end;
$$;

-- A rule that names no day takes it from its model date.
create function ledger_private.with_default_day(rule ledger_private.rule) returns ledger_private.rule
language plpgsql immutable set search_path = '' as $$
begin
  if rule.frequency = 'DAILY' or cardinality(rule.weekdays) > 0 or cardinality(rule.month_days) > 0 then
    return rule;
  end if;

  if rule.frequency = 'WEEKLY' then
    rule.weekdays := array[extract(isodow from rule.model)::integer];
  else
    rule.month_days := array[extract(day from rule.model)::integer];
  end if;
  if rule.frequency = 'YEARLY' and cardinality(rule.months) = 0 then
    rule.months := array[extract(month from rule.model)::integer];
  end if;
  return rule;
end;
$$;

-- Where the rhythm counts from: the day, month or year of the start, or the week of the first occurrence. RFC 5545
-- takes the week of the start, which makes "every second Monday", set up on a Wednesday, miss the coming Monday.
create function ledger_private.rule_anchor(rule ledger_private.rule, week_start integer) returns date
language plpgsql immutable set search_path = '' as $$
begin
  case rule.frequency
    when 'DAILY' then return rule.start;
    when 'MONTHLY' then return date_trunc('month', rule.start::timestamp)::date;
    when 'YEARLY' then return date_trunc('year', rule.start::timestamp)::date;
    else
      rule.anchor := rule.start - (extract(isodow from rule.start)::integer - week_start + 7) % 7;
      -- Months filter the rhythm and do not move it.
      rule.months := '{}'::integer[];
      if exists (select from ledger_private.expand_rule(rule, rule.start, rule.anchor + 6, 1)) then
        return rule.anchor;
      end if;
      return rule.anchor + 7;
  end case;
end;
$$;

-- Reads RRULE text, or refuses it under the name `field`. `model` supplies the weekday, day of month and month that the
-- text leaves out; it differs from `start` when a schedule's rule is changed and should keep its day.
create function ledger_private.parse_rule(rrule text, start date, field text, model date default null)
returns ledger_private.rule
language plpgsql stable set search_path = '' as $$
declare
  parts constant jsonb := ledger_private.split_rule(rrule, field);
  frequency constant text := ledger_private.rule_frequency(parts, field);
  occurrences constant integer := ledger_private.rule_number(parts, 'COUNT', field);
  longest_period constant integer :=
    case frequency when 'DAILY' then 1 when 'WEEKLY' then 7 when 'MONTHLY' then 31 else 366 end;
  rule ledger_private.rule;
begin
  perform ledger_private.check_rule_combinations(parts, field);

  rule.start := start;
  rule.until := least(ledger_private.rule_until(parts, field), date '2199-12-31');
  rule.model := coalesce(model, start);
  rule.frequency := frequency;
  rule.every := coalesce(ledger_private.rule_number(parts, 'INTERVAL', field), 1);
  rule.months := ledger_private.rule_numbers(parts, 'BYMONTH', 1, 12, field);
  rule.month_days := ledger_private.rule_numbers(parts, 'BYMONTHDAY', -31, 31, field);
  rule.weekdays := ledger_private.rule_weekdays(parts, field);
  rule.positions := ledger_private.rule_numbers(parts, 'BYSETPOS', -longest_period, longest_period, field);
  rule.clamps := ledger_private.rule_clamps(parts, field);
  -- The first or last day of a single day is that day.
  if frequency = 'DAILY' then
    rule.positions := '{}'::integer[];
  end if;
  rule := ledger_private.with_default_day(rule);
  rule.anchor := ledger_private.rule_anchor(rule, ledger_private.rule_week_start(parts, field));

  if occurrences is not null then
    select coalesce(max(day), rule.until) into rule.until
    from ledger_private.expand_rule(rule, start, rule.until, occurrences) day;
  end if;
  return rule;
end;
$$;

-- A preview of such a rule is simply empty, but a schedule with one is a mistake.
create function ledger_private.require_landing(rule ledger_private.rule, rrule text, field text) returns void
language plpgsql stable set search_path = '' as $$
begin
  if not exists (select from ledger_private.expand_rule(rule, rule.start, rule.until, 1)) then
    perform ledger_private.fail('rule_never_lands', field, format(
      '%s is %s, which lands on no day from %s through %s. %s',
      field, ledger_private.shown(to_jsonb(rrule)), ledger_private.iso(rule.start), ledger_private.iso(rule.until),
      case when rrule ilike '%UNTIL%' then 'Move UNTIL later, or name' else 'Name' end || ' days that exist.'));
  end if;
end;
$$;

-- supabase/schemas/07_schedules/05_tables.sql

create table ledger_private.schedules (
  book_id bigint not null references ledger_private.books,
  id bigint not null,
  key text not null,
  name text,
  -- The watermark: the last day generated through, in unshifted dates. No run looks at or before it again.
  last_run_on date not null,
  paused_from date,
  ends_on date,
  next_on date,
  next_post_on date,
  -- When the sweep should next come: the book's midnight on next_post_on or, after a failure, the next try.
  due_at timestamptz,
  failures integer not null default 0,
  error text,
  primary key (book_id, id)
);
create index on ledger_private.schedules (due_at) where due_at is not null;

-- A version holds only what it changes, so a rise agreed for June survives a change of day made in March.
create table ledger_private.schedule_versions (
  book_id bigint not null,
  schedule_id bigint not null,
  effective_on date not null,
  id bigint not null,
  rrule text,
  rule ledger_private.rule,
  shift text check (shift in ('none', 'previous', 'next')),
  posts jsonb, -- {entry} or {invoice}
  recorded_by uuid default ledger_private.caller(),
  recorded_at timestamptz not null default ledger_private.now(),
  primary key (book_id, schedule_id, effective_on, id),
  foreign key (book_id, schedule_id) references ledger_private.schedules
);

-- What became of each occurrence. The primary key settles every race over one.
create table ledger_private.occurrences (
  book_id bigint not null,
  schedule_id bigint not null,
  occurs_on date not null,
  -- Dropped: it fell in a pause, or before a schedule that was created without backfill.
  outcome text not null check (outcome in ('posted', 'skipped', 'dropped')),
  primary key (book_id, schedule_id, occurs_on),
  foreign key (book_id, schedule_id) references ledger_private.schedules
);

call ledger_private.make_append_only('ledger_private.schedule_versions');
call ledger_private.make_append_only('ledger_private.occurrences');
call ledger_private.show_to_members('ledger_private.schedules');
call ledger_private.show_to_members('ledger_private.schedule_versions');
call ledger_private.show_to_members('ledger_private.occurrences');

-- supabase/schemas/07_schedules/06_timeline.sql

create function ledger_private.shifted(day date, shift text, book ledger_private.books) returns date
language plpgsql immutable set search_path = '' as $$
begin
  while shift <> 'none' and (day = any (book.holidays)
    or (array['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'])[extract(isodow from day)] = any (book.weekend_days))
  loop
    day := day + case shift when 'next' then 1 else -1 end;
  end loop;
  return day;
end;
$$;

create type ledger_private.span as (
  first_day date, last_day date, rrule text, rule ledger_private.rule, shift text, posts jsonb
);

-- A schedule's versions as spans of days, each with everything that is in force during it.
create function ledger_private.timeline(schedule ledger_private.schedules) returns setof ledger_private.span
language plpgsql stable set search_path = '' as $$
declare
  version ledger_private.schedule_versions;
  span ledger_private.span;
begin
  for version in
    select * from ledger_private.schedule_versions v
    where v.book_id = schedule.book_id and v.schedule_id = schedule.id order by v.effective_on, v.id
  loop
    if span.first_day < version.effective_on then
      span.last_day := version.effective_on - 1;
      return next span;
    end if;
    span := row(version.effective_on, date '2199-12-31', coalesce(version.rrule, span.rrule),
      coalesce(version.rule, span.rule), coalesce(version.shift, span.shift), coalesce(version.posts, span.posts));
  end loop;
  return next span;
end;
$$;

create type ledger_private.occurrence as (
  book_id bigint, schedule_id bigint, occurs_on date, post_on date, posts jsonb
);

-- The first occurrence after a day that nothing has become of yet, or null.
create function ledger_private.next_occurrence(book ledger_private.books, schedule ledger_private.schedules, after date)
returns ledger_private.occurrence
language plpgsql stable set search_path = '' as $$
declare
  span ledger_private.span;
  day date;
begin
  for span in select * from ledger_private.timeline(schedule) t where t.last_day > after loop
    day := greatest(after, span.first_day - 1);
    loop
      day := (select ledger_private.expand_rule(span.rule, day + 1, least(span.last_day, schedule.ends_on), 1));
      exit when day is null;
      if not exists (
        select from ledger_private.occurrences o
        where o.book_id = book.id and o.schedule_id = schedule.id and o.occurs_on = day
      ) then
        return row(book.id, schedule.id, day, ledger_private.shifted(day, span.shift, book), span.posts)
          ::ledger_private.occurrence;
      end if;
    end loop;
  end loop;
  return null;
end;
$$;

create function ledger_private.is_paused_on(schedule ledger_private.schedules, day date) returns boolean
language plpgsql immutable set search_path = '' as $$
begin
  return coalesce(day >= schedule.paused_from, false);
end;
$$;

-- Stores a schedule's state with its next occurrence, which must be the first one after its watermark.
create function ledger_private.save_schedule(
  book ledger_private.books, schedule ledger_private.schedules, upcoming ledger_private.occurrence
) returns void
language plpgsql set search_path = '' as $$
begin
  if ledger_private.is_paused_on(schedule, upcoming.post_on) then
    upcoming := null;
  end if;
  update ledger_private.schedules s
  set last_run_on = schedule.last_run_on, paused_from = schedule.paused_from, ends_on = schedule.ends_on,
    next_on = upcoming.occurs_on, next_post_on = upcoming.post_on,
    due_at = ledger_private.midnight(book, upcoming.post_on),
    failures = 0, error = null
  where s.book_id = book.id and s.id = schedule.id;
end;
$$;

create function ledger_private.replan(book ledger_private.books, schedule ledger_private.schedules) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.save_schedule(book, schedule,
    ledger_private.next_occurrence(book, schedule, schedule.last_run_on));
end;
$$;

-- supabase/schemas/07_schedules/07_run.sql

create function ledger_private.occurrence_key(schedule_id bigint, occurs_on date) returns text
language plpgsql stable set search_path = '' as $$
begin
  return schedule_id || ':' || ledger_private.iso(occurs_on);
end;
$$;

create function ledger_private.issue_occurrences(book_id bigint, due ledger_private.occurrence[]) returns void
language plpgsql set search_path = '' as $$
begin
  perform from ledger_private.issue((select b from ledger_private.books b where b.id = book_id), 'scheduled_invoice',
    array(select (d.posts -> 'invoice') - 'due_days' || jsonb_build_object(
      'key', ledger_private.occurrence_key(d.schedule_id, d.occurs_on), 'date', d.post_on,
      'due_on', d.post_on + (d.posts #> '{invoice,due_days}')::integer) from unnest(due) d),
    array_fill('invoice'::text, array[cardinality(due)]));
end;
$$;

-- Claims occurrences and posts those that it won, as ordinary entries or invoices. Returns how many.
create function ledger_private.post_occurrences(due ledger_private.occurrence[], actor uuid) returns integer
language plpgsql set search_path = '' as $$
declare
  won ledger_private.occurrence[];
begin
  with claimed as (
    insert into ledger_private.occurrences (book_id, schedule_id, occurs_on, outcome)
    select d.book_id, d.schedule_id, d.occurs_on, 'posted' from unnest(due) d
    on conflict do nothing
    returning schedule_id, occurs_on
  )
  select array(
    select d from unnest(due) d
    where ((d.schedule_id, d.occurs_on) in (select c.schedule_id, c.occurs_on from claimed c)) is true
  ) into won;

  perform ledger_private.issue_occurrences(d.book_id, array_agg(d order by d.post_on, d.schedule_id))
  from unnest(won) d where d.posts ? 'invoice' group by d.book_id order by d.book_id;
  perform ledger_private.write_entries(array(
    select ledger_private.new_draft(d.book_id, 'schedule', (d.posts -> 'entry') || jsonb_build_object(
      'key', ledger_private.occurrence_key(d.schedule_id, d.occurs_on), 'source_id', d.schedule_id,
      'date', d.post_on, 'true_date', d.occurs_on, 'movable', true, 'recorded_by', actor, 'path', 'entry'))
    from unnest(won) d where d.posts ? 'entry'), null);
  return cardinality(won);
end;
$$;

-- Posts what is due and moves the watermarks, in the caller's transaction. The caller holds the books and these rows.
-- It stops at 10,000 lines, so that any backlog fits one request; the rest stays due. Returns how many posted.
create function ledger_private.post_due(schedules ledger_private.schedules[]) returns integer
language plpgsql set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  schedule ledger_private.schedules;
  book ledger_private.books;
  today date;
  upcoming ledger_private.occurrence;
  due ledger_private.occurrence[] := array[]::ledger_private.occurrence[];
  lines_left integer := 10000;
begin
  foreach schedule in array schedules loop
    exit when lines_left <= 0;
    select * into book from ledger_private.books b where b.id = schedule.book_id;
    today := ledger_private.today(book);
    loop
      upcoming := ledger_private.next_occurrence(book, schedule, schedule.last_run_on);
      exit when upcoming.post_on is null or upcoming.post_on > today or lines_left <= 0
        or ledger_private.is_paused_on(schedule, upcoming.post_on);
      due := array_append(due, upcoming);
      -- An invoice takes about as long as 20 lines, besides its own.
      lines_left := lines_left - coalesce(jsonb_array_length(upcoming.posts #> '{entry,lines}'),
        20 + jsonb_array_length(upcoming.posts #> '{invoice,lines}'));
      schedule.last_run_on := upcoming.occurs_on;
    end loop;
    -- Never past an occurrence that is still to post, such as Saturday's while it waits for Monday.
    schedule.last_run_on := greatest(schedule.last_run_on, least(today, upcoming.occurs_on - 1));
    perform ledger_private.save_schedule(book, schedule, upcoming);
  end loop;
  return ledger_private.post_occurrences(due, null);
end;
$$;

-- post_due, except that a batch that fails is halved until the schedule at fault is alone. That one is set aside with
-- its error, and tried again after 15 minutes, then 30, and so on up to 4 hours.
create function ledger_private.run_schedules(schedules ledger_private.schedules[]) returns integer
language plpgsql set search_path = '' as $$
declare
  half integer := cardinality(schedules) / 2;
  failed ledger_private.schedules;
begin
  return ledger_private.post_due(schedules);
exception
  -- These say nothing about any schedule.
  when lock_not_available or transaction_rollback or insufficient_resources then
    raise;
  when others then
    if half > 0 then
      return ledger_private.run_schedules(schedules[:half]) + ledger_private.run_schedules(schedules[half + 1:]);
    end if;
    update ledger_private.schedules s
    set failures = s.failures + 1, error = sqlerrm,
      due_at = ledger_private.now() + interval '15 minutes' * 2 ^ least(s.failures, 4) - interval '1 minute'
    where s.book_id = schedules[1].book_id and s.id = schedules[1].id returning * into failed;
    perform ledger_private.announce(b, 'schedule.failed', ledger_private.occurrence_key(failed.id, failed.next_on),
      jsonb_build_object('schedule', ledger_private.schedule_json(failed)))
    from ledger_private.books b
    where b.id = failed.book_id and failed.failures = 1 and ledger_private.is_heard(b, 'schedule.failed');
    return 0;
end;
$$;

-- One batch of the sweep, over all books. It never waits: whoever holds a row is serving it.
-- Returns whether it found any work.
create function ledger_private.sweep_schedules() returns boolean
language plpgsql set search_path = '' set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  batch ledger_private.schedules[];
begin
  with due as materialized (
    select s as schedule from ledger_private.schedules s
    where s.due_at <= ledger_private.now() order by s.due_at for no key update skip locked
  )
  -- The limit also bounds the book locks, which share one table with every other session's.
  select array(
    select d.schedule from due d
    where ledger_private.try_lock_book((d.schedule).book_id) limit 250
  ) into batch;
  perform ledger_private.run_schedules(batch) where cardinality(batch) > 0;
  return cardinality(batch) > 0;
end;
$$;

-- Open to every member, since it only does now what the sweep would do soon.
create function ledger_private.catch_up(book_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'read');
  today date := ledger_private.today(book);
  -- Waits for rows that the sweep holds: skipping them would answer before their entries can be read.
  posted integer := ledger_private.run_schedules(array(
    select s from ledger_private.schedules s
    where s.book_id = book.id and s.id in (
      select d.id from ledger_private.schedules d
      where d.book_id = book.id and d.next_post_on <= today order by d.failures, d.id limit 1000)
    order by s.id for no key update));
begin
  return jsonb_build_object('posted', posted, 'has_more', exists (
    select from ledger_private.schedules s where s.book_id = book.id and s.next_post_on <= today and s.failures = 0));
end;
$$;
call ledger_private.publish('catch_up', 'Posts what a book''s schedules owe, without waiting for the sweep.');

-- supabase/schemas/07_schedules/08_read.sql

create function ledger_private.find_schedule(book ledger_private.books, schedule_id text)
returns ledger_private.schedules
language plpgsql stable set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(schedule_id);
  schedule ledger_private.schedules;
begin
  select * into schedule from ledger_private.schedules s where s.book_id = book.id and s.id = wanted;
  if not found then
    perform ledger_private.refuse_unknown('schedule_id', schedule_id, 'schedule');
  end if;
  return schedule;
end;
$$;

create function ledger_private.schedule_state(schedule ledger_private.schedules) returns text
language plpgsql immutable set search_path = '' as $$
begin
  return case
    when (schedule).failures > 0 then 'failing'
    when (schedule).ends_on <= (schedule).last_run_on then 'ended'
    when (schedule).paused_from is not null then 'paused'
    when (schedule).next_on is null then 'ended'
    else 'active'
  end;
end;
$$;

-- Shows the terms of the next occurrence; with none to come, the latest terms.
create function ledger_private.schedule_json(schedule ledger_private.schedules) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.row_json(schedule) - '{due_at,failures}'::text[] || (
    select jsonb_build_object('state', ledger_private.schedule_state(schedule),
      'start', (t.rule).model, 'rrule', t.rrule, 'shift', t.shift) || t.posts
    from ledger_private.timeline(schedule) t
    where coalesce(schedule.next_on, '2199-12-31') between t.first_day and t.last_day);
end;
$$;

create function ledger_private.schedule_result(book ledger_private.books, schedule_id text, status text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return jsonb_build_object('status', status,
    'schedule', ledger_private.schedule_json(ledger_private.find_schedule(book, schedule_id)));
end;
$$;

create function ledger_private.get_schedule(book_id text, schedule_id text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  schedule ledger_private.schedules := ledger_private.find_schedule(book, schedule_id);
  occurrence ledger_private.occurrence := ledger_private.next_occurrence(book, schedule, schedule.last_run_on);
  upcoming jsonb := '[]'::jsonb;
begin
  while occurrence.occurs_on is not null and jsonb_array_length(upcoming) < 12
    and not ledger_private.is_paused_on(schedule, occurrence.post_on)
  loop
    upcoming := upcoming || jsonb_build_object('on', occurrence.occurs_on, 'post_on', occurrence.post_on);
    occurrence := ledger_private.next_occurrence(book, schedule, occurrence.occurs_on);
  end loop;

  return jsonb_build_object('schedule', ledger_private.schedule_json(schedule), 'upcoming', upcoming, 'versions', (
    select jsonb_agg(to_jsonb(v) - '{book_id,schedule_id,id,rule,posts}'::text[] || coalesce(v.posts, '{}')
      order by v.effective_on, v.id)
    from ledger_private.schedule_versions v where v.book_id = book.id and v.schedule_id = schedule.id));
end;
$$;
call ledger_private.publish('get_schedule', 'Reads a schedule, its versions and its next twelve occurrences.');

create function ledger_private.list_schedules(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"state?": "active|paused|failing|ended"}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.schedule_json(s) from ledger_private.schedules s
    where s.book_id = book.id and s.id < ledger_private.id_cursor(given)
      and (not given ? 'state' or ledger_private.schedule_state(s) = given ->> 'state')
    order by s.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_schedules', 'Lists schedules, newest first.');

create function ledger_private.preview_schedule(schedule jsonb, book_id text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books;
  given jsonb;
  days date[];
begin
  if book_id is null then
    perform ledger_private.caller();
    book.weekend_days := array['SA', 'SU'];
    book.holidays := array[]::date[];
  else
    book := ledger_private.authorize(book_id, 'read');
  end if;

  given := '{"shift": "none"}' || ledger_private.parse(schedule,
    '{"start": "date", "rrule": "rrule", "from": "date", "to": "date", "shift?": "none|previous|next"}');
  if given ->> 'to' < given ->> 'from' then
    perform ledger_private.refuse_value(given -> 'to', 'to', 'on or after from');
  end if;
  days := array(select ledger_private.expand_rule(
    ledger_private.parse_rule(given ->> 'rrule', (given ->> 'start')::date, 'rrule'),
    (given ->> 'from')::date, (given ->> 'to')::date, 1001));
  if cardinality(days) > 1000 then
    perform ledger_private.fail('over_limit', 'to', format(
      'The window holds over 1000 dates, which is the limit. End it by %s.', ledger_private.iso(days[1000])));
  end if;

  return jsonb_build_object('occurrences', array(
    select jsonb_build_object('on', day, 'post_on', ledger_private.shifted(day, given ->> 'shift', book))
    from unnest(days) day));
end;
$$;
call ledger_private.publish('preview_schedule', 'Expands a rule over a window, with a book''s calendar if given.');

-- supabase/schemas/07_schedules/09_create.sql

create function ledger_private.lock_schedule(book ledger_private.books, schedule_id text)
returns ledger_private.schedules
language plpgsql set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(schedule_id);
begin
  perform from ledger_private.schedules s where s.book_id = book.id and s.id = wanted for no key update;
  return ledger_private.find_schedule(book, schedule_id);
end;
$$;

-- Parses a schedule or a change to one: the fields of a shape, and what it posts.
create function ledger_private.parse_terms(terms jsonb, shape jsonb) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  given jsonb := ledger_private.parse(terms, shape || jsonb_build_object(
    'entry?', ledger_private.entry_shape(), 'invoice?', ledger_private.invoice_shape() || '{"due_days": "0..365"}'));
begin
  if given ?& array['entry', 'invoice'] then
    perform ledger_private.fail('invalid', 'invoice', 'A schedule posts an entry or issues an invoice, not both.');
  end if;
  perform ledger_private.check_sides(given #> '{entry,lines}', 'entry.lines');
  return given;
end;
$$;

-- Checks the terms now, so that a mistake is refused today and not set aside on the day that it falls due.
create function ledger_private.add_version(
  book ledger_private.books, schedule_id bigint, id bigint, effective_on date, terms jsonb, rule ledger_private.rule
) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.require_landing(rule, terms ->> 'rrule', 'rrule') where terms ? 'rrule';
  if terms ? 'entry' then
    perform ledger_private.check_draft(book,
      ledger_private.new_draft(book.id, 'schedule', (terms -> 'entry') || '{"movable": true, "path": "entry"}'));
  end if;
  perform ledger_private.check_invoice(book, terms -> 'invoice', 'invoice') where terms ? 'invoice';
  insert into ledger_private.schedule_versions (book_id, schedule_id, effective_on, id, rrule, rule, shift, posts)
  values (book.id, schedule_id, effective_on, id, terms ->> 'rrule', rule, terms ->> 'shift',
    (select jsonb_object_agg(t.key, t.value) from jsonb_each(terms) t where t.key in ('entry', 'invoice')));
end;
$$;

-- Gives up the occurrences that fell due from a day until yesterday.
create function ledger_private.drop_missed(book ledger_private.books, schedule ledger_private.schedules, since date)
returns void
language plpgsql set search_path = '' as $$
declare
  missed ledger_private.occurrence := ledger_private.next_occurrence(book, schedule, schedule.last_run_on);
begin
  while missed.post_on < ledger_private.today(book) loop
    insert into ledger_private.occurrences (book_id, schedule_id, occurs_on, outcome)
    select book.id, schedule.id, missed.occurs_on, 'dropped' where missed.post_on >= since;
    missed := ledger_private.next_occurrence(book, schedule, missed.occurs_on);
  end loop;
end;
$$;

create function ledger_private.create_schedule(book_id text, schedule jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := '{"shift": "none"}' || ledger_private.parse_terms(schedule, '{
    "key": "key", "name?": "name", "start": "date", "rrule": "rrule",
    "shift?": "none|previous|next", "backfill?": "boolean"}');
  start date := (given ->> 'start')::date;
  today date := ledger_private.today(book);
  claim record;
  created ledger_private.schedules;
  first_on date;
  posted integer;
begin
  if not given ?| array['entry', 'invoice'] then
    perform ledger_private.fail('missing', 'entry', 'entry or invoice is required.');
  end if;
  claim := ledger_private.claim_key(book, 'schedule', given ->> 'key', given);
  if claim.replayed then
    return ledger_private.schedule_result(book, claim.id::text, 'replayed') || '{"posted": 0}';
  end if;

  insert into ledger_private.schedules (book_id, id, key, name, last_run_on)
  values (book.id, claim.id, given ->> 'key', given ->> 'name', least(start, today) - 1)
  returning * into created;
  perform ledger_private.add_version(book, created.id, created.id, created.last_run_on + 1, given,
    ledger_private.parse_rule(given ->> 'rrule', start, 'rrule'));

  first_on := (select (ledger_private.next_occurrence(book, created, created.last_run_on)).occurs_on);
  if given @> '{"backfill": false}' then
    -- The last month is looked at date by date: a shift may have carried an occurrence to today or beyond.
    created.last_run_on := greatest(created.last_run_on, today - 32);
    perform ledger_private.drop_missed(book, created, '-infinity');
  elsif first_on < today - 31 and not given ? 'backfill' then
    perform ledger_private.fail('backfill_undecided', 'backfill', format(
      'The first occurrence, %s, is over 31 days ago. Say backfill: true to post past ones, or false to leave them.',
      ledger_private.iso(first_on)));
  end if;

  posted := ledger_private.post_due(array[created]);
  return ledger_private.schedule_result(book, created.id::text, 'created') || jsonb_build_object('posted', posted);
end;
$$;
call ledger_private.publish('create_schedule', 'Creates a recurring entry or invoice, and posts what is already due.');

-- supabase/schemas/07_schedules/10_change.sql

-- Posts what is owed under the present terms, and returns the schedule as that leaves it. A failure does not stop
-- the caller, who may be about to mend it.
create function ledger_private.caught_up(book ledger_private.books, schedule ledger_private.schedules)
returns ledger_private.schedules
language plpgsql set search_path = '' as $$
begin
  -- Or the watermark would stay where the pause began, and a change would start there.
  perform ledger_private.drop_missed(book, schedule, schedule.paused_from) where schedule.paused_from is not null;
  perform ledger_private.run_schedules(array[schedule]);
  return ledger_private.find_schedule(book, schedule.id::text);
end;
$$;

-- Stores a changed schedule and posts whatever the change made due.
create function ledger_private.finish_change(book ledger_private.books, schedule ledger_private.schedules)
returns jsonb
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.replan(book, schedule);
  perform ledger_private.run_schedules(array[schedule]);
  return ledger_private.schedule_result(book, schedule.id::text, 'updated');
end;
$$;

create function ledger_private.require_not_ended(schedule ledger_private.schedules) returns void
language plpgsql stable set search_path = '' as $$
begin
  if schedule.ends_on <= schedule.last_run_on then
    perform ledger_private.fail('schedule_ended', 'schedule_id', format(
      'This schedule ended on %s. Create a new one.', ledger_private.iso(schedule.ends_on)));
  end if;
end;
$$;

create function ledger_private.refuse_behind_watermark(schedule ledger_private.schedules, field text, day date)
returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail('behind_watermark', field, format(
    '%s is %s, but this schedule has run through %s. Use a later date, and amend or void what has posted.',
    field, ledger_private.iso(day), ledger_private.iso(schedule.last_run_on)));
end;
$$;

-- A new rule's default start: the period after the last one that the old rule has served, so that moving rent from
-- the 1st to the 5th on the 3rd does not charge the month twice. The old rule still lends its day to the new one.
create function ledger_private.rule_from_next_period(schedule ledger_private.schedules, rrule text)
returns ledger_private.rule
language plpgsql stable set search_path = '' as $$
declare
  served_through date := greatest(schedule.last_run_on, (
    select max(o.occurs_on) from ledger_private.occurrences o
    where o.book_id = schedule.book_id and o.schedule_id = schedule.id));
  old_rule ledger_private.rule := (
    select t.rule from ledger_private.timeline(schedule) t
    where t.last_day >= served_through order by t.first_day limit 1);
begin
  return ledger_private.parse_rule(rrule, ledger_private.next_period_start(old_rule, served_through), 'rrule',
    old_rule.model);
end;
$$;

-- A new amount's or shift's default start: after the watermark, and not before a pending version that would otherwise
-- override it ahead of the next occurrence.
create function ledger_private.next_terms_start(book ledger_private.books, schedule ledger_private.schedules)
returns date
language plpgsql stable set search_path = '' as $$
declare
  upcoming ledger_private.occurrence := ledger_private.next_occurrence(book, schedule, schedule.last_run_on);
begin
  -- Today rather than tomorrow, or this would override a correction made later today.
  return greatest(schedule.last_run_on + (schedule.last_run_on <> ledger_private.today(book))::integer, (
    select max(t.first_day) from ledger_private.timeline(schedule) t where t.first_day <= upcoming.occurs_on));
end;
$$;

create function ledger_private.change_schedule(book_id text, schedule_id text, change jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  schedule ledger_private.schedules := ledger_private.lock_schedule(book, schedule_id);
  given jsonb := ledger_private.parse_terms(change,
    '{"key": "key", "effective_on?": "date", "rrule?": "rrule", "shift?": "none|previous|next"}');
  claim record := ledger_private.claim_key(book, 'schedule_change', given ->> 'key',
    given || jsonb_build_object('schedule_id', schedule_id));
  effective date := (given ->> 'effective_on')::date;
  rule ledger_private.rule;
begin
  if claim.replayed then
    return ledger_private.schedule_result(book, schedule_id, 'replayed') || jsonb_build_object('effective_on', (
      select v.effective_on from ledger_private.schedule_versions v
      where v.book_id = book.id and v.schedule_id = schedule.id and v.id = claim.id));
  elsif not given ?| array['rrule', 'shift', 'entry', 'invoice'] then
    perform ledger_private.fail('missing', 'entry', 'A change needs an entry, an invoice, an rrule or a shift.');
  end if;

  schedule := ledger_private.caught_up(book, schedule);
  perform ledger_private.require_not_ended(schedule);
  if effective = schedule.last_run_on and effective = ledger_private.today(book) then
    -- Today is looked at again under the new terms; if it has posted, its occurrence row keeps it from repeating.
    schedule.last_run_on := effective - 1;
  elsif effective <= schedule.last_run_on then
    perform ledger_private.refuse_behind_watermark(schedule, 'effective_on', effective);
  end if;

  if given ? 'rrule' then
    rule := case when effective is null then ledger_private.rule_from_next_period(schedule, given ->> 'rrule')
      else ledger_private.parse_rule(given ->> 'rrule', effective, 'rrule') end;
  end if;
  effective := coalesce(effective, rule.start, ledger_private.next_terms_start(book, schedule));
  perform ledger_private.add_version(book, schedule.id, claim.id, effective, given, rule);
  return ledger_private.finish_change(book, schedule) || jsonb_build_object('effective_on', effective);
end;
$$;
call ledger_private.publish('change_schedule', 'Changes a schedule''s entry, rule or shift from a date on.');

create function ledger_private.pause_schedule(book_id text, schedule_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  schedule ledger_private.schedules := ledger_private.lock_schedule(book, schedule_id);
begin
  if schedule.paused_from is not null then
    return ledger_private.schedule_result(book, schedule_id, 'replayed');
  end if;
  perform ledger_private.require_not_ended(schedule);
  -- From tomorrow: whatever is due through today is still owed, and posts now.
  schedule.paused_from := ledger_private.today(book) + 1;
  return ledger_private.finish_change(book, schedule);
end;
$$;
call ledger_private.publish('pause_schedule', 'Posts what is due, then nothing until the schedule is resumed.');

create function ledger_private.resume_schedule(book_id text, schedule_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  schedule ledger_private.schedules := ledger_private.lock_schedule(book, schedule_id);
begin
  perform ledger_private.require_not_ended(schedule);
  if schedule.paused_from is null then
    return ledger_private.schedule_result(book, schedule_id, 'replayed');
  end if;
  perform ledger_private.drop_missed(book, schedule, schedule.paused_from);
  schedule.paused_from := null;
  return ledger_private.finish_change(book, schedule);
end;
$$;
call ledger_private.publish('resume_schedule', 'Resumes from today. The paused days never post.');

create function ledger_private.end_schedule(book_id text, schedule_id text, through text default null) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  schedule ledger_private.schedules := ledger_private.lock_schedule(book, schedule_id);
  last_day date := ledger_private.parse_argument('through?', through, 'date')::date;
  today date := ledger_private.today(book);
begin
  if schedule.ends_on = last_day or (last_day is null and schedule.ends_on <= greatest(today, schedule.last_run_on))
  then
    return ledger_private.schedule_result(book, schedule_id, 'replayed');
  end if;
  -- The watermark rests on the last occurrence, so an end that has passed shows only once it is brought up to today.
  if last_day is null or schedule.ends_on < today then
    schedule := ledger_private.caught_up(book, schedule);
  end if;
  perform ledger_private.require_not_ended(schedule);

  if last_day is null then
    -- What is due but could not post is still owed.
    last_day := case when schedule.next_post_on <= today then greatest(today, schedule.next_on)
      else schedule.last_run_on end;
  elsif last_day < schedule.last_run_on then
    perform ledger_private.refuse_behind_watermark(schedule, 'through', last_day);
  end if;
  schedule.ends_on := last_day;
  return ledger_private.finish_change(book, schedule);
end;
$$;
call ledger_private.publish('end_schedule', 'Ends a schedule for good: now, or after the occurrences through a date.');

-- supabase/schemas/07_schedules/11_one_occurrence.sql

-- The occurrence on a day, for a person to skip or post; null if just that has been done to it already.
create function ledger_private.pick_occurrence(
  book ledger_private.books, schedule ledger_private.schedules, occurs_on text, wanted text
) returns ledger_private.occurrence
language plpgsql stable set search_path = '' as $$
declare
  day date := ledger_private.parse_argument('occurs_on', occurs_on, 'date')::date;
  picked ledger_private.occurrence :=
    ledger_private.next_occurrence(book, schedule, greatest(day - 1, schedule.last_run_on));
  settled text := (
    select replace(o.outcome, 'dropped', 'skipped') from ledger_private.occurrences o
    where o.book_id = book.id and o.schedule_id = schedule.id and o.occurs_on = day);
begin
  if settled = wanted then
    return null;
  elsif settled = 'posted' then
    perform ledger_private.fail('already_posted', 'occurs_on',
      format('The occurrence of %s has posted. Void its entry instead.', occurs_on));
  elsif settled = 'skipped' then
    perform ledger_private.fail('already_skipped', 'occurs_on',
      format('The occurrence of %s was skipped. Post an ordinary entry instead.', occurs_on));
  elsif picked.occurs_on is distinct from day then
    perform ledger_private.fail('not_an_occurrence', 'occurs_on', format(
      'occurs_on is %s, but this schedule has nothing to post for that day. Give the date before any shift%s.',
      occurs_on, '; the next is ' || ledger_private.iso(picked.occurs_on)));
  end if;
  return picked;
end;
$$;

create function ledger_private.skip_occurrence(book_id text, schedule_id text, occurs_on text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  schedule ledger_private.schedules := ledger_private.lock_schedule(book, schedule_id);
  picked ledger_private.occurrence := ledger_private.pick_occurrence(book, schedule, occurs_on, 'skipped');
begin
  if picked is null then
    return ledger_private.schedule_result(book, schedule_id, 'replayed');
  end if;
  insert into ledger_private.occurrences (book_id, schedule_id, occurs_on, outcome)
  values (book.id, schedule.id, picked.occurs_on, 'skipped');
  perform ledger_private.replan(book, schedule);
  return ledger_private.schedule_result(book, schedule_id, 'updated');
end;
$$;
call ledger_private.publish('skip_occurrence', 'Keeps one occurrence from ever posting.');

-- What a posted occurrence became: {entry} or {invoice}.
create function ledger_private.occurrence_json(book ledger_private.books, occurrence_key text) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return coalesce(
    (select ledger_private.invoice_result(book, k.id, false) - 'status' from ledger_private.keys k
     where k.book_id = book.id and k.scope = 'scheduled_invoice' and k.key = occurrence_key),
    jsonb_build_object('entry',
      ledger_private.show_entry(ledger_private.entry_by_key(book.id, 'schedule', occurrence_key))));
end;
$$;

create function ledger_private.post_occurrence(book_id text, schedule_id text, occurs_on text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  schedule ledger_private.schedules := ledger_private.lock_schedule(book, schedule_id);
  picked ledger_private.occurrence := ledger_private.pick_occurrence(book, schedule, occurs_on, 'posted');
  replayed boolean := picked is null;
begin
  if not replayed then
    picked.post_on := least(picked.post_on, ledger_private.today(book));
    perform ledger_private.post_occurrences(array[picked], ledger_private.caller());
    perform ledger_private.replan(book, schedule);
  end if;
  return ledger_private.schedule_result(book, schedule_id, ledger_private.status(replayed, 'posted'))
    || ledger_private.occurrence_json(book, ledger_private.occurrence_key(schedule.id, occurs_on::date));
end;
$$;
call ledger_private.publish('post_occurrence', 'Posts one occurrence early, dated today. It does not post again.');

-- supabase/schemas/07_schedules/12_book_changes.sql

-- A new holiday, weekend or time zone moves whatever has not posted yet.
create function ledger_private.replan_book() returns trigger
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.replan(new, s) from ledger_private.schedules s
  where s.book_id = new.id and s.failures = 0 and (s.next_on is not null or s.paused_from is not null);
  return null;
end;
$$;

create trigger calendar_changed after update on ledger_private.books for each row
when ((old.time_zone, old.weekend_days, old.holidays) is distinct from (new.time_zone, new.weekend_days, new.holidays))
execute function ledger_private.replan_book();

-- When a book's last member is deleted, nobody is left to stop its schedules.
create function ledger_private.pause_abandoned_book() returns trigger
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books;
  schedule ledger_private.schedules;
begin
  -- Locked, or the last two members deleted at once would each see the other.
  select * into book from ledger_private.books b where b.id = old.book_id for no key update;
  if exists (select from ledger_private.members m where m.book_id = book.id) then
    return null;
  end if;
  for schedule in
    select * from ledger_private.schedules s
    where s.book_id = book.id and s.paused_from is null and s.next_on is not null order by s.id for no key update
  loop
    schedule.paused_from := ledger_private.today(book) + 1;
    perform ledger_private.replan(book, schedule);
  end loop;
  return null;
end;
$$;

create trigger last_member_gone after delete on ledger_private.members for each row
execute function ledger_private.pause_abandoned_book();

-- supabase/schemas/08_gateways/01_tables.sql

create table ledger_private.connections (
  book_id bigint not null references ledger_private.books,
  -- Random and unique on its own: it is all that a webhook's URL carries.
  id uuid not null unique default gen_random_uuid(),
  gateway text not null,
  mode text not null check (mode in ('live', 'test')),
  merchant_id text not null,
  starts_on date not null,
  -- Working days, after which money that has not settled is overdue.
  settles_within integer not null,
  -- Account codes by purpose: clearing, unapplied, gateway_fees, tax, surcharges, bank.
  accounts jsonb not null,
  -- Stands in for the gateway's own host, for a proxy or a test.
  api_url text,
  secret_id uuid not null,
  primary key (book_id, id),
  constraint merchant_in_one_book unique (gateway, mode, merchant_id)
);

-- What we asked a payer for. It is how a payment finds its payer: nothing that the browser could set is trusted.
create table ledger_private.orders (
  book_id bigint not null,
  connection_id uuid not null,
  reference text collate "C" not null,
  remote_id text,
  payer_id bigint not null,
  amount bigint not null check (amount > 0),
  invoices jsonb not null,
  primary key (book_id, connection_id, reference),
  foreign key (book_id, connection_id) references ledger_private.connections,
  foreign key (book_id, payer_id) references ledger_private.payers
);
create index on ledger_private.orders (book_id, payer_id);

create table ledger_private.gateway_events (
  book_id bigint not null,
  id bigint not null default nextval('ledger_private.ids'),
  connection_id uuid not null,
  -- Of the body. It only saves storing a redelivery: money is keyed by its facts, never by the event.
  digest bytea not null,
  type text not null,
  body bytea,
  facts jsonb not null,
  -- Waiting: for the worker to ask the gateway.
  state text not null check (state in ('applied', 'ignored', 'waiting', 'failed')),
  error text,
  received_at timestamptz not null default ledger_private.now(),
  primary key (book_id, id),
  unique (book_id, connection_id, digest),
  foreign key (book_id, connection_id) references ledger_private.connections
);
create index on ledger_private.gateway_events (received_at) where body is not null;

-- What a gateway says happened, once for each of its ids, however many events and reports repeat it.
create table ledger_private.facts (
  book_id bigint not null,
  id bigint not null default nextval('ledger_private.ids'),
  connection_id uuid not null,
  kind text not null,
  reference text collate "C" not null,
  -- Waiting: for its payment. Held: it belongs to a payment from before the connection, and posts when it settles.
  -- Opening: it has settled, and posted against the opening balances.
  state text not null default 'waiting' check (state in ('waiting', 'held', 'opening', 'posted')),
  -- Once it has left `waiting`, in the book's currency. `charged_*` then holds a foreign original.
  amount bigint not null check (amount >= 0),
  currency text not null,
  charged_amount bigint,
  charged_currency text,
  tax bigint not null check (tax between 0 and amount),
  happened_on date not null,
  -- The payment that it belongs to: as the gateway named it, and once found.
  payment text collate "C",
  payment_id bigint,
  entry_id bigint,
  -- The settlement whose report has it.
  settlement text collate "C",
  -- The rest is a payment's: its second id, our order, the part that paid the gateway, and whose money it is.
  alias text collate "C",
  order_reference text collate "C",
  surcharge bigint not null default 0,
  credit_id bigint,
  primary key (book_id, id),
  -- The connection comes last here, and not at all below. The planner takes (book, connection) for two independent
  -- filters that leave one row, and would then read a connection's every fact to find an alias.
  constraint facts_once unique (book_id, reference, kind, connection_id),
  foreign key (book_id, connection_id) references ledger_private.connections,
  foreign key (book_id, entry_id) references ledger_private.entries,
  foreign key (book_id, credit_id) references ledger_private.credits
);
create index on ledger_private.facts (book_id, alias) where alias is not null;
create index on ledger_private.facts (book_id, order_reference) where order_reference is not null;
create index on ledger_private.facts (book_id, payment) where state in ('waiting', 'opening');
create index on ledger_private.facts (book_id, payment_id) where payment_id is not null;

-- Where the gateway and the ledger disagree. One cause is one row, kept for ever.
create table ledger_private.discrepancies (
  book_id bigint not null,
  id bigint not null default nextval('ledger_private.ids'),
  connection_id uuid not null,
  kind text not null,
  reference text collate "C" not null,
  -- The kind of fact or report line, since a refund and its failure share a reference.
  subject text not null,
  gateway_amount numeric,
  ledger_amount numeric,
  message text not null,
  -- The ledger mended it by itself.
  healed boolean not null default false,
  opened_at timestamptz not null default ledger_private.now(),
  primary key (book_id, id),
  unique (book_id, connection_id, reference, kind, subject),
  foreign key (book_id, connection_id) references ledger_private.connections
);

create table ledger_private.resolutions (
  book_id bigint not null,
  discrepancy_id bigint not null,
  note text not null,
  -- What its correcting entry, if any, added to clearing.
  to_clearing bigint not null default 0,
  entry_id bigint,
  recorded_by uuid,
  recorded_at timestamptz not null default ledger_private.now(),
  primary key (book_id, discrepancy_id),
  foreign key (book_id, discrepancy_id) references ledger_private.discrepancies
);

call ledger_private.make_append_only('ledger_private.orders');
call ledger_private.make_append_only('ledger_private.resolutions');
call ledger_private.make_append_only('ledger_private.discrepancies');
call ledger_private.show_to_members('ledger_private.connections');
call ledger_private.show_to_members('ledger_private.orders');
call ledger_private.show_to_members('ledger_private.gateway_events');
call ledger_private.show_to_members('ledger_private.facts');
call ledger_private.show_to_members('ledger_private.discrepancies');
call ledger_private.show_to_members('ledger_private.resolutions');

-- supabase/schemas/08_gateways/02_connections.sql

create function ledger_private.connection_json(connection ledger_private.connections) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return to_jsonb(connection) - '{book_id,secret_id,next_night_at}'::text[]
    || jsonb_build_object('webhook_path',
      ledger_private.function_path(format('webhooks/%s/%s', (connection).gateway, (connection).id)));
end;
$$;

create function ledger_private.find_connection(book ledger_private.books, connection_id text)
returns ledger_private.connections
language plpgsql stable set search_path = '' as $$
declare
  wanted uuid := ledger_private.as_uuid(connection_id);
  connection ledger_private.connections;
begin
  select * into connection from ledger_private.connections c where c.book_id = book.id and c.id = wanted;
  if not found then
    perform ledger_private.refuse_unknown('connection_id', connection_id, 'connection');
  end if;
  return connection;
end;
$$;

create function ledger_private.parse_gateway_secrets(secrets jsonb, mode text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  given jsonb := ledger_private.parse(secrets,
    '{"webhook_secret?": "secret", "key_id?": "secret", "key_secret?": "secret"}', 'secrets');
begin
  if substring(coalesce(given ->> 'key_id', '') from '^rzp_(live|test)_') <> mode
    or substring(coalesce(given ->> 'key_secret', '') from '^[sr]k_(live|test)_') <> mode then
    perform ledger_private.fail('mixed_modes', 'secrets', format('mode is %s, but the API key is not.', mode));
  end if;
  return given;
end;
$$;

create function ledger_private.provide_gateway_accounts(book ledger_private.books, accounts jsonb, gateway text)
returns void
language plpgsql set search_path = '' as $$
begin
  -- Managed accounts first, so that the others are refused if they name the same code.
  perform ledger_private.provide_account(book, accounts ->> a.purpose, a.types::text[], a.name,
    case when a.managed then a.purpose end, 'accounts.' || a.purpose)
  from (values
    ('clearing', '{asset}', ledger_private.gateway_name(gateway) || ' clearing', true),
    ('unapplied', '{liability}', 'Unapplied money', true),
    ('gateway_fees', '{expense}', 'Gateway fees', false),
    ('tax', '{expense,asset}', 'Tax on gateway fees', false),
    ('surcharges', '{income}', 'Surcharges paid by payers', false),
    ('bank', '{asset}', 'Bank', false)
  ) a (purpose, types, name, managed);
end;
$$;

create function ledger_private.gateway_name(gateway text) returns text
language plpgsql immutable set search_path = '' as $$
begin
  return case gateway when 'payu' then 'PayU' else initcap(gateway) end;
end;
$$;

create function ledger_private.connect_gateway(book_id text, connection jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  given jsonb := ledger_private.parse(connection, '{
    "gateway": "razorpay|payu|stripe", "mode": "live|test", "merchant_id": "code", "starts_on?": "date",
    "accounts?": {"clearing?": "code", "unapplied?": "code", "gateway_fees?": "code", "tax?": "code",
      "surcharges?": "code", "bank?": "code"},
    "settles_within?": "1..60", "api_url?": "url",
    "secrets": {"webhook_secret?": "secret", "key_id?": "secret", "key_secret?": "secret"}}');
  secrets jsonb := ledger_private.parse_gateway_secrets(given -> 'secrets', given ->> 'mode');
  wanted ledger_private.connections := jsonb_populate_record(null::ledger_private.connections, given);
  replayed boolean;
begin
  perform ledger_private.check_outbound_url(wanted.api_url, 'api_url') where given ? 'api_url';
  wanted.accounts := jsonb_build_object('clearing', wanted.gateway || '_clearing', 'unapplied', 'unapplied',
    'gateway_fees', 'gateway_fees', 'tax', 'gateway_tax', 'surcharges', 'surcharges', 'bank', 'bank')
    || coalesce(wanted.accounts, '{}');
  replayed := (ledger_private.claim_key(book, 'connection', wanted.gateway || ':' || wanted.merchant_id,
    given - 'secrets' || jsonb_build_object('accounts', wanted.accounts))).replayed;

  if not replayed then
    if book.mode <> wanted.mode then
      perform ledger_private.fail('mixed_modes', 'mode',
        format('mode is %s, but this book''s connections are not. Keep test and live in two books.', wanted.mode));
    end if;
    update ledger_private.books b set mode = wanted.mode where b.id = book.id;
    perform ledger_private.provide_gateway_accounts(book, wanted.accounts, wanted.gateway);
    insert into ledger_private.connections
      (book_id, gateway, mode, merchant_id, starts_on, settles_within, accounts, api_url, secret_id)
    values (book.id, wanted.gateway, wanted.mode, wanted.merchant_id,
      coalesce(wanted.starts_on, ledger_private.today(book)), coalesce(wanted.settles_within, 5),
      wanted.accounts, wanted.api_url, ledger_private.store_secrets(secrets))
    on conflict on constraint merchant_in_one_book do nothing;
  end if;

  select * into wanted from ledger_private.connections c
  where c.book_id = book.id and c.gateway = wanted.gateway and c.merchant_id = wanted.merchant_id;
  if not found then
    perform ledger_private.fail('already_connected', 'merchant_id', format(
      'merchant_id %s is connected to another book. A group that shares it keeps one book, with segments.',
      given -> 'merchant_id'));
  elsif (select ledger_private.read_secrets(wanted.secret_id)) -> 'secrets' <> secrets then
    perform ledger_private.fail('key_conflict', 'secrets',
      'This merchant is already connected, with other secrets. To change them, rotate them.');
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'),
    'connection', ledger_private.connection_json(wanted));
end;
$$;
call ledger_private.publish('connect_gateway', 'Connects a merchant account to a book. Its secrets go to Vault.');

create function ledger_private.rotate_gateway_secrets(book_id text, connection_id text, rotation jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  connection ledger_private.connections :=
    ledger_private.find_connection(ledger_private.lock_book_alone(book_id, 'manage'), connection_id);
  given jsonb := ledger_private.parse(rotation, '{"overlap_hours?": "0..720",
    "secrets": {"webhook_secret?": "secret", "key_id?": "secret", "key_secret?": "secret"}}');
begin
  return ledger_private.rotate_secrets(connection.secret_id,
    ledger_private.parse_gateway_secrets(given -> 'secrets', connection.mode), (given -> 'overlap_hours')::integer);
end;
$$;
call ledger_private.publish('rotate_gateway_secrets',
  'Changes a connection''s secrets. The old ones verify for a while.');

create function ledger_private.list_connections(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{}', 'uuid');
begin
  return ledger_private.page(array(
    select ledger_private.connection_json(c) from ledger_private.connections c
    where c.book_id = book.id and (c.id > (given ->> 'cursor')::uuid) is not false
    order by c.id limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_connections', 'Lists a book''s gateway connections, without their secrets.');

-- For the Edge Functions, which know a connection but not its book.
create function ledger_private.operator_connection(connection_id text) returns ledger_private.connections
language plpgsql stable set search_path = '' as $$
declare
  wanted uuid := ledger_private.as_uuid(connection_id);
  connection ledger_private.connections;
begin
  perform ledger_private.require_operator();
  select * into connection from ledger_private.connections c where c.id = wanted;
  if not found then
    perform ledger_private.fail('not_found', 'connection_id', 'There is no such connection.');
  end if;
  return connection;
end;
$$;

create function ledger_private.gateway_credentials(connection_id text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  connection ledger_private.connections := ledger_private.operator_connection(connection_id);
begin
  return ledger_private.connection_json(connection) || ledger_private.read_secrets(connection.secret_id)
    || jsonb_build_object('currency', (select b.currency from ledger_private.books b where b.id = connection.book_id));
end;
$$;
call ledger_private.publish('gateway_credentials', 'Gives the Edge Functions a connection''s secrets. Operator only.');

-- supabase/schemas/08_gateways/03_discrepancies.sql

create function ledger_private.open_discrepancy(
  connection ledger_private.connections, kind text, subject text, reference text,
  gateway_amount numeric, ledger_amount numeric, message text, healed boolean default false
) returns void
language plpgsql set search_path = '' as $$
declare
  opened ledger_private.discrepancies;
begin
  insert into ledger_private.discrepancies
    (book_id, connection_id, kind, subject, reference, gateway_amount, ledger_amount, message, healed)
  values (connection.book_id, connection.id, kind, subject, reference, gateway_amount, ledger_amount, message, healed)
  on conflict do nothing returning * into opened;
  perform ledger_private.announce(b, 'discrepancy.opened', opened.id::text,
    jsonb_build_object('discrepancy', ledger_private.discrepancy_json(opened)))
  from ledger_private.books b where b.id = opened.book_id and ledger_private.is_heard(b, 'discrepancy.opened');
end;
$$;

create function ledger_private.discrepancy_json(discrepancy ledger_private.discrepancies) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  resolution jsonb := (
    select ledger_private.row_json(r, 'to_clearing', 'entry_id') - 'discrepancy_id' from ledger_private.resolutions r
    where r.book_id = discrepancy.book_id and r.discrepancy_id = discrepancy.id);
begin
  return ledger_private.row_json(discrepancy, 'id', 'gateway_amount', 'ledger_amount') - 'healed'
    || jsonb_build_object('resolution', resolution,
      'state', case when resolution is not null then 'resolved' when discrepancy.healed then 'healed' else 'open' end);
end;
$$;

create function ledger_private.list_discrepancies(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter,
    '{"state?": "open|healed|resolved", "connection_id?": "uuid"}', 'id');
begin
  return ledger_private.page(array(
    select item from ledger_private.discrepancies d, ledger_private.discrepancy_json(d) item
    where d.book_id = book.id and d.id < ledger_private.id_cursor(given)
      and (not given ? 'connection_id' or d.connection_id = (given ->> 'connection_id')::uuid)
      and (not given ? 'state' or item -> 'state' = given -> 'state')
    order by d.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_discrepancies', 'Lists where a gateway and the ledger disagreed, newest first.');

-- supabase/schemas/08_gateways/04_payments.sql

-- What a fact adds to clearing, for each unit of its amount.
create function ledger_private.clearing_sign(kind text) returns integer
language plpgsql immutable set search_path = '' as $$
begin
  return case when kind = 'payment' or kind ~ '_(failure|reversal|debit)$' then 1 else -1 end;
end;
$$;

-- Where a payment's money stands: with its payer (or unapplied), as surcharge, or lost beyond the payment itself.
create type ledger_private.standing as (held numeric, surcharge numeric, lost numeric);

-- A function of the total gone back, so that refunds and disputes end the same in whatever order they arrive.
create function ledger_private.standing_of(payment ledger_private.facts) returns ledger_private.standing
language plpgsql stable set search_path = '' as $$
declare
  gone numeric := (
    select coalesce(-sum(f.amount * ledger_private.clearing_sign(f.kind)), 0) from ledger_private.facts f
    where f.book_id = payment.book_id and f.payment_id = payment.id and f.state = 'posted'
      and f.kind not like 'gateway_fee%');
  remaining numeric := payment.amount - least(greatest(gone, 0), payment.amount);
begin
  return row(greatest(remaining - payment.surcharge, 0), least(remaining, payment.surcharge),
    gone - (payment.amount - remaining))::ledger_private.standing;
end;
$$;

-- Lines from pairs of an account's purpose and a signed amount.
create function ledger_private.gateway_lines(connection ledger_private.connections, purposes text[], amounts numeric[])
returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return to_jsonb(array(
    select ledger_private.line(connection.accounts ->> l.purpose, l.amount)
    from unnest(purposes, amounts) l (purpose, amount) where l.amount <> 0));
end;
$$;

create function ledger_private.gateway_draft(
  connection ledger_private.connections, fact ledger_private.facts, what text, lines jsonb
) returns ledger_private.draft
language plpgsql set search_path = '' as $$
begin
  -- The fact's own key has already settled that this happens once.
  return ledger_private.new_draft(fact.book_id, 'gateway', jsonb_build_object(
    'key', nextval('ledger_private.ids')::text, 'source_id', fact.id, 'date', fact.happened_on, 'movable', true,
    'memo', concat_ws(' ', ledger_private.gateway_name(connection.gateway), replace(what, '_', ' '), fact.reference),
    'lines', lines));
end;
$$;

create function ledger_private.order_of(payment ledger_private.facts) returns ledger_private.orders
language plpgsql stable set search_path = '' as $$
begin
  return (
    select o from ledger_private.orders o
    where o.book_id = payment.book_id and o.connection_id = payment.connection_id
      and o.reference = payment.order_reference);
end;
$$;

-- Makes a payment a payer's credit, and posts the draft, whose lines say where the money comes from.
-- Whatever was paid beyond our order's amount is the surcharge that the payer bore. Returns the entry's id.
create function ledger_private.credit_payer(
  book ledger_private.books, connection ledger_private.connections, payment ledger_private.facts,
  payer_id bigint, invoices jsonb, draft ledger_private.draft
) returns bigint
language plpgsql set search_path = '' as $$
declare
  step ledger_private.step := ledger_private.new_step(book, payer_id);
  earlier ledger_private.standing := ledger_private.standing_of(payment);
  standing ledger_private.standing;
  credit ledger_private.credits;
  entry_id bigint;
begin
  if payment.charged_currency is null then
    payment.surcharge := greatest(payment.amount - (select (ledger_private.order_of(payment)).amount), 0);
  end if;
  standing := ledger_private.standing_of(payment);
  credit := ledger_private.add_credit(step, jsonb_build_object('id', nextval('ledger_private.ids'), 'kind', 'payment',
    'amount', payment.amount - payment.surcharge, 'date', payment.happened_on, 'method', 'gateway',
    'account', connection.accounts -> 'clearing', 'reference', payment.reference, 'invoices', invoices));
  perform ledger_private.take_back(step, credit, 'refund', credit.amount - standing.held, credit.date, null)
  where credit.amount > standing.held;
  update ledger_private.facts f set credit_id = credit.id, surcharge = payment.surcharge
  where f.book_id = book.id and f.id = payment.id;

  draft.lines := draft.lines
    || ledger_private.gateway_lines(connection, '{surcharges}', array[earlier.surcharge - standing.surcharge]);
  entry_id := ledger_private.finish_step(step, draft, standing.held);
  perform ledger_private.acknowledge(step, credit);
  return entry_id;
end;
$$;

-- Moves a posted payment out of unapplied money, on its own day.
create function ledger_private.assign(
  book ledger_private.books, connection ledger_private.connections, payment ledger_private.facts,
  payer_id bigint, invoices jsonb
) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.credit_payer(book, connection, payment, payer_id, invoices,
    ledger_private.gateway_draft(connection, payment, 'assignment of',
      ledger_private.gateway_lines(connection, '{unapplied}', array[(ledger_private.standing_of(payment)).held])));
end;
$$;

-- Posts a draft whose other side is a change in where a payment's money stands. Returns the entry's id.
create function ledger_private.move_payment(
  book ledger_private.books, connection ledger_private.connections, payment ledger_private.facts,
  earlier ledger_private.standing, kind text, draft ledger_private.draft
) returns bigint
language plpgsql set search_path = '' as $$
declare
  standing ledger_private.standing := ledger_private.standing_of(payment);
  taken numeric := earlier.held - standing.held;
  credit ledger_private.credits;
  step ledger_private.step;
begin
  draft.lines := draft.lines || ledger_private.gateway_lines(connection, '{surcharges,gateway_fees,unapplied}', array[
    earlier.surcharge - standing.surcharge, standing.lost - earlier.lost,
    case when payment.credit_id is null then taken else 0 end]);
  if payment.credit_id is null or taken = 0 then
    return ledger_private.write_unless_empty(draft);
  end if;

  credit := ledger_private.find_credit(book, payment.credit_id::text, 'payment');
  step := ledger_private.new_step(book, credit.payer_id);
  draft.date := greatest(draft.date, credit.date);
  perform ledger_private.take_back(step, credit, kind, taken, draft.date, draft.memo);
  return ledger_private.finish_step(step, draft, -taken);
end;
$$;

-- supabase/schemas/08_gateways/05_post_facts.sql

-- A fact's own lines: clearing, and the other side where that is not a payer's money.
create function ledger_private.fact_lines(connection ledger_private.connections, fact ledger_private.facts)
returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  sign integer := ledger_private.clearing_sign(fact.kind);
  to_clearing numeric := fact.amount * sign;
begin
  return case
    -- It has been through clearing already, before its payment was known.
    when fact.state = 'opening' then jsonb_build_array(ledger_private.line('opening_equity', to_clearing))
    when fact.kind like 'gateway_fee%' then ledger_private.gateway_lines(connection, '{gateway_fees,tax,clearing}',
      array[-sign * (fact.amount - fact.tax), -sign * fact.tax, to_clearing])
    when fact.kind like 'settlement%' then
      ledger_private.gateway_lines(connection, '{bank,clearing}', array[-to_clearing, to_clearing])
    else ledger_private.gateway_lines(connection, '{clearing}', array[to_clearing])
  end;
end;
$$;

-- Money going back in the currency that a foreign payment was charged in is worth its share of what that settled for.
create function ledger_private.in_book_currency(
  book ledger_private.books, fact ledger_private.facts, payment ledger_private.facts
) returns ledger_private.facts
language plpgsql stable set search_path = '' as $$
begin
  if fact.currency = book.currency then
    return fact;
  elsif fact.currency = payment.charged_currency and fact.kind ~ '^(refund|dispute)' then
    fact.charged_amount := fact.amount;
    fact.charged_currency := fact.currency;
    fact.amount := ledger_private.divide_half_even(fact.amount::numeric * payment.amount, payment.charged_amount);
    fact.currency := book.currency;
  else
    perform ledger_private.fail('wrong_currency', 'currency',
      format('The %s %s is in %s, but the book is in %s.', fact.kind, fact.reference, fact.currency, book.currency));
  end if;
  return fact;
end;
$$;

-- Posts, as one entry, facts about one thing that were learnt together: a payment and its gateway fee, say.
-- `payment` is the one that they belong to, if any, and its lock is held.
create function ledger_private.post_facts(
  book ledger_private.books, connection ledger_private.connections, payment ledger_private.facts,
  together ledger_private.facts[]
) returns void
language plpgsql set search_path = '' as $$
declare
  lead_fact ledger_private.facts := together[1];
  is_held boolean := coalesce(payment.happened_on, lead_fact.happened_on) < connection.starts_on;
  earlier ledger_private.standing;
  ours ledger_private.orders;
  fact ledger_private.facts;
  lines jsonb := '[]'::jsonb;
  draft ledger_private.draft;
  posted_as bigint;
begin
  if payment.id <> lead_fact.id then
    earlier := ledger_private.standing_of(payment);
  end if;
  foreach fact in array together loop
    fact := ledger_private.in_book_currency(book, fact, payment);
    lines := lines || ledger_private.fact_lines(connection, fact);
    update ledger_private.facts f
    set state = case when is_held then 'held' else 'posted' end, payment_id = nullif(payment.id, f.id),
      amount = fact.amount, currency = fact.currency,
      charged_amount = fact.charged_amount, charged_currency = fact.charged_currency
    where f.book_id = book.id and f.id = fact.id;
  end loop;
  if is_held then
    return;
  end if;

  -- A payment's debit stays gross. Anything else is netted, so that a refund heard of as failed posts nothing.
  draft := ledger_private.gateway_draft(connection, lead_fact, lead_fact.kind, case lead_fact.kind when 'payment'
    then lines else ledger_private.net_lines(array(select jsonb_array_elements(lines))) end);
  if payment.id is null then
    posted_as := ledger_private.write_unless_empty(draft);
  elsif lead_fact.kind <> 'payment' then
    posted_as := ledger_private.move_payment(book, connection, payment, earlier,
      case when lead_fact.kind like 'dispute%' then 'chargeback' else 'refund' end, draft);
  else
    ours := ledger_private.order_of(payment);
    if ours.payer_id is not null and payment.amount > 0 then
      posted_as := ledger_private.credit_payer(book, connection, payment, ours.payer_id, ours.invoices, draft);
    else
      draft.lines := draft.lines || ledger_private.gateway_lines(connection, '{unapplied}', array[-payment.amount]);
      posted_as := ledger_private.write_unless_empty(draft);
    end if;
  end if;
  foreach fact in array together loop
    update ledger_private.facts f set entry_id = posted_as where f.book_id = book.id and f.id = fact.id;
  end loop;
end;
$$;

-- Posts a payment if it is new, and then whatever has waited for it.
create function ledger_private.post_waiting(
  book ledger_private.books, connection ledger_private.connections, payment_id bigint
) returns void
language plpgsql set search_path = '' as $$
declare
  payment ledger_private.facts;
  together ledger_private.facts[];
begin
  loop
    -- Locked as well: a payment has two ids, and a fact takes the advisory lock of only the one that it names.
    select * into payment from ledger_private.facts f where f.book_id = book.id and f.id = post_waiting.payment_id
    for no key update;
    select array_agg(f order by f.kind <> 'payment', f.kind like 'gateway_fee%', f.id) into together
    from ledger_private.facts f
    where f.book_id = book.id and f.connection_id = connection.id and f.state in ('waiting', 'opening')
      and f.payment in (payment.reference, payment.alias)
      and (f.state = 'waiting' or payment.happened_on >= connection.starts_on)
    group by f.reference, f.happened_on order by bool_or(f.kind = 'payment') desc, f.happened_on, min(f.id) limit 1;
    exit when not found;
    perform ledger_private.post_facts(book, connection, payment, together);
  end loop;
end;
$$;

-- supabase/schemas/08_gateways/06_learn_facts.sql

create function ledger_private.fact_shape() returns jsonb
language sql immutable set search_path = ''
return jsonb_build_object('kind', 'payment|gateway_fee|gateway_fee_reversal|refund|refund_failure|dispute'
  '|dispute_reversal|settlement|settlement_failure') || '{
  "reference": "key", "amount": "amount_or_zero", "currency?": "code", "at": "unix_time", "tax?": "amount_or_zero",
  "payment?": "key", "alias?": "key", "order?": "key", "charged?": {"amount": "amount", "currency": "code"}}';

create function ledger_private.find_payment(connection ledger_private.connections, name text)
returns ledger_private.facts
language plpgsql stable set search_path = '' as $$
begin
  return coalesce(
    (select f from ledger_private.facts f
     where f.book_id = connection.book_id and f.connection_id = connection.id and f.reference = name
       and f.kind = 'payment'),
    (select f from ledger_private.facts f
     where f.book_id = connection.book_id and f.connection_id = connection.id and f.alias = name limit 1));
end;
$$;

create function ledger_private.to_fact(book ledger_private.books, connection ledger_private.connections, given jsonb)
returns ledger_private.facts
language plpgsql set search_path = '' as $$
declare
  fact ledger_private.facts := jsonb_populate_record(null::ledger_private.facts,
    jsonb_build_object('state', 'waiting', 'tax', 0, 'surcharge', 0, 'currency', book.currency) || given);
begin
  fact.book_id := book.id;
  fact.id := nextval('ledger_private.ids');
  fact.connection_id := connection.id;
  fact.happened_on := (to_timestamp((given ->> 'at')::bigint) at time zone book.time_zone)::date;
  fact.order_reference := given ->> 'order';
  fact.charged_currency := nullif(given #>> '{charged,currency}', fact.currency);
  fact.charged_amount := case when fact.charged_currency is not null then (given #>> '{charged,amount}')::bigint end;
  if fact.kind = 'payment' then
    fact.payment := fact.reference;
  elsif fact.payment is null and fact.kind ~ '^(refund|dispute)' then
    perform ledger_private.fail('missing', 'payment', format('The %s %s names no payment.', fact.kind, fact.reference));
  end if;
  if fact.tax > fact.amount then
    perform ledger_private.refuse_value(given -> 'tax', 'tax', 'no more than the amount, which includes it');
  end if;
  return fact;
end;
$$;

-- A fact heard again. Its content is amount and currency alone: sources differ in the rest, and may add to it.
create function ledger_private.hear_again(
  book ledger_private.books, connection ledger_private.connections, heard ledger_private.facts
) returns void
language plpgsql set search_path = '' as $$
declare
  known ledger_private.facts;
  ours ledger_private.orders;
begin
  select * into known from ledger_private.facts f
  where f.book_id = book.id and f.connection_id = connection.id and f.reference = heard.reference
    and f.kind = heard.kind
  for no key update;

  if (heard.amount, heard.currency) <> (known.amount, known.currency)
    and (heard.amount, heard.currency) is distinct from (known.charged_amount, known.charged_currency)
    and (heard.charged_amount, heard.charged_currency) is distinct from (known.amount, known.currency) then
    perform ledger_private.open_discrepancy(connection,
      case when heard.kind like 'gateway_fee%' then 'different_fee'
        when heard.kind = 'settlement' then 'settlement_not_sum' else 'different_amount' end,
      heard.kind, heard.reference, heard.amount, known.amount,
      format('The gateway now says %s %s; the ledger has %s %s.',
        heard.amount, heard.currency, known.amount, known.currency));
  end if;

  -- A report may bring a refund or a dispute without naming its payment.
  update ledger_private.facts f set payment = heard.payment
  where known.state = 'opening' and known.payment = known.reference and heard.payment <> known.payment
    and f.book_id = book.id and f.id = known.id;

  if known.kind = 'payment' and (num_nulls(known.alias, known.order_reference)
    > num_nulls(coalesce(known.alias, heard.alias), coalesce(known.order_reference, heard.order_reference))) then
    update ledger_private.facts f
    set alias = coalesce(f.alias, heard.alias), order_reference = coalesce(f.order_reference, heard.order_reference)
    where f.book_id = book.id and f.id = known.id returning * into heard;

    ours := ledger_private.order_of(heard);
    perform ledger_private.assign(book, connection, heard, ours.payer_id, ours.invoices)
    where ours.payer_id is not null and known.order_reference is null and known.credit_id is null
      and known.state = 'posted' and known.amount > 0;
  end if;
end;
$$;

-- Records parsed facts and posts all that can be. Returns the ids of those that were new.
create function ledger_private.learn_facts(
  book ledger_private.books, connection ledger_private.connections, given jsonb
) returns bigint[]
language plpgsql set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  heard ledger_private.facts[] := array(
    select ledger_private.to_fact(book, connection, f) from jsonb_array_elements(given) f);
  fact ledger_private.facts;
  fresh bigint[] := array[]::bigint[];
begin
  -- On the gateway's ids, since there may be no row yet: else a refund could miss a payment that has missed it.
  perform pg_advisory_xact_lock(l.key) from (
    select distinct hashtextextended(connection.id || name, 0) as key
    from unnest(heard) h, unnest(array[coalesce(h.payment, h.reference), h.alias]) name
    where name is not null order by 1) l;

  foreach fact in array heard loop
    insert into ledger_private.facts values (fact.*) on conflict on constraint facts_once do nothing;
    if found then
      fresh := fresh || fact.id;
    else
      perform ledger_private.hear_again(book, connection, fact);
    end if;
  end loop;

  -- Every payer before any receipt's number, which matters when a report brings many payments at once.
  perform ledger_private.lock_payers(book, variadic array(
    select (ledger_private.order_of(h)).payer_id from unnest(heard) h where h.kind = 'payment' and h.id = any (fresh)))
  where cardinality(fresh) > 2;

  perform ledger_private.post_waiting(book, connection, p.id)
  from (
    select distinct (ledger_private.find_payment(connection, h.payment)).id
    from unnest(heard) h where h.payment is not null order by 1) p
  where p.id is not null;

  perform ledger_private.post_facts(book, connection, null, array_agg(h order by h.id))
  from unnest(heard) h where h.payment is null and h.id = any (fresh) group by h.reference, h.happened_on;
  return fresh;
end;
$$;

-- supabase/schemas/08_gateways/07_events.sql

-- While the worker is on it, an event's trouble is its task's.
create function ledger_private.event_json(event ledger_private.gateway_events) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  cause text := event.error;
begin
  if event.state = 'waiting' then
    select t.error into cause from ledger_private.tasks t
    where t.book_id = event.book_id and t.kind = 'gateway_event' and t.key = event.id::text;
  end if;
  return ledger_private.row_json(event) - '{digest,body}'::text[]
    || jsonb_build_object('error', cause, 'state', case when cause is null then event.state else 'failed' end);
end;
$$;

create function ledger_private.add_event_task(event ledger_private.gateway_events, question jsonb) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.add_task(event.book_id, 'gateway_event', event.id::text, event.connection_id::text,
    jsonb_build_object('connection_id', event.connection_id, 'event_id', event.id::text, 'question', question),
    wait => case when question is null then interval '1 minute' else interval '0' end);
end;
$$;

create function ledger_private.apply_event(
  book ledger_private.books, connection ledger_private.connections, event ledger_private.gateway_events
) returns ledger_private.gateway_events
language plpgsql set search_path = '' as $$
begin
  begin
    perform ledger_private.learn_facts(book, connection,
      ledger_private.parse(event.facts, jsonb_build_array(ledger_private.fact_shape(), 0, 100), 'facts'));
    event.state := case event.facts when '[]' then 'ignored' else 'applied' end;
    event.error := null;
  exception when others then
    -- Only a refusal is the event's own. Any other error fails the call, so that the gateway sends it again.
    if sqlstate not like 'PT%' then
      raise;
    end if;
    event.state := 'failed';
    event.error := sqlerrm;
    perform ledger_private.add_event_task(event, null);
  end;
  update ledger_private.gateway_events e set state = event.state, error = event.error, facts = event.facts
  where e.book_id = book.id and e.id = event.id;
  return event;
end;
$$;

create function ledger_private.receive_gateway_event(connection_id text, event jsonb) returns jsonb
language plpgsql security definer set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  connection ledger_private.connections := ledger_private.operator_connection(connection_id);
  book ledger_private.books := ledger_private.lock_book(connection.book_id::text, 'operate');
  given jsonb := ledger_private.parse(event, '{"type": "name", "body": "body", "facts": ["metadata", 0, 100],
    "question?": "metadata", "mode?": "live|test", "error?": "reason"}');
  bytes bytea := decode(given ->> 'body', 'base64');
  stored ledger_private.gateway_events;
  replayed boolean;
begin
  if given ->> 'mode' <> connection.mode then
    given := given || jsonb_build_object('facts', '[]'::jsonb,
      'error', format('This is a %s event, and the connection is %s.', given ->> 'mode', connection.mode));
  end if;
  insert into ledger_private.gateway_events (book_id, connection_id, digest, type, body, facts, state, error)
  values (book.id, connection.id, sha256(bytes), given ->> 'type', bytes, given -> 'facts',
    case when given ? 'error' then 'failed' when given ? 'question' then 'waiting' else 'ignored' end,
    given ->> 'error')
  on conflict do nothing returning * into stored;
  replayed := not found;
  if replayed then
    select * into stored from ledger_private.gateway_events e
    where e.book_id = book.id and e.connection_id = connection.id and e.digest = sha256(bytes) for no key update;
  end if;

  if stored.state = 'waiting' then
    perform ledger_private.add_event_task(stored, given -> 'question');
  elsif stored.state <> 'applied' and stored.facts <> '[]' then
    stored := ledger_private.apply_event(book, connection, stored);
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'),
    'event', ledger_private.event_json(stored));
end;
$$;
call ledger_private.publish('receive_gateway_event', 'Stores a verified webhook and posts its facts. Operator only.');

create function ledger_private.lock_event(book ledger_private.books, event_id text)
returns ledger_private.gateway_events
language plpgsql set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(event_id);
  event ledger_private.gateway_events;
begin
  select * into event from ledger_private.gateway_events e where e.book_id = book.id and e.id = wanted
  for no key update;
  if not found then
    perform ledger_private.refuse_unknown('event_id', event_id, 'event');
  end if;
  return event;
end;
$$;

create function ledger_private.answer_gateway_event(connection_id text, event_id text, facts jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  connection ledger_private.connections := ledger_private.operator_connection(connection_id);
  book ledger_private.books := ledger_private.lock_book(connection.book_id::text, 'operate');
  event ledger_private.gateway_events := ledger_private.lock_event(book, event_id);
begin
  event.facts := event.facts || to_jsonb(array(
    select f from jsonb_array_elements(ledger_private.parse(facts, '["metadata", 0, 100]', 'facts')) f
    where not event.facts @> jsonb_build_array(f)));
  return jsonb_build_object('status', 'updated',
    'event', (select ledger_private.event_json(e) from ledger_private.apply_event(book, connection, event) e));
end;
$$;
call ledger_private.publish('answer_gateway_event', 'Adds what the gateway answered, and tries again. Operator only.');

create function ledger_private.retry_gateway_event(book_id text, event_id text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  event ledger_private.gateway_events := ledger_private.lock_event(book, event_id);
  replayed boolean := event.state in ('applied', 'ignored') or (event.state = 'failed' and event.facts = '[]');
begin
  if event.state = 'failed' and not replayed then
    event := ledger_private.apply_event(book, ledger_private.find_connection(book, event.connection_id::text), event);
  elsif event.state = 'waiting' then
    perform ledger_private.restate_task(t, 'pending'), ledger_private.wake_worker() from ledger_private.tasks t
    where t.book_id = book.id and t.kind = 'gateway_event' and t.key = event.id::text
      and t.state not in ('running', 'done') for no key update;
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'updated'),
    'event', ledger_private.event_json(event));
end;
$$;
call ledger_private.publish('retry_gateway_event', 'Tries now to post an event that could not.');

create function ledger_private.list_gateway_events(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter, '{"state?": "applied|ignored|waiting|failed"}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.event_json(e) from ledger_private.gateway_events e
    where e.book_id = book.id and e.id < ledger_private.id_cursor(given) and (not given ? 'state'
      or given ->> 'state' = case e.state when 'waiting' then ledger_private.event_json(e) ->> 'state' else e.state end)
    order by e.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_gateway_events', 'Lists the webhooks received, newest first, with any failure.');

-- Raw bodies hold payers' contact details, and are kept only long enough to look into a problem.
create function ledger_private.expire_bodies() returns boolean
language plpgsql set search_path = '' as $$
begin
  update ledger_private.gateway_events e set body = null
  where (e.book_id, e.id) in (
    select o.book_id, o.id from ledger_private.gateway_events o
    where o.body is not null and o.received_at < ledger_private.now() - interval '90 days'
    order by o.received_at limit 1000 for no key update skip locked);
  return found;
end;
$$;

-- supabase/schemas/08_gateways/08_unapplied.sql

create function ledger_private.fact_json(fact ledger_private.facts) returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = auto as $$
begin
  return ledger_private.row_json(fact, 'id', 'amount', 'tax', 'surcharge', 'charged_amount', 'entry_id', 'credit_id')
    - 'payment_id' || jsonb_build_object('unapplied', (case
      when fact.kind = 'payment' and fact.state = 'posted' and fact.credit_id is null
      then (ledger_private.standing_of(fact)).held else 0 end)::text);
end;
$$;

create function ledger_private.list_gateway_facts(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse_filter(filter,
    '{"state?": "waiting|held|opening|posted", "kind?": "code", "reference?": "key", "unapplied?": "boolean"}', 'id');
begin
  return ledger_private.page(array(
    select ledger_private.fact_json(f) from ledger_private.facts f
    where f.book_id = book.id and f.id < ledger_private.id_cursor(given)
      and (not given ? 'state' or f.state = given ->> 'state') and (not given ? 'kind' or f.kind = given ->> 'kind')
      and (not given ? 'reference' or given ->> 'reference' in (f.reference, f.alias))
      and (not given @> '{"unapplied": true}' or (f.kind = 'payment' and f.state = 'posted' and f.credit_id is null
        and (ledger_private.standing_of(f)).held > 0))
    order by f.id desc limit ledger_private.fetch_size(given)), given, 'id');
end;
$$;
call ledger_private.publish('list_gateway_facts', 'Lists what gateways have reported, or only the unapplied payments.');

create function ledger_private.lock_payment(book ledger_private.books, fact_id text) returns ledger_private.facts
language plpgsql set search_path = '' as $$
declare
  wanted bigint := ledger_private.as_id(fact_id);
  payment ledger_private.facts;
begin
  select * into payment from ledger_private.facts f
  where f.book_id = book.id and f.id = wanted and f.kind = 'payment' and f.state = 'posted' for no key update;
  if not found then
    perform ledger_private.refuse_unknown('fact_id', fact_id, 'posted gateway payment');
  end if;
  return payment;
end;
$$;

create function ledger_private.assign_payment(book_id text, assignment jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := ledger_private.parse(assignment,
    '{"fact_id": "name", "payer": "code", "invoices?": ["name", 0, 100]}');
  payment ledger_private.facts := ledger_private.lock_payment(book, given ->> 'fact_id');
  payer ledger_private.payers := ledger_private.find_payer(book, given ->> 'payer');
  holder bigint := (
    select c.payer_id from ledger_private.credits c where c.book_id = book.id and c.id = payment.credit_id);
begin
  if holder <> payer.id then
    perform ledger_private.fail('already_assigned', 'payer', format('This payment belongs to %s. Unassign it first.',
      to_jsonb(ledger_private.payer_code(book.id, holder))));
  elsif holder is null then
    if (select (ledger_private.standing_of(payment)).held) = 0 then
      perform ledger_private.fail('amount_too_large', 'fact_id', 'Nothing remains of this payment to assign.');
    end if;
    perform ledger_private.assign(book, ledger_private.find_connection(book, payment.connection_id::text), payment,
      payer.id, coalesce(given -> 'invoices', '[]'));
    payment := ledger_private.lock_payment(book, given ->> 'fact_id');
  end if;
  return ledger_private.credit_result(book, 'payment', payment.credit_id, replayed => holder is not null);
end;
$$;
call ledger_private.publish('assign_payment', 'Gives unapplied money to a payer, as of the day that it was paid.');

create function ledger_private.unassign_payment(book_id text, payment_id text, reason text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  credit ledger_private.credits := ledger_private.find_credit(book, payment_id, 'payment_id');
  payment ledger_private.facts;
  connection ledger_private.connections;
  step ledger_private.step;
  held numeric;
begin
  perform ledger_private.parse_argument('reason', reason, 'reason');
  if credit.method is distinct from 'gateway' then
    perform ledger_private.fail('not_voidable', 'payment_id', 'This did not come through a gateway. Void it instead.');
  end if;
  select * into payment from ledger_private.facts f
  where f.book_id = book.id and f.reference = credit.reference and f.credit_id = credit.id
    and f.connection_id in (select c.id from ledger_private.connections c where c.book_id = book.id)
  for no key update;
  if not found then
    return ledger_private.credit_result(book, 'payment', credit.id, replayed => true);
  end if;

  step := ledger_private.new_step(book, credit.payer_id);
  connection := ledger_private.find_connection(book, payment.connection_id::text);
  held := (select (ledger_private.standing_of(payment)).held);
  update ledger_private.facts f set credit_id = null where f.book_id = book.id and f.id = payment.id;
  perform ledger_private.take_back(step, credit, 'void', held, credit.date, reason) where held > 0;
  perform ledger_private.finish_step(step, ledger_private.gateway_draft(connection, payment, 'assignment undone,',
    ledger_private.gateway_lines(connection, '{unapplied}', array[-held])), -held);
  return ledger_private.credit_result(book, 'payment', credit.id, replayed => false);
end;
$$;
call ledger_private.publish('unassign_payment',
  'Takes a gateway payment from the wrong payer, back to unapplied money.');

-- supabase/schemas/08_gateways/09_checkout.sql

create function ledger_private.payer_link(book_id text, payer text, days integer default 30) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'post');
  token text;
begin
  perform ledger_private.parse(jsonb_build_object('days', days), '{"days": "1..400"}');
  token := ledger_private.sign_link(book.id, 'payer', (ledger_private.find_payer(book, payer)).id::text, days);
  return jsonb_build_object('token', token, 'path', ledger_private.function_path('checkout/') || token,
    'page_url', ledger_private.payer_page_url(token));
end;
$$;
call ledger_private.publish('payer_link', 'Signs a link with which a payer sees their dues and pays, without a login.');

create function ledger_private.linked_payer(token text) returns ledger_private.payers
language plpgsql stable set search_path = '' as $$
declare
  link record := ledger_private.open_link(token, 'payer');
  payer ledger_private.payers;
begin
  select * into payer from ledger_private.payers p where p.book_id = link.book_id and p.id = link.subject::bigint;
  if not found then
    perform ledger_private.fail('bad_token', 'token', 'This link is no longer valid.');
  end if;
  return payer;
end;
$$;

create function ledger_private.payable_invoices(book ledger_private.books, payer bigint)
returns setof ledger_private.invoices
language plpgsql stable set search_path = '' as $$
begin
  return query select * from ledger_private.invoices i
  where i.book_id = book.id and i.payer_id = payer and i.date <= ledger_private.today(book)
    and ledger_private.owed_on(i) > 0
  order by i.due_on, i.id;
end;
$$;

create function ledger_private.payer_page(token text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  payer ledger_private.payers := ledger_private.linked_payer(token);
  book ledger_private.books := ledger_private.authorize(payer.book_id::text, 'operate');
begin
  return ledger_private.payer_balance_json(book, payer.id, ledger_private.today(book)) || jsonb_build_object(
    'book', ledger_private.denomination(book)
      || jsonb_build_object('name', book.name, 'today', ledger_private.today(book)),
    'payer', jsonb_build_object('name', payer.name),
    'gateways', array(select distinct c.gateway from ledger_private.connections c where c.book_id = book.id order by 1),
    'invoices', array(
      select ledger_private.invoice_json(i) - '{key,payer,segment,memo,late_fee,void_reason}'::text[]
      from ledger_private.payable_invoices(book, payer.id) i),
    'receipts', array(
      select ledger_private.receipt_json(c) - 'payer' from ledger_private.credits c
      where c.book_id = book.id and c.payer_id = payer.id and c.kind = 'payment'
        and ledger_private.credit_state(c) <> 'void'
      order by c.id desc limit 100));
end;
$$;
call ledger_private.publish('payer_page', 'What the holder of a payer''s link may see. Operator only.');

-- The server sets the amount: the browser may only choose among the payer's invoices.
create function ledger_private.quote_checkout(token text, request jsonb) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  payer ledger_private.payers := ledger_private.linked_payer(token);
  book ledger_private.books := ledger_private.authorize(payer.book_id::text, 'operate');
  given jsonb := ledger_private.parse(request, '{"gateway?": "razorpay|payu|stripe", "invoices?": ["name", 1, 100]}');
  named bigint[] := ledger_private.named_invoices(book, payer.id, given -> 'invoices');
  through uuid := (
    select c.id from ledger_private.connections c
    where c.book_id = book.id and c.gateway = coalesce(given ->> 'gateway', c.gateway)
    order by c.starts_on desc, c.gateway, c.id limit 1);
  quote jsonb := (
    select jsonb_build_object('amount', sum(ledger_private.owed_on(i))::text, 'invoices', (array_agg(i.id::text))[:100])
    from ledger_private.payable_invoices(book, payer.id) i where named = '{}' or i.id = any (named));
begin
  if through is null then
    perform ledger_private.refuse_unknown('gateway', given ->> 'gateway', 'connection');
  elsif quote ->> 'amount' is null then
    perform ledger_private.fail('nothing_due', null, 'There is nothing to pay.');
  end if;
  return quote || jsonb_build_object('book_id', book.id::text, 'book_name', book.name, 'currency', book.currency,
    'connection_id', through, 'payer', to_jsonb(payer) - '{book_id,id}'::text[],
    'return_url', ledger_private.payer_page_url(token));
end;
$$;
call ledger_private.publish('quote_checkout', 'What to charge the holder of a payer''s link. Operator only.');

create function ledger_private.register_order(book_id text, details jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  given jsonb := '{"invoices": []}' || ledger_private.parse(details, '{"connection_id": "name", "reference": "key",
    "remote_id?": "key", "payer": "code", "amount": "amount", "invoices?": ["name", 0, 100]}');
  connection ledger_private.connections := ledger_private.find_connection(book, given ->> 'connection_id');
  payer ledger_private.payers := ledger_private.find_payer(book, given ->> 'payer');
  replayed boolean :=
    (ledger_private.claim_key(book, 'order:' || connection.id, given ->> 'reference', given)).replayed;
begin
  if not replayed then
    perform ledger_private.named_invoices(book, payer.id, given -> 'invoices');
    insert into ledger_private.orders (book_id, connection_id, reference, remote_id, payer_id, amount, invoices)
    values (book.id, connection.id, given ->> 'reference', given ->> 'remote_id', payer.id,
      (given ->> 'amount')::bigint, given -> 'invoices');
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'created'));
end;
$$;
call ledger_private.publish('register_order', 'Says whose a gateway order is, before the payer is shown it.');

create function ledger_private.checkout_order(token text, reference text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  payer ledger_private.payers := ledger_private.linked_payer(token);
  ours ledger_private.orders;
begin
  select * into ours from ledger_private.orders o
  where o.book_id = payer.book_id and o.payer_id = payer.id and o.reference = checkout_order.reference;
  if not found then
    perform ledger_private.refuse_unknown('order', reference, 'order');
  end if;
  return jsonb_build_object('connection_id', ours.connection_id, 'reference', ours.reference,
    'remote_id', ours.remote_id, 'return_url', ledger_private.payer_page_url(token), 'paid', exists (
      select from ledger_private.facts f
      where f.book_id = ours.book_id and f.connection_id = ours.connection_id and f.order_reference = ours.reference
        and f.kind = 'payment'));
end;
$$;
call ledger_private.publish('checkout_order', 'One of a link''s orders, and whether it is paid. Operator only.');

-- supabase/schemas/09_reconciliation/01_tables.sql

-- The watermark: the last day whose report has been fetched whole, and when to look at the next.
alter table ledger_private.connections
  add reconciled_through date,
  add next_night_at timestamptz not null default '-infinity';
create index on ledger_private.connections (next_night_at);

create index on ledger_private.facts (book_id, connection_id, happened_on)
where settlement is null and state in ('posted', 'opening') and amount > 0 and kind not like 'settlement%';

-- Each line of a settlement report, once, whether it came by API or in a file.
create table ledger_private.report_lines (
  book_id bigint not null,
  connection_id uuid not null,
  settlement text collate "C" not null,
  key text collate "C" not null,
  reference text collate "C" not null,
  -- What the line adds to the settlement: as the gateway says, and as the facts that it matched do.
  net bigint not null,
  ledger_net numeric not null,
  primary key (book_id, connection_id, settlement, key),
  foreign key (book_id, connection_id) references ledger_private.connections
);
create index on ledger_private.report_lines (book_id, connection_id) where net <> ledger_net;

-- The running totals of each settlement's lines.
create table ledger_private.settlements (
  book_id bigint not null,
  connection_id uuid not null,
  reference text collate "C" not null,
  settled_on date not null,
  line_count integer not null,
  lines_net numeric not null,
  ledger_net numeric not null,
  primary key (book_id, connection_id, reference),
  foreign key (book_id, connection_id) references ledger_private.connections
);
create index on ledger_private.settlements (book_id, connection_id, settled_on);

create table ledger_private.nights (
  book_id bigint not null,
  connection_id uuid not null,
  day date not null,
  -- How far the worker has got with the report, so that another can go on if it dies.
  pages integer not null default 0,
  cursor jsonb,
  -- Null until a whole report has been matched.
  line_count integer,
  gateway_total numeric,
  ledger_total numeric,
  clearing_balance numeric,
  primary key (book_id, connection_id, day),
  foreign key (book_id, connection_id) references ledger_private.connections
);

call ledger_private.make_append_only('ledger_private.report_lines');
call ledger_private.show_to_members('ledger_private.report_lines');
call ledger_private.show_to_members('ledger_private.settlements');
call ledger_private.show_to_members('ledger_private.nights');

-- One report at a time for a connection, so that a file and the worker cannot both count a line.
create function ledger_private.lock_reports(connection ledger_private.connections) returns void
language plpgsql set search_path = '' as $$
begin
  perform pg_advisory_xact_lock(uuid_hash_extended(connection.id, 2));
end;
$$;

-- supabase/schemas/09_reconciliation/02_match.sql

-- `amount` is unsigned and `net` signed. `fee` includes `tax`, and is negative if given back.
-- `label` is the gateway's own word.
create type ledger_private.report_line as (
  type text, label text, key text, reference text, alias text, payment text, "order" text, currency text,
  amount bigint, fee bigint, tax bigint, net bigint, at bigint, settlement text, settled_on date
);

create function ledger_private.report_line_shape() returns jsonb
language sql immutable set search_path = ''
return '{"type": "payment|refund|refund_failure|dispute|dispute_reversal|gateway_fee|gateway_fee_reversal|unknown",
  "label?": "name", "key?": "key",
  "reference": "key", "alias?": "key", "payment?": "key", "order?": "key", "currency?": "code",
  "amount": "amount_or_zero", "fee?": "signed_amount", "tax?": "amount_or_zero", "net": "signed_amount",
  "at?": "unix_time", "settlement": "key", "settled_on": "date"}'::jsonb;

create function ledger_private.find_fact(connection ledger_private.connections, kind text, reference text)
returns ledger_private.facts
language plpgsql stable set search_path = '' as $$
begin
  return (
    select f from ledger_private.facts f
    where f.book_id = connection.book_id and f.connection_id = connection.id
      and f.reference = find_fact.reference and f.kind = find_fact.kind);
end;
$$;

-- Fills a line's defaults, and names a payment as the ledger does: a report may know it only by its second id.
create function ledger_private.to_report_line(
  book ledger_private.books, connection ledger_private.connections, given jsonb
) returns ledger_private.report_line
language plpgsql stable set search_path = '' as $$
declare
  line ledger_private.report_line := jsonb_populate_record(null::ledger_private.report_line, given);
begin
  if line.currency <> book.currency then
    perform ledger_private.fail('wrong_currency', 'currency',
      format('The line for %s is in %s, but the book is in %s.', line.reference, line.currency, book.currency));
  elsif line.type = 'payment' then
    line.reference := coalesce((ledger_private.find_payment(connection, line.reference)).reference, line.reference);
    line.payment := line.reference;
  elsif line.type not like 'gateway_fee%' and line.payment is null then
    line.payment := coalesce((ledger_private.find_fact(connection, line.type, line.reference)).payment, line.reference);
  end if;
  line.key := concat_ws(':', line.type, line.reference, line.key);
  line.at := coalesce(line.at, extract(epoch from ledger_private.midnight(book, line.settled_on)));
  return line;
end;
$$;

-- A dispute and its reversal share a reference, as do a refund and its failure. Each line has only its own fee.
create function ledger_private.fee_kind_of(line ledger_private.report_line) returns text
language plpgsql immutable set search_path = '' as $$
begin
  return case
    when line.type like 'gateway_fee%' then line.type
    when line.fee > 0 then 'gateway_fee'
    when line.fee < 0 or line.type in ('refund_failure', 'dispute_reversal') then 'gateway_fee_reversal'
    else 'gateway_fee'
  end;
end;
$$;

-- The facts in a line that the ledger lacks or has otherwise. A gateway fee first heard of here is dated here.
create function ledger_private.news_in(
  book ledger_private.books, connection ledger_private.connections, line ledger_private.report_line
) returns setof jsonb
language plpgsql stable set search_path = '' as $$
declare
  known ledger_private.facts := ledger_private.find_fact(connection, line.type, line.reference);
  about jsonb := jsonb_build_object('reference', line.reference, 'at', line.at, 'payment', line.payment);
  fee_kind text := ledger_private.fee_kind_of(line);
begin
  -- Settled twice, which is the one thing to say about it.
  if known.settlement is not null then
    return;
  end if;
  if known.id is null or (known.currency = book.currency and known.amount <> line.amount)
    or (known.kind = 'payment' and (known.alias is null and line.alias is not null
      or known.order_reference is null and line."order" is not null)) then
    return next about || jsonb_build_object('kind', line.type, 'amount', line.amount, 'alias', line.alias,
      'order', line."order", 'tax', case when line.type like 'gateway_fee%' then coalesce(line.tax, 0) else 0 end);
  end if;
  if line.type not like 'gateway_fee%'
    and coalesce((ledger_private.find_fact(connection, fee_kind, line.reference)).amount, 0) <> abs(line.fee) then
    return next about || jsonb_build_object('kind', fee_kind, 'amount', abs(line.fee), 'tax', coalesce(line.tax, 0),
      'at', case when known.id is null then line.at
        else greatest(line.at, extract(epoch from ledger_private.midnight(book, line.settled_on))::bigint) end);
  end if;
end;
$$;

-- Money that has settled must pass through clearing. If its payment is from before the connection, or is not known at
-- all, the other side is the opening balances.
create function ledger_private.post_to_opening(
  book ledger_private.books, connection ledger_private.connections, fact ledger_private.facts, day date
) returns void
language plpgsql set search_path = '' as $$
declare
  lines jsonb := ledger_private.fact_lines(connection, fact);
  posted_as bigint;
begin
  if fact.kind not like 'gateway_fee%' and fact.amount > 0 then
    lines := lines || ledger_private.line(ledger_private.opening_account(book),
      -fact.amount * ledger_private.clearing_sign(fact.kind));
  end if;
  fact.happened_on := day;
  posted_as := ledger_private.write_unless_empty(ledger_private.gateway_draft(connection, fact, fact.kind, lines));
  update ledger_private.facts f
  set state = case when f.kind like 'gateway_fee%' then 'posted' else 'opening' end, entry_id = posted_as
  where f.book_id = book.id and f.id = fact.id;
end;
$$;

-- Marks a line's facts as settled, says what is wrong with it if anything is, and returns their net.
create function ledger_private.settle_line(
  book ledger_private.books, connection ledger_private.connections, line ledger_private.report_line, fresh bigint[]
) returns numeric
language plpgsql set search_path = '' as $$
declare
  fact ledger_private.facts;
  fee_kind text := ledger_private.fee_kind_of(line);
  ledger_net numeric := 0;
begin
  if line.type = 'unknown' then
    perform ledger_private.open_discrepancy(connection, 'unknown_line', coalesce(line.label, 'unknown'), line.reference,
      line.net, 0, format('Settlement %s has a line of a type that the ledger does not post.', line.settlement));
    return 0;
  end if;

  for fact in
    select * from ledger_private.facts f
    where f.book_id = book.id and f.connection_id = connection.id and f.reference = line.reference
      and f.kind in (line.type, fee_kind)
    order by f.kind <> line.type for no key update
  loop
    if fact.settlement is not null then
      continue when fact.kind <> line.type;
      perform ledger_private.open_discrepancy(connection, 'settled_twice', line.type, line.reference, line.net, 0,
        format('It is in settlement %s, and again in %s.', fact.settlement, line.settlement));
      return 0;
    elsif fact.id = any (fresh) and fact.kind not like 'gateway_fee%' and fact.state <> 'held' then
      perform ledger_private.open_discrepancy(connection, 'missing_in_ledger', fact.kind, fact.reference, fact.amount,
        0, format('No webhook brought it. It was posted from settlement %s.', line.settlement), healed => true);
    end if;
    -- Without its payment, only the report can say what a foreign refund or dispute is worth.
    if fact.currency <> book.currency then
      update ledger_private.facts f
      set charged_amount = f.amount, charged_currency = f.currency, amount = line.amount, currency = book.currency
      where f.book_id = book.id and f.id = fact.id returning * into fact;
    end if;
    perform ledger_private.post_to_opening(book, connection, fact, line.settled_on)
    where fact.state in ('held', 'waiting');
    update ledger_private.facts f set settlement = line.settlement where f.book_id = book.id and f.id = fact.id;
    ledger_net := ledger_net + fact.amount * ledger_private.clearing_sign(fact.kind);
  end loop;

  if ledger_net <> line.net and not exists (
    select from ledger_private.discrepancies d
    where d.book_id = book.id and d.connection_id = connection.id and d.reference = line.reference
      and d.kind in ('different_amount', 'different_fee')
  ) then
    perform ledger_private.open_discrepancy(connection, 'different_amount', line.type, line.reference, line.net,
      ledger_net, 'The line''s net is not its amount less its gateway fee.');
  end if;
  return ledger_net;
end;
$$;

-- Joins a page of lines against the ledger. Lines seen before, or settled before the connection began, change nothing.
create function ledger_private.match_lines(
  book ledger_private.books, connection ledger_private.connections, given jsonb
) returns integer
language plpgsql set search_path = '' set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan
as $$
declare
  lines ledger_private.report_line[];
  fresh bigint[];
begin
  lines := array(
    select distinct on (l.settlement, l.key) l
    from jsonb_array_elements(given) g, ledger_private.to_report_line(book, connection, g) l
    where l.settled_on >= connection.starts_on and (
      select true from ledger_private.report_lines r
      where r.book_id = book.id and r.connection_id = connection.id and r.settlement = l.settlement and r.key = l.key
    ) is null);

  fresh := ledger_private.learn_facts(book, connection, to_jsonb(array(
    select jsonb_strip_nulls(news) from unnest(lines) l, ledger_private.news_in(book, connection, l) news
    where l.type <> 'unknown')));

  with matched as materialized (
    select l.*, ledger_private.settle_line(book, connection, l, fresh) as ledger_net from unnest(lines) l
  ), stored as (
    insert into ledger_private.report_lines (book_id, connection_id, settlement, key, reference, net, ledger_net)
    select book.id, connection.id, m.settlement, m.key, m.reference, m.net, m.ledger_net from matched m
  )
  insert into ledger_private.settlements as s
  select book.id, connection.id, m.settlement, min(m.settled_on), count(*), sum(m.net), sum(m.ledger_net)
  from matched m group by m.settlement
  on conflict on constraint settlements_pkey do update set line_count = s.line_count + excluded.line_count,
    lines_net = s.lines_net + excluded.lines_net, ledger_net = s.ledger_net + excluded.ledger_net;
  return cardinality(lines);
end;
$$;

-- A page of a report: its lines, and the amounts that the gateway states for its settlements.
create function ledger_private.report_page_shape() returns jsonb
language sql immutable set search_path = ''
return jsonb_build_object('lines', jsonb_build_array(ledger_private.report_line_shape(), 0, 500),
  'settlements?', '[{"reference": "key", "amount": "signed_amount", "settled_on": "date"}, 0, 500]'::jsonb);

create function ledger_private.learn_settlement(
  book ledger_private.books, connection ledger_private.connections, reference text, amount numeric, day date
) returns void
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.learn_facts(book, connection, jsonb_build_array(jsonb_build_object(
    'kind', case when amount < 0 then 'settlement_debit' else 'settlement' end, 'reference', reference,
    'amount', abs(amount), 'at', extract(epoch from ledger_private.midnight(book, day))::bigint)));
end;
$$;

create function ledger_private.match_page(book ledger_private.books, connection ledger_private.connections, page jsonb)
returns integer
language plpgsql set search_path = '' as $$
declare
  stated record;
begin
  for stated in
    select * from jsonb_to_recordset(page -> 'settlements') s (reference text, amount numeric, settled_on date)
    where s.settled_on >= connection.starts_on
  loop
    perform ledger_private.learn_settlement(book, connection, stated.reference, stated.amount, stated.settled_on);
    insert into ledger_private.settlements values (book.id, connection.id, stated.reference, stated.settled_on, 0, 0, 0)
    on conflict do nothing;
  end loop;
  return ledger_private.match_lines(book, connection, page -> 'lines');
end;
$$;

-- supabase/schemas/09_reconciliation/03_close_night.sql

-- What the ledger has moved to the bank for a settlement, or null if nothing has said how much.
create function ledger_private.banked(connection ledger_private.connections, reference text) returns numeric
language plpgsql stable set search_path = '' as $$
begin
  return (
    select -sum(f.amount * ledger_private.clearing_sign(f.kind)) from ledger_private.facts f
    where f.book_id = connection.book_id and f.connection_id = connection.id and f.reference = banked.reference
      and f.kind in ('settlement', 'settlement_debit'));
end;
$$;

-- Once a day's report is whole: each settlement reaches the bank, and the night's totals are stored.
create function ledger_private.close_night(book ledger_private.books, connection ledger_private.connections, night date)
returns void
language plpgsql set search_path = '' as $$
declare
  settlement ledger_private.settlements;
  stated numeric;
  totals ledger_private.nights := row(book.id, connection.id, night, 0, null, 0, 0, 0, null);
begin
  for settlement in
    select * from ledger_private.settlements s
    where s.book_id = book.id and s.connection_id = connection.id and s.settled_on = night order by s.reference
  loop
    stated := ledger_private.banked(connection, settlement.reference);
    if stated is null then
      perform ledger_private.learn_settlement(book, connection, settlement.reference, settlement.lines_net, night);
    elsif stated <> settlement.lines_net then
      perform ledger_private.open_discrepancy(connection, 'settlement_not_sum', 'settlement', settlement.reference,
        stated, settlement.lines_net,
        format('The settlement is %s, but its lines add up to %s.', stated, settlement.lines_net));
    end if;
    totals.line_count := totals.line_count + settlement.line_count;
    totals.gateway_total := totals.gateway_total + coalesce(stated, settlement.lines_net);
    totals.ledger_total := totals.ledger_total + settlement.ledger_net;
  end loop;

  select coalesce(sum(l.amount), 0) into totals.clearing_balance from ledger_private.lines l
  where l.book_id = book.id and l.account = connection.accounts ->> 'clearing' and l.date <= night;
  insert into ledger_private.nights as n values (totals.*)
  on conflict on constraint nights_pkey do update
  set line_count = excluded.line_count, gateway_total = excluded.gateway_total, ledger_total = excluded.ledger_total,
    clearing_balance = excluded.clearing_balance
  where (n.line_count, n.gateway_total) is distinct from (excluded.line_count, excluded.gateway_total);
end;
$$;

create function ledger_private.working_days_before(book ledger_private.books, day date, days integer) returns date
language plpgsql immutable set search_path = '' as $$
begin
  for i in 1 .. days loop
    day := ledger_private.shifted(day - 1, 'previous', book);
  end loop;
  return day;
end;
$$;

-- Money in transit is a discrepancy only once it is overdue, and stops being one if it settles after all.
-- `since` is the first day from which every report has been seen.
create function ledger_private.check_transit(
  book ledger_private.books, connection ledger_private.connections, since date, through date
) returns void
language plpgsql set search_path = '' as $$
declare
  overdue_on date := ledger_private.working_days_before(book, through, connection.settles_within);
  -- Foreign payments take about a week longer.
  foreign_overdue_on date := ledger_private.working_days_before(book, overdue_on, 5);
begin
  perform ledger_private.open_discrepancy(connection, 'missing_at_gateway', f.kind, f.reference, 0, f.amount,
    format('It was posted for %s, and is in no settlement through %s.',
      ledger_private.iso(f.happened_on), ledger_private.iso(through)))
  from ledger_private.facts f
  where f.book_id = book.id and f.connection_id = connection.id and f.happened_on between since and overdue_on
    and f.settlement is null and f.state = 'posted' and f.amount > 0 and f.kind not like 'settlement%'
    and f.kind in ('payment', 'refund', 'dispute')
    and (f.charged_currency is null or f.happened_on <= foreign_overdue_on)
    and (f.kind <> 'refund' or (ledger_private.find_fact(connection, 'refund_failure', f.reference)).id is null);

  insert into ledger_private.resolutions (book_id, discrepancy_id, note)
  select book.id, d.id, 'It settled after all, in ' || f.settlement || '.'
  from ledger_private.discrepancies d, ledger_private.find_fact(connection, d.subject, d.reference) f
  where d.book_id = book.id and d.connection_id = connection.id and d.kind = 'missing_at_gateway'
    and f.settlement is not null
  on conflict do nothing;
end;
$$;

-- supabase/schemas/09_reconciliation/04_nightly.sql

create function ledger_private.night_key(connection_id uuid, day date) returns text
language sql stable set search_path = ''
return connection_id || ':' || ledger_private.iso(day);

-- Gives the worker the day after the watermark, from 02:30 on the morning that follows it. Nights go in order, one at
-- a time. A connection without an API key is left to files.
create function ledger_private.plan_night(book ledger_private.books, connection ledger_private.connections) returns void
language plpgsql set search_path = '' as $$
declare
  last_ready date := ((ledger_private.now() at time zone book.time_zone) - interval '2:30')::date - 1;
  night date := coalesce(connection.reconciled_through + 1, connection.starts_on);
  secrets jsonb := ledger_private.read_secrets(connection.secret_id) -> 'secrets';
begin
  if night <= last_ready and (secrets ? 'key_secret' or (connection.gateway = 'payu' and secrets <> '{}')) then
    insert into ledger_private.nights (book_id, connection_id, day) values (book.id, connection.id, night)
    on conflict do nothing;
    perform ledger_private.add_task(book.id, 'reconcile', ledger_private.night_key(connection.id, night),
      'reports:' || connection.id, jsonb_build_object('connection_id', connection.id, 'day', night));
    -- A night is never given up: every later one waits for it.
    perform ledger_private.restate_task(t, 'pending') from ledger_private.tasks t
    where t.book_id = book.id and t.kind = 'reconcile' and t.key = ledger_private.night_key(connection.id, night)
      and t.state in ('failed', 'cancelled');
  end if;
  update ledger_private.connections c
  set next_night_at = greatest((last_ready + 2 + time '02:30') at time zone book.time_zone,
    ledger_private.now() + interval '1 second')
  where c.book_id = book.id and c.id = connection.id;
end;
$$;

-- One batch of the sweep. Returns whether it found any work.
create function ledger_private.sweep_nights() returns boolean
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.plan_night((select b from ledger_private.books b where b.id = (due.c).book_id), due.c)
  from (
    select c from ledger_private.connections c where c.next_night_at <= ledger_private.now()
    order by c.next_night_at limit 250 for no key update skip locked) due;
  return found;
end;
$$;

create function ledger_private.night_progress(connection_id text, day text) returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  connection ledger_private.connections := ledger_private.operator_connection(connection_id);
  book ledger_private.books := ledger_private.authorize(connection.book_id::text, 'operate');
  night date := ledger_private.parse_argument('day', day, 'date')::date;
begin
  return jsonb_build_object('done', coalesce(connection.reconciled_through >= night, false), 'pages', 0, 'cursor', null,
    'from', extract(epoch from ledger_private.midnight(book, night))::bigint,
    'until', extract(epoch from ledger_private.midnight(book, night + 1))::bigint
  ) || coalesce((
    select jsonb_build_object('pages', n.pages, 'cursor', n.cursor) from ledger_private.nights n
    where n.book_id = book.id and n.connection_id = connection.id and n.day = night), '{}');
end;
$$;
call ledger_private.publish('night_progress', 'Where the worker should go on with a day''s report. Operator only.');

-- A page and its cursor are one write. Only the last page, the one without a cursor, moves the watermark.
create function ledger_private.record_report_page(connection_id text, page jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  connection ledger_private.connections := ledger_private.operator_connection(connection_id);
  book ledger_private.books := ledger_private.lock_book(connection.book_id::text, 'operate');
  given jsonb := ledger_private.parse(page,
    ledger_private.report_page_shape() || '{"day": "date", "number": "1..999999", "next?": "metadata"}');
  night date := (given ->> 'day')::date;
begin
  perform ledger_private.lock_reports(connection);
  -- The connection before its night, which is the sweep's order too.
  select * into connection from ledger_private.connections c where c.id = connection.id for no key update;
  update ledger_private.nights n set pages = n.pages + 1, cursor = given -> 'next'
  where n.book_id = book.id and n.connection_id = connection.id and n.day = night
    and n.pages + 1 = (given -> 'number')::integer
    and night = coalesce(connection.reconciled_through + 1, connection.starts_on);
  if not found then
    return jsonb_build_object('status', 'replayed');
  end if;

  perform ledger_private.match_page(book, connection, given);
  if not given ? 'next' then
    -- A gateway's day need not be the book's, so its report may add to the day before.
    perform ledger_private.close_night(book, connection, n.day) from ledger_private.nights n
    where n.book_id = book.id and n.connection_id = connection.id and n.day = night - 1 and n.line_count < (
      select sum(s.line_count) from ledger_private.settlements s
      where s.book_id = book.id and s.connection_id = connection.id and s.settled_on = night - 1);
    perform ledger_private.close_night(book, connection, night);
    perform ledger_private.check_transit(book, connection, connection.starts_on, night);
    update ledger_private.connections c set reconciled_through = night
    where c.book_id = book.id and c.id = connection.id returning * into connection;
    perform ledger_private.plan_night(book, connection);
  end if;
  return jsonb_build_object('status', 'posted');
end;
$$;
call ledger_private.publish('record_report_page', 'Matches one page of a day''s report. Operator only.');

-- supabase/schemas/09_reconciliation/05_files.sql

create function ledger_private.match_report(book_id text, connection_id text, page jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  connection ledger_private.connections := ledger_private.find_connection(book, connection_id);
  given jsonb := ledger_private.parse(page, ledger_private.report_page_shape());
  matched integer;
begin
  perform ledger_private.lock_reports(connection);
  matched := ledger_private.match_page(book, connection, given);
  return jsonb_build_object('status', ledger_private.status(matched = 0, 'posted'), 'new_lines', matched);
end;
$$;
call ledger_private.publish('match_report', 'Matches a page of a settlement report that came as a file.');

create function ledger_private.finish_report(book_id text, connection_id text, days jsonb) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book(book_id, 'post');
  connection ledger_private.connections := ledger_private.find_connection(book, connection_id);
  covered daterange := ledger_private.days_of(ledger_private.parse(days, '{"from": "date", "to": "date"}'));
  nights date[];
begin
  perform ledger_private.lock_reports(connection);
  -- Not a day that the worker is halfway through: its settlements would be banked short.
  nights := array(
    select distinct s.settled_on from ledger_private.settlements s
    where s.book_id = book.id and s.connection_id = connection.id and s.settled_on <@ covered and not exists (
      select from ledger_private.nights n
      where n.book_id = book.id and n.connection_id = connection.id and n.day = s.settled_on and n.cursor is not null)
    order by 1);
  perform ledger_private.close_night(book, connection, night) from unnest(nights) night;
  perform ledger_private.check_transit(book, connection, lower(covered), upper(covered) - 1);
  return jsonb_build_object('status', 'updated', 'nights', array(
    select ledger_private.night_json(n) from ledger_private.nights n
    where n.book_id = book.id and n.connection_id = connection.id and n.day = any (nights) order by n.day));
end;
$$;
call ledger_private.publish('finish_report', 'Banks a file''s settlements and stores its nights, once all is matched.');

-- supabase/schemas/09_reconciliation/06_resolve.sql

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

-- supabase/schemas/09_reconciliation/07_read.sql

create function ledger_private.night_json(night ledger_private.nights) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  trouble text := (
    select t.error from ledger_private.tasks t
    where t.book_id = night.book_id and t.kind = 'reconcile' and t.state <> 'done'
      and t.key = ledger_private.night_key(night.connection_id, night.day));
begin
  return ledger_private.row_json(night, 'gateway_total', 'ledger_total', 'clearing_balance') - '{cursor,pages}'::text[]
    || jsonb_build_object('difference', (night.gateway_total - night.ledger_total)::text, 'error', trouble, 'state',
      case when trouble is not null then 'failing' when night.line_count is null then 'fetching' else 'done' end);
end;
$$;

create function ledger_private.list_nights(book_id text, connection_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  connection ledger_private.connections :=
    ledger_private.find_connection(ledger_private.authorize(book_id, 'read'), connection_id);
  given jsonb := ledger_private.parse_filter(filter, '{"from?": "date", "to?": "date"}', 'date');
begin
  return ledger_private.page(array(
    select ledger_private.night_json(n) from ledger_private.nights n
    where n.book_id = connection.book_id and n.connection_id = connection.id and n.day <@ ledger_private.days_of(given)
      and n.day < coalesce(given ->> 'cursor', 'infinity')::date
    order by n.day desc limit ledger_private.fetch_size(given)), given, 'day');
end;
$$;
call ledger_private.publish('list_nights', 'Lists each night''s totals and their difference, newest first.');

-- Everything that keeps a connection's share of clearing from zero. The amounts add up to that share.
create function ledger_private.clearing_items(connection ledger_private.connections)
returns table (reference text, reasons text[], amount numeric)
language plpgsql stable set search_path = '' as $$
begin
  return query
  select part.reference, array_agg(distinct part.reason), sum(part.amount)
  from (
    select f.reference, 'in_transit' as reason, f.amount::numeric * ledger_private.clearing_sign(f.kind) as amount
    from ledger_private.facts f
    where f.book_id = connection.book_id and f.connection_id = connection.id
      and f.settlement is null and f.state in ('posted', 'opening') and f.amount > 0 and f.kind not like 'settlement%'
    union all
    select l.reference, 'settled_otherwise', l.ledger_net - l.net from ledger_private.report_lines l
    where l.book_id = connection.book_id and l.connection_id = connection.id and l.net <> l.ledger_net
    union all
    select s.reference, 'settlement', s.lines_net from ledger_private.settlements s
    where s.book_id = connection.book_id and s.connection_id = connection.id
    union all
    select f.reference, 'settlement', f.amount * ledger_private.clearing_sign(f.kind) from ledger_private.facts f
    where f.book_id = connection.book_id and f.connection_id = connection.id
      and f.kind like 'settlement%' and f.state = 'posted'
    union all
    select d.reference, 'corrected', r.to_clearing
    from ledger_private.resolutions r
    join ledger_private.discrepancies d on d.book_id = r.book_id and d.id = r.discrepancy_id
    where r.book_id = connection.book_id and d.connection_id = connection.id and r.to_clearing <> 0
  ) part
  group by part.reference having sum(part.amount) <> 0;
end;
$$;

create function ledger_private.explain_clearing(book_id text, connection_id text, filter jsonb default '{}')
returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  connection ledger_private.connections :=
    ledger_private.find_connection(ledger_private.authorize(book_id, 'read'), connection_id);
  given jsonb := ledger_private.parse_filter(filter, '{}', 'key');
begin
  return ledger_private.page(array(
    select ledger_private.row_json(i, 'amount') from ledger_private.clearing_items(connection) i
    where i.reference collate "C" > coalesce(given ->> 'cursor', '')
    order by i.reference collate "C" limit ledger_private.fetch_size(given)), given, 'reference');
end;
$$;
call ledger_private.publish('explain_clearing', 'Lists, by the gateway''s ids, what makes up the clearing balance.');

-- supabase/schemas/10_reports/01_statements.sql

-- Each account's net debits between two days, if not zero. A null first day is the beginning.
create function ledger_private.account_totals(book ledger_private.books, first_day date, last_day date, of_segment text)
returns table (account text, name text, type text, net_debits numeric)
language plpgsql stable set search_path = '' as $$
declare
  seal ledger_private.seals := ledger_private.last_seal(book, last_day);
  since date := coalesce(first_day, '-infinity');
begin
  return query
  select * from (
    select a.code::text, a.name, a.type, case
      when first_day is null and of_segment is null then ledger_private.net_debits(book.id, a.code, seal, last_day)
      else (
        select sum(l.amount) from ledger_private.lines l
        where l.book_id = book.id and l.account = a.code and (of_segment is null or l.segment = of_segment)
          and l.date between since and last_day) end as total
    from ledger_private.accounts a where a.book_id = book.id order by a.code offset 0) t
  where t.total <> 0;
end;
$$;

create function ledger_private.trial_balance(book_id text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  day date := ledger_private.as_of_day(book, as_of);
begin
  return (
    select jsonb_build_object('as_of', day,
      'debits', coalesce(sum(greatest(t.net_debits, 0)), 0)::text,
      'credits', coalesce(sum(greatest(-t.net_debits, 0)), 0)::text,
      'rows', coalesce(jsonb_agg(jsonb_build_object('account', t.account, 'name', t.name, 'type', t.type,
        'debit', greatest(t.net_debits, 0)::text, 'credit', greatest(-t.net_debits, 0)::text)
        order by t.account collate "C"), '[]'))
    from ledger_private.account_totals(book, null, day, null) t);
end;
$$;
call ledger_private.publish('trial_balance', 'Every account''s balance as a debit or a credit, as of a day.');

-- {type: {rows, total}} for each type asked for, on its normal side.
create function ledger_private.sections(
  book ledger_private.books, first_day date, last_day date, of_segment text, types text[]
) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return (
    with totals as materialized (select * from ledger_private.account_totals(book, first_day, last_day, of_segment))
    select jsonb_object_agg(wanted, (
      select jsonb_build_object('total', coalesce(sum(amount), 0)::text, 'rows', coalesce(jsonb_agg(
        jsonb_build_object('account', t.account, 'name', t.name, 'amount', amount::text)
        order by t.account collate "C"), '[]'))
      from totals t, ledger_private.on_normal_side(t.type, t.net_debits) amount where t.type = wanted))
    from unnest(types) wanted);
end;
$$;

create function ledger_private.profit_in(sections jsonb) returns numeric
language sql immutable set search_path = ''
return (sections #>> '{income,total}')::numeric - (sections #>> '{expense,total}')::numeric;

-- A report's days: by default the fiscal year so far.
create function ledger_private.report_days(
  book ledger_private.books, given jsonb, out first_day date, out last_day date
) language plpgsql stable set search_path = '' as $$
begin
  last_day := coalesce((given ->> 'to')::date, greatest(ledger_private.today(book), (given ->> 'from')::date));
  first_day := coalesce(lower(ledger_private.days_of(given)),
    lower(ledger_private.year_holding(last_day, book.fiscal_year_start)));
end;
$$;

create function ledger_private.profit_and_loss(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse(coalesce(filter, '{}'), '{"from?": "date", "to?": "date", "segment?": "code"}');
  days record := ledger_private.report_days(book, given);
  result jsonb := ledger_private.sections(book, days.first_day, days.last_day, given ->> 'segment', '{income,expense}');
begin
  return result || jsonb_build_object('from', days.first_day, 'to', days.last_day,
    'profit', ledger_private.profit_in(result)::text);
end;
$$;
call ledger_private.publish('profit_and_loss', 'Income less expenses between two days.');

-- No closing entry is ever posted: earnings are worked out from income and expenses.
create function ledger_private.balance_sheet(book_id text, as_of text default null) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  day date := ledger_private.as_of_day(book, as_of);
  whole jsonb := ledger_private.sections(book, null, day, null, '{asset,liability,equity,income,expense}');
  retained numeric := ledger_private.profit_in(ledger_private.sections(book, null,
    lower(ledger_private.year_holding(day, book.fiscal_year_start)) - 1, null, '{income,expense}'));
begin
  return whole - '{income,expense}'::text[] || jsonb_build_object('as_of', day, 'retained_earnings', retained::text,
    'current_earnings', (ledger_private.profit_in(whole) - retained)::text);
end;
$$;
call ledger_private.publish('balance_sheet', 'Assets, liabilities and equity as of a day, with earnings worked out.');

-- supabase/schemas/10_reports/02_activity.sql

create function ledger_private.account_statement(book_id text, account text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  subject ledger_private.accounts := ledger_private.find_account(book, account, 'account');
  given jsonb := ledger_private.parse_filter(filter, '{"from?": "date", "to?": "date"}', 'dated_cursor');
  first_day date := coalesce(left(given ->> 'cursor', 10)::date, lower(ledger_private.days_of(given)), '1900-01-01');
  last_day date := coalesce(given ->> 'to', 'infinity')::date;
  after bigint := case when given ? 'cursor' then ledger_private.id_cursor(given) else 0 end;
  seal ledger_private.seals := ledger_private.last_seal(book, first_day - 1);
  opening numeric := ledger_private.net_debits(book.id, subject.code, seal, first_day - 1) + (
    select coalesce(sum(l.amount), 0) from ledger_private.lines l
    where l.book_id = book.id and l.account = subject.code and l.date = first_day and l.entry_id <= after);
begin
  return ledger_private.page(array(
    select jsonb_build_object('date', m.date, 'entry_id', e.id::text, 'memo', e.memo, 'source', e.source,
      'debit', greatest(m.amount, 0)::text, 'credit', greatest(-m.amount, 0)::text, 'balance',
      ledger_private.on_normal_side(subject.type, opening + sum(m.amount) over (order by m.date, m.entry_id))::text)
    from (
      select l.date, l.entry_id, sum(l.amount) as amount from ledger_private.lines l
      where l.book_id = book.id and l.account = subject.code and (l.date, l.entry_id) > (first_day, after)
        and l.date <= last_day
      group by l.date, l.entry_id order by l.date, l.entry_id limit ledger_private.fetch_size(given)
    ) m, ledger_private.find_entry(book.id, m.entry_id::text) e
    order by m.date, m.entry_id), given, 'date', 'entry_id');
end;
$$;
call ledger_private.publish('account_statement', 'Lists an account''s entries, oldest first, with a running balance.');

create function ledger_private.monthly_totals(book_id text, filter jsonb default '{}') returns jsonb
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse(coalesce(filter, '{}'),
    '{"from?": "date", "to?": "date", "by_segment?": "boolean"}');
  days record := ledger_private.report_days(book, given);
  by_segment boolean := given @> '{"by_segment": true}';
begin
  return jsonb_build_object('from', days.first_day, 'to', days.last_day, 'rows', array(
    select jsonb_build_object('month', to_char(m.month, 'YYYY-MM'), 'account', a.code, 'name', a.name, 'type', a.type,
      'segment', m.segment, 'amount', ledger_private.on_normal_side(a.type, m.amount)::text)
    from ledger_private.accounts a, lateral (
      select date_trunc('month', l.date::timestamp) as month, case when by_segment then l.segment end as segment,
        sum(l.amount) as amount
      from ledger_private.lines l
      where l.book_id = book.id and l.account = a.code and l.date between days.first_day and days.last_day
      group by 1, 2) m
    where a.book_id = book.id and m.amount <> 0 order by m.month, a.code, m.segment));
end;
$$;
call ledger_private.publish('monthly_totals', 'What each account moved in each month, and by segment if asked.');

-- supabase/schemas/10_reports/03_forecast.sql

-- What an occurrence will post. An invoice is counted on the day that it is issued.
create function ledger_private.planned_lines(occurrence ledger_private.occurrence)
returns table (account text, amount numeric)
language plpgsql stable set search_path = '' as $$
begin
  return query
  select l ->> 'account', ledger_private.signed_amount(l)::numeric
  from jsonb_array_elements(occurrence.posts #> '{entry,lines}') l
  union all
  select side.account, side.sign * (l ->> 'amount')::numeric
  from jsonb_array_elements(occurrence.posts #> '{invoice,lines}') l, lateral (values
    (l ->> 'account', -1), (ledger_private.billing_account(occurrence.book_id, 'receivable'), 1)) side (account, sign);
end;
$$;

create function ledger_private.planned(book ledger_private.books, last_day date) returns ledger_private.occurrence[]
language plpgsql stable set search_path = '' as $$
declare
  schedule ledger_private.schedules;
  upcoming ledger_private.occurrence;
  result ledger_private.occurrence[] := array[]::ledger_private.occurrence[];
begin
  for schedule in select * from ledger_private.schedules s where s.book_id = book.id and s.next_post_on <= last_day loop
    upcoming := ledger_private.next_occurrence(book, schedule, schedule.last_run_on);
    while upcoming.post_on <= last_day and not ledger_private.is_paused_on(schedule, upcoming.post_on) loop
      upcoming.post_on := ledger_private.open_day(book, upcoming.post_on);
      exit when upcoming.post_on > last_day;
      result := array_append(result, upcoming);
      if cardinality(result) > 20000 then
        perform ledger_private.fail('over_limit', 'through', 'That is over 20000 occurrences. Ask for an earlier day.');
      end if;
      upcoming := ledger_private.next_occurrence(book, schedule, upcoming.occurs_on);
    end loop;
  end loop;
  return result;
end;
$$;

create function ledger_private.forecast(book_id text, through text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  last_day date := ledger_private.parse_argument('through', through, 'date')::date;
  coming ledger_private.occurrence[] := ledger_private.planned(book, last_day);
begin
  return jsonb_build_object('through', last_day,
    'next', array(
      select jsonb_build_object('date', o.post_on, 'schedule_id', s.id::text, 'name', coalesce(s.name, s.key),
        'amount', (select coalesce(sum(l.amount), 0) from (
          select sum(p.amount) as amount from ledger_private.planned_lines(o) p group by p.account) l
          where l.amount > 0)::text)
      from unnest(coming) o, ledger_private.find_schedule(book, o.schedule_id::text) s
      order by o.post_on, o.schedule_id limit 100),
    'rows', array(
      select jsonb_build_object('month', to_char(m.month, 'YYYY-MM'), 'account', a.code, 'name', a.name, 'type', a.type,
        'amount', ledger_private.on_normal_side(a.type, m.amount)::text,
        'balance', ledger_private.on_normal_side(a.type, sum(m.amount) over (partition by a.code order by m.month)
          + ledger_private.net_debits(book.id, a.code, ledger_private.last_seal(book, m.month_end), m.month_end))::text)
      from (
        select month, least((month + interval '1 month - 1 day')::date, last_day) as month_end,
          l.account, sum(l.amount) as amount
        from unnest(coming) o, date_trunc('month', o.post_on::timestamp) month, ledger_private.planned_lines(o) l
        group by month, l.account having sum(l.amount) <> 0
      ) m, ledger_private.find_account(book, m.account, 'account') a
      order by m.month, a.code));
end;
$$;
call ledger_private.publish('forecast', 'What the schedules will post through a day, and the balances that follow.');

-- supabase/schemas/11_maintenance/01_seal.sql

-- The hash of a period: of the seal before it, its last day, and the hash of each entry in order of date and id.
-- docs/verify.md gives the same recipe, so it can never change for a seal that exists.
create function ledger_private.hash_period(
  book ledger_private.books, previous ledger_private.seals, through date, out entry_count bigint, out hash bytea
) language plpgsql stable set search_path = '' as $$
begin
  select count(*), sha256(coalesce(previous.hash, '') || convert_to(ledger_private.iso(through), 'UTF8') || coalesce(
    string_agg(sha256(convert_to(jsonb_build_array(
      e.id, e.date, coalesce(e.true_date, e.date), e.source, e.key, e.source_id, e.memo, e.metadata,
      e.reverses, e.replaces, e.recorded_by, (extract(epoch from e.recorded_at) * 1000000)::bigint, (
        select jsonb_agg(jsonb_build_array(l.account, l.amount, l.segment, l.payer_id) order by l.number)
        from ledger_private.lines l where l.book_id = book.id and l.entry_id = e.id)
    )::text, 'UTF8')), '' order by e.date, e.id), ''))
  into entry_count, hash
  from ledger_private.entries e
  where e.book_id = book.id and e.date > coalesce(previous.through, '-infinity') and e.date <= through;
end;
$$;

create function ledger_private.totals_through(book ledger_private.books, previous ledger_private.seals, through date)
returns table (account text, net_debits numeric)
language plpgsql stable set search_path = '' as $$
begin
  return query select a.code::text, total
  from ledger_private.accounts a, ledger_private.net_debits(book.id, a.code, previous, through) total
  where a.book_id = book.id and total <> 0;
end;
$$;

-- Seals through the next close, or through the day that brings it past 20,000 entries: one API call must check it.
create function ledger_private.seal_next(book ledger_private.books) returns void
language plpgsql set search_path = '' as $$
declare
  previous ledger_private.seals := ledger_private.last_seal(book, 'infinity');
  after date := coalesce(previous.through, '-infinity');
  last_day date := least(book.closed_through,
    (select min(p.closed_through) from ledger_private.period_events p
     where p.book_id = book.id and p.action = 'close' and p.closed_through > after),
    (select e.date from ledger_private.entries e
     where e.book_id = book.id and e.date > after order by e.date offset 20000 limit 1));
  sealed bigint;
begin
  insert into ledger_private.seals (book_id, previous_id, through, entry_count, hash)
  select book.id, previous.id, last_day, h.entry_count, h.hash
  from ledger_private.hash_period(book, previous, last_day) h
  returning id into sealed;
  insert into ledger_private.sealed_totals (book_id, seal_id, account, net_debits)
  select book.id, sealed, t.account, t.net_debits from ledger_private.totals_through(book, previous, last_day) t;
  update ledger_private.books b set sealed_through = last_day where b.id = book.id;
end;
$$;

-- One book a step. The shared lock keeps a reopening out while it reads. Returns whether it found any work.
create function ledger_private.sweep_seals() returns boolean
language plpgsql set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  book ledger_private.books;
begin
  for book in
    select * from ledger_private.books b where b.closed_through > b.sealed_through limit 100
  loop
    continue when not ledger_private.try_lock_book(book.id);
    select * into book from ledger_private.books b
    where b.id = book.id and b.closed_through > b.sealed_through for no key update skip locked;
    continue when not found;
    perform ledger_private.seal_next(book);
    return true;
  end loop;
  return false;
end;
$$;

-- supabase/schemas/11_maintenance/02_verify_journal.sql

-- Each check looks at the rows whose ids are in a range. Ids come from one sequence, so that is a stretch of time.
create type ledger_private.finding as (kind text, subject text, message text);

create function ledger_private.check_entries(book ledger_private.books, after bigint, through bigint)
returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
begin
  return query
  select 'entry', e.id::text, case
    when l.count <> e.line_count then format('It has %s lines, and was posted with %s.', l.count, e.line_count)
    when l.highest <> l.count then 'Its lines are numbered with a gap.'
    when l.net <> 0 then format('Its lines net to %s.', l.net)
    else 'A line is dated otherwise than the entry, or is on an account that does not exist.' end
  from ledger_private.entries e, lateral (
    select count(*), max(l.number) as highest, sum(l.amount) as net, bool_or(l.date <> e.date or (
      select a.code from ledger_private.accounts a where a.book_id = book.id and a.code = l.account) is null) as astray
    from ledger_private.lines l where l.book_id = book.id and l.entry_id = e.id) l
  where e.book_id = book.id and e.id > after and e.id <= through
    and (l.count <> e.line_count or l.highest <> l.count or l.net <> 0 or l.astray);

  return query
  select 'entry', l.entry_id::text, 'It has lines, but the entry itself is gone.'
  from (select distinct l.entry_id from ledger_private.lines l
        where l.book_id = book.id and l.entry_id > after and l.entry_id <= through) l
  where (select e.id from ledger_private.entries e where e.book_id = book.id and e.id = l.entry_id) is null;

  return query
  select 'reversal', e.id::text, format('It does not mirror entry %s.', e.reverses)
  from ledger_private.entries e
  where e.book_id = book.id and e.id > after and e.id <= through and e.reverses is not null
    and ledger_private.lines_json(e) is distinct from (
      select ledger_private.lines_json(o, -1) from ledger_private.entries o
      where o.book_id = book.id and o.id = e.reverses);

  return query
  select 'reversal', e.id::text, 'Its key and source do not say what it reverses, so that could be voided twice.'
  from ledger_private.entries e
  where e.book_id = book.id and e.id > after and e.id <= through
    and case e.source when 'void' then e.key is distinct from e.reverses::text else e.reverses is not null end;

  return query
  select 'reversal', e.id::text, format('It replaces entry %s, which is not void.', e.replaces)
  from ledger_private.entries e
  where e.book_id = book.id and e.id > after and e.id <= through and e.replaces is not null
    and (ledger_private.entry_by_key(book.id, 'void', e.replaces::text)).id is null;
end;
$$;

create function ledger_private.check_seals(book ledger_private.books, after bigint, through bigint)
returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
declare
  seal ledger_private.seals;
  previous ledger_private.seals;
  actual record;
begin
  for seal in
    select * from ledger_private.seals s
    where s.book_id = book.id and s.id > after and s.id <= check_seals.through and s.reopened_at is null
  loop
    previous := ledger_private.last_seal(book, seal.through - 1);
    actual := ledger_private.hash_period(book, previous, seal.through);
    return query
    select 'seal', ledger_private.iso(seal.through), problem from (
      select 'The seal before it is gone.' where seal.previous_id is distinct from previous.id
      union all
      select 'Its period is open, and no reopening was logged.' where (seal.through <= book.closed_through) is not true
      union all
      select format('Its entries do not match it: %s were sealed, and %s are there now.',
        seal.entry_count, actual.entry_count)
      where actual.hash <> seal.hash or actual.entry_count <> seal.entry_count
      union all
      select format('Account %s was sealed at %s, and now adds up to %s.',
        to_jsonb(account), coalesce(sealed.net_debits, 0), coalesce(summed.net_debits, 0))
      from (select t.account collate "default" as account, t.net_debits from ledger_private.sealed_totals t
            where t.book_id = book.id and t.seal_id = seal.id) sealed
      full join ledger_private.totals_through(book, previous, seal.through) summed using (account)
      where sealed.net_debits is distinct from summed.net_debits
    ) found (problem);
  end loop;

  return query
  select 'seal', ledger_private.iso(s.through), 'It is marked as reopened, and no reopening was logged.'
  from ledger_private.seals s
  where s.book_id = book.id and s.id > after and s.id <= check_seals.through and s.reopened_at is not null
    and not exists (
      select from ledger_private.period_events p
      where p.book_id = book.id and p.id > s.id and p.action = 'reopen' and p.closed_through < s.through);
end;
$$;

create function ledger_private.check_close(book ledger_private.books) returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
begin
  return query
  select 'close', ledger_private.iso(logged.closed_through), 'The log has the book closed through this day. It is not.'
  from (select * from ledger_private.period_events p where p.book_id = book.id order by p.id desc limit 1) logged
  where logged.closed_through is distinct from book.closed_through;

  return query
  select 'seal', ledger_private.iso(book.sealed_through), 'The latest seal is gone.'
  where book.sealed_through <> coalesce((ledger_private.last_seal(book, 'infinity')).through, '-infinity');
end;
$$;

create function ledger_private.check_schedules(book ledger_private.books, after bigint, through bigint)
returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
begin
  return query
  select 'schedule', e.source_id::text,
    format('Entry %s is not what it should have posted for %s.', e.id, ledger_private.iso(day))
  from ledger_private.entries e, coalesce(e.true_date, e.date) day
  where e.book_id = book.id and e.id > after and e.id <= through and e.source = 'schedule' and (
    select o.outcome = 'posted' and ledger_private.lines_json(e) in (
      -- A change takes its id and then posts what is owed on the old terms, so the version before it may be the one.
      select terms.lines from (
        select v.posts #> '{entry,lines}' as lines,
          lag(v.recorded_at, 1, 'infinity') over (order by v.effective_on desc, v.id desc) as superseded_at
        from ledger_private.schedule_versions v
        where v.book_id = book.id and v.schedule_id = e.source_id and v.effective_on <= day and v.id < e.id
          and v.posts is not null
        order by v.effective_on desc, v.id desc limit 2) terms
      where terms.superseded_at >= e.recorded_at)
    from ledger_private.occurrences o where o.book_id = book.id and o.schedule_id = e.source_id and o.occurs_on = day
  ) is not true;

  return query
  select 'schedule', o.schedule_id::text, format('What it posted for %s is gone.', ledger_private.iso(o.occurs_on))
  from ledger_private.occurrences o, ledger_private.occurrence_key(o.schedule_id, o.occurs_on) name
  where o.book_id = book.id and o.schedule_id > after and o.schedule_id <= through and o.outcome = 'posted'
    and (ledger_private.entry_by_key(book.id, 'schedule', name)).id is null and (
      select k.id from ledger_private.keys k
      where k.book_id = book.id and k.scope = 'scheduled_invoice' and k.key = name) is null;
end;
$$;

-- supabase/schemas/11_maintenance/03_verify_modules.sql

-- Findings name the run and never an employee or an amount, since every member may verify.
create function ledger_private.check_payroll(book ledger_private.books, after bigint, through bigint)
returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
declare
  kinds jsonb := ledger_private.component_kinds(book);
  run ledger_private.pay_runs;
  entry ledger_private.entries;
begin
  for run in select * from ledger_private.pay_runs r where r.book_id = book.id and r.id > after and r.id <= through loop
    entry := ledger_private.pay_run_entry(run);
    return query
    with checked as (
      select p.gross, p.deductions, p.employer,
        ledger_private.figures(l.amounts, kinds) @> jsonb_build_object(
          'gross', p.gross::text, 'deductions', p.deductions::text, 'employer', p.employer::text) as adds_up,
        (select count(*) = case run.state when 'posted' then 1 else 2 end and max(y.sign) = 1
           and bool_and(y.amounts = l.amounts)
         from ledger_private.year_to_date_rows y
         where y.book_id = book.id and y.employee_id = p.employee_id and y.pay_date = run.pay_date
           and y.source_id = run.id) as carried
      from ledger_private.paychecks p, lateral (
        select coalesce(jsonb_object_agg(l.component, l.amount::text), '{}') as amounts
        from ledger_private.paycheck_lines l
        where l.book_id = book.id and l.run_id = run.id and l.employee_id = p.employee_id) l
      where p.book_id = book.id and p.run_id = run.id
    )
    select 'pay_run', run.id::text, found.problem
    from (
      select (count(*), sum(c.gross), sum(c.deductions), sum(c.employer))
          = (run.paycheck_count, run.gross, run.deductions, run.employer) and bool_and(c.adds_up) as adds_up,
        bool_and(coalesce(c.carried, false)) as carried
      from checked c) whole, lateral (values
      (whole.adds_up, 'Its paychecks and their lines do not add up to its totals.'),
      (whole.carried, 'Its year-to-date rows do not match its paychecks.'),
      (coalesce(ledger_private.lines_json(entry), '[]') = ledger_private.pay_entry_lines(run),
        'Its entry does not match its paychecks.'),
      (entry.id is null
        or (run.state = 'voided') = ((ledger_private.entry_by_key(book.id, 'void', entry.id::text)).id is not null),
        'Of the run and its entry, only one is void.')) found (holds, problem)
    where found.holds is not true;
  end loop;
end;
$$;

-- The year-to-date rows that check_payroll does not reach: those of no paycheck, and opening figures.
create function ledger_private.check_year_to_date(book ledger_private.books, after bigint, through bigint)
returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
begin
  return query
  select distinct 'pay_run', y.source_id::text, 'It has year-to-date rows that belong to no paycheck.'
  from ledger_private.year_to_date_rows y
  where y.book_id = book.id and y.source_id > after and y.source_id <= through and not y.opening and (
    select r.pay_date from ledger_private.paychecks p join ledger_private.pay_runs r on r.id = p.run_id
    where r.book_id = book.id and p.book_id = book.id and p.run_id = y.source_id and p.employee_id = y.employee_id
  ) is distinct from y.pay_date;

  return query
  with given as (
    select k.id as source_id, (k.content ->> 'date')::date as pay_date, opened.value as amounts, (
      select e.id from ledger_private.employees e where e.book_id = book.id and e.code = opened.key) as employee_id
    from ledger_private.keys k, jsonb_each(k.content -> 'employees') opened
    where k.book_id = book.id and k.scope = 'opening_figures' and k.id > after and k.id <= through
  ), kept as (
    select * from ledger_private.year_to_date_rows y
    where y.book_id = book.id and y.source_id > after and y.source_id <= through and y.opening
  )
  select distinct 'opening_figures', source_id::text, 'Its year-to-date rows are not the figures that were given.'
  from given full join kept using (source_id, employee_id, pay_date, amounts)
  group by source_id, employee_id, pay_date, amounts
  having count(given.source_id) = 0 or max(kept.sign) is distinct from 1;
end;
$$;

create function ledger_private.check_payer(book ledger_private.books, payer ledger_private.payers)
returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
declare
  receivable text := ledger_private.billing_account(book.id, 'receivable');
begin
  return query
  with dues as (select * from ledger_private.dues d where d.book_id = book.id and d.payer_id = payer.id),
  credits as (select * from ledger_private.credits c where c.book_id = book.id and c.payer_id = payer.id),
  -- The journal less billing's own rows, which must come to nothing on every day.
  moves (date, owed, held) as (
    select l.date, case l.account when receivable then l.amount else 0 end,
      case l.account when receivable then 0 else l.amount end
    from ledger_private.lines l where l.book_id = book.id and l.payer_id = payer.id
    union all select d.date, -d.amount, case d.cause when 'allocation' then d.amount else 0 end from dues d
    union all select c.date, 0, c.amount from credits c
    union all select r.date, 0, -r.amount from credits c, lateral (
      select * from ledger_private.returns r where r.book_id = book.id and r.credit_id = c.id offset 0) r
  )
  select 'payer', payer.code::text, problem from (
    (select format('On %s the journal and the allocations differ.', ledger_private.iso(m.date)) from moves m
     group by m.date having sum(m.owed) <> 0 or sum(m.held) <> 0 order by m.date limit 1)
    union all
    select format('More is allocated to invoice %s than it owed.', d.invoice_id) from dues d
    group by d.invoice_id, d.head having sum(d.amount) < 0
    union all
    select format('Invoice %s does not add up to what was charged.', i.id) from ledger_private.invoices i
    where i.book_id = book.id and i.payer_id = payer.id and (
      i.total <> (select sum((l ->> 'amount')::numeric) from jsonb_array_elements(i.lines) l)
      or case when i.void_reason is null then i.total else 0 end
        <> (select coalesce(sum(d.amount), 0) from dues d where d.invoice_id = i.id and d.cause = 'charge'))
    union all
    select format('More is allocated from credit %s than it holds.', c.id) from ledger_private.credits c
    where c.book_id = book.id and c.payer_id = payer.id and ledger_private.unused_of(c) < 0
    union all
    select format('Payment %s has no receipt for its amount.', c.id) from credits c
    where c.kind = 'payment' and c.amount::text is distinct from (
      select r.content ->> 'amount' from ledger_private.receipts r where r.book_id = book.id and r.credit_id = c.id)
  ) found (problem);
end;
$$;

create function ledger_private.check_billing(book ledger_private.books, after bigint, through bigint)
returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
begin
  return query
  select distinct 'entry', l.entry_id::text, 'A line that should name a payer names none that exists.'
  from ledger_private.lines l
  where l.book_id = book.id and l.entry_id > after and l.entry_id <= through and case
    when l.payer_id is null then l.account = any (array(
      select a.code from ledger_private.accounts a
      where a.book_id = book.id and a.managed_as in ('receivable', 'payer_credit')))
    else (select p.id from ledger_private.payers p where p.book_id = book.id and p.id = l.payer_id) is null end;

  return query select f.* from (
    select l.payer_id from ledger_private.lines l
    where l.book_id = book.id and l.entry_id > after and l.entry_id <= through and l.payer_id is not null
    union select p.id from ledger_private.payers p where p.book_id = book.id and p.id > after and p.id <= through
  ) active (id), ledger_private.check_payer(book,
    (select p from ledger_private.payers p where p.book_id = book.id and p.id = active.id)) f;
end;
$$;

create function ledger_private.check_numbers(book ledger_private.books) returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
begin
  return query
  select 'numbers', prefix, format('%s were issued, and %s exist, the highest being %s.',
    coalesce(issued.last_number, 0), coalesce(used.count, 0), coalesce(used.highest, 0))
  from (select c.prefix collate "default" as prefix, c.last_number from ledger_private.counters c
        where c.book_id = book.id) issued
  full join (
    select rtrim(n.number, '0123456789') as prefix, count(*),
      max(substring(n.number from '[0-9]{1,9}$')::integer) as highest
    from (
      select i.number from ledger_private.invoices i where i.book_id = book.id and i.number is not null
      union all select r.number from ledger_private.receipts r where r.book_id = book.id) n
    group by 1) used using (prefix)
  where (used.count = issued.last_number and used.highest = issued.last_number) is not true;
end;
$$;

-- Clearing and unapplied money hold just what the gateways' facts say.
create function ledger_private.check_gateways(book ledger_private.books) returns setof ledger_private.finding
language plpgsql stable set search_path = '' as $$
begin
  return query
  select a.managed_as, a.code::text,
    format('The journal has %s, and the gateways'' records %s.', journal.net, explained.net)
  from ledger_private.accounts a, ledger_private.net_debits(book.id, a.code, null, 'infinity') journal (net), lateral (
    select coalesce(sum(case a.managed_as
      when 'clearing' then (select sum(i.amount) from ledger_private.clearing_items(c) i)
      else (select -sum((ledger_private.standing_of(f)).held) from ledger_private.facts f
            where f.book_id = book.id and f.connection_id = c.id and f.kind = 'payment' and f.state = 'posted'
              and f.credit_id is null) end), 0) as net
    from ledger_private.connections c where c.book_id = book.id and c.accounts ->> a.managed_as = a.code) explained
  where a.book_id = book.id and a.managed_as in ('clearing', 'unapplied') and journal.net <> explained.net;
end;
$$;

-- supabase/schemas/11_maintenance/04_verify.sql

-- The id of the nth entry after another, or the highest possible id if the book ends first.
create function ledger_private.stretch_end(book ledger_private.books, after bigint, size integer) returns bigint
language plpgsql stable set search_path = '' as $$
begin
  return coalesce((
    select e.id from ledger_private.entries e where e.book_id = book.id and e.id > after
    order by e.id offset coalesce(size, 1) - 1 limit (size is not null)::integer), 9223372036854775807);
end;
$$;

-- Stable, so that every check sees one moment while writers go on. The whole-book sums come with the last stretch.
create function ledger_private.findings(book ledger_private.books, after bigint, through bigint) returns jsonb
language plpgsql stable set search_path = '' set enable_seqscan = off set jit = off as $$
begin
  return to_jsonb(array(
    select f from (
      select * from ledger_private.check_entries(book, after, through)
      union all select * from ledger_private.check_seals(book, after, through)
      union all select * from ledger_private.check_schedules(book, after, through)
      union all select * from ledger_private.check_payroll(book, after, through)
      union all select * from ledger_private.check_year_to_date(book, after, through)
      union all select * from ledger_private.check_billing(book, after, through)
      union all select * from ledger_private.check_close(book) where through = 9223372036854775807
      union all select * from ledger_private.check_numbers(book) where through = 9223372036854775807
      union all select * from ledger_private.check_gateways(book) where through = 9223372036854775807
    ) f limit 100));
end;
$$;

create function ledger_private.verify(book_id text, part jsonb default '{}') returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.authorize(book_id, 'read');
  given jsonb := ledger_private.parse(coalesce(part, '{}'), '{"entries?": "1..1000000", "cursor?": "id"}');
  after bigint := coalesce((given ->> 'cursor')::bigint, 0);
  -- A seal is as much work as all its entries, so a stretch ends at the first.
  through bigint := least(ledger_private.stretch_end(book, after, (given -> 'entries')::integer), (
    select min(s.id) from ledger_private.seals s
    where given ? 'entries' and s.book_id = book.id and s.id > after and s.reopened_at is null));
  problems jsonb := ledger_private.findings(book, after, through);
begin
  return jsonb_build_object('ok', problems = '[]', 'problems', problems,
    'next', nullif(through, 9223372036854775807)::text);
end;
$$;
call ledger_private.publish('verify', 'Recomputes every invariant of a book, and names what is wrong.');

-- Where the nightly check has got to in each book.
create table ledger_private.verifications (
  book_id bigint primary key references ledger_private.books,
  due_at timestamptz not null default '-infinity',
  checked_at timestamptz,
  -- New rows are checked from here on, and old ones again from there, a stretch a night, round and round.
  new_after bigint not null default 0,
  old_after bigint not null default 0,
  problems jsonb not null default '[]'
);
create index on ledger_private.verifications (due_at);
call ledger_private.show_to_members('ledger_private.verifications');

create function ledger_private.enrol_book() returns trigger
language plpgsql set search_path = '' as $$
begin
  insert into ledger_private.verifications (book_id) values (new.id);
  return null;
end;
$$;
create trigger enrolled after insert on ledger_private.books for each row execute function ledger_private.enrol_book();

-- Both stretches in one stable call, with the book as that same moment has it.
create function ledger_private.next_verification(last ledger_private.verifications)
returns ledger_private.verifications
language plpgsql stable set search_path = '' as $$
declare
  book ledger_private.books := (select b from ledger_private.books b where b.id = last.book_id);
  new_through bigint := ledger_private.stretch_end(book, last.new_after, 100000);
  old_through bigint := least(ledger_private.stretch_end(book, last.old_after, 100000), last.new_after);
  result ledger_private.verifications := last;
begin
  -- A payer who is active in both stretches is checked in both.
  result.problems := to_jsonb(array(select distinct jsonb_array_elements(
    ledger_private.findings(book, last.new_after, new_through)
    || ledger_private.findings(book, last.old_after, old_through))));
  result.due_at := greatest(ledger_private.midnight(book, ledger_private.today(book) + 1) + interval '4 hours',
    ledger_private.now() + interval '1 hour');
  -- A problem holds both cursors, so it is found every night until it is mended.
  if result.problems = '[]' then
    result.old_after := case when old_through < last.new_after then old_through else 0 end;
    result.new_after := least(new_through,
      greatest(last.new_after, (select max(e.id) from ledger_private.entries e where e.book_id = book.id)));
    result.due_at := case when new_through = 9223372036854775807 then result.due_at else ledger_private.now() end;
  end if;
  return result;
end;
$$;

-- One book a step. Returns whether it found any work.
create function ledger_private.verify_step() returns boolean
language plpgsql set search_path = '' as $$
declare
  state ledger_private.verifications;
begin
  select * into state from ledger_private.verifications v where v.due_at <= ledger_private.now()
  order by v.due_at limit 1 for no key update skip locked;
  if not found then
    return false;
  end if;
  begin
    state := ledger_private.next_verification(state);
  -- A timeout too, or a book that is too slow would stay first in line and keep every other from its turn.
  exception when others or query_canceled then
    -- Members read the problems, and the error's own words may quote a paycheck.
    raise warning 'onceledger: the check of book % failed: %', state.book_id, sqlerrm;
    state.problems := jsonb_build_array(row('error', null,
      format('The check itself failed with SQLSTATE %s. See the Postgres log.', sqlstate))::ledger_private.finding);
    state.due_at := ledger_private.now() + interval '1 day';
  end;
  if state.problems <> '[]' then
    raise warning 'onceledger: book % does not verify. Run onceledger verify.', state.book_id;
  end if;
  update ledger_private.verifications v
  set due_at = state.due_at, checked_at = ledger_private.now(), new_after = state.new_after,
    old_after = state.old_after, problems = state.problems
  where v.book_id = state.book_id;
  return true;
end;
$$;

-- supabase/schemas/11_maintenance/05_sweep.sql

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

-- supabase/schemas/11_maintenance/06_erase.sql

-- Lets this transaction past the append-only triggers, or shuts the door again. No API role can write this row.
create function ledger_private.allow_erasure(allowed boolean) returns void
language plpgsql set search_path = '' as $$
begin
  delete from ledger_private.erasures e where e.transaction_id = pg_current_xact_id();
  insert into ledger_private.erasures select pg_current_xact_id() where allowed;
end;
$$;

-- Deleting a row looks for the rows that point at it. Without these, each look reads the whole book.
create index on ledger_private.dues (book_id, invoice_id);
create index on ledger_private.facts (book_id, entry_id) where entry_id is not null;
create index on ledger_private.facts (book_id, credit_id) where credit_id is not null;

-- Every table of a book, from the catalogue, with the tables that point at others first.
create function ledger_private.tables_children_first() returns setof regclass
language sql stable set search_path = ''
begin atomic
  with recursive depth (id, steps) as (
    select a.attrelid, 0 from pg_catalog.pg_attribute a join pg_catalog.pg_class c on c.oid = a.attrelid
    where c.relnamespace = to_regnamespace('ledger_private') and c.relkind = 'r' and a.attname = 'book_id'
    union
    select k.conrelid, d.steps + 1 from depth d
    join pg_catalog.pg_constraint k on k.confrelid = d.id and k.conrelid <> d.id and k.contype = 'f'
    where k.connamespace = to_regnamespace('ledger_private')
  )
  select d.id::regclass from depth d group by d.id order by max(d.steps) desc, d.id desc;
end;

create function ledger_private.erase_book(book_id text, name text) returns jsonb
language plpgsql security definer set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'operate');
  target regclass;
begin
  if name is distinct from book.name then
    perform ledger_private.refuse_value(to_jsonb(name), 'name', 'the book''s name, to show that you mean this book');
  end if;
  delete from vault.secrets s where s.id in (
    select c.secret_id from ledger_private.connections c where c.book_id = book.id
    union all select e.secret_id from ledger_private.endpoints e where e.book_id = book.id
    union all select m.secret_id from ledger_private.messaging m where m.book_id = book.id);

  perform ledger_private.allow_erasure(true);
  for target in select ledger_private.tables_children_first() loop
    execute format('delete from %s where book_id = $1', target) using book.id;
  end loop;
  delete from ledger_private.books b where b.id = book.id;
  perform ledger_private.allow_erasure(false);
  return jsonb_build_object('status', 'updated');
end;
$$;
call ledger_private.publish('erase_book', 'Deletes a book and all that is in it, for good. Operator only.');

-- A value with every field that can describe a person emptied, at any depth.
create function ledger_private.without_details(value jsonb) returns jsonb
language plpgsql immutable set search_path = '' as $$
begin
  if jsonb_typeof(value) = 'array' then
    return to_jsonb(array(select ledger_private.without_details(item) from jsonb_array_elements(value) item));
  elsif jsonb_typeof(value) = 'object' then
    return (
      select coalesce(jsonb_object_agg(f.key, case when f.key <> all ('{name,phone,email,subject,memo,reference}')
        then ledger_private.without_details(f.value) end), '{}')
      from jsonb_each(value - 'description') f);
  end if;
  return value;
end;
$$;

-- What each key was first used with, what waits for or went to an endpoint, and the words of Twilio and the gateways.
create function ledger_private.erase_payer_copies(erased ledger_private.payers) returns void
language plpgsql set search_path = '' as $$
declare
  marks bytea[] := array(
    select convert_to(m.mark, 'UTF8') from (
      select f.reference from ledger_private.credits c
      join ledger_private.facts f on f.book_id = c.book_id and f.credit_id = c.id
      where c.book_id = erased.book_id and c.payer_id = erased.id
      union select unnest(array[o.reference, o.remote_id]) from ledger_private.orders o
      where o.book_id = erased.book_id and o.payer_id = erased.id
      union select unnest(array[erased.email, right(erased.phone, 10)]) collate "C") m (mark)
    where m.mark is not null);
begin
  -- An order's key holds only codes, among them its `reference`.
  update ledger_private.keys k set content = jsonb_strip_nulls(ledger_private.without_details(k.content))
  where k.book_id = erased.book_id and k.scope not like 'order:%'
    and (k.id = erased.id or erased.code in (k.content ->> 'payer', k.content #>> '{invoice,payer}'));
  update ledger_private.tasks t
  set payload = t.payload
    || jsonb_build_object('body', ledger_private.without_details((t.payload ->> 'body')::jsonb)::text)
  where t.book_id = erased.book_id and case when t.kind = 'app_webhook' then
    (t.payload ->> 'body')::jsonb #>> '{data,invoice,payer}' = erased.code
    or (t.payload ->> 'body')::jsonb #>> '{data,payment,payer}' = erased.code
    or (t.payload ->> 'body')::jsonb #>> '{data,schedule,invoice,payer}' = erased.code end;
  update ledger_private.tasks t set error = 'Erased'
  where t.book_id = erased.book_id and t.payload ->> 'payer_id' = erased.id::text and t.error is not null;
  update ledger_private.gateway_events e set body = null
  where e.book_id = erased.book_id and e.body is not null
    and exists (select from unnest(marks) mark where position(mark in e.body) > 0);
end;
$$;

create function ledger_private.erase_payer(book_id text, payer text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  erased ledger_private.payers := ledger_private.find_payer(book, payer);
begin
  perform ledger_private.allow_erasure(true);
  perform ledger_private.erase_payer_copies(erased);
  update ledger_private.payers p set name = 'Erased', phone = null, email = null
  where p.book_id = book.id and p.id = erased.id;
  update ledger_private.invoices i set subject = null, memo = null, lines = ledger_private.without_details(i.lines)
  where i.book_id = book.id and i.payer_id = erased.id;

  -- A gateway's reference is its own id of the payment, which reconciliation needs.
  with cleared as (
    update ledger_private.credits c set memo = null, reference = case c.method when 'gateway' then c.reference end
    where c.book_id = book.id and c.payer_id = erased.id returning c.id, c.reference
  )
  update ledger_private.receipts r
  set content = r.content || jsonb_build_object('payer', 'Erased', 'reference', c.reference, 'items', array(
    select item || '{"subject": null, "description": "Erased"}' from jsonb_array_elements(r.content -> 'items') item))
  from cleared c where r.book_id = book.id and r.credit_id = c.id;

  with cleared as (
    update ledger_private.schedule_versions v set posts = jsonb_strip_nulls(ledger_private.without_details(v.posts))
    where v.book_id = book.id and v.posts #>> '{invoice,payer}' = erased.code returning v.schedule_id
  )
  update ledger_private.schedules s set name = null
  where s.book_id = book.id and s.id in (select c.schedule_id from cleared c);
  perform ledger_private.allow_erasure(false);
  return jsonb_build_object('status', 'updated');
end;
$$;
call ledger_private.publish('erase_payer', 'Erases a payer''s personal details. The code and the figures stay.');

create function ledger_private.erase_employee(book_id text, employee text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  erased ledger_private.employees := ledger_private.find_employee(book, employee);
begin
  update ledger_private.employees e set name = 'Erased', user_id = null where e.book_id = book.id and e.id = erased.id;
  update ledger_private.keys k set content = k.content - '{name,user_id}'::text[]
  where k.book_id = book.id and k.scope = 'employee' and k.key = erased.code;
  return jsonb_build_object('status', 'updated');
end;
$$;
call ledger_private.publish('erase_employee', 'Erases an employee''s personal details. The code and the figures stay.');

-- For a migration of the app's own. Refuses while a book exists, so that no history goes by accident.
create procedure ledger_private.uninstall()
language plpgsql set search_path = '' as $$
begin
  lock table ledger_private.books;
  if exists (select from ledger_private.books) then
    raise exception 'onceledger still holds books. Export them, erase each with ledger.erase_book, and try again.';
  end if;
  delete from cron.job_run_details r
  where r.jobid in (select j.jobid from cron.job j where j.jobname like 'onceledger\_%');
  perform cron.unschedule(j.jobname) from cron.job j where j.jobname like 'onceledger\_%';
  delete from vault.secrets s where s.name like 'onceledger:%';
  -- Schema ledger itself stays, empty: dropping a schema that is still exposed takes the whole API down.
  drop schema ledger, ledger_private cascade;
  create schema ledger;
end;
$$;

-- supabase/schemas/11_maintenance/07_health.sql

create function ledger_private.version() returns text
language sql immutable set search_path = ''
return '0.1.0';

create function ledger_private.health_check(name text, trouble text, fix text) returns jsonb
language sql stable set search_path = ''
return jsonb_build_object('name', name, 'ok', trouble is null, 'trouble', trouble,
  'fix', case when trouble is not null then fix end);

-- "Stuck tasks: 3, such as ...", or null if there are none.
create function ledger_private.trouble(total bigint, what text, example text) returns text
language sql stable set search_path = ''
return case when total > 0 then format('%s: %s, such as %s', what, total, example) end;

-- A job may miss one turn.
create function ledger_private.job_health(job text, every interval) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  scheduled record;
begin
  select j.active, max(r.end_time) filter (where r.status = 'succeeded') as succeeded_at,
    (array_agg(case when r.status = 'failed' then r.return_message end order by r.end_time desc nulls last))[1] as error
  into scheduled
  from cron.job j left join cron.job_run_details r on r.jobid = j.jobid
  where j.jobname = job group by j.jobid, j.active;

  return ledger_private.health_check(job, case
    when not found then 'The job is not scheduled.'
    when not scheduled.active then 'The job is switched off.'
    when scheduled.error is not null then 'Its last run failed: ' || scheduled.error
    when coalesce(scheduled.succeeded_at, (select s.installed_at from ledger_private.settings s))
      < transaction_timestamp() - 2 * every - interval '5 minutes'
      then coalesce('It last succeeded at ' || scheduled.succeeded_at || '.', 'It has no success on record.')
    end, 'Run `call ledger_private.schedule_jobs()`, switch the job on, and read cron.job_run_details.'
  ) || jsonb_build_object('succeeded_at', scheduled.succeeded_at);
end;
$$;

-- The routines and tables on which the API roles have other rights than apply_grants gives.
create function ledger_private.wrong_grants() returns setof text
language sql stable set search_path = '' as $$
  select p.oid::regproc::text from pg_catalog.pg_proc p
  where p.pronamespace in ('ledger'::regnamespace, 'ledger_private'::regnamespace) and exists (
    select from unnest(array['anon', 'authenticated', 'service_role']) api_role
    where (has_function_privilege(api_role, p.oid, 'execute')
        and (api_role = 'anon' or has_schema_privilege(api_role, p.pronamespace, 'usage')))
      <> (api_role <> 'anon' and (p.provolatile <> 'v' or to_regproc(format('ledger.%I', p.proname)) is not null)))
  union all
  select c.oid::regclass::text from pg_catalog.pg_class c
  where c.relnamespace = 'ledger_private'::regnamespace and c.relkind = 'r' and exists (
    select from unnest(array['anon', 'authenticated', 'service_role']) api_role
    where has_table_privilege(api_role, c.oid, 'insert, update, delete, truncate')
      or has_table_privilege(api_role, c.oid, 'select')
        <> (api_role <> 'anon' and exists (select from pg_catalog.pg_policy p where p.polrelid = c.oid)));
$$;

create function ledger_private.health() returns jsonb
language plpgsql stable security definer set search_path = '' as $$
declare
  now timestamptz := ledger_private.now();
  settings ledger_private.settings;
  checks jsonb;
begin
  perform ledger_private.require_operator();
  select * into settings from ledger_private.settings;
  checks := jsonb_build_array(
    ledger_private.health_check('grants', (
      select ledger_private.trouble(count(*), 'Objects with wrong privileges', min(name))
      from ledger_private.wrong_grants() name),
      'Run `call ledger_private.apply_grants()`.'),
    ledger_private.health_check('row_security', (
      select ledger_private.trouble(count(*), 'Tables without row security', min(c.oid::regclass::text))
      from pg_catalog.pg_class c
      where c.relnamespace = 'ledger_private'::regnamespace and c.relkind = 'r' and not c.relrowsecurity),
      'Run `alter table NAME enable row level security` for each.'),
    ledger_private.job_health('onceledger_sweep', '15 minutes'),
    ledger_private.job_health('onceledger_worker', '1 minute'),
    ledger_private.job_health('onceledger_nightly', '1 hour'),
    ledger_private.job_health('onceledger_prune', '1 day'),
    case
      when settings.only_row is null or ledger_private.worker_token() is null then ledger_private.health_check('worker',
        'The worker''s token or the settings are missing.', 'Run `call ledger_private.schedule_jobs()`.')
      when settings.functions_url is null then ledger_private.health_check('worker',
        'The worker has no URL, so nothing is sent or fetched.', 'Run `onceledger configure`.')
      else ledger_private.health_check('worker', case when settings.hold_tasks then 'Tasks are held.' end,
        'Unless this project is a copy, run `onceledger configure --release`.')
    end,
    ledger_private.health_check('schedules', (
      select ledger_private.trouble(count(*), 'Failing or late schedules',
        min(format('%s in book %s: %s', s.id, s.book_id, coalesce(s.error::text, 'not swept'))))
      from ledger_private.schedules s
      where s.due_at is not null and (s.failures > 0 or s.due_at < now - interval '1 hour')),
      'Mend the cause; catch-up or the sweep then posts what is owed.'),
    ledger_private.health_check('tasks', (
      select ledger_private.trouble(count(*), 'Stuck tasks',
        min(format('%s in book %s: %s', t.id, t.book_id, coalesce(t.error, 'not picked up'))))
      from ledger_private.tasks t
      where t.state in ('failed', 'delivery_unknown')
        or (t.state in ('pending', 'running') and t.run_at < now - interval '30 minutes')),
      'Retry or cancel them. If none is picked up, deploy the worker with verify_jwt off and read net._http_response.'),
    ledger_private.health_check('reconciliation', (
      select ledger_private.trouble(count(*), 'Overdue reports',
        min(format('%s of connection %s', ledger_private.iso(n.day), n.connection_id)))
      from ledger_private.nights n
      where n.line_count is null and n.day < (now at time zone 'UTC')::date - 2),
      'list_nights shows the cause; most often the API key has changed.'),
    ledger_private.health_check('verify', (
      select ledger_private.trouble(count(*), 'Books that fail their nightly check', min(v.book_id::text))
      from ledger_private.verifications v where v.problems <> '[]'),
      'Run `onceledger verify --book ID`.'));
  return jsonb_build_object('version', ledger_private.version(), 'functions_url', settings.functions_url,
    'function_prefix', coalesce(settings.function_prefix, ''),
    'ok', not checks @> '[{"ok": false}]', 'checks', checks);
end;
$$;
call ledger_private.publish('health', 'Says whether the installation is well, and how to mend it. Operator only.');

-- supabase/schemas/11_maintenance/08_grants.sql

-- API roles may run the API, the private functions that it calls, and whatever cannot write. They may read only
-- tables that have a policy, and write to none.
create procedure ledger_private.apply_grants()
language plpgsql set search_path = '' as $$
declare
  statement text;
begin
  revoke all on schema ledger, ledger_private from public, anon, authenticated, service_role;
  revoke all on all routines in schema ledger, ledger_private from public, anon, authenticated, service_role;
  revoke all on all tables in schema ledger_private from public, anon, authenticated, service_role;
  revoke all on all sequences in schema ledger_private from public, anon, authenticated, service_role;

  grant usage on schema ledger, ledger_private to authenticated, service_role;
  grant execute on all functions in schema ledger to authenticated, service_role;
  for statement in
    select format('grant execute on function %s to authenticated, service_role', p.oid::regprocedure)
    from pg_catalog.pg_proc p
    where p.pronamespace = 'ledger_private'::regnamespace
      and (p.provolatile <> 'v' or to_regproc('ledger.' || p.proname) is not null)
    union
    select format('grant select on %s to authenticated, service_role', c.oid::regclass)
    from pg_catalog.pg_class c join pg_catalog.pg_policy p on p.polrelid = c.oid
    where c.relnamespace = 'ledger_private'::regnamespace
  loop
    execute statement;
  end loop;
end;
$$;

-- supabase/schemas/11_maintenance/09_jobs.sql

-- A job that works in steps, each its own transaction. The loop is a bare block because a procedure that commits cannot
-- set its search path. It stops short of the platform's 120-second statement timeout.
create function ledger_private.stepping_job(step text, budget_seconds integer) returns text
language sql stable set search_path = ''
return format($job$do $$
declare
  stop_at timestamptz := clock_timestamp() + interval '%s seconds';
begin
  while clock_timestamp() < stop_at and ledger_private.%I() loop
    commit;
  end loop;
end;
$$ $job$, budget_seconds, step);

-- pg_cron never prunes its own history, which gains 1,500 rows a day from us. Other jobs' rows are left alone.
create function ledger_private.prune_job_history() returns void
language plpgsql set search_path = '' as $$
begin
  delete from cron.job_run_details r
  where coalesce(r.end_time, r.start_time) < ledger_private.now() - interval '7 days'
    and r.jobid in (select j.jobid from cron.job j where j.jobname like 'onceledger\_%');
end;
$$;

-- What a schema dump leaves out: the settings row, the worker's token and the jobs. Safe to run again.
create procedure ledger_private.schedule_jobs()
language plpgsql set search_path = '' as $$
begin
  insert into ledger_private.settings default values on conflict do nothing;
  perform vault.create_secret(encode(extensions.gen_random_bytes(32), 'hex'), 'onceledger:worker')
  where ledger_private.worker_token() is null;

  -- Every zone's midnight falls on a quarter hour, and each book's night comes at its own hour.
  perform cron.schedule('onceledger_sweep', '*/15 * * * *', ledger_private.stepping_job('sweep_step', 100));
  perform cron.schedule('onceledger_nightly', '7 * * * *', ledger_private.stepping_job('verify_step', 80));
  perform cron.schedule('onceledger_worker', '* * * * *', 'select ledger_private.tend_tasks()');
  perform cron.schedule('onceledger_prune', '23 0 * * *', 'select ledger_private.prune_job_history()');
end;
$$;

-- supabase/schemas/11_maintenance/10_finish.sql

-- Every migration ends with this file.
do $$
begin
  if to_regnamespace('cron') is null then
    create extension pg_cron;
  end if;
  if to_regnamespace('net') is null then
    create extension pg_net with schema extensions;
  end if;
end;
$$;

call ledger_private.apply_grants();
call ledger_private.schedule_jobs();
