import { diagnose } from "./diagnose.ts";
import { estate, RELAYED } from "./estate.ts";
import { deploy } from "./shop.ts";

export const BUG = "TypeError: Cannot read properties of undefined";
export const failing = (error) => ({ web: RELAYED, orders: { errors: 0.4, error } });
export const leadOf = (options) => diagnose(estate(options)).leading;
export const sha = (second, service = "orders", ref = "c92f60a") => deploy(second, service, ref, ref);
export const versions = (...some) =>
  some.map((version, pod) => ({ service: "orders", name: `orders-${"abc"[pod]}`, version }));
export const rollout = (second) => ({ ...sha(second), rollout: { workload: { name: "orders" }, version: "new" } });
