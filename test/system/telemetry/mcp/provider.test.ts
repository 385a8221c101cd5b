import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { ROOT, scratchDir } from "../../../support/basics.ts";
import { telemetryFor } from "../../../support/telemetry.ts";
import { createServer } from "../../fixtures/mcp-server.mjs";

const signal = new AbortController().signal;

describe("an MCP server", () => {
  const settings = (provider) => ({ providers: [{ type: "mcp", ...provider }], telemetry: { timeoutSeconds: 60 } });

  it("on stdio offers only allowed tools, and gets only the environment configured for it", async () => {
    const provider = {
      command: process.execPath,
      args: [join(ROOT, "test/system/fixtures/mcp-server.mjs"), "stdio"],
      env: { GIVEN: "$SOURCE" },
      tools: ["unmarked"],
    };
    const tools = await telemetryFor(settings(provider), scratchDir(), {
      SOURCE: "x",
      SITREP_API_TOKEN: "secret",
    }).allTools();
    expect(tools.map(({ name }) => name)).toEqual(["obs__mcp__environment", "obs__mcp__unmarked"]);
    expect((await tools[0].read({}, signal)).output).toBe("GIVEN,PATH");
  });

  it("is reached over HTTP", async () => {
    const server = createHttpServer(async (request, response) => {
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await createServer().connect(transport);
      await transport.handleRequest(request, response);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const tools = await telemetryFor(
      settings({ url: `http://127.0.0.1:${server.address().port}`, tools: ["unmarked"] }),
    ).allTools();
    expect((await tools[1].read({}, signal)).output).toBe("read");
  });
});
