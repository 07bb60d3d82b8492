import { type Account, type AccountType, type Denomination, MoneyError, parseMoney } from "../../../../shared/index.ts";
import { currencyChoices } from "../../entry/regions.ts";
import { useSession } from "../../session.ts";
import { typed } from "../../ui/amounts.ts";
import { type Choices, Field, useOptions } from "../../ui/fields.tsx";
import { FieldError, Form, useForm, type Values } from "../../ui/form.tsx";
import { words } from "../../ui/text.tsx";
import { codeFor } from "./code.ts";
import { unitName } from "./currencies.tsx";

export const TYPES: AccountType[] = ["asset", "liability", "equity", "income", "expense"];

interface AccountsProps {
  all: Account[];
  close(): void;
}

function floorOf(text: string | undefined, denomination: Denomination): bigint | undefined {
  try {
    return text?.trim() ? parseMoney(text, denomination) : undefined;
  } catch (error) {
    throw error instanceof MoneyError ? new FieldError("floor", error.message) : error;
  }
}

export function AddAccount({ all, close }: AccountsProps) {
  const { book, details } = useSession();

  function twinOf({ code = "", name = "", type }: Values): Account | undefined {
    const isNamesake = (account: Account) =>
      account.type === type && account.name.toLowerCase() === name.trim().toLowerCase();
    return all.find((account) => account.code === code.trim()) ?? all.find(isNamesake);
  }

  // Not part of the save, which must replay when it is sent again.
  async function checkTwin(values: Values) {
    const twin = twinOf(values);
    if (!twin) return null;
    if (twin.archived && twin.type === values.type) {
      return <p>The book has {twin.name} already, archived. It will be restored as it was, with its history.</p>;
    }
    if (twin.code === values.code?.trim()) throw new FieldError("code", `${twin.name} has this code already.`);
    throw new FieldError("name", `The book has ${twin.name} already.`);
  }

  async function add(values: Values, key: string) {
    const twin = twinOf(values);
    if (twin?.archived) {
      await book.accounts.restore(twin.code);
      return `${twin.name} was archived, and is now restored.`;
    }
    const { code = "", name = "", type, currency, parent, floor } = values;
    const wanted = {
      code: code.trim(),
      name: name.trim(),
      type: type as AccountType,
      currency,
      parent: parent || undefined,
    };
    // Only the ledger knows how many decimal places a currency that is new to the book has.
    const trial = { code: key, type: wanted.type, currency };
    const { exponent } = floor ? (await book.accounts.create(trial, { dry_run: true })).account : details;
    const denomination = { ...details, currency: currency ?? details.currency, exponent };
    const { status, account } = await book.accounts.create({ ...wanted, floor: floorOf(floor, denomination) });
    if (status !== "replayed") return `${account.name} added.`;
    return `${account.name} was already there${account.archived ? ", and is archived" : ""}.`;
  }

  return (
    <Form
      id="add-account"
      initial={{ type: "expense", currency: details.currency }}
      action="Add the account"
      onDone={close}
      preview={checkTwin}
      submit={add}
    >
      <Field name="name" label="Name" onChange={(name) => ({ code: codeFor(name) })} />
      <div class="row">
        <Field name="code" label="Code" hint="Short, for files and programs." />
        <Field
          name="type"
          label="Type"
          choices={TYPES.map((type) => [type, words(type)])}
          onChange={() => ({ parent: "" })}
        />
      </div>
      <CurrencyField />
      <PlaceAndFloor all={all} />
    </Form>
  );
}

function CurrencyField() {
  const { book, details } = useSession();
  const units: Choices = useOptions(() => book.units.list().toArray()).map((unit) => [unit.code, unitName(unit)]);
  const choices = new Map([[details.currency, details.currency], ...units, ...currencyChoices()]);
  return <Field name="currency" label="Currency" choices={[...choices]} />;
}

function PlaceAndFloor({ all, account }: { all: Account[]; account?: Account }) {
  const { values } = useForm();
  const type = account?.type ?? values.type;
  const parents: Choices = all
    .filter((other) => other.type === type && other !== account && (!other.archived || other.code === account?.parent))
    .map(({ code, name }) => [code, name]);
  return (
    <div class="row">
      <Field
        name="parent"
        label="Under"
        optional
        choices={[["", "No other account"], ...parents]}
        hint="Reports add it up there."
      />
      {!account?.managed_as && (
        <Field
          name="floor"
          label="Lowest balance"
          type="money"
          optional
          hint="An entry that would go below it is refused."
        />
      )}
    </div>
  );
}

export function EditAccount({ account, all, close }: AccountsProps & { account: Account }) {
  const { book, denominationOf } = useSession();
  const { code, floor } = account;
  const present = {
    name: account.name,
    parent: account.parent ?? "",
    floor: typed(floor ?? undefined, denominationOf(code)),
    archived: account.archived ? "yes" : "",
  };
  return (
    <Form
      id={`account:${code}`}
      initial={present}
      action="Save"
      onDone={close}
      submit={async (values) => {
        const { status, account: saved } = await book.accounts.update(code, {
          name: values.name?.trim(),
          parent: values.parent || null,
          archived: Boolean(values.archived),
          floor: values.floor === present.floor ? undefined : (floorOf(values.floor, denominationOf(code)) ?? null),
        });
        return status === "replayed" ? "Nothing was changed." : `${saved.name} saved.`;
      }}
    >
      <Field name="name" label="Name" />
      <PlaceAndFloor all={all} account={account} />
      {!account.managed_as && <Field name="archived" label="Archived: it takes no new entries" type="checkbox" />}
    </Form>
  );
}
