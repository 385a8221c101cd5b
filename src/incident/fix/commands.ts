export const shellWord = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** Replaces each `{name}` that has a value, in one pass, so that no value is read as a placeholder. */
export const fillIn = (template: string, values: Readonly<Record<string, readonly string[]>>): string =>
  template.replace(/\{(\w+)\}/g, (whole, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? []).map(shellWord).join(" ") : whole,
  );

const notAnOption = (name: string): string => name.replace(/^-/, "./-");

export const lintCommand = (approved: string, file: string): string => fillIn(approved, { file: [notAnOption(file)] });

/** The approved command, aimed at some tests. The model chooses the tests and never the command. */
export const testCommand = (approved: string, tests: readonly string[]): string =>
  fillIn(approved.includes("{tests}") ? approved : `${approved} {tests}`, {
    tests: tests.map(notAnOption),
  });
