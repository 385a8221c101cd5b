import { oneLine, truncate } from "../lib/text.ts";

const MOST = 40;

/** Each bullet or paragraph of the team's principles. */
export function principlesIn(markdown: string): string[] {
  return markdown
    .replace(/^#.*$/gm, "")
    .split(/\n[ \t]*\n|^[ \t]*(?:[-*+]|\d+\.) /m)
    .map((principle) => truncate(oneLine(principle), 400))
    .filter(Boolean)
    .slice(0, MOST);
}
