const SLUG_LENGTH = 30;

// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };

function slug(text = ""): string | undefined {
  const words = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]|[ßæœøłđðþı]/gu, (letter) => PLAIN[letter] ?? "")
    .match(/[a-z0-9]+/g);
  return words?.slice(0, 3).join("-").slice(0, SLUG_LENGTH).replace(/-$/, "");
}

/** Also the channel's name, so it keeps to Slack's rules for one. The store adds a suffix to make it unique. */
export const baseIncidentId = (title: string, now: Date, service?: string): string =>
  `inc-${now.toISOString().slice(0, 10).replaceAll("-", "")}-${slug(title) ?? slug(service) ?? "untitled"}`;
