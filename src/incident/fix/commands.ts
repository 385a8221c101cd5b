import type { FixRequest } from "./events.ts";

export const shellWord = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** Replaces each `{name}` that has a value, in one pass, so that no value is read as a placeholder. */
export const fillIn = (template: string, values: Readonly<Record<string, readonly string[]>>): string =>
  template.replace(/\{(\w+)\}/g, (whole, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? []).map(shellWord).join(" ") : whole,
  );

/** A path from the repository's root, as a command in `folder` names it. */
function fromFolder(folder: string | undefined, file: string): string {
  if (!folder) return file;
  return file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : `${folder.replace(/[^/]+/g, "..")}/${file}`;
}

const notAnOption = (name: string): string => name.replace(/^-/, "./-");

export const lintCommand = (approved: string, file: string, folder?: string): string =>
  fillIn(approved, { file: [notAnOption(fromFolder(folder, file))] });

/** The approved command, aimed at some tests. The model chooses the tests and never the command. */
export const testCommand = (
  { test, folder }: Pick<FixRequest, "test" | "folder">,
  { files, select }: { files: readonly string[]; select?: readonly string[] },
): string =>
  fillIn(test.includes("{tests}") ? test : `${test} {tests}`, {
    tests: (select ?? files.map((file) => fromFolder(folder, file))).map(notAnOption),
  });
