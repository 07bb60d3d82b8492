import type { Adapter } from "./adapter.ts";
import { razorpay } from "./razorpay.ts";

export const adapters = new Map<string, Adapter>([["razorpay", razorpay]]);
