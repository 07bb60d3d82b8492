import { createHmac } from "node:crypto";
import { answer, startReceiver } from "./receiver.ts";

export const ACCOUNT_SID = `AC${"0".repeat(32)}`;
export const AUTH_TOKEN = "auth-token-under-test";

export function twilioSignature(token: string, url: string, fields: Record<string, string>): string {
  const pairs = Object.keys(fields)
    .sort()
    .map((name) => name + fields[name]);
  return createHmac("sha1", token)
    .update(url + pairs.join(""))
    .digest("base64");
}

/** Twilio's Messages API on loopback, until the test ends. */
export async function startTwilio() {
  const server = await startReceiver((response, request) => {
    const isKnown =
      request.path === `/2010-04-01/Accounts/${ACCOUNT_SID}/Messages.json` &&
      request.headers.authorization === `Basic ${btoa(`${ACCOUNT_SID}:${AUTH_TOKEN}`)}`;
    const reply = isKnown
      ? answer(201, { sid: "SM1", status: "queued" })
      : answer(401, { code: 20003, message: "Authenticate" });
    reply(response, request);
  });
  const messages = () => server.received.map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
  return {
    ...server,
    messages,
    /** Calls back about the first message, and returns the HTTP status. */
    async report(MessageStatus: string, { token = AUTH_TOKEN, ErrorCode = "" } = {}): Promise<number> {
      const url = String(messages()[0]?.StatusCallback);
      const fields = { MessageStatus, MessageSid: "SM1", ErrorCode, To: "+919800000001" };
      const headers = { "x-twilio-signature": twilioSignature(token, url, fields) };
      const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) });
      await response.arrayBuffer();
      return response.status;
    },
  };
}
