import type { Redact } from "../incident/ports.ts";
import { decodeStream } from "../lib/decode.ts";
import { MARK } from "./spans.ts";

const CONTEXT_LINES = 12;
const CONTEXT_LINE_LENGTH = 500;
const OPENS_BLOCK = /PRIVATE KEY|: [|>][+-]?\r?$/;

function lastLines(text: string, count: number): string[] {
  let start = text.length - 1;
  for (let n = 0; n < count && start > 0; n++) start = text.lastIndexOf("\n", start - 1);
  return text.slice(start > 0 ? start + 1 : 0, -1).split("\n");
}

/** The lines that the next batch needs to see again: the last few, and the start of a secret that is still going on. */
function contextOf(raw: string, redacted: string): string[] {
  const recent = lastLines(raw, CONTEXT_LINES);
  const isGoingOn = redacted.slice(-50).trimEnd().endsWith(MARK);
  const earlier = isGoingOn ? lastLines(raw, Infinity).slice(0, -CONTEXT_LINES) : [];
  const opener = earlier.filter((line) => OPENS_BLOCK.test(line)).slice(-1);
  return [...opener, ...recent].map((line) => line.slice(0, CONTEXT_LINE_LENGTH));
}

/** Gives out each line as soon as it is whole, so it can follow `tail -f`. */
export async function* redactStream(input: AsyncIterable<Uint8Array>, redact: Redact): AsyncGenerator<string> {
  let context: string[] = [];
  function redactBatch(text: string): string {
    const raw = [...context, text].join("\n");
    const redacted = redact(raw);
    const start = context.reduce((at) => redacted.indexOf("\n", at) + 1, 0);
    context = contextOf(raw, redacted);
    return redacted.slice(start);
  }

  let unfinished = "";
  for await (const text of decodeStream(input)) {
    const whole = text.lastIndexOf("\n") + 1;
    if (whole > 0) yield redactBatch(unfinished + text.slice(0, whole));
    unfinished = whole > 0 ? text.slice(whole) : unfinished + text;
  }
  if (unfinished) yield redactBatch(unfinished);
}
