// What the gateways sign their messages with, and so what an app's own tests sign them with.
import { hex } from "@scure/base";

const utf8 = new TextEncoder();

type Message = Uint8Array | string;
type Fields = Record<string, string | undefined>;

function bytesOf(message: Message) {
  return typeof message === "string" ? utf8.encode(message) : new Uint8Array(message);
}

/** HMAC-SHA256 in lower-case hex: Razorpay's `X-Razorpay-Signature`. */
export async function hmacHex(secret: string, message: Message): Promise<string> {
  const key = await crypto.subtle.importKey("raw", utf8.encode(secret), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  return hex.encode(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytesOf(message))));
}

export async function sha512Hex(message: Message): Promise<string> {
  return hex.encode(new Uint8Array(await crypto.subtle.digest("SHA-512", bytesOf(message))));
}

/** The `v1` of `Stripe-Signature: t=<unixSeconds>,v1=<this>`. */
export async function stripeSignature(secret: string, unixSeconds: number, body: Message): Promise<string> {
  const signed = await new Blob([`${unixSeconds}.`, bytesOf(body)]).arrayBuffer();
  return hmacHex(secret, new Uint8Array(signed));
}

const PAYU_HASHED = [
  "key",
  "txnid",
  "amount",
  "productinfo",
  "firstname",
  "email",
  "udf1",
  "udf2",
  "udf3",
  "udf4",
  "udf5",
];

function payuValues(fields: Fields): string[] {
  return [...PAYU_HASHED.map((name) => fields[name] ?? ""), "", "", "", "", ""];
}

/** The `hash` of the form that a browser posts to PayU. */
export function payuRequestHash(salt: string, fields: Fields): Promise<string> {
  return sha512Hex([...payuValues(fields), salt].join("|"));
}

/** The `hash` of PayU's payment webhook. */
export function payuResponseHash(salt: string, fields: Fields): Promise<string> {
  const charges = fields.additionalCharges === undefined ? [] : [fields.additionalCharges];
  return sha512Hex([...charges, salt, fields.status ?? "", ...payuValues(fields).reverse()].join("|"));
}
