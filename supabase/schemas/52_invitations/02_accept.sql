create function ledger_private.join_as_member(
  book ledger_private.books, invitation ledger_private.invitations, invitee uuid
) returns void
language plpgsql set search_path = '' as $$
declare
  present_role text := ledger_private.role_of(book, invitee);
begin
  -- An owner who tries their own link does not use it up.
  if present_role <> invitation.role or invitee = invitation.made_by then
    perform ledger_private.fail('already_joined', 'token', format(
      'You are already in this book as %s, and an invitation changes no role. The link is still unused.', present_role));
  end if;
  perform ledger_private.assign_role(book, invitee, invitation.role, 'user_id');
  update ledger_private.members m set shows_email = true where m.book_id = book.id and m.user_id = invitee;
end;
$$;

create function ledger_private.join_as_employee(
  book ledger_private.books, invitation ledger_private.invitations, invitee uuid
) returns void
language plpgsql set search_path = '' as $$
declare
  employee ledger_private.employees;
begin
  perform ledger_private.lock_payroll(book);
  employee := ledger_private.invited_employee(invitation);
  perform ledger_private.refuse_linked_employee('token') where employee.user_id <> invitee;
  employee.user_id := invitee;
  perform ledger_private.save_employee(employee);
  perform ledger_private.forget_missing_user(book, 'employee', employee.code);
end;
$$;

-- `caller` is the signed-in user, or null for the operator.
create function ledger_private.accept_invitation(caller uuid, token text, user_id text) returns jsonb
language plpgsql set search_path = '' as $$
declare
  invitation ledger_private.invitations := ledger_private.invitation_by_token(token);
  invitee uuid;
  book ledger_private.books;
  employee ledger_private.employees;
  member_role text;
  state text;
begin
  if lower(user_id) <> caller::text then
    perform ledger_private.fail('forbidden', null, 'Only the operator accepts an invitation for someone else.');
  end if;
  invitee := coalesce(caller, ledger_private.parse_argument('user_id', user_id, 'uuid')::uuid);
  if invitation.id is null or ledger_private.is_erasing(invitation.book_id) then
    perform ledger_private.fail('bad_token', 'token', 'This link is not valid. Check that it was copied whole.');
  end if;

  book := ledger_private.lock_book(invitation.book_id);
  perform ledger_private.lock_members(book.id::text);
  -- Read again: whoever held the lock may have used or revoked it.
  invitation := ledger_private.invitation_by_token(token);
  state := ledger_private.invitation_state(invitation);
  if state = 'open' and invitation.id is not null then
    if invitation.role is null then
      perform ledger_private.join_as_employee(book, invitation, invitee);
    else
      perform ledger_private.join_as_member(book, invitation, invitee);
    end if;
    update ledger_private.invitations i set accepted_by = invitee, accepted_at = ledger_private.now()
    where i.book_id = book.id and i.id = invitation.id;
  elsif invitation.accepted_by is distinct from invitee then
    perform ledger_private.refuse_invitation(state);
  end if;

  employee := ledger_private.invited_employee(invitation);
  member_role := case when invitation.role is not null then ledger_private.role_of(book, invitee) end;
  -- Someone who has since been removed does not come back by a replay, and learns nothing from it.
  if member_role is null and employee.user_id is distinct from invitee then
    perform ledger_private.refuse_invitation(state);
  end if;
  return jsonb_build_object('status', ledger_private.status(state = 'accepted', 'updated'), 'book_id', book.id::text,
    'book_name', book.name, 'role', member_role, 'employee', employee.code, 'employee_name', employee.name);
end;
$$;

create function ledger_private.refuse_invitation(state text) returns void
language plpgsql stable set search_path = '' as $$
begin
  perform ledger_private.fail('link_expired', 'token', format('This invitation has %s. Ask for a new one.',
    case state when 'accepted' then 'been used' when 'expired' then 'expired' else 'been revoked' end));
end;
$$;
