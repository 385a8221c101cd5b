import { setTimeout as sleep } from "node:timers/promises";
import type { Shop } from "./shop.ts";

export interface Fault {
  label: string;
  story: string;
  inject(shop: Shop): Promise<void>;
}

/** Each breaks the shop for real. Sitrep is told nothing but what the shop's telemetry and deploys say. */
export const FAULTS = {
  deploy: {
    label: "A bad deploy",
    story: "A new checkout crashes on most regions.",
    inject: (shop) => shop.release("faulty"),
  },
  pool: {
    label: "An exhausted pool",
    story: "A stuck report holds every connection.",
    inject: async (shop) => shop.exhaustPool(),
  },
  dependency: {
    label: "A failing dependency",
    story: "Payments fails just after a harmless deploy.",
    async inject(shop) {
      await shop.release("harmless");
      await sleep(2000);
      shop.conditions.primaryGatewayDown = true;
    },
  },
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;
