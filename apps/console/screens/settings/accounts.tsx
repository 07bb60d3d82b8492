import type { Account, AccountType } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import { Field } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import { Dialog, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { Table } from "../../ui/table.tsx";
import { Badge, words } from "../../ui/text.tsx";

const TYPES: AccountType[] = ["asset", "liability", "equity", "income", "expense"];

const byTypeAndName = (a: Account, b: Account) =>
  TYPES.indexOf(a.type) - TYPES.indexOf(b.type) || a.name.localeCompare(b.name);

export function Accounts() {
  const { accounts } = useSession().book;
  return (
    <Loaded from={useLoad(() => accounts.list({ include_archived: true, limit: 1000 }).toArray())}>
      {(all) => (
        <div class="stack">
          <div class="heading">
            <p class="soft">An account keeps its code and type for good. One that is no longer used can be archived.</p>
            <Opener opens={{ add: "account" }} needs="post" primary>
              Add an account
            </Opener>
          </div>
          <Table
            label="Accounts"
            rows={all.toSorted(byTypeAndName)}
            empty="No accounts yet."
            columns={[
              {
                heading: "Name",
                cell: ({ name, archived, managed_as }) => (
                  <>
                    {name} {archived && <Badge>Archived</Badge>} {managed_as && <Badge>Automatic</Badge>}
                  </>
                ),
              },
              { heading: "Code", minor: true, cell: ({ code }) => <code>{code}</code> },
              { heading: "Type", cell: ({ type }) => words(type) },
              {
                heading: "",
                numeric: true,
                cell: ({ code }) => (
                  <Opener opens={{ edit: code }} needs="post">
                    Edit
                  </Opener>
                ),
              },
            ]}
          />
          <Dialog param="add" title="Add an account" needs="post">
            {(_, close) => (
              <Form
                id="add-account"
                action="Add the account"
                onDone={close}
                submit={async ({ code = "", name, type }) => {
                  await accounts.create({ code, name, type: type as AccountType });
                  return `${name} added.`;
                }}
              >
                <Field name="name" label="Name" />
                <div class="row">
                  <Field name="code" label="Code" hint="Short, for files and programs." />
                  <Field name="type" label="Type" choices={TYPES.map((type) => [type, words(type)])} />
                </div>
              </Form>
            )}
          </Dialog>
          <Dialog param="edit" title="Edit an account" needs="post">
            {(code, close) => <EditAccount account={all.find((account) => account.code === code)} close={close} />}
          </Dialog>
        </div>
      )}
    </Loaded>
  );
}

function EditAccount({ account, close }: { account?: Account; close(): void }) {
  const { accounts } = useSession().book;
  if (!account) return <p class="empty">There is no such account.</p>;
  const { code } = account;
  return (
    <Form
      id={`account:${code}`}
      initial={{ name: account.name, archived: account.archived ? "yes" : "" }}
      action="Save"
      onDone={close}
      submit={async ({ name = "", archived }) => {
        if (Boolean(archived) !== account.archived) await (archived ? accounts.archive(code) : accounts.restore(code));
        if (name !== account.name) await accounts.rename(code, name);
        return `${name} saved.`;
      }}
    >
      <Field name="name" label="Name" />
      {!account.managed_as && <Field name="archived" label="Archived: it takes no new entries" type="checkbox" />}
    </Form>
  );
}
