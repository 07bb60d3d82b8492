import { createFunction, refusal } from "../_lib/http.ts";
import { appWebhook } from "./app-webhook.ts";
import { gatewayEvent } from "./gateway-event.ts";
import { message } from "./message.ts";
import { work } from "./pool.ts";
import type { Handler } from "./task.ts";

declare const EdgeRuntime: { waitUntil(promise: Promise<unknown>): void } | undefined;

const handlers = new Map<string, Handler>([
  ["app_webhook", appWebhook],
  ["gateway_event", gatewayEvent],
  ["message", message],
]);

const app = createFunction("worker");

app.post("/", async (c) => {
  const token = c.req.header("x-worker-token");
  if (!token) throw refusal(403, "bad_token", "Send the worker's token in X-Worker-Token.");

  const working = work(token, handlers);
  // pg_net hangs up after five seconds, and the work must outlive that.
  if (typeof EdgeRuntime !== "undefined") EdgeRuntime.waitUntil(Promise.allSettled([working]));
  return c.json(await working);
});

Deno.serve(app.fetch);
