import { z } from "zod";
import { oneLine } from "../../cause.ts";
import { toDecimal } from "../../money.ts";
import type { Credentials, Refunds, WantedRefund } from "../adapter.ts";
import { GatewayError } from "../error.ts";
import { unixNow } from "../fields.ts";
import { command } from "./api.ts";
import { noActions, payuId, RUPEE, rupees, word } from "./fields.ts";
import { verifyPayment } from "./questions.ts";

/** Codes that come as a failure, and yet say that the refund exists, is under way, or can be asked for later. */
const UNDECIDED = new Set("100 101 102 104 106 107 109 112 120 122 123 126 127 214 225 226 227 500 502".split(" "));

const refund = z.object({
  action: word.pipe(z.literal("refund")),
  request_id: payuId,
  token: z.string().nullish(),
  status: word,
  amt: rupees,
});
const otherAction = z.object({ action: word.refine((name) => name !== "refund") }).transform(() => null);
const actions = z.union([
  z.record(z.string(), z.union([refund, otherAction])).transform((all) => Object.values(all)),
  noActions.transform(() => []),
]);
const outcome = z.union([
  z.object({ status: z.literal("1"), request_id: payuId }),
  z.object({ status: z.literal("0"), error_code: z.string().regex(/^\d{3}$/), msg: z.string() }),
]);

async function mihpayidOf({ payment, alias }: WantedRefund, connection: Credentials): Promise<string> {
  if (alias) return alias;
  const { facts, state } = await verifyPayment(payment, connection);
  // A second success under one txnid, or a line that came without its txnid, goes by its mihpayid.
  const mihpayid = state === "not found" ? payuId.safeParse(payment).data : facts[0]?.alias;
  if (!mihpayid) throw new GatewayError(`PayU has no captured payment ${payment}.`);
  return mihpayid;
}

export const refunds: Refunds = {
  async find(wanted, connection) {
    const var1 = await mihpayidOf(wanted, connection);
    const shape = z.object({ transaction_details: z.object({ [var1]: actions }) });
    const { reply } = await command(connection, { command: "check_action_status", var1, var2: "payuid" }, shape);
    const all = (reply.transaction_details[var1] ?? []).flatMap((action) => action ?? []);

    const found = all.find(({ token, request_id }) => token === wanted.token || request_id === wanted.reference);
    if (found) {
      const status = found.status === "success" ? "made" : found.status === "failure" ? "failed" : "pending";
      return { reference: found.request_id, amount: found.amt, at: unixNow(), status };
    }
    const doubtful = wanted.wasSent && all.find(({ token, amt }) => !token && amt === wanted.amount);
    if (!doubtful) return undefined;
    throw new GatewayError(`PayU lists refund ${doubtful.request_id} of this amount, without saying whose it is.`);
  },

  async send(wanted, connection) {
    const fields = {
      command: "cancel_refund_transaction",
      var1: await mihpayidOf(wanted, connection),
      var2: wanted.token,
      var3: toDecimal(wanted.amount, RUPEE.exponent),
    };
    const { reply } = await command(connection, fields, outcome);
    if (reply.status === "1")
      return { reference: reply.request_id, amount: wanted.amount, at: unixNow(), status: "pending" };
    const refusal = `PayU answered ${reply.error_code}: ${oneLine(reply.msg, 300)}`;
    if (UNDECIDED.has(reply.error_code)) throw new GatewayError(refusal);
    return { refusal };
  },
};
