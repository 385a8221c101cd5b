const cell = (text) => text.replaceAll("|", "\\|").replace(/<(\w+)>/g, "&lt;$1&gt;");

function rows(schema, path) {
  // With no `type` to tell the forms apart in the table, no key of one is required of all.
  const variants = schema.oneOf ?? schema.anyOf?.map((form) => ({ ...form, required: [] }));
  if (variants) return variants.flatMap((variant) => rows(variant, path));
  if (schema.items) return rows(schema.items, `${path}[]`);
  if (typeof schema.additionalProperties === "object") return rows(schema.additionalProperties, `${path}.<name>`);

  const kind = schema.properties?.type?.const;
  const prefix = kind ? path.replace(/\[\]$/, `[${kind}]`) : path;
  return Object.entries(schema.properties ?? {}).flatMap(([key, field]) => {
    const name = prefix ? `${prefix}.${key}` : key;
    const shown = JSON.stringify(field.default)?.replace(/^(\[\]|\{\})$/, "");
    const fallback = schema.required?.includes(key) ? "required" : shown ? `\`${shown.replaceAll("|", "\\|")}\`` : "";
    const meaning = [field.description?.replace(/(?<!\.)$/, "."), field.enum && `One of ${field.enum.join(", ")}.`]
      .filter(Boolean)
      .join(" ");
    const own = field.const === undefined && (meaning || !field.properties);
    return [...(own ? [`| \`${name}\` | ${fallback} | ${cell(meaning)} |`] : []), ...rows(field, name)];
  });
}

/** Every key of a JSON Schema, as a Markdown table. */
export const referenceTable = (schema) =>
  ["| Key | Default | Meaning |", "|---|---|---|", ...new Set(rows(schema, "")), ""].join("\n");
