import { readFileSync } from "node:fs";

/** As editors save it: UTF-8 or, from Windows, UTF-16; with or without a byte order mark; any line ending. */
export function readTextFile(path: string): string {
  const bytes = readFileSync(path);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.subarray(0, 2).toString("hex")] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}
