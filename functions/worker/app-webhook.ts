import { Buffer } from "node:buffer";
import { createHmac } from "node:crypto";
import { z } from "zod";
import { waitAskedBy } from "../../shared/retry-after.ts";
import type { Reply } from "../../shared/sdk/scope.ts";
import { asOperator } from "../_lib/database.ts";
import { post } from "./post.ts";
import type { Handler } from "./task.ts";

const TIMEOUT_SECONDS = 15;

const payload = z.object({ endpoint_id: z.string(), body: z.string() });

/** Delivers an event in the Standard Webhooks format. The receiver can tell a repeat, so any doubt is retried. */
export const appWebhook: Handler = async (task) => {
  const { endpoint_id, body } = payload.parse(task.payload);
  const which = { book_id: task.book_id, endpoint_id };
  const to = await asOperator("endpoint_credentials", which);
  if (!to.active) return { state: "failed", error: "The endpoint is disabled." };

  const headers = signedHeaders(to, `msg_${task.book_id}_${task.id}`, body);
  const posted = await post(to.url, { headers, body, timeout_seconds: TIMEOUT_SECONDS });
  if ("problem" in posted) return { state: "retry", error: `The endpoint ${posted.problem}` };

  const { response } = posted;
  // Never read: it may be endless, and the book's members can see a task's error.
  await response.body?.cancel().catch(() => {});
  if (response.ok) return { state: "done" };
  if (response.status === 410) {
    await asOperator("disable_endpoint", which);
    return { state: "failed", error: "The endpoint answered 410, and is now disabled." };
  }
  return { state: "retry", error: `The endpoint answered ${response.status}.`, wait_seconds: waitAskedBy(response) };
};

function signedHeaders(to: Reply<"endpoint_credentials">, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = [to.secrets, ...to.retired_secrets]
    .map(({ secret }) => Buffer.from(secret.slice("whsec_".length), "base64"))
    .map((key) => `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`);
  return {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.join(" "),
  };
}
