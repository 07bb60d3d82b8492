-- platform.sql makes a minimal auth.users, and Supabase Lite would take that for its own table.
-- This adds the columns that it lacks, from Lite's definition, which install.ts has just made as pg_temp.users.
do $$
declare
  definition text;
begin
  for definition in
    select concat_ws(' ',
      quote_ident(attname),
      format_type(atttypid, atttypmod),
      case when attnotnull then 'not null' end,
      case when attgenerated = '' then 'default ' || pg_get_expr(adbin, adrelid)
      else 'generated always as (' || pg_get_expr(adbin, adrelid) || ') stored' end
    )
    from pg_attribute
    left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
    where attrelid = 'pg_temp.users'::regclass and attnum > 0
      and attname not in (select attname from pg_attribute where attrelid = 'auth.users'::regclass)
    -- A generated column comes after those that it reads.
    order by attgenerated, attnum
  loop
    execute 'alter table auth.users add column ' || definition;
  end loop;
end;
$$;
