import { RE2JS } from "re2js";
import { z } from "zod";
import { messageOf } from "../../lib/errors.ts";

const Pattern = z.string().superRefine((source, context) => {
  try {
    if (RE2JS.compile(source).matches("")) context.addIssue("must not match the empty text");
  } catch (error) {
    context.addIssue(`must be a regular expression in RE2 syntax (${messageOf(error)})`);
  }
});

export const redactionSettings = {
  redaction: z
    .strictObject({
      patterns: z.array(Pattern).default([]).describe("More kinds of secret, as regular expressions in RE2 syntax."),
    })
    .prefault({}),
};
