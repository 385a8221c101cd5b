import { getBOMEncoding } from "whatwg-encoding";
import { InputError } from "./errors.ts";

/** A byte order mark wins over the `charset` that came with the bytes. */
export const decoderFor = (bytes: Uint8Array, charset = "utf-8", fatal = false): InstanceType<typeof TextDecoder> =>
  new TextDecoder(getBOMEncoding(bytes) ?? charset, { fatal });

/** For what programs emit. A bad byte becomes U+FFFD. */
export const decodeText = (bytes: Uint8Array): string => decoderFor(bytes).decode(bytes);

/** `decodeText`, a chunk at a time. */
export async function* decodeStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const bytes of chunks) {
    decoder ??= decoderFor(bytes);
    yield decoder.decode(bytes, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

/** For what people save: UTF-8, or UTF-16 with a byte order mark. Anything else is refused by name, never garbled. */
export function decodeFile(bytes: Uint8Array, name: string): string {
  try {
    // As a stream, since a file that is still being written may end in half a character.
    return decoderFor(bytes, "utf-8", true).decode(bytes, { stream: true });
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new InputError(`${name} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
  }
}

/** For what is posted to us. A body that is not in the charset that it names is refused. */
export function decodeBody(bytes: Uint8Array, contentType = ""): string {
  const charset = /;\s*charset="?([\w-]+)/i.exec(contentType)?.[1] ?? "UTF-8";
  try {
    return decoderFor(bytes, charset, true).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError) throw new InputError(`Content-Type names an unknown charset, ${charset}.`);
    throw new InputError(`The body is not ${charset} text. Send it as UTF-8, or name its charset in Content-Type.`);
  }
}
