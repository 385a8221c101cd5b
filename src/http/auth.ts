import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

/** It takes as long whatever was given. */
function isSame(secret: Buffer, given: Buffer): boolean {
  const fits = given.length === secret.length;
  return timingSafeEqual(secret, fits ? given : secret) && fits;
}

/** The bearer token, or the password of basic auth. */
function credentialIn(header = ""): string | undefined {
  const [, scheme, value = ""] = /^(bearer|basic) +(.+)$/i.exec(header) ?? [];
  if (scheme?.toLowerCase() !== "basic") return scheme && value;
  return /:(.*)$/s.exec(Buffer.from(value, "base64").toString())?.[1];
}

/** False for everyone while the token is unset. */
export function hasValidToken(token: string | undefined, authorization: string | undefined): boolean {
  const credential = credentialIn(authorization);
  return token !== undefined && credential !== undefined && isSame(Buffer.from(token), Buffer.from(credential));
}

export const requireToken =
  (token: string | undefined, setting: string): MiddlewareHandler =>
  async (c, next) =>
    hasValidToken(token, c.req.header("authorization"))
      ? next()
      : c.json({ error: `Send the value of ${setting} as a bearer token.` }, 401, { "www-authenticate": "Bearer" });
