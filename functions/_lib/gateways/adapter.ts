import { z } from "zod";

export const credentials = z.object({
  gateway: z.string(),
  secrets: z.object({ webhook_secret: z.string().optional() }),
});
export type Credentials = z.infer<typeof credentials>;

/** Something that happened to money, named by the gateway's id of that thing and never of the event that told us. */
export interface Fact {
  kind: "payment" | "gateway_fee";
  reference: string;
  amount: bigint;
  /** The part of a gateway fee that is tax. */
  tax?: bigint;
  currency: string;
  /** Unix seconds. SQL turns it into a day in the book's zone. */
  at: number;
}

export interface Delivery {
  headers: Headers;
  body: Uint8Array;
}

export interface Adapter {
  /** Checks the signature, on the bytes as they arrived. */
  verify(delivery: Delivery, connection: Credentials): Promise<boolean>;
  /** Gives no facts for an event that moves no money. Throws if the body is not as the gateway documents it. */
  read(body: string): { type: string; facts: Fact[] };
}
