import { z } from "zod";

export const task = z.object({
  book_id: z.string(),
  id: z.union([z.string(), z.number()]),
  attempt: z.number(),
  kind: z.string(),
  payload: z.unknown(),
});
export type Task = z.infer<typeof task>;

export interface Outcome {
  state: "done" | "retry" | "continue" | "failed" | "delivery_unknown";
  error?: string;
  wait_seconds?: number;
  result?: object;
}

/** A handler that throws is retried, so one that must not run twice catches its own errors. */
export type Handler = (task: Task) => Promise<Outcome>;
