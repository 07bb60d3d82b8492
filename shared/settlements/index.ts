import type { Report } from "../sdk/reconciliation.ts";
import { readSavedPayu } from "./payu.ts";
import { readSavedRazorpay } from "./razorpay.ts";
import { readSavedStripe } from "./stripe.ts";

const readers = { razorpay: readSavedRazorpay, payu: readSavedPayu, stripe: readSavedStripe };

/** Reads a saved reply of a gateway's settlement API. Anything but a whole report throws, and is never an empty day. */
export function readSavedReply(
  gateway: keyof typeof readers,
  text: string,
  book: { currency: string; exponent: number; time_zone: string },
): Report {
  const calendar = new Intl.DateTimeFormat("sv-SE", { timeZone: book.time_zone, dateStyle: "short" });
  return readers[gateway](text, book.currency, (seconds) => calendar.format(seconds * 1000));
}
