import type { AgedDues } from "../../../../shared/index.ts";
import { useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { Filter } from "../../ui/fields.tsx";
import { Facts } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { Money } from "../../ui/text.tsx";
import { PayerLink } from "./payer-field.tsx";

const AGES: [keyof AgedDues, string][] = [
  ["not_yet_due", "Not yet due"],
  ["days_1_30", "1–30 days late"],
  ["days_31_60", "31–60 days"],
  ["days_61_90", "61–90 days"],
  ["over_90", "Over 90 days"],
  ["due", "Total owed"],
];

export function Dues() {
  const { book, details } = useSession();
  const as_of = useRoute().params.get("as_of") ?? details.today;
  return (
    <div class="stack">
      <div class="filters">
        <Filter name="as_of" label="As of" type="date" fallback={details.today} />
      </div>
      <Loaded from={useLoad(() => book.billing.duesByAge(as_of), [as_of])}>
        {(totals) => (
          <div class="figures">
            <Facts of={Object.fromEntries(AGES.map(([age, label]) => [label, <Money of={totals[age]} />]))} />
          </div>
        )}
      </Loaded>
      <PagedTable
        label="Dues"
        list={(paging) => book.billing.dues({ ...paging, as_of })}
        inputs={[as_of]}
        empty="Nobody owes anything on this day."
        columns={[
          { heading: "Payer", cell: ({ payer, name }) => <PayerLink code={payer} name={name} /> },
          { heading: "Code", minor: true, cell: ({ payer }) => payer },
          ...AGES.map(([age, heading]) => ({
            heading,
            numeric: true,
            minor: age !== "due",
            cell: (row: AgedDues) => (row[age] === 0n ? <span class="soft">–</span> : <Money of={row[age]} />),
          })),
        ]}
      />
    </div>
  );
}
