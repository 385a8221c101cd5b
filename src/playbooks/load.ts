import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Playbook, Playbooks } from "../incident/playbook.ts";
import { decodeFile } from "../lib/decode.ts";
import { messageOf } from "../lib/errors.ts";
import { type Parsed, parsePlaybook } from "./parse.ts";
import { searchPlaybooks } from "./search.ts";

const SHIPPED = fileURLToPath(new URL("../../playbooks", import.meta.url));
const MAX_BYTES = 256 * 1024;

export interface PlaybookLibrary extends Playbooks {
  /** One line for each file or folder that was skipped, naming it and the cause. */
  problems: readonly string[];
  byPath: ReadonlyMap<string, Playbook>;
}

function readPlaybook(path: string): Parsed {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return { ok: false, problem: "it is not a file" };
    if (stats.size > MAX_BYTES) return { ok: false, problem: "it is larger than 256 KB" };
    return parsePlaybook(decodeFile(readFileSync(path), "it"));
  } catch (error) {
    return { ok: false, problem: messageOf(error) };
  }
}

interface PlaybookSettings {
  folders: string[];
  shipped: boolean;
}

export const playbookFolders = ({ folders }: PlaybookSettings, configDir: string): string[] =>
  folders.map((folder) => resolve(configDir, folder));

/**
 * Reads the team's folders in order, then the shipped one. The first playbook with a name keeps it. A file that has
 * gone bad since `before` keeps its last good version.
 */
export function loadPlaybooks(
  settings: PlaybookSettings,
  configDir: string,
  before?: PlaybookLibrary,
): PlaybookLibrary {
  const folders = new Set(playbookFolders(settings, configDir));
  if (settings.shipped) folders.add(SHIPPED);
  const byName = new Map<string, { playbook: Playbook; path: string }>();
  const problems: string[] = [];

  const filesIn = (folder: string): string[] => {
    try {
      const names = readdirSync(folder).filter((name) => /^(?!\.|readme\.).*\.(md|markdown)$/i.test(name));
      return names.sort().map((name) => join(folder, name));
    } catch (error) {
      problems.push(`The playbook folder ${folder} was skipped: ${messageOf(error)}`);
      return [];
    }
  };

  for (const folder of folders) {
    for (const path of filesIn(folder)) {
      const parsed = readPlaybook(path);
      const playbook = parsed.ok ? parsed.playbook : before?.byPath.get(path);
      if (!parsed.ok)
        problems.push(`The playbook ${path} ${playbook ? "keeps its old version" : "was skipped"}: ${parsed.problem}`);
      if (!playbook) continue;
      const earlier = byName.get(playbook.name);
      if (!earlier) byName.set(playbook.name, { playbook, path });
      else if (folder !== SHIPPED) problems.push(`The playbook ${path} was skipped: ${earlier.path} has the same name`);
    }
  }

  const byPath = new Map([...byName.values()].map(({ path, playbook }) => [path, playbook]));
  const all = [...byPath.values()];
  return { all, problems, byPath, match: (symptom) => searchPlaybooks(all, symptom) };
}
