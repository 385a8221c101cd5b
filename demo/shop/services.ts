import { setTimeout as sleep } from "node:timers/promises";
import type { Recorder } from "./recorder.ts";
import { type Service, startService } from "./service.ts";

/** What the faults act on, and what `shopctl` cannot reach. */
export interface Conditions {
  /** Connections of checkout's pool that a stuck report is holding. */
  heldConnections: number;
  primaryGatewayDown: boolean;
}

const TAX_RATES: Record<string, { taxRate: number }> = { eu: { taxRate: 0.2 } };
const REGIONS = ["eu", "us", "uk", "us"];
const POOL_WAIT_MS = 250;

const work = (ms: number): Promise<void> => sleep(ms * (0.8 + Math.random() * 0.4));

/** 2.x adds tax, and knows the rate of one region only. */
function computeTotal(version: string, order: number): number {
  const subtotal = 10 + (order % 90);
  if (!version.startsWith("v2.")) return subtotal;
  try {
    const rates = TAX_RATES[REGIONS[order % REGIONS.length] ?? ""] as { taxRate: number };
    return subtotal * (1 + rates.taxRate);
  } catch (error) {
    throw new Error(`could not compute the total: ${error}`);
  }
}

export interface Services {
  storefront: Service;
  all: Service[];
  poolInUse(): number;
}

/** storefront calls checkout, which calls payments. */
export async function startServices(
  recorder: Recorder,
  setting: (key: string) => string,
  conditions: Conditions,
): Promise<Services> {
  let queries = 0;
  const poolInUse = (): number => queries + conditions.heldConnections;

  async function saveOrder(): Promise<void> {
    const deadline = Date.now() + POOL_WAIT_MS;
    while (poolInUse() >= Number(setting("checkout.pool"))) {
      if (Date.now() > deadline) throw new Error(`connection pool exhausted: none free after ${POOL_WAIT_MS} ms`);
      await sleep(25);
    }
    queries++;
    await work(20);
    queries--;
  }

  const payments = await startService(recorder, "payments", "POST /charges", async ({ order, log }) => {
    const gateway = setting("payments.gateway");
    await work(30);
    if (gateway === "primary" && conditions.primaryGatewayDown)
      throw new Error("primary card gateway refused the connection");
    log(`charged order ${order}`);
  });

  const checkout = await startService(recorder, "checkout", "POST /checkout", async ({ order, log, ask }) => {
    const total = computeTotal(setting("checkout.version"), order);
    await saveOrder();
    await ask(payments);
    log(`order ${order} confirmed, total ${total.toFixed(2)}`);
  });

  const storefront = await startService(recorder, "storefront", "POST /orders", async ({ order, log, ask }) => {
    await work(10);
    await ask(checkout);
    log(`showed the receipt for order ${order}`);
  });

  return { storefront, all: [storefront, checkout, payments], poolInUse };
}
