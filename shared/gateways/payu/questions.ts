import { z } from "zod";
import type { Answer, Credentials, Fact } from "../adapter.ts";
import { gatewayId, unixNow } from "../fields.ts";
import { command } from "./api.ts";
import { indianTime, noActions, payuId, rupees, word } from "./fields.ts";

export const question = z.object({
  about: z.enum(["payment", "refund", "dispute"]),
  /** The txnid, the refund's request_id, or the disputed payment's mihpayid. */
  id: gatewayId,
  /** The message says that money moved, so an API that says otherwise may only be behind. */
  moved: z.boolean(),
});
export type Question = z.infer<typeof question>;

const notFound = z.object({ status: z.literal("Not Found") }).transform(() => null);
const transaction = z.object({
  mihpayid: payuId,
  status: word,
  unmappedstatus: word,
  // What was asked for: `amt` moves with offers and with fees that the payer bears.
  transaction_amount: rupees,
  addedon: indianTime,
});

const action = z.object({ mihpayid: payuId, request_id: payuId, action: word, status: word, amt: rupees });
const otherAction = z.object({ action: word.refine((name) => !ACTIONS.has(name)) }).transform(() => null);
const actionsOrNone = z.union([z.record(z.string(), z.union([action, otherAction])), noActions.transform(() => null)]);

const ACTIONS = new Map<string, Fact["kind"]>([
  ["refund", "refund"],
  ["chargeback", "dispute"],
  ["chargeback reversal", "dispute_reversal"],
]);
const REFUND_UNDER_WAY = ["queued", "in progress", "requested", "od_hit", "pending"];

/** An error comes under HTTP 200 too, without details, so it fails this shape. */
function detailsOf<Details>(id: string, details: z.ZodType<Details>) {
  return z.object({ transaction_details: z.object({ [id]: details }) }).transform((r) => r.transaction_details[id]);
}

export async function verifyPayment(txnid: string, connection: Credentials) {
  const shape = detailsOf(txnid, z.union([transaction, notFound]));
  const { reply, text } = await command(connection, { command: "verify_payment", var1: txnid }, shape);
  // An authorisation has the status "success" too.
  if (reply?.status !== "success" || reply.unmappedstatus !== "captured") {
    return { body: text, facts: [], state: reply?.unmappedstatus ?? "not found" };
  }
  const { mihpayid: alias, transaction_amount: amount, addedon: at } = reply;
  const facts: Fact[] = [{ kind: "payment", reference: txnid, alias, order: txnid, amount, at }];
  return { body: text, facts, state: "captured" };
}

export async function answer({ about, id, moved }: Question, connection: Credentials): Promise<Answer> {
  if (about === "payment") {
    const { facts, state } = await verifyPayment(id, connection);
    const isOpen = facts.length === 0 && (moved || ["auth", "pending", "in progress", "initiated"].includes(state));
    return { facts, pending: isOpen ? `PayU has not captured ${id}: it is ${state}.` : undefined };
  }

  const fields = { command: "check_action_status", var1: id, ...(about === "dispute" && { var2: "payuid" }) };
  const shape = detailsOf(id, actionsOrNone);
  const { reply } = await command(connection, fields, shape);
  // Anybody can send these messages, so an id that PayU does not know is the end of it.
  if (!reply) return { facts: [] };

  const actions = Object.values(reply).filter((found) => found !== null);
  const facts = actions.flatMap(actionFacts);
  const isOpen =
    about === "refund"
      ? actions.some(({ status }) => status !== "success" && status !== "failure")
      : moved && !facts.some(({ kind }) => kind === "dispute");
  return { facts, pending: isOpen ? `PayU shows no final ${about} for ${id} yet.` : undefined };
}

function actionFacts({ action: name, status, request_id, mihpayid, amt }: z.infer<typeof action>): Fact[] {
  const kind = ACTIONS.get(name);
  if (!kind) return [];
  // The reply holds no time.
  const fact = { kind, reference: request_id, payment: mihpayid, amount: amt, at: unixNow() };
  if (kind === "refund" && status === "failure") return [fact, { ...fact, kind: "refund_failure" }];
  return status === "success" || (kind === "refund" && REFUND_UNDER_WAY.includes(status)) ? [fact] : [];
}
