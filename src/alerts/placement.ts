// One problem, one channel: which incident each alert goes to. No I/O; intake.ts loads the state and stores the plan.
import type { AlertSettings } from "../config/sections/alerts.ts";
import type { AlertNews } from "../incident/alerts/decide.ts";
import { isOpen, type Severity, type Status } from "../incident/basics.ts";
import type { Opening } from "../incident/lifecycle/events.ts";
import { isMoreSevere } from "../incident/lifecycle/severity.ts";
import { after, MINUTE } from "../lib/time.ts";
import type { Location } from "./report.ts";
import { inPrivate, type LinkNames, type RoutedAlert } from "./routed-alert.ts";
import type { Privacy } from "./routing.ts";
import { mayBeSame } from "./subject.ts";

/** An incident that alerts may go to. One that is yet to be opened has an `opening` and no id. */
export interface Target {
  id?: string;
  opening?: Opening;
  status: Status;
  private: boolean;
  endedAt?: Date;
}

interface Firing {
  episodes: string[];
  severity: Severity;
  critical?: boolean;
  service?: string;
  location?: Location;
  privacy?: Privacy;
  /** The names of the links that it shares with other alerts, for a split to divide. */
  shares?: Pick<LinkNames, "group" | "service">;
}

export interface Link {
  target: Target;
  alert?: string;
  /** On an alert's own link, until it resolves, and on its private one and its workload's for good. */
  firing?: Firing;
  touchedAt: Date;
}

/** What the store knows that bears on some alerts. */
export interface RoutingState {
  now: Date;
  links: Map<string, Link>;
  /** The oldest open public incident of each service, by the name of the service's link. */
  byService: Map<string, Target>;
  /** The names of the links of each service's workloads, by the name of the service's link. */
  workloads: Map<string, string[]>;
  /** How many incidents alerts have opened within the storm window. */
  recentOpenings: number;
  openIncidents: number;
}

export interface Plan {
  /** For each alert, in order. */
  places: Place[];
  deliveries: Map<Target, { news: AlertNews[]; invite: Set<string> }>;
  changedLinks: Map<string, Link>;
}

export type Place = Target | "nowhere" | "full";

/** In place of an alert's key, on the link of a service that a person has split out. */
export const BY_SPLIT = "split";

const KEPT_EPISODES = 5;

/** The plan so far, laid over the routing state, so that each alert sees what those before it did. */
interface Draft extends RoutingState, Omit<Plan, "places"> {
  settings: AlertSettings;
  reopened: Set<Target>;
}

const linkAt = (draft: Draft, name = ""): Link | undefined => draft.changedLinks.get(name) ?? draft.links.get(name);

const ifOpen = (draft: Draft, target: Target | undefined): Target | undefined =>
  target && (isOpen(target) || draft.reopened.has(target)) ? target : undefined;

const openAt = (draft: Draft, name: string | undefined): Target | undefined =>
  ifOpen(draft, linkAt(draft, name)?.target);

const isCurrent = ({ firing }: Link, episode = ""): boolean => firing?.episodes.includes(episode) ?? false;

function link(draft: Draft, name: string | undefined, to: Omit<Link, "touchedAt">): void {
  if (name) draft.changedLinks.set(name, Object.assign({}, to, { touchedAt: draft.now }));
}

function tell({ deliveries }: Draft, target: Target, news: AlertNews, invite: string[] = []): void {
  const delivery = deliveries.get(target) ?? { news: [], invite: new Set() };
  delivery.news.push(news);
  for (const id of invite) delivery.invite.add(id);
  deliveries.set(target, delivery);
}

function open(draft: Draft, opening: Opening): Target | "full" {
  if (draft.openIncidents >= draft.settings.maxOpenIncidents) return "full";
  draft.openIncidents++;
  return { opening, status: "investigating", private: opening.private };
}

function isStorming(draft: Draft, { names }: RoutedAlert): boolean {
  const { threshold, windowSeconds } = draft.settings.storm;
  if (!names.storm) return false;
  if (draft.recentOpenings >= threshold) return true;
  const last = linkAt(draft, names.storm);
  return Boolean(last && ifOpen(draft, last.target) && after(last.touchedAt, windowSeconds * 1000) > draft.now);
}

