import { useState } from "preact/hooks";
import { addDays } from "../../../../shared/calendar/days.ts";
import {
  type AccountSuggestion,
  formatMoney,
  LedgerError,
  type LinePosting,
  parseMoney,
  type StoredStatementLine,
} from "../../../../shared/index.ts";
import { abs, sumOf } from "../../../../shared/money/arithmetic.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { counted } from "../../ui/counted.ts";
import { type Choices, Field, useAccountChoices } from "../../ui/fields.tsx";
import { FieldError, Form, useForm, type Values } from "../../ui/form.tsx";
import { InstitutionField } from "../../ui/institutions.tsx";
import { Table } from "../../ui/table.tsx";
import { Day } from "../../ui/text.tsx";
import { METHODS } from "../fees/credits.tsx";
import { PayerField } from "../fees/payer-field.tsx";
import { lineColumns } from "./columns.tsx";

const MAX_LINES = 200;

interface PostProps {
  account: string;
  lines: StoredStatementLine[];
  /** What the rules say of a single line. */
  byRule?: AccountSuggestion;
  close(): void;
}

const splitsOf = (values: Values) => Array.from({ length: Number(values.splits) }, (_, index) => index);

/** Makes lines of a statement entries, or a payer's payments. */
export function PostLines({ account, lines, byRule, close }: PostProps) {
  const { book, details, denominationOf } = useSession();
  const [duplicate, setDuplicate] = useState<{ entry?: string; schedule?: string }>();
  const denomination = denominationOf(account);
  const only = lines.length === 1 ? lines[0] : undefined;
  const firstOpen = details.closed_through ? addDays(details.closed_through, 1) : "";
  const openDay = ({ date }: StoredStatementLine) => (date < firstOpen ? firstOpen : date);

  function otherSide(values: Values, line: StoredStatementLine): Partial<LinePosting> {
    if (values.as === "payment") return { payer: values.payer, method: values.method as LinePosting["method"] };
    const segment = values.segment || undefined;
    if (values.as === "entry") return { account: values.account, segment };
    const splits = splitsOf(values)
      .filter((index) => values[`share${index}`]?.trim())
      .map((index) => ({
        account: values[`account${index}`] ?? "",
        amount: parseMoney(values[`share${index}`] ?? "", denomination),
      }));
    const whole = abs(line.amount);
    if (sumOf(splits) === whole) return { splits, segment };
    const [given, wanted] = [sumOf(splits), whole].map((amount) => formatMoney(amount, denomination));
    throw new FieldError("share0", `The shares come to ${given}, but the line is for ${wanted}.`);
  }

  async function submit(values: Values, key: string) {
    const postings = lines.map((line) => ({
      key,
      line_id: line.id,
      date: values.date ?? openDay(line),
      memo: values.memo?.trim() || undefined,
      allow_duplicate: values.allow_duplicate === "yes" || undefined,
      ...otherSide(values, line),
    }));
    const { results } = await send(postings).catch(explain);
    const added = results.filter(({ status }) => status !== "replayed").length;
    const text = added > 0 ? `${counted(added, "line")} posted and matched.` : "This was posted already.";
    if (!only) return text;
    return { text, link: { href: linkTo("journal", { entry: results[0]?.entry.id }), label: "See the entry" } };
  }

  async function send(postings: LinePosting[]) {
    const [first] = postings;
    return only && first ? { results: [await book.bank.post(first)] } : book.bank.postBatch(postings);
  }

  function explain(error: unknown): never {
    if (!(error instanceof LedgerError && error.code === "likely_duplicate")) throw error;
    const { entry_id, schedule_id } = error.details as Record<string, string | undefined>;
    setDuplicate({ entry: entry_id, schedule: schedule_id });
    const line = lines[Number(/\[(\d+)\]/.exec(error.field ?? "")?.[1] ?? 0)];
    const cause = entry_id ? "seems to be in the book already" : "is about to be posted by a schedule";
    throw new Error(`“${line?.description ?? "The line"}” ${cause}, so nothing was posted. Match it instead.`);
  }

  if (lines.length > MAX_LINES) return <p class="empty">Pick at most {MAX_LINES} lines, or post them by a rule.</p>;
  const ways: Choices = [["entry", "An entry, to one account"]];
  if (only) ways.push(["split", "An entry, split among accounts"]);
  if (lines.every(({ amount }) => amount > 0n)) ways.push(["payment", "A payer's payment"]);
  const suggested = { account: byRule?.account ?? "", segment: byRule?.segment ?? "", memo: byRule?.memo ?? "" };

  return (
    <Form
      id={`bank-post:${lines.map(({ id }) => id)}`}
      initial={{ as: "entry", method: "transfer", splits: "2", ...suggested, ...(only && { date: openDay(only) }) }}
      action={only ? "Post the line" : `Post ${counted(lines.length, "line")}`}
      submit={submit}
      onDone={close}
    >
      {!only && (
        <Table
          label="Lines to post"
          rows={lines}
          empty=""
          columns={lineColumns<StoredStatementLine>(account, ({ description }) => description)}
        />
      )}
      {lines.some(({ date }) => date < firstOpen) && (
        <div class="notice warn">
          <p>
            A line of a closed period is posted on <Day of={firstOpen} />, the first open day.
          </p>
        </div>
      )}
      <div class="row">
        <Field name="as" label="Post as" choices={ways} />
        {only && <Field name="date" label="Date" type="date" />}
      </div>
      <OtherSide account={account} />
      <Field name="memo" label="Memo" optional hint="Left empty, an entry takes the line's description." />
      {duplicate && (
        <Field
          name="allow_duplicate"
          label="It is other money, so post it anyway"
          type="checkbox"
          hint={
            <a href={duplicate.entry ? linkTo("journal", duplicate) : linkTo("schedules", duplicate)}>
              See what it looks like
            </a>
          }
        />
      )}
    </Form>
  );
}

/** The accounts that a line of this one can go to. */
export function useOtherAccounts(account: string): Choices {
  const { currency } = useSession().denominationOf(account);
  return useAccountChoices(
    (other) => !other.archived && !other.managed_as && other.code !== account && other.currency === currency,
  );
}

function OtherSide({ account }: { account: string }) {
  const { values, set } = useForm();
  const accounts = useOtherAccounts(account);

  if (values.as === "payment") {
    return (
      <>
        <PayerField />
        <Field name="method" label="Paid by" choices={Object.entries(METHODS)} />
      </>
    );
  }
  if (values.as === "entry") {
    return (
      <div class="row">
        <Field name="account" label="Account" choices={accounts} />
        <InstitutionField />
      </div>
    );
  }
  return (
    <>
      {splitsOf(values).map((index) => (
        <div class="row">
          <Field
            name={`account${index}`}
            label={`Account ${index + 1}`}
            choices={accounts}
            optional={!values[`share${index}`]}
          />
          <Field name={`share${index}`} label={`Share ${index + 1}`} type="money" optional={index > 0} />
        </div>
      ))}
      <div class="heading">
        <small>A charge that the bank took off is a negative share.</small>
        <button type="button" onClick={() => set({ splits: String(Number(values.splits) + 1) })}>
          Add an account
        </button>
      </div>
      <InstitutionField />
    </>
  );
}
