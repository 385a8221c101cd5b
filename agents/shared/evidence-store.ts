import { z } from "zod";
import type { ModelQuery, ToolResult } from "../../src/incident/diagnosis/result.ts";
import type { Artifacts, QueryResult, Redact, TelemetryTool, Tool } from "../../src/incident/ports.ts";
import { InputError, messageOf } from "../../src/lib/errors.ts";
import { pluralize, truncate } from "../../src/lib/text.ts";
import { objectToSending, urlsIn, withoutAddress } from "./data-leaks.ts";

/** In characters. */
const STORED_CAP = 8_000_000;
const SHOWN_CAP = 12_000;
const QUERY_LISTED = 300;
const MATCHES_SHOWN = 30;

/** Turns telemetry tools into model tools whose every result is stored before the model sees it. */
export interface EvidenceStore {
  results: readonly ToolResult[];
  /** All that the model has run, failures included. */
  queries: readonly ModelQuery[];
  /** The providers that were asked and never answered, each with its last error. A bad query is not their failure. */
  silentProviders(): string[];
  /** Redacts and stores a result. One with no path is given the next. */
  keep(result: Omit<ToolResult, "path" | "at"> & Partial<ToolResult>): Promise<ToolResult>;
  /** Stores the result of something that the model ran, and gives the text to show it. */
  keepQuery(result: Omit<ToolResult, "path" | "at">): Promise<string>;
  /** Stores a query that failed or was refused. It can be opened, and never quoted. */
  keepFailure(provider: string, query: string, why: string): Promise<void>;
  /** Notes what the model was told at the start, and the names that its requests may hold. */
  briefed(brief: string, names: readonly string[]): void;
  /** Why the model may not send this text to a host, if it may not. */
  objectToSending(texts: readonly string[]): string | undefined;
  tool(telemetryTool: TelemetryTool & Pick<ToolResult, "pooled">): Tool;
  search: Tool;
}

const wellFormed = (text: string): string => text.replace(/\p{Cs}/gu, "\ufffd");

/** Both ends, since a log's last lines matter as much as its first. */
function ends(text: string, limit: number, note: string): string {
  if (text.length <= limit) return text;
  const gap = `[${text.length - limit} characters left out. ${note}]`;
  return wellFormed(`${text.slice(0, limit / 2)}\n${gap}\n${text.slice(-limit / 2)}`);
}

/** Without this, a search that finds nothing would pass for proof of absence. */
const shortfall = ({ unstored }: ToolResult): string | undefined =>
  unstored
    ? `${unstored} characters in the middle were not stored, and cannot be searched: narrow the query.`
    : undefined;

export function show(result: ToolResult, limit = SHOWN_CAP): string {
  const note = `Use search_result. ${shortfall(result) ?? "They are stored."}`;
  return `path: ${result.path}\n${ends(result.output, limit, note) || "(no data)"}`;
}

const Search = z.object({
  path: z.string(),
  text: z.string().min(1).describe("Plain text, matched without regard to case"),
  skip: z.int().nonnegative().default(0).describe("How many matching lines to pass over"),
});

function linesWith(result: ToolResult, { text, skip }: z.infer<typeof Search>): string {
  const { path, output } = result;
  const wanted = text.toLowerCase();
  const matches = output.split("\n").filter((line) => line.toLowerCase().includes(wanted));
  const shown = matches
    .slice(skip, skip + MATCHES_SHOWN)
    .map((line) =>
      truncate(line.slice(line.length > 400 ? Math.max(0, line.toLowerCase().indexOf(wanted) - 150) : 0), 400),
    );
  return wellFormed(
    [
      `path: ${path}`,
      `${pluralize(matches.length, "matching line")}, ${shown.length} shown:`,
      ...shown,
      shortfall(result),
    ]
      .filter(Boolean)
      .join("\n"),
  );
}

/** `label` must be new within the incident: it keeps one run's results apart from another's. */
export function openEvidenceStore(
  artifacts: Pick<Artifacts, "write">,
  redact: Redact,
  incidentId: string,
  label: string,
): EvidenceStore {
  const results: ToolResult[] = [];
  const failures = new Map<string, string>();
  const answered = new Set<string>();
  const queries: ModelQuery[] = [];
  let opening: { brief: string; names: readonly string[] } = { brief: "", names: [] };
  const write = (result: ToolResult): Promise<void> =>
    artifacts.write(incidentId, result.path, JSON.stringify(result, null, 2));

  const keep: EvidenceStore["keep"] = async (raw) => {
    const output = redact(raw.output);
    const result: ToolResult = {
      path: `evidence/${label}-${results.length + 1}.json`,
      at: new Date().toISOString(),
      ...raw,
      query: redact(raw.query),
      abnormal: raw.abnormal?.map(({ text, about }) => ({ text: redact(text), about })),
      output: ends(output, STORED_CAP, "They were too many to store."),
      unstored: output.length > STORED_CAP ? output.length - STORED_CAP : undefined,
    };
    results.push(result);
    await write(result);
    return result;
  };

  const keepQuery: EvidenceStore["keepQuery"] = async (raw) => {
    const result = await keep(raw);
    queries.push({ path: result.path, provider: result.provider, query: truncate(result.query, QUERY_LISTED) });
    return show(result);
  };

  const keepFailure: EvidenceStore["keepFailure"] = async (provider, asked, why) => {
    const [path, query] = [`evidence/${label}-failed-${queries.length + 1}.json`, redact(asked)];
    queries.push({ path, provider, query: truncate(query, QUERY_LISTED), failed: true });
    await write({ path, at: new Date().toISOString(), signal: "record", provider, query, output: redact(why) });
  };

  const objection = (texts: readonly string[]): string | undefined =>
    objectToSending(texts, { names: opening.names, read: [opening.brief, ...results.map(({ output }) => output)] });

  async function read(tool: TelemetryTool, input: unknown, signal: AbortSignal): Promise<QueryResult> {
    try {
      const refusal = tool.thirdParty && objection(urlsIn(input).map(withoutAddress));
      if (refusal) throw new InputError(`Refused: ${refusal}`);
      const result = await tool.read(input, signal);
      answered.add(tool.provider);
      return result;
    } catch (error) {
      if (!(error instanceof InputError)) failures.set(tool.provider, truncate(redact(messageOf(error)), 200));
      await keepFailure(tool.provider, `${tool.name} ${JSON.stringify(input)}`, messageOf(error));
      throw error;
    }
  }

  const search: Tool<z.infer<typeof Search>> = {
    name: "search_result",
    description: "Finds the lines of a stored result that hold some text. Quote them under that result's path.",
    input: Search,
    async run(input) {
      const result = results.find(({ path }) => path === input.path);
      if (!result) throw new Error("No result is stored under that path.");
      return linesWith(result, input);
    },
  };

  return {
    results,
    queries,
    keep,
    keepQuery,
    keepFailure,
    briefed(brief, names) {
      opening = { brief, names };
    },
    objectToSending: objection,
    search,
    silentProviders: () =>
      [...failures]
        .filter(([provider]) => !answered.has(provider))
        .map(([provider, error]) => `${provider} failed: ${error}`),
    tool: (telemetryTool) => ({
      name: telemetryTool.name,
      description: telemetryTool.description,
      input: telemetryTool.input,
      async run(input, signal) {
        const { provider, pooled } = telemetryTool;
        const { query, window, output } = await read(telemetryTool, input, signal);
        return keepQuery({ signal: telemetryTool.signal, provider, pooled, query, window, output });
      },
    }),
  };
}
