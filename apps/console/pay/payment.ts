import { useEffect, useRef, useState } from "preact/hooks";
import type { AttemptStore } from "./attempt.ts";
import { type Account, type Checkout, refusedAs } from "./checkout.ts";
import { handOver, prepare } from "./gateways.ts";

/** After `unpaid` the payer may say that they gave up. After `unknown` they may well have been charged. */
export type Stage = "choosing" | "paying" | "checking" | "paid" | "unpaid" | "unknown" | "changed" | "not_started";

export interface Choice {
  gateway: string;
  /** Left out to pay them all. */
  invoices?: string[];
  /** What the payer was shown. */
  amount: bigint;
}

const BELIEVE_CHARGE_MS = 24 * 60 * 60 * 1000;

export function usePayment(checkout: Checkout, attempts: AttemptStore) {
  const [view, setView] = useState<{ stage: Stage; account?: Account; error?: unknown }>({ stage: "checking" });
  const busy = useRef(false);
  const enter = (stage: Stage) => setView((earlier) => ({ ...earlier, stage }));

  /** The stage changes with the dues, so that what was just paid is never offered again. */
  async function show(stage: Stage): Promise<void> {
    try {
      setView({ stage, account: await checkout.account() });
    } catch (error) {
      setView({ stage, error });
    }
  }

  async function outcome(): Promise<Stage> {
    const attempt = attempts.read();
    if (!attempt) return "choosing";
    try {
      if (await checkout.isPaid(attempt.order)) {
        attempts.forget();
        return "paid";
      }
      return Date.now() - (attempt.charged_at ?? 0) < BELIEVE_CHARGE_MS ? "unknown" : "unpaid";
    } catch {
      return "unknown";
    }
  }

  async function check(): Promise<void> {
    enter("checking");
    await show(await outcome());
  }

  async function begin({ gateway, invoices, amount }: Choice): Promise<void> {
    // Another tab may have begun one since this page loaded.
    if (attempts.read()) return check();
    enter("paying");
    try {
      const order = await checkout.order(gateway, invoices);
      if (order.amount !== amount) return await show("changed");
      await prepare(order);
      attempts.keep({ order: order.order });
      if (await handOver(order)) attempts.keep({ order: order.order, charged_at: Date.now() });
    } catch (error) {
      if (!attempts.read()) return show(refusedAs(error, "nothing_due") ? "changed" : "not_started");
    }
    await check();
  }

  useEffect(() => void check(), []);

  return {
    ...view,
    check,
    async pay(choice: Choice) {
      if (busy.current) return;
      busy.current = true;
      await begin(choice).finally(() => {
        busy.current = false;
      });
    },
    /** Asks once more first, since the money may have arrived while the payer was reading. */
    async giveUp() {
      enter("checking");
      const stage = await outcome();
      if (stage === "unpaid") attempts.forget();
      await show(stage === "unpaid" ? "choosing" : stage);
    },
  };
}
export type Payment = ReturnType<typeof usePayment>;
