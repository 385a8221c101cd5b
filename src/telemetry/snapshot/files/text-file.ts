import { constants } from "node:buffer";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { decodeFile } from "../../../lib/decode.ts";
import { InputError, messageOf } from "../../../lib/errors.ts";

export interface TextFile {
  path: string;
  /** Every line ends in "\n", however it was saved. */
  text: string;
}

export const malformed = ({ path }: Pick<TextFile, "path">, line: number, problem: string): InputError =>
  new InputError(`${path}, line ${line}: ${problem}`);

async function readIfThere(path: string): Promise<TextFile | undefined> {
  try {
    const stored = await readFile(path);
    const gzipped = stored[0] === 0x1f && stored[1] === 0x8b;
    const bytes = gzipped ? await promisify(gunzip)(stored, { maxOutputLength: constants.MAX_STRING_LENGTH }) : stored;
    return { path, text: decodeFile(bytes, path).replace(/\r+\n?/g, "\n") };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    if (error instanceof InputError) throw error;
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** Reads `path` or `path.gz`, whichever is there. */
export async function readTextFile(path: string): Promise<TextFile | undefined> {
  const [plain, gzipped] = await Promise.all([readIfThere(path), readIfThere(`${path}.gz`)]);
  if (plain && gzipped && plain.text !== gzipped.text) {
    throw new InputError(`${plain.path} and ${gzipped.path} differ. Remove one of them.`);
  }
  return plain ?? gzipped;
}
