import { addDays, rules, Schedule } from "../model.ts";
import { type Scene, type Story, transfer } from "../story.ts";

function newTerms(scene: Scene, from: string) {
  const version = { from, rrule: scene.random.pick(Object.keys(rules)), amount: scene.amount() };
  return {
    version,
    terms: { key: scene.key, rrule: version.rrule, entry: { lines: transfer(version.amount, "rent", "bank") } },
  };
}

export const createSchedule: Story = async (scene) => {
  const start = addDays(scene.book.today, -scene.random.between(0, 10));
  const { version, terms } = newTerms(scene, start);
  const created = await scene.write<{ schedule: { id: string } }>("create_schedule", { schedule: { ...terms, start } });
  if (!created) return;
  const schedule = new Schedule(created.schedule.id, [version]);
  for (let day = start; day <= scene.book.today; day = addDays(day, 1)) schedule.reach(day);
  scene.book.schedules.push(schedule);
};

/** One a round for each schedule, since the order of two changes would decide the result. */
export async function changeSchedule(scene: Scene, schedule: Schedule): Promise<void> {
  const { today } = scene.book;
  const schedule_id = schedule.id;
  const action = scene.random.pick(["change", "change", "pause", "skip", "post"]);
  if (action === "change") {
    const { version, terms } = newTerms(scene, addDays(today, 1));
    await scene.write("change_schedule", { schedule_id, change: { ...terms, effective_on: version.from } });
    schedule.versions.push(version);
  } else if (schedule.paused || action === "pause") {
    await scene.write(schedule.paused ? "resume_schedule" : "pause_schedule", { schedule_id });
    schedule.paused = !schedule.paused;
    schedule.reach(today);
  } else {
    let occurs_on = addDays(today, 1);
    while (!schedule.owedOn(occurs_on)) occurs_on = addDays(occurs_on, 1);
    await scene.write(`${action}_occurrence`, { schedule_id, occurs_on });
    schedule.occurrences.set(occurs_on, action === "skip" ? 0 : schedule.owedOn(occurs_on));
  }
}

export const catchUp: Story = async (scene) => {
  while ((await scene.ask<{ has_more: boolean }>("catch_up")).has_more);
};

export const sweep: Story = async ({ client }) => {
  while (await client.ask<boolean>("sweep_step"));
};
