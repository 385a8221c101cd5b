import { deburr } from "../../lib/text.ts";
import { utcDay } from "../../lib/time.ts";

const SLUG_LENGTH = 30;

const plain = (word: string): string => deburr(word.normalize("NFKD").toLowerCase()).replace(/[^a-z0-9]/g, "");

/** The first three words. If nothing is left of them, the first three of which something is. */
function slug(text = ""): string | undefined {
  const words = text.trim().split(/\s+/).map(plain);
  const kept = (words.slice(0, 3).some(Boolean) ? words.slice(0, 3) : words).filter(Boolean).slice(0, 3);
  return kept.join("-").slice(0, SLUG_LENGTH).replace(/-$/, "") || undefined;
}

/** Also the channel's name, so it keeps to Slack's rules for one. The store adds a suffix to make it unique. */
export const baseIncidentId = (title: string, now: Date, service?: string): string =>
  `inc-${utcDay(now).replaceAll("-", "")}-${slug(title) ?? slug(service) ?? "untitled"}`;
