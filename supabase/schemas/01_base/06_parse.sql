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
  if jsonb_typeof(shape) = 'string' then
    return ledger_private.parse_scalar(value, shape #>> '{}', path);
  elsif jsonb_typeof(value) is distinct from jsonb_typeof(shape) then
    -- Only the type is shown: the value may hold a secret.
    perform ledger_private.fail('invalid', nullif(path, ''), format('%s must be a JSON %s, not %s.',
      coalesce(nullif(path, ''), 'The input'), jsonb_typeof(shape), coalesce(jsonb_typeof(value), 'null')));
  end if;
  return case jsonb_typeof(shape)
    when 'array' then ledger_private.parse_array(value, shape, path)
    else ledger_private.parse_object(value, shape, path)
  end;
end;
$$;

create function ledger_private.parse_array(value jsonb, shape jsonb, path text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  size integer := jsonb_array_length(value);
  items jsonb[] := array[]::jsonb[];
  item_path text;
begin
  if size not between (shape -> 1)::integer and (shape -> 2)::integer then
    perform ledger_private.check_size(path, size, (shape -> 2)::integer, 'items');
    perform ledger_private.fail('invalid', path,
      format('%s needs at least %s, but has %s.', path, shape -> 1, size));
  end if;
  for i in 0 .. size - 1 loop
    item_path := format('%s[%s]', path, i);
    if value -> i = 'null' then
      perform ledger_private.fail('missing', item_path, item_path || ' is null.');
    end if;
    items[i + 1] := ledger_private.parse(value -> i, shape -> 0, item_path);
  end loop;
  return to_jsonb(items);
end;
$$;

create function ledger_private.parse_object(value jsonb, shape jsonb, path text) returns jsonb
language plpgsql stable set search_path = '' as $$
declare
  labels text[] := array(select jsonb_object_keys(shape));
  names text[] := string_to_array(replace(array_to_string(labels, ' '), '?', ''), ' ');
  parsed jsonb := '{}'::jsonb;
  field text;
begin
  if value - names <> '{}' then
    field := ledger_private.field_path(path, (select left(min(name), 80) from jsonb_object_keys(value - names) name));
    perform ledger_private.fail('unknown_field', field,
      format('%s is not a known field. The fields are: %s.', field, array_to_string(names, ', ')));
  end if;
  for i in 1 .. cardinality(names) loop
    if value -> names[i] <> 'null' then
      parsed := parsed || jsonb_build_object(names[i],
        ledger_private.parse(value -> names[i], shape -> labels[i], ledger_private.field_path(path, names[i])));
    elsif names[i] = labels[i] then
      field := ledger_private.field_path(path, names[i]);
      perform ledger_private.fail('missing', field, field || ' is required.');
    end if;
  end loop;
  return parsed;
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

-- Ids are opaque to callers, so a malformed one is simply an id that finds nothing.
create function ledger_private.as_id(value text) returns bigint
language plpgsql stable set search_path = '' as $$
begin
  return case when ledger_private.unmet_by_text(value, 'id') is null then value::bigint end;
end;
$$;

create function ledger_private.as_uuid(value text) returns uuid
language plpgsql stable set search_path = '' as $$
begin
  return case when ledger_private.unmet_by_text(value, 'uuid') is null then value::uuid end;
end;
$$;

create function ledger_private.refuse_unknown(field text, value text, noun text) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail('not_found', field,
    format('%s is %s, but this book has no such %s.', field, ledger_private.shown(to_jsonb(value)), noun));
end;
$$;
