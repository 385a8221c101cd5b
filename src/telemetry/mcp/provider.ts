import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type CallToolResult, CallToolResultSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Variables } from "../../config/environment.ts";
import { expandEach } from "../../config/expand.ts";
import type { MetricSource, TelemetryTool } from "../../incident/ports.ts";
import { InputError } from "../../lib/errors.ts";
import { pluralize } from "../../lib/text.ts";
import type { Provider } from "../provider.ts";
import type { McpSettings } from "./schema.ts";
import { acceptedInput, acceptedNames } from "./tool-schema.ts";

function textOf(part: CallToolResult["content"][number]): string {
  if (part.type === "text") return part.text;
  if (part.type === "resource" && "text" in part.resource) return part.resource.text;
  return part.type === "resource_link" ? `(A link to ${part.uri})` : `(${part.type} content, which Sitrep cannot read)`;
}

/** A server may repeat its structured content as text, or give only a summary of it there. */
function outputOf({ content, structuredContent }: CallToolResult): string {
  const texts = content.map(textOf);
  const structured = JSON.stringify(structuredContent) ?? "";
  const compact = (text: string): string => text.replace(/\s/g, "");
  const isRepeated = texts.some((text) => compact(text) === compact(structured));
  return [...texts, ...(isRepeated ? [] : [structured])].filter(Boolean).join("\n");
}

const DataPoints = z.object({
  dataPoints: z.array(z.object({ timestamp: z.coerce.date(), value: z.number().nullable() })),
});

function transportFor(settings: McpSettings, variables: Variables, cwd: string): Transport {
  const { command = "", args, env, url, headers } = settings;
  if (url)
    return new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: expandEach(headers, variables) },
    });
  // The SDK adds some of this process's variables unless they are given.
  const blanked = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, ""]));
  const { PATH = "", HOME = "" } = variables;
  return new StdioClientTransport({
    command,
    args,
    cwd,
    stderr: "ignore",
    env: { ...blanked, PATH, HOME, ...expandEach(env, variables) },
  });
}

/** Connects on first use, and again after the server has gone away. */
export function mcp(settings: McpSettings, variables: Variables, cwd: string): Provider {
  const { name } = settings;
  let session: { peer: Client; ready: Promise<void> } | undefined;

  async function close(): Promise<void> {
    const closing = session?.peer.close();
    session = undefined;
    await closing;
  }

  async function connected(signal: AbortSignal): Promise<Client> {
    if (!session) {
      const peer = new Client({ name: "sitrep", version: "1" });
      peer.onclose = () => {
        if (session?.peer === peer) session = undefined;
      };
      session = { peer, ready: peer.connect(transportFor(settings, variables, cwd), { signal }) };
    }
    const { peer, ready } = session;
    await ready;
    return peer;
  }

  /** A server that has restarted answers 404 to the old session, and the protocol then asks for a new one. */
  async function inSession<T>(signal: AbortSignal, request: (peer: Client) => Promise<T>): Promise<T> {
    const peer = await connected(signal);
    try {
      return await request(peer);
    } catch (error) {
      if (!(error instanceof StreamableHTTPError && error.code === 404)) throw error;
      // Closing it at once would fail the calls beside this one before they could retry.
      if (session?.peer === peer) session = undefined;
      return await request(await connected(signal)).finally(() => peer.close());
    }
  }

  async function allowedTools(signal: AbortSignal): Promise<Tool[]> {
    const tools: Tool[] = [];
    try {
      let cursor: string | undefined;
      do {
        const page = await inSession(signal, (peer) => peer.listTools({ cursor }, { signal }));
        tools.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor);
    } catch (error) {
      // An HTTP session does not say when it has died, so the next use starts a new one.
      void close().catch(() => {});
      throw error instanceof z.core.$ZodError ? new Error("its answer is not from an MCP server") : error;
    }
    return tools.filter((tool) => tool.annotations?.readOnlyHint === true || settings.tools.includes(tool.name));
  }

  async function callTool(tool: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const result = CallToolResultSchema.parse(
      await inSession(signal, (peer) => peer.callTool({ name: tool, arguments: input }, undefined, { signal })),
    );
    if (result.isError) throw new InputError(outputOf(result));
    return result;
  }

  function asTelemetryTool(tool: Tool, acceptedName: string): TelemetryTool<Record<string, unknown>> {
    const { schema, restore } = acceptedInput(tool.inputSchema);
    return {
      name: acceptedName,
      description: tool.description ?? "",
      // The server checks its own input; its schema is only passed on to the model.
      input: z.looseObject({}).meta(schema),
      signal: settings.signal,
      provider: name,
      thirdParty: true,
      async read(given, signal) {
        const input = restore(given);
        const output = outputOf(await callTool(tool.name, input, signal));
        return { query: `${tool.name} ${JSON.stringify(input)}`, output };
      },
    };
  }

  const metrics: MetricSource = {
    async series(query, timeRange, signal) {
      if (!(await allowedTools(signal)).some((tool) => tool.name === "query_metric")) {
        throw new Error(`${name} offers no read-only query_metric tool`);
      }
      const result = await callTool("query_metric", { name: query, timeRange }, signal);
      const { dataPoints } = DataPoints.parse(result.structuredContent ?? JSON.parse(outputOf(result)));
      const samples = dataPoints.map(({ timestamp, value }) => ({
        timestamp: timestamp.toISOString(),
        value: value ?? Number.NaN,
      }));
      return [{ labels: {}, samples }];
    },
  };

  return {
    name,
    tools: [],
    async discover(signal) {
      const tools = await allowedTools(signal);
      const names = acceptedNames(
        tools.map((tool) => tool.name),
        `obs__${name}__`,
      );
      return [...names].flatMap(([own, accepted]) => {
        const tool = tools.find((candidate) => candidate.name === own);
        return tool ? asTelemetryTool(tool, accepted) : [];
      });
    },
    metrics: settings.signal === "metrics" ? metrics : undefined,
    check: async (signal) => pluralize((await allowedTools(signal)).length, "read-only tool"),
    close,
  };
}
