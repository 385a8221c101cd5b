import type Anthropic from "@anthropic-ai/sdk";
import type { z } from "zod";
import type { AgentSettings } from "../config/sections/agents.ts";
import type { Model, Redact, Task, TaskOutcome } from "../incident/ports.ts";
import { partition } from "../lib/collections.ts";
import { withDeadline } from "../lib/deadline.ts";
import { messageOf, problemsOf } from "../lib/errors.ts";
import { truncate } from "../lib/text.ts";
import type { ModelClient } from "./client.ts";
import { type Conversation, createSender } from "./request.ts";
import { openRunLimits, outOfTime, type RunLimits } from "./run-limits.ts";
import { BudgetSpent, type Meter } from "./token-budget.ts";

type Call = Anthropic.ToolUseBlock;
type Reply = Anthropic.ToolResultBlockParam;

const MAX_CALLS = 16;
/** In characters. Tools bound their own output; this holds for one that does not. */
const MAX_REPLY = 100_000;

/** Null where the conversation can go on. */
const STOPS: Record<Anthropic.StopReason, string | null> = {
  tool_use: null,
  end_turn: null,
  stop_sequence: null,
  pause_turn: null,
  max_tokens: "the model's answer was cut off at its length limit",
  refusal: "the model declined to answer",
  model_context_window_exceeded: "the conversation outgrew the model's context window",
  schema_enforcement_failed: "the model could not produce a well-formed answer",
};

function stopOf({ stop_reason, stop_details }: Anthropic.Message): string | null {
  const reason = stop_reason ?? "end_turn";
  const why = [stop_details?.category, stop_details?.explanation].filter(Boolean).join(": ");
  if (reason === "refusal" && why) return `${STOPS.refusal} (${truncate(why, 300)})`;
  return reason in STOPS ? STOPS[reason] : `the model stopped for a reason that Sitrep does not know (${reason})`;
}

const reply = (call: Call, content: string, isError = false): Reply => ({
  type: "tool_result",
  tool_use_id: call.id,
  content: content.length > MAX_REPLY ? `${truncate(content, MAX_REPLY)}\n(Cut short.)` : content,
  is_error: isError,
});

const invalid = (call: Call, error: z.ZodError): Reply =>
  reply(call, `Invalid input. ${problemsOf(error).join("; ")}`, true);

const reviewText = (objections: string[], submit: string): string =>
  [
    "The rules made these corrections:",
    ...objections.map((objection) => `- ${objection}`),
    `Mend what you can and call ${submit} once more, with all of your result. That one is final.`,
  ].join("\n");

export interface ClaudeOptions {
  client: ModelClient;
  settings: AgentSettings;
  meter: Meter;
  redact: Redact;
}

/** Where a task stands, for when it is cut off. */
interface Progress<Result> {
  limits: RunLimits;
  /** A result that was sent back to be mended. It stands if no better one comes. */
  reviewed?: { result: Result };
  /** Why the request under way has not been answered yet. */
  lastFailure?: Error;
}

export function createClaude({ client, settings, meter, redact }: ClaudeOptions): Model {
  const send = createSender(client, settings);

  /** One request, within the token budgets. */
  function ask(
    task: Task<unknown>,
    conversation: Conversation,
    progress: Progress<unknown>,
  ): Promise<Anthropic.Message> {
    const { prompt, messages } = conversation;
    return meter(task.incidentId, prompt.length + JSON.stringify(messages).length, async (spend) => {
      const response = await send(conversation, {
        signal: task.signal,
        onFailure(error, used) {
          if (!task.signal.aborted) progress.lastFailure = error;
          if (used) spend(used);
        },
      });
      progress.lastFailure = undefined;
      spend(response.usage);
      return response;
    });
  }

  async function answer(call: Call, { tools, signal }: Task<unknown>): Promise<Reply> {
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool) return reply(call, `There is no tool named ${call.name}.`, true);
    const input = tool.input.safeParse(call.input);
    if (!input.success) return invalid(call, input.error);
    try {
      return reply(call, redact(await tool.run(input.data, signal)));
    } catch (error) {
      return reply(call, redact(messageOf(error)), true);
    }
  }

  /** Returns the result, or the reason why there is none. */
  async function converse<Result>(
    task: Task<Result>,
    progress: Progress<Result>,
  ): Promise<{ result: Result } | string> {
    const { submit } = task;
    const { limits } = progress;
    const messages: Anthropic.MessageParam[] = [{ role: "user", content: redact(task.brief) }];
    const conversation = { prompt: redact(task.prompt), tools: [...task.tools, submit], messages };
    let wasInvalid = false;
    let lastChance: string | undefined;

    for (;;) {
      const response = await ask(task, conversation, progress);
      const calls = response.content.filter((block) => block.type === "tool_use");
      limits.spend(response.usage, calls);
      const stop = stopOf(response);
      if (stop) return stop;
      if (response.content.length > 0) messages.push({ role: "assistant", content: response.content });

      const [submissions, others] = partition(calls, ({ name }) => name === submit.name);
      const result = submissions[0] && submit.input.safeParse(submissions[0].input);
      if (lastChance && !result?.success) return lastChance;
      const content: Anthropic.ContentBlockParam[] = await Promise.all(
        others.map((call, index) =>
          index < MAX_CALLS ? answer(call, task) : reply(call, `At most ${MAX_CALLS} calls run in one turn.`, true),
        ),
      );
      task.signal.throwIfAborted();

      if (result?.success) {
        if (progress.reviewed || lastChance) return { result: result.data };
        progress.reviewed = { result: result.data };
        const objections = (await task.review?.(result.data)) ?? [];
        if (objections.length === 0) return progress.reviewed;
        content.push(...submissions.map((call) => reply(call, redact(reviewText(objections, submit.name)), true)));
      } else if (result) {
        if (wasInvalid) return `the model's result was invalid twice (${problemsOf(result.error)[0]})`;
        wasInvalid = true;
        content.push(...submissions.map((call) => invalid(call, result.error)));
      }

      lastChance = limits.nearlySpent();
      if (response.stop_reason === "pause_turn" && calls.length === 0 && !lastChance) continue;
      if (calls.length === 0 || lastChance)
        content.push({ type: "text", text: `Call ${submit.name} now, with what you have.` });
      messages.push({ role: "user", content });
    }
  }

  return {
    async perform<Result>(task: Task<Result>): Promise<TaskOutcome<Result>> {
      const progress: Progress<Result> = { limits: openRunLimits(settings) };
      const talk = (signal: AbortSignal): ReturnType<typeof converse<Result>> =>
        converse({ ...task, signal }, progress).catch((error: unknown) => {
          task.signal.throwIfAborted();
          if (error instanceof BudgetSpent) return error.message;
          const failure = signal.aborted ? progress.lastFailure : error;
          return failure
            ? `the model is unavailable (${truncate(redact(messageOf(failure)), 200)})`
            : outOfTime(settings);
        });
      const ending = await withDeadline(settings.maxSeconds * 1000, talk, { signal: task.signal, graceful: true });
      const { usage } = progress.limits;
      if (typeof ending !== "string") return { ok: true, result: ending.result, usage };
      return progress.reviewed
        ? { ok: true, result: progress.reviewed.result, usage }
        : { ok: false, reason: redact(ending), usage };
    },
  };
}
