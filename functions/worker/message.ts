import { z } from "zod";
import { bothDates } from "../../shared/calendar/both-dates.ts";
import { oneLine } from "../../shared/cause.ts";
import { formatMoney } from "../../shared/money.ts";
import { waitAskedBy } from "../../shared/retry-after.ts";
import type { Arguments, Reply } from "../../shared/sdk/scope.ts";
import { asOperator } from "../_lib/database.ts";
import { type Account, callbackUrl, openAccount } from "../_lib/twilio.ts";
import { isolate } from "./isolate.ts";
import { post } from "./post.ts";
import type { Handler, Outcome } from "./task.ts";

const TIMEOUT_SECONDS = 15;
const RECORDING_SECONDS = 5;

type Payload = Arguments<"message_details">["payload"];
type Details = NonNullable<Reply<"message_details">["message"]>;

const accepted = z.object({ sid: z.string().regex(/^\w{1,64}$/), status: z.string().regex(/^\w{1,64}$/) });
const complaint = z.object({ code: z.number(), message: z.string() });

/** Tells a payer by SMS or WhatsApp. What throws before the send is retried. */
export const message: Handler = async (task) => {
  const { book_id } = task;
  const payload = task.payload as Payload;
  const { message, wait_seconds } = await asOperator("message_details", { book_id, payload });
  if (wait_seconds) return { state: "continue", wait_seconds };
  if (!message) return { state: "done", result: { status: "not_sent" } };

  const account = await openAccount(book_id);
  const form = compose(account, payload, message);
  if (account.webhooks_url) form.set("StatusCallback", callbackUrl(account, book_id, task.id, task.attempt));
  // Cut off during the send, nobody would know whether it went out. A fresh isolate takes it instead.
  if (!isolate.willLast(TIMEOUT_SECONDS + RECORDING_SECONDS)) return { state: "continue" };
  return send(account, form, message.to);
};

function compose(account: Account, { event, channel }: Payload, message: Details) {
  const { sms, whatsapp } = account.templates[event] ?? {};
  const { sms_from, whatsapp_from } = account;
  if (channel === "sms" && sms && sms_from) {
    return new URLSearchParams({
      To: message.to,
      [/^MG[0-9a-f]{32}$/.test(sms_from) ? "MessagingServiceSid" : "From"]: sms_from,
      // One pass, so that a value is never read as a template.
      Body: sms.replace(/\{(\w+)\}/g, (_, name: string) => textOf(name, message)),
    });
  }
  if (channel === "whatsapp" && whatsapp && whatsapp_from) {
    const numbered = whatsapp.variables.map((name, index) => [index + 1, asVariable(textOf(name, message))]);
    return new URLSearchParams({
      To: `whatsapp:${message.to}`,
      From: `whatsapp:${whatsapp_from}`,
      ContentSid: whatsapp.content_sid,
      ContentVariables: JSON.stringify(Object.fromEntries(numbered)),
    });
  }
  if (channel !== "sms" && channel !== "whatsapp") {
    throw new Error(`This worker cannot send by ${channel}. Deploy the functions again.`);
  }
  throw new Error(`The book has no ${channel} template for ${event}.`);
}

/** WhatsApp refuses new lines, tabs and runs of spaces, and Twilio fills an empty value with the template's sample. */
function asVariable(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim() || "-";
}

function textOf(name: string, { variables, currency, exponent, locale, calendar }: Details): string {
  if (name === "amount") return formatMoney(variables.amount, { currency, exponent, locale: locale ?? undefined });
  if (name === "date") return bothDates(variables.date, { calendar });
  if (name === "link" && !variables.link) {
    throw new Error("The template uses link. Configure payer_page_url for invoices, and functions_url for receipts.");
  }
  return String(variables[name as keyof typeof variables] ?? "");
}

/** Twilio has no idempotency key, so once the request may have left, nothing here throws. */
async function send(account: Account, body: URLSearchParams, phone: string): Promise<Outcome> {
  const { account_sid, api_url = "https://api.twilio.com", secrets } = account;
  const login = btoa(`${account_sid}:${secrets.auth_token}`);
  const url = new URL(`/2010-04-01/Accounts/${account_sid}/Messages.json`, api_url);
  const posted = await post(url, {
    headers: { authorization: `Basic ${login}` },
    body,
    timeout_seconds: TIMEOUT_SECONDS,
  });
  if ("problem" in posted) {
    return { state: posted.mayHaveArrived ? "delivery_unknown" : "retry", error: `Twilio ${posted.problem}` };
  }

  const { response } = posted;
  const reply: unknown = await response.json().catch(() => undefined);
  if (response.ok) return { state: "done", result: accepted.safeParse(reply).data };

  const { data } = complaint.safeParse(reply);
  const cause = `Twilio answered ${response.status}${data ? `, error ${data.code}: ${data.message}` : "."}`;
  // A task outlives the erasure of its payer's number.
  const hidden = [login, secrets.auth_token, phone];
  const error = oneLine(
    hidden.reduce((text, value) => text.replaceAll(value, "[hidden]"), cause),
    400,
  );
  if (response.status === 429) return { state: "retry", error, wait_seconds: waitAskedBy(response) };
  return { state: response.status >= 500 ? "delivery_unknown" : "failed", error };
}
