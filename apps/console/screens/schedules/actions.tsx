import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Book } from "../../../../shared/index.ts";
import { setParams, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { Field } from "../../ui/fields.tsx";
import { Form, type Values } from "../../ui/form.tsx";
import { Day } from "../../ui/text.tsx";
import { ChangeSchedule } from "./composer.tsx";
import { type Details, nameOf } from "./details.tsx";

interface Step {
  param: string;
  title: string;
  action: string;
  danger?: boolean;
  explain(on: string): ComponentChildren;
  run(schedules: Book["schedules"], id: string, on: string, values: Values): Promise<unknown>;
  said: string;
}

/** A dialog that says what a step will do, takes it, and goes back to the schedule. */
function confirmed({ param, title, action, danger, explain, run, said }: Step) {
  function Confirm({ schedule }: Details) {
    const { book } = useSession();
    const [on] = useState(useRoute().params.get("on") ?? "");
    return (
      <Form
        id={`${param}:${schedule.id}:${on}`}
        action={action}
        danger={danger}
        submit={(values) => run(book.schedules, schedule.id, on, values).then(() => said)}
        onDone={() => setParams({ [param]: null, on: null, schedule: schedule.id })}
      >
        <h3 class="typed">{nameOf(schedule)}</h3>
        {explain(on)}
      </Form>
    );
  }
  return { param, title, show: Confirm, wide: false };
}

export const ACTIONS = [
  { param: "change", title: "Change schedule", show: ChangeSchedule, wide: true },
  confirmed({
    param: "pause",
    title: "Pause schedule",
    action: "Pause",
    explain: () => <p>What is due through today still posts. After that, nothing does until it is resumed.</p>,
    run: (schedules, id) => schedules.pause(id),
    said: "Schedule paused.",
  }),
  confirmed({
    param: "resume",
    title: "Resume schedule",
    action: "Resume",
    explain: () => <p>It goes on from today. What fell due while it was paused never posts.</p>,
    run: (schedules, id) => schedules.resume(id),
    said: "Schedule resumed.",
  }),
  confirmed({
    param: "skip",
    title: "Skip a date",
    action: "Skip",
    danger: true,
    explain: (on) => (
      <p>
        What is due for <Day of={on} /> will never post. Later dates are unchanged.
      </p>
    ),
    run: (schedules, id, on) => schedules.skip(id, on),
    said: "Date skipped.",
  }),
  confirmed({
    param: "early",
    title: "Post early",
    action: "Post now",
    explain: (on) => (
      <p>
        What is due for <Day of={on} /> posts now, dated today, and not again on its day.
      </p>
    ),
    run: (schedules, id, on) => schedules.postEarly(id, on),
    said: "Posted early.",
  }),
  confirmed({
    param: "end",
    title: "End schedule",
    action: "End for good",
    danger: true,
    explain: () => (
      <>
        <p>An ended schedule cannot be resumed. What it has posted stays.</p>
        <Field name="through" label="Last day" type="date" optional hint="Leave it empty to end now." />
      </>
    ),
    run: (schedules, id, _, { through }) => schedules.end(id, through || undefined),
    said: "The schedule's end is set.",
  }),
];
