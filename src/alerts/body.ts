import { decodeBody } from "../lib/decode.ts";
import { InputError, messageOf } from "../lib/errors.ts";

const MAX_DEPTH = 64;

function checkDepth(value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_DEPTH) throw new InputError(`The body is nested more than ${MAX_DEPTH} levels deep.`);
  for (const inner of Object.values(value)) checkDepth(inner, depth + 1);
}

/** JSON or a form, told by its content: senders mislabel both. */
export function readBody(bytes: Uint8Array, contentType?: string): unknown {
  const text = decodeBody(bytes, contentType);
  const form = /^\w+=/.test(text) ? Object.fromEntries(new URLSearchParams(text)) : undefined;
  if (form && form.payload === undefined) return form;
  let body: unknown;
  try {
    body = JSON.parse(form?.payload ?? text);
  } catch (error) {
    throw new InputError(`The body is not JSON: ${messageOf(error)}`);
  }
  checkDepth(body);
  return body;
}
