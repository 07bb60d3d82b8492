import { hex } from "@scure/base";

const utf8 = new TextEncoder();

/** HMAC-SHA256 in lower-case hex: what Razorpay signs a webhook with, and so what an app's own tests sign one with. */
export async function hmacHex(secret: string, message: Uint8Array | string): Promise<string> {
  const key = await crypto.subtle.importKey("raw", utf8.encode(secret), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  const bytes = typeof message === "string" ? utf8.encode(message) : new Uint8Array(message);
  return hex.encode(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes)));
}
