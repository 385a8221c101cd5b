import Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { AgentSettings } from "../config/sections/agents.ts";
import type { Model, Redact, Task, TaskOutcome, Tool, Usage } from "../incident/ports.ts";
import { cut, messageOf, problemsOf } from "../incident/text.ts";

type Call = Anthropic.ToolUseBlock;
type Reply = Anthropic.ToolResultBlockParam;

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

const declare = ({ name, description, input }: Omit<Tool, "run">): Anthropic.Tool => ({
  name,
  description,
  input_schema: { ...z.toJSONSchema(input, { io: "input" }), type: "object" },
});

const reply = (call: Call, content: string, isError = false): Reply => ({
  type: "tool_result",
  tool_use_id: call.id,
  content,
  is_error: isError,
});

const invalid = (call: Call, error: z.ZodError): Reply =>
  reply(call, `Invalid input. ${problemsOf(error).join("; ")}`, true);

export interface ClaudeOptions extends AgentSettings {
  apiKey: string;
  baseURL: string;
  redact: Redact;
}

export function createClaude({ apiKey, baseURL, model, effort, maxSteps, redact }: ClaudeOptions): Model {
  const client = new Anthropic({ apiKey, baseURL, timeout: 180_000 });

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

  async function converse<Result>(task: Task<Result>, usage: Usage): Promise<TaskOutcome<Result>> {
    const { submit, signal } = task;
    const fail = (reason: string): TaskOutcome<Result> => ({ ok: false, reason, usage });
    const messages: Anthropic.MessageParam[] = [{ role: "user", content: redact(task.brief) }];
    let corrected = false;

    while (usage.steps < maxSteps) {
      const response = await client.messages.create(
        {
          model,
          max_tokens: 16_000,
          output_config: { effort },
          cache_control: { type: "ephemeral" },
          system: task.prompt,
          tools: [...task.tools, submit].map(declare),
          messages,
        },
        { signal },
      );
      usage.steps++;
      usage.inputTokens += response.usage.input_tokens;
      usage.outputTokens += response.usage.output_tokens;
      const stop = STOPS[response.stop_reason ?? "end_turn"];
      if (stop) return fail(stop);
      if (response.content.length > 0) messages.push({ role: "assistant", content: response.content });
      if (response.stop_reason === "pause_turn") continue;

      const calls = response.content.filter((block) => block.type === "tool_use");
      const submission = calls.find(({ name }) => name === submit.name);
      const result = submission && submit.input.safeParse(submission.input);
      if (result?.success) return { ok: true, result: result.data, usage };
      if (result && corrected) return fail(`the model's result was invalid twice (${problemsOf(result.error)[0]})`);
      corrected ||= result !== undefined;

      const content: Anthropic.ContentBlockParam[] = await Promise.all(
        calls.map((call) => (result && call.name === submit.name ? invalid(call, result.error) : answer(call, task))),
      );
      if (calls.length === 0 || usage.steps === maxSteps - 1) {
        content.push({ type: "text", text: `Call ${submit.name} now, with what you have.` });
      }
      messages.push({ role: "user", content });
    }
    return fail(`the model did not conclude within ${maxSteps} steps`);
  }

  return {
    async perform(task) {
      const usage = { steps: 0, inputTokens: 0, outputTokens: 0 };
      try {
        return await converse(task, usage);
      } catch (error) {
        task.signal.throwIfAborted();
        return { ok: false, reason: `the model is unavailable (${cut(redact(messageOf(error)), 200)})`, usage };
      }
    },
  };
}
