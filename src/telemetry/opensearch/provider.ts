import type { Variables } from "../../config/environment.ts";
import type { TimeWindow } from "../../incident/basics.ts";
import type { LogRow } from "../../incident/snapshot.ts";
import { messageOf } from "../../lib/errors.ts";
import { pluralize } from "../../lib/text.ts";
import { type LogQuery, logSearch } from "../logs/search.ts";
import { type ShippedLine, shippedRows } from "../logs/shipped.ts";
import { type Checked, type Collected, lastMinutes, type Provider, type Scope } from "../provider.ts";
import { plainName } from "../service-map.ts";
import { type Hit, searchApi } from "./client.ts";
import { lineReader, TEXT_FIELDS } from "./documents.ts";
import type { OpenSearchSettings } from "./schema.ts";

const PAGE = 1000;
/** Of a busy index, triage gets this many errors and this many other lines, drawn evenly from the whole period. */
const SAMPLE = 10_000;
const SEARCHED = 3000;

const LEVEL_FIELDS = ["level", "log.level", "severity", "severity.text", "severityText", "SeverityText", "levelname"];
const STATUS_FIELDS = ["status", "res.statusCode", "http.response.status_code", "status_code"];
const TROUBLE_WORDS =
  "error err fatal panic warn warning crit critical severe emerg exception caused traceback failed refused";

/** Fields differ by shipper, and have any type. A lenient query passes over those that are missing or do not fit. */
const lenient = (query: string, fields: string[]): object => ({ query_string: { query, fields, lenient: true } });

/** Without the operator, a number or keyword field is asked for all the words as one value. */
const anyOf = (words: string): string => words.replaceAll(" ", " OR ");

const MAY_BE_TROUBLE = {
  bool: {
    should: [
      lenient(anyOf(`${TROUBLE_WORDS} ${TROUBLE_WORDS.toUpperCase()} Error Warning 40 50 60`), LEVEL_FIELDS),
      lenient(anyOf(`${TROUBLE_WORDS} 500 502 503 504`), TEXT_FIELDS),
      lenient("[500 TO 599]", STATUS_FIELDS),
    ],
  },
};

/** The same documents on each page, since the seed is fixed. */
const drawn = (query: object, share: number): object => ({
  function_score: { query, random_score: { seed: 1, field: "_seq_no" }, boost_mode: "replace", min_score: 1 - share },
});

export function openSearch(settings: OpenSearchSettings, variables: Variables): Provider {
  const { name, index, timeField, serviceFields } = settings;
  const search = searchApi(settings, variables);
  const lineOf = lineReader(serviceFields);
  const sort = [{ [timeField]: { order: "desc", unmapped_type: "date", numeric_type: "date" } }, { _doc: "desc" }];

  const during = ({ start, end }: TimeWindow, ...filters: object[]): object => ({
    bool: {
      filter: [
        { range: { [timeField]: { gte: Date.parse(start), lte: Date.parse(end), format: "epoch_millis" } } },
        ...filters,
      ],
    },
  });
  const countOf = async (query: object, signal: AbortSignal): Promise<number> =>
    (await search({ query, size: 0, track_total_hits: true }, signal)).total;

  /** Newest first, so that what a deadline leaves is one unbroken stretch up to now. */
  async function* pages(
    query: object,
    most: number,
    signal: AbortSignal,
  ): AsyncGenerator<{ hits: Hit[]; gap?: string }> {
    let after: Hit["sort"] | undefined;
    for (let read = 0; read < most; read += PAGE) {
      const page = await search({ query, sort, size: PAGE, search_after: after, track_total_hits: false }, signal);
      yield page;
      after = page.hits[PAGE - 1]?.sort;
      if (!after) return;
    }
  }

  const rowsOf = (newestFirst: ShippedLine[]): Promise<LogRow[]> =>
    shippedRows(newestFirst.reverse().sort((a, b) => a.time - b.time));

  async function collect({ window, signal, timely }: Scope): Promise<Collected> {
    const total = await countOf(during(window), signal);
    if (total === 0) return { logs: [], silent: [`${index}, going by ${timeField}`] };
    const kinds =
      total <= 2 * SAMPLE
        ? [during(window)]
        : [MAY_BE_TROUBLE, { bool: { must_not: MAY_BE_TROUBLE } }].map((kind) => during(window, kind));
    const lines: ShippedLine[] = [];
    const problems = new Set<string>();

    /** Returns the time from which the lines are whole. */
    async function read(query: object): Promise<number> {
      let reached = Date.parse(window.end);
      try {
        await timely(async (inTime) => {
          const oneIn = kinds.length === 1 ? 1 : Math.ceil((await countOf(query, inTime)) / SAMPLE);
          for await (const { hits, gap } of pages(oneIn > 1 ? drawn(query, 1 / oneIn) : query, 3 * SAMPLE, inTime)) {
            lines.push(...hits.map((hit) => lineOf(hit, oneIn)));
            reached = hits.at(-1)?.sort[0] ?? reached;
            if (gap) problems.add(gap);
          }
        });
        return 0;
      } catch (error) {
        problems.add(messageOf(error));
        return reached;
      }
    }

    const logsFrom = Math.max(...(await Promise.all(kinds.map(read))));
    // One kind of line without the other would look like a surge of it.
    const logs = await rowsOf(lines.filter(({ time }) => time >= logsFrom));
    return { logs, logsFrom, failures: [...problems].map((problem) => `all of ${index}: ${problem}`) };
  }

  async function find({ window, service, contains }: LogQuery, signal: AbortSignal): Promise<LogRow[]> {
    const anywhere = (text: string): object => ({ multi_match: { query: text, type: "phrase", lenient: true } });
    const filters = [
      ...(service
        ? [
            {
              bool: {
                should: [
                  anywhere(plainName(service)),
                  { wildcard: { _index: `*${plainName(service).toLowerCase()}*` } },
                ],
              },
            },
          ]
        : []),
      ...(/^(?:error|warn|fatal)$/i.test(contains) ? [MAY_BE_TROUBLE] : contains ? [anywhere(contains)] : []),
    ];
    const lines: ShippedLine[] = [];
    for await (const { hits } of pages(during(window, ...filters), SEARCHED, signal))
      lines.push(...hits.map((hit) => lineOf(hit, 1)));
    return rowsOf(lines);
  }

  async function check(signal: AbortSignal): Promise<Checked> {
    const { hits, total, gap } = await search(
      { query: during(lastMinutes(30)), sort, size: PAGE, track_total_hits: true },
      signal,
    );
    const lines = hits.map((hit) => lineOf(hit, 1));
    const services = new Set(lines.map(({ origin }) => origin.service));
    const problems = [
      gap,
      total === 0 && `no document in ${index} has its ${timeField} in the last 30 minutes`,
      lines.filter(({ text }) => !text).length > lines.length / 2 &&
        `most documents have none of the fields ${TEXT_FIELDS.join(", ")}`,
    ].flatMap((problem) => problem || []);
    return {
      found: `${pluralize(total, "line")} in the last 30 minutes, the newest from ${pluralize(services.size, "service")}`,
      problems,
    };
  }

  return { name, tools: [logSearch(name, find)], collect, check };
}
