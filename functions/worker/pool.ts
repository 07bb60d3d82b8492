import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { GatewayError } from "../../shared/gateways/error.ts";
import { causeOf } from "../_lib/cause.ts";
import { asOperator } from "../_lib/database.ts";
import { type Handler, type Outcome, type Task, task } from "./task.ts";

const POOL_SIZE = 12;
// The platform allows a call 150 s and 2 s of CPU. What is left over goes to a fresh call.
const CLAIM_FOR_MS = 45_000;
/** A call's CPU, counted in ordinary tasks. A page of a report costs several. */
const BUDGET = 120;
const REPORT_PAGE_COST = 12;
const LEASE_SECONDS = 120;
const LOOK_AGAIN_MS = 1000;

const claimed = z.object({ tasks: z.array(task) });

/** Runs due tasks until there are none or the time or the budget is spent, and counts how they ended. */
export async function work(token: string, handlers: Map<string, Handler>) {
  const counts = { claimed: 0, done: 0, retry: 0, continue: 0, failed: 0, delivery_unknown: 0, unrecorded: 0 };
  const running = new Set<Promise<void>>();
  const stopAt = Date.now() + CLAIM_FOR_MS;
  let budget = BUDGET;
  const isSpent = () => budget <= 0 || Date.now() >= stopAt;

  async function claim(): Promise<Task[]> {
    // Any of them may turn out to be a page.
    const limit = Math.min(POOL_SIZE - running.size, Math.ceil(budget / REPORT_PAGE_COST));
    if (limit <= 0 || isSpent()) return [];
    const request = { token, limit, lease_seconds: LEASE_SECONDS };
    return (await asOperator("claim_tasks", { request }, claimed)).tasks;
  }

  try {
    for (;;) {
      const wasIdle = running.size === 0;
      for (const next of await claim()) {
        counts.claimed++;
        budget -= next.kind === "reconcile" ? REPORT_PAGE_COST : 1;
        const job = run(next, handlers).then((ending) => {
          counts[ending]++;
          running.delete(job);
        });
        running.add(job);
      }
      // The tasks still running may all be hanging, while others fall due.
      if (running.size > 0) await Promise.race([...running, sleep(LOOK_AGAIN_MS)]);
      // Otherwise a task ended during that claim, and may have made room for another of its destination.
      else if (wasIdle) return { counts, mayHaveMore: isSpent() };
    }
  } finally {
    await Promise.all(running);
  }
}

async function run(task: Task, handlers: Map<string, Handler>): Promise<Outcome["state"] | "unrecorded"> {
  const outcome = await attempt(task, handlers.get(task.kind));
  try {
    const args = { book_id: task.book_id, task_id: task.id, outcome: { ...outcome, attempt: task.attempt } };
    await asOperator("finish_task", args, z.unknown());
    return outcome.state;
  } catch (error) {
    // Its lease will run out, and SQL decides what then.
    console.error(`The outcome of task ${task.id} was not recorded: ${causeOf(error)}`);
    return "unrecorded";
  }
}

async function attempt(task: Task, handler: Handler | undefined): Promise<Outcome> {
  if (!handler) return { state: "retry", error: `This worker cannot run ${task.kind}. Deploy the functions again.` };
  try {
    return await handler(task);
  } catch (error) {
    const wait_seconds = error instanceof GatewayError ? error.wait_seconds : undefined;
    return { state: "retry", error: causeOf(error), wait_seconds };
  }
}
