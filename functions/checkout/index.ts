import { z } from "zod";
import { GatewayError } from "../../shared/gateways/error.ts";
import { gatewayId } from "../../shared/gateways/fields.ts";
import { asOperator, env } from "../_lib/database.ts";
import { openConnection, receive } from "../_lib/gateways/connections.ts";
import { createFunction, ownPath, readJson, refusal } from "../_lib/http.ts";

const anyObject = z.looseObject({});

const quote = z.object({
  book_id: z.string(),
  book_name: z.string(),
  connection_id: z.string(),
  payer: z.object({ code: z.string(), name: z.string(), email: z.string().nullish(), phone: z.string().nullish() }),
  amount: z.coerce.bigint(),
  currency: z.string(),
  invoices: z.unknown(),
});

const order = z.object({
  connection_id: z.string(),
  reference: z.string(),
  remote_id: z.string().nullish(),
  paid: z.boolean(),
  return_url: z.string().nullish(),
});

const app = createFunction();

// The address is the payer's credential, and what it shows is theirs alone.
app.use(async (c, next) => {
  await next();
  c.header("cache-control", "no-store");
  c.header("referrer-policy", "no-referrer");
});

app.get("/:token{[\\w.-]+}", async (c) =>
  c.json(await asOperator("payer_page", { token: c.req.param("token") }, anyObject)),
);

app.post("/:token{[\\w.-]+}/order", async (c) => {
  const token = c.req.param("token");
  const request = (await c.req.text()) ? await readJson(c, anyObject) : {};
  const sale = await asOperator("quote_checkout", { token, request }, quote);
  const { book_id, connection_id, payer, amount, currency, invoices } = sale;

  const { connection, adapter } = await openConnection(connection_id);
  const returnUrl = (reference: string) =>
    `${env.SUPABASE_URL}${ownPath(c)}/${encodeURIComponent(token)}/return/${reference}`;
  const { reference, remote_id, browser } = await adapter
    .createOrder({ ...sale, returnUrl }, connection)
    .catch(asBadGateway);

  // Nobody can pay an order before we answer, so one that fails to register is harmless.
  const details = { connection_id, reference, remote_id, payer: payer.code, amount, invoices };
  await asOperator("register_order", { book_id, details }, anyObject);
  return c.json({ gateway: connection.gateway, order: reference, amount: String(amount), currency, ...browser });
});

app.post("/:token{[\\w.-]+}/confirm", async (c) => {
  const token = c.req.param("token");
  const body = await readJson(c, z.strictObject({ order: gatewayId }));
  return c.json({ paid: await confirm(token, await findOrder(token, body.order)).catch(asBadGateway) });
});

// Whatever the browser brings back from the gateway is ignored.
app.on(["GET", "POST"], "/:token{[\\w.-]+}/return/:order{[\\w-]+}", async (c) => {
  const { token, order: reference } = c.req.param();
  const found = await findOrder(token, reference);
  // The payer goes on their way even so: the webhook will post the payment.
  const paid = await confirm(token, found).catch((error: unknown) => {
    console.error(`Confirming ${found.reference} failed. ${error}`);
    return false;
  });
  if (found.return_url) return c.redirect(found.return_url, 303);
  return c.text(
    paid
      ? "Your payment has been received. You can close this page."
      : "No payment is confirmed yet. If you were charged, do not pay again: it will be recorded shortly.",
  );
});

function findOrder(token: string, reference: string) {
  return asOperator("checkout_order", { token, reference }, order);
}

async function confirm(token: string, found: z.infer<typeof order>): Promise<boolean> {
  if (found.paid) return true;
  const { connection, adapter } = await openConnection(found.connection_id);
  for (const { body, ...reading } of await adapter.confirm(found, connection)) {
    if (reading.facts.length === 0) continue;
    await receive(connection.id, new TextEncoder().encode(body), { type: "confirmation", ...reading });
  }
  return (await findOrder(token, found.reference)).paid;
}

function asBadGateway(error: unknown): never {
  throw error instanceof GatewayError ? refusal(502, "gateway_error", error.message) : error;
}

Deno.serve(app.fetch);
