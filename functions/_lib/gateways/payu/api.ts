import { parse } from "lossless-json";
import { z } from "zod";
import { parseMoney } from "../../../../shared/money.ts";
import { sha512Hex } from "../../../../shared/signatures.ts";
import { type Credentials, unixSeconds } from "../adapter.ts";
import { callGateway, GatewayError } from "../call.ts";

export const RUPEE = { currency: "INR", exponent: 2 };

/** Every number stays text, since PayU's ids reach 18 digits. */
export function parseJson(text: string): unknown {
  return parse(text, null, (digits) => digits);
}

export const rupees = z
  .string()
  .regex(/^\d{1,15}(\.\d\d?0{0,10})?$/, "Not an amount in rupees")
  .transform((text) => parseMoney(text, RUPEE, { decimal: "." }));

export const indianTime = z
  .string()
  .transform((text) => Date.parse(`${text.replace(" ", "T")}+05:30`) / 1000)
  .pipe(unixSeconds);

export const payuId = z
  .string()
  .trim()
  .regex(/^\d{1,30}$/, "Not an id of PayU's");

export function keyAndSalt({ secrets, merchant_id }: Credentials) {
  return { key: secrets.key_id ?? merchant_id, salt: secrets.key_secret ?? secrets.webhook_secret };
}

/** The key and salt of a connection that may be used to ask PayU, or to take a payment. */
export function login(connection: Credentials): { key: string; salt: string } {
  const { key, salt } = keyAndSalt(connection);
  if (!salt) throw new GatewayError("The payu connection has no salt. Set it as key_secret.");
  // PayU names no currency, so nothing later would notice.
  if (connection.currency !== RUPEE.currency) {
    throw new GatewayError(`PayU counts in INR, but the book is in ${connection.currency}.`);
  }
  return { key, salt };
}

export async function command<Reply>(
  connection: Credentials,
  fields: { command: string; var1: string; var2?: string },
  reply: z.ZodType<Reply>,
) {
  const { key, salt } = login(connection);
  const hash = await sha512Hex([key, fields.command, fields.var1, salt].join("|"));
  return callGateway(connection, {
    origin: connection.mode === "live" ? "https://info.payu.in" : "https://test.payu.in",
    path: "/merchant/postservice.php?form=2",
    body: new URLSearchParams({ key, ...fields, hash }),
    reply,
    parse: parseJson,
  });
}