function gather(draft: Draft, { alert: { severity }, names, route }: RoutedAlert): Place {
  const target =
    openAt(draft, names.storm) ?? open(draft, { title: "Alert storm", severity, private: route.private, storm: true });
  if (target !== "full") link(draft, names.storm, { target });
  return target;
}

const wasJustResolved = ({ now, settings }: Draft, { status, endedAt = now }: Target): boolean =>
  status === "resolved" && after(endedAt, settings.reopenMinutes * MINUTE) > now;

/** The open incidents that hold this service in the alert's namespace and cluster, and those that hold a namesake. */
function holders(draft: Draft, { names, location }: RoutedAlert): { same: Target[]; other: Target[] } {
  const found = { same: [] as Target[], other: [] as Target[] };
  if (!location || !names.service) return found;
  for (const name of draft.workloads.get(names.service) ?? []) {
    const { target, firing } = linkAt(draft, name) ?? {};
    const open = ifOpen(draft, target);
    if (open) found[mayBeSame(location, firing?.location ?? {}) ? "same" : "other"].push(open);
  }
  return found;
}

/** Where a new firing goes. `earlier` is where the alert was last time. */
function choose(draft: Draft, routed: RoutedAlert, earlier: Target | undefined): Place {
  const { alert, names, route } = routed;
  const ofService = linkAt(draft, names.service);
  const { same, other } = holders(draft, routed);
  const unlessNamesake = (target: Target | undefined): Target | undefined =>
    target && other.includes(target) && !same.includes(target) ? undefined : target;
  const joined =
    unlessNamesake(ifOpen(draft, ofService?.alert === BY_SPLIT ? ofService.target : undefined)) ??
    ifOpen(draft, earlier) ??
    unlessNamesake(openAt(draft, names.group)) ??
    unlessNamesake(draft.byService.get(names.service ?? "")) ??
    same[0] ??
    unlessNamesake(openAt(draft, names.service));
  if (joined) return joined;
  if (!route.mayOpen) return "nowhere";
  if (earlier && wasJustResolved(draft, earlier)) {
    draft.reopened.add(earlier);
    return earlier;
  }
  if (isStorming(draft, routed)) return gather(draft, routed);
  draft.recentOpenings++;
  return open(draft, { title: alert.title, severity: alert.severity, service: alert.service, private: route.private });
}

function beginFiring(draft: Draft, routed: RoutedAlert, own: Link | undefined): Place {
  const { alert, critical, location, names, route } = routed;
  const target = choose(draft, routed, (own ?? linkAt(draft, names.invitees))?.target);
  if (typeof target === "string") return target;
  const counted = own?.target === target && own.firing !== undefined;
  tell(draft, target, { type: "alert_fired", alert, ...(counted && { stillFiring: true }) }, route.invite);

  const to = { target, alert: alert.key };
  const goesOn = own && isCurrent(own, names.episode) ? own.firing : undefined;
  const episodes = goesOn?.episodes ?? (names.episode ? [names.episode] : []);
  const privacy = route.private ? { invite: route.invite, grounds: route.grounds } : undefined;
  const shares = { group: names.group, service: names.service };
  const firing = { episodes, severity: alert.severity, critical, service: alert.service, privacy, shares };
  link(draft, names.alert, { firing, ...to });
  if (privacy) link(draft, names.private, { firing, ...to });
  link(draft, names.episode, to);
  link(draft, names.invitees, to);
  for (const name of [names.group, names.service]) if (!openAt(draft, name)) link(draft, name, to);
  if (names.service && names.workload && !openAt(draft, names.workload)) {
    link(draft, names.workload, { firing: { episodes: [], severity: alert.severity, location }, ...to });
    draft.workloads.set(names.service, [...(draft.workloads.get(names.service) ?? []), names.workload]);
  }
  return target;
}

function tellOfRepeat(draft: Draft, target: Target, { alert }: RoutedAlert, startedAt?: string): void {
  const { source, key, title, service } = alert;
  tell(draft, target, { type: "alert_repeated", source, key, title, service, startedAt });
}

