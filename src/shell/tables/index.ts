import type { Table } from "../rule.ts";
import { FILES } from "./files.ts";
import { KUBERNETES } from "./kubernetes.ts";

export const BUILT_IN: readonly Table[] = [FILES, KUBERNETES];
