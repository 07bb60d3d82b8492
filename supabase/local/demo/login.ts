import { createHmac } from "node:crypto";

/** As random as the data folder's secret key, and the same at every start. It does not give the key away. */
export function demoSecret(secretKey: string, purpose: string): string {
  return createHmac("sha256", secretKey).update(`demo ${purpose}`).digest("hex").slice(0, 20);
}

/** The address differs too, so that new keys over old data get a login that works. */
export function demoLogin(secretKey: string): { email: string; password: string } {
  return {
    email: `demo-${demoSecret(secretKey, "email").slice(0, 4)}@example.com`,
    password: demoSecret(secretKey, "password"),
  };
}
