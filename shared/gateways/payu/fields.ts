import { parse } from "lossless-json";
import { z } from "zod";
import { parseMoney } from "../../money.ts";
import { unixSeconds } from "../fields.ts";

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

export const word = z.string().trim().toLowerCase();

/** What `check_action_status` gives in place of an empty list. */
export const noActions = z.string().regex(/^no action status found/i);

export const payuId = z
  .string()
  .trim()
  .regex(/^\d{1,30}$/, "Not an id of PayU's");
