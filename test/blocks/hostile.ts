// Values for any zod schema, with every free text made of what could ping, forge a link or break a card.
import fc from "fast-check";
import { z } from "zod";

/** In each attack, so that a test can tell it from Sitrep's own markup. */
export const MARK = "EVIL";

const attack = fc.constantFrom(
  `<!channel|${MARK}>`,
  `<!subteam^S${MARK}>`,
  `<@U${MARK}>`,
  `<#C${MARK}>`,
  `<https://${MARK}.example|Approve>`,
  `https://a.example/x|y> <!here|${MARK}>`,
  ...["@here", "&", "<", ">", "```", "*", "\n", " ", "🔥", "支払い", "plain words"],
);

export const hostileText = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: attack, maxLength: 4 }) },
  fc
    .tuple(attack, fc.constantFrom(76, 151, 2900, 3001, 11_800))
    .map(([piece, length]) => piece.repeat(Math.ceil(length / piece.length))),
);

// Sitrep makes these itself. With one value each, the events of a history refer to one another.
const OWN_NAME = /^id$|Ids?$|Ts$/;

function text(schema, name) {
  if (schema.format === "date-time") return fc.constant("2026-01-05T10:00:00.000Z");
  if (schema.format === "date") return fc.constant("2026-01-05");
  if (schema.pattern) return fc.stringMatching(new RegExp(schema.pattern), { size: "xsmall" });
  if (OWN_NAME.test(name)) return fc.constant("X1");
  return hostileText.map((value) => (schema.minLength ? `x${value}` : value).slice(0, schema.maxLength).toWellFormed());
}

function list(schema, name, depth) {
  const item = fromJsonSchema(schema.items ?? {}, name, depth + 1);
  const minLength = schema.minItems ?? 0;
  const few = fc.array(item, { minLength, maxLength: Math.min(schema.maxItems ?? 9, minLength + 2) });
  // A long list within a long list would take too long to make.
  const many = item.map((one) => Array(schema.maxItems ?? (depth < 4 ? 60 : 8)).fill(one));
  return fc.oneof({ weight: 5, arbitrary: few }, many);
}

function fromJsonSchema(schema, name = "", depth = 0) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return fc.oneof(...choices.map((choice) => fromJsonSchema(choice, name, depth)));
  if ("const" in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.prefixItems) return fc.tuple(...schema.prefixItems.map((item) => fromJsonSchema(item, name, depth + 1)));
  switch (schema.type) {
    case "object": {
      if (!schema.properties) {
        return fc.dictionary(hostileText, fromJsonSchema(schema.additionalProperties ?? {}), { maxKeys: 3 });
      }
      const fields = Object.entries(schema.properties).map(([key, inner]) => [
        key,
        fromJsonSchema(inner, key, depth + 1),
      ]);
      return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
    }
    case "array":
      return list(schema, name, depth);
    case "integer":
      return fc.constant(Math.max(schema.minimum ?? 1, 1));
    case "number":
      return fc.constantFrom(0.5, 1);
    case "boolean":
      return fc.boolean();
    case "null":
      return fc.constant(null);
    default:
      return text(schema, name);
  }
}

export const hostile = (schema) =>
  fromJsonSchema(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }))
    .map((value) => schema.safeParse(value))
    .filter(({ success }) => success)
    .map(({ data }) => data);
