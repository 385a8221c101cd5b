import { createHmac, timingSafeEqual } from "node:crypto";
import type { SigningSecrets, Source } from "../config/sections/alerts.ts";
import { MINUTE } from "../lib/time.ts";
import type { Sns } from "./sns.ts";

const TIMESTAMP_TOLERANCE_MS = 5 * MINUTE;

export interface Delivery {
  bytes: Uint8Array;
  header(name: string): string | undefined;
}

/** Whether a request carries its sender's own signature. False for a sender with none, or whose secret is unset. */
export type SignatureCheck = (source: Source, delivery: Delivery) => boolean | Promise<boolean>;

function isHmac(claimed: string | undefined, secret: string | undefined, bytes: Uint8Array, prefix = ""): boolean {
  if (!secret || !claimed || !/^[0-9a-f]{64}$/i.test(claimed)) return false;
  const expected = createHmac("sha256", secret).update(prefix).update(bytes).digest();
  return timingSafeEqual(Buffer.from(claimed, "hex"), expected);
}

export const createSignatureCheck =
  (secrets: SigningSecrets, sns: Sns): SignatureCheck =>
  (source, { bytes, header }) => {
    switch (source) {
      case "grafana": {
        const time = header("x-grafana-alerting-timestamp");
        const fresh = !time || Math.abs(Date.now() - Number(time) * 1000) <= TIMESTAMP_TOLERANCE_MS;
        const claimed = header("x-grafana-alerting-signature");
        return fresh && isHmac(claimed, secrets.SITREP_GRAFANA_SECRET, bytes, time ? `${time}:` : "");
      }
      case "pagerduty":
        // There are several while a secret is being rotated.
        return (header("x-pagerduty-signature") ?? "")
          .split(",", 10)
          .some((entry) => isHmac(/^v1=(.*)$/.exec(entry.trim())?.[1], secrets.SITREP_PAGERDUTY_SECRET, bytes));
      case "sentry":
        return isHmac(header("sentry-hook-signature"), secrets.SITREP_SENTRY_SECRET, bytes);
      case "cloudwatch":
        return sns.isGenuine(bytes);
      default:
        return false;
    }
  };
