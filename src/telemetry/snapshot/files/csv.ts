import { CsvError, type Options, parse } from "csv-parse/sync";
import { pluralize } from "../../../lib/text.ts";
import { malformed, type TextFile } from "./text-file.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header may stand, under a title or a `sep=` line. */
const HEADER_LINES = 20;

export interface Table<Column extends string> {
  delimiter: string;
  rows: Record<Column, string>[];
  /** The error for a row, naming its line. */
  refuse(row: number, problem: string): Error;
}

interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

function findHeader(file: TextFile, columns: readonly string[]): Header {
  for (const [index, text] of file.text.split("\n", HEADER_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const names = text.split(delimiter).map((name) => name.replaceAll('"', "").trim().toLowerCase());
      if (!columns.every((column) => names.includes(column))) continue;
      const twice = columns.find((column) => names.indexOf(column) !== names.lastIndexOf(column));
      if (twice) throw malformed(file, index + 1, `two columns are named ${twice}`);
      return { line: index + 1, delimiter, names };
    }
  }
  throw malformed(file, 1, `expected a header with the columns ${columns.join(", ")}`);
}

/** Reads the named columns, in any order and case, whatever delimiter, title and empty rows a spreadsheet added. */
export function parseCsv<Column extends string>(
  file: TextFile,
  columns: readonly Column[],
  optional: readonly Column[] = [],
): Table<Column> {
  const { line: headerLine, delimiter, names } = findHeader(file, columns);
  // Blanking what stands above the rows keeps their line numbers.
  const body = file.text.replace(new RegExp(`^(?:[^\\n]*(?:\\n|$)){${headerLine}}`), "\n".repeat(headerLine));
  const options: Options = {
    delimiter,
    record_delimiter: "\n",
    ltrim: delimiter !== "\t",
    relax_quotes: true,
    relax_column_count: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
  };

  // Counting lines doubles the parser's time, so it waits until there is an error to report.
  const refuse = (row: number, problem: string): Error => {
    let line = headerLine;
    const on_record: Options["on_record"] = (record, { lines }) => {
      line = lines;
      return record;
    };
    parse(body, { ...options, to: row + 1, on_record });
    return malformed(file, line, problem);
  };

  let records: string[][];
  try {
    records = parse(body, options);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const unpaired = body.split("\n").findIndex((text) => text.split('"').length % 2 === 0);
    if (error.code === "CSV_QUOTE_NOT_CLOSED" && unpaired >= 0) throw malformed(file, unpaired + 1, "unclosed quote");
    throw malformed(file, Number(error.lines), error.message);
  }

  const places = [...columns, ...optional].map((column) => [column, names.indexOf(column)] as const);
  const width = names.findLastIndex(Boolean) + 1;
  const rows = records.map((cells, index) => {
    if (cells.length < width || cells.some((cell, place) => place >= width && cell.trim())) {
      throw refuse(index, `${pluralize(cells.length, "field")}, where the header has ${width}`);
    }
    const row = {} as Record<Column, string>;
    for (const [column, place] of places) row[column] = cells[place]?.trim() ?? "";
    return row;
  });
  return { delimiter, rows, refuse };
}
