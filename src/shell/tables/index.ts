import type { Table } from "../rule.ts";
import { CLOUD } from "./cloud.ts";
import { CONTAINERS } from "./containers.ts";
import { DATABASES } from "./databases.ts";
import { FILES } from "./files.ts";
import { GIT } from "./git.ts";
import { HTTP } from "./http.ts";
import { KUBERNETES } from "./kubernetes.ts";
import { NETWORK } from "./network.ts";
import { SERVICES } from "./services.ts";
import { SYSTEM } from "./system.ts";
import { TEXT } from "./text.ts";
import { WRAPPERS } from "./wrappers.ts";

export const BUILT_IN: readonly Table[] = [
  CLOUD,
  CONTAINERS,
  DATABASES,
  FILES,
  GIT,
  HTTP,
  KUBERNETES,
  NETWORK,
  SERVICES,
  SYSTEM,
  TEXT,
  WRAPPERS,
];
