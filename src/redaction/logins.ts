// Passwords known by the user's name in front of them.
import { type Finder, ifHolds, matching } from "./spans.ts";
import { isPlaceholder, looksRandom } from "./values.ts";

const QUOTE = String.raw`\\{0,3}["']`;

/** `auth=("ops", "…")`, `BasicAuth("ops", "…")` */
const IN_CALL = new RegExp(
  String.raw`\((?<=(?:[Aa]uth|Credentials?|[Ll]ogin)=?\()${QUOTE}[\w.@-]{1,80}${QUOTE}, ?${QUOTE}([^\s"'\\]{1,200})(?=${QUOTE}\))`,
  "g",
);
/** `the login is ops / …` */
const IN_CHAT = / \/ (?<=(?:[Ll]ogin|[Cc]red(?:ential)?s)(?: is| are|:) [\w.@-]{1,80} \/ )([^\s"\\]{1,200})/g;

export const logins: readonly Finder[] = [
  ifHolds(
    "(",
    matching(IN_CALL, (value) => !isPlaceholder(value) && looksRandom(value, 6)),
  ),
  matching(IN_CHAT, (value) => looksRandom(value, 8)),
];
