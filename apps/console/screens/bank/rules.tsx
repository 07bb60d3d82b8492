import { type AccountSuggestion, formatMoney, parseMoney, type StatementRule } from "../../../../shared/index.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { typed } from "../../ui/amounts.ts";
import { Confirm } from "../../ui/confirm.tsx";
import { counted } from "../../ui/counted.ts";
import { Field, useAccountNames } from "../../ui/fields.tsx";
import { Form, type Values } from "../../ui/form.tsx";
import { InstitutionField } from "../../ui/institutions.tsx";
import { Dialog, Opener } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { PagedTable, Table } from "../../ui/table.tsx";
import { labelOf } from "../../ui/text.tsx";
import { lineColumns } from "./columns.tsx";
import { useOtherAccounts } from "./post.tsx";

const OBSTACLES: Record<NonNullable<AccountSuggestion["obstacle"]>, string> = {
  likely_duplicate: "Left: the book seems to have it",
  period_closed: "Left: its period is closed",
  voided: "Left: it was posted there and voided",
};

export function Rules({ account }: { account: string }) {
  const { book, denominationOf } = useSession();
  const nameOf = useAccountNames();
  const rules = useLoad(() => book.bank.rules.list({ limit: 1000 }).toArray());

  function conditionOf(rule: StatementRule): string {
    const money = (amount: bigint) => formatMoney(amount, denominationOf(rule.account));
    return [
      rule.direction ? `Money ${rule.direction}` : "Any line",
      rule.contains && `with “${rule.contains}”`,
      rule.min_amount !== null && `from ${money(rule.min_amount)}`,
      rule.max_amount !== null && `up to ${money(rule.max_amount)}`,
      rule.statement_account && `on ${nameOf(rule.statement_account)}`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  return (
    <div class="stack">
      <div class="heading">
        <p class="soft">A rule suggests an account for the lines that fit it. It never posts by itself.</p>
        <div class="actions">
          <Opener opens={{ by_rules: "post" }} needs="post">
            Post by rules
          </Opener>
          <Opener opens={{ add: "rule" }} needs="post">
            Add a rule
          </Opener>
        </div>
      </div>
      <Loaded from={rules}>
        {(all) => (
          <>
            <Table
              label="Rules"
              rows={all.toSorted((a, b) => b.priority - a.priority || conditionOf(a).localeCompare(conditionOf(b)))}
              empty="There are no rules yet."
              columns={[
                { heading: "Lines", cell: (rule) => <span class="typed">{conditionOf(rule)}</span> },
                { heading: "Go to", cell: (rule) => nameOf(rule.account) },
                { heading: "Priority", numeric: true, minor: true, cell: ({ priority }) => priority },
                {
                  heading: "",
                  numeric: true,
                  cell: ({ code }) => (
                    <Opener opens={{ rule: code }} needs="post">
                      Change
                    </Opener>
                  ),
                },
              ]}
            />
            <Dialog param="rule" title="Change the rule" needs="post">
              {(code, close) => {
                const rule = all.find((one) => one.code === code);
                if (!rule) return <p class="empty">This rule has been removed.</p>;
                return (
                  <>
                    <RuleForm account={rule.statement_account ?? account} rule={rule} close={close} />
                    <Confirm
                      id={`bank-rule-remove:${code}`}
                      action="Remove the rule"
                      danger
                      onDone={close}
                      submit={async () =>
                        (await book.bank.rules.remove(code)).status === "replayed"
                          ? "This rule was removed already."
                          : "The rule is removed."
                      }
                    >
                      What a rule has posted stays when it is changed or removed.
                    </Confirm>
                  </>
                );
              }}
            </Dialog>
          </>
        )}
      </Loaded>
      <Dialog param="add" title="Add a rule" needs="post">
        {(_, close) => <RuleForm account={account} close={close} />}
      </Dialog>
      <Dialog param="by_rules" title="Post by rules" needs="post" wide>
        {(_, close) => <PostByRules account={account} close={close} />}
      </Dialog>
    </div>
  );
}

function RuleForm({ account, rule, close }: { account: string; rule?: StatementRule; close(): void }) {
  const { book, denominationOf } = useSession();
  const nameOf = useAccountNames();
  const asText = (value: StatementRule[keyof StatementRule]) =>
    typeof value === "bigint" ? typed(value, denominationOf(rule?.account)) : String(value ?? "");
  const initial = Object.fromEntries(Object.entries(rule ?? { priority: 0 }).map(([name, is]) => [name, asText(is)]));

  async function submit(values: Values, key: string) {
    const given = (name: string) => values[name]?.trim() || undefined;
    const amount = (text?: string) => (text ? parseMoney(text, denominationOf(values.account)) : undefined);
    const { status } = await book.bank.rules.set({
      code: rule?.code ?? key,
      account: values.account ?? "",
      contains: given("contains"),
      direction: given("direction") as "in" | "out" | undefined,
      min_amount: amount(given("min_amount")),
      max_amount: amount(given("max_amount")),
      statement_account: given("statement_account"),
      priority: Number(values.priority),
      memo: given("memo"),
      segment: given("segment"),
    });
    return status === "replayed" ? "The rule is unchanged." : "The rule is saved.";
  }

  return (
    <Form id={`bank-rule:${rule?.code ?? ""}`} initial={initial} action="Save the rule" submit={submit} onDone={close}>
      <Field name="contains" label="Description contains" optional hint="Such as a shop's name, in any case." />
      <div class="row">
        <RuleAccount account={account} rule={rule} />
        <InstitutionField />
      </div>
      <div class="row">
        <Field
          name="direction"
          label="Direction"
          optional
          choices={[
            ["", "In or out"],
            ["in", "Money in"],
            ["out", "Money out"],
          ]}
        />
        <Field
          name="statement_account"
          label="Statements of"
          optional
          choices={[
            ["", "Any account"],
            [account, nameOf(account)],
          ]}
        />
      </div>
      <div class="row">
        <Field name="min_amount" label="Least amount" type="money" optional />
        <Field name="max_amount" label="Greatest amount" type="money" optional />
      </div>
      <div class="row">
        <Field name="memo" label="Memo" optional hint="In place of the description." />
        <Field name="priority" label="Priority" type="number" hint="If several rules fit, the highest wins." />
      </div>
    </Form>
  );
}

function RuleAccount({ account, rule }: { account: string; rule?: StatementRule }) {
  const nameOf = useAccountNames();
  const choices = useOtherAccounts(account);
  if (rule && !choices.some(([code]) => code === rule.account)) choices.push([rule.account, nameOf(rule.account)]);
  return <Field name="account" label="Goes to" choices={choices} />;
}

export function PostByRules({ account, close }: { account: string; close(): void }) {
  const { book } = useSession();
  const nameOf = useAccountNames();

  function fateOf(line: AccountSuggestion) {
    if (!line.account) return <span class="soft">Left: no rule fits</span>;
    return line.obstacle ? <span class="soft">{labelOf(OBSTACLES, line.obstacle)}</span> : nameOf(line.account);
  }

  async function submit() {
    const { results, left } = await book.bank.rules.post(account);
    const posted = results.length > 0 ? `${counted(results.length, "line")} posted` : "Nothing was posted";
    return `${posted}, and ${left.length} left for you.`;
  }

  return (
    <>
      <p class="soft">
        This is what the <a href={linkTo("bank/rules", { account })}>rules</a> will do with the unmatched lines.
      </p>
      <PagedTable
        label="What the rules will post"
        list={(paging) => book.bank.rules.suggest(account, paging)}
        empty="Every line is matched."
        columns={[
          ...lineColumns<AccountSuggestion>(account, ({ description }) => description),
          { heading: "Goes to", cell: fateOf },
        ]}
      />
      <Form id={`bank-by-rules:${account}`} action="Post these lines" submit={submit} onDone={close} />
    </>
  );
}
