// One request to the Messages API: its form, and getting it answered.
import { setTimeout as sleep } from "node:timers/promises";
import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { AgentSettings } from "../config/sections/agents.ts";
import type { Tool } from "../incident/ports.ts";
import { messageOf } from "../lib/errors.ts";
import { retry } from "../lib/retry.ts";
import type { ModelClient } from "./client.ts";

export interface Conversation {
  prompt: string;
  tools: readonly Omit<Tool, "run">[];
  messages: readonly Anthropic.MessageParam[];
}

export interface SendOptions {
  signal: AbortSignal;
  /** How many more times to ask a service that is overloaded. By default, until `signal` fires. */
  retries?: number;
  /** Hears of every failed try, with the tokens that it had used if it was cut off half-way. */
  onFailure?(error: Error, used: Anthropic.Usage | undefined): void;
}

export type Send = (conversation: Conversation, options: SendOptions) => Promise<Anthropic.Message>;

const CACHED = { type: "ephemeral" } as const;
/** Thinking counts towards these, and there is more of it at a higher effort. */
const MAX_TOKENS = { low: 32_000, medium: 32_000, high: 64_000, xhigh: 64_000, max: 64_000 };
/** For a failure that waiting is not known to cure, such as a refused connection. */
const FEW_RETRIES = 2;
const LONGEST_PAUSE_MS = 20_000;

/** What the SDKs' errors have. One that arrives inside a stream has a type and no status. */
const Failure = z.object({
  status: z.number().optional(),
  type: z.string().nullish(),
  headers: z.instanceof(Headers).optional().catch(undefined),
});

function isOverload(error: Error): boolean {
  const { status = 0, type } = Failure.safeParse(error).data ?? {};
  return [429, 503, 529].includes(status) || /overloaded|rate_limit|throttling|serviceUnavailable/.test(type ?? "");
}

function isPassing(error: Error): boolean {
  const { status } = Failure.safeParse(error).data ?? {};
  return status === undefined || status === 408 || status >= 500;
}

/** Zod spells out a date's format as a pattern of 300 characters, which costs tokens and tells the model nothing. */
function dropFormatPattern({ jsonSchema }: { jsonSchema: { format?: string; pattern?: string } }): void {
  if (jsonSchema.format === "date-time") delete jsonSchema.pattern;
}

const declare = ({ name, description, input }: Omit<Tool, "run">): Anthropic.Tool => ({
  name,
  description,
  input_schema: { ...z.toJSONSchema(input, { io: "input", override: dropFormatPattern }), type: "object" },
});

/** The mark on the prompt caches it and the tools across tasks. This one moves with the conversation. */
function withCacheMark(messages: readonly Anthropic.MessageParam[]): Anthropic.MessageParam[] {
  const last = messages.at(-1);
  if (last?.role !== "user" || typeof last.content === "string") return [...messages];
  const content = last.content.map((block, index, all) =>
    index === all.length - 1 ? { ...block, cache_control: CACHED } : block,
  );
  return [...messages.slice(0, -1), { role: "user", content }];
}

export function createSender(client: ModelClient, { model, effort }: Pick<AgentSettings, "model" | "effort">): Send {
  // Which models take these changes with each release, so the API is asked, and its refusal remembered.
  const takes = { effort: true, thinking: true };

  function learnFrom(error: unknown): boolean {
    if (Failure.safeParse(error).data?.status !== 400) return false;
    const refused = (["effort", "thinking"] as const).find(
      (option) =>
        takes[option] &&
        new RegExp(`${option}.*support|support.*${option}|(output_config|${option}).*not permitted`, "is").test(
          messageOf(error),
        ),
    );
    if (refused) takes[refused] = false;
    return refused !== undefined;
  }

  async function sendOnce(conversation: Conversation, options: SendOptions): Promise<Anthropic.Message> {
    const { prompt, tools, messages } = conversation;
    const sent = { ...takes };
    const request: Anthropic.MessageStreamParams = {
      model: client.modelId(model),
      max_tokens: MAX_TOKENS[effort],
      ...(takes.effort && { output_config: { effort } }),
      ...(takes.thinking && { thinking: { type: "adaptive" } }),
      system: [{ type: "text", text: prompt, cache_control: CACHED }],
      tools: tools.map(declare),
      messages: withCacheMark(messages),
    };
    const stream = (await client.messages()).stream(request, { signal: options.signal });
    try {
      return await stream.finalMessage();
    } catch (error) {
      // Another run may have learnt it while this request was out.
      const isOutdated = sent.effort !== takes.effort || sent.thinking !== takes.thinking;
      if (isOutdated || learnFrom(error)) return sendOnce(conversation, options);
      if (error instanceof Error) options.onFailure?.(error, stream.currentMessage?.usage);
      throw error;
    }
  }

  return (conversation, options) => {
    const { signal, retries } = options;
    let otherFailures = 0;
    return retry(() => sendOnce(conversation, options), {
      signal,
      retries,
      firstMs: 400,
      longestMs: LONGEST_PAUSE_MS,
      shouldRetry: (error) => isOverload(error) || (isPassing(error) && ++otherFailures <= FEW_RETRIES),
      async onFailure(error) {
        const seconds = Number(Failure.safeParse(error).data?.headers?.get("retry-after"));
        if (seconds > 0 && isOverload(error) && retries !== 0)
          await sleep(Math.min(seconds, 3600) * 1000, undefined, { signal });
      },
    });
  };
}
