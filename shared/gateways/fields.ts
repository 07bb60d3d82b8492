import { z } from "zod";

// What an adapter takes from a payload has one of these shapes, so that Postgres can always store it.
export const gatewayId = z.string().regex(/^[\w.:/@#+=-]{1,100}$/, "Not a well-formed id");
export const minorUnits = z.int().nonnegative().transform(BigInt);
export const unixSeconds = z.int().positive().lt(1e10);
export const currencyCode = z
  .string()
  .regex(/^[a-z]{3}$/i, "Not a currency code")
  .toUpperCase();

/** The time of a fact whose gateway states none. */
export const unixNow = () => Math.floor(Date.now() / 1000);
