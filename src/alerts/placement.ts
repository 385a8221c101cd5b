// One problem, one channel: which incident each alert goes to. No I/O; intake.ts loads the picture and stores the plan.
import type { AlertSettings } from "../config/sections/alerts.ts";
import type { AlertNews } from "../incident/alerts/decide.ts";
import { after, isOpen, MINUTE, type Severity, type Status } from "../incident/basics.ts";
import type { Opening } from "../incident/lifecycle/events.ts";
import { isMoreSevere } from "../incident/lifecycle/severity.ts";
import type { Arrival } from "./arrival.ts";

/** An incident that alerts may go to. One that is yet to be opened has an `opening` and no id. */
export interface Target {
  id?: string;
  opening?: Opening;
  status: Status;
  private: boolean;
  endedAt?: Date;
}

export interface Link {
  target: Target;
  alert?: string;
  /** On an alert's own link, until it resolves. */
  firing?: { episodes: string[]; severity: Severity; service?: string };
  touchedAt: Date;
}

/** What the store knows that bears on some alerts. */
export interface Picture {
  now: Date;
  links: Map<string, Link>;
  /** The oldest open public incident of each service, by the name of the service's link. */
  byService: Map<string, Target>;
  /** How many incidents alerts have opened within the storm window. */
  recentOpenings: number;
  openIncidents: number;
}

export interface Plan {
  /** For each arrival, in order. */
  places: Place[];
  deliveries: Map<Target, { news: AlertNews[]; invite: Set<string> }>;
  changedLinks: Map<string, Link>;
}

export type Place = Target | "nowhere" | "full";

const KEPT_EPISODES = 5;

const isCurrent = ({ firing }: Link, episode = ""): boolean => firing?.episodes.includes(episode) ?? false;

export function plan(arrivals: readonly Arrival[], picture: Picture, settings: AlertSettings): Plan {
  const { now } = picture;
  const deliveries: Plan["deliveries"] = new Map();
  const changedLinks: Plan["changedLinks"] = new Map();
  const reopened = new Set<Target>();
  let { recentOpenings, openIncidents } = picture;

  const linkAt = (name = ""): Link | undefined => changedLinks.get(name) ?? picture.links.get(name);
  const ifOpen = (target?: Target): Target | undefined =>
    target && (isOpen(target) || reopened.has(target)) ? target : undefined;

  function link(name: string | undefined, target: Target, alert?: string, firing?: Link["firing"]): void {
    if (name) changedLinks.set(name, { target, alert, firing, touchedAt: now });
  }

  function tell(target: Target, news: AlertNews, invite: string[] = []): void {
    const delivery = deliveries.get(target) ?? { news: [], invite: new Set() };
    delivery.news.push(news);
    for (const id of invite) delivery.invite.add(id);
    deliveries.set(target, delivery);
  }

  function resolve({ alert: { source, key, title }, names }: Arrival): Place {
    const own = linkAt(names.alert);
    const episode = linkAt(names.episode);
    if (!own) return "nowhere";
    // The end of an earlier episode says nothing about this one.
    if (episode && !isCurrent(own, names.episode)) return episode.target;
    if (own.firing && ifOpen(own.target)) {
      tell(own.target, { type: "alert_resolved", source, key, title, service: own.firing.service });
      link(names.alert, own.target, key);
    }
    if (!episode) link(names.episode, own.target, key);
    return own.target;
  }

  function open(opening: Opening): Target | "full" {
    if (openIncidents >= settings.maxOpenIncidents) return "full";
    openIncidents++;
    return { opening, status: "investigating", private: opening.private };
  }

  function placeNewProblem({ alert: { title, severity, service }, names, route }: Arrival): Place {
    const last = linkAt(names.storm);
    const storm = ifOpen(last?.target);
    const raging = last && storm && after(last.touchedAt, settings.storm.windowSeconds * 1000) > now;
    if (raging || recentOpenings >= settings.storm.threshold) {
      const target = storm ?? open({ title: "Alert storm", severity, private: route.private, storm: true });
      if (target !== "full") link(names.storm, target);
      return target;
    }
    recentOpenings++;
    return open({ title, severity, service, private: route.private });
  }

  function choose(arrival: Arrival, earlier: Target | undefined): Place {
    const { names, route } = arrival;
    const joined =
      ifOpen(earlier) ??
      ifOpen(linkAt(names.group)?.target) ??
      picture.byService.get(names.service ?? "") ??
      ifOpen(linkAt(names.service)?.target);
    if (joined) return joined;
    if (!route.mayOpen) return "nowhere";
    if (earlier?.status === "resolved" && after(earlier.endedAt ?? now, settings.reopenMinutes * MINUTE) > now) {
      reopened.add(earlier);
      return earlier;
    }
    return placeNewProblem(arrival);
  }

  function repeat({ alert: { source, key, title, service, severity }, names }: Arrival, own: Link): void {
    if (!own.firing || !isMoreSevere(severity, own.firing.severity)) return;
    tell(own.target, { type: "alert_worsened", source, key, title, service, severity });
    link(names.alert, own.target, key, { ...own.firing, severity });
  }

  function fire(arrival: Arrival): Place {
    const { alert, names, route } = arrival;
    if (route.ignore) return "nowhere";
    const sameEyes = (found?: Link): Link | undefined => (found?.target.private === route.private ? found : undefined);
    const own = sameEyes(linkAt(names.alert));
    const episode = sameEyes(linkAt(names.episode));
    const inOpenIncident = own !== undefined && ifOpen(own.target) !== undefined;

    if (episode) {
      if (inOpenIncident && isCurrent(own, names.episode)) repeat(arrival, own);
      return episode.target;
    }
    if (inOpenIncident && own.firing) {
      // A second Prometheus dates the same firing differently, and some senders number every reminder.
      const episodes = [...own.firing.episodes, names.episode ?? []].flat().slice(-KEPT_EPISODES);
      const firing = { ...own.firing, episodes };
      if (names.episode) link(names.alert, own.target, alert.key, firing);
      link(names.episode, own.target, alert.key);
      repeat(arrival, { ...own, firing });
      return own.target;
    }

    const target = choose(arrival, own?.target);
    if (typeof target === "string") return target;
    const counted = own?.target === target && own.firing !== undefined;
    tell(target, { type: "alert_fired", alert, ...(counted && { stillFiring: true }) }, route.invite);
    const episodes = names.episode ? [names.episode] : [];
    link(names.alert, target, alert.key, { episodes, severity: alert.severity, service: alert.service });
    link(names.episode, target, alert.key);
    for (const name of [names.group, names.service]) if (!ifOpen(linkAt(name)?.target)) link(name, target, alert.key);
    return target;
  }

  const handlers = { firing: fire, resolved: resolve, ignored: (): Place => "nowhere" };
  return { places: arrivals.map((arrival) => handlers[arrival.status](arrival)), deliveries, changedLinks };
}
