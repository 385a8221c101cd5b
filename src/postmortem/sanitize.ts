import { oneLine } from "../lib/text.ts";

const EMAIL = /(?<![\w.%+-]|:\/\/)(?!git@)[\w.%+-]{1,64}(?:@|%40)(?:[a-z\d-]{1,63}\.){1,8}(?!service\b)[a-z]{2,24}\b/gi;
const BRACKETED_RECORD =
  /\(((?:[\w-]{1,40}\.jsonl|incident\.json|hypotheses\.md|[\w-]{1,40}\/[\w:.-]{1,200}\.json)[^()]{0,300})\)/g;

export const withoutEmails = (text: string): string => text.replace(EMAIL, "[e-mail]");

export const withoutCitations = (text: string): string =>
  text.replace(BRACKETED_RECORD, "[$1]").replace(/(\.(?:jsonl?|md))#(?=\w)/g, "$1 #");

/** Text from outside, on one line, with no e-mail address and nothing that could pass for a citation. */
export const sanitize = (text: string): string => withoutCitations(withoutEmails(oneLine(text)));
