-- Lets this transaction past the append-only triggers, or shuts the door again. No API role can write this row.
create function ledger_private.allow_erasure(allowed boolean) returns void
language plpgsql set search_path = '' as $$
begin
  delete from ledger_private.erasures e where e.transaction_id = pg_current_xact_id();
  insert into ledger_private.erasures select pg_current_xact_id() where allowed;
end;
$$;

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
language plpgsql security definer set search_path = '' as $$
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

create function ledger_private.erase_payer(book_id text, payer text) returns jsonb
language plpgsql security definer set search_path = '' as $$
declare
  book ledger_private.books := ledger_private.lock_book_alone(book_id, 'manage');
  erased ledger_private.payers := ledger_private.find_payer(book, payer);
  invoice_ids bigint[] := array(select i.id from ledger_private.invoices i where i.book_id = book.id and i.payer_id = erased.id);
  credit_ids bigint[] := array(select c.id from ledger_private.credits c where c.book_id = book.id and c.payer_id = erased.id);
  personal constant text[] := array['name', 'phone', 'email', 'subject', 'memo'];
begin
  perform ledger_private.allow_erasure(true);
  update ledger_private.payers p set name = 'Erased', phone = null, email = null where p.book_id = book.id and p.id = erased.id;
  update ledger_private.invoices i set subject = null, memo = null where i.book_id = book.id and i.id = any (invoice_ids);
  update ledger_private.credits c set memo = null where c.book_id = book.id and c.id = any (credit_ids);
  update ledger_private.receipts r
  set content = r.content || jsonb_build_object('payer', 'Erased', 'items', array(
    select item || '{"subject": null}' from jsonb_array_elements(r.content -> 'items') item))
  where r.book_id = book.id and r.credit_id = any (credit_ids);
  update ledger_private.schedule_versions v set posts = jsonb_build_object('invoice', (v.posts -> 'invoice') - personal)
  where v.book_id = book.id and v.posts #>> '{invoice,payer}' = erased.code;

  -- The copies: what each key was first used with, what waits for or went to an endpoint, and the gateway's own words.
  update ledger_private.keys k set content = (k.content - personal) #- '{invoice,subject}' #- '{invoice,memo}'
  where k.book_id = book.id and (k.id = erased.id or erased.code in (k.content ->> 'payer', k.content #>> '{invoice,payer}'));
  update ledger_private.tasks t
  set payload = t.payload #- '{body,data,invoice,subject}' #- '{body,data,invoice,memo}' #- '{body,data,payment,memo}'
    #- '{body,data,schedule,invoice,subject}' #- '{body,data,schedule,invoice,memo}'
  where t.book_id = book.id and jsonb_path_exists(t.payload, 'lax $.body.data.**.payer ? (@ == $code)',
    jsonb_build_object('code', erased.code));
  update ledger_private.gateway_events e set body = null
  where e.book_id = book.id and e.body is not null and exists (
    select from ledger_private.facts f
    where f.book_id = book.id and f.credit_id = any (credit_ids) and position(convert_to(f.reference, 'UTF8') in e.body) > 0);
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
  if exists (select from ledger_private.books) then
    raise exception 'onceledger still holds books. Export them, erase each with ledger.erase_book, and try again.';
  end if;
  perform cron.unschedule(j.jobname) from cron.job j where j.jobname like 'onceledger\_%';
  delete from vault.secrets s where s.name like 'onceledger:%';
  -- Schema ledger itself stays, empty: dropping a schema that is still exposed takes the whole API down.
  drop schema ledger, ledger_private cascade;
  create schema ledger;
end;
$$;
