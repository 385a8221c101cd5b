import type { ToolResult } from "../../src/incident/diagnosis/result.ts";
import type { Artifacts, Instrument, Redact, Tool } from "../../src/incident/ports.ts";
import { cut } from "../../src/incident/text.ts";

const STORED_CAP = 1_000_000;
const SHOWN_CAP = 12_000;

/** Turns instruments into tools whose every result is stored before the model sees it. */
export interface Notebook {
  results: readonly ToolResult[];
  tool(instrument: Instrument): Tool;
}

/** `label` must be new within the incident: it keeps one run's results apart from another's. */
export function openNotebook(artifacts: Artifacts, redact: Redact, incidentId: string, label: string): Notebook {
  const results: ToolResult[] = [];
  return {
    results,
    tool: (instrument) => ({
      name: instrument.name,
      description: instrument.description,
      input: instrument.input,
      async run(input, signal) {
        const { query, window, output } = await instrument.read(input, signal);
        const result: ToolResult = {
          path: `evidence/${label}-${results.length + 1}.json`,
          at: new Date().toISOString(),
          signal: instrument.signal,
          provider: instrument.provider,
          query: redact(query),
          window,
          output: cut(redact(output), STORED_CAP),
        };
        results.push(result);
        await artifacts.write(incidentId, result.path, JSON.stringify(result, null, 2));
        const note = result.output.length > SHOWN_CAP ? "\n(Cut short. Narrow the query to see the rest.)" : "";
        return `path: ${result.path}\n${cut(result.output, SHOWN_CAP) || "(no data)"}${note}`;
      },
    }),
  };
}
