const SLUG_LENGTH = 30;

function slug(title: string): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.slice(0, 3).join("-").slice(0, SLUG_LENGTH).replace(/-$/, "") ?? "untitled";
}

/** Also the channel's name, so it keeps to Slack's rules for one. The store adds `-2`, `-3`… to make it unique. */
export const baseIncidentId = (title: string, now: Date): string =>
  `inc-${now.toISOString().slice(0, 10).replaceAll("-", "")}-${slug(title)}`;
