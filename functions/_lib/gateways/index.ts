import type { Adapter, Credentials } from "./adapter.ts";
import { payu } from "./payu/index.ts";
import { razorpay } from "./razorpay/index.ts";
import { stripe } from "./stripe/index.ts";

export const adapters: Record<Credentials["gateway"], Adapter> = { razorpay, payu, stripe };
