create function ledger_private.lock_members(book_id text) returns void
language plpgsql set search_path = '' as $$
begin
  perform pg_advisory_xact_lock(hashtextextended('members:' || book_id, 0));
end;
$$;

-- Changes of members wait for each other, but not for writers, or a member could stay by keeping slow calls going.
-- A call that is under way ends under the role with which it began.
create function ledger_private.authorize_member_change(book_id text, duty text) returns ledger_private.books
language plpgsql set search_path = '' as $$
begin
  perform ledger_private.authorize_write(book_id, duty);
  perform ledger_private.lock_members(book_id);
  return ledger_private.authorize(book_id, duty);
end;
$$;

-- Null for someone who is no member.
create function ledger_private.role_of(book ledger_private.books, member uuid) returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select m.role from ledger_private.members m where m.book_id = book.id and m.user_id = member);
end;
$$;

-- It runs with its caller's rights, and no API role may read auth.users.
create function ledger_private.email_of(user_id uuid) returns text
language plpgsql stable set search_path = '' as $$
begin
  return (select nullif(u.email, '') from auth.users u where u.id = user_id);
end;
$$;

create function ledger_private.refuse_unknown_user(field text, user_id uuid) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail('not_found', field, format('%s is "%s", but there is no such user.', field, user_id));
end;
$$;

-- Once an employee or a wallet is given a user, or none, the one whom a restore left out has no claim to it.
create function ledger_private.forget_missing_user(book ledger_private.books, kind text, code text) returns void
language plpgsql set search_path = '' as $$
begin
  delete from ledger_private.missing_users u
  where u.book_id = book.id and u.kind = forget_missing_user.kind and u.name = code collate "C";
end;
$$;

-- Gives a user a role, or none. Returns whether they had it already.
create function ledger_private.assign_role(book ledger_private.books, member uuid, new_role text, field text)
returns boolean
language plpgsql set search_path = '' as $$
declare
  old_role text := ledger_private.role_of(book, member);
begin
  delete from ledger_private.missing_users u where u.book_id = book.id and u.user_id = member and u.kind = 'member';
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
  perform ledger_private.refuse_unknown_user(field, member);
  return null;
end;
$$;

create function ledger_private.set_member(book ledger_private.books, caller uuid, user_id uuid, role text) returns jsonb
language plpgsql set search_path = '' as $$
declare
  is_new boolean := ledger_private.role_of(book, user_id) is null;
  replayed boolean := ledger_private.assign_role(book, user_id, role, 'user_id');
begin
  if is_new and caller is not null then
    update ledger_private.members m set shows_email = false where m.book_id = book.id and m.user_id = set_member.user_id;
  end if;
  return jsonb_build_object('status', ledger_private.status(replayed, 'updated'),
    'member', jsonb_build_object('user_id', user_id, 'role', role));
end;
$$;

create function ledger_private.remove_member(book ledger_private.books, user_id uuid) returns jsonb
language plpgsql set search_path = '' as $$
begin
  return jsonb_build_object('status',
    ledger_private.status(ledger_private.assign_role(book, user_id, null, 'user_id'), 'updated'));
end;
$$;

create function ledger_private.list_members(book ledger_private.books, caller uuid, filter jsonb) returns jsonb
language plpgsql stable set search_path = '' as $$
begin
  return ledger_private.page(array(
    select jsonb_build_object('user_id', m.user_id, 'role', m.role,
      'email', case when m.shows_email or caller is null or m.user_id = caller then ledger_private.email_of(m.user_id) end)
    from ledger_private.members m
    where m.book_id = book.id and (m.user_id > (filter ->> 'cursor')::uuid) is not false
    order by m.user_id limit ledger_private.fetch_size(filter)), filter, 'user_id');
end;
$$;
