import { createClassifier } from "../../src/shell/classify.ts";

export const classify = createClassifier();

/** A crash also gives "risky", and must not pass for a judgement. */
export const calledSafe = (commands) =>
  commands.filter((command) => {
    const { blastRadius, reason } = classify(command);
    return blastRadius === "safe" || reason === "it could not be parsed";
  });

export const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
