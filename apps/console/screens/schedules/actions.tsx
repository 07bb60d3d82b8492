import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Book, Schedule } from "../../../../shared/index.ts";
import { setParams, useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { Field } from "../../ui/fields.tsx";
import { Form, type Values } from "../../ui/form.tsx";
import { outcome } from "../../ui/outcome.ts";
import { Day } from "../../ui/text.tsx";
import { ChangeSchedule } from "./change.tsx";
import { type Details, nameOf } from "./details.tsx";
import { countedPosts, PostsAmount } from "./posts.tsx";

interface Step {
  param: string;
  title: string;
  action: string;
  danger?: boolean;
  initial?(schedule: Schedule): Values;
  /** `on` is the date or the change that the step is about. */
  explain(on: string, details: Details): ComponentChildren;
  preview?(book: Book, id: string): Promise<ComponentChildren>;
  run(book: Book, id: string, on: string, values: Values): Promise<{ status: string }>;
  said: string;
}

/** A dialog that says what a step will do, takes it, and goes back to the schedule. */
function confirmed({ param, title, action, danger, initial, explain, preview, run, said }: Step) {
  function ConfirmStep(details: Details) {
    const { schedule } = details;
    const { book } = useSession();
    const [on] = useState(useRoute().params.get("on") ?? "");
    async function submit(values: Values) {
      return outcome(await run(book, schedule.id, on, values), said);
    }
    return (
      <Form
        id={`${param}:${schedule.id}:${on}`}
        initial={initial?.(schedule)}
        action={action}
        danger={danger}
        preview={preview && (() => preview(book, schedule.id))}
        submit={submit}
        onDone={() => setParams({ [param]: null, on: null, schedule: schedule.id })}
      >
        <h3 class="typed">{nameOf(schedule)}</h3>
        {explain(on, details)}
      </Form>
    );
  }
  return { param, title, show: ConfirmStep, wide: false };
}

export const ACTIONS = [
  { param: "change", title: "Change schedule", show: ChangeSchedule, wide: true },
  confirmed({
    param: "unchange",
    title: "Take back a change",
    action: "Take back",
    explain: (id, { versions }) => (
      <p>
        The change from <Day of={versions.find((version) => version.id === id)?.effective_on ?? null} /> is dropped, and
        the earlier terms go on. This is possible until something has posted under it.
      </p>
    ),
    run: (book, id, change) => book.schedules.cancelChange(id, change),
    said: "Change taken back.",
  }),
  confirmed({
    param: "rename",
    title: "Rename schedule",
    action: "Rename",
    initial: (schedule) => ({ name: nameOf(schedule) }),
    explain: () => <Field name="name" label="Name" hint="The memo of what it posts stays. Change alters that." />,
    run: (book, id, _, { name = "" }) => book.schedules.rename(id, name),
    said: "Schedule renamed.",
  }),
  confirmed({
    param: "pause",
    title: "Pause schedule",
    action: "Pause",
    explain: () => <p>What is due through today still posts. After that, nothing does until it is resumed.</p>,
    run: (book, id) => book.schedules.pause(id),
    said: "Schedule paused.",
  }),
  confirmed({
    param: "resume",
    title: "Resume schedule",
    action: "Resume",
    explain: () => <p>It goes on from today. What fell due while it was paused never posts.</p>,
    run: (book, id) => book.schedules.resume(id),
    said: "Schedule resumed.",
  }),
  confirmed({
    param: "skip",
    title: "Skip a date",
    action: "Skip",
    explain: (on) => (
      <p>
        What is due for <Day of={on} /> will not post, unless you take the skip back. Later dates are unchanged.
      </p>
    ),
    run: (book, id, on) => book.schedules.skip(id, on),
    said: "Date skipped.",
  }),
  confirmed({
    param: "early",
    title: "Post early",
    action: "Post now",
    explain: (on, { schedule }) => (
      <p>
        What is due for <Day of={on} /> posts now, dated today, and not again on its day.{" "}
        {on === schedule.next_on && (
          <>
            It comes to <PostsAmount of={schedule} />.
          </>
        )}
      </p>
    ),
    run: (book, id, on) => book.schedules.postEarly(id, on),
    said: "Posted early.",
  }),
  confirmed({
    param: "restore",
    title: "Take back a skip or an early post",
    action: "Take back",
    explain: (on, { exceptions }) => (
      <p>
        {exceptions.some((it) => it.on === on && it.outcome === "posted_early") && "What was posted early is voided. "}
        What is due for <Day of={on} /> will post on its own day, or at once if that day has passed.
      </p>
    ),
    run: (book, id, on) => book.schedules.restore(id, on),
    said: "Taken back. The date posts on its own day.",
  }),
  confirmed({
    param: "end",
    title: "End schedule",
    action: "End schedule",
    danger: true,
    initial: ({ ends_on }) => ({ through: ends_on ?? "" }),
    explain: () => (
      <>
        <p>What it has posted stays. You can take the end back later.</p>
        <Field name="through" label="Last day" type="date" optional hint="Leave it empty to end now." />
      </>
    ),
    run: (book, id, _, { through }) => book.schedules.end(id, through || undefined),
    said: "The schedule's end is set.",
  }),
  confirmed({
    param: "revive",
    title: "Take back the end",
    action: "Take back the end",
    explain: () => <p>It goes on as if it had never ended.</p>,
    async preview(book, id) {
      const { posted, schedule } = await book.schedules.cancelEnd(id, { dry_run: true });
      return posted === 0 ? null : (
        <p>This will post {countedPosts(posted, schedule)} at once, for the dates since it ended.</p>
      );
    },
    run: (book, id) => book.schedules.cancelEnd(id),
    said: "The end is taken back.",
  }),
];
