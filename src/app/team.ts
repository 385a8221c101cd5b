import type { Team } from "../../blocks/post.ts";
import type { Config } from "../config/schema.ts";

const isGroup = (id: string): boolean => id.startsWith("S");

export function teamOf({ approvers, services }: Config): Team {
  const listedFor = (service = ""): string[] => services[service]?.approvers ?? approvers;
  return {
    approversFor: (service) => listedFor(service).filter((id) => !isGroup(id)),
    approverGroupsFor: (service) => listedFor(service).filter(isGroup),
  };
}
