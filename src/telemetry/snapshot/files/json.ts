import { isNode, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { messageOf, problemsOf } from "../../../lib/errors.ts";
import { oneLine } from "../../../lib/text.ts";
import { malformed, type TextFile } from "./text-file.ts";

/** JSON.parse keeps no positions. JSON is YAML, whose parser does. */
function lineOfValue(text: string, path: PropertyKey[]): number {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter });
  for (let depth = path.length; depth >= 0; depth--) {
    const node = document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
  }
  return 1;
}

function lineOfSyntaxError(text: string, error: unknown): number {
  const position = /position (\d+)/.exec(messageOf(error))?.[1];
  if (position) return text.slice(0, Number(position)).split("\n").length;
  return parseDocument(text, { schema: "json" }).errors[0]?.linePos?.[0].line ?? text.trimEnd().split("\n").length;
}

export function parseJsonFile<Value>(file: TextFile, schema: z.ZodType<Value>): Value {
  let json: unknown;
  try {
    json = JSON.parse(file.text);
  } catch (error) {
    throw malformed(file, lineOfSyntaxError(file.text, error), `not JSON (${oneLine(messageOf(error))})`);
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const line = lineOfValue(file.text, parsed.error.issues[0]?.path ?? []);
  throw malformed(file, line, problemsOf(parsed.error)[0] ?? "invalid");
}

export function parseJsonLines<Row>(file: TextFile, schema: z.ZodType<Row>): Row[] {
  return file.text.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch (error) {
      throw malformed(file, index + 1, `not JSON (${messageOf(error)})`);
    }
    const parsed = schema.safeParse(json);
    if (!parsed.success) throw malformed(file, index + 1, problemsOf(parsed.error).join("; "));
    return [parsed.data];
  });
}
