import type { Team } from "../../blocks/post.ts";
import type { Config } from "../config/schema.ts";

export const teamOf = (config: Config): Team => ({ approversFor: () => config.approvers });
