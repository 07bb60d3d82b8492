import { base64 } from "@scure/base";
import { z } from "zod";
import { asOperator } from "../_lib/database.ts";
import { type Adapter, credentials } from "../_lib/gateways/adapter.ts";
import { adapters } from "../_lib/gateways/index.ts";
import { createFunction, refusal } from "../_lib/http.ts";

const app = createFunction("webhooks");

app.post("/:gateway/:connection_id", async (c) => {
  const { gateway, connection_id } = c.req.param();
  const connection = await asOperator("gateway_credentials", { connection_id }, credentials);
  const adapter = adapters.get(gateway);
  if (!adapter || connection.gateway !== gateway) {
    throw refusal(404, "not_found", "There is no such connection.", "connection_id");
  }

  const body = new Uint8Array(await c.req.arrayBuffer());
  if (!(await adapter.verify({ headers: c.req.raw.headers, body }, connection))) {
    throw refusal(401, "bad_signature", "The signature is missing, or does not match this connection's secret.");
  }

  const event = { body: base64.encode(body), ...read(adapter, body) };
  return c.json(await asOperator("receive_gateway_event", { connection_id, event }, z.object({ status: z.string() })));
});

/** A signed body that cannot be read is stored too, with the cause, for a person to see. */
function read(adapter: Adapter, body: Uint8Array): object {
  try {
    return adapter.read(new TextDecoder().decode(body));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    return { type: "unreadable", facts: [], error: cause.slice(0, 500) };
  }
}

Deno.serve(app.fetch);
