import type { IncomingMessage } from "node:http";
import { hasValidToken } from "./auth.ts";

export const BODY_LIMIT = 1024 * 1024;
const UNVERIFIED_LIMIT = 16 * BODY_LIMIT;

/**
 * A signed body must be read before its sender is known, so anyone can make Sitrep hold one. This bounds what all such
 * uploads hold together. The oldest gives way, so that stalled ones cannot keep Slack out.
 */
export function limitUploads(token: string | undefined): (request: IncomingMessage) => void {
  const sizes = new Map<IncomingMessage, number>();
  let total = 0;
  function forget(request: IncomingMessage): void {
    total -= sizes.get(request) ?? 0;
    sizes.delete(request);
  }

  return (request) => {
    const { headers } = request;
    const size = headers["transfer-encoding"] ? BODY_LIMIT : Number(headers["content-length"] ?? 0);
    if (size === 0 || size > BODY_LIMIT || hasValidToken(token, headers.authorization)) return;
    sizes.set(request, size);
    total += size;
    request.once("close", () => forget(request));
    for (const oldest of sizes.keys()) {
      if (total <= UNVERIFIED_LIMIT) break;
      forget(oldest);
      if (!oldest.complete) oldest.socket.resetAndDestroy();
    }
  };
}
