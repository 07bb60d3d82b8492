import { useSession } from "../../session.ts";
import { Field } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import { Card, Dialog, Opener } from "../../ui/layout.tsx";
import { PagedTable, Table } from "../../ui/table.tsx";
import { Day, formatDay, Moment } from "../../ui/text.tsx";

const weekdayOf = (day: string) => new Date(day).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" });

export function Holidays() {
  const { book, details } = useSession();
  return (
    <div class="stack">
      <div class="heading">
        <p class="soft">A schedule that keeps to working days moves off these, as it does off weekends.</p>
        <Opener opens={{ add: "holiday" }} needs="manage" primary>
          Add a holiday
        </Opener>
      </div>
      <Table
        label="Holidays"
        rows={details.holidays.toSorted().reverse()}
        empty="No holidays yet."
        columns={[
          { heading: "Date", cell: (day) => <Day of={day} /> },
          { heading: "Day", cell: weekdayOf },
          {
            heading: "",
            numeric: true,
            cell: (day) => (
              <Opener opens={{ remove: day }} needs="manage">
                Remove
              </Opener>
            ),
          },
        ]}
      />
      <Dialog param="add" title="Add a holiday" needs="manage">
        {(_, close) => (
          <Form
            id="add-holiday"
            action="Add the holiday"
            onDone={close}
            submit={async ({ day = "" }) => {
              await book.update({ add_holidays: [day] });
              return `${formatDay(day, details)} is a holiday.`;
            }}
          >
            <Field name="day" label="Date" type="date" hint="Only what has not posted yet will move." />
          </Form>
        )}
      </Dialog>
      <Dialog param="remove" title="Remove a holiday" needs="manage">
        {(day, close) => (
          <Form
            id={`remove-holiday:${day}`}
            action="Remove the holiday"
            onDone={close}
            submit={async () => {
              await book.update({ remove_holidays: [day] });
              return "Holiday removed.";
            }}
          >
            <p>
              <Day of={day} /> becomes an ordinary day.
            </p>
          </Form>
        )}
      </Dialog>
    </div>
  );
}

export function Periods() {
  const { book, details } = useSession();
  const { closed_through } = details;
  const actions = (
    <>
      {closed_through && (
        <Opener opens={{ reopen: "period" }} needs="manage">
          Reopen
        </Opener>
      )}
      <Opener opens={{ close: "period" }} needs="post" primary>
        Close a period
      </Opener>
    </>
  );
  return (
    <div class="stack">
      <Card
        title={closed_through ? `Closed through ${formatDay(closed_through, details)}` : "Every day is open"}
        actions={actions}
      >
        <p class="soft">Nobody can post to a closed day. What posts by itself lands on the first open day instead.</p>
      </Card>
      <PagedTable
        label="Closes and reopenings"
        list={(paging) => book.periods.events(paging)}
        empty="No period has been closed yet."
        columns={[
          { heading: "When", cell: (event) => <Moment of={event.recorded_at} /> },
          {
            heading: "What",
            cell: ({ action, closed_through, reason }) => (
              <>
                {action === "close" ? "Closed through" : "Reopened the days after"} <Day of={closed_through} />
                <small>{reason}</small>
              </>
            ),
          },
        ]}
      />
      <Dialog param="close" title="Close a period" needs="post">
        {(_, close) => (
          <Form
            id="close-period"
            action="Close the period"
            onDone={close}
            submit={async ({ through = "" }) => {
              const result = await book.periods.close(through);
              return `The book is closed through ${formatDay(result.closed_through ?? through, details)}.`;
            }}
          >
            <Field name="through" label="Last day to close" type="date" hint="Only an owner can reopen it." />
          </Form>
        )}
      </Dialog>
      <Dialog param="reopen" title="Reopen a period" needs="manage">
        {(_, close) => (
          <Form
            id="reopen-period"
            action="Reopen the period"
            danger
            onDone={close}
            submit={async ({ since = "", reason = "" }) => {
              await book.periods.reopen(since, reason);
              return `The book is open from ${formatDay(since, details)}.`;
            }}
          >
            <Field name="since" label="First day to reopen" type="date" hint="Every later day reopens too." />
            <Field name="reason" label="Reason" />
          </Form>
        )}
      </Dialog>
    </div>
  );
}
