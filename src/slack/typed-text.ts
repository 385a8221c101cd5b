const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

function unlink(_token: string, target: string, label: string | undefined): string {
  if (target.startsWith("@") || target.startsWith("#")) return label ? target[0] + label : target;
  if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
  // Slack turns a typed host name or address into a link, with what was typed as its label.
  return label && target.replace(/^https?:\/\/|^mailto:/, "") === label ? label : target;
}

/** What the person wrote, without the markup and entities that Slack adds. */
export const decodeMarkup = (text: string): string =>
  text
    .replace(/<([@#!][^<>|\s]+|(?:https?|mailto):[^<>|\s]+)(?:\|([^<>]*))?>/g, unlink)
    .replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);

/** Undoes what phones do to typed commands: curly quotes, and `--` turned into a long dash. */
export const straighten = (text: string): string =>
  text
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/(^|\s)[—–](?=[a-z])/gi, "$1--")
    .replaceAll("\u00a0", " ");

/** Drops one pair of quotes or backticks around the whole text. */
export const unwrap = (text: string): string =>
  text
    .trim()
    .replace(/^(?:```([^`]*)```|`([^`]*)`|"([^"]*)"|'([^']*)')$/, "$1$2$3$4")
    .trim();
