import type { Order } from "./checkout.ts";

declare global {
  interface Window {
    Razorpay?: new (options: object) => { open(): void };
  }
}

export const GATEWAY_NAMES = { razorpay: "Razorpay", payu: "PayU", stripe: "Stripe" };

/** Whatever can fail before the payer could be charged. */
export async function prepare({ gateway }: Order): Promise<void> {
  if (gateway !== "razorpay" || window.Razorpay) return;
  await new Promise((onload, onerror) => {
    const src = "https://checkout.razorpay.com/v1/checkout.js";
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/** Resolves when Razorpay's window closes, with whether it claims success. The other gateways leave this page. */
export function handOver(order: Order): Promise<boolean> {
  return new Promise((resolve) => {
    if (order.gateway === "stripe") return location.assign(order.url);
    if (order.gateway === "payu") return post(order.form.action, order.form.fields);
    if (!window.Razorpay) throw new Error("Razorpay's checkout did not load.");
    const outcomes = { handler: () => resolve(true), modal: { ondismiss: () => resolve(false) } };
    new window.Razorpay({ ...order.options, ...outcomes }).open();
  });
}

function post(action: string, fields: Record<string, string>): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action });
  for (const [name, value] of Object.entries(fields)) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.appendChild(form).submit();
}