/** The alert is firing in this open incident already. That is news if it is worse, or if recovery is being judged. */
function keepFiring(draft: Draft, routed: RoutedAlert, target: Target, firing: Firing): Place {
  const { alert, critical, names, route } = routed;
  const { source, key, title, service, severity } = alert;
  const to = { target, alert: key };
  let next = firing;
  // A second Prometheus dates the same firing differently, and some senders number every reminder.
  if (names.episode && !firing.episodes.includes(names.episode)) {
    next = { ...next, episodes: [...firing.episodes, names.episode].slice(-KEPT_EPISODES) };
    link(draft, names.episode, to);
  }
  if (target.status === "monitoring")
    tellOfRepeat(draft, target, routed, next === firing ? undefined : alert.startedAt);
  if (isMoreSevere(severity, firing.severity)) {
    next = { ...next, severity };
    tell(draft, target, { type: "alert_worsened", source, key, title, service, severity }, route.invite);
  }
  if (critical && !firing.critical) next = { ...next, critical };
  if (next !== firing) link(draft, names.alert, { ...to, firing: next });
  return target;
}

/** Rules may send one alert to different people as its severity changes. It follows no link to the wrong ones. */
function linkForAudience(draft: Draft, { names, route }: RoutedAlert, name: string | undefined): Link | undefined {
  const found = linkAt(draft, name);
  if (found?.target.private !== route.private) return undefined;
  return !route.private || found.target === linkAt(draft, names.invitees)?.target ? found : undefined;
}

/** Not every report of an alert carries what made it private. */
function keptPrivate(draft: Draft, routed: RoutedAlert): RoutedAlert {
  const { names, route } = routed;
  const last = linkAt(draft, names.private);
  const privacy = last?.firing?.privacy;
  if (route.private || !privacy || !linkAt(draft, names.alert)?.target.private) return routed;
  const isSameMatter = ifOpen(draft, last.target) || linkAt(draft, names.episode)?.target.private;
  if (!isSameMatter && !privacy.grounds.some((name) => route.grounds.includes(name))) return routed;
  const kept = inPrivate(routed, privacy);
  // The state was loaded before the invitees were known.
  if (kept.names.invitees) draft.links.set(kept.names.invitees, last);
  return kept;
}

/** Some senders keep one episode from warning to critical, so the episode alone does not prove a redelivery. */
function hasWorsened(own: Link | undefined, { alert, critical, names }: RoutedAlert): boolean {
  if (!own?.firing || !isCurrent(own, names.episode)) return false;
  return isMoreSevere(alert.severity, own.firing.severity) || (critical === true && !own.firing.critical);
}

function fire(draft: Draft, reported: RoutedAlert): Place {
  if (reported.route.ignore) return "nowhere";
  const routed = keptPrivate(draft, reported);
  const { names } = routed;
  const own = linkForAudience(draft, routed, names.alert);
  const seenBefore = linkForAudience(draft, routed, names.episode);
  if (own?.firing && ifOpen(draft, own.target) && (!seenBefore || isCurrent(own, names.episode))) {
    return keepFiring(draft, routed, own.target, own.firing);
  }
  if (!seenBefore || hasWorsened(own, routed)) return beginFiring(draft, routed, own);
  if (own && isCurrent(own, names.episode)) tellOfRepeat(draft, seenBefore.target, routed);
  return seenBefore.target;
}

/** The incident hears of it even when closed: senders often resolve minutes after a person has. */
function resolve(draft: Draft, { alert: { source, key, title }, names }: RoutedAlert): Place {
  const own = linkAt(draft, names.alert);
  const episode = linkAt(draft, names.episode);
  if (!own) return "nowhere";
  // The end of an earlier episode says nothing about this one.
  if (episode && !isCurrent(own, names.episode)) return episode.target;
  const to = { target: own.target, alert: key };
  if (own.firing) {
    tell(draft, own.target, { type: "alert_resolved", source, key, title, service: own.firing.service });
    link(draft, names.alert, to);
  }
  if (!episode) link(draft, names.episode, to);
  return own.target;
}

export function plan(routedAlerts: readonly RoutedAlert[], routingState: RoutingState, settings: AlertSettings): Plan {
  const draft: Draft = {
    ...routingState,
    links: new Map(routingState.links),
    workloads: new Map(routingState.workloads),
    settings,
    deliveries: new Map(),
    changedLinks: new Map(),
    reopened: new Set(),
  };
  const places = routedAlerts.map((routed): Place => {
    if (routed.status === "ignored") return "nowhere";
    return routed.status === "firing" ? fire(draft, routed) : resolve(draft, routed);
  });
  return { places, deliveries: draft.deliveries, changedLinks: draft.changedLinks };
}
