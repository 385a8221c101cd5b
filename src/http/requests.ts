import { HTTPException } from "hono/http-exception";
import type { z } from "zod";
import { InputError } from "../incident/errors.ts";
import { messageOf, problemsOf } from "../incident/text.ts";

const STORE_DEADLINE_MS = 2500;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`The body is not JSON: ${messageOf(error)}`);
  }
}

export function parseInput<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new InputError(problemsOf(error).slice(0, 5).join("; "));
  return data;
}

/** A store that is down or hung becomes a quick 503, which senders retry. Work that still lands is safe to repeat. */
export async function fromStore<T>(work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error("The store did not answer in time")), STORE_DEADLINE_MS);
  });
  try {
    return await Promise.race([work, deadline]);
  } catch (cause) {
    if (cause instanceof InputError || cause instanceof HTTPException) throw cause;
    throw new HTTPException(503, { message: "The store is unavailable. Try again.", cause });
  } finally {
    clearTimeout(timer);
  }
}
